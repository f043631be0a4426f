//! Locates and resolves the conflicts about text within one file of the port, by merging that file again.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::shown::OpenConflict;
use super::typed;
use crate::align::{Alignment, FilePair, Renames};
use crate::audit::Snapshot;
use crate::formats::conflicts::{Conflict, Hunk, reverted};
use crate::merge::cause::Cause;
use crate::merge::change::{MergeDecision, State};
use crate::merge::laws::{Violation, script};
use crate::merge::lines;
use crate::merge::markdown::forced::force;
use crate::merge::markdown::merge::Merge;
use crate::merge::markdown::region::Region;
use crate::merge::markdown::segments::Segments;
use crate::merge::markdown::versions::Versions;
use crate::merge::reasons::Reasons;
use crate::merge::renames::renamer::Renamer;
use crate::merge::renames::usage::RenameUsage;
use crate::model::three_way::{NEW, OLD, PORT};
use crate::model::{File, LineNumbers, Result, path, spliced};

/// The text of a port file after a conflict is resolved, with LF line ends, and the problems found by checking it.
pub type Checked = (String, Vec<Violation>);

pub struct TextConflicts<'a> {
    pub snapshot: &'a Snapshot,
    pub usage: &'a RenameUsage,
    /// The conflicts, at least one. They share one upstream file and one port file. Each conflict's new upstream text
    /// is still in `pinned`.
    pub conflicts: Vec<&'a Conflict>,
    /// The text of the pinned upstream file, with LF line ends.
    pub pinned: &'a str,
    /// The text of the port's file, with LF line ends.
    pub port: &'a str,
}

/// The position of one hunk, which is a contiguous piece of a conflict's text. `new` is its byte range in the pinned
/// upstream file. `old` is its byte range in the base text: that same file with the changes in conflict undone.
struct HunkRanges {
    conflict: usize,
    old: Range<usize>,
    new: Range<usize>,
}

