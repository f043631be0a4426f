//! How the sentences of a file are stored.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::nodes::Node;
pub use super::offsets::{narrow, widen};

/// A line at the margin, after a blank one, at which no block is open and no item starts. How the source from one seam
/// to the next is split depends on nothing outside that stretch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Checkpoint {
    /// Where it is in the source, the text, the records, the marks and the blocks.
    pub source: usize,
    pub text: usize,
    pub record: usize,
    pub mark: usize,
    pub node: usize,
}

/// The sentences of one file, as flat lists.
#[derive(Debug, Default)]
pub struct DocumentData {
    /// The Markdown, with LF line ends and no byte order mark.
    pub source: String,
    /// The texts of all sentences, one after another.
    pub text: String,
    pub records: Vec<Record>,
    pub marks: Vec<Mark>,
    pub nodes: Vec<Node>,
    /// The last is the end of the body. There are none if definitions tie the stretches together.
    pub checkpoints: Vec<Checkpoint>,
    /// Where each YAML field starts and ends whose sentences depend on its bytes alone.
    pub fields: Vec<[Checkpoint; 2]>,
    /// How many lines end before each [`STRIDE`] of the source. Only a file with a finding is asked.
    pub newlines: OnceLock<Vec<u32>>,
}

/// Counting the line ends in so many bytes takes a few instructions, and their count fits a byte.
const STRIDE: usize = 128;

impl DocumentData {
    /// The line of a byte of the source, from 1.
    pub fn line_at(&self, offset: usize) -> usize {
        let count = |bytes: &[u8]| bytes.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>();
        let (source, offset) = (self.source.as_bytes(), offset.min(self.source.len()));
        let newlines = self.newlines.get_or_init(|| {
            let mut sum = 0;
            let sums = source.as_chunks::<STRIDE>().0.iter().map(|stride| {
                sum += u32::from(count(stride));
                sum
            });
            std::iter::once(0).chain(sums).collect()
        });
        let rest = &source[offset - offset % STRIDE..offset];
        1 + newlines[offset / STRIDE] as usize + usize::from(count(rest))
    }
}

/// What kind of text a sentence is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Medium {
    /// Anything a reader sees that is not a code block.
    Prose,
    /// A line or the label of a code block.
    Code,
    /// Text inside `<!--` and `-->`.
    Comment,
    /// A field at the top of the file.
    FrontMatter,
}

/// The kind of block that a sentence comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// A paragraph, a list item, a code line, a comment.
    Body,
    Heading,
    /// The first row of a table.
    Header,
    /// Any other row.
    Row,
    /// A front matter field.
    Field(Syntax),
    /// The language of a code fence.
    Label,
    /// The line that opens an alert, an admonition or a tab, such as `!!! note "Backups"`.
    Title,
    /// A line for a site generator, such as `:::tip` or `{% endif %}`.
    Directive,
    /// A link definition that no link uses.
    Definition,
}

/// How a parser reads a front matter field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Syntax {
    Yaml,
    Toml,
    /// Valid, but its text holds more than its value: a comment, an alias, a tag or a tab.
    Annotated,
    /// A strict parser refuses it.
    Invalid,
}

/// What surrounds a sentence. The same text in another container is drift.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Container {
    pub medium: Medium,
    pub role: Role,
    /// How many block quotes are around it.
    pub quotes: u8,
    /// How many of the list items around it have no text of their own, as in `- - Stir.`
    pub hollow_items: u8,
    pub unrendered: Option<Unrendered>,
    /// Whether any of it is struck out.
    pub struck: bool,
}

/// Why a renderer does not show a sentence as what it seems to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Unrendered {
    /// It has a link, or is more than a paragraph, in an HTML block, and so is shown as it is typed.
    InHtml,
    /// Its paragraph holds one end of an element, which MDX refuses.
    HalfElement,
    /// It is a generator's line that a plain renderer takes into the block next to it.
    Touching,
    /// It is a tag of a statement that holds a heading. These are the levels of the nearest
    /// headings, or zero; they decide what is under what once the statement is skipped or repeated.
    BetweenHeadings { above: u8, below: u8 },
}

/// What parts a line of code, an attribute list or the edge of a statement from the line before.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct CodeBreak {
    pub blank_lines: u16,
    /// Whether the line starts a code block of its own, right after another.
    pub is_new_block: bool,
}

/// A stretch of a sentence that is not plain prose.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MarkKind {
    /// A code span.
    Code,
    /// The `](destination "title")` of a link or an image.
    Target,
    /// An HTML, JSX or prompt tag.
    Tag,
    /// `$x$` or `$$x$$`.
    Math,
    /// The `[^1]` of a footnote.
    Footnote,
    /// The `[x]` of a task.
    TaskBox,
    /// A code span that is run: by an agent's host after a `!`, or by Quarto.
    Command,
    /// `@docs/rules.md` outside code, for which an agent's host reads in that file.
    Import,
    /// What a site generator acts on: `{{ name }}`, `{% if a %}`, `{: .lead }`, an import of MDX.
    Template,
    /// The spaces at the end of a line of code. They lie after its text, and not in it.
    Margin,
}

impl MarkKind {
    /// Whether the same characters would do something else as plain text. Backticks around words
    /// are formatting; an escape that switches a link off is not.
    pub fn is_live(self) -> bool {
        self != Self::Code
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mark {
    pub kind: MarkKind,
    pub text: Range<u32>,
}

/// How a document stores a sentence: small, as a manual has millions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    pub text: Range<u32>,
    pub span: Range<u32>,
    /// Its marks, among all.
    pub marks: Range<u32>,
    /// One more than the parent's index; zero at the top.
    pub parent: u32,
    pub container: Container,
    pub code_break: CodeBreak,
    /// The innermost block that holds it.
    pub block: u32,
}

impl Container {
    /// Puts the container's marks around `text`.
    pub fn show(self, mut text: Cow<'_, str>) -> Cow<'_, str> {
        // Text that only looks like a quote or a comment must not pass for one.
        if self.medium == Medium::Prose && (text.starts_with("> ") || text.starts_with("<!-- ")) {
            text = format!("\\{text}").into();
        }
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
