//! Decides what happens to upstream's change in each region: it is applied, is already in the port, is skipped, or is
//! a conflict. Dependencies between regions are handled later, in `groups`.

mod added;

use std::ops::Range;

use foldhash::HashSet;

use super::region::{self, Region};
use super::surroundings::Surroundings;
use super::versions::Versions;
use super::{own_code, words};
use crate::formats::decisions::Reason;
use crate::merge::cause::Cause;
use crate::merge::change::{ChangeKind, MergeDecision};
use crate::merge::reasons::Reasons;
use crate::text::Sentence;

/// Stands in for a region index in `Decider::owners`. It marks a segment of the port that has been matched directly
/// to the new upstream, so that no other region can use that segment.
const CLAIMED: usize = usize::MAX;

struct Decider<'a> {
    versions: &'a Versions<'a>,
    reasons: &'a Reasons<'a>,
    /// For each segment of the port, the index of its region.
    owners: Vec<Option<usize>>,
    /// For each segment of the new upstream, the port's recorded reason for leaving that text out, if there is one.
    refused: Vec<Option<Reason>>,
    /// For each segment of the new upstream, whether the merge inserts it as new text.
    inserted: Vec<bool>,
    /// The markup lines, such as link definitions, that the port has and the old upstream lacks.
    own_lines: Vec<&'a str>,
}

/// Sets each region's `decision` (such as apply, skip or conflict) and the `text` to write for it.
pub fn decide_all(regions: &mut [Region], versions: &Versions<'_>, reasons: &Reasons<'_>) {
    let owners = region::owners(regions, versions);
    let refused = vec![None; versions.new.len()];
    let inserted = vec![false; versions.new.len()];
    let known = HashSet::from_iter(versions.old.markup_lines());
    let own_lines = versions.port.markup_lines().filter(|line| !known.contains(line)).collect();
    let mut decider = Decider { versions, reasons, owners, refused, inserted, own_lines };
    decider.unpair_taken_replacements(regions);
    for nth in 0..regions.len() {
        match regions[nth].move_partner {
            _ if regions[nth].old.is_empty() => {}
            Some(move_partner) => decider.moved(regions, nth, move_partner),
            None if regions[nth].new.is_empty() => decider.removed(&mut regions[nth]),
            None => decider.changed(&mut regions[nth], nth),
        }
    }
    for run in regions.chunk_by_mut(|a, b| is_added(a) == is_added(b)) {
        let after = run[run.len() - 1].new.end;
        run.iter_mut().filter(|region| is_added(region)).for_each(|it| decider.added(it, after));
    }
    decider.among_rewritten(regions);
    own_code::hold_unsafe_edits(regions, versions);
}

fn is_added(region: &Region) -> bool {
    region.old.is_empty() && region.move_partner.is_none()
}

impl<'a> Decider<'a> {
    /// Unpairs the port's sentences that only look like rewordings.
    ///
    /// Say that upstream removed sentence A and added B, and the port already has B. The port's B may have been paired
    /// with A, as a rewording. This undoes that pair.
    fn unpair_taken_replacements(&mut self, regions: &mut [Region]) {
        let added = Vec::from_iter(regions.iter().filter(|it| is_added(it)).map(|it| it.new.start));
        for pair in added.into_iter().filter_map(|at| self.versions.new_to_port.of(at)) {
            if let Some(owner) = self.owners[pair.to.start].map(|nth| &mut regions[nth])
                && (pair.is_plain
                    && !owner.is_plain
                    && owner.new.is_empty()
                    && owner.move_partner.is_none())
            {
                self.owners[std::mem::take(&mut owner.port)].fill(None);
            }
        }
    }

    fn reason(&self, old: &Range<usize>) -> Option<Reason> {
        self.versions.old.sentences(old.clone()).find_map(|it| self.reasons.of(it.index()))
    }

    fn rewritten(&self, old: &Range<usize>) -> MergeDecision {
        MergeDecision::conflict(Cause::Rewritten, self.reason(old))
    }

    /// Turns an added sentence into a conflict if the port has rewritten most of the text around it.
    fn among_rewritten(&self, regions: &mut [Region]) {
        let Versions { new, rewrites, .. } = self.versions;
        let is_rewritten = |it: &Region| !it.port_rewrite.is_empty() && !it.old.is_empty();
        let mut nearest = regions.iter().find(|it| is_rewritten(it)).map(|it| it.old.clone());
        if nearest.is_none() && !rewrites.is_replaced {
            return;
        }
        let mut last = None::<Surroundings>;
        for nth in 0..regions.len() {
            let region = &regions[nth];
            if is_rewritten(region) {
                nearest = Some(region.old.clone());
            }
            let at = region.new.start;
            let sentence = new.sentence(at).filter(|_| is_added(region) && region.is_ready());
            let Some(sentence) = sentence else { continue };
            last.take_if(|it| !it.block.contains(&at));
            let around =
                last.get_or_insert_with(|| Surroundings::of(sentence, regions, self.versions));
            if around.holds_back(sentence) || !region.port_rewrite.is_empty() {
                regions[nth].decision = self.rewritten(&nearest.clone().unwrap_or_default());
            }
        }
    }

