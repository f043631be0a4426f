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

    /// Returns the sentence's position among the document's sentences.
    pub fn index(self) -> usize {
        self.index
    }

    /// Returns the sentence's text, without formatting such as emphasis and line wrapping.
    pub fn text(self) -> &'a str {
        &self.data.text[widen(&self.record().text)]
    }

    /// The text as bytes. Cheaper than [`text`](Self::text), which checks character boundaries.
    pub(crate) fn bytes(self) -> &'a [u8] {
        &self.data.text.as_bytes()[widen(&self.record().text)]
    }

    /// Returns the sentence's byte range in the source, including markup such as `**` at its start and end.
    pub fn span(self) -> Range<usize> {
        widen(&self.record().span)
    }

    /// Returns the number of the line on which the sentence starts. The first line is 1.
    pub fn line(self) -> usize {
        self.data.line_at(self.span().start)
    }

    /// Whether the sentence is from a paragraph or a list item, and not from code, a heading, a table or a comment.
    pub fn is_prose(self) -> bool {
        (self.container().medium, self.role()) == (Medium::Prose, Role::Body)
    }

    /// The kind of block that the sentence is in: prose, code, a heading, a quote and so on.
    pub(crate) fn container(self) -> Container {
        self.record().container
    }

    /// Returns what the sentence is part of: ordinary text, a heading, a table row, a front matter field and so on.
    pub(crate) fn role(self) -> Role {
        self.container().role
    }

    /// Returns the innermost block that holds the sentence.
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

    /// Returns what separates this line of code from the text above: how many blank lines, and whether it
    /// starts a new code block right after another one.
    pub(crate) fn code_break(self) -> CodeBreak {
        let own = self.record().code_break;
        let follows_code = || {
            self.data.records[..self.index]
                .last()
                .is_some_and(|it| it.container.medium == Medium::Code)
        };
        CodeBreak { is_new_block: own.is_new_block && follows_code(), ..own }
    }

    /// Whether the sentence is in a front matter field, a footnote or a link definition. Moving those
    /// changes nothing.
    pub(crate) fn is_unordered(self) -> bool {
        self.block().node().is_unordered
    }

    /// Counts the list items, admonitions (such as `!!! note`) and footnotes around the sentence.
    pub(crate) fn depth(self) -> u8 {
        self.block().depth()
    }

    /// Whether the sentence is the first of a list item, an admonition (such as `!!! note`) or a footnote.
    pub(crate) fn opens_item(self) -> bool {
        let mut opened = self.block().outward().take_while(|it| it.sentences().start == self.index);
        self.depth() > 0 && opened.any(|block| block.kind().is_item())
    }

    /// Whether the sentence starts a list item, a heading, a table row, a field or the like. Starting a
    /// plain paragraph or a code block does not count.
    pub(crate) fn starts_item_or_titled_block(self) -> bool {
        self.opens_item() || self.starts_block() && !matches!(self.role(), Role::Body | Role::Label)
    }

    /// The sentence as it is typed in the file, with its markup.
    pub(crate) fn source(self) -> &'a str {
        self.data.source.get(self.span()).unwrap_or_default()
    }

    /// If the sentence opens its paragraph or item with a bold term, such as `**On Linux:**` or `**Linux** —`, returns
    /// the term.
    pub(crate) fn bold_term(self) -> Option<&'a str> {
        let mark = ["**", "__"].into_iter().find(|mark| self.source().starts_with(mark))?;
        let (term, rest) = self.source()[mark.len()..].split_once(mark)?;
        let is_term = term.ends_with(':') || rest.trim_start().starts_with([':', '-', '–', '—']);
        (is_term && self.is_prose() && self.starts_block()).then(|| term.trim_end_matches(':'))
    }

    /// Whether the sentence starts a label that serves as a heading: a short paragraph like `**Avoid**`, which is all
    /// bold, is in no list, and does not end in a full stop or a `!`.
    pub(crate) fn is_bold_label(self) -> bool {
        const MAX_LABEL_BYTES: usize = 200;
        let typed = self.data.source.get(self.block().span()).unwrap_or_default().trim();
        let inside = typed.strip_prefix("**").and_then(|it| it.strip_suffix("**"));
        self.starts_block()
            && self.block().kind() == BlockKind::Paragraph
            && self.depth() == 0
            && typed.len() <= MAX_LABEL_BYTES
            && inside.is_some_and(|it| !it.contains("**") && !it.ends_with(['.', '!', '。']))
    }

    /// Whether the sentence is prose that ends in a colon, and so is the parent of a list, table or
    /// code below it.
    pub(crate) fn is_lead_in(self) -> bool {
        self.is_prose() && parents::ends_in_colon(self.text())
    }

    /// Returns the first sentence of the innermost list item, footnote, table row or front matter field
    /// that holds this sentence. The result may be `self`.
    pub(crate) fn item(self) -> Option<Self> {
        let is_item = |block: &Block<'_>| {
            block.kind().is_item() || matches!(block.kind(), BlockKind::Row | BlockKind::Field)
        };
        // Stop once outside all list items and footnotes: no block further out can match.
        let item = self
            .block()
            .outward()
            .take_while(|block| block.depth() > 0 || is_item(block))
            .find(is_item)
            .filter(|_| self.block().kind() != BlockKind::Control)?;
        let first = Self { index: item.sentences().start, ..self };
        // Return `None` in two cases. The first sentence of an admonition such as `!!! note` is only its title. And in
        // `- - Stir.`, the first sentence belongs to the nested item, so the outer item has none of its own.
        (item.kind() != BlockKind::Admonition && first.depth() == item.depth()).then_some(first)
    }

    /// Whether the sentence is the first of its paragraph, heading, table row or other block. Also true for
    /// every line of code, and for the first sentence inside or after an HTML comment.
    pub(crate) fn starts_block(self) -> bool {
        let medium = self.container().medium;
        self.index == self.block().sentences().start
            || medium == Medium::Code
            || medium != self.data.records[self.index - 1].container.medium
    }

    /// Returns the sentence that governs this one. The parent is one of these:
    ///
    /// - the first sentence of the heading above
    /// - the first sentence of the enclosing list item, admonition, table row or front matter field
    /// - a table's header
    /// - a lead-in, which ends in a colon and introduces a list, a table or code
    pub fn parent(self) -> Option<Self> {
        let index = self.record().parent.checked_sub(1)? as usize;
        Some(Self { index, ..self })
    }

    /// Returns the previous sentence of the document, or `None` for the first.
    pub(crate) fn previous(self) -> Option<Self> {
        Some(Self { index: self.index.checked_sub(1)?, ..self })
    }

    /// The sentence's parent, grandparent and so on, from the inside out.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |parent| parent.parent())
    }

    /// Finds the section that this sentence is in, and returns the first sentence of its heading.
    pub(crate) fn heading(self) -> Option<Self> {
        let section =
            self.block().outward().find(|it| matches!(it.kind(), BlockKind::Section(_)))?;
        Some(Self { index: section.sentences().start, ..self })
    }

    /// Iterates over the sentence's code spans, link destinations, tags and other inline markup. Yields the
    /// kind of each, and its range in [`text`](Self::text).
    pub(crate) fn marks(self) -> impl Iterator<Item = (MarkKind, Range<usize>)> + 'a {
        let own = widen(&self.record().text);
        let within = move |at: u32| (at as usize).min(own.end) - own.start;
        let marks = self.data.marks[widen(&self.record().marks)].iter();
        marks.map(move |mark| (mark.kind, within(mark.text.start)..within(mark.text.end)))
    }

    /// Iterates over the sentence's code spans, link destinations, tags and other inline markup, as kind and text.
    pub(crate) fn marked(self) -> impl Iterator<Item = (MarkKind, &'a str)> {
        let marks = self.data.marks[widen(&self.record().marks)].iter();
        marks.map(move |mark| (mark.kind, &self.data.text[widen(&mark.text)]))
    }

    /// Iterates over the sentence's markup that has an effect, such as links and tags. Plain code spans are
    /// left out.
    pub(crate) fn live(self) -> impl Iterator<Item = (MarkKind, &'a str)> {
        self.marked().filter(|(kind, _)| kind.is_live())
    }

    /// Whether two sentences with the same text have the same live markup.
    pub(crate) fn has_markup_of(self, other: Self) -> bool {
        let has_none = self.record().marks.is_empty() && other.record().marks.is_empty();
        has_none || self.live().eq(other.live())
    }

    /// Whether both sentences have the same text and the same [`Container`]: kind of block, quote depth and so on.
    pub(crate) fn is_same(self, other: Self) -> bool {
        self.container() == other.container() && self.bytes() == other.bytes()
    }

    /// Returns the sentence's text for display, with `~~`, `<!-- -->` or `> ` added if it is struck
    /// through, in a comment or quoted.
    pub(crate) fn shown(self) -> Cow<'a, str> {
        self.container().show(Cow::Borrowed(self.text()))
    }
}

impl std::fmt::Debug for Sentence<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {:?}", self.line(), self.shown())
    }
}
