//! Text in double quotes, with those inside it doubled.

/// `text` in quotes, with those in it doubled.
pub fn quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 8);
    text.split('"').for_each(|part| quoted.extend(["\"", part, "\""]));
    quoted
}

/// What [`quoted`] made of the start of `text`, and what follows it.
pub fn unquoted(text: &str) -> Option<(String, &str)> {
    let (mut value, mut rest) = (String::new(), text.strip_prefix('"')?);
    loop {
        let (part, after) = rest.split_once('"')?;
        value += part;
        let Some(more) = after.strip_prefix('"') else { return Some((value, after)) };
        value.push('"');
        rest = more;
    }
}
