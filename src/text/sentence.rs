//! The unit of every count.

use std::borrow::Cow;
use std::ops::Range;

use super::record::{Container, MarkKind, Medium, Record, Role, Sentences, widen};

/// One sentence of a [`Document`](super::Document).
#[derive(Clone, Copy)]
pub struct Sentence<'a> {
    pub(super) all: &'a Sentences,
    pub(super) index: usize,
}

impl<'a> Sentence<'a> {
    fn record(self) -> &'a Record {
        &self.all.records[self.index]
    }

    /// Its position among the document's sentences.
    pub fn index(self) -> usize {
        self.index
    }

    /// Its words and signs, with formatting taken out.
    pub fn text(self) -> &'a str {
        &self.all.text[widen(&self.record().text)]
    }

    /// Its bytes in the source, with the inline markup that opens and closes it.
    pub fn span(self) -> Range<usize> {
        widen(&self.record().span)
    }

    /// The line it starts on, from 1.
    pub fn line(self) -> usize {
        self.all.line_at(self.span().start)
    }

    /// Whether it is from a paragraph or a list item: not code, a heading, a row or a comment.
    pub fn is_prose(self) -> bool {
        (self.container().medium, self.role()) == (Medium::Prose, Role::Body)
    }

    /// What surrounds it.
    pub(crate) fn container(self) -> Container {
        self.record().container
    }

    /// The kind of block it comes from.
    pub(crate) fn role(self) -> Role {
        self.record().role
    }

    /// How many list items are around it.
    pub(crate) fn depth(self) -> u8 {
        self.record().depth
    }

    /// Whether it is the first sentence of a heading, a list item or a field.
    pub(crate) fn leads(self) -> bool {
        self.record().leads
    }

    /// Whether it is the first sentence of its paragraph, row or line.
    pub(crate) fn starts_block(self) -> bool {
        self.record().starts_block
    }

    /// The first sentence of the heading, list item or field that it comes under.
    pub fn parent(self) -> Option<Self> {
        let index = self.record().parent.checked_sub(1)? as usize;
        Some(Self { index, ..self })
    }

    /// Its parent, and that one's, up to the top.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |parent| parent.parent())
    }

    /// Its code spans, link targets and tags, as ranges of [`text`](Self::text).
    pub(crate) fn marks(self) -> impl Iterator<Item = (MarkKind, Range<usize>)> + 'a {
        let own = widen(&self.record().text);
        let marks = &self.all.marks;
        let first = marks.partition_point(|mark| mark.text.end as usize <= own.start);
        let all = marks[first..].iter().map(|mark| (mark.kind, widen(&mark.text)));
        all.take_while(move |(_, range)| range.start < own.end).map(move |(kind, range)| {
            (kind, range.start.max(own.start) - own.start..range.end.min(own.end) - own.start)
        })
    }

    /// Whether the two differ by formatting at most.
    pub(crate) fn is_same(self, other: Self) -> bool {
        self.container() == other.container() && self.text() == other.text()
    }

    /// Its text, showing whether it is struck out, commented out or quoted.
    pub(crate) fn shown(self) -> Cow<'a, str> {
        self.container().show(Cow::Borrowed(self.text()))
    }
}

impl std::fmt::Debug for Sentence<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {:?}", self.line(), self.shown())
    }
}
