//! A problem that the checker found in a merge result.

use crate::merge::cause::Cause;
use crate::text::Sentence;

/// One of the texts that the checker reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Text {
    New,
    Port,
    Result,
}

/// A byte offset in one of the checker's texts.
pub type Position = (Text, usize);

#[derive(Debug, Clone)]
pub struct Violation {
    pub cause: Cause,
    /// The sentence or the name that the violation is about.
    pub subject: String,
    /// The byte offset of the problem in the result.
    pub at: usize,
    /// The positions of the edits that caused the problem, and so must be held back.
    pub culprits: Vec<Position>,
    /// Positions that are involved but not to blame. If one is a conflict already, the culprits join that conflict.
    pub related: Vec<Position>,
}

impl Violation {
    /// A violation at `sentence` of the result, with no culprits yet.
    pub fn of(cause: Cause, sentence: Sentence<'_>) -> Self {
        Self::at(cause, sentence.text(), sentence.span().start)
    }

    pub fn at(cause: Cause, subject: &str, at: usize) -> Self {
        Self { cause, subject: subject.to_owned(), at, culprits: Vec::new(), related: Vec::new() }
    }

    pub fn blaming<'a>(mut self, text: Text, all: impl IntoIterator<Item = Sentence<'a>>) -> Self {
        self.culprits.extend(all.into_iter().map(|it| (text, it.span().start)));
        self
    }

    pub fn relating<'a>(mut self, text: Text, all: impl IntoIterator<Item = Sentence<'a>>) -> Self {
        self.related.extend(all.into_iter().map(|it| (text, it.span().start)));
        self
    }

    /// Whether the file would be broken, so that even the user's answer to a conflict cannot override this.
    pub fn is_final(&self) -> bool {
        self.cause == Cause::NotWhole
    }
}
