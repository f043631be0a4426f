//! Pairs sentences that differ by formatting at most.

use std::ops::Range;

use foldhash::HashMap;

use super::matching::{Gap, Matching};
use super::{Run, sequence};
use crate::text::words::{self, is_spaceless};
use crate::text::{Container, Document, Medium, Role, Sentence};

/// In a gap of up to this many possible pairs, text that was split anew is looked for everywhere;
/// in a larger one, only from its start.
const SEARCHED_GAP: usize = 4096;

pub fn pair(matching: &mut Matching<'_>) {
    let (upstream, port) = (matching.upstream.document, matching.port.document);
    if std::ptr::eq(upstream, port) {
        return (0..port.len())
            .for_each(|index| matching.add(Run::one(index), Run::one(index), None));
    }
    let mut middle = Gap { upstream: 0..upstream.len(), port: 0..port.len() };
    while pair_start(matching, &mut middle) {}
    while let (Some(i), Some(j)) = (middle.upstream.clone().last(), middle.port.clone().last())
        && in_context(upstream.sentence(i)) == in_context(port.sentence(j))
    {
        matching.add(Run::one(i), Run::one(j), None);
        middle = Gap { upstream: middle.upstream.start..i, port: middle.port.start..j };
    }
    // Parents come first, so that a sentence that a file repeats pairs under the right heading.
    pair_in_order(matching, &middle, in_context);
    for gap in matching.gaps() {
        pair_resplit(matching, gap.clone());
        pair_in_order(matching, &gap, alone);
    }
    if matching.can_pair() {
        pair_out_of_order(matching);
        matching.gaps().into_iter().for_each(|gap| pair_resplit(matching, gap));
    }
}

fn alone(sentence: Sentence<'_>) -> (&str, Container) {
    (sentence.text(), sentence.container())
}

fn in_context(sentence: Sentence<'_>) -> (&str, Container, Option<&str>) {
    /// Enough of a parent to tell it from others; all of it would be read once per child.
    const TELLING: usize = 64;
    let parent = sentence.parent().map(Sentence::text);
    let parent = parent.map(|text| &text[..text.floor_char_boundary(TELLING)]);
    (sentence.text(), sentence.container(), parent)
}

fn pair_in_order<'a, K: std::hash::Hash + Eq>(
    matching: &mut Matching<'a>,
    gap: &Gap,
    key: impl Fn(Sentence<'a>) -> K,
) {
    let upstream: Vec<_> = matching.upstream.free_in(gap.upstream.clone()).collect();
    let port: Vec<_> = matching.port.free_in(gap.port.clone()).collect();
    if upstream.is_empty() || port.is_empty() {
        return;
    }
    let matches = sequence::common(
        upstream.iter().map(|&i| key(matching.upstream.sentence(i))),
        port.iter().map(|&j| key(matching.port.sentence(j))),
    );
    matches
        .into_iter()
        .for_each(|(i, j)| matching.add(Run::one(upstream[i]), Run::one(port[j]), None));
}

/// Pairs what `gap` starts with, if that is the same text on both sides, and takes it off.
fn pair_start(matching: &mut Matching<'_>, gap: &mut Gap) -> bool {
    let (upstream, port) = (&matching.upstream, &matching.port);
    let free_upstream = gap.upstream.clone().take_while(|&i| upstream.is_free(i));
    let free_port = gap.port.clone().take_while(|&j| port.is_free(j));
    let found = same_start(
        free_upstream.map(|i| upstream.sentence(i)),
        free_port.map(|j| port.sentence(j)),
    );
    let Some((i, j)) = found.map(|(i, j)| (gap.upstream.start + i, gap.port.start + j)) else {
        return false;
    };
    matching.add((gap.upstream.start..i).into(), (gap.port.start..j).into(), None);
    (gap.upstream.start, gap.port.start) = (i, j);
    true
}

/// Finds text that is the same but split otherwise, as a paragraph break or a backtick can do.
fn pair_resplit(matching: &mut Matching<'_>, mut gap: Gap) {
    while pair_start(matching, &mut gap) {}
    if gap.upstream.len() * gap.port.len() > SEARCHED_GAP {
        return;
    }
    for i in gap.upstream.clone() {
        for j in gap.port.clone() {
            let (a, b) = (matching.upstream.sentence(i).text(), matching.port.sentence(j).text());
            if a.len() != b.len() && (a.starts_with(b) || b.starts_with(a)) {
                let mut rest = Gap { upstream: i..gap.upstream.end, port: j..gap.port.end };
                while pair_start(matching, &mut rest) {}
            }
        }
    }
}

