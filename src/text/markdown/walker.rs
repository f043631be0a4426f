//! Where a walk over the parser's events has got to.

use std::ops::Range;

use pulldown_cmark::RefDefs;

use crate::text::builder::Builder;
use crate::text::definitions::Definitions;
use crate::text::html::Excerpt;
use crate::text::record::{Medium, Role};

/// The parser stops resolving references, silently, once they have expanded to the length of the
/// text or to this many bytes, whichever is more.
pub const LEAST_FUEL: usize = 100_000;

/// Inline markup that has opened and not closed yet.
pub enum Open<'a> {
    /// With the marks to keep, if it is part of a word or a path.
    Emphasis(&'a str),
    /// With its start in the canonical text.
    Strike(usize),
    /// With its start in the canonical text and its `](target)`.
    Link(usize, String),
    Autolink,
}

/// Where the text being walked lies in the file.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    File {
        body: usize,
        length: usize,
    },
    /// Prose from inside an HTML block, with the definitions of the file and their origin.
    Html(&'a Excerpt, &'a RefDefs<'a>, &'a Origin<'a>),
}

impl Origin<'_> {
    pub fn place(self, range: Range<usize>) -> Range<usize> {
        match self {
            Self::File { body, length } => {
                body + range.start.min(length)..body + range.end.min(length)
            }
            Self::Html(excerpt, ..) => excerpt.place(range),
        }
    }
}

pub struct Walker<'a, 'b> {
    pub text: &'a str,
    pub origin: Origin<'a>,
    pub builder: &'b mut Builder,
    pub definitions: &'b mut Definitions,
    pub role: Role,
    pub open: Vec<Open<'a>>,
    pub nesting: usize,
    pub fuel: usize,
    /// Everything before this has been seen in an event or searched for definitions.
    pub covered: usize,
    pub in_leaf: bool,
    /// A footnote's label is the start of its first paragraph.
    pub after_footnote_label: bool,
    /// The code block or HTML block being gathered.
    pub raw: Option<Excerpt>,
    /// Bars between table cells, held back so that empty cells at the end leave none.
    pub bars_due: usize,
}

impl<'a, 'b> Walker<'a, 'b> {
    pub fn new(
        text: &'a str,
        origin: Origin<'a>,
        builder: &'b mut Builder,
        definitions: &'b mut Definitions,
    ) -> Self {
        Self {
            text,
            origin,
            builder,
            definitions,
            role: Role::Body,
            open: Vec::new(),
            nesting: 0,
            fuel: text.len().max(LEAST_FUEL),
            covered: 0,
            in_leaf: false,
            after_footnote_label: false,
            raw: None,
            bars_due: 0,
        }
    }

    pub fn end_block(&mut self) {
        self.builder.end_block(Medium::Prose, self.role);
        self.in_leaf = false;
    }

    pub fn begin_block(&mut self, start: usize, covers: usize) {
        self.end_block();
        self.search_gap(start);
        self.covered = self.covered.max(covers);
    }

    fn search_gap(&mut self, end: usize) {
        let (start, origin) = (self.covered, self.origin);
        if end > start + "[a]:".len() {
            let place = |range: Range<usize>| origin.place(start + range.start..start + range.end);
            self.definitions.scan(&self.text[start..end], place);
        }
    }

    /// Prepares for inline content, which a tight list item holds with no paragraph around it.
    pub fn begin_inline(&mut self, range: &Range<usize>) {
        if !std::mem::replace(&mut self.in_leaf, true) {
            self.search_gap(range.start);
        }
        self.covered = self.covered.max(range.end);
        for _ in 0..std::mem::take(&mut self.bars_due) {
            let at = self.origin.place(range.clone()).start;
            self.builder.prose.words(" | ", at..at);
        }
    }
}
