//! Walks the parser's events and hands their text to the builder.

mod inline;
mod raw;
mod references;

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, RefDefs, Tag, TagEnd};

use super::builder::Builder;
use super::definitions::Definitions;
use super::html::Excerpt;
use super::{MAX_EXPANSION, MAX_NESTING, Medium, OverLimit, Role};
use inline::Open;
use references::{LEAST_FUEL, fuel_needed};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

/// Splits `source` from byte `body` on.
pub fn split(source: &str, body: usize, builder: &mut Builder) -> Result<(), OverLimit> {
    let mut definitions = Definitions::default();
    let text = &source[body..];
    let parser = Parser::new_ext(text, OPTIONS);
    let needed = fuel_needed(text, parser.reference_definitions());
    let origin = Origin::File { body, length: text.len() };
    if needed < text.len().max(LEAST_FUEL) {
        Walker::new(text, origin, builder, &mut definitions).walk(parser)?;
    } else {
        // Blank padding buys the fuel.
        let padded = format!("{text}\n{}", " ".repeat(needed.min(MAX_EXPANSION)));
        Walker::new(&padded, origin, builder, &mut definitions)
            .walk(Parser::new_ext(&padded, OPTIONS))?;
    }
    definitions.add_unused(builder);
    Ok(())
}

/// Where the text being walked lies in the file.
#[derive(Clone, Copy)]
enum Origin<'a> {
    File {
        body: usize,
        length: usize,
    },
    /// Prose from inside an HTML block, with the definitions of the file and their origin.
    Html(&'a Excerpt, &'a RefDefs<'a>, &'a Origin<'a>),
}

impl Origin<'_> {
    fn place(self, range: Range<usize>) -> Range<usize> {
        match self {
            Self::File { body, length } => {
                body + range.start.min(length)..body + range.end.min(length)
            }
            Self::Html(excerpt, ..) => excerpt.place(range),
        }
    }
}

struct Walker<'a, 'b> {
    text: &'a str,
    origin: Origin<'a>,
    builder: &'b mut Builder,
    definitions: &'b mut Definitions,
    role: Role,
    open: Vec<Open<'a>>,
    nesting: usize,
    fuel: usize,
    /// Everything before this has been seen in an event or searched for definitions.
    covered: usize,
    in_leaf: bool,
    /// A footnote's label is the start of its first paragraph.
    after_footnote_label: bool,
    /// The code block or HTML block being gathered.
    raw: Option<Excerpt>,
    /// Bars between table cells, held back so that empty cells at the end leave none.
    bars_due: usize,
}

