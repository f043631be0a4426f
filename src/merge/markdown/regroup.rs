//! Keeps each paragraph, table and code block in one piece when the user takes upstream's side.
//!
//! `draft` places each piece of the merged text (a `Part`) by looking only at its neighbours. If both upstream and the
//! port changed those neighbours, a paragraph can land inside a code block, or a row outside its table. `sync` reports
//! that as a conflict. `resolve --take upstream` must not make new conflicts, so it uses this module to move the part
//! back into its block.

use super::draft::Part;
use super::gaps::pick;
use super::segments::Segments;
use super::versions::Versions;
use crate::text::Sentence;

/// Moves each part that was cut off from its paragraph, table or code block back to it.
pub fn regrouped<'a>(parts: &[Part<'a>], versions: &Versions<'_>) -> Vec<Part<'a>> {
    let parts = without_second_fences(parts, versions);
    let Versions { old, new, port, .. } = versions;
    let lookup = Lookup::new(&parts, versions);
    let holds_after_merge = |part: &Part<'_>, test: fn(&Segments<'_>, usize) -> bool| {
        let sides = [(old, &part.old), (new, &part.new), (port, &part.port)];
        pick(sides.map(|(all, run)| run.clone().next().map(|at| test(all, at)))) == Some(true)
    };
    let continues =
        |part: &Part<'_>| holds_after_merge(part, |all, at| all.outer_block(at).start < at);
    let is_prose = |part: &Part<'_>| {
        holds_after_merge(part, |all, at| all.sentence(at).is_some_and(Sentence::is_prose))
    };
    // Number the blocks that the parts would form in their current order. `blocks` has each part's block number.
    let mut blocks = Vec::with_capacity(parts.len());
    let mut block = 0;
    for part in &parts {
        block += usize::from(!continues(part));
        blocks.push(block);
        block += usize::from(is_closing_fence(new, part.new.start) && !part.new.is_empty());
        block += usize::from(is_closing_fence(port, part.port.start) && !part.port.is_empty());
    }
    // One sort key for each part. A part that must move takes the position of its predecessor, which is the part that
    // it should follow. The key's second number then sorts it after that predecessor.
    let mut order = Vec::from_iter((0..parts.len()).map(|nth| (nth, 0)));
    for (nth, part) in parts.iter().enumerate().filter(|(_, part)| continues(part)) {
        // Find the part that precedes this one in its block, in the new upstream and in the port. For a table row or a
        // line of code, skip earlier rows or lines that the port has turned into prose.
        let predecessors = [(new, &lookup.by_new, &part.new), (port, &lookup.by_port, &part.port)]
            .map(|(all, by_segment, run)| {
                let at = run.clone().next()?;
                let mut earlier =
                    by_segment[all.outer_block(at).start..at].iter().rev().flatten().copied();
                earlier.find(|&it| {
                    is_prose(part) || !is_prose(&parts[it]) || !all.continues_table_or_code(at)
                })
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
    let mut sorted = Vec::from_iter(order.into_iter().zip(parts));
    sorted.sort_by_key(|(order, _)| *order);
    sorted.into_iter().map(|(_, part)| part).collect()
}

/// Leaves out a fence that upstream adds next to a line of code, if the port has put its own fence around that line.
fn without_second_fences<'a>(parts: &[Part<'a>], versions: &Versions<'_>) -> Vec<Part<'a>> {
    let Versions { new, port, .. } = versions;
    let lookup = Lookup::new(parts, versions);
    let ports_fence = |part: &Part<'_>| {
        let at = part.new.clone().next().filter(|_| part.port.is_empty())?;
        let code = new.code(at)?;
        let opens = code.start == at;
        let line =
            if opens { at + 1 } else { Some(at - 1).filter(|_| is_closing_fence(new, at))? };
        let line = &parts[lookup.by_new[Some(line).filter(|it| code.contains(it))?]?];
        let own = port.code(line.port.clone().next()?)?;
        let fence = if opens { own.start } else { own.end - 1 };
        lookup.by_port[fence].filter(|&it| parts[it].new.is_empty() && fence != line.port.start)
    };
    parts.iter().filter(|part| ports_fence(part).is_none()).cloned().collect()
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

fn is_closing_fence(all: &Segments<'_>, at: usize) -> bool {
    all.code(at).is_some_and(|code| code.start < at && code.end == at + 1)
        && all.sentence(at).is_none()
}
