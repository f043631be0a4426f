//! Applies upstream's changes to one Markdown file of the port, and checks the result. A change that would break the
//! file becomes a conflict instead.

use std::ops::Range;

use super::draft::Part;
use super::fences::with_fences;
use super::groups::RegionGroups;
use super::region::{self, Region, holding};
use super::regroup::regrouped;
use super::segments::Segments;
use super::versions::Versions;
use super::{decide, draft, forced, gaps, steps};
use crate::merge::cause::Cause;
use crate::merge::change::{MergeDecision, State};
use crate::merge::laws::{self, Text, Violation};
use crate::merge::reasons::Reasons;
use crate::model::{File, spliced};
use crate::text::{LoadedFile, Loader, headline_block};

/// How many bytes may be parsed in all while retrying the merge of one file. Past this limit, all of upstream's
/// changes to the file become conflicts.
const MAX_REPARSED_BYTES: usize = 128 << 20;

/// When a check fails and the cause is unknown, the merge retries, leaving out one nearby edit at a time. This is the
/// limit on how many edits it tries.
const MAX_SUSPECTS: usize = 24;

/// A merge can wrongly join several pieces of text into one sentence. The repair tries a blank line before each piece
/// in turn, for at most this many pieces.
const MAX_BLANK_LINE_TRIES: usize = 3;

pub struct Merge<'a> {
    pub versions: &'a Versions<'a>,
    pub regions: Vec<Region>,
    pub groups: RegionGroups,
    /// The port's path, which decides how the merged text is parsed.
    path: &'a str,
    loader: &'a Loader,
}

/// The result of a merge: the port's text, with those of upstream's changes that could be applied.
pub struct Merged {
    pub text: String,
    /// The byte range of each piece that `text` was joined from. A piece is a region, or a segment added by the port.
    pub spans: Vec<Range<usize>>,
    /// For each range in `spans`, the index of its region, or `None` for text that only the port has.
    pub regions: Vec<Option<usize>>,
    pub violations: Vec<Violation>,
}

/// How far a merged text gets before it fails a check. This tells whether a retry did better.
///
/// The fields compare in order, and greater is better.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Progress {
    /// Whether the failed check is one that the user may overrule when resolving a conflict.
    can_be_overridden: bool,
    /// The index of the last region at or before the position where the check failed.
    region: usize,
    /// The number of segments that the port added between `region` and the failure.
    port_parts_after: usize,
}

impl Merged {
    fn part_at(&self, byte: usize) -> usize {
        self.spans.partition_point(|span| span.end <= byte).min(self.spans.len().saturating_sub(1))
    }

    /// If the merged text has a broken block, such as code with a missing fence, returns the index in `spans` of the
    /// piece where that check failed.
    fn broken_part(&self) -> Option<usize> {
        self.violations.first().filter(|it| it.is_final()).map(|it| self.part_at(it.at))
    }

    /// Returns how far into the text the first failed check is, or `None` if all checks passed.
    fn progress(&self) -> Option<Progress> {
        let violation = self.violations.first()?;
        let before = || self.regions.iter().take(self.part_at(violation.at) + 1).rev();
        let region = before().find_map(|it| *it).unwrap_or(0);
        Some(Progress {
            can_be_overridden: !violation.is_final(),
            region,
            port_parts_after: before().take_while(|it| it.is_none()).count(),
        })
    }
}

impl<'a> Merge<'a> {
    pub fn new(
        versions: &'a Versions<'a>,
        reasons: &Reasons<'_>,
        path: &'a str,
        loader: &'a Loader,
    ) -> Self {
        let mut regions = region::cut(versions);
        decide::decide_all(&mut regions, versions, reasons);
        Self { versions, groups: RegionGroups::new(regions.len()), regions, path, loader }
    }

    /// Finds the regions that pass `is_held`, and keeps their dependents out of the merge.
    pub fn hold_dependents_of(&mut self, is_held: fn(&Region) -> bool) {
        let held = (0..self.regions.len()).filter(|&nth| is_held(&self.regions[nth])).collect();
        self.groups.hold_dependents(&mut self.regions, held, self.versions);
    }

