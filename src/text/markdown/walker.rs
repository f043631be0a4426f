//! The state that is kept while the Markdown parser's events are turned into blocks and sentences.

use std::ops::Range;

use pulldown_cmark::{CowStr, RefDefs};

use super::masks::{Mask, MaskKind, Masks};
use crate::text::split::builder::Builder;
use crate::text::split::definitions::Definitions;
use crate::text::split::html::Excerpt;
use crate::text::split::margin::columns;
use crate::text::split::syntax::{self, Dialect};
use crate::text::tree::nodes::BlockKind;
use crate::text::tree::record::{MarkKind, Medium, Role, Unrendered};

/// The parser silently stops resolving reference links once their URLs and titles add up to this many bytes
/// or to the length of its input, whichever is more.
pub const MIN_EXPANSION_BUDGET: usize = 100_000;

/// How many columns of indentation make a line code, or put it inside an admonition such as `!!! note`.
pub const BLOCK_INDENT: usize = 4;

/// Inline markup that has opened and not closed yet.
pub enum OpenInline<'a> {
    /// Emphasis. Normally holds an empty string. In a word or a path such as `__init__.py`, it holds the
    /// `_` or `*` characters, because they must be kept as text.
    Emphasis(&'a str),
    /// A strikethrough, with the offset at which it starts in the sentence text collected so far.
    Strike(usize),
    /// A link or an image. `start` is the offset of its opening bracket in the sentence text collected so far.
    Link {
        start: usize,
        destination: CowStr<'a>,
        title: CowStr<'a>,
    },
    Autolink,
}

/// The place of the parsed text in its file. Converts the parser's offsets to file offsets.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    File {
        body: usize,
        length: usize,
    },
    /// Markdown from inside a block that the parser left raw, such as an HTML block.
    Inner {
        excerpt: &'a Excerpt,
        /// The link definitions of the whole file.
        references: &'a RefDefs<'a>,
        /// Where the outermost parsed text lies in the file. The offsets in `references` are relative to that text.
        file: &'a Origin<'a>,
    },
}

impl Origin<'_> {
    /// Converts a byte range of the text that is being parsed to a byte range of the whole file.
    pub fn file_range(self, range: Range<usize>) -> Range<usize> {
        match self {
            Self::File { body, length } => {
                body + range.start.min(length)..body + range.end.min(length)
            }
            Self::Inner { excerpt, .. } => excerpt.file_range(range),
        }
    }
}

/// A list item, quote, table or other container block that the parser has not closed yet.
pub struct OpenContainer {
    pub block: u32,
    /// The offset at which the block ends in the text that is being parsed.
    pub end: usize,
    /// If the block is an admonition such as `!!! note`, the column to which its content is indented.
    pub column: Option<usize>,
}

pub struct Walker<'a, 'b> {
    /// The Markdown as written. The parser reads a copy of equal length, in which syntax that it does not
    /// know is replaced with placeholders.
    pub text: &'a str,
    pub masks: Masks,
    pub origin: Origin<'a>,
    pub dialect: Dialect,
    /// Whether the text is from an HTML block.
    pub in_html: bool,
    pub builder: &'b mut Builder,
    pub definitions: &'b mut Definitions,
    pub role: Role,
    pub open_inlines: Vec<OpenInline<'a>>,
    pub containers: Vec<OpenContainer>,
    pub nesting: usize,
    /// How many more bytes of URLs and titles the parser will fill in for reference links before it stops
    /// resolving them.
    pub expansion_budget: usize,
    /// The text before this offset has been handled: by an event, or by the search for link definitions.
    pub covered: usize,
    /// The end offset of the last template tag that was added, such as `{{ name }}`. A tag is added whole,
    /// so the parser's remaining events before this offset add nothing.
    pub template_end: usize,
    /// The offset in `text` at which the most recent inline text or markup ends.
    pub inline_end: usize,
    /// Whether a footnote's label, such as `[^1]:`, was just added. The paragraph after it goes into the
    /// same block.
    pub after_footnote_label: bool,
    /// The code or HTML block whose raw text is being collected.
    pub raw: Option<(Raw, Excerpt)>,
    /// How many `|` to write before the next cell's text. They are delayed so that trailing empty cells
    /// add none.
    pub pending_bars: usize,
    /// The column at which the header of the last table starts.
    pub table_column: usize,
    /// In MDX, the number of opening tags minus the number of closing tags in the current block.
    pub open_tags: isize,
    /// Whether the text is between `<code>` and `</code>`, where curly quotes are not formatting.
    pub is_in_code_tag: bool,
}

/// The kind of a block whose text the parser passes on without parsing it.
pub enum Raw {
    Code {
        has_label: bool,
    },
    Html,
    /// Indented text in an MDX file. The parser reports it as code, but MDX has no indented code, so it is
    /// parsed again.
    Markdown,
}