impl TextConflicts<'_> {
    fn path(&self) -> &str {
        &self.conflicts[0].file
    }

    fn is_markdown(&self) -> bool {
        path::is_markdown(self.path()) && path::is_markdown(&self.conflicts[0].upstream)
    }

    fn base(&self) -> String {
        reverted(self.pinned, self.conflicts.iter().copied())
    }

    /// Returns the pinned upstream file, with upstream's changes undone in every conflict except the `chosen` ones. So
    /// only the `chosen` conflicts have upstream's new text.
    fn base_without(&self, chosen: &[&OpenConflict]) -> String {
        let ids = HashSet::from_iter(chosen.iter().map(|it| it.id));
        reverted(self.pinned, self.conflicts.iter().copied().filter(|it| !ids.contains(&it.id)))
    }

    fn renames(&self) -> Renames<'_> {
        Renames::for_paths(
            &self.snapshot.config.rename,
            &[self.path(), &self.conflicts[0].upstream],
        )
    }

    fn hunk_ranges(&self) -> Vec<HunkRanges> {
        let all = self.conflicts.iter().enumerate();
        let mut hunks = Vec::from_iter(
            all.flat_map(|(nth, it)| it.hunks().iter().map(move |hunk| (nth, hunk))),
        );
        hunks.sort_by_key(|(_, hunk)| hunk.at);
        let mut shift = 0;
        let to_ranges = |(conflict, hunk): (usize, &Hunk)| {
            let start = hunk.at.saturating_add_signed(shift);
            shift += hunk.old.len() as isize - hunk.new.len() as isize;
            HunkRanges {
                conflict,
                old: start..start + hunk.old.len(),
                new: hunk.at..hunk.at + hunk.new.len(),
            }
        };
        hunks.into_iter().map(to_ranges).collect()
    }

    /// Prepares a merge of upstream's changes from the text `old` to the text `new` into the port's file, and runs
    /// `work` on that merge.
    fn merging<T>(
        &self,
        [old, new]: [&str; 2],
        work: impl FnOnce(&mut Merge<'_>) -> T,
    ) -> Result<T> {
        let Snapshot { config, loader, .. } = self.snapshot;
        let upstream = &self.conflicts[0].upstream;
        let old = loader.load(&File::new(upstream, old)?)?;
        let new = loader.load_reusing(&File::new(upstream, new)?, Some(&old))?;
        let port = loader.load_reusing(&File::new(self.path(), self.port)?, Some(&old))?;
        let upstream_pair = FilePair::of(&old, &new);
        let port_pair = FilePair::of(&old, &port);
        let renamer = Renamer::new(&port_pair, &config.rename, self.usage);
        let old_to_new = Alignment::of(&upstream_pair, [&old, &new], &[]);
        let [old_to_port, taken] = [&old, &new]
            .map(|it| Alignment::with_renames(&port_pair, [it, &port], &renamer.renames));
        let versions = Versions::new([&old_to_new, &old_to_port], Some(&taken), self.port, renamer);
        Ok(work(&mut Merge::new(&versions, &Reasons::default(), self.path(), loader)))
    }

    /// Finds each conflict in the port's current text.
    pub fn open(&self) -> Result<Vec<OpenConflict>> {
        let base = self.base();
        let hunk_ranges = self.hunk_ranges();
        let owner = |side: fn(&HunkRanges) -> &Range<usize>, bytes: Range<usize>| {
            let next =
                hunk_ranges.get(hunk_ranges.partition_point(|it| side(it).end < bytes.start))?;
            let next = hunk_ranges
                .get(hunk_ranges.partition_point(|it| side(it).end <= bytes.start))
                .filter(|it| side(it).start < bytes.end)
                .unwrap_or(next);
            (side(next).start <= bytes.end).then_some(next.conflict)
        };
        let lines = LineNumbers::new(self.port);
        if !self.is_markdown() {
            let mut all = vec![Vec::new(); self.conflicts.len()];
            for hunk in lines::hunks([&base, self.pinned, self.port], self.renames()) {
                owner(|it| &it.new, hunk.new.clone())
                    .into_iter()
                    .for_each(|nth| all[nth].push((hunk.texts(), hunk.port.clone())));
            }
            let open = self.conflicts.iter().zip(all);
            return Ok(Vec::from_iter(open.map(|(stored, hunks)| {
                let texts = |side: usize| hunks.iter().map(move |(texts, _)| texts[side]);
                OpenConflict {
                    line: hunks.first().map_or(1, |(_, in_port)| lines.of(in_port)),
                    is_taken: hunks.is_empty(),
                    places: hunks.iter().map(|(_, in_port)| in_port.clone()).collect(),
                    at_risk: texts(PORT).map(str::to_owned).collect(),
                    ..OpenConflict::new(stored, [OLD, NEW, PORT].map(|side| texts(side).collect()))
                }
            })));
        }
        self.merging([&base, self.pinned], |merge| {
            let Versions { old, new, .. } = merge.versions;
            let mut all = vec![Vec::new(); self.conflicts.len()];
            for (nth, region) in merge.regions.iter().enumerate() {
                if region.kind.is_some() || region.has_changed_source(merge.versions) {
                    let found = if region.new.is_empty() {
                        owner(|it| &it.old, old.span(region.old.clone()))
                    } else {
                        owner(|it| &it.new, new.span(region.new.clone()))
                    };
                    found.into_iter().for_each(|conflict| all[conflict].push(nth));
                }
            }
            let open = self.conflicts.iter().zip(all);
            let mut of_block = HashMap::<_, Vec<_>>::default();
            for (nth, region) in
                merge.regions.iter().enumerate().filter(|it| !it.1.port_rewrite.is_empty())
            {
                of_block.entry(region.port_rewrite.clone()).or_default().push(nth);
            }
            open.map(|(stored, regions)| in_markdown(stored, &regions, &of_block, merge, &lines))
                .collect()
        })
    }

    /// Returns the port's text with the `chosen` conflicts resolved in upstream's favour, and any problems in that
    /// text. With `by_word`, upstream's and the port's edits are combined word by word where possible.
    pub fn taking(
        &self,
        chosen: &[&OpenConflict],
        reasons: &Reasons<'_>,
        by_word: bool,
    ) -> Result<Checked> {
        let [old, new] = [self.base(), self.base_without(chosen)];
        if !self.is_markdown() {
            let texts = [&*old, &new, self.port];
            let mut hunks = lines::hunks(texts, self.renames());
            hunks.iter_mut().for_each(|hunk| hunk.decision = MergeDecision::Ready);
            let (text, _) = lines::written(self.port, &hunks);
            let violations = script::check(self.path(), texts, &text);
            return Ok((text, violations));
        }
        self.merging([&old, &new], |merge| {
            keep_unseen_blocks(merge, chosen);
            force(&mut merge.regions, merge.versions, reasons, by_word);
            let merged = merge.finish_forced();
            (merged.text, merged.violations)
        })
    }

    /// Returns the port's text with the conflict `chosen` replaced by the user's text `typed`, and any problems in the
    /// result. Returns `None` if the conflict covers several separate ranges of the file.
    pub fn typing(&self, chosen: &OpenConflict, typed: &str) -> Result<Option<Checked>> {
        let [old, new] = [self.base(), self.base_without(&[chosen])];
        let put = |text: &str, place: &Range<usize>| {
            let (place, typed) = if self.is_markdown() {
                typed::in_markdown(text, place.clone(), typed)
            } else {
                (place.clone(), typed::in_lines(&text[place.clone()], typed))
            };
            (spliced(text, [(place.clone(), &typed)]), place.start..place.start + typed.len())
        };
        match &chosen.places[..] {
            [_, _, ..] => Ok(None),
            [place] if !self.is_markdown() => {
                let (text, _) = put(self.port, place);
                let violations = script::check(self.path(), [&old, &new, self.port], &text);
                Ok(Some((text, violations)))
            }
            places => self.merging([&old, &new], |merge| {
                let (mut text, by_hand) = match places.first() {
                    Some(place) => put(self.port, place),
                    None => {
                        let (text, place) = with_new_text(merge)?;
                        put(&text, &place)
                    }
                };
                let (_, violations) = merge.check(&mut text, Some(by_hand));
                Some((text, violations))
            }),
        }
    }
}