    /// Keeps the regions in `sets` out of the merge, along with the regions that depend on them.
    ///
    /// Each element is a list of region indices and the decision to give those regions, such as a conflict.
    pub fn hold_each(&mut self, sets: Vec<(Vec<usize>, MergeDecision)>) {
        let mut all = Vec::new();
        for (mut held, decision) in sets {
            held.retain(|&nth| match self.regions[nth].decision.state() {
                State::Ready | State::Conflict => true,
                State::Taken => decision.is_conflict() && self.regions[nth].kind.is_some(),
                State::Skipped => false,
            });
            for &nth in &held {
                let own = &mut self.regions[nth].decision;
                if !(own.is_conflict() && decision.is_conflict()) {
                    *own = decision.clone();
                }
                self.groups.join(held[0], nth);
            }
            all.extend(held);
        }
        self.groups.hold_dependents(&mut self.regions, all, self.versions);
        self.groups.hold_empty_containers(&mut self.regions, self.versions);
    }

    /// Gives `decision` to every region that was going to be applied.
    pub fn hold_all(&mut self, decision: &MergeDecision) {
        let ready = (0..self.regions.len()).filter(|&nth| self.regions[nth].is_ready());
        self.hold(ready.collect(), decision);
    }

    fn hold(&mut self, held: Vec<usize>, decision: &MergeDecision) {
        self.hold_each(vec![(held, decision.clone())]);
    }

    /// Returns the port's text with upstream's changes applied. A change that makes the result fail a check becomes a
    /// conflict, and the text is merged again without that change.
    pub fn finish(&mut self) -> Merged {
        self.hold_dependents_of(|region| region.decision.is_conflict());
        self.groups.hold_empty_containers(&mut self.regions, self.versions);
        let mut tries = self.most_tries();
        let mut merged = self.attempt();
        while let Some(violation) = merged.violations.first() {
            let decision = MergeDecision::breaking(violation.cause, &violation.subject);
            let next = match tries.checked_sub(1) {
                Some(left) if self.hold_culprits(&merged) => {
                    tries = left;
                    Some(self.attempt())
                }
                _ => self.try_suspects(&merged, &decision, &mut tries),
            };
            merged = match next {
                Some(next) => next,
                None => self.give_up(&decision),
            };
        }
        self.groups.hold_converted_paragraphs(&mut self.regions, self.versions);
        merged
    }

    /// How often the merge of this file may be retried.
    fn most_tries(&self) -> usize {
        let Versions { new, port, .. } = self.versions;
        MAX_REPARSED_BYTES / (port.source.len() + new.source.len() + 1)
    }

    /// Makes conflicts of the regions that caused the failed checks of `merged`.
    ///
    /// Returns false if none of those regions was being applied, in which case a retry would not help.
    fn hold_culprits(&mut self, merged: &Merged) -> bool {
        let Versions { new, port, .. } = self.versions;
        let owners = region::owners(&self.regions, self.versions);
        let region_at = |regions: &[Region], &(text, byte): &(Text, usize)| match text {
            Text::Result => *merged.regions.get(merged.part_at(byte))?,
            Text::Port => *owners.get(port.at_byte(byte))?,
            Text::New => {
                let segment = new.at_byte(byte);
                holding(regions, |it| &it.new, &(segment..segment + 1)).next()
            }
        };
        let mut has_held = false;
        let mut holds = Vec::new();
        for Violation { cause, subject, culprits, related, .. } in &merged.violations {
            let regions = &self.regions;
            let is_held = |nth: &usize| regions[*nth].decision.is_conflict();
            let blamed = culprits.iter().filter_map(|it| region_at(regions, it));
            let blamed = blamed.filter(|nth| is_held(nth) || regions[*nth].writes(self.versions));
            let related = related.iter().filter_map(|it| region_at(regions, it)).filter(is_held);
            let held = Vec::from_iter(blamed.chain(related));
            has_held |= !held.iter().all(is_held);
            holds.push((held, MergeDecision::breaking(*cause, subject)));
        }
        self.hold_each(holds);
        has_held
    }

