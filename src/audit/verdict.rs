//! The verdict on a pair whose two sides differ.

use std::borrow::Cow;
use std::ops::Range;

use super::{Flag, Verdict};
use crate::align::{Renames, Run, Similarity, same_text};
use crate::text::operative::Operative;
use crate::text::{Container, Document, MarkKind, Medium};

/// One side of a pair.
pub struct Passage<'a> {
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

impl<'a> Passage<'a> {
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
    upstream: &Passage<'_>,
    port: &Passage<'_>,
    similarity: Similarity,
    renames: &Renames<'_>,
) -> Judgement {
    let plain = |verdict, rules| Judgement { verdict, flags: Vec::new(), rules };
    if same_text((upstream.document, upstream.run.clone()), (port.document, port.run.clone())) {
        return plain(Verdict::Verbatim, Vec::new());
    }
    let stays = upstream.container == port.container
        && upstream.is_struck_by_tag() == port.is_struck_by_tag();
    let mut flags = operative_flags(upstream, port, renames);
    if let Some(rules) =
        renames.explain(&upstream.text, &port.text).filter(|rules| stays && !rules.is_empty())
    {
        return plain(Verdict::Renamed, rules);
    }
    let carried = stays && flags.is_empty() && similarity >= Similarity::CARRIED;
    let in_code = |side: &Passage<'_>| side.container.medium == Medium::Code;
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

/// Backticks are formatting, so a code span counts only if the other side lacks its very text.
fn has_own_code(side: &Passage<'_>, other: &Passage<'_>) -> bool {
    /// Each is searched for in the other text, which must not grow quadratic.
    const MOST_SPANS: usize = 64;
    side.marked(MarkKind::Code).take(MOST_SPANS).any(|code| !other.text.contains(code))
}

/// A word counts as changed only if neither renames nor backticks account for it.
fn operative_flags(upstream: &Passage<'_>, port: &Passage<'_>, renames: &Renames<'_>) -> Vec<Flag> {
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
