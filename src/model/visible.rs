//! Escapes for characters that are invisible, or that a terminal would act on.

use std::borrow::Cow;
use std::fmt::Write;

const ESCAPE_PREFIX: &str = "<U+";

fn is_invisible(c: char) -> bool {
    c.is_control()
        || (c.is_whitespace() && c != ' ')
        || matches!(c, '\u{AD}' | '\u{34F}' | '\u{61C}' | '\u{115F}'..='\u{1160}'
            | '\u{17B4}'..='\u{17B5}' | '\u{180B}'..='\u{180F}' | '\u{200B}'..='\u{200F}'
            | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{2800}' | '\u{3164}'
            | '\u{FE00}'..='\u{FE0F}' | '\u{FEFF}' | '\u{FFA0}' | '\u{FFF0}'..='\u{FFFB}'
            | '\u{FFFE}'..='\u{FFFF}' | '\u{1D173}'..='\u{1D17A}' | '\u{E0000}'..='\u{E0FFF}')
}

/// Escapes each control or invisible character in the form `<U+200B>`. [`restore`] undoes this.
pub fn show(text: &str) -> Cow<'_, str> {
    let printable = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if (printable || !text.contains(is_invisible)) && !text.contains(ESCAPE_PREFIX) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for (at, c) in text.char_indices() {
        if is_invisible(c) || leading_escape(&text[at..]).is_some() {
            let _ = write!(shown, "{ESCAPE_PREFIX}{:04X}>", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// Turns the escapes that [`show`] wrote back into characters.
pub fn restore(text: &str) -> Cow<'_, str> {
    if !text.contains(ESCAPE_PREFIX) {
        return Cow::Borrowed(text);
    }
    let mut restored = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let (c, length) = leading_escape(rest).unwrap_or((first, first.len_utf8()));
        restored.push(c);
        rest = &rest[length..];
    }
    Cow::Owned(restored)
}

/// If `text` starts with an escape such as `<U+200B>`, returns the escaped character and the escape's length in bytes.
fn leading_escape(text: &str) -> Option<(char, usize)> {
    let rest = text.strip_prefix(ESCAPE_PREFIX)?;
    let digits = rest.bytes().take(6).take_while(u8::is_ascii_hexdigit).count();
    let c = char::from_u32(u32::from_str_radix(&rest[..digits], 16).ok()?)?;
    rest[digits..].starts_with('>').then_some((c, ESCAPE_PREFIX.len() + digits + 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;

    #[test]
    fn controls_and_invisible_characters_are_spelled() {
        assert_eq!(show("a\u{1b}[0m\u{200b}é\n"), "a<U+001B>[0m<U+200B>é<U+000A>");
    }

    proptest::proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn restoring_undoes_showing(text in "(<U\\+|0009|9|>|\t|a|\u{200b}){0,12}") {
            assert_eq!(restore(&show(&text)), text);
        }
    }
}