    /// Looks in the port for the upstream text `new`, ignoring formatting and renames, and returns the port's segments.
    /// A match does not count if it belongs to a region other than `regions[nth]`.
    fn already_in_port(&self, new: &Range<usize>, nth: Option<usize>) -> Option<Range<usize>> {
        let port = self.versions.new_to_port.plain_run(new.clone())?;
        self.owners[port.clone()].iter().all(|it| it.is_none() || *it == nth).then_some(port)
    }

    fn claim(&mut self, region: &mut Region, port: Range<usize>, decision: MergeDecision) {
        let pairs = self.versions.new_to_port.within(region.new.clone());
        region.is_in_order = pairs.iter().all(|pair| pair.is_in_order);
        self.owners[port.clone()].fill(Some(CLAIMED));
        region.port = port;
        region.decision = decision;
    }

    fn changed(&mut self, region: &mut Region, nth: usize) {
        let is_reworded = region.kind == Some(ChangeKind::Changed);
        match self.already_in_port(&region.new, Some(nth)) {
            Some(port) if is_reworded && !region.is_plain => {
                self.claim(region, port, MergeDecision::Taken);
            }
            _ if !region.port_rewrite.is_empty() => {
                region.kind = region.kind.filter(|_| is_reworded);
                region.decision = match self.reason(&region.old) {
                    _ if !is_reworded => MergeDecision::Taken,
                    Some(reason) if self.follows_definition(region) => {
                        MergeDecision::Skipped(reason)
                    }
                    reason => MergeDecision::conflict(Cause::Rewritten, reason),
                };
            }
            _ if is_reworded
                && region.port.is_empty()
                && self.versions.rewrites.is_doubtful(region.old.clone()) =>
            {
                region.decision = self.rewritten(&region.old);
            }
            _ if region.port.is_empty() => {
                let reason = self.reason(&region.old);
                self.refused[region.new.clone()].fill(reason.clone());
                region.kind = region.kind.filter(|&kind| kind != ChangeKind::Moved);
                region.decision = if is_reworded {
                    MergeDecision::dropped(reason)
                } else {
                    reason.map_or(MergeDecision::Taken, MergeDecision::Skipped)
                };
            }
            // Upstream has joined two sentences, and the port has other text between them.
            _ if region.new.len() < region.old.len() && !region.is_whole_in_port(self.versions) => {
                region.kind = Some(ChangeKind::Changed);
                region.decision =
                    MergeDecision::conflict(Cause::BothChanged, self.reason(&region.old));
            }
            _ => self.write(region, region.new.clone()),
        }
    }

