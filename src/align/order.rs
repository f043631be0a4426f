//! Decides which pairs of a file have moved.

use super::exact::is_stray;
use super::matching::Matching;
use super::pair::{Pair, Placement};
use super::parentage::Parentage;
use super::sequence::heaviest_chain;
use crate::text::Sentence;

pub fn mark_moves(matching: &mut Matching<'_>) {
    let (upstream, port) = (matching.upstream.document, matching.port.document);
    if std::ptr::eq(upstream, port) {
        return;
    }
    matching.pairs.sort_by_key(|pair| pair.upstream.start);
    // A pair under another parent has moved in any case, so it has no say in what is in order.
    let parentage = Parentage::new((upstream, port), &matching.pairs);
    let (mut settled, mut moved) = (Vec::with_capacity(matching.pairs.len()), Vec::new());
    for (index, pair) in matching.pairs.iter().enumerate() {
        if pair.placement == Placement::Kept {
            if !parentage.keeps_parent(index) {
                moved.push(index);
            } else if !is_sorted_elsewhere(pair, matching) {
                settled.push(index);
            }
        }
    }
    if !settled.is_sorted_by_key(|&index| matching.pairs[index].port.start) {
        let weigh = |&index: &usize| {
            let pair = &matching.pairs[index];
            let weight = if is_stray(upstream.sentence(pair.upstream.start())) { 1 } else { 4 };
            (pair.port.start(), weight * pair.upstream.range().len())
        };
        let weights = Vec::from_iter(settled.iter().map(weigh));
        let mut chain = heaviest_chain(&weights).into_iter().peekable();
        let out_of_order = (0..settled.len()).filter(|&nth| chain.next_if_eq(&nth).is_none());
        moved.extend(out_of_order.map(|nth| settled[nth]));
    }
    if !moved.is_empty() {
        moved.into_iter().for_each(|index| matching.pairs[index].placement = Placement::Moved);
        release_strays(matching);
    }
}

/// Whether `pair` is in a field or a footnote whose name has changed. Those are sorted by their
/// names, so where it stands says nothing.
fn is_sorted_elsewhere(pair: &Pair, matching: &Matching<'_>) -> bool {
    fn name(sentence: Sentence<'_>) -> Option<&str> {
        let first = sentence.floats().then(|| sentence.ancestors().last().unwrap_or(sentence))?;
        first.text().split(':').next()
    }
    let upstream = name(matching.upstream.sentence(pair.upstream.start()));
    upstream.is_some_and(|old| {
        name(matching.port.sentence(pair.port.start())).is_some_and(|new| old != new)
    })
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
