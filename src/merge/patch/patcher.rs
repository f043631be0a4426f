//! Tries splices until the text is as intended.

use super::hunk::{self, Hunk, Splice};
use super::layout::Layouts;
use super::splice;
use super::verify::{self, Rigour};
use crate::merge::versions::Merge;
use crate::text::{LoadedFile, headline_block};

/// Each try splits the file again. After this many bytes of that, what is left is a conflict.
const BUDGET: usize = 1 << 30;

/// Splits a text as the port file would be split.
pub type Split<'a> = dyn Fn(&str) -> Option<LoadedFile> + 'a;

/// A colon put into a value that has no quotes is the right sentence, and is not valid YAML.
pub fn breaks_front_matter(result: &LoadedFile, sources: &[&LoadedFile]) -> bool {
    let is_valid = |file: &LoadedFile| file.document().has_valid_front_matter();
    !is_valid(result) && sources.iter().copied().all(is_valid)
}

pub struct Patcher<'a> {
    pub merge: &'a Merge<'a>,
    pub layouts: &'a Layouts<'a>,
    pub text: &'a str,
    pub split: &'a Split<'a>,
    pub chosen: Vec<(Hunk, Vec<Splice>)>,
    pub spent: usize,
}

impl Patcher<'_> {
    /// Chooses splices for the hunks, and returns the changes for which there are none.
    pub fn solve(&mut self, hunks: &[Hunk]) -> Vec<usize> {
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

    pub fn result(&self) -> Option<(String, LoadedFile)> {
        let text = splice::apply(
            self.text,
            self.chosen.iter().flat_map(|(_, splices)| splices).collect(),
        )?;
        let keeps_block = !headline_block::is_in(self.text) || headline_block::is_in(&text);
        let file = (self.split)(&text).filter(|_| keeps_block)?;
        (!breaks_front_matter(&file, &[self.merge.port, self.merge.new])).then_some((text, file))
    }

    /// The hunks before the `settled`th have passed already, at whatever rigour.
    pub fn is_intended(&self, file: &LoadedFile, settled: usize, rigour: Rigour) -> bool {
        let rigour = |nth: usize| if nth < settled { Rigour::BreaksAside } else { rigour };
        let hunks = self.chosen.iter().enumerate().map(|(nth, (hunk, _))| (hunk, rigour(nth)));
        verify::is_intended(file.document(), hunks.collect(), self.merge, self.layouts)
    }
}