    /// Retries the merge in several ways, and returns the first result that is better than `merged`. A better result
    /// passes the checks, or at least fails later in the text.
    ///
    /// The first retry uses upstream's formatting in the failing paragraph, for the sentences that the port has not
    /// reworded. Each further retry leaves out one nearby edit. That edit's decision is set to `decision`.
    fn try_suspects(
        &mut self,
        merged: &Merged,
        decision: &MergeDecision,
        tries: &mut usize,
    ) -> Option<Merged> {
        let progress = merged.progress()?;
        let near = progress.region;
        let suspects = self.suspects(near).into_iter().take(MAX_SUSPECTS).map(Some);
        let before = (self.regions.clone(), self.groups.clone());
        std::iter::once(None).chain(suspects).take(*tries).find_map(|suspect| {
            *tries -= 1;
            match suspect {
                Some(run) => self.hold(self.with_blocks(run).collect(), decision),
                None => self.use_upstream_text(near, Region::has_same_words),
            }
            let next = self.attempt();
            if next.progress().is_some_and(|next| next <= progress) {
                (self.regions, self.groups) = before.clone();
                return None;
            }
            Some(next)
        })
    }

    /// Returns the merged text without making new conflicts, for when the user has asked for upstream's side.
    ///
    /// The result may still fail checks.
    pub fn finish_forced(&mut self) -> Merged {
        let mut set_apart = Vec::new();
        let mut merged = self.attempt_forced(&set_apart);
        for _ in 0..self.most_tries() / (MAX_BLANK_LINE_TRIES + 2) + 1 {
            let Some(broken) = merged.broken_part() else { break };
            let before = self.regions.clone();
            let Some(next) = self.repaired(&merged, broken, &mut set_apart) else {
                self.regions = before;
                break;
            };
            merged = next;
        }
        merged
    }

    /// Tries to repair a block of `merged` that parses wrongly. Returns `None` if no repair helps. `broken` is the
    /// index in `merged.spans` of the text where the check failed.
    ///
    /// The repairs are tried from the smallest change to the largest:
    ///
    /// 1. Use upstream's formatting in that paragraph, and remove any `**` that has no partner.
    /// 2. If some text is parsed as continuing the block above, put a blank line before it, and record its index in
    ///    `set_apart`.
    /// 3. Also use upstream's wording in the sentences that upstream edited.
    fn repaired(
        &mut self,
        merged: &Merged,
        broken: usize,
        set_apart: &mut Vec<usize>,
    ) -> Option<Merged> {
        let near = merged.progress()?.region;
        let versions = self.versions;
        let is_better = |next: &Merged| next.broken_part().is_none_or(|it| it > broken);
        for nth in self.with_blocks(near..near + 1) {
            forced::take_formatting(&mut self.regions[nth], versions);
        }
        self.use_upstream_text(near, Region::has_same_words);
        for nth in self.with_blocks(near..near + 1) {
            forced::remove_half_emphasis(&mut self.regions[nth], versions);
        }
        let next = self.attempt_forced(set_apart);
        if is_better(&next) {
            return Some(next);
        }
        for part in (broken..merged.spans.len()).take(MAX_BLANK_LINE_TRIES) {
            set_apart.push(part);
            let next = self.attempt_forced(set_apart);
            if is_better(&next) {
                return Some(next);
            }
            set_apart.pop();
        }
        self.use_upstream_text(near, |it| it.has_changed_source(versions));
        Some(self.attempt_forced(set_apart)).filter(is_better)
    }

    /// Widens `run`, a range of region indices, to cover the whole of the paragraphs that it starts and ends in.
    fn with_blocks(&self, run: Range<usize>) -> Range<usize> {
        let Versions { old, new, .. } = self.versions;
        let regions = &self.regions;
        let ends = [run.start, run.end - 1].into_iter().filter_map(|nth| regions.get(nth));
        let blocks = ends.map(|it| match it.new.clone().next() {
            Some(at) => holding(regions, |it| &it.new, &new.block(at)),
            None => holding(regions, |it| &it.old, &old.block(it.old.start)),
        });
        let all = blocks.fold(run, |all, block| all.start.min(block.start)..all.end.max(block.end));
        all.start..all.end.min(regions.len())
    }

    /// Switches one paragraph to upstream's text: the paragraph around `regions[nth]`. Only the regions that pass
    /// `wanted` are switched.
    fn use_upstream_text(&mut self, nth: usize, wanted: impl Fn(&Region) -> bool) {
        let run = self.with_blocks(nth..nth + 1);
        for region in self.regions[run].iter_mut().filter(|it| wanted(it)) {
            region.text = region.upstreams_text(self.versions);
        }
    }

