//! Users' text as Markdown that stays text.

use std::fmt::Write;

use super::marks::{Stretch, marks};
use super::terminal::clipped;
use crate::model::visible::show;

/// A text in a table is cut to this many characters.
const LONGEST_TEXT: usize = 400;

/// Users' text as Markdown that shows that text, and does nothing else: no markup, no link, no
/// mention, and no end to a table's cell. It must not start a line.
pub fn escaped(text: &str) -> String {
    let text = show(text);
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '@' | '#' if rest.starts_with(char::is_alphanumeric) => {
                _ = write!(escaped, "<span>{c}</span>");
            }
            // `GH-12` is a reference, as `#12` is.
            '-' if rest.starts_with(|c: char| c.is_ascii_digit()) && ends_in_gh(&escaped) => {
                escaped.push_str("<span>-</span>");
            }
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            ':' if rest.starts_with('/') => escaped.push_str("\\:"),
            '.' if escaped.ends_with("www") => escaped.push_str("\\."),
            _ => escaped.push(c),
        }
    }
    escaped
}

fn ends_in_gh(text: &str) -> bool {
    text.as_bytes().last_chunk::<2>().is_some_and(|end| end.eq_ignore_ascii_case(b"gh"))
}

/// Like [`escaped`], cut to a length that suits a table.
pub fn cell(text: &str) -> String {
    escaped(&clipped(text, LONGEST_TEXT))
}

/// A pair with its changed words struck out and underlined.
pub fn marked_up(upstream: &str, port: &str) -> String {
    let (upstream, port) = (clipped(upstream, LONGEST_TEXT), clipped(port, LONGEST_TEXT));
    let wrapped = |tag: &str, text: &str| {
        if text.is_empty() { String::new() } else { format!("<{tag}>{}</{tag}>", escaped(text)) }
    };
    let each = marks(&upstream, &port).into_iter().map(|mark| match mark {
        Stretch::Same(text) => escaped(text),
        Stretch::Changed(before, after) => wrapped("del", before) + &wrapped("ins", after),
    });
    each.collect()
}
