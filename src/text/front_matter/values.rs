//! Reads YAML front matter into values, as a host would when it loads the file. The comparison with upstream does not
//! use these values. It uses the text that `yaml.rs` makes.

use foldhash::HashMap;
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::yaml::is_non_string;

/// The value of a front matter field.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Null,
    Text(String),
    /// A number, a boolean or a date, as it is written.
    Scalar(String),
    Collection,
}

/// The top-level fields of `yaml`. `None` if it is [invalid or repeats a key](is_valid_with_unique_keys).
pub fn parse(yaml: &str) -> Option<Vec<(String, Value)>> {
    let mut nodes = Vec::new();
    let mut anchors = HashMap::default();
    let mut depth = 0;
    for (event, _) in Parser::new_from_str(yaml).map_while(Result::ok) {
        let own_depth = depth;
        let (value, anchor) = match event {
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) if is_non_string(&text) => {
                let is_null = matches!(&*text.to_lowercase(), "" | "~" | "null");
                (if is_null { Value::Null } else { Value::Scalar(text.into()) }, anchor)
            }
            Event::Scalar(text, _, anchor, _) => (Value::Text(text.into()), anchor),
            Event::Alias(anchor) => (anchors.get(&anchor).cloned().unwrap_or(Value::Null), 0),
            Event::SequenceStart(..) if depth == 0 => break,
            Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _) => {
                depth += 1;
                (Value::Collection, anchor)
            }
            event => {
                depth -= usize::from(matches!(event, Event::MappingEnd | Event::SequenceEnd));
                continue;
            }
        };
        anchors.extend((anchor > 0).then(|| (anchor, value.clone())));
        nodes.extend((own_depth == 1).then_some(value));
    }
    let fields = nodes.as_chunks().0.iter().filter_map(|[key, value]| match key {
        Value::Text(key) => Some((key.clone(), value.clone())),
        _ => None,
    });
    is_valid_with_unique_keys(yaml).then(|| fields.collect())
}

/// Rewrites lines such as `key: a: b`, whose unquoted value has a colon, into valid YAML. Some hosts accept
/// such lines, and this mimics them.
pub fn with_colons_quoted(yaml: &str) -> String {
    let line = |line: &str| match line.split_once(": ") {
        Some((key, value))
            if key.starts_with(char::is_alphanumeric)
                && !value.trim_start().starts_with(['"', '\'', '[', '{', '|', '>', '#'])
                && (value.contains(": ") || value.ends_with(':')) =>
        {
            format!("{key}: >-\n {}\n", value.trim())
        }
        _ => format!("{line}\n"),
    };
    yaml.lines().map(line).collect()
}

/// Whether `yaml` is valid and repeats no key within a mapping. Most parsers silently keep the last repeat.
pub fn is_valid_with_unique_keys(yaml: &str) -> bool {
    // One entry per open collection: `None` for a sequence, or a mapping's keys and whether a key is next.
    let mut open = Vec::<Option<(foldhash::HashSet<String>, bool)>>::new();
    Parser::new_from_str(yaml).all(|event| {
        let Ok((event, _)) = event else { return false };
        let mut is_new = true;
        if matches!(event, Event::MappingEnd | Event::SequenceEnd) {
            open.pop();
        } else if let Some(Some((keys, is_key))) = open.last_mut() {
            is_new = !matches!(&event, Event::Scalar(key, ..) if *is_key && !keys.insert(key.to_string()));
            *is_key = !*is_key;
        }
        match event {
            Event::MappingStart(..) => open.push(Some((foldhash::HashSet::default(), true))),
            Event::SequenceStart(..) => open.push(None),
            _ => {}
        }
        is_new
    })
}