/// Protects the port's blocks that the user did not see in the `chosen` conflicts, so that the merge cannot overwrite
/// them. After a hand edit, or after another conflict is resolved, the merge can mistake such a block for the port's
/// rewrite of the conflicting text.
fn keep_unseen_blocks(merge: &mut Merge<'_>, chosen: &[&OpenConflict]) {
    let port = &merge.versions.port;
    let shown = HashSet::from_iter(chosen.iter().flat_map(|it| &it.at_risk).map(String::as_str));
    let is_shown = |at: usize| shown.contains(port.source_text(at..at + 1));
    for region in merge.regions.iter_mut().filter(|it| it.decision.is_conflict()) {
        if !region.port_rewrite.clone().any(is_shown) {
            region.port_rewrite = 0..0;
        }
    }
}

/// Returns the port's text with upstream's added sentences inserted, and their byte range in that text. Returns `None`
/// if there are none, or if they are not contiguous.
fn with_new_text(merge: &mut Merge<'_>) -> Option<(String, Range<usize>)> {
    force(&mut merge.regions, merge.versions, &Reasons::default(), false);
    let merged = merge.finish_forced();
    let is_new =
        |part: &usize| merged.regions[*part].is_some_and(|nth| merge.regions[nth].old.is_empty());
    let parts = Vec::from_iter((0..merged.spans.len()).filter(is_new));
    let (&first, &last) =
        parts.first().zip(parts.last()).filter(|it| it.1 - it.0 + 1 == parts.len())?;
    let run = merge.regions[merged.regions[first]?].new.start
        ..merge.regions[merged.regions[last]?].new.end;
    let mut bytes = merged.spans[first].start..merged.spans[last].end;
    let new = &merge.versions.new;
    if new.starts_block(run.start) && new.block(run.end - 1).end == run.end {
        bytes.start = merged.text[..bytes.start].rfind('\n').map_or(0, |newline| newline + 1);
        bytes.end =
            merged.text[bytes.end..].find('\n').map_or(merged.text.len(), |it| bytes.end + it + 1);
    }
    Some((merged.text, bytes))
}

