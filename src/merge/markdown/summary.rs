//! Turns the regions of a merged file into the changes that are reported: one for each sentence that upstream
//! touched, and one for each conflict.

use std::ops::Range;
use std::sync::Arc;

use super::base::{self, Held};
use super::merge::Merge;
use super::region::{Region, Version};
use super::segments::Segments;
use super::versions::Versions;
use crate::audit::Location;
use crate::formats::conflicts::Base;
use crate::merge::change::{Change, ChangeKind};
use crate::model::three_way::{NEW, OLD, PORT};
use crate::text::Sentence;

/// Returns the changes to report for `merge`, in file order. `paths` has the file's path in the old upstream, the new
/// upstream and the port.
pub fn changes(merge: &Merge<'_>, paths: [&Arc<str>; 3]) -> Vec<Change> {
    let regions = &merge.regions;
    let conflicts =
        base::conflicts(merge).into_iter().filter_map(|Held { regions: held, hunks }| {
            let reported = held.iter().copied().find(|&nth| regions[nth].kind.is_some())?;
            Some(Change { base: Some(Base::Text(hunks)), ..change(merge, held, reported, paths) })
        });
    let mut changes = Vec::from_iter(conflicts);
    let is_reported = |it: &Region| {
        it.kind.is_some()
            && !it.decision.is_conflict()
            && !(it.move_partner.is_some() && it.old.is_empty())
    };
    let mut start = 0;
    for run in regions.chunk_by(move_together) {
        if is_reported(&run[0]) {
            let all = (start..start + run.len())
                .chain(run.iter().filter_map(|region| region.move_partner));
            changes.push(change(merge, all.collect(), start, paths));
        }
        start += run.len();
    }
    changes.sort_by_key(|change| change.regions[0]);
    changes
}

/// Builds one reported change from the regions at `indices`. The region at index `reported` gives the change its
/// kind, such as added or moved, and its decision, such as applied or in conflict.
fn change(
    merge: &Merge<'_>,
    indices: Vec<usize>,
    reported: usize,
    paths: [&Arc<str>; 3],
) -> Change {
    let Versions { old, new, port, .. } = merge.versions;
    let reported = &merge.regions[reported];
    let regions = || indices.iter().map(|&nth| &merge.regions[nth]);
    let sentences = |segments, side: Version| {
        let mut runs = Vec::from_iter(regions().filter(|it| it.kind.is_some()).map(side));
        runs.retain(|run| !run.is_empty());
        runs.dedup();
        Vec::from_iter(
            runs.into_iter()
                .flat_map(|run: &Range<usize>| Segments::sentences(segments, run.clone())),
        )
    };
    let sides = [
        sentences(old, |it| &it.old),
        sentences(new, |it| &it.new),
        sentences(port, Region::in_port),
    ];
    let places = [OLD, NEW, PORT].map(|side| location(&sides[side], paths[side]));
    let kind = match (reported.kind, &places) {
        (Some(ChangeKind::Added | ChangeKind::Removed), [Some(_), Some(_), _]) | (None, _) => {
            ChangeKind::Changed
        }
        (Some(kind), _) => kind,
    };
    let insertion = reported
        .move_partner
        .filter(|_| reported.new.is_empty())
        .map_or(reported, |it| &merge.regions[it]);
    let [_, in_new, in_port] = sides;
    Change {
        is_merged_by_word: reported.is_merged_by_word && reported.is_ready(),
        new_sentences: in_new.into_iter().map(Sentence::index).collect(),
        port_texts: in_port.into_iter().map(|it| it.shown().into_owned()).collect(),
        typed: [old.source_text(reported.old.clone()), new.source_text(insertion.new.clone())]
            .map(str::to_owned),
        regions: indices,
        ..Change::new(kind, paths[PORT], places, reported.decision.clone())
    }
}

fn location(sentences: &[Sentence<'_>], path: &Arc<str>) -> Option<Location> {
    let first = sentences.first()?;
    let text = Vec::from_iter(sentences.iter().map(|it| it.text())).join(" ");
    Some(Location::new(path, first.line(), first.container().show(text.into())))
}

fn move_together(a: &Region, b: &Region) -> bool {
    [a.kind, b.kind] == [Some(ChangeKind::Moved); 2]
        && a.move_partner.map(|move_partner| move_partner + 1) == b.move_partner
        && a.decision.state() == b.decision.state()
}
