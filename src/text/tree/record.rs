//! How the sentences of a file are stored.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::nodes::Node;
pub use super::offsets::{narrow, widen};

/// A position in the source, with the lengths that the document's arrays had when parsing reached it.
///
/// In the body, a checkpoint is an unindented line after a blank one, where no block is open and no
/// list item starts. The source between two checkpoints splits the same way in any file, so its
/// sentences can be copied to a similar file without parsing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Checkpoint {
    /// Indices into the `source`, `text`, `records`, `marks` and `nodes` of [`DocumentData`].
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
    /// The checkpoints of the body, of which the last is its end. Empty if the body must be parsed
    /// whole, because link definitions, footnotes or template tags affect distant text.
    pub checkpoints: Vec<Checkpoint>,
    /// The start and end of each YAML field that can be copied to a similar file, because its sentences
    /// depend only on its own bytes.
    pub fields: Vec<[Checkpoint; 2]>,
    /// The number of line ends before each multiple of [`STRIDE`] in the source. Built on demand, since
    /// only files with findings need line numbers.
    pub newlines: OnceLock<Vec<u32>>,
}

/// How many bytes one entry of the line index covers: few enough to scan quickly, and to count in a `u8`.
const STRIDE: usize = 128;

impl DocumentData {
    /// The line of a byte of the source, from 1.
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

/// The format of a front matter field, and whether it is valid.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Syntax {
    Yaml,
    Toml,
    /// Valid, but the source has more than the plain value: a comment, an alias, a tag or a tab.
    Annotated,
    /// A strict parser rejects the field.
    Invalid,
}

/// The kind of block that a sentence is in. The same text in another container counts as a difference.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Container {
    pub medium: Medium,
    pub role: Role,
    /// How many block quotes are around it.
    pub quotes: u8,
    /// How many of the list items around it have no text of their own, as in `- - Stir.`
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
    /// A line such as `:::tip` with no blank line beside it, which a plain renderer merges into the
    /// neighbouring block.
    Touching,
    /// A tag of a template statement that contains a heading. `above` and `below` are the levels of the
    /// nearest headings, or zero. They decide how sections nest when the statement is skipped or
    /// repeated.
    BetweenHeadings { above: u8, below: u8 },
}

/// The gap above a line where blank lines matter: in code, and at attribute lists and template statements.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct CodeBreak {
    pub blank_lines: u16,
    /// Whether the line starts a code block of its own, right after another.
    pub is_new_block: bool,
}

/// A kind of mark: a part of a sentence that is not plain prose.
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
    /// A code span that is executed: by an agent's host when it follows a `!`, or by Quarto.
    Command,
    /// A path such as `@docs/rules.md` outside code, which makes an agent's host include that file.
    Import,
    /// Syntax for a site generator: `{{ name }}`, `{% if a %}`, `{: .lead }` or an MDX import.
    Template,
    /// Trailing spaces on a line of code. They are stored right after the sentence's text, not as part of it.
    Margin,
}

impl MarkKind {
    /// Whether the markup has an effect that the same characters lack as plain text. A link does, so
    /// escaping it is a difference. Backticks around words are only formatting.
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
    /// The indices of the sentence's marks in [`DocumentData::marks`].
    pub marks: Range<u32>,
    /// The index of the parent sentence plus one, or zero if there is no parent.
    pub parent: u32,
    pub container: Container,
    pub code_break: CodeBreak,
    /// The innermost block that holds it.
    pub block: u32,
}

impl Container {
    /// Wraps `text` in the Markdown that shows this container: `~~`, `<!-- -->` or `> `.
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
