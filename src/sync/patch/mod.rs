//! Writes ready changes into the port's own Markdown.
//!
//! No model of Markdown says where a bullet, a fence or a bar must go. Instead each change has a
//! few candidate splices, least intrusive first, and one counts only if the result splits into
//! exactly the intended sentences.

mod hunk;
mod layout;
mod renames;
mod splice;
mod tidy;
mod verify;
mod words;

use std::collections::BTreeSet;

use hunk::Hunk;
use layout::Layouts;
use renames::in_source;
use splice::Splice;
use verify::Rigour;

use super::sentences::{Merge, links};
use crate::align::{Renames, align_files};
use crate::text::with_line_ends_of;
use crate::{File, readme_block};

/// Each try splits the file again. After this many bytes of that, what is left is a conflict.
const BUDGET: usize = 1 << 30;

/// Splits a text as the port file would be split.
pub type Split<'a> = dyn Fn(&str) -> Option<File> + 'a;

pub struct Patched {
    pub text: String,
    /// The changes that could not be made.
    pub failed: BTreeSet<usize>,
}

/// `text` is the port file with its own line ends. `takes_all` says that every change is wanted.
pub fn apply(
    merge: &Merge<'_>,
    is_wanted: impl Fn(usize) -> bool,
    takes_all: bool,
    text: &str,
    split: &Split<'_>,
) -> Patched {
    let layouts = Layouts::new(merge);
    let mut patcher =
        Patcher { merge, layouts: &layouts, text, split, chosen: Vec::new(), spent: 0 };
    let mut failed = BTreeSet::new();
    // A move is two hunks, and neither may stay without the other; so a failure starts all over.
    let steps = loop {
        let steps: Vec<_> = merge
            .steps
            .iter()
            .filter(|step| is_wanted(step.change) && !failed.contains(&step.change))
            .collect();
        match patcher.solve(&hunk::hunks(&steps, merge, &layouts)) {
            unsolved if unsolved.is_empty() => break steps,
            unsolved => failed.extend(unsolved),
        }
    };
    let patched =
        if steps.is_empty() { Some(text.to_owned()) } else { tidy::finish(&mut patcher, &steps) };
    let patched = patched.unwrap_or_else(|| {
        failed.extend(steps.iter().map(|step| step.change));
        text.to_owned()
    });
    // A port with not one byte of its own loses nothing by taking the new file whole.
    let old = merge.old.document().source();
    let is_copy = [old, &in_source(&merge.renames, old)].contains(&merge.port.document().source());
    if takes_all
        && is_copy
        && !split(&patched).is_some_and(|port| carries_all(merge.new, &port, &merge.renames))
    {
        let new = merge.new.document().source();
        let whole = renamed(new, merge.new, &merge.renames).unwrap_or_else(|| new.to_owned());
        return Patched { text: with_line_ends_of(text, &whole), failed: BTreeSet::new() };
    }
    Patched { text: patched, failed }
}

/// The text of `file` with the renames made, if they change it and leave its sentences whole.
pub fn renamed(text: &str, file: &File, renames: &Renames<'_>) -> Option<String> {
    let renamed = Some(in_source(renames, text)).filter(|renamed| renamed != text)?;
    let result = File::new(&file.path, &renamed).ok()?;
    (carries_all(file, &result, renames) && !breaks_front_matter(&result, &[file]))
        .then(|| renamed.into_owned())
}

/// A colon put into a value that has no quotes is the right sentence, and is not valid YAML.
fn breaks_front_matter(result: &File, sources: &[&File]) -> bool {
    let is_valid = |file: &File| file.document().has_valid_front_matter();
    !is_valid(result) && sources.iter().copied().all(is_valid)
}

/// Whether `port` would have no finding against `upstream`.
fn carries_all(upstream: &File, port: &File, renames: &Renames<'_>) -> bool {
    let rules = renames.to_rules();
    let file = align_files(upstream, port, &rules);
    file.added.is_empty()
        && links(&file, &rules)
            .iter()
            .all(|link| link.as_ref().is_some_and(|l| l.is_plain && l.is_in_order))
}

