//! Corrects how repeated sentences are paired, going by the rest of their block or section.
//!
//! Two examples may start with the same lines. If the port drops the first example, pairing equal lines in order
//! matches the start of the port's remaining example with the dropped one. A sync would then apply upstream's edits to
//! the wrong example. So if a block's partners (the sentences that it is paired with) lie in several blocks, and one of
//! those blocks has a copy of every partner, the pairs are moved to those copies.

use std::ops::Range;

use super::exact::is_generic;
use super::matching::Matching;
use super::partners::{Partners, other_side};
use crate::model::side::{PORT, UPSTREAM};
use crate::text::{Block, BlockKind, Sentence};

/// A block is left as it is if its partners lie in more blocks than this.
const MAX_CANDIDATES: usize = 4;

/// A block with more sentences than this is not searched for copies. The limit keeps the work linear.
const MAX_SENTENCES: usize = 1024;

/// Returns the indices of the sentences in a block around the given sentence.
type Around = fn(Sentence<'_>) -> Range<usize>;

/// The paragraph, code block, heading or table row.
fn leaf(sentence: Sentence<'_>) -> Range<usize> {
    sentence.block().sentences()
}

/// The innermost list, table or section.
fn container(sentence: Sentence<'_>) -> Range<usize> {
    let is_container = |it: &Block<'_>| {
        matches!(it.kind(), BlockKind::List | BlockKind::Table | BlockKind::Section(_))
    };
    sentence.block().outward().find(is_container).map_or(0..0, Block::sentences)
}

/// Where a sentence has several copies to pair with, picks the copy in the block that its neighbours are paired with.
/// Returns whether any pair changed.
pub fn correct(matching: &mut Matching<'_>) -> bool {
    let is_in_order = matching.pairs.is_sorted_by_key(|it| it.upstream.start)
        && matching.pairs.is_sorted_by_key(|it| it.port.start);
    if matching.pairs.is_empty() || is_in_order && !matching.has_leftovers() {
        return false;
    }
    let mut partners = Partners::new(matching);
    let mut has_changed = false;
    // The smallest blocks come last, so that their trades overrule those of the larger blocks.
    for around in [container, leaf] {
        for side in [PORT, UPSTREAM] {
            for block in divided_blocks(&partners, side, around) {
                for (from, to) in trades(&partners, side, block, around).unwrap_or_default() {
                    partners.trade(other_side(side), from, to);
                    has_changed = true;
                }
            }
        }
    }
    has_changed
}

/// Returns the blocks of `side` whose sentences are paired with sentences in more than one block of the other side.
fn divided_blocks(partners: &Partners<'_, '_>, side: usize, around: Around) -> Vec<Range<usize>> {
    let own = partners.document(side);
    let other = partners.document(other_side(side));
    let mut blocks = Vec::new();
    let mut last = None;
    for (index, partner) in (0..own.len()).filter_map(|it| Some((it, partners.of(side, it)?))) {
        if let Some((previous, its_partner)) = last.replace((index, partner))
            && partner != its_partner + 1
            && let block = around(own.sentence(index))
            && block.contains(&previous)
            && !around(other.sentence(partner)).contains(&its_partner)
        {
            blocks.push(block);
        }
    }
    blocks.sort_by_key(|it| (it.start, it.end));
    blocks.dedup();
    blocks
}

/// Looks for one block on the other side that holds each partner of `block`, or a copy of it. Returns the trades that
/// move the pairs into the block found, each as `(current partner, its copy)`.
fn trades(
    partners: &Partners<'_, '_>,
    side: usize,
    block: Range<usize>,
    around: Around,
) -> Option<Vec<(usize, usize)>> {
    let far_side = other_side(side);
    let other = partners.document(far_side);
    let block = Some(block).filter(|it| it.len() <= MAX_SENTENCES)?;
    let current = Vec::from_iter(block.clone().filter_map(|it| partners.of(side, it)));
    let mut candidates = Vec::from_iter(current.iter().map(|&it| around(other.sentence(it))));
    candidates.sort_by_key(|it| (it.start, std::cmp::Reverse(it.end)));
    candidates.dedup_by(|inner, outer| inner.end <= outer.end);
    if candidates.len() > MAX_CANDIDATES {
        return None;
    }
    let is_spare = |copy: usize| partners.of(far_side, copy).is_none_or(|it| !block.contains(&it));
    let trades_for = |candidate: Range<usize>| {
        let mut trades = Vec::new();
        let mut next = candidate.start;
        for (nth, &partner) in current.iter().enumerate() {
            if candidate.contains(&partner) {
                next = partner + 1;
                continue;
            }
            // The copy must come before the next partner that is in `candidate` already, or it would count as moved.
            let end = current[nth..].iter().find(|it| candidate.contains(it));
            let mut copies = next..end.copied().unwrap_or(candidate.end);
            match copies.find(|&it| partners.can_trade(far_side, partner, it) && is_spare(it)) {
                Some(copy) => {
                    trades.push((partner, copy));
                    next = copy + 1;
                }
                None if is_generic(other.sentence(partner)) => {}
                None => return None,
            }
        }
        trades.iter().any(|&(partner, _)| !is_generic(other.sentence(partner))).then_some(trades)
    };
    let possible = candidates.into_iter().filter(|it| it.len() <= MAX_SENTENCES);
    possible.filter_map(trades_for).min_by_key(Vec::len)
}
