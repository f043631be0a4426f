//! Sentences that stand for each other.

use std::ops::Range;

use super::similarity::Similarity;

/// Neighbouring sentences of one document: one, unless they were split or merged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Run {
    pub(super) start: u32,
    pub(super) end: u32,
}

impl Run {
    pub(super) fn one(index: usize) -> Self {
        (index..index + 1).into()
    }

    /// The index of its first sentence.
    pub fn start(self) -> usize {
        self.start as usize
    }

    /// The index after its last sentence.
    pub fn end(self) -> usize {
        self.end as usize
    }

    /// The indices of its sentences.
    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }
}

impl From<Range<usize>> for Run {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

/// Upstream sentences and the port sentences that stand for them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pair {
    /// In the upstream file.
    pub upstream: Run,
    /// In the port file of the same pair of files, unless the placement names another.
    pub port: Run,
    /// `None` when the two differ by formatting at most.
    pub similarity: Option<Similarity>,
    /// Whether it is where upstream has it.
    pub placement: Placement,
}

/// Where the port has a pair.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// In order, under the same parent.
    Kept,
    /// In the same file, but out of order or under another parent.
    Moved,
    /// In the port file of the pair of files with this index.
    Elsewhere(u32),
}
