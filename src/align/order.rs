//! Decides which pairs of a file have moved.

use super::exact::is_stray;
use super::matching::Matching;
use super::pair::{Pair, Placement};
use super::sequence::heaviest_chain;
use crate::text::{Document, Role, Sentence};

pub fn mark_moves(matching: &mut Matching<'_>) {
    let (upstream, port) = (matching.upstream.document, matching.port.document);
    matching.pairs.sort_by_key(|pair| pair.upstream.start);
    if std::ptr::eq(upstream, port) {
        return;
    }
    // A pair under another parent has moved in any case, so it has no say in what is in order.
    let parentage = Parentage::new(upstream, port, &matching.pairs);
    let here = |index: &usize| matching.pairs[*index].placement == Placement::Kept;
    let (settled, reparented): (Vec<_>, Vec<_>) =
        (0..matching.pairs.len()).filter(here).partition(|&index| parentage.keeps_parent(index));
    let weigh = |&index: &usize| {
        let pair = &matching.pairs[index];
        let weight = if is_stray(upstream.sentence(pair.upstream.start())) { 1 } else { 4 };
        (pair.port.start(), weight * pair.upstream.range().len())
    };
    let mut chain =
        heaviest_chain(&settled.iter().map(weigh).collect::<Vec<_>>()).into_iter().peekable();
    let out_of_order = (0..settled.len()).filter(|&nth| chain.next_if_eq(&nth).is_none());
    let moved: Vec<_> = out_of_order.map(|nth| settled[nth]).chain(reparented).collect();
    if !moved.is_empty() {
        moved.into_iter().for_each(|index| matching.pairs[index].placement = Placement::Moved);
        release_strays(matching);
    }
}

/// A moved run of nothing but strays is no evidence of a move: it is dropped and added.
fn release_strays(matching: &mut Matching<'_>) {
    let adjoin = |a: &Pair, b: &Pair| {
        a.placement == b.placement
            && a.upstream.end == b.upstream.start
            && a.port.end == b.port.start
    };
    for run in std::mem::take(&mut matching.pairs).chunk_by(adjoin) {
        let stray =
            |pair: &Pair| matching.upstream.document.run(pair.upstream.range()).all(is_stray);
        if run[0].placement == Placement::Moved && run.iter().all(stray) {
            for pair in run {
                matching.upstream.release(pair.upstream);
                matching.port.release(pair.port);
            }
        } else {
            matching.pairs.extend(run);
        }
    }
}

/// The parents of both files, in terms of their pairs.
struct Parentage<'a> {
    upstream: &'a Document,
    port: &'a Document,
    pairs: &'a [Pair],
    /// For each sentence of each side, its pair if that can be a parent.
    parents: [Vec<Option<u32>>; 2],
}

impl<'a> Parentage<'a> {
    /// The children of a heading or item with no partner are judged by the parent above it; its own
    /// finding says what it stands over. So are those of an item that only one side bullets.
    fn new(upstream: &'a Document, port: &'a Document, pairs: &'a [Pair]) -> Self {
        let mut parents = [vec![None; upstream.len()], vec![None; port.len()]];
        for (index, pair) in
            pairs.iter().enumerate().filter(|(_, p)| p.placement == Placement::Kept)
        {
            let (a, b) = (upstream.run(pair.upstream.range()), port.run(pair.port.range()));
            let is_heading = |sentence: Sentence<'_>| matches!(sentence.role(), Role::Heading(_));
            let both_lead = a.clone().any(Sentence::leads) && b.clone().any(Sentence::leads);
            if both_lead || a.chain(b).any(is_heading) {
                parents[0][pair.upstream.range()].fill(Some(index as u32));
                parents[1][pair.port.range()].fill(Some(index as u32));
            }
        }
        Self { upstream, port, pairs, parents }
    }

    fn keeps_parent(&self, index: usize) -> bool {
        let parent = |side: usize, sentence: Sentence<'_>| {
            let above = sentence.ancestors();
            above.filter_map(|s| self.parents[side][s.index()]).find(|&pair| pair as usize != index)
        };
        let pair = &self.pairs[index];
        let upstream = self.upstream.run(pair.upstream.range()).map(|sentence| parent(0, sentence));
        let mut all = upstream.chain(self.port.run(pair.port.range()).map(|s| parent(1, s)));
        let first = all.next();
        all.all(|other| Some(other) == first)
    }
}
