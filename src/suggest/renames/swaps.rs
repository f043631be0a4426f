//! The words that a reworded pair has in place of others.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::align::sequence;
use crate::audit::Finding;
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
    pub file: &'a str,
    /// The characters on either side of the swap, where both texts have the same.
    pub around: [Option<char>; 2],
    pub starts_sentence: bool,
    /// The name right behind the swap, where both texts have it.
    pub next: Option<&'a str>,
}

pub type Swaps<'a> = BTreeMap<(&'a str, &'a str), Vec<Sighting<'a>>>;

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

pub fn swaps_in(finding: &Finding) -> Vec<((&str, &str), Sighting<'_>)> {
    let mut swaps = Vec::new();
    let [upstream, port] = finding.texts();
    let (a, b) = (tokens(upstream), tokens(port));
    let common = sequence::common(
        a.iter().map(|at| &upstream[at.clone()]),
        b.iter().map(|at| &port[at.clone()]),
    );
    for (x, y) in sequence::between(&common, (a.len(), b.len())) {
        if [&x, &y].iter().all(|side| (1..=LONGEST_SWAP).contains(&side.len())) {
            let (from, to) =
                (a[x.start].start..a[x.end - 1].end, b[y.start].start..b[y.end - 1].end);
            let shared = |a: Option<char>, b: Option<char>| if a == b { a } else { None };
            let around = [
                shared(
                    upstream[..from.start].chars().next_back(),
                    port[..to.start].chars().next_back(),
                ),
                shared(upstream[from.end..].chars().next(), port[to.end..].chars().next()),
            ];
            let next = a.get(x.end).filter(|it| {
                it.start == from.end && b.get(y.end).is_some_and(|it| it.start == to.end)
            });
            let next = next.map(|it| &upstream[it.clone()]);
            let sighting =
                Sighting { file: &finding.file, around, starts_sentence: x.start == 0, next };
            swaps.push(((&upstream[from], &port[to]), sighting));
        }
    }
    swaps
}