/// Finds what to show for a stored conflict in a Markdown file: its line, and its old, new and port texts.
///
/// `indices` lists the conflict's regions in `merge`. `of_block` lists the regions of each rewritten block, keyed by
/// the block's range of segments in the port.
fn in_markdown(
    stored: &Conflict,
    indices: &[usize],
    of_block: &HashMap<Range<usize>, Vec<usize>>,
    merge: &Merge<'_>,
    lines: &LineNumbers<'_>,
) -> OpenConflict {
    let Versions { old, new, port, .. } = merge.versions;
    let regions = || indices.iter().map(|&nth| &merge.regions[nth]);
    // A rewritten block has no sentence-by-sentence match, so show the whole block.
    let blocks =
        HashSet::from_iter(regions().map(|it| &it.port_rewrite).filter(|it| !it.is_empty()));
    let block_neighbours =
        blocks.iter().flat_map(|&block| of_block[block].iter().map(|&nth| &merge.regions[nth]));
    let shown = || regions().chain(block_neighbours.clone());
    let sides = [
        (old, runs(old, shown().map(|it| &it.old))),
        (new, runs(new, shown().map(|it| &it.new))),
        (port, runs(port, shown().map(Region::in_port))),
    ];
    let is_inline = sides.iter().all(|(all, runs)| {
        matches!(&runs[..], [run] if run.end <= all.block(run.start).end && all.code(run.start).is_none())
    });
    let [in_old, in_new, places] =
        sides.each_ref().map(|(all, runs)| {
            Vec::from_iter(runs.iter().map(|run| {
                if is_inline { all.span(run.clone()) } else { all.line_span(run.clone()) }
            }))
        });
    let text =
        |all: &Segments<'_>, places: &[Range<usize>]| {
            let last = places.len().saturating_sub(1);
            let typed = places.iter().map(|place| &all.source[place.clone()]).enumerate();
            String::from_iter(typed.flat_map(|(nth, it)| {
                [it, if nth < last && !it.ends_with('\n') { "\n" } else { "" }]
            }))
        };
    // If the port lacks the conflicting text, the conflict is shown at the end of the nearest earlier text that the
    // port does have.
    let before = merge.regions[..indices.first().map_or(0, |&first| first)]
        .iter()
        .rfind(|it| !it.in_port().is_empty());
    let end = before.map_or(0, |it| port.span(it.in_port().clone()).end);
    // If the port had no text for this conflict when the sync stored it, any block found in the conflict's position is
    // the port's own. Taking upstream's side does not overwrite such a block.
    let is_kept = |it: &Region| stored.port.is_empty() && it.port.is_empty();
    let is_written =
        |it: &Region| it.decision.is_conflict() || it.has_changed_source(merge.versions);
    let at_risk = regions().filter(|it| !it.is_plain && is_written(it) && !is_kept(it));
    let mut changed = regions().filter(|it| it.kind.is_some()).peekable();
    OpenConflict {
        is_taken: changed.peek().is_some() && changed.all(|it| it.decision.state() == State::Taken),
        is_rewritten: regions().any(|it| {
            matches!(it.decision, MergeDecision::Conflict { cause: Cause::Rewritten, .. })
        }),
        line: lines.of(places.first().unwrap_or(&(end..end))),
        merged: proposal(regions(), &places, port),
        at_risk: at_risk
            .flat_map(|it| it.in_port().clone())
            .map(|at| port.source_text(at..at + 1).to_owned())
            .collect(),
        places: places.clone(),
        ..OpenConflict::new(stored, [text(old, &in_old), text(new, &in_new), text(port, &places)])
    }
}

/// Sorts the ranges of `segments`, and joins those that touch or are in the same paragraph or code block.
fn runs<'a>(
    all: &Segments<'_>,
    segments: impl Iterator<Item = &'a Range<usize>>,
) -> Vec<Range<usize>> {
    let mut runs = Vec::from_iter(segments.filter(|run| !run.is_empty()).cloned());
    runs.sort_by_key(|run| run.start);
    runs.dedup_by(|next, last| {
        let block = all.code(last.end - 1).unwrap_or_else(|| all.block(last.end - 1));
        let joins = next.start <= last.end || next.start < block.end;
        last.end = if joins { last.end.max(next.end) } else { last.end };
        joins
    });
    runs
}

/// Returns the port's text at `places` with upstream's edits merged into it word by word, to offer to the user.
///
/// Returns `None` unless `places` is a single range, and every conflict among `regions` can be merged that way.
fn proposal<'a>(
    regions: impl Iterator<Item = &'a Region>,
    places: &[Range<usize>],
    port: &Segments<'_>,
) -> Option<String> {
    let [place] = places else { return None };
    let mut edits = Vec::new();
    let mut has_proposal = false;
    for region in regions.filter(|it| it.decision.state() != State::Taken) {
        let text = match (&region.proposal, &region.decision) {
            _ if region.only_adds_or_removes() || region.port.is_empty() => return None,
            (Some(proposal), MergeDecision::Conflict { cause: Cause::BothChanged, .. }) => proposal,
            (_, MergeDecision::Ready) => &region.text,
            _ => return None,
        };
        has_proposal |= region.proposal.is_some();
        let bytes = port.span(region.port.clone());
        edits.push((bytes.start - place.start..bytes.end - place.start, text));
    }
    edits.sort_by_key(|edit| edit.0.start);
    has_proposal.then(|| spliced(&port.source[place.clone()], edits))
}
