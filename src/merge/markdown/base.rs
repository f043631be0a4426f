//! Groups the regions that could not be merged into conflicts, and computes the base text of each conflict.
//!
//! A conflict's base text is the new upstream, with the old upstream's text put back in that conflict's regions.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::draft::Part;
use super::gaps;
use super::merge::Merge;
use super::region::{self, Region, holding};
use super::segments::Segments;
use super::versions::Versions;
use crate::formats::conflicts::Hunk;

/// If upstream added more lines than this in a row, and all are in conflict, each section of that text becomes a
/// separate conflict. One long conflict would be hard to resolve.
const MAX_NEW_LINES_PER_CONFLICT: usize = 40;

/// One conflict: the indices of its regions, ascending, and the edits that turn the new upstream into its base text.
pub struct Held {
    pub regions: Vec<usize>,
    pub hunks: Vec<Hunk>,
}

/// Returns the conflicts of `merge`. Adjacent conflicting regions usually form one conflict. But each block that the
/// port has rewritten can be a conflict of its own.
pub fn conflicts(merge: &Merge<'_>) -> Vec<Held> {
    let Merge { versions, regions, .. } = merge;
    let is_held = |it: &Region| it.decision.is_conflict() && it.is_touched(versions);
    let mut groups = merge.groups.clone();
    let cuts = cuts(regions, versions, is_held);
    let mut last_held = None;
    let mut in_block = HashMap::default();
    for (nth, region) in regions.iter().enumerate() {
        if cuts.contains(&nth) || !is_held(region) && !region.new.is_empty() {
            last_held = None;
        }
        if is_held(region) {
            groups.join(last_held.replace(nth).unwrap_or(nth), nth);
            if !region.port_rewrite.is_empty() {
                groups.join(*in_block.entry(region.port_rewrite.start).or_insert(nth), nth);
            }
        }
    }
    // If the removal and the insertion of moved text are both in conflict, make them one conflict. Do so even if either
    // region also covers text that did not move.
    for moved in versions.old_to_new.all().filter(|pair| !pair.is_in_order) {
        let from = holding(regions, |it| &it.old, &moved.from).start;
        let to = holding(regions, |it| &it.new, &moved.to).start;
        if [from, to].iter().all(|&nth| regions.get(nth).is_some_and(is_held)) {
            groups.join(from, to);
        }
    }
    let mut all = BTreeMap::<usize, Held>::new();
    for nth in (0..regions.len()).filter(|&nth| is_held(&regions[nth])) {
        let held =
            all.entry(groups.first(nth)).or_insert(Held { regions: Vec::new(), hunks: Vec::new() });
        held.regions.push(nth);
    }
    if all.is_empty() {
        return Vec::new();
    }
    for (nth, hunk) in hunks(regions, versions, is_held, &cuts) {
        all.entry(groups.first(nth)).and_modify(|held| held.hunks.push(hunk));
    }
    // Drop conflicts in which upstream changed only formatting.
    all.into_values()
        .filter(|held| held.regions.iter().any(|&nth| regions[nth].kind.is_some()))
        .collect()
}

/// Returns the indices of the regions that start a new conflict, although the previous region is in conflict too.
///
/// This gives each block that the port has rewritten its own conflict, and each section of a long new text. A conflict
/// is split only where both the old and the new upstream have a boundary between blocks.
fn cuts(
    regions: &[Region],
    Versions { old, new, .. }: &Versions<'_>,
    is_held: impl Fn(&Region) -> bool,
) -> HashSet<usize> {
    let mut new_sections = HashSet::default();
    for run in region::runs(regions, |it| is_held(it) && it.old.is_empty()) {
        let text = new.source_text(regions[run.start].new.start..regions[run.end - 1].new.end);
        if text.lines().count() > MAX_NEW_LINES_PER_CONFLICT {
            new_sections.extend(run.filter(|&nth| new.is_heading(regions[nth].new.start)));
        }
    }
    let is_cut = |&nth: &usize| {
        let [before, region] = [&regions[nth - 1], &regions[nth]];
        let is_between_blocks = |all: &Segments<'_>, at: usize| {
            at > 0
                && (at == all.len()
                    || all.starts_block(at)
                        && all.delimited_block(at).is_none_or(|it| it.start == at))
        };
        is_held(before)
            && is_held(region)
            && (before.port_rewrite != region.port_rewrite || new_sections.contains(&nth))
            && is_between_blocks(old, region.old.start)
            && is_between_blocks(new, region.new.start)
    };
    (1..regions.len()).filter(is_cut).collect()
}

/// Returns the edits that turn the new upstream into the base text. Each edit comes with the index of one region that
/// it covers.
///
/// The base text is the new upstream, except that the regions which pass `is_held` have their old text.
fn hunks(
    regions: &[Region],
    Versions { old, new, .. }: &Versions<'_>,
    is_held: impl Fn(&Region) -> bool,
    cuts: &HashSet<usize>,
) -> Vec<(usize, Hunk)> {
    let parts = regions.iter().enumerate().filter_map(|(nth, region)| {
        let (segments, own, theirs) = if is_held(region) {
            (old, &region.old, 0..0)
        } else {
            (new, &region.new, region.new.clone())
        };
        let text = segments.source_text(own.clone());
        (!own.is_empty()).then(|| Part {
            text,
            old: region.old.clone(),
            new: theirs,
            port: region.old.clone(),
            region: Some(nth),
            is_set_apart: false,
        })
    });
    let parts = Vec::from_iter(parts);
    let (base, spans) = gaps::join(&parts, [old, new, old]);
    // The pieces of text that the base text shares with the new upstream, as
    // `(region indices, bytes in the new upstream, bytes in the base text)`.
    let shared = parts.iter().zip(&spans).filter(|(part, _)| !part.new.is_empty());
    let mut shared = Vec::from_iter(shared.map(|(part, in_base)| {
        let nth = part.region.unwrap_or(0);
        (nth..nth + 1, new.span(part.new.clone()), in_base.clone())
    }));
    // Split two conflicts at the end of a line, so that a closing `-->` or `|` stays with the block that it closes.
    let line_end = |text: &str, at: usize| text[at..].find('\n').map_or(text.len(), |it| at + it);
    shared.extend(cuts.iter().map(|&nth| {
        let at = regions[nth].new.start;
        let in_new = line_end(new.source, new.span(at - 1..at).end);
        let in_base = spans[..parts.partition_point(|part| part.region < Some(nth))]
            .last()
            .map_or(0, |it| line_end(&base, it.end));
        (nth..nth, in_new..in_new, in_base..in_base)
    }));
    shared.sort_by_key(|it| (it.0.start, it.0.end));
    let end = (regions.len()..0, new.source.len()..new.source.len(), base.len()..base.len());
    let mut hunks = Vec::new();
    let mut first = 0;
    let mut new_end = 0;
    let mut base_end = 0;
    for (Range { start: nth, end: next }, in_new, in_base) in shared.into_iter().chain([end]) {
        if let Some(held) = (first..nth).find(|&it| is_held(&regions[it])) {
            let new = new.source[new_end..in_new.start].to_owned();
            hunks.push((
                held,
                Hunk { at: new_end, new, old: base[base_end..in_base.start].to_owned() },
            ));
        }
        (first, new_end, base_end) = (next, in_new.end, in_base.end);
    }
    hunks
}
