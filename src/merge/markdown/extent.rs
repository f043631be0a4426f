//! Gathers the regions that are held back into conflicts: what a person answers at once.

use std::ops::Range;

use super::draft::{Draft, Part};
use super::region::{Region, Version};
use super::ties::changes_meaning;
use super::versions::Versions;

/// Neighbouring parts of a draft, and their regions in upstream's order.
pub struct Extent {
    pub regions: Vec<usize>,
    pub parts: Range<usize>,
}

impl Extent {
    /// From the first to the last of the pieces that `side` gives for its regions.
    pub fn hull(&self, regions: &[Region], side: Version) -> Range<usize> {
        hull(self.regions.iter().map(|&nth| side(&regions[nth])))
    }
}

/// From the start of the first run that is not empty to the end of the last.
pub fn hull<'a>(runs: impl Iterator<Item = &'a Range<usize>>) -> Range<usize> {
    let runs = runs.filter(|run| !run.is_empty()).cloned();
    runs.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
}

/// The conflicts of a draft. No two touch, so each can be settled alone.
pub fn conflicts(regions: &[Region], draft: &Draft<'_>, versions: &Versions<'_>) -> Vec<Extent> {
    let (Draft { parts: all, places }, port) = (draft, &versions.port);
    let is_held = |nth: &usize| regions[*nth].is_in_question(versions);
    let mut held = Vec::from_iter((0..regions.len()).filter(is_held));
    held.sort_by_key(|&nth| (places[nth].start, places[nth].end));
    // Up to this piece, the fate of the port's text hangs on the last conflict.
    let (mut extents, mut reach) = (Vec::<Extent>::new(), 0);
    for nth in held {
        let (region, place) = (&regions[nth], &places[nth]);
        let joins = extents.last().is_some_and(|last| {
            let before = all[..last.parts.end].last().filter(|part| !part.port.is_empty());
            let block = before.map_or(0..0, |part| port.block(part.port.end - 1));
            let code = before.and_then(|_| port.code(block.start)).unwrap_or_default();
            let is_bridge = |part: &Part<'_>| {
                let is_in_block = block.start < part.port.start && part.port.end < block.end;
                is_in_block && part.region.is_some_and(|nth| regions[nth].is_plain)
                    || code.contains(&part.port.start)
                    || !part.port.is_empty() && part.port.start < reach
            };
            all.get(last.parts.end..place.start).unwrap_or_default().iter().all(is_bridge)
        });
        extents.extend((!joins).then(|| Extent { regions: Vec::new(), parts: place.clone() }));
        if !region.port.is_empty() && (region.new.is_empty() || changes_meaning(region, versions)) {
            reach = reach.max(port.family(region.port.start).end);
        }
        if !region.port.is_empty() && region.new.is_empty() {
            let block = port.block(region.port.end - 1);
            let fenced = port.frame(block.start).filter(|frame| frame.start == block.start);
            let enclosed = port.enclosure(block.start).filter(|all| all.start == block.start);
            reach = fenced.into_iter().chain(enclosed).fold(reach, |reach, all| reach.max(all.end));
            let is_last = all[place.end..]
                .iter()
                .take(block.end - region.port.end)
                .all(|it| it.region.is_none());
            reach = reach.max(if is_last { block.end } else { 0 });
        }
        if let Some(Extent { regions, parts }) = extents.last_mut() {
            regions.push(nth);
            parts.end = parts.end.max(place.end);
            let hangs_on = |part: &&Part<'_>| !part.port.is_empty() && part.port.start < reach;
            let own = all[parts.end..]
                .iter()
                .take_while(hangs_on)
                .enumerate()
                .filter(|it| it.1.region.is_none());
            parts.end += own.last().map_or(0, |(last, _)| last + 1);
        }
    }
    for Extent { regions, parts } in &mut extents {
        regions.extend(all[parts.clone()].iter().filter_map(|part| part.region));
        regions.sort_unstable();
        regions.dedup();
    }
    // Where upstream changed no more than formatting, there is nothing to ask.
    extents.retain(|extent| {
        extent.regions.iter().any(|nth| is_held(nth) && regions[*nth].kind.is_some())
    });
    extents
}
