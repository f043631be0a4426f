//! Cuts a file into regions: what upstream did to each sentence, and what the port has for it.

use std::ops::Range;

use super::versions::Versions;
use crate::merge::change::{ChangeKind, MergeDecision};

/// A range of segments of the old upstream, with the matching ranges of the new upstream and of the port.
///
/// The regions of a file cover each segment of `old` and of `new` once, in order. So a move is two regions:
/// one removes the text, and one inserts it. Port segments that are in no region were added by the port.
#[derive(Clone)]
pub struct Region {
    /// How upstream changed this region, such as by adding or moving it. `None` if it changed at most the formatting.
    pub kind: Option<ChangeKind>,
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub port: Range<usize>,
    /// The port's segments for the whole block around this region. Set only if the port rewrote that block, and no
    /// sentence of the port matches the region.
    pub port_rewrite: Range<usize>,
    /// Further segments of the port, besides `port`, that are deleted when this region is written.
    pub displaced: Range<usize>,
    /// Whether the port has this text in the same order as upstream.
    pub is_in_order: bool,
    /// Whether the port's text equals that of `old`, apart from formatting and renames.
    pub is_plain: bool,
    pub decision: MergeDecision,
    /// The text to write into the port if upstream's change to this region is applied.
    pub text: String,
    /// Whether `text` combines upstream's edit with an edit of the port, word by word.
    pub is_merged_by_word: bool,
    /// For a conflict within one sentence, a word-by-word merge that the user may accept.
    pub proposal: Option<String>,
    /// If upstream moved this text, the index of the region at the other end of the move. A move is two regions: one
    /// removes the text, and one inserts it.
    pub move_partner: Option<usize>,
}

/// Selects a region's segments in one version, such as `|region| &region.old`.
pub type Version = fn(&Region) -> &Range<usize>;

impl Region {
    fn new(kind: Option<ChangeKind>, old: Range<usize>, new: Range<usize>) -> Self {
        Self {
            kind,
            old,
            new,
            port: 0..0,
            port_rewrite: 0..0,
            displaced: 0..0,
            is_in_order: true,
            is_plain: false,
            decision: MergeDecision::Ready,
            text: String::new(),
            is_merged_by_word: false,
            proposal: None,
            move_partner: None,
        }
    }

    pub fn is_ready(&self) -> bool {
        matches!(self.decision, MergeDecision::Ready)
    }

    /// Whether the port has the old upstream's words here, and upstream has not moved them.
    pub fn has_same_words(&self) -> bool {
        self.is_plain && self.move_partner.is_none()
    }

    /// Whether upstream changed nothing here, or formatting alone.
    pub fn is_unchanged(&self) -> bool {
        self.kind.is_none() && !self.only_adds_or_removes()
    }

    /// Whether upstream changed any byte of the region's source text, formatting included.
    pub fn has_changed_source(&self, Versions { old, new, .. }: &Versions<'_>) -> bool {
        self.only_adds_or_removes()
            || old.source_text(self.old.clone()) != new.source_text(self.new.clone())
    }

    /// Whether the merge applies a change here. Upstream must have changed the region's text, its position or the
    /// spacing before it. A change that is skipped, in conflict or already in the port does not count.
    pub fn writes(&self, versions: &Versions<'_>) -> bool {
        self.is_ready() && self.is_touched(versions)
    }

    pub fn is_touched(&self, versions: &Versions<'_>) -> bool {
        self.kind.is_some()
            || self.has_changed_source(versions)
            || versions.old.between(self.old.start) != versions.new.between(self.new.start)
    }

    /// Returns the port's segments that match this region. If there are none, returns the segments of the port's
    /// rewrite of the whole block.
    pub fn in_port(&self) -> &Range<usize> {
        if self.port.is_empty() { &self.port_rewrite } else { &self.port }
    }

    /// Whether all the port's segments for this region are adjacent, so that `port` covers them all.
    pub fn is_whole_in_port(&self, versions: &Versions<'_>) -> bool {
        let pairs = versions.old_to_port.within(self.old.clone());
        pairs.iter().map(|pair| pair.to.len()).sum::<usize>() == self.port.len()
    }

    /// Returns the new upstream's source text for this region, with the port's renames applied.
    pub fn upstreams_text(
        &self,
        Versions { old, new, port, renamer, .. }: &Versions<'_>,
    ) -> String {
        let sentence_usage =
            renamer.sentence_usage(old, self.old.clone(), &port.text(self.port.clone()));
        renamer.renamed_source(new, self.new.clone(), &sentence_usage)
    }

    /// Whether upstream only inserts or only removes text here. This includes moved text, which is one region that
    /// removes it and one that inserts it.
    pub fn only_adds_or_removes(&self) -> bool {
        self.old.is_empty() || self.new.is_empty()
    }
}

