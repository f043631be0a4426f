//! Where sentences end: the bounds of UAX #29, corrected for technical prose.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::prose::Prose;
use super::record::{MarkKind, widen};
use super::words::is_spaceless;

/// Abbreviations that something always follows.
const NEVER_LAST: &[&str] = &[
    "a.k.a", "cf", "dr", "e.g", "eg", "esp", "excl", "i.e", "ie", "incl", "messrs", "mr", "mrs",
    "mt", "prof", "resp", "st", "viz", "vs", "w.r.t",
];

/// Abbreviations that end a sentence only when a capital follows.
const MAYBE_LAST: &[&str] = &[
    "al", "approx", "apr", "aug", "ave", "avg", "ca", "ch", "co", "corp", "dec", "dept", "eq",
    "est", "etc", "feb", "fig", "figs", "inc", "jan", "jr", "ltd", "nov", "oct", "p", "pp", "sept",
    "sr", "vol",
];

/// Everyday words that are abbreviations when a number follows.
const BEFORE_A_NUMBER: &[&str] = &["art", "max", "min", "no", "ref", "rev", "sec", "v", "ver"];

/// No abbreviation, and no list number, is longer than this.
const LONGEST_ABBREVIATION: usize = 8;

/// The segmenter is quadratic in a run of signs, so a longer one is broken up.
const LONGEST_RUN_OF_SIGNS: usize = 16;

/// Appends to `sentences` the ranges into which the current block of `prose` splits.
pub fn split(prose: &Prose, ends: &mut Vec<usize>, sentences: &mut Vec<Range<usize>>) {
    let (offset, text) = (prose.block_start, &prose.text[prose.block_start..]);
    ends.clear();
    if text.is_ascii() {
        ascii_ends(text, ends);
    } else {
        uax_ends(text, ends);
    }
    let marks = &prose.marks[prose.first_mark..];
    let found = ends.len();
    for mark in marks.iter().filter(|mark| mark.kind != MarkKind::Code) {
        let range = widen(&mark.text);
        ends.extend(end_after_markup(text, range.start - offset..range.end - offset));
    }
    if ends.len() > found {
        ends.sort_unstable();
    }

    let mut start = 0;
    for &end in ends.iter() {
        let at = offset + end;
        let mark = marks.get(marks.partition_point(|mark| (mark.text.end as usize) < at));
        let in_mark = mark.is_some_and(|mark| {
            let range = widen(&mark.text);
            range.start < at && (at < range.end || mark.kind == MarkKind::Code)
        });
        let link = prose.links.get(prose.links.partition_point(|link| link.end <= at));
        if end <= start || in_mark || link.is_some_and(|link| link.start < at) {
            continue;
        }
        let next = end + usize::from(text[end..].starts_with(' '));
        if next < text.len() && ends_sentence(&text[start..end], &text[next..]) {
            sentences.push(offset + start..at);
            start = next;
        }
    }
    sentences.push(offset + start..offset + text.len());
}

fn is_stop(c: char) -> bool {
    matches!(c, '.' | '!' | '?')
}

fn is_closer(c: char) -> bool {
    matches!(c, '"' | '\'' | '(' | ')' | '[' | ']' | '{' | '}' | '~')
}

/// What [`uax_ends`] finds in ASCII, several times as fast.
fn ascii_ends(text: &str, ends: &mut Vec<usize>) {
    let bytes = text.as_bytes();
    for stop in memchr::memchr3_iter(b'.', b'!', b'?', bytes) {
        let closers = bytes[stop + 1..].iter().take_while(|&&byte| is_closer(byte.into())).count();
        let end = stop + 1 + closers;
        let spaced = bytes.get(end) == Some(&b' ') && end + 1 < bytes.len();
        if spaced && stop > 0 && bytes[stop - 1] != b' ' {
            ends.push(end);
        }
    }
}

