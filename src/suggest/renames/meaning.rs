//! Decides whether a replacement of words can be a rename, or changes the meaning.

use super::swaps::{differing_part, is_function_word};
use crate::text::operative::Operative;

/// A replacement that adds or drops one of these characters may reverse the meaning, as `=` to `!=` does.
const OPERATORS: [char; 5] = ['!', '<', '>', '=', '~'];

/// Each string lists words that exclude each other. Replacing one with another changes the meaning, and is no rename.
#[rustfmt::skip]
const ALTERNATIVES: &[&str] = &[
    "true false yes on off enable disable enabled disabled",
    "required mandatory optional recommended deprecated forbidden",
    "allow allowed accept approve permit deny denied reject refuse block forbid ignore",
    "before after above below first last earlier later",
    "more less fewer most least min max minimum maximum increase decrease",
    "all any some every each",
    "add create include keep remove delete exclude drop",
    "start stop open close begin end", "read write", "push pull", "input output", "client server",
    "pass passes fail fails success failure", "error warning info debug", "public private",
    "local remote global", "manual manually automatic automatically", "high medium low",
    "ms millisecond second minute hour day week month year", "bit byte kb mb gb tb kib mib gib",
    "gif jpeg jpg png svg webp",
];

/// Whether replacing `from` with `to` can be a rename, and not a change of meaning.
pub fn is_sound(from: &str, to: &str) -> bool {
    let names_something = |text: &str| {
        text.contains(char::is_alphanumeric)
            && !text.contains([',', '`', '[', ']', '(', ')', '"'])
            && !text.split(' ').all(is_function_word)
    };
    from.contains(char::is_alphabetic)
        && names_something(from)
        && names_something(to)
        && Operative::of(from) == Operative::of(to)
        && from.matches(OPERATORS).eq(to.matches(OPERATORS))
        && !changes_version(from, to)
        && !is_another_option(from, to)
        && !changes_a_word(from, to)
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
    words.map(str::to_lowercase).collect()
}

/// Whether a word of `from` and a word of `to` differ only by a number: `v1.0` and `v1.6`, or `2nd` and `3rd`.
fn changes_version(from: &str, to: &str) -> bool {
    let (core, new_core, _) = differing_part(from, to);
    if [core, new_core].iter().all(|it| it.starts_with(|c: char| c.is_ascii_digit())) {
        return true;
    }
    let letters = |word: &str| word.replace(|c: char| c.is_ascii_digit() || c == '.', "");
    let has_digits = |word: &&str| word.contains(|c: char| c.is_ascii_digit());
    let is_changed = |old: &str| {
        to.split(' ').filter(has_digits).any(|new| old != new && letters(old) == letters(new))
    };
    from.split(' ').filter(has_digits).any(is_changed)
}

/// Whether `from` and `to` are command-line options with no word in common, such as `--dry-run` and `--force`.
fn is_another_option(from: &str, to: &str) -> bool {
    let new = words(to);
    from.starts_with('-') && to.starts_with('-') && !words(from).iter().any(|it| new.contains(it))
}

/// Whether replacing `from` with `to` changes the meaning of a word. That covers a negation ("safe" to "unsafe"), an
/// opposite ("push" to "pull") and another unit ("hour" to "day").
/// It also covers names one letter apart, such as `HSET` and `HMSET`, which are usually two different things.
fn changes_a_word(from: &str, to: &str) -> bool {
    let before = words(from);
    let after = words(to);
    let removed = Vec::from_iter(before.iter().filter(|it| !after.contains(it)));
    let added = Vec::from_iter(after.iter().filter(|it| !before.contains(it)));
    let is_negation = |word: &&String| matches!(word.as_str(), "no" | "non" | "not");
    let conflict = |old: &str, new: &str| {
        negates(old, new)
            || negates(new, old)
            || are_alternatives(old, new)
            || differ_by_one_letter(old, new)
    };
    removed.iter().chain(&added).any(is_negation)
        || removed.iter().any(|old| added.iter().any(|new| conflict(old, new)))
}

fn negates(word: &str, other: &str) -> bool {
    let prefix = other.strip_suffix(word);
    prefix.is_some_and(|it| {
        ["a", "de", "dis", "il", "im", "in", "ir", "no", "non", "un"].contains(&it)
    })
}

fn are_alternatives(old: &str, new: &str) -> bool {
    let has = |line: &str, word: &str| {
        line.split(' ').any(|it| it == word || word.strip_suffix('s') == Some(it))
    };
    ALTERNATIVES.iter().any(|line| has(line, old) && has(line, new))
}

fn differ_by_one_letter(old: &str, new: &str) -> bool {
    let start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let end = old.bytes().rev().zip(new.bytes().rev()).take_while(|(a, b)| a == b).count();
    old.len().min(new.len()) > 2 && start + end + 1 >= old.len().max(new.len())
}