/// Cuts the file into regions, in upstream's order.
pub fn cut(versions: &Versions<'_>) -> Vec<Region> {
    let Versions { old, new, old_to_new, .. } = versions;
    let mut arriving = vec![None; new.len()];
    let insertions = old_to_new.all().filter(|pair| !pair.is_in_order);
    insertions.for_each(|pair| arriving[pair.to.start] = Some(pair.to.end));
    // Pushes one region for each segment in `added`. Segments that upstream moved here as a unit share one region.
    let push_added = |regions: &mut Vec<Region>, at: usize, mut added: Range<usize>| {
        while let Some(first) = added.next() {
            added.start = arriving[first].map_or(added.start, |end| end.min(added.end));
            regions.push(Region::new(
                new.sentence(first).map(|_| ChangeKind::Added),
                at..at,
                first..added.start,
            ));
        }
    };
    // `at` and `next_new` are the first segments of `old` and of `new` that are in no region yet.
    let mut regions = Vec::new();
    let mut at = 0;
    let mut next_new = 0;
    while at < old.len() {
        let run = at..region_end(versions, at);
        let kept: Vec<_> =
            old_to_new.within(run.clone()).into_iter().filter(|it| it.is_in_order).collect();
        let mut region = match kept.first().zip(kept.last()) {
            Some((first, last)) => {
                let to = first.to.start..last.to.end;
                push_added(&mut regions, at, next_new..to.start);
                next_new = to.end;
                let kind = if old_to_new.plain_run(run.clone()).is_none() {
                    Some(ChangeKind::Changed)
                } else {
                    kept.iter().any(|pair| !pair.is_in_place).then_some(ChangeKind::Moved)
                };
                Region::new(kind, run.clone(), to)
            }
            None => Region::new(
                old.sentence(at).map(|_| ChangeKind::Removed),
                run.clone(),
                next_new..next_new,
            ),
        };
        find_in_port(&mut region, versions);
        regions.push(region);
        at = run.end;
    }
    push_added(&mut regions, at, next_new..new.len());
    pair_moves(&mut regions, versions);
    find_port_rewrites(&mut regions, versions);
    regions
}

/// Returns the end of the region that starts at the old upstream's segment `start`.
///
/// A region is one segment, unless upstream or the port has joined that segment with the following ones.
fn region_end(Versions { old_to_new, old_to_port, .. }: &Versions<'_>, start: usize) -> usize {
    let mut at = start;
    let mut end = start + 1;
    while at < end {
        let pairs = [old_to_new, old_to_port].into_iter().filter_map(|pairs| pairs.of(at));
        (at, end) = (at + 1, pairs.fold(end, |end, pair| end.max(pair.from.end)));
    }
    end
}

fn find_in_port(region: &mut Region, Versions { old_to_port, .. }: &Versions<'_>) {
    let pairs = old_to_port.within(region.old.clone());
    let together = pairs.chunk_by(|a, b| a.to.end == b.to.start).next().unwrap_or_default();
    if let Some((first, last)) = together.first().zip(together.last()) {
        region.port = first.to.start..last.to.end;
        region.is_in_order = together.iter().all(|pair| pair.is_in_order);
        region.is_plain = old_to_port.plain_run(region.old.clone()).is_some();
    }
}

/// Records in each region's `port_rewrite` which segments of the port rewrite the region's block, if any.
///
/// A sentence that upstream added gets the same segments as its neighbour in the same paragraph.
fn find_port_rewrites(regions: &mut [Region], Versions { new, rewrites, .. }: &Versions<'_>) {
    for region in regions.iter_mut().filter(|it| it.port.is_empty()) {
        region.port_rewrite = rewrites.port_rewrite(region.old.clone());
    }
    let forward = (1..regions.len()).map(|nth| (nth, nth - 1));
    for (nth, beside) in forward.clone().chain(forward.rev().map(|(a, b)| (b, a))) {
        let region = &regions[nth];
        let other = &regions[beside];
        let is_new = region.old.is_empty()
            && region.move_partner.is_none()
            && region.port_rewrite.is_empty();
        let is_in_same_block =
            || new.block(region.new.start).contains(&other.new.start) && !other.new.is_empty();
        if is_new && is_in_same_block() {
            regions[nth].port_rewrite = other.port_rewrite.clone();
        }
    }
}

fn pair_moves(regions: &mut [Region], Versions { old_to_new, .. }: &Versions<'_>) {
    for pair in old_to_new.all().filter(|pair| !pair.is_in_order) {
        let from = regions.partition_point(|region| region.old.end <= pair.from.start);
        let to = regions.partition_point(|region| region.new.end <= pair.to.start);
        let is_clean = (&regions[from].old, &regions[to].new) == (&pair.from, &pair.to)
            && regions[from].new.is_empty()
            && regions[to].old.is_empty();
        if is_clean {
            // Reordering front matter fields or footnotes is not reported as a move.
            let kind = match (pair.is_in_place, pair.is_plain) {
                (true, true) => None,
                (true, false) => Some(ChangeKind::Changed),
                (false, _) => Some(ChangeKind::Moved),
            };
            for (half, move_partner) in [(from, to), (to, from)] {
                (regions[half].kind, regions[half].move_partner) = (kind, Some(move_partner));
            }
        }
    }
}

/// Returns the indices of the regions that overlap `segments`. `side` selects the version, old or new upstream, that
/// `segments` refers to.
pub fn holding(regions: &[Region], side: Version, segments: &Range<usize>) -> Range<usize> {
    let start = regions.partition_point(|region| side(region).end <= segments.start);
    start..start.max(regions.partition_point(|region| side(region).start < segments.end))
}

/// Returns the region index of each segment of the port, or `None` for a segment that only the port has.
pub fn owners(regions: &[Region], versions: &Versions<'_>) -> Vec<Option<usize>> {
    let mut owners = vec![None; versions.port.len()];
    for (nth, region) in regions.iter().enumerate() {
        owners[region.port.clone()].fill(Some(nth));
        owners[region.displaced.clone()].fill(Some(nth));
    }
    owners
}

/// Returns the index range of each unbroken stretch of regions that pass `test`.
pub fn runs(regions: &[Region], test: impl Fn(&Region) -> bool) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut start = 0;
    for run in regions.chunk_by(|a, b| test(a) && test(b)) {
        runs.extend(test(&run[0]).then_some(start..start + run.len()));
        start += run.len();
    }
    runs
}
