//! Cuts a file into regions: what upstream did to each sentence, and what the port has for it.

use std::ops::Range;

use super::versions::Versions;
use crate::merge::change::{ChangeKind, MergeDecision};

/// Pieces of `old`, what upstream made of them, and what the port made of them.
///
/// The regions of a file hold each segment of `old` and of `new` once, in order. So a move is two
/// regions, one that takes the text out and one that puts it in. Pieces of the port that are in no
/// region are its own.
#[derive(Clone)]
pub struct Region {
    /// `None` if upstream changed nothing here, or formatting alone.
    pub kind: Option<ChangeKind>,
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub port: Range<usize>,
    /// If the port has none, those that it has in place of the whole block, in other words.
    pub port_rewrite: Range<usize>,
    /// Pieces of the port that go when it is written, besides those that it takes the place of.
    pub displaced: Range<usize>,
    /// Whether the port has it where upstream had it.
    pub is_in_order: bool,
    /// Whether the port's text is that of `old`, but for formatting and renames.
    pub is_plain: bool,
    pub decision: MergeDecision,
    /// What stands in the port for `new` if the region is ready.
    pub text: String,
    /// Whether that text has edits of the port in it, merged by word.
    pub is_blended: bool,
    /// For a conflict in one sentence, the merge by word that a person may take.
    pub proposal: Option<String>,
    /// The other half of a move.
    pub move_partner: Option<usize>,
}

/// Picks the segments of one version.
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
            is_blended: false,
            proposal: None,
            move_partner: None,
        }
    }

    pub fn is_ready(&self) -> bool {
        matches!(self.decision, MergeDecision::Ready)
    }

    /// Whether upstream changed nothing here, or formatting alone.
    pub fn is_unchanged(&self) -> bool {
        self.kind.is_none() && !self.only_adds_or_removes()
    }

    /// Whether upstream changed any byte of its segments.
    pub fn has_changed_source(&self, Versions { old, new, .. }: &Versions<'_>) -> bool {
        self.only_adds_or_removes()
            || old.source_text(self.old.clone()) != new.source_text(self.new.clone())
    }

    /// Whether it is ready, and upstream changed its text, its place, or what stands before it.
    pub fn writes(&self, versions: &Versions<'_>) -> bool {
        self.is_ready() && self.is_touched(versions)
    }

    pub fn is_touched(&self, versions: &Versions<'_>) -> bool {
        self.kind.is_some()
            || self.has_changed_source(versions)
            || versions.old.between(self.old.start) != versions.new.between(self.new.start)
    }

    /// What the port has for it, in upstream's words or in others.
    pub fn in_port(&self) -> &Range<usize> {
        if self.port.is_empty() { &self.port_rewrite } else { &self.port }
    }

    /// Whether all that the port has for it stands together.
    pub fn is_whole_in_port(&self, versions: &Versions<'_>) -> bool {
        let pairs = versions.old_to_port.within(self.old.clone());
        pairs.iter().map(|pair| pair.to.len()).sum::<usize>() == self.port.len()
    }

    /// Upstream's new text as it is typed, with the port's renames.
    pub fn upstreams_text(
        &self,
        Versions { old, new, port, renamer, .. }: &Versions<'_>,
    ) -> String {
        let sentence_usage =
            renamer.sentence_usage(old, self.old.clone(), &port.text(self.port.clone()));
        renamer.renamed_source(new, self.new.clone(), &sentence_usage)
    }

    /// Whether upstream's text comes here or goes from here, and is not merely changed.
    pub fn only_adds_or_removes(&self) -> bool {
        self.old.is_empty() || self.new.is_empty()
    }
}

pub fn cut(versions: &Versions<'_>) -> Vec<Region> {
    let Versions { old, new, old_to_new, .. } = versions;
    let mut arriving = vec![None; new.len()];
    let insertions = old_to_new.all().filter(|pair| !pair.is_in_order);
    insertions.for_each(|pair| arriving[pair.to.start] = Some(pair.to.end));
    // One region for each segment of `added`, or for each run of them that moved there.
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
    // The next segments of `old` and of `new` that are in no region yet.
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

/// Where the region that starts at `start` ends: no pair of either side may reach out of it.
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

/// A new sentence goes with the rewritten text beside it in its paragraph.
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
            // Fields and footnotes may stand in any order.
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

/// The regions that hold any of these segments of the side that `side` picks.
pub fn holding(regions: &[Region], side: Version, segments: &Range<usize>) -> Range<usize> {
    regions.partition_point(|region| side(region).end <= segments.start)
        ..regions.partition_point(|region| side(region).start < segments.end)
}

/// For each segment of the port, the region that holds it. The others are the port's own.
pub fn owners(regions: &[Region], versions: &Versions<'_>) -> Vec<Option<usize>> {
    let mut owners = vec![None; versions.port.len()];
    for (nth, region) in regions.iter().enumerate() {
        owners[region.port.clone()].fill(Some(nth));
        owners[region.displaced.clone()].fill(Some(nth));
    }
    owners
}

/// The longest runs of regions that all pass `test`.
pub fn runs(regions: &[Region], test: impl Fn(&Region) -> bool) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut start = 0;
    for run in regions.chunk_by(|a, b| test(a) && test(b)) {
        runs.extend(test(&run[0]).then_some(start..start + run.len()));
        start += run.len();
    }
    runs
}