/// Segments an outline of `text` in which every word is a capital, since technical prose starts
/// sentences in lower case and with signs, and UAX #29 would not end one there.
fn uax_ends(text: &str, ends: &mut Vec<usize>) {
    let (mut outline, mut origins) = (String::new(), Vec::new());
    let (mut last, mut signs) = (' ', 0);
    for (at, c) in text.char_indices() {
        let drawn = match c {
            _ if c.is_alphanumeric() && is_spaceless(c) => '字',
            _ if last == ' ' || c.is_alphanumeric() => 'A',
            _ if is_closer(c) => ')',
            _ if c == ' ' || is_stop(c) => c,
            _ if c.is_ascii() || signs >= LONGEST_RUN_OF_SIGNS => 'A',
            _ => c,
        };
        signs = if drawn.is_alphabetic() { 0 } else { signs + 1 };
        if drawn != last || !matches!(drawn, 'A' | '字' | ')') {
            origins.push((outline.len(), at));
            outline.push(drawn);
        }
        last = drawn;
    }
    let mut quotes = QuoteCount::default();
    for (bound, _) in outline.split_sentence_bound_indices().skip(1) {
        let next = origins[origins.partition_point(|&(drawn, _)| drawn < bound)].1;
        let before = &text[..next];
        if before.ends_with(' ') {
            ends.push(next - 1);
        } else if text[next..].starts_with(is_spaceless)
            || before.trim_end_matches(is_closer).ends_with(is_spaceless)
        {
            // With no space to go by, UAX #29 leaves what opens a sentence on the one before.
            let before = before.trim_end_matches(['(', '[', '（', '「', '『', '《', '【']);
            let opens = before.ends_with('"') && quotes.is_odd_in(before);
            ends.push(before.len() - usize::from(opens));
        }
    }
}

/// Counts the double quotes of a growing prefix, without going back over it.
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

/// A stop ends a sentence through a link's target or a closing tag.
fn end_after_markup(text: &str, markup: Range<usize>) -> Option<usize> {
    let closes = text[markup.clone()].starts_with("](") || text[markup.clone()].starts_with("</");
    let stop = text[..markup.start].chars().next_back()?;
    let spaced = text[markup.end..].starts_with(' ');
    (closes && (is_stop(stop) && spaced || matches!(stop, '。' | '！' | '？')))
        .then_some(markup.end)
}

/// The corrections: whether a stop that UAX #29 allows really parts `sentence` from `next`.
fn ends_sentence(sentence: &str, next: &str) -> bool {
    let unclosed = sentence.trim_end_matches(is_closer);
    let lower_case = next.starts_with(char::is_lowercase)
        || unclosed.ends_with(is_stop) && next.starts_with(is_spaceless);
    let continues = next.starts_with([',', ';', ')']) || next.starts_with("- ");
    if continues || lower_case && (unclosed.len() < sentence.len() || unclosed.ends_with("..")) {
        return false;
    }
    let Some(stem) = unclosed.strip_suffix('.') else { return true };
    let is_short = |text: &str| text.len() <= LONGEST_ABBREVIATION;
    if is_short(stem) && stem.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return false;
    }
    let tail = stem.bytes().rev().take(LONGEST_ABBREVIATION + 1);
    let length = tail.take_while(|&byte| byte.is_ascii_alphabetic() || byte == b'.').count();
    let (before, word) = stem.split_at(stem.len() - length);
    let stands_alone = before.is_empty() || before.ends_with([' ', '(', '[', '"', '\'']);
    if !stands_alone || !is_short(word) {
        return true;
    }
    let among = |list: &[&str]| list.iter().any(|known| known.eq_ignore_ascii_case(word));
    let is_initial = |text: &str| matches!(text.as_bytes(), [b'A'..=b'Z', b'.', b' ', ..]);
    let initials = matches!(word.as_bytes(), [b'A'..=b'Z'])
        && (is_initial(next)
            || before.get(before.len().saturating_sub(3)..).is_some_and(is_initial));
    let dotted = word.contains('.') && word.split('.').all(|letter| letter.len() == 1);
    if among(NEVER_LAST) || word == "Ms" || initials {
        false
    } else if among(MAYBE_LAST) || dotted {
        next.starts_with(char::is_uppercase)
    } else {
        !(among(BEFORE_A_NUMBER) && next.starts_with(|c: char| c.is_ascii_digit()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;

    proptest::proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_ascii_loop_finds_the_bounds_of_uax_29(text in "([aZ1.!?\"')(\\]~,;:/-]{1,4} ){0,9}x") {
            let (mut fast, mut plain) = (Vec::new(), Vec::new());
            ascii_ends(&text, &mut fast);
            uax_ends(&text, &mut plain);
            assert_eq!(fast, plain);
        }
    }
}
