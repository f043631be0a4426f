//! Splits text into words. A word is a sequence of letters and digits, or one Chinese, Japanese or Korean
//! character.

use std::hint::select_unpredictable;
use std::ops::Range;

/// Whether `c` is Han or kana. These scripts have no spaces, so each character counts as a word.
fn is_ideograph(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}'
        | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{323AF}')
}

fn is_cjk(c: char) -> bool {
    is_ideograph(c) || matches!(c, '\u{AC00}'..='\u{D7AF}')
}

/// Whether `c` is a Chinese or Japanese character or sign. Lines in these scripts wrap anywhere, so a
/// space beside one is only formatting.
pub fn is_spaceless(c: char) -> bool {
    !c.is_ascii()
        && (is_ideograph(c) || matches!(c, '\u{3001}'..='\u{303F}' | '\u{FF01}'..='\u{FF60}'))
}

/// Equals `char::is_alphanumeric`, but skips its slow table look-up for Han characters and common punctuation.
pub fn is_letter_or_digit(c: char) -> bool {
    matches!(c, '\u{4E00}'..='\u{9FFF}') || !is_common_sign(c) && c.is_alphanumeric()
}

fn is_common_sign(c: char) -> bool {
    matches!(c, '\u{2010}'..='\u{2027}' | '、' | '。' | '〈'..='】' | '！'..='／' | '：'..='？')
}

/// Whether `c` forms one word with the letters and digits beside it. A CJK character does not.
pub fn joins(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    !is_cjk(c)
        && !is_common_sign(c)
        && (c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c))
}

/// Whether exactly one of `a` and `b` has two or more letters of a non-Latin script, such as Cyrillic or Chinese.
pub fn differ_in_script(a: &str, b: &str) -> bool {
    // The Latin blocks of Unicode end at U+036F, except for U+1E00 to U+1EFF, which Vietnamese uses.
    let is_other =
        |c: char| c > '\u{36F}' && !matches!(c, '\u{1E00}'..='\u{1EFF}') && is_letter_or_digit(c);
    let has_other =
        |text: &str| !text.is_ascii() && text.chars().filter(|&c| is_other(c)).nth(1).is_some();
    has_other(a) != has_other(b)
}

/// The byte range of each word of `text`.
pub fn ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            let first = text[at..].chars().next()?;
            at += first.len_utf8();
            if joins(first) {
                at += text[at..].find(|c| !joins(c)).unwrap_or(text.len() - at);
                return Some(start..at);
            }
            if is_cjk(first) {
                return Some(start..at);
            }
        }
    })
}

/// Cuts `text` into words and the single characters between them. Joined again, the parts equal `text`.
pub fn words_and_separators(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let length = if joins(first) {
            rest.find(|c| !joins(c)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        let (part, after) = rest.split_at(length);
        rest = after;
        Some(part)
    })
}

/// Returns the byte ranges of the words in `text`, and of the single characters between them. Skips the
/// characters that `is_space` accepts.
pub fn tokens(text: &str, is_space: fn(char) -> bool) -> Vec<Range<usize>> {
    let mut at = 0;
    let all = words_and_separators(text).map(|part| {
        at += part.len();
        at - part.len()..at
    });
    all.filter(|part| !text[part.clone()].starts_with(is_space)).collect()
}

const FNV_OFFSET: u64 = 0xcbf2_9ce4_8422_2325;

fn fnv(hash: u64, c: char) -> u64 {
    (hash ^ u64::from(c)).wrapping_mul(0x0100_0000_01b3)
}

/// Calls `visit` with a hash of each lower-cased word. The hash is the same on every machine.
pub fn hashes(text: &str, visit: impl FnMut(u64)) {
    if text.is_ascii() { hashes_of_ascii(text, visit) } else { hashes_of_any_script(text, visit) }
}

/// The fast path of [`hashes`] for ASCII. It avoids branching on word ends, which the CPU cannot predict.
fn hashes_of_ascii(text: &str, mut visit: impl FnMut(u64)) {
    /// How many word hashes the buffer holds. That is enough for one chunk of text, because a word and its
    /// separator take at least two bytes.
    const SLOTS: usize = 32;
    const CHUNK_BYTES: usize = 2 * (SLOTS - 1);
    let mut hash = FNV_OFFSET;
    let mut was_in_word = false;
    for bytes in text.as_bytes().chunks(CHUNK_BYTES) {
        let mut ended = [0; SLOTS];
        let mut count = 0;
        for &byte in bytes {
            // Setting this bit makes a letter lower-case, and a digit has it already.
            let lower = byte | 0x20;
            let is_in_word = (lower.wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'0') < 10);
            ended[count % SLOTS] = hash;
            count += usize::from(was_in_word & !is_in_word);
            hash = select_unpredictable(is_in_word, fnv(hash, lower.into()), FNV_OFFSET);
            was_in_word = is_in_word;
        }
        ended[..count].iter().copied().for_each(&mut visit);
    }
    if was_in_word {
        visit(hash);
    }
}

fn hashes_of_any_script(text: &str, mut visit: impl FnMut(u64)) {
    let mut word = None;
    for c in text.chars() {
        if joins(c) {
            let hash = word.unwrap_or(FNV_OFFSET);
            word = Some(if c.is_ascii() {
                fnv(hash, c.to_ascii_lowercase())
            } else {
                c.to_lowercase().fold(hash, fnv)
            });
        } else {
            word.take()
                .into_iter()
                .chain(is_cjk(c).then(|| fnv(FNV_OFFSET, c)))
                .for_each(&mut visit);
        }
    }
    word.into_iter().for_each(visit);
}

/// Whether `text[range]` neither starts nor ends in the middle of a word or an identifier.
pub fn is_whole(text: &str, range: &Range<usize>) -> bool {
    let inner = |c: char| joins(c) || c == '_';
    let cuts = |at: usize| text[..at].ends_with(inner) && text[at..].starts_with(inner);
    !cuts(range.start) && !cuts(range.end)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;

    #[test]
    fn a_common_sign_is_no_letter_and_joins_none() {
        let is_part =
            |c: char| c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c);
        assert!(!('\0'..=char::MAX).any(|c| is_common_sign(c) && is_part(c)));
    }

    #[test]
    fn a_cjk_character_is_a_word_and_an_operator_is_not() {
        let text = "C++ <= naïve2 先洗";
        let words: Vec<_> = ranges(text).map(|word| &text[word]).collect();
        assert_eq!(words, ["C", "naïve2", "先", "洗"]);
    }

    #[test]
    fn the_short_cuts_for_cjk_agree_with_the_tables() {
        for c in '\0'..=char::MAX {
            assert_eq!(is_letter_or_digit(c), c.is_alphanumeric());
            assert!(!is_cjk(c) || c.to_lowercase().eq([c]), "{c}");
        }
    }

    proptest::proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_ascii_loop_hashes_the_same_words(text in "[ -~]{0,60}") {
            let mut fast = Vec::new();
            let mut plain = Vec::new();
            hashes(&text, |hash| fast.push(hash));
            hashes_of_any_script(&text, |hash| plain.push(hash));
            assert_eq!(fast, plain);
        }

        #[test]
        fn pieces_leave_nothing_out(text in "\\PC{0,40}") {
            assert_eq!(words_and_separators(&text).collect::<String>(), text);
        }
    }
}
