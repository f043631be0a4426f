//! CSV-style quoting: text in double quotes, with each inner quote doubled.

/// Puts `text` in double quotes and doubles the quotes inside: `a"b` becomes `"a""b"`.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 8);
    text.split('"').for_each(|part| quoted.extend(["\"", part, "\""]));
    quoted
}

/// Reads a [`quoted`] string from the start of `text`. Returns its value and the rest of `text`.
pub fn unquoted(text: &str) -> Option<(String, &str)> {
    let mut value = String::new();
    let mut rest = text.strip_prefix('"')?;
    loop {
        let (part, after) = rest.split_once('"')?;
        value += part;
        let Some(more) = after.strip_prefix('"') else { return Some((value, after)) };
        value.push('"');
        rest = more;
    }
}
