//! Groups regions whose changes must be applied all together or not at all. The user sees a group that cannot be
//! applied as one conflict.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::region::{self, Region, Version, holding};
use super::segments::Segments;
use super::versions::Versions;
use crate::merge::change::{ChangeKind, State};
use crate::merge::laws::Nesting;
use crate::text::operative::Operative;
use crate::text::{Role, Sentence};

/// Groups of regions whose changes must be applied together, as a disjoint-set forest over region indices.
#[derive(Clone)]
pub struct RegionGroups(Vec<usize>);

impl RegionGroups {
    pub fn new(regions: usize) -> Self {
        Self((0..regions).collect())
    }

    /// Returns the lowest region index in the group of the `nth` region. That index identifies the group.
    pub fn first(&mut self, mut nth: usize) -> usize {
        while self.0[nth] != nth {
            self.0[nth] = self.0[self.0[nth]];
            nth = self.0[nth];
        }
        nth
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let [a, b] = [a, b].map(|it| self.first(it));
        self.0[a.max(b)] = a.min(b);
    }

    /// Keeps out of the merge every region that depends, directly or indirectly, on a held region. A region is *held*
    /// if its change is not applied, and `held` has the indices of such regions. A dependent inherits the held region's
    /// decision, such as skipped or in conflict.
    pub fn hold_dependents(
        &mut self,
        regions: &mut [Region],
        mut held: Vec<usize>,
        versions: &Versions<'_>,
    ) {
        if held.is_empty() {
            return;
        }
        let owners = region::owners(regions, versions);
        let replacements = replacements(regions);
        let moved_lines = lines_moved_between_fields(regions, versions);
        // Visit each range of dependents only once. `done` maps a range to the held region that first led to it. If
        // another held region leads to the same range, just group the two held regions.
        let mut done = HashMap::default();
        while let Some(nth) = held.pop() {
            let decision = regions[nth].decision.clone();
            let mut runs = dependents(regions, nth, versions, &owners);
            if decision.is_conflict() {
                runs.extend(moved_lines.get(&nth).into_iter().flatten().map(|&to| to..to + 1));
            }
            // If upstream's removal of some text is a conflict, do not insert the text that replaces it either.
            // Otherwise the port would have both texts.
            let region = &regions[nth];
            if decision.is_conflict()
                && region.new.is_empty()
                && region.move_partner.is_none()
                && !region.port.is_empty()
            {
                let run = replacements.get(replacements.partition_point(|run| run.end <= nth));
                runs.extend(run.filter(|run| run.contains(&nth)).cloned());
            }
            for run in runs {
                let first = *done.entry((run.clone(), decision.state())).or_insert(nth);
                for other in if first == nth { run } else { first..first + 1 } {
                    let region = &mut regions[other];
                    if region.is_ready() || region.decision.is_conflict() && !decision.is_conflict()
                    {
                        region.decision = decision.clone();
                        held.push(other);
                    }
                    if decision.is_conflict() && region.decision.is_conflict() {
                        self.join(nth, other);
                    }
                }
            }
        }
    }

    /// Handles a paragraph that upstream converted to another kind of block, such as a quote. If one of its sentences
    /// is in conflict, the other converted sentences that the merge did not apply join that conflict. Otherwise the
    /// conflict's base text would have only half of the paragraph converted.
    pub fn hold_converted_paragraphs(&mut self, regions: &mut [Region], versions: &Versions<'_>) {
        let mut next = 0;
        while let Some(nth) = (next..regions.len()).find(|&it| {
            regions[it].decision.is_conflict() && changes_kind_of_block(&regions[it], versions)
        }) {
            let paragraph =
                holding(regions, |it| &it.new, &versions.new.block(regions[nth].new.start));
            next = paragraph.end.max(nth + 1);
            for other in paragraph {
                if !regions[other].is_ready() && changes_kind_of_block(&regions[other], versions) {
                    regions[other].decision = regions[nth].decision.clone();
                    self.join(nth, other);
                }
            }
        }
    }

