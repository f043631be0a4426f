//! Describes a problem that was found by checking the result of a merge.

use crate::merge::cause::Cause;
use crate::text::Sentence;

/// Says which version of a file a position refers to: the new upstream, the port or the result of the merge.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Text {
    New,
    Port,
    Result,
}

/// A byte offset in the new upstream, the port or the result of the merge.
pub type Position = (Text, usize);

#[derive(Debug, Clone)]
pub struct Violation {
    pub cause: Cause,
    /// What the problem is about: the text of a sentence, or a name such as a link label or a variable.
    pub subject: String,
    /// The byte offset of the problem in the merged text.
    pub at: usize,
    /// The positions of the edits that caused the problem. The merge turns those edits into conflicts.
    pub culprits: Vec<Position>,
    /// Positions of text that is involved in the problem but did not cause it. If such text is in a conflict already,
    /// the edits that caused the problem become part of that conflict.
    pub related: Vec<Position>,
}

impl Violation {
    /// Creates a violation at `sentence` of the merged text, without yet saying which edits caused it.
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

    /// Whether the problem is a broken block, such as code with a missing fence. The user cannot override such a
    /// problem when resolving a conflict.
    pub fn is_final(&self) -> bool {
        self.cause == Cause::NotWhole
    }
}
