//! One spelling for a YAML value, however it is quoted, folded or laid out.

use std::borrow::Cow;

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

/// A value nested deeper than this is taken as typed.
const MAX_DEPTH: usize = 32;

/// The value of `field`, which is typed as `typed`. `None` when it is not plain, valid YAML:
/// aliases are never expanded, so they count as the text that they are.
pub fn value<'a>(field: &str, typed: &'a str) -> Option<Cow<'a, str>> {
    one_line(typed).or_else(|| parsed(field).map(Cow::Owned))
}

pub fn is_valid(yaml: &str) -> bool {
    Parser::new_from_str(yaml).all(|event| event.is_ok())
}

/// In a script or in nested fields, line ends and indentation are text, and are spelled out here.
/// What ends as a sentence does is prose, which may be wrapped in any way.
fn with_lines(value: &str, margin: usize) -> Cow<'_, str> {
    let end = value.trim_end().trim_end_matches(['"', '\'', ')']);
    if end.ends_with(['.', '!', '?', '。']) || !value.trim().contains('\n') {
        return value.into();
    }
    let spelled = |line: &str| "␣".repeat(indent(line).saturating_sub(margin)) + line.trim();
    filled_lines(value).map(spelled).collect::<Vec<_>>().join(" ⏎ ").into()
}

/// A value that cannot be parsed. It starts after its key, so later lines give its margin.
pub fn as_typed(typed: &str) -> Cow<'_, str> {
    with_lines(typed, filled_lines(typed).skip(1).map(indent).min().unwrap_or(0))
}

fn filled_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim().is_empty())
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// A string inside a list or a map, quoted if it could be taken for structure.
pub fn item(text: &str) -> Cow<'_, str> {
    let structural = |byte| matches!(byte, b',' | b'[' | b']' | b'{' | b'}' | b'"');
    if text.is_empty() || text.bytes().fold(false, |any, byte| any | structural(byte)) {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text.into()
    }
}

pub fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

pub fn map(fields: impl Iterator<Item = (String, String)>) -> String {
    let mut fields: Vec<_> = fields.collect();
    fields.sort_by(|a, b| a.0.cmp(&b.0));
    let fields = fields.iter().map(|(key, value)| format!("{key}: {value}"));
    format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
}

/// The shapes that nearly all fields have, read at many times the speed of the parser.
fn one_line(typed: &str) -> Option<Cow<'_, str>> {
    if memchr::memchr2(b'\n', b'\\', typed.as_bytes()).is_some() {
        return None;
    }
    let Some(inside) = typed.strip_prefix('[') else {
        let plain = typed.starts_with(char::is_alphanumeric).then_some(typed);
        let whole = quoted(typed).filter(|(_, rest)| rest.is_empty()).map(|(text, _)| text);
        return plain.or(whole).map(Cow::Borrowed);
    };
    let mut rest = inside.strip_suffix(']')?;
    let mut list = String::with_capacity(typed.len());
    list.push('[');
    loop {
        let (text, after) = quoted(rest)?;
        list.push_str(&item(text));
        if after.is_empty() {
            list.push(']');
            return Some(list.into());
        }
        rest = after.strip_prefix(',')?.trim_start_matches(' ');
        list.push_str(", ");
    }
}

/// The quoted string that `text` starts with, and what follows it.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.bytes().next().filter(|quote| matches!(quote, b'"' | b'\''))?;
    let length = memchr::memchr(quote, &text.as_bytes()[1..])?;
    Some((&text[1..=length], &text[length + 2..]))
}

fn parsed(field: &str) -> Option<String> {
    let mut events = Events(Parser::new_from_str(field));
    while !matches!(events.next()?, Event::MappingStart(..)) {}
    let _key = events.next()?;
    let first = events.next()?;
    let value = events.node(first, 0)?;
    let ends = matches!((events.next()?, events.next()?), (Event::MappingEnd, Event::DocumentEnd));
    (ends && matches!(events.next()?, Event::StreamEnd)).then_some(value)
}

struct Events<'a>(Parser<'a, StrInput<'a>>);

impl<'a> Events<'a> {
    fn next(&mut self) -> Option<Event<'a>> {
        Some(self.0.next()?.ok()?.0)
    }

    fn node(&mut self, first: Event<'a>, depth: usize) -> Option<String> {
        match first {
            Event::Scalar(text, style, 0, None) => {
                let text = if style == ScalarStyle::Literal {
                    with_lines(&text, 0)
                } else {
                    (&*text).into()
                };
                Some(if depth == 0 { text.into_owned() } else { item(&text).into_owned() })
            }
            Event::SequenceStart(0, None) => Some(list(self.children(depth)?.into_iter())),
            Event::MappingStart(0, None) => {
                let mut nodes = self.children(depth)?.into_iter();
                Some(map(std::iter::from_fn(|| nodes.next().zip(nodes.next()))))
            }
            _ => None,
        }
    }

    fn children(&mut self, depth: usize) -> Option<Vec<String>> {
        if depth >= MAX_DEPTH {
            return None;
        }
        let mut children = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd | Event::MappingEnd => return Some(children),
                event => children.push(self.node(event, depth + 1)?),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;

    const SCALAR: &str = r#"("[a ,:'\[]{0,4}"|'[a ,"\]]{0,4}'|a[a ,'"]{0,3}b)"#;

    proptest::proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_one_line_reader_agrees_with_the_parser(
            typed in proptest::string::string_regex(&format!("{SCALAR}|\\[{SCALAR}(, ?{SCALAR}){{0,3}}\\]")).unwrap()
        ) {
            if let Some(fast) = one_line(&typed) {
                assert_eq!(Some(fast.into_owned()), parsed(&format!("key: {typed}")));
            }
        }
    }
}
