//! The words that a reworded pair has in place of others.

use std::collections::BTreeMap;
use std::ops::Range;

use rayon::prelude::*;

use crate::align::sequence;
use crate::text::words;

/// A swap of more tokens than this is a rewording.
const LONGEST_SWAP: usize = 3;

/// Words that name nothing, so that putting them in a name's place is dropping the name.
const FUNCTION_WORDS: [&str; 16] = [
    "a", "an", "the", "this", "that", "it", "its", "your", "our", "of", "in", "on", "to", "for",
    "and", "or",
];

/// One place where a pair has `to` for `from`.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    /// Upstream's sentence up to the swap, and behind it.
    pub before: &'a str,
    pub after: &'a str,
}

/// The places of each swap, by upstream's words and the port's. Upstream's are empty where the
/// port has put something at the start of a sentence.
pub type Swaps<'a> = BTreeMap<(&'a str, &'a str), Vec<Sighting<'a>>>;

/// The swaps of some pairs, each of which is upstream's text and the port's.
pub fn of<'a>(pairs: impl ParallelIterator<Item = (&'a str, &'a str)>) -> Swaps<'a> {
    let seen: Vec<_> = pairs.flat_map_iter(|(upstream, port)| swaps_in(upstream, port)).collect();
    let mut swaps = Swaps::new();
    seen.into_iter().for_each(|(swap, sighting)| swaps.entry(swap).or_default().push(sighting));
    swaps
}

pub fn is_function_word(word: &str) -> bool {
    FUNCTION_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// Words with what binds them into a name, such as `claude-opus-4`, `.cursor` or `kit:deploy`,
/// and single signs.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let (mut tokens, mut at) = (Vec::<Range<usize>>::new(), 0);
    let mut in_name = false;
    for piece in words::pieces(text) {
        let range = at..at + piece.len();
        at = range.end;
        let word_follows = text[at..].starts_with(|c| words::joins(c) || c == '_');
        let binds = piece.starts_with(words::joins)
            || piece == "_"
            || word_follows && matches!(piece, "-" | "." | ":" | "@");
        match tokens.last_mut() {
            Some(last) if binds && in_name => last.end = range.end,
            _ if piece == " " => {}
            _ => tokens.push(range),
        }
        in_name = binds;
    }
    tokens
}

/// The words that `port` has in place of others of `upstream`: each old and new text, and its place.
pub fn swaps_in<'a>(upstream: &'a str, port: &'a str) -> Vec<((&'a str, &'a str), Sighting<'a>)> {
    let (theirs, own) = (tokens(upstream), tokens(port));
    let common = sequence::common(
        theirs.iter().map(|at| &upstream[at.clone()]),
        own.iter().map(|at| &port[at.clone()]),
    );
    let bytes = |tokens: &[Range<usize>], run: Range<usize>| match run.clone().next_back() {
        Some(last) => tokens[run.start].start..tokens[last].end,
        None => 0..0,
    };
    let swap = |(mut gone, mut put): (Range<usize>, Range<usize>)| {
        // A part that a path loses is told by the name behind it: `kit/docs` becomes `docs`.
        let is_glued =
            |next: &Range<usize>| !upstream[theirs[gone.start].start..next.end].contains(' ');
        if put.is_empty() && theirs.get(gone.end).is_some_and(is_glued) {
            gone.end += 1;
            put.end += 1;
        }
        let is_swap = !put.is_empty() && (!gone.is_empty() || gone.start == 0);
        let is_short = gone.len().max(put.len()) <= LONGEST_SWAP;
        let from = bytes(&theirs, gone);
        let sighting = Sighting { before: &upstream[..from.start], after: &upstream[from.end..] };
        (is_swap && is_short).then(|| ((&upstream[from], &port[bytes(&own, put)]), sighting))
    };
    sequence::between(&common, (theirs.len(), own.len())).filter_map(swap).collect()
}

/// The name or sign that `text` starts with.
pub fn first_token(text: &str) -> &str {
    let word = text.split(' ').next().unwrap_or_default();
    tokens(word).first().map_or("", |token| &word[token.clone()])
}

/// The words in which two names differ, and the rest of the first: `old`, `new` and `-cli` for
/// `old-cli` and `new-cli`.
pub fn differing_part<'a>(from: &'a str, to: &'a str) -> (&'a str, &'a str, &'a str) {
    let (theirs, own) = (Vec::from_iter(words::pieces(from)), Vec::from_iter(words::pieces(to)));
    let same = |pair: &(&&str, &&str)| pair.0 == pair.1;
    let start = theirs.iter().zip(&own).take_while(same).count();
    let end = theirs[start..].iter().rev().zip(own[start..].iter().rev()).take_while(same).count();
    let bytes = |pieces: &[&str]| pieces.iter().map(|it| it.len()).sum::<usize>();
    let (start, end) = (bytes(&theirs[..start]), bytes(&theirs[theirs.len() - end..]));
    (&from[start..from.len() - end], &to[start..to.len() - end], &from[from.len() - end..])
}
