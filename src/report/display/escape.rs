//! Escapes user text for Markdown, so that it is shown literally.

use std::fmt::Write;

use super::marks::{DiffPart, marks};
use super::terminal::clipped;
use crate::model::visible::show;

/// The most characters of a user's text to show in a cell of a Markdown table.
const LONGEST_TEXT: usize = 400;

/// Escapes `text` so that Markdown shows it literally: no markup, link or @mention, and no `|` that ends a cell.
///
/// Do not put the result at the start of a line: characters that are special only there, such as `-`, are not escaped.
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
            // GitHub turns `GH-12` into a link to an issue, just like `#12`.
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

/// Escapes `text` for a table cell, and cuts it to [`LONGEST_TEXT`] characters.
pub fn cell(text: &str) -> String {
    escaped(&clipped(text, LONGEST_TEXT))
}

/// Returns a word diff for Markdown. Words that only `upstream` has are in `<del>`, and words that only `port` has are
/// in `<ins>`.
pub fn marked_up(upstream: &str, port: &str) -> String {
    let upstream = clipped(upstream, LONGEST_TEXT);
    let port = clipped(port, LONGEST_TEXT);
    let wrapped = |tag: &str, text: &str| {
        if text.is_empty() { String::new() } else { format!("<{tag}>{}</{tag}>", escaped(text)) }
    };
    let each = marks(&upstream, &port).into_iter().map(|mark| match mark {
        DiffPart::Same(text) => escaped(text),
        DiffPart::Changed(before, after) => wrapped("del", before) + &wrapped("ins", after),
    });
    each.collect()
}
