//! Finds swaps. A swap is a few words of an upstream sentence, and the words that the port has in their place.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use crate::align::sequence;
use crate::text::words;

/// A replacement can be a rename only if its old and new text each have at most this many words or punctuation marks.
const LONGEST_SWAP: usize = 3;

/// Words that name nothing. Replacing a name with one of these, such as "it", drops the name and is no rename.
const FUNCTION_WORDS: [&str; 16] = [
    "a", "an", "the", "this", "that", "it", "its", "your", "our", "of", "in", "on", "to", "for",
    "and", "or",
];

/// One spot where the port has replaced some words, given by the text around those words.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    /// The part of upstream's sentence before the replaced words.
    pub before: &'a str,
    /// The part of upstream's sentence after the replaced words.
    pub after: &'a str,
}

/// Maps each replacement, as `(upstream's words, the port's words)`, to its occurrences.
/// Upstream's words are empty if the port inserted text at the start of a sentence.
pub type Swaps<'a> = BTreeMap<(&'a str, &'a str), Vec<Sighting<'a>>>;

/// Collects the short replacements of words in `pairs`, each of which is an upstream text and its port text.
pub fn of<'a>(pairs: impl ParallelIterator<Item = (&'a str, &'a str)>) -> Swaps<'a> {
    let seen: Vec<_> = pairs.flat_map_iter(|(upstream, port)| swaps_in(upstream, port)).collect();
    let mut swaps = Swaps::new();
    seen.into_iter().for_each(|(swap, sighting)| swaps.entry(swap).or_default().push(sighting));
    swaps
}

pub fn is_function_word(word: &str) -> bool {
    FUNCTION_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// Splits `text` into names and single punctuation marks. `claude-opus-4`, `.cursor` and `kit:deploy` are one
/// name each.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let mut tokens = Vec::<Range<usize>>::new();
    let mut at = 0;
    let mut in_name = false;
    for part in words::words_and_separators(text) {
        let range = at..at + part.len();
        at = range.end;
        let word_follows = text[at..].starts_with(|c| words::joins(c) || c == '_');
        let binds = part.starts_with(words::joins)
            || part == "_"
            || word_follows && matches!(part, "-" | "." | ":" | "@");
        match tokens.last_mut() {
            Some(last) if binds && in_name => last.end = range.end,
            _ if part == " " => {}
            _ => tokens.push(range),
        }
        in_name = binds;
    }
    tokens
}

/// Finds the short replacements that turn `upstream` into `port`, each as `((old words, new words), surroundings)`.
pub fn swaps_in<'a>(upstream: &'a str, port: &'a str) -> Vec<((&'a str, &'a str), Sighting<'a>)> {
    let (upstream_tokens, port_tokens) = (tokens(upstream), tokens(port));
    let common = sequence::common(
        upstream_tokens.iter().map(|at| &upstream[at.clone()]),
        port_tokens.iter().map(|at| &port[at.clone()]),
    );
    let bytes = |tokens: &[Range<usize>], run: Range<usize>| match run.clone().next_back() {
        Some(last) => tokens[run.start].start..tokens[last].end,
        None => 0..0,
    };
    let swap = |(mut removed, mut added): (Range<usize>, Range<usize>)| {
        // The port may shorten `kit/docs` to `docs`. A rename cannot replace `kit/` with nothing, so include the next
        // token (`docs`) on both sides.
        let is_in_same_word = |next: &Range<usize>| {
            !upstream[upstream_tokens[removed.start].start..next.end].contains(' ')
        };
        if added.is_empty() && upstream_tokens.get(removed.end).is_some_and(is_in_same_word) {
            removed.end += 1;
            added.end += 1;
        }
        let is_swap = !added.is_empty() && (!removed.is_empty() || removed.start == 0);
        let is_short = removed.len().max(added.len()) <= LONGEST_SWAP;
        let from = bytes(&upstream_tokens, removed);
        let sighting = Sighting { before: &upstream[..from.start], after: &upstream[from.end..] };
        (is_swap && is_short)
            .then(|| ((&upstream[from], &port[bytes(&port_tokens, added)]), sighting))
    };
    sequence::between(&common, (upstream_tokens.len(), port_tokens.len()))
        .filter_map(swap)
        .collect()
}

/// Returns the name or the punctuation mark that `text` starts with.
pub fn first_token(text: &str) -> &str {
    let word = text.split(' ').next().unwrap_or_default();
    tokens(word).first().map_or("", |token| &word[token.clone()])
}

/// Strips the common start and end of two names. Returns the middle of each, and the common end.
/// For `old-cli` and `new-cli`, that is `("old", "new", "-cli")`.
pub fn differing_part<'a>(from: &'a str, to: &'a str) -> (&'a str, &'a str, &'a str) {
    let upstream_tokens = Vec::from_iter(words::words_and_separators(from));
    let port_tokens = Vec::from_iter(words::words_and_separators(to));
    let same = |(upstream, port): &(&&str, &&str)| upstream == port;
    let start = upstream_tokens.iter().zip(&port_tokens).take_while(same).count();
    let end = upstream_tokens[start..]
        .iter()
        .rev()
        .zip(port_tokens[start..].iter().rev())
        .take_while(same)
        .count();
    let bytes = |parts: &[&str]| parts.iter().map(|it| it.len()).sum::<usize>();
    let start = bytes(&upstream_tokens[..start]);
    let end = bytes(&upstream_tokens[upstream_tokens.len() - end..]);
    (&from[start..from.len() - end], &to[start..to.len() - end], &from[from.len() - end..])
}