    /// Keeps upstream's new fences, tags, table headers, headings and lead-ins out of the merge if they would be
    /// empty. For example, a new heading is left out if all the text under it is skipped.
    pub fn hold_empty_containers(
        &mut self,
        regions: &mut [Region],
        Versions { new, .. }: &Versions<'_>,
    ) {
        let closing_tags = new.statements().into_iter().map(|tags| (tags[0], tags[tags.len() - 1]));
        let closing_tags = HashMap::from_iter(closing_tags);
        for nth in (0..regions.len()).rev() {
            let region = &regions[nth];
            let at = regions[nth].new.start;
            if !region.old.is_empty() || !region.is_ready() || region.move_partner.is_some() {
                continue;
            }
            let is_content = |it: &Sentence<'_>| it.role() != Role::Label;
            let closing = closing_tags.get(&at).copied();
            let inside = match new.sentence(at).filter(is_content) {
                _ if let Some(closing) = closing => at + 1..closing,
                Some(it)
                    if matches!(it.role(), Role::Heading | Role::Header) || it.is_lead_in() =>
                {
                    new.block(at).end..new.with_descendants(at).end
                }
                Some(_) => continue,
                None => new.delimited_block(at).unwrap_or_default(),
            };
            let inside = holding(regions, |it| &it.new, &inside);
            let mut inside = inside
                .filter(|&it| new.sentences(regions[it].new.clone()).any(|it| is_content(&it)));
            if inside.clone().all(|it| regions[it].port.is_empty() && !regions[it].is_ready())
                && let Some(first) = inside.find(|&it| regions[it].decision.state() != State::Taken)
            {
                // Also leave out the block's other new markup lines, such as the `|---|` under a table header.
                let delimited_block =
                    holding(regions, |it| &it.new, &new.delimited_block(at).unwrap_or_default());
                let lines = delimited_block
                    .filter(|&it| regions[it].old.is_empty() && regions[it].kind.is_none());
                let closing = closing.map(|at| holding(regions, |it| &it.new, &(at..at + 1)));
                let closing =
                    closing.into_iter().flatten().filter(|&it| regions[it].old.is_empty());
                for other in Vec::from_iter(lines.chain(closing).chain([nth])) {
                    regions[other].decision = regions[first].decision.clone();
                    self.join(first, other);
                }
            }
        }
    }
}

/// Finds where upstream may have replaced text. Returns each stretch of regions in which upstream only removes and
/// inserts text. A stretch must have at least one insertion.
fn replacements(regions: &[Region]) -> Vec<Range<usize>> {
    let runs = region::runs(regions, Region::only_adds_or_removes).into_iter();
    runs.filter(|run| regions[run.clone()].iter().any(|it| it.old.is_empty())).collect()
}

/// Whether upstream's edit of a parent changes the meaning of the text under it.
///
/// For example, "Always:" becomes "Never:", or a table's header changes.
pub fn changes_meaning_of_children(
    region: &Region,
    Versions { old, new, .. }: &Versions<'_>,
) -> bool {
    if region.kind != Some(ChangeKind::Changed) || region.only_adds_or_removes() {
        return false;
    }
    let before = old.text(region.old.clone());
    let after = new.text(region.new.clone());
    old.sentences(region.old.clone()).any(|it| it.role() == Role::Header)
        || !Operative::of(&before).has_same_negations_and_obligations(&Operative::of(&after))
}

