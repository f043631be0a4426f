//! How the sentences of a file are stored.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

/// The sentences of one file, as flat lists.
#[derive(Debug, Default)]
pub struct Sentences {
    /// The Markdown, with LF line ends and no byte order mark.
    pub source: String,
    /// The texts of all sentences, one after another.
    pub text: String,
    pub records: Vec<Record>,
    pub marks: Vec<Mark>,
    /// Where each line of the source ends. Most files have no finding, and are never asked.
    pub newlines: OnceLock<Vec<u32>>,
}

impl Sentences {
    /// The line of a byte of the source, from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        let newlines = self.newlines.get_or_init(|| {
            memchr::memchr_iter(b'\n', self.source.as_bytes()).map(|at| at as u32).collect()
        });
        1 + newlines.partition_point(|&at| (at as usize) < offset)
    }
}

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
pub struct Mark {
    pub kind: MarkKind,
    pub text: Range<u32>,
}

/// How a document stores a sentence: small, as a manual has millions.
#[derive(Debug, Clone)]
pub struct Record {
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

pub fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// The limits on size and expansion keep every offset far below `u32::MAX`.
pub fn narrow(range: Range<usize>) -> Range<u32> {
    range.start as u32..range.end as u32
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
