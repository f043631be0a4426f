//! How the sentences of a file are stored.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::nodes::Node;
pub use super::offsets::{narrow, widen};

/// A position in the source, with the lengths of the document's arrays at that point of parsing.
///
/// The text between two checkpoints gives the same sentences in any file. So another file with that text
/// can copy the sentences instead of parsing it.
///
/// Below the front matter, checkpoints are at unindented top-level blocks that follow a blank line. Lists
/// do not count.
///
/// Each field is an index into the matching field of [`DocumentData`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Checkpoint {
    pub source: usize,
    pub text: usize,
    pub record: usize,
    pub mark: usize,
    pub node: usize,
}

/// The sentences and blocks of one file, as flat arrays.
#[derive(Debug, Default)]
pub struct DocumentData {
    /// The Markdown, with LF line ends and no byte order mark.
    pub source: String,
    /// The texts of all sentences, one after another.
    pub text: String,
    pub records: Vec<Record>,
    pub marks: Vec<Mark>,
    pub nodes: Vec<Node>,
    /// The positions at which the text below the front matter can be cut into parts that parse
    /// independently. The last is the end of the file. Empty if the text may have link definitions,
    /// footnotes or template tags, since those affect other parts.
    pub checkpoints: Vec<Checkpoint>,
    /// The start and end of each YAML front matter field whose sentences depend only on its own bytes.
    /// Another file with the same field can copy those sentences instead of parsing it.
    pub fields: Vec<[Checkpoint; 2]>,
    /// An index for finding line numbers: entry `n` is the number of line ends in the first `n` ×
    /// [`STRIDE`] bytes of the source. Built on demand, since only files with findings need line numbers.
    pub newlines: OnceLock<Vec<u32>>,
}

/// The index of line numbers has one entry per this many bytes of source. The value is small, so that
/// counting the line ends after an entry is quick and the count fits in a `u8`.
const STRIDE: usize = 128;

impl DocumentData {
    /// Returns the number of the source line that contains byte `offset`. The first line is 1.
    pub fn line_at(&self, offset: usize) -> usize {
        let count = |bytes: &[u8]| bytes.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>();
        let source = self.source.as_bytes();
        let offset = offset.min(self.source.len());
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
    /// A line of a code block, or its opening fence with the language.
    Code,
    /// Text inside `<!--` and `-->`.
    Comment,
    /// A field of the front matter at the top of the file.
    FrontMatter,
}

/// The kind of block that a sentence comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// Ordinary content: text in a paragraph, a list item or an HTML comment, or a line of code.
    Body,
    Heading,
    /// The first row of a table.
    Header,
    /// A row of a table, other than the header.
    Row,
    /// A front matter field.
    Field(Syntax),
    /// The language of a code fence.
    Label,
    /// The line that opens a titled box or a tab, such as `> [!NOTE]` or `!!! note "Backups"`.
    Title,
    /// A line for a site generator, such as `:::tip` or `{% endif %}`.
    Directive,
    /// A link definition that no link uses, or whose position matters, as it does between template tags.
    Definition,
}

/// The format of a front matter field, and whether it is valid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Syntax {
    Yaml,
    Toml,
    /// The field is valid, but has more than a plain value: a comment, a YAML alias or tag, or a tab character.
    Annotated,
    /// A strict parser rejects the field.
    Invalid,
}

/// What surrounds a sentence: its kind of block, and whether it is quoted, struck through and so on. Two sentences with
/// the same text count as different if their containers differ.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Container {
    pub medium: Medium,
    pub role: Role,
    /// How many block quotes are around the sentence.
    pub quotes: u8,
    /// How many of the list items around the sentence have no text of their own, like the outer one in `- - Stir.`
    pub textless_items: u8,
    pub unrendered: Option<Unrendered>,
    /// Whether any part of the sentence is struck through.
    pub struck: bool,
}

/// Why a sentence will not be rendered the way that its Markdown suggests.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Unrendered {
    /// A link, heading, list or other non-paragraph Markdown inside an HTML block, where it is shown raw.
    InHtml,
    /// The paragraph has an opening tag without its closing tag, or the reverse. MDX rejects that.
    HalfElement,
    /// A missing blank line makes some renderer merge this block with its neighbour. An example is `:::tip` right below
    /// a table, or a paragraph right above a list in Quarto.
    Touching,
    /// The sentence is a tag such as `{% if %}` or `{% endif %}`, and its template statement contains a heading.
    /// Skipping or repeating that heading changes how sections nest, so the heading levels around the tag matter.
    /// `above` and `below` are the levels of the nearest headings, or zero for none.
    BetweenHeadings { above: u8, below: u8 },
}

/// What separates a line from the text above it. It is recorded only where blank lines matter: in code,
/// above an attribute list such as `{: .lead }`, and around template tags such as `{% if %}`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct CodeBreak {
    pub blank_lines: u16,
    /// Whether the line starts a new code block right after another code block.
    pub is_new_block: bool,
    pub margin: Margin,
}

/// A line's indentation, and whether the line has a bullet, packed into one byte. It is recorded only near template
/// tags such as `{% if %}`, where these can change the built page.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Margin(u8);

impl Margin {
    pub fn new(columns: usize, has_bullet: bool) -> Self {
        Self((columns.min(127) as u8) << 1 | u8::from(has_bullet))
    }

    /// The column at which the line's text starts, or zero if that does not matter.
    pub fn columns(self) -> u8 {
        self.0 >> 1
    }

    pub fn has_bullet(self) -> bool {
        self.0 & 1 == 1
    }
}

/// A kind of inline markup: a part of a sentence that is not plain prose, such as a code span or a tag.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MarkKind {
    /// A code span.
    Code,
    /// The `](destination "title")` of a link or an image.
    Target,
    /// An HTML or JSX tag, or an XML-style tag in a prompt, such as `<example>`.
    Tag,
    /// `$x$` or `$$x$$`.
    Math,
    /// The `[^1]` of a footnote.
    Footnote,
    /// The checkbox of a task list item: `[x]` or `[ ]`.
    TaskBox,
    /// A code span that is executed. A host runs one that follows a `!`, and the Quarto site generator runs
    /// one such as `r 1 + 1`.
    Command,
    /// A path such as `@docs/rules.md` outside code, which makes an agent's host include that file.
    Import,
    /// Syntax for a site generator: `{{ name }}`, `{% if a %}`, `{: .lead }` or an MDX import.
    Template,
    /// Trailing spaces on a line of code. They are stored right after the sentence's text, not as part of it.
    Margin,
}

impl MarkKind {
    /// Whether the markup does something. A link does, so escaping it is a difference. A plain code span
    /// does not: its backticks are only formatting.
    pub fn is_live(self) -> bool {
        self != Self::Code
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mark {
    pub kind: MarkKind,
    pub text: Range<u32>,
}

/// The stored form of a sentence. It is kept small, because a large manual has millions.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    pub text: Range<u32>,
    pub span: Range<u32>,
    /// The indices in [`DocumentData::marks`] of the sentence's code spans, link destinations, tags and
    /// other markup.
    pub marks: Range<u32>,
    /// The index of the parent sentence plus one, or zero if there is no parent.
    pub parent: u32,
    pub container: Container,
    pub code_break: CodeBreak,
    /// The index of the innermost block that holds the sentence.
    pub block: u32,
}

impl Container {
    /// Adds Markdown to `text` to show that it is struck through (`~~`), in a comment (`<!-- -->`) or
    /// quoted (`> `).
    pub fn show(self, mut text: Cow<'_, str>) -> Cow<'_, str> {
        // Escape plain text that would otherwise be mistaken for a quote or a comment.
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
