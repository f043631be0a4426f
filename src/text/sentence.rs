//! The unit of every count.

use std::borrow::Cow;
use std::ops::Range;

use super::Document;

/// What kind of text a sentence is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Medium {
    /// Anything a reader sees that is not a code block.
    #[default]
    Prose,
    /// A line or the label of a code block.
    Code,
    /// Text inside `<!--` and `-->`.
    Comment,
    /// A field at the top of the file.
    FrontMatter,
}

/// What surrounds a sentence. The same text in another container is drift.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Container {
    /// Prose, code, a comment or front matter.
    pub medium: Medium,
    /// How many block quotes are around it.
    pub quotes: u8,
    /// Whether any of it is struck out.
    pub struck: bool,
}

/// The kind of block that a sentence comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// A paragraph, a list item, a code line, a comment.
    Body,
    /// A heading of this level.
    Heading(u8),
    /// A table row.
    Row,
    /// A front matter field.
    Field,
    /// The language of a code fence.
    Label,
    /// A link definition that no link uses.
    Definition,
}

/// A stretch of a sentence that is not plain prose.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MarkKind {
    /// A code span.
    Code,
    /// The `](destination "title")` of a link or an image.
    Target,
    /// An HTML, JSX or prompt tag.
    Tag,
}

#[derive(Debug, Clone)]
pub(super) struct Mark {
    pub kind: MarkKind,
    pub text: Range<u32>,
}

/// How a document stores a sentence: small, as a manual has millions.
#[derive(Debug, Clone)]
pub(super) struct Record {
    pub text: Range<u32>,
    pub span: Range<u32>,
    /// One more than the parent's index; zero at the top.
    pub parent: u32,
    pub container: Container,
    pub role: Role,
    pub depth: u8,
    pub leads: bool,
    pub starts_block: bool,
}

pub(super) fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// The limits on size and expansion keep every offset far below `u32::MAX`.
pub(super) fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
}

/// One sentence of a [`Document`].
#[derive(Clone, Copy)]
pub struct Sentence<'a> {
    pub(super) document: &'a Document,
    pub(super) index: usize,
}

impl<'a> Sentence<'a> {
    fn record(self) -> &'a Record {
        &self.document.records[self.index]
    }

    /// Its position among the document's sentences.
    pub fn index(self) -> usize {
        self.index
    }

    /// Its words and signs, with formatting taken out.
    pub fn text(self) -> &'a str {
        &self.document.text[widen(&self.record().text)]
    }

    /// Its bytes in [`Document::source`], with the inline markup that opens and closes it.
    pub fn span(self) -> Range<usize> {
        widen(&self.record().span)
    }

    /// The line it starts on, from 1.
    pub fn line(self) -> usize {
        self.document.line_at(self.span().start)
    }

    /// What surrounds it.
    pub fn container(self) -> Container {
        self.record().container
    }

    /// The kind of block it comes from.
    pub fn role(self) -> Role {
        self.record().role
    }

    /// How many list items are around it.
    pub fn depth(self) -> u8 {
        self.record().depth
    }

    /// Whether it is the first sentence of a heading, a list item or a field.
    pub fn leads(self) -> bool {
        self.record().leads
    }

    /// Whether it is the first sentence of its paragraph, row or line.
    pub fn starts_block(self) -> bool {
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
    pub fn marks(self) -> impl Iterator<Item = (MarkKind, Range<usize>)> + 'a {
        let own = widen(&self.record().text);
        let marks = &self.document.marks;
        let first = marks.partition_point(|mark| mark.text.end as usize <= own.start);
        let all = marks[first..].iter().map(|mark| (mark.kind, widen(&mark.text)));
        all.take_while(move |(_, range)| range.start < own.end).map(move |(kind, range)| {
            (kind, range.start.max(own.start) - own.start..range.end.min(own.end) - own.start)
        })
    }

    /// Whether the two differ by formatting at most.
    pub fn is_same(self, other: Self) -> bool {
        self.container() == other.container() && self.text() == other.text()
    }

    /// Its text, showing whether it is struck out, commented out or quoted.
    pub fn shown(self) -> Cow<'a, str> {
        self.container().show(Cow::Borrowed(self.text()))
    }
}

impl Container {
    /// Puts the container's marks around `text`.
    pub fn show(self, mut text: Cow<'_, str>) -> Cow<'_, str> {
        if self.struck && !text.contains("~~") {
            text = format!("~~{text}~~").into();
        }
        if self.medium == Medium::Comment {
            text = format!("<!-- {text} -->").into();
        }
        if self.quotes > 0 {
            text = format!("{}{text}", "> ".repeat(self.quotes.into())).into();
        }
        text
    }
}

impl std::fmt::Debug for Sentence<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {:?}", self.line(), self.shown())
    }
}
