//! Finds where sentences end: by Unicode's rules (UAX #29), corrected for technical prose.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::false_stops::{after_citations, ends_sentence, is_closer, is_stop};
use super::prose::Prose;
use super::scan;
use crate::text::tree::record::{MarkKind, widen};
use crate::text::words::{is_letter_or_digit, is_spaceless};

/// The Unicode sentence segmenter takes quadratic time on a long run of punctuation. So after this many punctuation
/// marks in a row, we give it a letter in place of the next non-ASCII one.
const LONGEST_RUN_OF_SIGNS: usize = 16;

/// Fills `ends` with the candidate sentence ends of the current block. Returns whether there are any.
pub fn may_split(prose: &Prose, ends: &mut Vec<usize>) -> bool {
    let offset = prose.block_start;
    let text = &prose.text[prose.block_start..];
    ends.clear();
    if common_ends(text, ends).is_none() {
        ends.clear();
        uax_ends(text, ends);
        ends.extend(text.match_indices(is_stop).filter_map(|(stop, _)| late_end(text, stop)));
    }
    let marks = &prose.marks[prose.first_mark..];
    for mark in marks.iter().filter(|mark| matches!(mark.kind, MarkKind::Target | MarkKind::Tag)) {
        let range = widen(&mark.text);
        ends.extend(end_after_markup(text, range.start - offset..range.end - offset));
    }
    ends.sort_unstable();
    !ends.is_empty()
}

/// Splits the current block of `prose` into sentences, and appends their ranges to `sentences`. `ends` are
/// the offsets where a sentence may end. Those inside markup, after an abbreviation and so on are skipped.
pub fn split(prose: &Prose, ends: &[usize], sentences: &mut Vec<Range<usize>>) {
    let offset = prose.block_start;
    let text = &prose.text[prose.block_start..];
    let marks = &prose.marks[prose.first_mark..];
    let mut start = 0;
    for &end in ends {
        let at = offset + end;
        let mark = marks.get(marks.partition_point(|mark| (mark.text.end as usize) < at));
        let in_mark = mark.is_some_and(|mark| {
            let range = widen(&mark.text);
            range.start < at
                && (at < range.end
                    || !matches!(mark.kind, MarkKind::Target | MarkKind::Tag | MarkKind::Footnote))
        });
        let link = prose.links.get(prose.links.partition_point(|link| link.end <= at));
        if end <= start || in_mark || link.is_some_and(|link| link.start < at) {
            continue;
        }
        let next = end + usize::from(text[end..].starts_with(' '));
        // A space that is the first character of a code span does not separate two sentences.
        let next_mark = marks.get(marks.partition_point(|mark| (mark.text.start as usize) < at));
        let is_marks_space =
            next > end && next_mark.is_some_and(|mark| mark.text.start as usize == at);
        if next < text.len() && !is_marks_space && ends_sentence(&text[start..end], &text[next..]) {
            sentences.push(offset + start..at);
            start = next;
        }
    }
    sentences.push(offset + start..offset + text.len());
}

/// Appends to `ends` the offsets where a sentence of `text` may end. It is several times as fast as the
/// Unicode segmenter, but returns `None` if `text` has unusual characters that need the segmenter.
fn common_ends(text: &str, ends: &mut Vec<usize>) -> Option<()> {
    let signs = scan::positions(text, |[own, next, _]| {
        let is_stop = own.are(b'.') | own.are(b'!') | own.are(b'?');
        // The first byte of any character that is neither ASCII nor Han.
        let starts_other = own.are_outside(0, 0xBF) & own.are_outside(0xE4, 0xE9);
        is_stop & next.are_outside(b'a', b'z') | starts_other
    });
    for at in signs {
        let mut rest = text[at..].chars();
        match (rest.next()?, rest.next()) {
            // Punctuation at the very end of the text has no sentence after it.
            ('.' | '!' | '?' | '。' | '！' | '？', None) => {}
            ('.' | '!' | '?', _) => {
                let past_closers =
                    text[at + 1..].trim_start_matches(|c: char| c.is_ascii() && is_closer(c));
                past_closers.chars().next().is_none_or(|next| next.is_ascii()).then_some(())?;
                ends.extend(ascii_end(text, at).into_iter().chain(late_end(text, at)));
            }
            (stop @ ('。' | '！' | '？'), Some(next)) => {
                let is_plain = is_letter_or_digit(next) && text[..at].ends_with(|c| c != ' ');
                ends.push(is_plain.then_some(at + stop.len_utf8())?);
            }
            (other, _) => never_ends_sentence(other).then_some(())?,
        }
    }
    Some(())
}

/// Whether `c` is a common non-ASCII letter or sign that never ends a sentence under UAX #29.
fn never_ends_sentence(c: char) -> bool {
    matches!(c, '\u{A1}'..='\u{52F}' | '\u{2010}'..='\u{2023}' | '\u{2190}'..='\u{2BFF}' | '、' | '〈'..='】'
        | 'ぁ'..='ヿ' | '，' | '：' | '；' | '（' | '）' | '\u{FE0F}' | '\u{1F300}'..='\u{1FAFF}')
}

/// Returns where the sentence ends, given a `.`, `!` or `?` at byte `stop`. Closing quotes and brackets belong to the
/// sentence. The result matches [`uax_ends`], provided that the text right after `stop` is ASCII.
fn ascii_end(text: &str, stop: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let closers = bytes[stop + 1..].iter().take_while(|&&byte| is_closer(byte.into())).count();
    let end = stop + 1 + closers;
    let spaced = bytes.get(end) == Some(&b' ') && end + 1 < bytes.len();
    (spaced && !text[..stop].ends_with(' ')).then_some(end)
}