    /// Whether upstream left the region's source alone, and changed only a link definition that the region uses, such
    /// as `[docs]: /guide`.
    ///
    /// The definition is merged separately, so such a region needs no edit. Returns false if the port has written the
    /// old URL in its own text, because the merge would not update that copy.
    fn follows_definition(&self, region: &Region) -> bool {
        let Versions { old, new, port, .. } = self.versions;
        let [before, after] = [(old, &region.old), (new, &region.new)]
            .map(|(all, run)| Vec::from_iter(all.sentences(run.clone())));
        let containers = |all: &[Sentence<'_>]| Vec::from_iter(all.iter().map(|it| it.container()));
        let addresses =
            |all: &[Sentence<'a>]| Vec::from_iter(all.iter().flat_map(|it| it.addresses()));
        let kept = addresses(&after);
        let typed = port.source_text(region.port_rewrite.clone());
        let stays = |address: &&str| {
            typed.contains(address) || self.own_lines.iter().any(|line| line.contains(address))
        };
        !region.has_changed_source(self.versions)
            && containers(&before) == containers(&after)
            && !addresses(&before).iter().filter(|it| !kept.contains(it)).any(stays)
    }

    /// Combines upstream's new text (`new`) with the port's edits, word by word, and stores the result in
    /// `region.text`. If the edits cannot be combined, the region becomes a conflict.
    fn write(&self, region: &mut Region, new: Range<usize>) {
        let Versions { old, port, old_to_new, renamer, .. } = self.versions;
        let typed = port.source_text(region.port.clone());
        // Upstream turned prose into code, where the port's line wrapping and markup would become literal text.
        let is_recast = old.code(region.old.start).is_none()
            && self.versions.new.code(new.start).is_some()
            && typed != old.source_text(region.old.clone());
        let is_same = old_to_new.plain_run(region.old.clone()) == Some(new.clone());
        if old.source_text(region.old.clone()) == self.versions.new.source_text(new.clone())
            && !is_recast
        {
            // The source is unchanged, but a link in it has a new URL if upstream edited the link's definition.
            if old.text(region.old.clone()) != self.versions.new.text(new)
                && !region.is_plain
                && typed == old.source_text(region.old.clone())
            {
                region.decision =
                    MergeDecision::conflict(Cause::BothChanged, self.reason(&region.old));
            }
            // Upstream left the words alone, so keep the port's words. Upstream may still have changed the block around
            // them, say by adding a `>` to make a quote. In that case, set `is_merged_by_word`, so that the port's
            // reason for its wording is kept too.
            region.is_merged_by_word =
                !is_same && !region.is_plain && self.reason(&region.old).is_some();
            return region.text = typed.to_owned();
        }
        let old_text = old.text(region.old.clone());
        let new_text = self.versions.new.text(new.clone());
        let own = port.text(region.port.clone());
        let sentence_usage = renamer.sentence_usage(old, region.old.clone(), &own);
        let from = renamer.renamed_source(old, region.old.clone(), &sentence_usage);
        let to = renamer.renamed_source(&self.versions.new, new.clone(), &sentence_usage);
        let sides = [&*from, &*to, typed];
        let merged = if is_recast {
            if region.is_plain { Ok(to) } else { Err(Cause::BothChanged) }
        } else if is_same {
            // Upstream changed only formatting. Where that clashes with an edit of the port, keep the port's text. A
            // code fence or a table's `|---|` line always takes upstream's text.
            let is_delimiter = old.sentence(region.old.start).is_none()
                && old.delimited_block(region.old.start).is_some();
            Ok(if is_delimiter {
                to.clone()
            } else {
                words::merged(sides, false).unwrap_or_else(|| typed.to_owned())
            })
        } else if from == to {
            // Upstream only replaced one term with another, and the port renames both to the same word.
            Ok(typed.to_owned())
        } else if renamer.loses_a_rename([&old_text, &new_text], &sentence_usage) {
            Err(Cause::RenamedWord)
        } else if region.is_plain {
            Ok(words::merged(sides, true).unwrap_or_else(|| to.clone()))
        } else {
            region.proposal =
                words::merged(sides, false).filter(|_| region.is_whole_in_port(self.versions));
            region
                .proposal
                .take_if(|_| self.may_blend(region.old.clone(), region.port.clone()))
                .ok_or(Cause::BothChanged)
        };
        match merged {
            Ok(text) => {
                region.text = text;
                region.is_merged_by_word = !region.is_plain && !is_same;
            }
            Err(cause) => {
                region.decision = MergeDecision::conflict(cause, self.reason(&region.old));
            }
        }
    }

    /// Whether the port's edit may be combined with upstream's edit without asking the user. The port's edit must have
    /// a reason. It must also change only markup or names, such as product names and file names.
    ///
    /// Other edits are unsafe. Take "Wait 5 more seconds": one side writes "500", and the other writes "minutes".
    /// Combining the two would silently give "Wait 500 more minutes".
    fn may_blend(&self, old: Range<usize>, port: Range<usize>) -> bool {
        let has_reason = self.reason(&old).is_some();
        has_reason
            && words::replaces_only_names((&self.versions.old, old), (&self.versions.port, port))
    }

    fn removed(&self, region: &mut Region) {
        region.decision = match region {
            Region { is_plain: true, .. } => MergeDecision::Ready,
            _ if !region.port_rewrite.is_empty() => self.rewritten(&region.old),
            Region { port, .. } if Range::is_empty(port) => MergeDecision::Taken,
            _ => MergeDecision::conflict(Cause::BothChanged, self.reason(&region.old)),
        };
    }

    /// Decides whether the port can follow upstream in moving text from the region `from` to the region `to`.
    ///
    /// Both regions get the same decision. If the port has reworded the text, the port's wording is what moves.
    fn moved(&mut self, regions: &mut [Region], from: usize, to: usize) {
        let Ok([source, target]) = regions.get_disjoint_mut([from, to]) else { return };
        let pairs_with_port = self.versions.new_to_port.within(target.new.clone());
        if !source.port_rewrite.is_empty() {
            source.decision = if source.kind.is_some() {
                self.rewritten(&source.old)
            } else {
                MergeDecision::Taken
            };
        } else if source.port.is_empty() {
            let reason = self.reason(&source.old);
            self.refused[target.new.clone()].fill(reason.clone());
            source.decision = MergeDecision::dropped(reason);
        } else if source.is_in_order {
            self.write(source, target.new.clone());
            target.text = source.text.clone();
            target.is_merged_by_word = source.is_merged_by_word;
        } else if pairs_with_port
            .iter()
            .any(|pair| pair.is_in_order && pair.is_plain && pair.to == source.port)
        {
            target.port = std::mem::take(&mut source.port);
            source.decision = MergeDecision::Taken;
        } else {
            source.decision = MergeDecision::conflict(Cause::BothMoved, None);
        }
        target.decision = source.decision.clone();
    }
}