impl<'a, 'b> Walker<'a, 'b> {
    pub fn new(
        text: &'a str,
        masks: Masks,
        origin: Origin<'a>,
        dialect: Dialect,
        builder: &'b mut Builder,
        definitions: &'b mut Definitions,
    ) -> Self {
        Self {
            text,
            masks,
            origin,
            dialect,
            in_html: false,
            builder,
            definitions,
            role: Role::Body,
            open_inlines: Vec::new(),
            containers: Vec::new(),
            nesting: 0,
            expansion_budget: text.len().max(MIN_EXPANSION_BUDGET),
            covered: 0,
            template_end: 0,
            inline_end: 0,
            after_footnote_label: false,
            raw: None,
            pending_bars: 0,
            table_column: 0,
            open_tags: 0,
            is_in_code_tag: false,
        }
    }

    /// Whether the text is in an HTML block, where Markdown is shown as typed and not rendered. Always false for MDX,
    /// which renders Markdown inside HTML too.
    pub fn is_in_raw_html(&self) -> bool {
        self.in_html && self.dialect != Dialect::Mdx
    }

    /// Returns the column of the byte at `offset`, counted from 0. A tab advances to the next multiple of four.
    pub fn column(&self, offset: usize) -> usize {
        columns(self.text[..offset].rsplit('\n').next().unwrap_or_default())
    }

    /// Converts an `offset` in the text that is being parsed to an offset in the whole file.
    pub fn file_offset(&self, offset: usize) -> usize {
        self.origin.file_range(offset..offset).start
    }

    /// Ends the current paragraph, heading or table row, and splits the text collected for it into sentences.
    pub fn end_block(&mut self) {
        self.builder.end_block(Medium::Prose, self.role);
        self.is_in_code_tag = false;
        if std::mem::take(&mut self.open_tags) != 0 {
            self.builder.set_last_unrendered(Unrendered::HalfElement);
        }
        if self.builder.tree.open_leaf_kind().is_some() {
            self.builder.tree.close_leaf(self.origin.file_range(0..self.covered).end);
        }
    }

    pub fn begin_block(&mut self, start: usize, covers: usize) {
        self.end_block();
        self.search_gap(start);
        self.covered = self.covered.max(covers);
    }

    /// Searches the gap from the last handled text up to byte `end`. Adds the things for which the parser
    /// emits no event: link definitions, and tags such as `{% endif %}`.
    fn search_gap(&mut self, end: usize) {
        while let Some(mask) = self.masks.control_in(&(self.covered..end)).cloned() {
            self.search_definitions(mask.range.start);
            self.statement(&mask, BlockKind::Control);
        }
        self.search_definitions(end);
    }

    fn search_definitions(&mut self, end: usize) {
        let start = self.covered;
        let origin = self.origin;
        if end > start + "[a]:".len() {
            let file_range =
                |range: Range<usize>| origin.file_range(start + range.start..start + range.end);
            self.definitions.scan(&self.text[start..end], file_range, &mut self.builder.tree);
        }
    }

    /// Adds the template tag at `mask.range`, such as `{% endif %}`, as a block of its own with one sentence.
    pub fn statement(&mut self, mask: &Mask, kind: BlockKind) {
        self.builder.tree.open_leaf(kind, self.file_offset(mask.range.start));
        // A tag that ends in `-%}` removes the whitespace after it, so the next line is output with the tag's
        // indentation. That indentation therefore matters: add it before the tag's text, as `␣`.
        let tag = self.text[mask.range.clone()].trim_end();
        if syntax::trims_after(tag) && !syntax::trims_before(tag) {
            let at = self.file_offset(mask.range.start);
            self.builder.prose.literal(&"␣".repeat(self.column(mask.range.start)), at..at);
        }
        self.template(mask);
        self.builder.end_as_one_sentence(Medium::Prose, Role::Directive);
        self.covered = self.covered.max(mask.range.end);
        self.end_block();
    }

    /// Adds the template syntax at `mask.range` to the current sentence as written, with `⏎` for each line end.
    pub fn template(&mut self, mask: &Mask) {
        // Indentation matters in code, and in a multi-line JavaScript string between backticks.
        let keeps_indentation = matches!(mask.kind, MaskKind::TaggedCode | MaskKind::Script)
            || self.text[mask.range.clone()].contains('`');
        let lines = mask.lines(self.text).map(|line| self.text[line].trim_end());
        let lines = lines.map(|line| if keeps_indentation { line } else { line.trim_start() });
        let text = Vec::from_iter(lines).join("⏎");
        let end = self.text[..mask.range.end].trim_end().len();
        self.builder.prose.marked(
            MarkKind::Template,
            &text,
            self.origin.file_range(mask.range.start..end),
        );
        self.template_end = mask.range.end;
    }

    /// Prepares for inline content. Opens a paragraph if needed, as the parser emits none in a tight list item.
    pub fn begin_inline(&mut self, range: &Range<usize>) {
        if self.builder.tree.open_leaf_kind().is_none() {
            self.search_gap(range.start);
            // If the text starts with an escape such as `\*`, the parser's range leaves out the backslash.
            // Include it.
            let start = range.start - usize::from(self.text[..range.start].ends_with('\\'));
            self.builder.tree.open_leaf(BlockKind::Paragraph, self.file_offset(start));
        }
        self.covered = self.covered.max(range.end);
        for _ in 0..std::mem::take(&mut self.pending_bars) {
            let at = self.origin.file_range(range.clone()).start;
            self.builder.prose.space();
            self.builder.prose.literal("|", at..at);
            self.builder.prose.space();
        }
    }
}
