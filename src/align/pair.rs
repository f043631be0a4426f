//! Defines `Pair`, which links some sentences of upstream to the port's version of them.

use std::ops::Range;

use super::similarity::Similarity;

/// Consecutive sentences of one document. A run has one sentence, unless the port split or merged sentences.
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

/// A run of upstream sentences, and the run of port sentences that corresponds to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pair {
    /// The sentences in the upstream file.
    pub upstream: Run,
    /// The sentences in the port file. If `placement` is [`Placement::Elsewhere`], they are in the file that it names.
    pub port: Run,
    /// How alike the upstream and port sentences are. `None` when they differ by formatting at most.
    pub similarity: Option<Similarity>,
    /// Whether the port has moved the sentences, and if so, where to.
    pub placement: Placement,
}

impl Pair {
    /// Returns the same pair, `count` sentences further on in both files.
    pub(super) fn shifted(self, count: u32) -> Self {
        let shift = |run: Run| Run { start: run.start + count, end: run.end + count };
        Self { upstream: shift(self.upstream), port: shift(self.port), ..self }
    }
}

/// Where the port has put some sentences, compared with where upstream has them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// In the same order as upstream, and under the same parent.
    Kept,
    /// In the same file, but out of order or under another parent.
    Moved,
    /// In a port file that belongs to another upstream file, or to none. The number is the index of its `FilePair`.
    Elsewhere(u32),
}