struct Patcher<'a> {
    merge: &'a Merge<'a>,
    layouts: &'a Layouts<'a>,
    text: &'a str,
    split: &'a Split<'a>,
    chosen: Vec<(Hunk, Vec<Splice>)>,
    spent: usize,
}

impl Patcher<'_> {
    /// Chooses splices for the hunks, and returns the changes for which there are none.
    fn solve(&mut self, hunks: &[Hunk]) -> Vec<usize> {
        self.chosen.clear();
        let mut unsolved = Vec::new();
        self.solve_each(hunks, &mut unsolved);
        // What cannot be done alone, as in a quoted value or a long emphasis, may be done with its block.
        for block in if unsolved.is_empty() {
            Vec::new()
        } else {
            hunk::widened(hunks, self.merge, self.layouts)
        } {
            let is_member = |hunk: &Hunk| block.holds(hunk);
            if unsolved.iter().any(is_member) {
                let members: Vec<_> =
                    self.chosen.extract_if(.., |(hunk, _)| is_member(hunk)).collect();
                if self.solve_one(&block) {
                    unsolved.retain(|hunk| !is_member(hunk));
                } else {
                    self.chosen.extend(members);
                }
            }
        }
        unsolved.into_iter().flat_map(|hunk| hunk.changes).collect()
    }

    /// The first candidate is nearly always right, so many hunks are tried at once.
    fn solve_each(&mut self, hunks: &[Hunk], unsolved: &mut Vec<Hunk>) {
        if let [hunk] = hunks {
            return unsolved.extend((!self.solve_one(hunk)).then(|| hunk.clone()));
        }
        let first = |hunk: &Hunk| {
            Some((hunk.clone(), splice::candidates(hunk, self.merge, self.layouts).next()?))
        };
        let firsts: Option<Vec<_>> = hunks.iter().map(first).collect();
        if !hunks.is_empty() && !firsts.is_some_and(|firsts| self.try_adding(firsts, Rigour::Exact))
        {
            let (before, after) = hunks.split_at(hunks.len() / 2);
            self.solve_each(before, unsolved);
            self.solve_each(after, unsolved);
        }
    }

    fn solve_one(&mut self, hunk: &Hunk) -> bool {
        [Rigour::Exact, Rigour::BreaksAside].into_iter().any(|rigour| {
            splice::candidates(hunk, self.merge, self.layouts)
                .any(|splices| self.try_adding(vec![(hunk.clone(), splices)], rigour))
        })
    }

    /// Keeps `more` if the text is then as intended.
    fn try_adding(&mut self, more: Vec<(Hunk, Vec<Splice>)>, rigour: Rigour) -> bool {
        let settled = self.chosen.len();
        self.chosen.extend(more);
        self.spent += self.text.len();
        let holds = self.spent < BUDGET
            && self.result().is_some_and(|(_, file)| self.is_intended(&file, settled, rigour));
        self.chosen.truncate(if holds { usize::MAX } else { settled });
        holds
    }

    fn result(&self) -> Option<(String, File)> {
        let text = splice::apply(
            self.text,
            self.chosen.iter().flat_map(|(_, splices)| splices).collect(),
        )?;
        let keeps_block = !readme_block::is_in(self.text) || readme_block::is_in(&text);
        let file = (self.split)(&text).filter(|_| keeps_block)?;
        (!breaks_front_matter(&file, &[self.merge.port, self.merge.new])).then_some((text, file))
    }

    /// The hunks before the `settled`th have passed already, at whatever rigour.
    fn is_intended(&self, file: &File, settled: usize, rigour: Rigour) -> bool {
        let rigour = |nth: usize| if nth < settled { Rigour::BreaksAside } else { rigour };
        let hunks = self.chosen.iter().enumerate().map(|(nth, (hunk, _))| (hunk, rigour(nth)));
        verify::is_intended(file.document(), hunks.collect(), self.merge, self.layouts)
    }
}
