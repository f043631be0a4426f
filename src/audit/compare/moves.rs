//! Makes one `moved` finding for each group of consecutive sentences that moved together.

use super::placer::Placer;
use crate::align::{Alignment, Pair, Parentage, Placement};
use crate::audit::findings::finding::{Finding, Location};
use crate::audit::findings::position::{MoveEnds, Position};
use crate::formats::decisions::Place;
use crate::model::side::PORT;
use crate::model::{Kind, counted};
use crate::text::{LoadedFile, Sentence};

/// Returns the `moved` findings of one pair of files. A finding about sentences that moved to another file has no place
/// yet: it gets one once that file has been compared.
pub fn of(upstream: &LoadedFile, alignment: &Alignment<'_>, placer: &Placer<'_>) -> Vec<Finding> {
    let pairs = &alignment.pairs;
    if pairs.iter().all(|pair| pair.placement == Placement::Kept) {
        return Vec::new();
    }
    let mut in_port: Vec<_> = pairs.iter().map(port_position).collect();
    in_port.sort_unstable();
    let follows = |before: &Pair, next: &Pair| {
        let before @ (before_file, _) = port_position(before);
        let next @ (next_file, _) = port_position(next);
        before_file == next_file
            && in_port.get(in_port.partition_point(|&it| it <= before)) == Some(&next)
    };
    let parentage = Parentage::new(alignment.documents(), pairs);
    // Whether `pairs[next]` belongs to the move that starts at `pairs[first]`. If the upstream parent of `pairs[next]`
    // is part of the move, it must be the parent in the port too. Otherwise `pairs[next]` and `pairs[first]` must share
    // a parent in the port.
    let belongs = |first: usize, next: usize| {
        let is_alike = pairs[next].placement == pairs[first].placement;
        if let (Placement::Elsewhere(_), Some((_, host))) =
            (pairs[next].placement, alignment.host(&pairs[next]))
        {
            return is_alike && belongs_elsewhere(&pairs[first..=next], upstream, host);
        }
        let [from, to] = parentage.parents(next);
        if from >= Some(first) {
            parentage.keeps_parent(next)
        } else {
            is_alike && to == parentage.parents(first)[PORT]
        }
    };

    let mut findings = Vec::new();
    let mut end = 0;
    let mut kept = 0;
    while let Some(start) = (end..pairs.len()).find(|&nth| pairs[nth].placement != Placement::Kept)
    {
        kept = pairs[end..start].last().map_or(kept, |pair| pair.port.end());
        end = start + 1;
        while end < pairs.len() && follows(&pairs[end - 1], &pairs[end]) && belongs(start, end) {
            end += 1;
        }
        let first = &pairs[start];
        let Some((_, port)) = alignment.host(first) else { continue };
        let moved = pairs[start..end].iter().filter(|pair| pair.placement == first.placement);
        let mut sentences = moved.flat_map(|pair| upstream.document().run(pair.upstream.range()));
        let count = counted(sentences.clone().count(), "sentence");
        let from =
            Location::of_sentence(upstream, upstream.document().sentence(first.upstream.start()));
        let to = Location::of_sentence(port, port.document().sentence(first.port.start()));
        let text = from.text.clone();
        let last = sentences.by_ref().skip(1).last().map(Sentence::shown);
        let finding = Finding::new(Kind::Moved, &port.path, Some(from), Some(to))
            .with_cells(text, last.unwrap_or_default());
        let to = first.port.start()..pairs[end - 1].port.end();
        let position = Position::of(port.document().sentence(to.start));
        let move_ends = MoveEnds { from: (alignment.path(), kept), to };
        let finding = Finding { position, move_ends: Some(Box::new(move_ends)), ..finding };
        findings.push(if first.placement == Placement::Moved {
            let place = Some(Place::new(placer.in_port(first.port.start())));
            Finding { place, ..finding.with_note(format!("{count} moved")) }
        } else {
            finding.with_note(format!("{count} moved from {}", upstream.path))
        });
    }
    findings
}

/// Whether the last of `pairs` belongs to the same move as the others. The port has them all in another file, `host`.
fn belongs_elsewhere(pairs: &[Pair], upstream: &LoadedFile, host: &LoadedFile) -> bool {
    let (first, next) = (&pairs[0], &pairs[pairs.len() - 1]);
    let in_upstream = upstream.document().sentence(next.upstream.start());
    let parent_in_port =
        |pair: &Pair| host.document().sentence(pair.port.start()).parent().map(Sentence::index);
    let moved_parent = in_upstream.parent().and_then(|parent| {
        let pair = &pairs[pairs.partition_point(|it| it.upstream.end() <= parent.index())];
        pair.upstream.range().contains(&parent.index()).then_some(pair)
    });
    let is_beside_first = parent_in_port(next) == parent_in_port(first);
    match moved_parent {
        // The first sentence of a list item is the parent of the item's other sentences. If the port drops the bullet,
        // the first sentence becomes their sibling, but they have still moved together.
        Some(parent) if is_beside_first => {
            in_upstream.item().map(Sentence::index) == in_upstream.parent().map(Sentence::index)
                && !host.document().sentence(parent.port.start()).opens_item()
        }
        Some(parent) => parent_in_port(next).is_some_and(|it| parent.port.range().contains(&it)),
        None => is_beside_first,
    }
}

/// Returns a key that sorts `pair` by where the port has it: the file's index, then the sentence's index. The file is
/// `None` if the sentence stayed in its own file, so those pairs sort first.
fn port_position(pair: &Pair) -> (Option<u32>, usize) {
    let file = if let Placement::Elsewhere(file) = pair.placement { Some(file) } else { None };
    (file, pair.port.start())
}
