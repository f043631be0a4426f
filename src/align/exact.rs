//! Pairs sentences that differ by formatting at most.

use std::hash::{Hash, Hasher};

use foldhash::HashMap;

use super::matching::{Gap, Matching};
use super::pair::Run;
use super::sequence;
use crate::text::flow::same_start;
use crate::text::{Container, Role, Sentence, words};

/// In a gap of up to this many possible pairs, text that was split anew is looked for everywhere;
/// in a larger one, only from its start.
const SEARCHED_GAP: usize = 4096;

pub fn pair(matching: &mut Matching<'_>) {
    let (upstream, port) = (matching.upstream.document, matching.port.document);
    if std::ptr::eq(upstream, port) {
        return matching.add_same(0, 0, port.len());
    }
    let mut middle = Gap { upstream: 0..upstream.len(), port: 0..port.len() };
    while pair_start(matching, &mut middle) {}
    let ends = upstream.run(middle.upstream.clone()).rev().zip(port.run(middle.port.clone()).rev());
    let same = ends.take_while(|&(a, b)| InContext(a) == InContext(b)).count();
    (middle.upstream.end, middle.port.end) = (middle.upstream.end - same, middle.port.end - same);
    // Parents come first, so that a sentence that a file repeats pairs under the right heading.
    pair_in_order(matching, &middle, InContext);
    matching.add_same(middle.upstream.end, middle.port.end, same);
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

/// A sentence that equals another only under the same parent.
#[derive(Clone, Copy)]
struct InContext<'a>(Sentence<'a>);

impl InContext<'_> {
    /// Enough of the parent to tell it from others; all of it would be read once per child.
    fn parent(&self) -> &[u8] {
        const TELLING: usize = 64;
        self.0.parent().map_or(&[], |it| &it.bytes()[..it.bytes().len().min(TELLING)])
    }
}

impl PartialEq for InContext<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.is_same(other.0) && self.parent() == other.parent()
    }
}

impl Eq for InContext<'_> {}

impl Hash for InContext<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(self.0.bytes());
        state.write(self.parent());
    }
}

fn pair_in_order<'a, K: Hash + Eq + Copy>(
    matching: &mut Matching<'a>,
    gap: &Gap,
    key: impl Fn(Sentence<'a>) -> K,
) {
    let upstream = matching.upstream.list_free(gap.upstream.clone());
    let port = matching.port.list_free(gap.port.clone());
    if upstream.is_empty() || port.is_empty() {
        return;
    }
    let matches = sequence::common(
        upstream.iter().map(|&i| key(matching.upstream.sentence(i))),
        port.iter().map(|&j| key(matching.port.sentence(j))),
    );
    let indices = |&(i, j): &(usize, usize)| (upstream[i], port[j]);
    for run in matches.chunk_by(|a, b| (upstream[a.0] + 1, port[a.1] + 1) == indices(b)) {
        let (i, j) = indices(&run[0]);
        matching.add_same(i, j, run.len());
    }
}

/// Pairs what `gap` starts with, if that is the same text on both sides, and takes it off.
fn pair_start(matching: &mut Matching<'_>, gap: &mut Gap) -> bool {
    let (upstream, port) = (&matching.upstream, &matching.port);
    let (i, j) = (gap.upstream.start, gap.port.start);
    // Most often that is one sentence of each.
    if !gap.upstream.is_empty()
        && !gap.port.is_empty()
        && matching.both_free(i, j)
        && upstream.sentence(i).is_same(port.sentence(j))
    {
        matching.add(Run::one(i), Run::one(j), None);
        (gap.upstream.start, gap.port.start) = (i + 1, j + 1);
        return true;
    }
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
            let (a, b) = (matching.upstream.sentence(i).bytes(), matching.port.sentence(j).bytes());
            if a.len() != b.len()
                && a.first() == b.first()
                && (a.starts_with(b) || b.starts_with(a))
            {
                let mut rest = Gap { upstream: i..gap.upstream.end, port: j..gap.port.end };
                while pair_start(matching, &mut rest) {}
            }
        }
    }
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
        if !is_stray(sentence)
            && let Some(copies) = copies.get_mut(&alone(sentence))
        {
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