/// Returns the regions that depend on `regions[nth]`, as index ranges. If that region's change is held back, their
/// changes must be held back too.
fn dependents(
    regions: &[Region],
    nth: usize,
    versions: &Versions<'_>,
    owners: &[Option<usize>],
) -> Vec<Range<usize>> {
    let Versions { old, new, port, .. } = versions;
    let region = &regions[nth];
    let mut dependents =
        Vec::from_iter(region.move_partner.map(|move_partner| move_partner..move_partner + 1));
    // If upstream turned a table into a list, or the like, no part of it is converted without the rest.
    if region.decision.is_conflict() && changes_kind_of_block(region, versions) {
        let at = region.old.start;
        let is_unquoted = |_: &Range<usize>| new.quote(region.new.start).is_none();
        let block = old.quote(at).filter(is_unquoted).unwrap_or_else(|| old.outer_block(at));
        let blocks = [
            holding(regions, |it| &it.old, &block),
            holding(regions, |it| &it.new, &new.outer_block(region.new.start)),
        ];
        // A tag or a parent that upstream added or removed right above the block is part of the conversion too.
        let is_around = |all: &Segments<'_>, above: &Range<usize>, at: usize| {
            above.clone().any(|it| {
                all.enclosure(it).is_some_and(|all| all.contains(&at))
                    || all.is_under(at, it) && !all.is_heading(it)
            })
        };
        let first = blocks[0].start.min(blocks[1].start);
        let above = (0..first).rev().take_while(|&it| regions[it].only_adds_or_removes());
        let around = above.filter(|&it| {
            is_around(old, &regions[it].old, at)
                || is_around(new, &regions[it].new, region.new.start)
        });
        dependents.extend(around.map(|it| it..it + 1).chain(blocks));
    }
    if region.is_unchanged() {
        // Upstream may have changed both fences of a block, say from backticks to tildes. They must still match.
        let ends = old.code(region.old.start).map(|code| [code.start, code.end - 1]);
        let ends = ends.into_iter().filter(|ends| ends.contains(&region.old.start)).flatten();
        dependents.extend(ends.map(|end| holding(regions, |it| &it.old, &(end..end + 1))));
        return dependents;
    }
    let sides: [(_, Version); 2] = [(old, |it| &it.old), (new, |it| &it.new)];
    let affects_children = changes_meaning_of_children(region, versions);
    for (segments, side) in sides {
        for at in side(region).clone() {
            let is_fence = segments.sentence(at).is_none_or(|it| it.role() == Role::Label);
            // A conflict in a code block stops all changes to that block, since any line may depend on any other.
            let is_code = segments.code(at).is_some() && region.decision.is_conflict();
            let holds_whole_block = is_code || is_fence && region.only_adds_or_removes();
            let delimited_block =
                if holds_whole_block { segments.delimited_block(at) } else { None };
            let ends = segments.enclosure(at).into_iter().flat_map(|all| [all.start, all.end - 1]);
            let enclosure = ends.map(|end| end..end + 1);
            dependents.extend(
                delimited_block
                    .into_iter()
                    .chain(enclosure)
                    .map(|all| holding(regions, side, &all)),
            );
            // If upstream added, removed or moved a parent together with its children, the children depend on the
            // parent. If upstream changed the parent's meaning, as from "Always:" to "Never:", all the text under the
            // parent depends on it.
            if affects_children || region.only_adds_or_removes() {
                let inside =
                    segments.enclosure(at).into_iter().chain([segments.with_descendants(at)]);
                let inside = inside.flat_map(|all| holding(regions, side, &all));
                let waits = |it: &Region| {
                    affects_children || it.only_adds_or_removes() && !side(it).is_empty()
                };
                dependents.extend(inside.filter(|&it| waits(&regions[it])).map(|it| it..it + 1));
            }
        }
    }
    // If one sentence added to a paragraph is a conflict, so are the others added there: one may refer to another.
    if region.old.is_empty() && region.decision.is_conflict() {
        let block_neighbours = holding(regions, |it| &it.new, &new.block(region.new.start));
        dependents
            .extend(block_neighbours.filter(|&it| regions[it].old.is_empty()).map(|it| it..it + 1));
    }
    // Since this region's change is held back, its text stays in the port. So keep that text's parent and fences, even
    // if upstream removed them.
    for at in region.in_port().clone() {
        let delimited_block = port
            .delimited_block(at)
            .into_iter()
            .flat_map(|delimited_block| [delimited_block.start, delimited_block.end - 1]);
        let around = port.parent(at).into_iter().chain(delimited_block.filter(|&it| {
            port.nearest_sentence(it).is_some()
                && port.sentence(it).is_none_or(|it| it.role() == Role::Label)
        }));
        let going = around.filter_map(|at| owners[at]).filter(|&it| regions[it].new.is_empty());
        dependents.extend(going.map(|it| it..it + 1));
    }
    // Upstream's change to this region is not being applied. So if upstream also wrapped the region in a new callout,
    // such as `!!! note`, do not add the callout's opening line either.
    let titles = region.new.clone().filter_map(|at| new.parent(at));
    let titles = titles.filter(|&at| new.sentence(at).is_some_and(|it| it.role() == Role::Title));
    let titles = titles.map(|at| holding(regions, |it| &it.new, &(at..at + 1)));
    dependents
        .extend(titles.filter(|run| !region.old.is_empty() && regions[run.start].old.is_empty()));
    dependents
}

/// Whether upstream moved the text of `region` into another kind of block, or to another depth in lists or quotes.
fn changes_kind_of_block(region: &Region, Versions { old, new, .. }: &Versions<'_>) -> bool {
    let setting =
        |all: &Segments<'_>, run: &Range<usize>| all.sentences(run.clone()).next().map(Nesting::of);
    setting(old, &region.old).zip(setting(new, &region.new)).is_some_and(|(was, is)| was != is)
}

/// Finds the lines, such as list items, that upstream moved from one front matter field to another. Maps the region of
/// each field that lost a line to the regions that gained it.
fn lines_moved_between_fields<'a>(
    regions: &[Region],
    Versions { old, new, .. }: &'a Versions<'_>,
) -> HashMap<usize, Vec<usize>> {
    let lines = |all: &'a Segments<'_>, run: &Range<usize>| {
        HashSet::from_iter(all.source_text(run.clone()).lines().map(str::trim))
    };
    let is_field = |at| new.sentence(at).is_some_and(|it| matches!(it.role(), Role::Field(_)));
    let fields =
        regions.iter().enumerate().filter(|(_, it)| it.kind.is_some() && is_field(it.new.start));
    let mut lost = Vec::new();
    let mut gained = HashMap::default();
    for (nth, region) in fields {
        let before = lines(old, &region.old);
        let after = lines(new, &region.new);
        lost.extend(before.difference(&after).map(|&line| (nth, line)));
        gained.extend(after.difference(&before).map(|&line| (line, nth)));
    }
    let mut moved = HashMap::<_, Vec<_>>::default();
    for (from, line) in lost {
        moved.entry(from).or_default().extend(gained.get(line));
    }
    moved
}
