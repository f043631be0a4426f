//! Paragraphs, headings, lists, tables, code blocks and HTML blocks.

use std::ops::Range;

use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, Options, Parser, RefDefs, Tag, TagEnd};

use super::references::fuel_needed;
use super::walker::{LEAST_FUEL, Origin, Walker};
use crate::text::builder::Builder;
use crate::text::definitions::Definitions;
use crate::text::html::{self, Excerpt, Part, SHIELD};
use crate::text::limits::{MAX_EXPANSION, MAX_NESTING, OverLimit};
use crate::text::record::{Medium, Role};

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

impl<'a> Walker<'a, '_> {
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

    fn code(&mut self, block: &Excerpt, range: Range<usize>) {
        if !range.is_empty() {
            block.lines(range).for_each(|(line, place)| self.builder.code_line(line, place));
        }
    }

    fn typed(&mut self, block: &Excerpt, range: Range<usize>) {
        for (line, place) in block.lines(range) {
            self.builder.prose.words(line, place);
            self.builder.prose.space();
        }
    }

    fn html_block(&mut self, block: &Excerpt, references: &RefDefs<'_>) -> Result<(), OverLimit> {
        if matches!(self.origin, Origin::Html(..)) || block.text.contains(SHIELD) {
            self.typed(block, 0..block.text.len());
            return Ok(());
        }
        let outer = self.origin;
        for part in html::parts(block) {
            match part {
                Part::Comment(inside, whole) => {
                    let whole = block.place(whole);
                    self.builder.prose.open_markup(whole.start);
                    self.typed(block, inside);
                    self.builder.prose.close_markup(whole.end);
                    self.builder.end_block(Medium::Comment, Role::Body);
                }
                Part::Code(code) => self.code(block, code),
                Part::Markdown(run) => {
                    let resolve = |link: BrokenLink<'_>| {
                        let found = references.get(&link.reference)?;
                        let title = found.title.as_deref().unwrap_or_default();
                        Some((found.dest.to_string().into(), title.to_owned().into()))
                    };
                    let origin = Origin::Html(&run, references, &outer);
                    let mut inner = Walker::new(&run.text, origin, self.builder, self.definitions);
                    inner.nesting = self.nesting;
                    inner.walk(Parser::new_with_broken_link_callback(
                        &run.text,
                        OPTIONS,
                        Some(resolve),
                    ))?;
                }
            }
        }
        Ok(())
    }
}
