//! The state of a walk over the parser's events.

use std::ops::Range;

use pulldown_cmark::{CowStr, RefDefs};

use super::masks::{Mask, MaskKind, Masks};
use crate::text::split::builder::Builder;
use crate::text::split::definitions::Definitions;
use crate::text::split::html::Excerpt;
use crate::text::split::syntax::Dialect;
use crate::text::tree::nodes::BlockKind;
use crate::text::tree::record::{MarkKind, Medium, Role, Unrendered};

/// The parser stops resolving references, silently, once they have expanded to the length of the
/// text or to this many bytes, whichever is more.
pub const MIN_EXPANSION_BUDGET: usize = 100_000;

/// In CommonMark, a tab advances to the next multiple of this many columns.
const TAB_STOP: usize = 4;

/// How many columns of indentation make a line code, or the body of an admonition.
pub const BLOCK_INDENT: usize = 4;

/// Inline markup that has opened and not closed yet.
pub enum OpenInline<'a> {
    /// Emphasis, with the `*` or `_` to keep as text if it is really part of a word or a path. Else empty.
    Emphasis(&'a str),
    /// A strikethrough, with its start in the canonical text.
    Strike(usize),
    /// A link or an image, with its start in the canonical text.
    Link {
        start: usize,
        destination: CowStr<'a>,
        title: CowStr<'a>,
    },
    Autolink,
}

/// Where the text being walked lies in the file.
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
        /// The origin of the text that holds those definitions.
        file: &'a Origin<'a>,
    },
}

impl Origin<'_> {
    /// Converts a range of the text being walked to a range of the file.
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
    /// Where it ends in the text.
    pub end: usize,
    /// For an admonition, the column at which its body stands.
    pub column: Option<usize>,
}

pub struct Walker<'a, 'b> {
    /// The original text. The parser reads a copy with the masks applied.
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
    /// How many more bytes reference links may expand to before the parser stops resolving them.
    pub expansion_budget: usize,
    /// The text before this offset has been handled: by an event, or by the search for link definitions.
    pub covered: usize,
    /// The end of the last template tag that was added. Events before it are parts of that tag.
    pub template_end: usize,
    /// Where the last text or markup in a sentence ends.
    pub inline_end: usize,
    /// Whether a footnote's label was just added. The paragraph that follows continues the label's block.
    pub after_footnote_label: bool,
    /// The code or HTML block whose raw text is being collected.
    pub raw: Option<(Raw, Excerpt)>,
    /// How many `|` to write before the next cell's text. They are delayed so that trailing empty cells
    /// add none.
    pub pending_bars: usize,
    /// The column at which the header of the last table starts.
    pub table_column: usize,
    /// In MDX, how many more tags the text of this block has opened than closed.
    pub open_tags: isize,
}

/// What a raw block holds.
pub enum Raw {
    Code {
        has_label: bool,
    },
    Html,
    /// What would be indented code, if the file were not MDX.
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
        }
    }

    /// The column of the byte at `offset`, with a tab stop at every fourth.
    pub fn column(&self, offset: usize) -> usize {
        let line = self.text[..offset].rsplit('\n').next().unwrap_or_default();
        line.bytes().fold(0, |column, byte| {
            if byte == b'\t' { column / TAB_STOP * TAB_STOP + TAB_STOP } else { column + 1 }
        })
    }

    /// Where the byte at `offset` is in the file.
    pub fn file_offset(&self, offset: usize) -> usize {
        self.origin.file_range(offset..offset).start
    }

    /// Splits the collected text into sentences, and closes the open leaf block.
    pub fn end_block(&mut self) {
        self.builder.end_block(Medium::Prose, self.role);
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

    /// Adds the things before `end` for which the parser emits no event: link definitions and control tags.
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

    /// Adds the template tag under `mask` as a block of its own.
    pub fn statement(&mut self, mask: &Mask, kind: BlockKind) {
        self.builder.tree.open_leaf(kind, self.file_offset(mask.range.start));
        self.template(mask);
        self.builder.end_as_one_sentence(Medium::Prose, Role::Directive);
        self.covered = self.covered.max(mask.range.end);
        self.end_block();
    }

    /// Adds the source text under `mask` to the current sentence, with `⏎` for each line end.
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
            // The parser leaves an escape's backslash out of its text.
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
