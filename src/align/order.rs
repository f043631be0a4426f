//! Decides which paired sentences the port has moved within their file.

use super::exact::is_generic;
use super::matching::Matching;
use super::pair::{Pair, Placement};
use super::parentage::Parentage;
use super::sequence::heaviest_chain;
use crate::text::Sentence;

/// The weight of an ordinary sentence. A generic one, such as `}`, weighs 1.
/// If the port reorders sentences, the heaviest set that is still in order counts as kept, and the rest as moved.
const SENTENCE_WEIGHT: usize = 4;

pub fn mark_moves(matching: &mut Matching<'_>) {
    let upstream = matching.upstream.document;
    let port = matching.port.document;
    if std::ptr::eq(upstream, port) {
        return;
    }
    matching.pairs.sort_by_key(|pair| pair.upstream.start);
    // A pair whose parent changed has moved anyway, so leave it out when checking the order of the others.
    let parentage = Parentage::new((upstream, port), &matching.pairs);
    let mut with_same_parent = Vec::with_capacity(matching.pairs.len());
    let mut moved = Vec::new();
    for (index, pair) in matching.pairs.iter().enumerate() {
        if pair.placement == Placement::Kept {
            if !parentage.keeps_parent(index) {
                moved.push(index);
            } else if !is_in_renamed_entry(pair, matching) {
                with_same_parent.push(index);
            }
        }
    }
    if !with_same_parent.is_sorted_by_key(|&index| matching.pairs[index].port.start) {
        let weigh = |&index: &usize| {
            let pair = &matching.pairs[index];
            let weight = if is_generic(upstream.sentence(pair.upstream.start())) {
                1
            } else {
                SENTENCE_WEIGHT
            };
            (pair.port.start(), weight * pair.upstream.range().len())
        };
        let weights = Vec::from_iter(with_same_parent.iter().map(weigh));
        let mut chain = heaviest_chain(&weights).into_iter().peekable();
        let out_of_order =
            (0..with_same_parent.len()).filter(|&nth| chain.next_if_eq(&nth).is_none());
        moved.extend(out_of_order.map(|nth| with_same_parent[nth]));
    }
    if !moved.is_empty() {
        moved.into_iter().for_each(|index| matching.pairs[index].placement = Placement::Moved);
        unpair_generic_moves(matching);
    }
}

/// Whether `pair` is in a front matter field or a footnote that has another name in the port.
/// The parser sorts fields and footnotes by name. A renamed one can therefore sort to a different position, although
/// it did not move in the file.
fn is_in_renamed_entry(pair: &Pair, matching: &Matching<'_>) -> bool {
    fn name(sentence: Sentence<'_>) -> Option<&str> {
        let first =
            sentence.is_unordered().then(|| sentence.ancestors().last().unwrap_or(sentence))?;
        first.text().split(':').next()
    }
    let upstream = name(matching.upstream.sentence(pair.upstream.start()));
    upstream.is_some_and(|old| {
        name(matching.port.sentence(pair.port.start())).is_some_and(|new| old != new)
    })
}

/// Unpairs each group of adjacent moved sentences in which all are generic, such as `}`.
/// They are then reported as dropped and added, not as moved.
fn unpair_generic_moves(matching: &mut Matching<'_>) {
    let are_adjacent = |a: &Pair, b: &Pair| {
        a.placement == b.placement
            && a.upstream.end == b.upstream.start
            && a.port.end == b.port.start
    };
    for run in std::mem::take(&mut matching.pairs).chunk_by(are_adjacent) {
        let is_generic =
            |pair: &Pair| matching.upstream.document.run(pair.upstream.range()).all(is_generic);
        if run[0].placement == Placement::Moved && run.iter().all(is_generic) {
            for pair in run {
                matching.upstream.release(pair.upstream);
                matching.port.release(pair.port);
            }
        } else {
            matching.pairs.extend(run);
        }
    }
}
