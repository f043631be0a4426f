//! Finds and normalises the destinations of links.

use std::borrow::Cow;
use std::ops::Range;

use percent_encoding::percent_decode_str;

use crate::model::composed;

/// Normalises `destination` by decoding its percent escapes, except where that would change the
/// meaning: `%2F` differs from `/`, `%7B` opens no template tag, and a space must be `%20`.
pub fn canonical_destination(destination: &str) -> Cow<'_, str> {
    if memchr::memchr2(b'%', b' ', destination.as_bytes()).is_none() {
        return composed(destination);
    }
    let mut normalised = String::new();
    let mut rest = destination;
    while let Some(first) = rest.chars().next() {
        let (c, length) = encoded(rest).unwrap_or((first, first.len_utf8()));
        match c {
            ' ' => normalised.push_str("%20"),
            // A `%` that starts no escape stands for itself.
            '%' if !rest
                .as_bytes()
                .get(1..3)
                .is_some_and(|it| it.iter().all(u8::is_ascii_hexdigit)) =>
            {
                normalised.push_str("%25");
            }
            _ if length > first.len_utf8() && (c.is_control() || "%/?#&=+;:@{}".contains(c)) => {
                normalised.push_str(&rest[..length].to_ascii_uppercase());
            }
            _ => normalised.push(c),
        }
        rest = &rest[length..];
    }
    composed(&normalised).into_owned().into()
}

/// If `text` starts with a percent-encoded character, that character and the length of its encoding.
fn encoded(text: &str) -> Option<(char, usize)> {
    (1..=4).find_map(|bytes| {
        let typed = text.get(..3 * bytes).filter(|typed| typed.starts_with('%'))?;
        let decoded = percent_decode_str(typed).decode_utf8().ok()?;
        Some((decoded.chars().next()?, typed.len()))
            .filter(|(c, _)| (c.len_utf8(), decoded.len()) == (bytes, bytes))
    })
}

/// Finds the ranges of `text` that look like link destinations, such as after `](` or `href="`. `text` is a
/// sentence or a link definition. The same characters inside a code span are found too, although they are
/// no link.
pub fn destinations(text: &str) -> impl Iterator<Item = Range<usize>> {
    let starts = memchr::memchr3_iter(b'(', b':', b'"', text.as_bytes()).filter_map(|at| {
        let (before, rest) = text.split_at(at + 1);
        if before.ends_with("]:") && text.starts_with('[') && rest.starts_with(' ') {
            return Some(at + 2);
        }
        ["](", " href=\"", " src=\"", " srcset=\""]
            .iter()
            .any(|it| before.ends_with(it))
            .then_some(at + 1)
    });
    let mut done = 0;
    starts.filter_map(move |start| {
        let mut depth = 0;
        let is_end = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth < 0 || matches!(c, ' ' | '"' | '\n')
        };
        let rest = text.get(start..).filter(|_| start >= done)?;
        done = start + rest.find(is_end).unwrap_or(rest.len());
        (done > start).then_some(start..done)
    })
}