impl<'a, 'b> Walker<'a, 'b> {
    fn new(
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

    fn walk<F>(mut self, parser: Parser<'a, F>) -> Result<(), OverLimit>
    where
        F: pulldown_cmark::BrokenLinkCallback<'a>,
    {
        let mut events = parser.into_offset_iter();
        while let Some((event, range)) = events.next() {
            match event {
                Event::Start(tag) => self.start(tag, range, events.reference_definitions())?,
                Event::End(tag) => self.end(tag, range, events.reference_definitions())?,
                Event::Rule => self.begin_block(range.start, range.end),
                event => self.leaf(&event, range),
            }
        }
        self.begin_block(self.text.len(), self.text.len());
        Ok(())
    }

    fn end_block(&mut self) {
        self.builder.end_block(Medium::Prose, self.role);
        self.in_leaf = false;
    }

    fn begin_block(&mut self, start: usize, covers: usize) {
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
    fn begin_inline(&mut self, range: &Range<usize>) {
        if !std::mem::replace(&mut self.in_leaf, true) {
            self.search_gap(range.start);
        }
        self.covered = self.covered.max(range.end);
        for _ in 0..std::mem::take(&mut self.bars_due) {
            let at = self.origin.place(range.clone()).start;
            self.builder.prose.words(" | ", at..at);
        }
    }

    fn start(
        &mut self,
        tag: Tag<'a>,
        range: Range<usize>,
        references: &RefDefs<'_>,
    ) -> Result<(), OverLimit> {
        self.nesting += usize::from(!matches!(tag, Tag::List(_)));
        if self.nesting > MAX_NESTING {
            return Err(OverLimit::Nesting);
        }
        match tag {
            Tag::Emphasis
            | Tag::Strong
            | Tag::Strikethrough
            | Tag::Link { .. }
            | Tag::Image { .. } => {
                self.start_inline(&tag, range, references)?;
            }
            Tag::TableCell => {}
            block => self.start_block(&block, range),
        }
        Ok(())
    }

    fn start_block(&mut self, tag: &Tag<'a>, range: Range<usize>) {
        if std::mem::take(&mut self.after_footnote_label) && *tag == Tag::Paragraph {
            return;
        }
        self.begin_block(range.start, range.start);
        let place = self.origin.place(range.clone());
        match tag {
            Tag::Heading { level, .. } => self.role = Role::Heading(*level as u8),
            Tag::TableHead | Tag::TableRow => {
                self.role = Role::Row;
                self.builder.prose.open_markup(place.start);
            }
            Tag::BlockQuote(_) => self.builder.quotes += 1,
            Tag::Item => self.builder.open_item(),
            Tag::FootnoteDefinition(label) => {
                self.builder.open_item();
                let length = self.text[range.clone()].find("]:").map_or(0, |at| at + 2);
                self.covered = range.start + length;
                self.builder
                    .prose
                    .words(&format!("[^{label}]: "), place.start..place.start + length);
                self.after_footnote_label = true;
            }
            Tag::CodeBlock(kind) => {
                if let CodeBlockKind::Fenced(label) = kind
                    && !label.is_empty()
                {
                    let fence = self.text[range.clone()].lines().next().map_or(0, str::len);
                    let place = self.origin.place(range.start..range.start + fence);
                    self.builder.prose.literal("```", place.start..place.start);
                    self.builder.prose.words(label, place);
                    self.builder.end_whole(Medium::Code, Role::Label);
                }
                self.raw = Some(Excerpt::default());
            }
            Tag::HtmlBlock => self.raw = Some(Excerpt::default()),
            _ => {}
        }
    }

    fn end(
        &mut self,
        tag: TagEnd,
        range: Range<usize>,
        references: &RefDefs<'_>,
    ) -> Result<(), OverLimit> {
        self.nesting -= usize::from(!matches!(tag, TagEnd::List(_)));
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => self.end_inline(range),
            TagEnd::Link | TagEnd::Image => self.end_inline(range),
            TagEnd::TableCell => {
                self.bars_due += 1;
                self.covered = self.covered.max(range.end);
            }
            TagEnd::Item | TagEnd::FootnoteDefinition => {
                self.end_block();
                self.builder.close_item();
            }
            TagEnd::BlockQuote(_) => self.builder.quotes -= 1,
            TagEnd::List(_) => {}
            leaf => {
                match (leaf, self.raw.take()) {
                    (TagEnd::TableHead | TagEnd::TableRow, _) => self.end_row(range.end),
                    (TagEnd::CodeBlock, Some(code)) => self.code(&code, 0..code.text.len()),
                    (_, Some(block)) => self.html_block(&block, references)?,
                    (_, None) => {}
                }
                self.end_block();
                (self.role, self.bars_due) = (Role::Body, 0);
                self.covered = self.covered.max(range.end);
            }
        }
        Ok(())
    }

    /// The parser drops the cells past the header's count; they are taken as typed.
    fn end_row(&mut self, row_end: usize) {
        let mut at = self.covered.min(row_end);
        for (nth, cell) in self.text[at..row_end].split('|').enumerate() {
            let range = at..at + cell.len();
            at = range.end + 1;
            self.bars_due += usize::from(nth > 1);
            if !cell.trim().is_empty() {
                self.begin_inline(&range);
                self.builder.prose.words(cell, self.origin.place(range));
            }
        }
        let end = self.text[..row_end].trim_end().len();
        self.builder.prose.close_markup(self.origin.place(0..end).end);
    }
}
