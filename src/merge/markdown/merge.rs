//! The merge of one Markdown file, from regions to a text that has passed the guard.

use std::ops::Range;

use super::draft::Draft;
use super::gaps;
use super::growth;
use super::guard::Guard;
use super::harm;
use super::pieces::Pieces;
use super::region::{self, Region, holding};
use super::standing;
use super::steps;
use super::versions::Versions;
use crate::formats::decisions::Reason;
use crate::merge::change::Standing;
use crate::merge::reasons::Reasons;
use crate::model::{File, spliced};
use crate::text::{LoadedFile, Loader, Sentence, headline_block};

/// Each check splits the file again. After this many bytes of that, all of it is left to a person.
const BUDGET: usize = 256 << 20;

/// A fault is looked for in this many of the nearest edits.
const SUSPECTS: usize = 24;

const UNSAFE: &str = "it cannot be written into the port's text without changing more";

pub struct Merge<'a> {
    pub versions: &'a Versions<'a>,
    pub regions: Vec<Region>,
    /// The port's path, by which its text is split.
    path: &'a str,
    loader: &'a Loader,
}

/// A merged text that reads as it was meant to.
pub struct Merged {
    pub text: String,
    /// The bytes of each part of the draft.
    pub spans: Vec<Range<usize>>,
    /// The indices of the sentences of each part.
    pub sentences: Vec<Vec<usize>>,
}

impl<'a> Merge<'a> {
    pub fn new(
        versions: &'a Versions<'a>,
        reasons: &Reasons<'_>,
        path: &'a str,
        loader: &'a Loader,
    ) -> Self {
        let mut regions = region::cut(versions);
        standing::judge(&mut regions, versions, reasons);
        harm::block_all(&mut regions, versions);
        let mut merge = Self { versions, regions, path, loader };
        merge.spread_from(|region| region.standing.is_conflict());
        merge
    }

    /// Skips these regions, and all that cannot stand without them.
    pub fn decline(&mut self, regions: Vec<usize>, reason: &Reason) {
        self.hold(regions, &Standing::Skipped(reason.clone()));
    }

    /// Skips what stands under a skipped sentence.
    pub fn spread_skips(&mut self) {
        self.spread_from(|region| !region.is_ready());
    }

    fn spread_from(&mut self, is_held: fn(&Region) -> bool) {
        let held = (0..self.regions.len()).filter(|&nth| is_held(&self.regions[nth])).collect();
        growth::spread(&mut self.regions, held, self.versions);
    }

    fn hold(&mut self, mut held: Vec<usize>, standing: &Standing) {
        held.retain(|&nth| {
            self.regions[nth].is_ready() || self.regions[nth].standing.is_conflict()
        });
        held.iter().for_each(|&nth| self.regions[nth].standing = standing.clone());
        growth::spread(&mut self.regions, held, self.versions);
    }

    /// Writes the ready regions. Those that would come out wrong become conflicts.
    pub fn finish(&mut self) -> Merged {
        let mut tries =
            BUDGET / (self.versions.port.source.len() + self.versions.new.source.len() + 1);
        let mut result = self.attempt();
        loop {
            let fault = match result {
                Ok(merged) => return merged,
                Err(fault) => fault,
            };
            // First without the port's markup, if that is all it has of its own there.
            let suspects = self.suspects(fault.region).into_iter().take(SUSPECTS).map(Some);
            let (regions, remedies) = (self.regions.clone(), std::iter::once(None).chain(suspects));
            let mended = remedies.take(tries).find_map(|suspect| {
                tries -= 1;
                match suspect {
                    Some(run) => {
                        self.hold(self.with_blocks(run).collect(), &Standing::blocked(UNSAFE));
                    }
                    None => self.take_as_typed(self.with_blocks(fault.region..fault.region + 1)),
                }
                let next = self.attempt();
                if next.as_ref().is_err_and(|next| *next <= fault) {
                    self.regions.clone_from(&regions);
                    return None;
                }
                Some(next)
            });
            let Some(next) = mended else { return self.give_up() };
            result = next;
        }
    }