    /// Holds every change back with `decision`, and returns the port's text unchanged.
    fn give_up(&mut self, decision: &MergeDecision) -> Merged {
        self.hold_all(decision);
        let port = &self.versions.port;
        let parts = draft::parts(&self.regions, self.versions);
        Merged {
            text: port.source.to_owned(),
            spans: parts.iter().map(|part| port.span(part.port.clone())).collect(),
            regions: parts.iter().map(|part| part.region).collect(),
            violations: Vec::new(),
        }
    }

    /// Returns the edits that may have caused a failed check at `regions[near]`, nearest first.
    ///
    /// An edit is a range of adjacent regions in which the merge applies upstream's changes.
    fn suspects(&self, near: usize) -> Vec<Range<usize>> {
        let writes = |it: &Region| it.writes(self.versions);
        let mut runs = region::runs(&self.regions, writes);
        runs.sort_by_key(|run| near.abs_diff(near.clamp(run.start, run.end - 1)));
        // Try `regions[near]` by itself first. Then try it together with its changed neighbours.
        let alone =
            self.regions.get(near).is_some_and(|it| writes(it) && !it.only_adds_or_removes());
        alone.then_some(near..near + 1).into_iter().chain(runs).collect()
    }

    /// Builds the merged text from the regions' current decisions, renumbers its lists, and checks it.
    fn attempt(&self) -> Merged {
        self.join_and_check(&draft::parts(&self.regions, self.versions))
    }

    /// Like `attempt`, but keeps each block in one piece, and puts a blank line before each part whose index is in
    /// `set_apart`.
    fn attempt_forced(&self, set_apart: &[usize]) -> Merged {
        let parts = regrouped(&draft::parts(&self.regions, self.versions), self.versions);
        let mut parts = with_fences(&parts, self.versions);
        let Versions { new, port, .. } = self.versions;
        for &nth in set_apart {
            // Never put the blank line between two lines of code, because that would change the code.
            let is_code =
                |part: &Part<'_>| match (part.new.clone().next(), part.port.clone().next()) {
                    (Some(at), _) => new.code(at).is_some() && new.sentence(at).is_some(),
                    (None, at) => {
                        at.is_some_and(|at| port.code(at).is_some() && port.sentence(at).is_some())
                    }
                };
            parts[nth].is_set_apart =
                nth == 0 || !(is_code(&parts[nth - 1]) && is_code(&parts[nth]));
        }
        self.join_and_check(&parts)
    }

    fn join_and_check(&self, parts: &[Part<'_>]) -> Merged {
        let Versions { old, new, port, .. } = self.versions;
        let (mut text, mut spans) = gaps::join(parts, [old, new, port]);
        let (numbers, violations) = self.check(&mut text, None);
        steps::shift(&mut spans, &numbers);
        Merged { text, spans, regions: parts.iter().map(|part| part.region).collect(), violations }
    }

    /// Renumbers the ordered lists in `text`, then checks `text`. Returns the renumbering edits and the failed
    /// checks.
    ///
    /// `by_hand` is the byte range that the user typed, whose words need not come from either side.
    pub fn check(
        &self,
        text: &mut String,
        by_hand: Option<Range<usize>>,
    ) -> (Vec<(Range<usize>, String)>, Vec<Violation>) {
        let Versions { new, port, .. } = self.versions;
        let mut file = self.split(text);
        let unnumbered = file.as_ref().filter(|_| text != new.source && text != port.source);
        let numbers = unnumbered
            .map(|it| steps::renumbered(&Segments::new(it.document(), text), &[new, port]));
        let numbers = numbers.unwrap_or_default();
        let mut by_hand = [by_hand.unwrap_or_default()];
        if !numbers.is_empty() {
            steps::shift(&mut by_hand, &numbers);
            *text = spliced(text, numbers.iter().cloned());
            file = self.split(text);
        }
        let violations = match file {
            Some(file) => laws::check(&self.versions.sources(), &file, &by_hand[0]),
            None => vec![Violation::at(Cause::NotWhole, self.path, 0)],
        };
        (numbers, violations)
    }

    fn split(&self, text: &str) -> Option<LoadedFile> {
        let keeps_block =
            !headline_block::is_in(self.versions.port.source) || headline_block::is_in(text);
        let like = self.versions.sources().old_to_new.port.as_ref();
        self.loader
            .load_reusing(&File::new(self.path, text).ok()?, like)
            .ok()
            .filter(|_| keeps_block)
    }
}
