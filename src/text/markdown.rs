//! Walks the parser's events and hands their text to the builder.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{
    BrokenLink, CodeBlockKind, Event, LinkType, Options, Parser, RefDefs, Tag, TagEnd,
};

use super::builder::Builder;
use super::definitions::Definitions;
use super::html::{self, Excerpt, Part, SHIELD};
use super::words::joins;
use super::{MAX_EXPANSION, MAX_NESTING, MarkKind, Medium, OverLimit, Role};

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

/// The parser stops resolving references, silently, once they have expanded to the length of the
/// text or to this many bytes, whichever is more.
const LEAST_FUEL: usize = 100_000;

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

fn fuel_needed(text: &str, references: &RefDefs<'_>) -> usize {
    let sizes =
        references.iter().map(|(_, r)| r.dest.len() + r.title.as_deref().map_or(0, str::len));
    sizes.max().map_or(0, |size| size.saturating_mul(text.matches(']').count()))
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

/// Inline markup that has opened and not closed yet.
enum Open<'a> {
    /// With the marks to keep, if it is part of a word or a path.
    Emphasis(&'a str),
    /// With its start in the canonical text.
    Strike(usize),
    /// With its start in the canonical text and its `](target)`.
    Link(usize, String),
    Autolink,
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
        let place = self.origin.place(range.clone());
        match tag {
            Tag::Emphasis | Tag::Strong => {
                self.begin_inline(&range);
                let width = if tag == Tag::Strong { 2 } else { 1 };
                let marks = &self.text[range.start..range.start + width];
                let kept = if is_inside_word(self.text, range) { marks } else { "" };
                self.builder.prose.open_markup(place.start);
                self.builder.prose.literal(kept, place.start..place.start + width);
                self.open.push(Open::Emphasis(kept));
            }
            Tag::Strikethrough => {
                self.begin_inline(&range);
                let start = self.builder.prose.literal("~~", place.start..place.start);
                self.open.push(Open::Strike(start));
            }
            Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. } => {
                self.begin_inline(&range);
                self.builder.prose.open_markup(place.start);
                self.open.push(Open::Autolink);
            }
            Tag::Link { dest_url: ref url, ref title, ref id, .. }
            | Tag::Image { dest_url: ref url, ref title, ref id, .. } => {
                self.begin_inline(&range);
                if !id.is_empty() {
                    self.use_reference(id, url.len() + title.len(), references)?;
                }
                // A link whose text is its own URL is an autolink, spelled out.
                let rest =
                    self.text[range].strip_prefix('[').and_then(|rest| rest.strip_prefix(&**url));
                if rest.is_some_and(|rest| rest.starts_with(']'))
                    && title.is_empty()
                    && url.contains("://")
                {
                    self.builder.prose.open_markup(place.start);
                    self.open.push(Open::Autolink);
                    return Ok(());
                }
                let opening = if matches!(tag, Tag::Image { .. }) { "![" } else { "[" };
                let start = self.builder.prose.literal(opening, place.start..place.start);
                self.open.push(Open::Link(start, super::links::target(url, title)));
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

    fn use_reference(
        &mut self,
        label: &str,
        size: usize,
        references: &RefDefs<'_>,
    ) -> Result<(), OverLimit> {
        let definition = match (references.get(label), self.origin) {
            (Some(own), origin) => Some(origin.place(own.span.clone())),
            (None, Origin::Html(_, outer, origin)) => {
                outer.get(label).map(|definition| origin.place(definition.span.clone()))
            }
            (None, Origin::File { .. }) => None,
        };
        self.definitions.used.extend(definition.map(|span| span.start));
        self.definitions.expanded += size;
        self.fuel = self.fuel.saturating_sub(size);
        match self.fuel == 0 || self.definitions.expanded >= MAX_EXPANSION {
            true => Err(OverLimit::Expansion),
            false => Ok(()),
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

    fn end_inline(&mut self, range: Range<usize>) {
        let (end, prose) = (self.origin.place(range).end, &mut self.builder.prose);
        match self.open.pop() {
            Some(Open::Emphasis(kept)) => _ = prose.literal(kept, end..end),
            Some(Open::Strike(start)) => {
                prose.literal("~~", end..end);
                enclose(&mut prose.strikes, start..prose.text.len());
            }
            Some(Open::Link(start, target)) => {
                prose.marked(MarkKind::Target, &target, end..end);
                enclose(&mut prose.links, start..prose.text.len());
            }
            Some(Open::Autolink) | None => {}
        }
        prose.close_markup(end);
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

    fn leaf(&mut self, event: &Event<'a>, range: Range<usize>) {
        let place = self.origin.place(range.clone());
        let content = match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                self.unshielded(text)
            }
            _ => Cow::Borrowed(""),
        };
        if let Some(raw) = &mut self.raw {
            return raw.push(&content, place);
        }
        // A bar inside a cell is not the bar between two.
        let in_cell = self.role == Role::Row && content.contains('|');
        let content = if in_cell { content.replace('|', "\\|").into() } else { content };
        let after_gap = self.covered < range.start || self.builder.prose.is_empty();
        self.begin_inline(&range);
        let prose = &mut self.builder.prose;
        match event {
            Event::Text(_) => {
                if after_gap && self.text[..range.start].ends_with('\\') {
                    prose.open_markup(place.start.saturating_sub(1));
                }
                prose.words(&content, place);
            }
            Event::Code(_) if self.text[range.clone()].contains('\n') => {
                prose.marked(MarkKind::Code, &unwrapped(&content), place);
            }
            Event::Code(_) => prose.marked(MarkKind::Code, &content, place),
            Event::FootnoteReference(label) => prose.words(&format!("[^{label}]"), place),
            Event::TaskListMarker(done) => {
                prose.literal(if *done { "[x]" } else { "[ ]" }, place);
                prose.space();
            }
            Event::InlineHtml(_) | Event::Html(_) => self.inline_html(&content, range),
            _ => prose.space(),
        }
    }

    fn unshielded<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match self.origin {
            Origin::Html(..) if text.contains(SHIELD) => text.replace(SHIELD, "").into(),
            _ => text.into(),
        }
    }

    fn inline_html(&mut self, html: &str, range: Range<usize>) {
        let place = self.origin.place(range.clone());
        // Inside a link or a strike, a break would cut the markup in two; there it stays a tag.
        let may_break = self.open.iter().all(|open| matches!(open, Open::Emphasis(_)));
        if html.starts_with("<!--") && may_break {
            self.builder.end_block(Medium::Prose, self.role);
            let inside = html::comment(html, 0).0;
            self.builder.prose.open_markup(place.start);
            let mut lines = html[inside.clone()].split_inclusive('\n');
            // The parser leaves the marks of a quote in the later lines of a comment.
            let margin: &[char] = if self.builder.quotes > 0 { &['>', ' '] } else { &[] };
            let text: String = lines
                .next()
                .into_iter()
                .chain(lines.map(|line| line.trim_start_matches(margin)))
                .collect();
            self.builder.prose.words(&text, place.start + inside.start..place.end);
            self.builder.prose.close_markup(place.end);
            return self.builder.end_block(Medium::Comment, Role::Body);
        }
        // CommonMark takes a closing tag at the margin for more of the list item above it.
        let at_margin = html.starts_with("</")
            && may_break
            && self.text[..range.start].ends_with('\n')
            && matches!(self.text[range.end..].chars().next(), None | Some('\n'));
        if at_margin {
            self.builder.end_block(Medium::Prose, self.role);
        }
        self.builder.prose.marked(MarkKind::Tag, &unwrapped(html), place);
        if at_margin {
            self.builder.end_outside_items();
        }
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

fn unwrapped(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// Appends `outer` in place of the ranges that it holds, so that the list stays sorted.
fn enclose(ranges: &mut Vec<Range<usize>>, outer: Range<usize>) {
    ranges.truncate(ranges.partition_point(|range| range.start < outer.start));
    ranges.push(outer);
}

/// Whether the emphasis at `range` is more likely part of a name or a path, as in `__init__.py`.
fn is_inside_word(text: &str, range: Range<usize>) -> bool {
    fn touches(beyond: impl Iterator<Item = char>) -> bool {
        let mut beyond = beyond.take(8).skip_while(|c| matches!(c, '*' | '_'));
        match beyond.next() {
            Some('.') => beyond.next().is_some_and(joins),
            // Between two emphasised words, a slash is an "or".
            Some('/') => !matches!(beyond.next(), Some('*' | '_')),
            Some(c) => joins(c),
            None => false,
        }
    }
    let called = text[..range.end].ends_with('_') && text[range.end..].starts_with('(');
    let is_glob = text[range.clone()].trim_matches(['*', '_']).starts_with('/')
        && text[..range.start].ends_with('/');
    called
        || is_glob
        || touches(text[..range.start].chars().rev())
        || touches(text[range.end..].chars())
}
