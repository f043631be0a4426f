//! Decoding and encoding of text, and Unicode normalisation.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::error::{Error, Result};

/// Decodes `bytes` as UTF-8, or as UTF-16 if they start with its byte order mark. `path` is only for the error message.
pub fn decode<'a>(bytes: &'a [u8], path: &str) -> Result<Cow<'a, str>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = 1 + text.split('\u{FFFD}').next().unwrap_or_default().matches('\n').count();
        return Err(Error::on_line(path, line, "is not UTF-8 or marked UTF-16; save it as UTF-8"));
    }
    Ok(text)
}

/// Returns `text` in Unicode normal form C (NFC).
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || text.chars().all(is_always_normalised) || is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect()
    }
}

/// Whether `c` is a common character that normalisation never changes or combines. Saves a table look-up.
fn is_always_normalised(c: char) -> bool {
    matches!(c, '\0'..='\u{2FF}' | '\u{2010}'..='\u{2027}' | '\u{3001}'..='\u{3029}' | '\u{4E00}'..='\u{9FFF}' | '\u{FF01}'..='\u{FF60}')
}

/// Encodes `text` like an existing file. `start` is that file's first bytes, which hold any byte order mark.
pub fn encoded_like(start: &[u8], text: &str) -> Vec<u8> {
    let marked = || std::iter::once(0xFEFF).chain(text.encode_utf16());
    match start {
        [0xEF, 0xBB, 0xBF, ..] => format!("\u{FEFF}{text}").into_bytes(),
        [0xFF, 0xFE, ..] => marked().flat_map(u16::to_le_bytes).collect(),
        [0xFE, 0xFF, ..] => marked().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use unicode_normalization::char::canonical_combining_class;
    use unicode_normalization::{IsNormalized, is_nfc_quick};

    #[test]
    fn the_shortcut_for_normalised_characters_agrees_with_the_tables() {
        for c in ('\0'..=char::MAX).filter(|&c| super::is_always_normalised(c)) {
            assert!(
                is_nfc_quick([c].into_iter()) == IsNormalized::Yes
                    && canonical_combining_class(c) == 0,
                "{c:?}"
            );
        }
    }
}
