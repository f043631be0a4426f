//! The verdict on a pair whose two sides differ.

use std::borrow::Cow;
use std::ops::Range;

use crate::align::{Pair, Renames, Run, Similarity};
use crate::model::{Flag, Verdict};
use crate::text::flow::same_text;
use crate::text::operative::Operative;
use crate::text::{Container, Document, MarkKind, Medium};

/// One side of a pair.
pub struct PairSide<'a> {
    document: &'a Document,
    run: Range<usize>,
    pub text: Cow<'a, str>,
    pub container: Container,
}

pub struct Judgement {
    pub verdict: Verdict,
    pub flags: Vec<Flag>,
    /// The renames that explain it, if it is renamed.
    pub rules: Vec<usize>,
}

impl<'a> PairSide<'a> {
    pub fn new(document: &'a Document, run: Run) -> Self {
        let container = document.sentence(run.start()).container();
        Self { document, run: run.range(), text: document.joined(run.range()), container }
    }

    fn marked(&self, wanted: MarkKind) -> impl Iterator<Item = &'a str> {
        self.document.run(self.run.clone()).flat_map(move |sentence| {
            let marks = sentence.marks().filter(move |(kind, _)| *kind == wanted);
            marks.map(move |(_, range)| &sentence.text()[range])
        })
    }

    /// The text with its code, link targets and tags blanked.
    fn prose(&self) -> String {
        let mut prose = String::with_capacity(self.text.len() + 1);
        for sentence in self.document.run(self.run.clone()) {
            let mut done = 0;
            for (kind, range) in sentence.marks() {
                prose.extend([
                    &sentence.text()[done..range.start],
                    if kind == MarkKind::Code { "_" } else { " " },
                ]);
                done = range.end;
            }
            prose.extend([&sentence.text()[done..], " "]);
        }
        prose
    }

    fn destinations(&self) -> Vec<&str> {
        let in_tags = self.marked(MarkKind::Tag).flat_map(|tag| tag.split(' '));
        let in_tags = in_tags.filter(|part| part.starts_with("href=") || part.starts_with("src="));
        let bare = self
            .text
            .match_indices("://")
            .filter_map(|(at, _)| self.text[at..].split([' ', ')']).next());
        let bare = bare.take(64).map(|url| url.trim_end_matches(['.', ',', ';', ':']));
        self.marked(MarkKind::Target).chain(in_tags).chain(bare).collect()
    }

    fn is_struck_by_tag(&self) -> bool {
        let strikes =
            |tag: &str| ["<del>", "<s>", "<strike>"].iter().any(|t| t.eq_ignore_ascii_case(tag));
        self.marked(MarkKind::Tag).any(strikes)
    }
}

pub fn judge(
    upstream: &PairSide<'_>,
    port: &PairSide<'_>,
    similarity: Similarity,
    renames: &Renames<'_>,
) -> Judgement {
    if let Some(rules) = plain_rules(upstream, port, renames) {
        let verdict = if rules.is_empty() { Verdict::Verbatim } else { Verdict::Renamed };
        return Judgement { verdict, flags: Vec::new(), rules };
    }
    let mut flags = operative_flags(upstream, port, renames);
    let carried = stays(upstream, port) && flags.is_empty() && similarity >= Similarity::CARRIED;
    let in_code = |side: &PairSide<'_>| side.container.medium == Medium::Code;
    if in_code(upstream)
        || in_code(port)
        || has_own_code(upstream, port)
        || has_own_code(port, upstream)
    {
        flags.push(Flag::Code);
    }
    if upstream.destinations() != port.destinations() {
        flags.push(Flag::Link);
    }
    Judgement {
        verdict: if carried { Verdict::Reworded } else { Verdict::Altered },
        flags,
        rules: Vec::new(),
    }
}

/// Whether a pair is verbatim or renamed, and so needs no reason.
pub fn is_plain(
    pair: &Pair,
    (upstream, port): (&Document, &Document),
    renames: &Renames<'_>,
) -> bool {
    if pair.similarity.is_none() {
        return true;
    }
    let (upstream, port) = (PairSide::new(upstream, pair.upstream), PairSide::new(port, pair.port));
    plain_rules(&upstream, &port, renames).is_some()
}

/// If the pair needs no reason: the renames that it takes, which are none for the same text.
fn plain_rules(
    upstream: &PairSide<'_>,
    port: &PairSide<'_>,
    renames: &Renames<'_>,
) -> Option<Vec<usize>> {
    if same_text((upstream.document, upstream.run.clone()), (port.document, port.run.clone())) {
        return Some(Vec::new());
    }
    let rules = renames.explain(&upstream.text, &port.text)?;
    (!rules.is_empty() && stays(upstream, port)).then_some(rules)
}

/// Whether the port has the text in the container that upstream has it in.
fn stays(upstream: &PairSide<'_>, port: &PairSide<'_>) -> bool {
    upstream.container == port.container && upstream.is_struck_by_tag() == port.is_struck_by_tag()
}

/// Backticks are formatting, so a code span counts only if the other side lacks its very text.
fn has_own_code(side: &PairSide<'_>, other: &PairSide<'_>) -> bool {
    /// Each is searched for in the other text, which must not grow quadratic.
    const MOST_SPANS: usize = 64;
    side.marked(MarkKind::Code).take(MOST_SPANS).any(|code| !other.text.contains(code))
}

/// A word counts as changed only if neither renames nor backticks account for it.
fn operative_flags(
    upstream: &PairSide<'_>,
    port: &PairSide<'_>,
    renames: &Renames<'_>,
) -> Vec<Flag> {
    if upstream.container.medium == Medium::Code && port.container.medium == Medium::Code {
        return Vec::new();
    }
    let changed = |before: &str, after: &str| {
        let (before, after) = without_shared_ends(before, after);
        let (before, after) = (Operative::of(before), Operative::of(after));
        [
            before.negations != after.negations,
            before.obligations != after.obligations,
            before.numbers != after.numbers,
        ]
    };
    let (before, after) = (upstream.prose(), port.prose());
    let in_prose = changed(&before, &after);
    if !in_prose.contains(&true) {
        return Vec::new();
    }
    let (renamed, with_code) =
        (changed(&renames.apply(&before), &after), changed(&upstream.text, &port.text));
    let flags = [Flag::Negation, Flag::Obligation, Flag::Number].into_iter().enumerate();
    flags
        .filter(|&(nth, _)| in_prose[nth] && renamed[nth] && with_code[nth])
        .map(|(_, flag)| flag)
        .collect()
}

/// The two texts without the whole words that both start and end with.
fn without_shared_ends<'a>(a: &'a str, b: &'a str) -> (&'a str, &'a str) {
    let same = a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count();
    let start = memchr::memrchr(b' ', &a.as_bytes()[..same]).unwrap_or(0);
    let (a, b) = (&a[start..], &b[start..]);
    let same = a.bytes().rev().zip(b.bytes().rev()).take_while(|(a, b)| a == b).count();
    let end = memchr::memchr(b' ', &a.as_bytes()[a.len() - same..]).map_or(0, |space| same - space);
    (&a[..a.len() - end], &b[..b.len() - end])
}
