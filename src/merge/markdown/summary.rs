//! The regions of a merged file, as the changes that a person reads: one for each sentence that
//! upstream touched, and one for each conflict.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use super::draft::Draft;
use super::extent::{self, Extent, hull};
use super::merge::{Merge, Merged};
use super::pieces::Pieces;
use super::region::Region;
use super::stored;
use super::versions::Versions;
use crate::audit::Location;
use crate::merge::change::{Change, ChangeKind};
use crate::merge::conflicts::splice::Noter;
use crate::text::Sentence;

/// `paths` are those of the old, the new and the port's file.
pub fn changes(merge: &Merge<'_>, merged: &Merged, paths: [&Arc<str>; 3]) -> Vec<Change> {
    let (regions, noter) = (&merge.regions, Noter::new(&merged.text));
    let draft = Draft::new(regions, merge.versions);
    let change = |extent: &Extent, told: usize| change(extent, told, merge, &draft, paths);
    let mut changes = Vec::new();
    for extent in extent::conflicts(regions, &draft, merge.versions) {
        let is_told =
            |nth: &usize| regions[*nth].kind.is_some() && regions[*nth].standing.is_conflict();
        let conflict = Some(stored::conflict(&extent, (merge, merged), &draft, &noter));
        changes.extend(
            extent
                .regions
                .iter()
                .copied()
                .find(is_told)
                .map(|told| Change { conflict, ..change(&extent, told) }),
        );
    }
    let is_told = |it: &Region| {
        it.kind.is_some() && !it.standing.is_conflict() && !(it.twin.is_some() && it.old.is_empty())
    };
    let mut start = 0;
    for run in regions.chunk_by(move_together) {
        if is_told(&run[0]) {
            let all = (start..start + run.len()).chain(run.iter().filter_map(|region| region.twin));
            changes.push(change(&Extent { regions: all.collect(), parts: 0..0 }, start));
        }
        start += run.len();
    }
    changes.sort_by_key(|change| change.regions[0]);
    with_moves_whole(changes, regions)
}

/// The change for `extent`, which has the kind and the standing of the `told` region.
fn change(
    extent: &Extent,
    told: usize,
    merge: &Merge<'_>,
    draft: &Draft<'_>,
    paths: [&Arc<str>; 3],
) -> Change {
    let (Versions { old, new, port, .. }, all) = (merge.versions, &merge.regions);
    let (regions, told) = (|| extent.regions.iter().map(|&nth| &all[nth]), &all[told]);
    let held = draft.parts[extent.parts.clone()].iter().map(|part| &part.port);
    let runs = [
        extent.hull(all, |it| &it.old),
        extent.hull(all, |it| &it.new),
        hull(regions().map(|it| &it.port).chain(held)),
    ];
    let places =
        [0, 1, 2].map(|side| location([old, new, port][side], runs[side].clone(), paths[side]));
    let kind = match (told.kind, &places) {
        (Some(ChangeKind::Added | ChangeKind::Removed), [Some(_), Some(_), _]) | (None, _) => {
            ChangeKind::Changed
        }
        (Some(kind), _) => kind,
    };
    let arrival =
        if told.new.is_empty() { told.twin.map_or(told, |twin| &all[twin]) } else { told };
    Change {
        regions: extent.regions.clone(),
        is_blended: told.is_blended && told.is_ready(),
        new_sentences: regions()
            .flat_map(|it| new.sentences(it.new.clone()))
            .map(Sentence::index)
            .collect(),
        port_texts: regions()
            .flat_map(|it| port.sentences(it.port.clone()))
            .map(|it| it.shown().into_owned())
            .collect(),
        typed: [old.typed(told.old.clone()), new.typed(arrival.new.clone())].map(str::to_owned),
        ..Change::new(kind, paths[2], places, told.standing.clone())
    }
}

fn location(pieces: &Pieces<'_>, run: Range<usize>, path: &Arc<str>) -> Option<Location> {
    let first = pieces.sentences(run.clone()).next()?;
    Some(Location::new(path, first.line(), first.container().show(pieces.text(run).into())))
}

/// A conflict that is only the place where moved text would arrive joins the one that it leaves.
fn with_moves_whole(mut changes: Vec<Change>, regions: &[Region]) -> Vec<Change> {
    let is_arrival = |it: &Change| it.conflict.is_some() && it.old.is_none() && it.port.is_none();
    let mut sources = vec![None; regions.len()];
    for (nth, change) in
        changes.iter().enumerate().filter(|(_, it)| it.conflict.is_some() && !is_arrival(it))
    {
        change.regions.iter().for_each(|&region| sources[region] = Some(nth));
    }
    let mut has_joined = vec![false; changes.len()];
    for nth in 0..changes.len() {
        let source = changes[nth].regions.iter().find_map(|&it| sources[regions[it].twin?]);
        if let Some(Ok([source, arrival])) =
            source.map(|source| changes.get_disjoint_mut([source, nth]))
            && is_arrival(arrival)
            && let Some((conflict, place)) = source.conflict.as_mut().zip(arrival.conflict.take())
        {
            source.new = source.new.take().or(arrival.new.take());
            source.new_sentences.append(&mut arrival.new_sentences);
            source.regions.append(&mut arrival.regions);
            conflict.arrivals.push(place);
            has_joined[nth] = true;
        }
    }
    changes.into_iter().zip(has_joined).filter(|it| !it.1).map(|it| it.0).collect()
}

fn move_together(a: &Region, b: &Region) -> bool {
    [a.kind, b.kind] == [Some(ChangeKind::Moved); 2]
        && a.twin.map(|twin| twin + 1) == b.twin
        && a.standing.state() == b.standing.state()
}

/// Tells the conflicts at the two ends of a move about each other, once they have their ids.
pub fn link_twins(changes: &mut [Change], all: &[Region]) {
    let mut holders = vec![None; all.len()];
    for change in changes.iter().filter(|change| change.conflict.is_some()) {
        change.regions.iter().for_each(|&region| holders[region] = Some(change.id));
    }
    for Change { id, regions, conflict, .. } in changes {
        let twins = regions.iter().filter_map(|&region| holders[all[region].twin?]);
        let twins = BTreeSet::from_iter(twins.filter(|twin| twin != id));
        conflict.iter_mut().for_each(|conflict| conflict.twins.extend(&twins));
    }
}