/// Appends to `ends` the offsets where a sentence of `text` may end, by Unicode's rules (UAX #29).
///
/// Technical prose often starts a sentence in lower case or with a symbol, where those rules would not
/// split. So they are applied to a copy of `text` in which every word is replaced with `A`.
fn uax_ends(text: &str, ends: &mut Vec<usize>) {
    let mut outline = String::new();
    let mut origins = Vec::new();
    // The initial value of `last` must not be a space, because a character after a space is replaced with `A`. A full
    // stop at the start of `text`, as in `<!-- x -->. Stir.`, would then end no sentence.
    let mut last = '\0';
    let mut signs = 0;
    for (at, c) in text.char_indices() {
        // Fast path: consecutive Chinese characters become a single `字` in `outline`.
        if last == '字' && matches!(c, '\u{4E00}'..='\u{9FFF}') {
            continue;
        }
        let symbol = match c {
            _ if is_spaceless(c) && is_letter_or_digit(c) => '字',
            _ if last == ' ' || is_letter_or_digit(c) => 'A',
            _ if is_closer(c) => ')',
            _ if c == ' ' || is_stop(c) => c,
            _ if c.is_ascii() || signs >= LONGEST_RUN_OF_SIGNS => 'A',
            _ => c,
        };
        signs = if matches!(symbol, 'A' | '字') { 0 } else { signs + 1 };
        if symbol != last || !matches!(symbol, 'A' | '字' | ')') {
            origins.push((outline.len(), at));
            outline.push(symbol);
        }
        last = symbol;
    }
    let mut quotes = QuoteCount::default();
    for (bound, _) in outline.split_sentence_bound_indices().skip(1) {
        let (_, next) = origins[origins.partition_point(|&(in_outline, _)| in_outline < bound)];
        let before = &text[..next];
        if before.ends_with(' ') {
            ends.push(next - 1);
        } else if text[next..].starts_with(is_spaceless)
            || before.trim_end_matches(is_closer).ends_with(is_spaceless)
        {
            // With no space between two sentences, UAX #29 puts the second one's opening bracket or
            // quote at the end of the first. Move the boundary back before it.
            let before = before.trim_end_matches(['(', '[', '（', '「', '『', '《', '【']);
            let opens = before.ends_with('"') && quotes.is_odd_in(before);
            ends.push(before.len() - usize::from(opens));
        }
    }
}

/// Counts the double quotes in longer and longer prefixes of one text, reading each byte only once.
#[derive(Default)]
struct QuoteCount {
    read: usize,
    quotes: usize,
}

impl QuoteCount {
    fn is_odd_in(&mut self, prefix: &str) -> bool {
        self.quotes += prefix.get(self.read..).map_or(0, |fresh| fresh.matches('"').count());
        self.read = self.read.max(prefix.len());
        self.quotes % 2 == 1
    }
}

/// Finds a sentence end in three special cases: after a footnote reference (`.[^1]`), after a citation
/// (`." (Lee 12)`), and after a spaced ellipsis (`. . .`). `stop` is the offset of the last `.`, `!` or `?`.
fn late_end(text: &str, stop: usize) -> Option<usize> {
    let end = match text.as_bytes().get(stop + 1)? {
        b'[' | b'"' | b'\'' | b')' => text.len() - after_citations(&text[stop + 1..]).len(),
        _ => stop + 1,
    };
    ((end > stop + 1 || text[..end].ends_with(" . . .")) && text[end..].starts_with(' '))
        .then_some(end)
}

/// Finds a sentence end right after a link's destination or a closing tag. For example, `[Stir.](a) Boil.`
/// splits after the `)`. The sentence's final punctuation must come right before the markup.
fn end_after_markup(text: &str, markup: Range<usize>) -> Option<usize> {
    let closes = text[markup.clone()].starts_with("](") || text[markup.clone()].starts_with("</");
    let stop = text[..markup.start].chars().next_back()?;
    let spaced = text[markup.end..].starts_with(' ');
    (closes && (is_stop(stop) && spaced || matches!(stop, '。' | '！' | '？')))
        .then_some(markup.end)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prop_oneof;

    use super::*;
    use crate::testing::seeded;

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 10_000, ..seeded() })]

        #[test]
        fn the_short_way_finds_the_bounds_of_uax_29(
            text in prop_oneof!["([aZ1.!?\"')(\\]~,;:/-]{1,4} ){0,9}x", "([aZ1.?)é—→»字字字。。！，（）✅]{1,4} ?){0,5}x"],
        ) {
            let mut fast = Vec::new();
            let mut plain = Vec::new();
            uax_ends(&text, &mut plain);
            plain.extend(text.match_indices(is_stop).filter_map(|(stop, _)| late_end(&text, stop)));
            if common_ends(&text, &mut fast).is_some() {
                assert_eq!(BTreeSet::from_iter(fast), BTreeSet::from_iter(plain));
            }
        }
    }

    #[test]
    fn no_common_sign_is_a_stop() {
        for c in ('\0'..=char::MAX).filter(|&c| never_ends_sentence(c)) {
            assert!(!is_stop(c) && format!("A{c} A").split_sentence_bounds().count() == 1, "{c:?}");
        }
    }
}
