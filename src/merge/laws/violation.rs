//! A place at which a result breaks a law.

use crate::merge::cause::Cause;
use crate::text::Sentence;

/// One of the texts that the checker reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Text {
    New,
    Port,
    Result,
}

/// A byte of one of the texts.
pub type Position = (Text, usize);

#[derive(Debug, Clone)]
pub struct Violation {
    pub cause: Cause,
    /// The sentence or the name that it is about.
    pub subject: String,
    /// Where in the result it shows.
    pub at: usize,
    /// The blocks whose change is to blame.
    pub culprits: Vec<Position>,
    /// Blocks that are not to blame. If one is held back already, the two are decided together.
    pub related: Vec<Position>,
}

impl Violation {
    /// About a `sentence` of the result.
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

    /// Whether no answer may override it.
    pub fn is_final(&self) -> bool {
        self.cause == Cause::NotWhole
    }
}
