//! Normalises a YAML value, so that its quoting, folding and layout make no difference.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use crate::model::quoted;

/// A value nested deeper than this is compared as raw text.
const MAX_DEPTH: usize = 32;

/// Normalises the value of a field. For `name: soup`, `field` is that whole text and `typed` is `soup`.
///
/// Returns `None` for anything but plain, valid YAML. Aliases are never expanded: they are compared as raw text.
pub fn value<'a>(field: &str, typed: &'a str) -> Option<Cow<'a, str>> {
    one_line(typed).or_else(|| parsed(field).map(Cow::Owned))
}

pub fn is_valid(yaml: &str) -> bool {
    Parser::new_from_str(yaml).all(|event| event.is_ok())
}

/// Whether `value` looks like prose sentences, whose wrapping and spacing are only formatting.
pub fn is_prose(value: &str) -> bool {
    let value = value.trim();
    let stem =
        value.trim_end_matches(['"', '\'', ')', '’', '”']).strip_suffix(['.', '!', '?', '。']);
    stem.is_some_and(|stem| !stem.ends_with([' ', '/', '.', '$']))
        && value.starts_with(|c: char| c.is_uppercase() || !c.is_ascii())
}

/// Shows the line ends, extra spaces and tabs in `value` as `⏎`, `␣` and `⇥`, so that they are compared.
/// Prose is left as it is, since its whitespace is only formatting. The first `margin` columns of
/// indentation are ignored.
fn with_visible_whitespace(value: &str, margin: usize) -> Cow<'_, str> {
    let value = value.trim_end_matches('\n');
    let pairs = value.as_bytes().iter().zip(value.as_bytes().get(1..).unwrap_or_default());
    let has_spacing =
        pairs.fold(false, |any, (&a, &b)| any | (a <= b' ') & (b <= b' ') | (b < b' '));
    if !has_spacing && value.trim_ascii().len() == value.len() || is_prose(value) {
        return value.into();
    }
    let spelled = |line: &str| {
        let words = line.trim();
        let end = if line.trim().is_empty() { 0 } else { line.len() - line.trim_end().len() };
        let start = if words.is_empty() { 0 } else { indent(line).saturating_sub(margin) };
        ["␣".repeat(start), words.replace("  ", " ␣").replace('\t', "⇥"), "␣".repeat(end)].concat()
    };
    value.lines().map(spelled).collect::<Vec<_>>().join(" ⏎ ").into()
}

/// Returns the text to compare for an unparsed value: the source (`typed`), with its whitespace made
/// visible. Ignores the indentation that all lines after the first have in common.
pub fn as_typed(typed: &str) -> Cow<'_, str> {
    with_visible_whitespace(typed, non_blank_lines(typed).skip(1).map(indent).min().unwrap_or(0))
}

fn non_blank_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim().is_empty())
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Formats a string value for comparison. Adds quotes if it looks like another type, such as `true` or
/// `[a]`. A string that is `nested` in a list or a map is also quoted if it has a comma, a bracket, a brace
/// or a `"`.
pub fn string(text: &str, nested: bool) -> Cow<'_, str> {
    let structural = |byte| matches!(byte, b',' | b'[' | b']' | b'{' | b'}' | b'"');
    let is_collection = text.starts_with(['[', '{', '"']) && text.ends_with([']', '}', '"']);
    let text = with_visible_whitespace(text, 0);
    if is_non_string(&text)
        || is_collection
        || nested && text.bytes().fold(false, |any, byte| any | structural(byte))
    {
        quoted(&text).into()
    } else {
        text
    }
}

/// Whether YAML 1.1 or 1.2 reads the unquoted `plain` as a boolean, a number, a date or null.
pub fn is_non_string(plain: &str) -> bool {
    static TYPED: LazyLock<Regex> = LazyLock::new(|| {
        let number =
            r"[-+]?(\d[\d_]*(:[0-5]?\d)*(\.[\d_]*)?|\.\d[\d_]*)(e[-+]?\d+)?|[-+]?0[xob][\da-f_]+";
        let date = r"\d{4}-\d\d?-\d\d?([t ]\d\d?:\d\d:\d\d[ -~]*)?";
        regex::RegexBuilder::new(&format!(r"^({number}|{date}|[-+]?\.inf|\.nan)$"))
            .unicode(false)
            .case_insensitive(true)
            .build()
            .expect("valid")
    });
    const WORDS: [&str; 9] = ["", "~", "null", "true", "false", "yes", "no", "on", "off"];
    if plain.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.')) {
        return !plain.contains('/') && TYPED.is_match(plain);
    }
    plain.len() <= "false".len() && WORDS.iter().any(|word| word.eq_ignore_ascii_case(plain))
}

/// Formats a value that was written without quotes.
fn plain(text: &str, nested: bool) -> Cow<'_, str> {
    if is_non_string(text) { text.into() } else { string(text, nested) }
}

pub fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

pub fn map(fields: impl Iterator<Item = (String, String)>) -> String {
    let mut fields: Vec<_> = fields.collect();
    fields.sort_by(|(a, _), (b, _)| a.cmp(b));
    let fields = fields.iter().map(|(key, value)| format!("{key}: {value}"));
    format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
}

/// Normalises the YAML value `typed` without the parser, if it is a one-line string or a list of quoted
/// strings, as nearly all values are. Returns `None` if the parser is needed.
fn one_line(typed: &str) -> Option<Cow<'_, str>> {
    if typed.bytes().fold(false, |any, byte| any | (byte < b' ') | (byte == b'\\')) {
        return None;
    }
    let Some(inside) = typed.strip_prefix('[') else {
        if typed.starts_with(char::is_alphanumeric) {
            let is_cut = typed.ends_with(':') || typed.contains(": ") || typed.contains(" #");
            return (!is_cut).then(|| plain(typed, false));
        }
        return leading_string(typed)
            .filter(|(_, rest)| rest.is_empty())
            .map(|(text, _)| string(text, false));
    };
    let mut rest = inside.strip_suffix(']')?;
    let mut list = String::with_capacity(typed.len());
    list.push('[');
    loop {
        let (text, after) = leading_string(rest)?;
        list.push_str(&string(text, true));
        if after.is_empty() {
            list.push(']');
            return Some(list.into());
        }
        rest = after.strip_prefix(',')?.trim_start_matches(' ');
        list.push_str(", ");
    }
}

/// The quoted string that `text` starts with, and what follows it.
fn leading_string(text: &str) -> Option<(&str, &str)> {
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
            Event::Scalar(text, ScalarStyle::Plain, 0, None) => {
                Some(plain(&text, depth > 0).into_owned())
            }
            Event::Scalar(text, _, 0, None) => Some(string(&text, depth > 0).into_owned()),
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

    const SCALAR: &str = r#"("[a ,:'\[]{0,4}"|'[a ,"\]]{0,4}'|"?(1|no)"?|a[a ,:#'"]{0,3}b)"#;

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
