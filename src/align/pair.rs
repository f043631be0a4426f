//! A pair: sentences of upstream, and the port's version of them.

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
    /// The sentences in the port file, which is another file if `placement` is [`Placement::Elsewhere`].
    pub port: Run,
    /// `None` when the two differ by formatting at most.
    pub similarity: Option<Similarity>,
    /// Whether the port has moved the sentences, and if so, where to.
    pub placement: Placement,
}

/// Where the port has a pair.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// In order, under the same parent.
    Kept,
    /// In the same file, but out of order or under another parent.
    Moved,
    /// In another port file. The number is the index of that file's `FilePair`.
    Elsewhere(u32),
}