/// How many sentences of each side make up the shortest text that both start with.
fn same_start<'a>(
    mut a: impl Iterator<Item = Sentence<'a>>,
    mut b: impl Iterator<Item = Sentence<'a>>,
) -> Option<(usize, usize)> {
    let mut last = [a.next()?, b.next()?];
    if last[0].container() != last[1].container() {
        return None;
    }
    let (mut rest, mut counts) = (last.map(Sentence::text), [1, 1]);
    loop {
        let (short, long) = if rest[0].len() <= rest[1].len() { (0, 1) } else { (1, 0) };
        let after = rest[long].strip_prefix(rest[short])?;
        if after.is_empty() {
            return Some(counts.into());
        }
        let next = if short == 0 { a.next()? } else { b.next()? };
        let unspaced = needs_no_space(rest[short], after);
        rest[long] = after.strip_prefix(' ').or(unspaced.then_some(after))?;
        if !may_join(last[short], next) {
            return None;
        }
        (last[short], rest[short]) = (next, next.text());
        counts[short] += 1;
    }
}

/// Whether a break between these two texts can close up without making a new word.
pub fn needs_no_space(before: &str, after: &str) -> bool {
    before.ends_with(|c| c == '>' || is_spaceless(c))
        || after.starts_with(|c| c == '<' || is_spaceless(c))
}

/// Whether the break between two neighbours is mere formatting.
pub fn may_join(first: Sentence<'_>, second: Sentence<'_>) -> bool {
    let same_block = first.role() == second.role() && !second.leads();
    first.container() == second.container()
        && first.container().medium != Medium::Code
        && match (first.role(), second.role()) {
            (Role::Body, Role::Body) => true,
            (Role::Row, Role::Row) => !second.starts_block(),
            (Role::Definition, _) => false,
            _ => same_block,
        }
}

/// Whether two runs of sentences differ by formatting at most.
pub fn same_text(a: (&Document, Range<usize>), b: (&Document, Range<usize>)) -> bool {
    let ((a, mut rest_a), (b, mut rest_b)) = (a, b);
    while let Some((i, j)) = same_start(a.run(rest_a.clone()), b.run(rest_b.clone())) {
        (rest_a.start, rest_b.start) = (rest_a.start + i, rest_b.start + j);
    }
    rest_a.is_empty() && rest_b.is_empty()
}

/// A fence label or a `}` is the same as many others, and so says nothing of where it came from.
pub fn is_stray(sentence: Sentence<'_>) -> bool {
    sentence.role() == Role::Label || words::ranges(sentence.text()).next().is_none()
}

/// Texts that each side has once pair first, and bring their neighbours along; then the rest.
fn pair_out_of_order(matching: &mut Matching<'_>) {
    #[derive(Default)]
    struct Copies {
        upstream: usize,
        /// Descending, so that the first is popped first.
        port: Vec<usize>,
    }
    let mut copies = HashMap::<_, Copies>::default();
    for j in matching.port.free().collect::<Vec<_>>().into_iter().rev() {
        copies.entry(alone(matching.port.sentence(j))).or_default().port.push(j);
    }
    let mut found = Vec::new();
    for sentence in matching.upstream.free().map(|i| matching.upstream.sentence(i)) {
        if let Some(copies) = copies.get_mut(&alone(sentence)).filter(|_| !is_stray(sentence)) {
            copies.upstream += 1;
            found.push(sentence);
        }
    }
    found.sort_by_cached_key(|&sentence| {
        let copies = &copies[&alone(sentence)];
        copies.upstream > 1 || copies.port.len() > 1
    });
    for sentence in found {
        let (i, port) = (sentence.index(), &mut copies.entry(alone(sentence)).or_default().port);
        while matching.upstream.is_free(i)
            && let Some(j) = port.pop()
        {
            if matching.port.is_free(j) {
                spread(matching, (i, j), 1);
                spread(matching, (i.wrapping_sub(1), j.wrapping_sub(1)), -1);
            }
        }
    }
}

fn spread(matching: &mut Matching<'_>, (mut i, mut j): (usize, usize), step: isize) {
    while matching.both_free(i, j)
        && matching.upstream.sentence(i).is_same(matching.port.sentence(j))
    {
        matching.add(Run::one(i), Run::one(j), None);
        (i, j) = (i.wrapping_add_signed(step), j.wrapping_add_signed(step));
    }
}
