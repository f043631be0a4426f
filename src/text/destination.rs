//! One spelling for where a link points.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use crate::model::composed;

/// `destination` with every character as itself, but for those whose encoding says something: a
/// `%2F` is no `/`, a `%7B` opens no template, and a space would end it.
pub fn canonical_destination(destination: &str) -> Cow<'_, str> {
    if memchr::memchr2(b'%', b' ', destination.as_bytes()).is_none() {
        return composed(destination);
    }
    let (mut spelled, mut rest) = (String::new(), destination);
    while let Some(first) = rest.chars().next() {
        let (c, length) = encoded(rest).unwrap_or((first, first.len_utf8()));
        match c {
            ' ' => spelled.push_str("%20"),
            _ if length > first.len_utf8() && (c.is_control() || "%/?#&=+;:@{}".contains(c)) => {
                spelled.push_str(&rest[..length].to_ascii_uppercase());
            }
            _ => spelled.push(c),
        }
        rest = &rest[length..];
    }
    composed(&spelled).into_owned().into()
}

/// The character that `text` starts by encoding, and the length of its encoding.
fn encoded(text: &str) -> Option<(char, usize)> {
    (1..=4).find_map(|bytes| {
        let typed = text.get(..3 * bytes).filter(|typed| typed.starts_with('%'))?;
        let decoded = percent_decode_str(typed).decode_utf8().ok()?;
        Some((decoded.chars().next()?, typed.len()))
            .filter(|(c, _)| (c.len_utf8(), decoded.len()) == (bytes, bytes))
    })
}
