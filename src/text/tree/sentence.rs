//! A sentence of a document: the unit that is compared and counted.

use std::borrow::Cow;
use std::ops::Range;

use super::block::Block;
use super::nodes::BlockKind;
use super::parents;
use super::record::{CodeBreak, Container, DocumentData, MarkKind, Medium, Record, Role, widen};

/// One sentence of a [`Document`](crate::text::Document).
#[derive(Clone, Copy)]
pub struct Sentence<'a> {
    pub(in crate::text) data: &'a DocumentData,
    pub(in crate::text) index: usize,
}

impl<'a> Sentence<'a> {
    fn record(self) -> &'a Record {
        &self.data.records[self.index]
    }

    /// Its position among the document's sentences.
    pub fn index(self) -> usize {
        self.index
    }

    /// Its words and signs, with formatting taken out.
    pub fn text(self) -> &'a str {
        &self.data.text[widen(&self.record().text)]
    }

    /// The text as bytes. Cheaper than [`text`](Self::text), which checks character boundaries.
    pub(crate) fn bytes(self) -> &'a [u8] {
        &self.data.text.as_bytes()[widen(&self.record().text)]
    }

    /// Its bytes in the source, with the inline markup that opens and closes it.
    pub fn span(self) -> Range<usize> {
        widen(&self.record().span)
    }

    /// The line it starts on, from 1.
    pub fn line(self) -> usize {
        self.data.line_at(self.span().start)
    }

    /// Whether it is from a paragraph or a list item: not code, a heading, a row or a comment.
    pub fn is_prose(self) -> bool {
        (self.container().medium, self.role()) == (Medium::Prose, Role::Body)
    }

    /// The kind of block that the sentence is in: prose, code, a heading, a quote and so on.
    pub(crate) fn container(self) -> Container {
        self.record().container
    }

    /// The kind of block it comes from.
    pub(crate) fn role(self) -> Role {
        self.container().role
    }

    /// The innermost block that holds it.
    pub fn block(self) -> Block<'a> {
        Block { data: self.data, index: self.record().block as usize }
    }

    /// The heading level, from 1 to 6, if the sentence is part of a heading. Otherwise 0.
    pub(crate) fn level(self) -> u8 {
        match self.block().parent().map(Block::kind) {
            Some(BlockKind::Section(level)) if self.role() == Role::Heading => level,
            _ => 0,
        }
    }

    /// The gap above a line of code: its blank lines, and whether it starts a new block right after another.
    pub(crate) fn code_break(self) -> CodeBreak {
        let own = self.record().code_break;
        let follows_code = || {
            self.data.records[..self.index]
                .last()
                .is_some_and(|it| it.container.medium == Medium::Code)
        };
        CodeBreak { is_new_block: own.is_new_block && follows_code(), ..own }
    }

    /// Whether it is in a field, a footnote or a link definition, which may stand in any order.
    pub(crate) fn is_unordered(self) -> bool {
        self.block().node().is_unordered
    }

    /// How many list items, admonitions and footnotes are around it.
    pub(crate) fn depth(self) -> u8 {
        self.block().depth()
    }

    /// Whether it is the first sentence of a list item, an admonition or a footnote.
    pub(crate) fn opens_item(self) -> bool {
        let mut opened = self.block().outward().take_while(|it| it.sentences().start == self.index);
        self.depth() > 0 && opened.any(|block| block.kind().is_item())
    }

    /// Whether the sentence is the first of a list item, or of a block other than a paragraph or code.
    pub(crate) fn starts_item_or_titled_block(self) -> bool {
        self.opens_item() || self.starts_block() && !matches!(self.role(), Role::Body | Role::Label)
    }

    /// Whether the sentence is prose that ends in a colon, and so is the parent of a list, table or
    /// code below it.
    pub(crate) fn is_lead_in(self) -> bool {
        self.is_prose() && parents::ends_in_colon(self.text())
    }

    /// The first sentence of the list item, table row or field directly around this one. May be `self`.
    pub(crate) fn item(self) -> Option<Self> {
        let is_item = |block: &Block<'_>| {
            block.kind().is_item() || matches!(block.kind(), BlockKind::Row | BlockKind::Field)
        };
        // Stop at depth 0: only sections lie further out.
        let item = self
            .block()
            .outward()
            .take_while(|block| block.depth() > 0 || is_item(block))
            .find(is_item)
            .filter(|_| self.block().kind() != BlockKind::Control)?;
        let first = Self { index: item.sentences().start, ..self };
        // An admonition's first sentence is its title, and an item that starts with a nested item has
        // no sentence of its own. Neither counts.
        (item.kind() != BlockKind::Admonition && first.depth() == item.depth()).then_some(first)
    }

    /// Whether the sentence is the first of its paragraph or row, a line of code, or the first inside
    /// or after a comment.
    pub(crate) fn starts_block(self) -> bool {
        let medium = self.container().medium;
        self.index == self.block().sentences().start
            || medium == Medium::Code
            || medium != self.data.records[self.index - 1].container.medium
    }

    /// The sentence that this one belongs under: the first sentence of its heading, list item,
    /// admonition, row or field; the header of its table; or the lead-in of its list, table or code.
    pub fn parent(self) -> Option<Self> {
        let index = self.record().parent.checked_sub(1)? as usize;
        Some(Self { index, ..self })
    }

    /// The sentence before it.
    pub(crate) fn previous(self) -> Option<Self> {
        Some(Self { index: self.index.checked_sub(1)?, ..self })
    }

    /// The sentence's parent, grandparent and so on, from the inside out.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |parent| parent.parent())
    }

    /// The first sentence of the heading of this sentence's section.
    pub(crate) fn heading(self) -> Option<Self> {
        let section =
            self.block().outward().find(|it| matches!(it.kind(), BlockKind::Section(_)))?;
        Some(Self { index: section.sentences().start, ..self })
    }

    /// Its code spans, link targets, tags and the like, as ranges of [`text`](Self::text).
    pub(crate) fn marks(self) -> impl Iterator<Item = (MarkKind, Range<usize>)> + 'a {
        let own = widen(&self.record().text);
        let within = move |at: u32| (at as usize).min(own.end) - own.start;
        let marks = self.data.marks[widen(&self.record().marks)].iter();
        marks.map(move |mark| (mark.kind, within(mark.text.start)..within(mark.text.end)))
    }

    /// The sentence's code spans, link targets, tags and other marks, each with its text.
    pub(crate) fn marked(self) -> impl Iterator<Item = (MarkKind, &'a str)> {
        let marks = self.data.marks[widen(&self.record().marks)].iter();
        marks.map(move |mark| (mark.kind, &self.data.text[widen(&mark.text)]))
    }

    /// The marks that have an effect, such as links and tags: all except plain code spans.
    pub(crate) fn live(self) -> impl Iterator<Item = (MarkKind, &'a str)> {
        self.marked().filter(|(kind, _)| kind.is_live())
    }

    /// Whether two sentences with the same text have the same live markup.
    pub(crate) fn has_markup_of(self, other: Self) -> bool {
        let has_none = self.record().marks.is_empty() && other.record().marks.is_empty();
        has_none || self.live().eq(other.live())
    }

    /// Whether the two have the same text in the same container.
    pub(crate) fn is_same(self, other: Self) -> bool {
        self.container() == other.container() && self.bytes() == other.bytes()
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