    /// `run`, with the rest of the paragraphs that it starts and ends in.
    fn with_blocks(&self, run: Range<usize>) -> Range<usize> {
        let (Versions { old, new, .. }, regions) = (self.versions, &self.regions);
        let ends = [run.start, run.end - 1].into_iter().filter_map(|nth| regions.get(nth));
        let blocks = ends.map(|it| match it.new.clone().next() {
            Some(at) => holding(regions, |it| &it.new, &new.block(at)),
            None => holding(regions, |it| &it.old, &old.block(it.old.start)),
        });
        let all = blocks.fold(run, |all, block| all.start.min(block.start)..all.end.max(block.end));
        all.start..all.end.min(regions.len())
    }

    fn take_as_typed(&mut self, run: Range<usize>) {
        for region in self.regions[run].iter_mut().filter(|it| it.is_plain && it.twin.is_none()) {
            region.text = region.upstreams_text(self.versions);
        }
    }

    /// Leaves the port's text as it is.
    fn give_up(&mut self) -> Merged {
        let ready = (0..self.regions.len()).filter(|&nth| self.regions[nth].is_ready());
        self.hold(ready.collect(), &Standing::blocked(UNSAFE));
        let (port, draft) = (&self.versions.port, Draft::new(&self.regions, self.versions));
        let runs = draft.parts.iter().map(|part| part.port.clone());
        Merged {
            text: port.source.to_owned(),
            spans: runs.clone().map(|run| port.span(run)).collect(),
            sentences: runs.map(|run| port.sentences(run).map(Sentence::index).collect()).collect(),
        }
    }

    /// The runs of ready regions that change a byte, the nearest to the region `near` first.
    fn suspects(&self, near: usize) -> Vec<Range<usize>> {
        let Versions { old, new, .. } = self.versions;
        let writes = |it: &Region| {
            it.is_ready()
                && (it.is_retyped(self.versions)
                    || old.between(it.old.start) != new.between(it.new.start))
        };
        let mut runs = region::runs(&self.regions, writes);
        runs.sort_by_key(|run| near.abs_diff(near.clamp(run.start, run.end - 1)));
        // The one region is tried before the run that it is in.
        let alone = self.regions.get(near).is_some_and(|it| writes(it) && !it.is_one_sided());
        alone.then_some(near..near + 1).into_iter().chain(runs).collect()
    }

    fn attempt(&self) -> Result<Merged, Misreading> {
        let (Versions { new, port, .. }, draft) =
            (self.versions, Draft::new(&self.regions, self.versions));
        let (text, spans) = gaps::typed(&draft.parts, self.versions);
        let fault = |nth: usize| {
            let before = || draft.parts.iter().take(nth + 1).rev();
            let region = before().find_map(|part| part.region).unwrap_or(0);
            Misreading {
                region,
                own_pieces: before().take_while(|part| part.region.is_none()).count(),
            }
        };
        let file = self.split(&text).ok_or(fault(0))?;
        let merged = Pieces::new(file.document(), &text);
        let guard = Guard {
            versions: self.versions,
            regions: &self.regions,
            parts: &draft.parts,
            merged: &merged,
        };
        let found = guard.check(&spans).map_err(fault)?;
        let sentences =
            found.into_iter().map(|run| merged.sentences(run).map(Sentence::index).collect());
        let numbers = steps::renumbered(&merged, &[new, port]);
        let mut shifts = vec![0];
        for (range, text) in &numbers {
            shifts.push(shifts[shifts.len() - 1] + text.len() as isize - range.len() as isize);
        }
        let shifted = |at: usize| {
            at.saturating_add_signed(shifts[numbers.partition_point(|edit| edit.0.end <= at)])
        };
        let spans = spans.iter().map(|span| shifted(span.start)..shifted(span.end)).collect();
        Ok(Merged { sentences: sentences.collect(), spans, text: spliced(&text, numbers) })
    }

    fn split(&self, text: &str) -> Option<LoadedFile> {
        let keeps_block =
            !headline_block::is_in(self.versions.port.source) || headline_block::is_in(text);
        if keeps_block { self.loader.load(&File::new(self.path, text).ok()?).ok() } else { None }
    }
}

/// How far a text came out right: up to this region, and so many of the port's own pieces after it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Misreading {
    region: usize,
    own_pieces: usize,
}
