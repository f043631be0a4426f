//! Keeps each paragraph, table and code block in one piece when the user takes upstream's side.
//!
//! `draft` places each piece of the merged text (a `Part`) by looking only at its neighbours. If both upstream and the
//! port changed those neighbours, a paragraph can land inside a code block, or a row outside its table. `sync` reports
//! that as a conflict. `resolve --take upstream` must not make new conflicts, so it uses this module to move the part
//! back into its block.

use super::draft::Part;
use super::fences::is_closing_fence;
use super::segments::Segments;
use super::versions::Versions;
use crate::text::{BlockKind, Role};

/// Moves each part that was cut off from its paragraph, table or code block back to it.
pub fn regrouped<'a>(parts: &[Part<'a>], versions: &Versions<'_>) -> Vec<Part<'a>> {
    let Versions { new, port, .. } = versions;
    let lookup = Lookup::new(parts, versions);
    let continues = |part: &Part<'_>| {
        part.merged(versions, |all, at| all.outer_block(at).start < at) == Some(true)
    };
    let kinds = Vec::from_iter(parts.iter().map(|part| part.merged(versions, Kind::of)));
    // Number the blocks that the parts would form in their current order. `blocks` has each part's block number.
    let mut blocks = Vec::with_capacity(parts.len());
    let mut block = 0;
    for (nth, part) in parts.iter().enumerate() {
        block += usize::from(!continues(part) || nth > 0 && kinds[nth - 1] != kinds[nth]);
        blocks.push(block);
        block += usize::from(is_closing_fence(part, versions));
    }
    // One sort key for each part. A part that must move takes the position of its predecessor, which is the part that
    // it should follow. The key's second number then sorts it after that predecessor.
    let mut order = Vec::from_iter((0..parts.len()).map(|nth| (nth, 0)));
    for (nth, part) in parts.iter().enumerate().filter(|(_, part)| continues(part)) {
        // Find the part that precedes this one in its block, in the new upstream and in the port. Skip those that the
        // other side has turned into another kind of block.
        let predecessors = [(new, &lookup.by_new, &part.new), (port, &lookup.by_port, &part.port)]
            .map(|(all, by_segment, run)| {
                let at = run.clone().next()?;
                let earlier = by_segment[all.outer_block(at).start..at].iter().rev().flatten();
                earlier.copied().find(|&it| kinds[it] == kinds[nth])
            });
        let mut predecessors = predecessors.into_iter().flatten();
        if predecessors.clone().all(|it| blocks[it] != blocks[nth])
            && let Some(predecessor) = predecessors.next()
        {
            blocks[nth] = blocks[predecessor];
            let (position, _) = order[predecessor];
            order[nth] = (position, nth + 1);
        }
    }
    let mut sorted = Vec::from_iter(0..parts.len());
    // A closing fence goes after all the lines that were moved to the same position.
    sorted.sort_by_key(|&nth| {
        let (position, after) = order[nth];
        (position, is_closing_fence(&parts[nth], versions), after)
    });
    // If the first part of a paragraph became another kind of block, the rest starts a paragraph of its own.
    let mut kind_above = Some(Kind::Prose);
    let regrouped = sorted.into_iter().map(|nth| {
        let is_cut_off = std::mem::replace(&mut kind_above, kinds[nth]) != kinds[nth];
        let is_set_apart = is_cut_off && kinds[nth] == Some(Kind::Prose) && continues(&parts[nth]);
        Part { is_set_apart, ..parts[nth].clone() }
    });
    regrouped.collect()
}

/// The kinds of block whose parts cannot be mixed.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Code,
    Comment,
    Table,
    Prose,
}

impl Kind {
    fn of(all: &Segments<'_>, at: usize) -> Self {
        match all.nearest_sentence(at) {
            _ if all.code(at).is_some() => Self::Code,
            Some(it) if it.block().kind() == BlockKind::Comment => Self::Comment,
            Some(it) if matches!(it.role(), Role::Row | Role::Header) => Self::Table,
            _ => Self::Prose,
        }
    }
}

/// For each segment of the new upstream and of the port, the index of the part that it is in.
struct Lookup {
    by_new: Vec<Option<usize>>,
    by_port: Vec<Option<usize>>,
}

impl Lookup {
    fn new(parts: &[Part<'_>], Versions { new, port, .. }: &Versions<'_>) -> Self {
        let mut lookup = Self { by_new: vec![None; new.len()], by_port: vec![None; port.len()] };
        for (nth, part) in parts.iter().enumerate() {
            lookup.by_new[part.new.clone()].fill(Some(nth));
            lookup.by_port[part.port.clone()].fill(Some(nth));
        }
        lookup
    }
}
