//! Paragraphs, headings, lists, code blocks and HTML blocks.

use std::ops::Range;

use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, Options, Parser, RefDefs, Tag, TagEnd};

use super::masker::masked;
use super::masks::{Mask, MaskKind};
use super::mdx_fences::with_closing_fences_aligned;
use super::walker::{BLOCK_INDENT, OpenContainer, Origin, Raw, Walker};
use crate::text::split::html::{self, Excerpt, HtmlPart, INLINE_TAG_PREFIX};
use crate::text::split::limits::{MAX_NESTING, OverLimit};
use crate::text::split::margin::{after_marker, without_margin};
use crate::text::split::syntax::Dialect;
use crate::text::tree::nodes::BlockKind;
use crate::text::tree::record::{MarkKind, Medium, Role};

pub const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_MATH);

impl<'a> Walker<'a, '_> {
    /// Turns the parser's events into blocks and sentences.
    ///
    /// Stops early and returns true if there is a checkpoint at byte `stop`. A checkpoint is the start of
    /// an unindented top-level block after a blank line. Lists do not count.
    pub fn walk<F>(mut self, parser: Parser<'a, F>, stop: Option<usize>) -> Result<bool, OverLimit>
    where
        F: pulldown_cmark::BrokenLinkCallback<'a>,
    {
        let mut events = parser.into_offset_iter();
        while let Some((event, range)) = events.next() {
            if self.is_checkpoint(&event, range.start) {
                self.begin_block(range.start, range.start);
                if stop == Some(range.start) {
                    return Ok(true);
                }
                self.builder.add_checkpoint(self.origin.file_range(range.clone()).start);
            }
            match event {
                Event::Start(tag) => self.start(tag, range, events.reference_definitions())?,
                Event::End(tag) => self.end(tag, range, events.reference_definitions())?,
                Event::Rule => self.rule(range),
                event => self.leaf(&event, range),
            }
        }
        self.begin_block(self.text.len(), self.text.len());
        Ok(false)
    }

    /// Whether `event` starts an unindented top-level block, other than a list, after a blank line.
    fn is_checkpoint(&self, event: &Event<'_>, at: usize) -> bool {
        self.nesting == 0
            && matches!(event, Event::Start(tag) if !matches!(tag, Tag::List(_) | Tag::Item))
            && self.template_end <= at
            && (at == 0 || self.text[..at].ends_with("\n\n"))
            && !self.text[at..].starts_with([' ', '\t', '\n'])
    }

    pub(super) fn start(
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
                self.start_inline(tag, range, references)?;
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
        if self.dialect == Dialect::Quarto
            && matches!(tag, Tag::List(_) | Tag::BlockQuote(_) | Tag::Table(_))
        {
            self.flag_paragraph_above(range.start);
        }
        let span = self.origin.file_range(range.clone());
        match tag {
            Tag::Paragraph => self.builder.tree.open_leaf(BlockKind::Paragraph, span.start),
            Tag::Heading { level, .. } => {
                let mask = self.masks.first_in(&(range.start..range.start + 1));
                match mask.filter(|mask| mask.is_heading()).cloned() {
                    // Generator syntax may span several lines, each with a heading as its placeholder. The
                    // first heading has already added all the lines, so skip the others.
                    Some(_) if range.start < self.template_end => {}
                    // The generator syntax began inside an HTML block. Its first lines were added with that
                    // block, so add only the rest.
                    Some(mask) if self.text[mask.range.start..range.start].contains('\n') => {
                        let range = range.start..mask.range.end;
                        self.masked_block(&Mask { kind: MaskKind::Script, range, ..mask });
                    }
                    Some(mask) => self.masked_block(&mask),
                    None => {
                        self.builder.tree.open(BlockKind::Section(*level as u8), span.start);
                        self.builder.tree.open_leaf(BlockKind::Heading, span.start);
                        self.role = Role::Heading;
                    }
                }
            }
            Tag::Table(_) => self.open_container(BlockKind::Table, range, None),
            Tag::TableHead | Tag::TableRow => {
                self.role = self.row_role(*tag == Tag::TableHead, &range);
                let kind = match self.role {
                    Role::Header => BlockKind::Header,
                    Role::Row => BlockKind::Row,
                    _ => BlockKind::Paragraph,
                };
                self.builder.tree.open_leaf(kind, span.start);
                self.builder.prose.open_markup(span.start);
            }
            Tag::BlockQuote(_) => self.open_container(BlockKind::Quote, range, None),
            Tag::Item => {
                let marker = range.end - self.text[range.clone()].trim_start().len();
                // An admonition such as `!!! note` reaches the parser disguised as a list item, but belongs
                // to no list.
                if self
                    .masks
                    .first_in(&(marker..marker + 1))
                    .is_some_and(|it| it.kind == MaskKind::Admonition)
                {
                    self.builder.tree.close_if(BlockKind::List);
                    let column = Some(self.column(marker) + BLOCK_INDENT);
                    self.open_container(BlockKind::Admonition, marker..range.end, column);
                } else {
                    if self.builder.tree.container().kind != BlockKind::List {
                        self.builder.tree.open(BlockKind::List, self.file_offset(marker));
                    }
                    self.open_container(BlockKind::Item, marker..range.end, None);
                }
            }
            Tag::FootnoteDefinition(label) => {
                self.open_container(BlockKind::Footnote, range.clone(), None);
                self.builder.tree.open_leaf(BlockKind::Paragraph, span.start);
                let length = self.text[range.clone()].find("]:").map_or(0, |at| at + "]:".len());
                self.covered = range.start + length;
                let prose = &mut self.builder.prose;
                prose.marked(
                    MarkKind::Footnote,
                    &format!("[^{label}]"),
                    span.start..span.start + length,
                );
                prose.extend(":");
                prose.space();
                self.after_footnote_label = true;
            }
            Tag::CodeBlock(CodeBlockKind::Indented) if self.dialect == Dialect::Mdx => {
                self.raw = Some((Raw::Markdown, Excerpt::default()));
            }
            Tag::CodeBlock(kind) => {
                self.builder.tree.open_leaf(BlockKind::Code, span.start);
                let has_label = matches!(kind, CodeBlockKind::Fenced(label) if !label.is_empty());
                if let CodeBlockKind::Fenced(label) = kind
                    && has_label
                {
                    self.add_code_label(label, &range);
                }
                self.raw = Some((Raw::Code { has_label }, Excerpt::with_capacity(range.len())));
            }
            Tag::HtmlBlock => self.raw = Some((Raw::Html, Excerpt::with_capacity(range.len()))),
            _ => {}
        }
    }

    fn open_container(&mut self, kind: BlockKind, range: Range<usize>, column: Option<usize>) {
        let block = self.builder.tree.open(kind, self.file_offset(range.start));
        self.containers.push(OpenContainer { block, end: range.end, column });
        if self.follows_trimming_tag(range.start)
            && without_margin(&self.text[range.clone()]).trim().is_empty()
        {
            self.add_line_as_typed(range, Role::Body);
        }
    }

    /// Whether the text above byte `at` ends with a tag that trims the whitespace after it. The template then joins the
    /// next line to earlier text, so even a line with no words, such as a rule or an empty item, changes the page.
    fn follows_trimming_tag(&self, at: usize) -> bool {
        self.text[..at].trim_end().ends_with("-%}")
    }

    /// Handles a horizontal rule, which is normally just formatting. GitHub shows it as text in two cases: inside an
    /// HTML block, and when `---` stands right below a link definition. A rule below a tag that ends in `-%}` also
    /// changes the page. In these three cases, the rule becomes a sentence.
    fn rule(&mut self, range: Range<usize>) {
        self.begin_block(range.start, range.end);
        let start = self.origin.file_range(range.clone()).start;
        let follows_definition = self.definitions.end() + 1 == start && start > 1;
        if self.is_in_raw_html()
            || follows_definition && self.text[range.clone()].starts_with("--")
            || self.follows_trimming_tag(range.start)
        {
            self.add_line_as_typed(range, Role::Body);
        } else {
            self.builder.tree.add(BlockKind::Rule, self.origin.file_range(range));
        }
    }

    /// Adds `line` as a block with one sentence, without parsing its markup.
    pub(super) fn add_line_as_typed(&mut self, line: Range<usize>, role: Role) {
        let text = self.text[line.clone()].trim_end();
        let span = self.origin.file_range(line.start..line.start + text.len());
        self.builder.tree.open_leaf(BlockKind::Line, span.start);
        self.builder.prose.generator_line(text, span.clone());
        self.builder.end_as_one_sentence(Medium::Prose, role);
        self.builder.tree.close_leaf(span.end);
        self.covered = self.covered.max(line.end);
    }

    /// Adds the opening fence and language `label` of the code block at `range` as a sentence.
    fn add_code_label(&mut self, label: &str, range: &Range<usize>) {
        let fence = self.text[range.clone()].lines().next().map_or(0, str::len);
        let span = self.origin.file_range(range.start..range.start + fence);
        // R Markdown runs a `{r}` code block only if its fence is made of backticks. So for such a block, a
        // change to `~~~` is more than formatting.
        let is_chunk = self.dialect == Dialect::Quarto && label.starts_with('{');
        let sign =
            if is_chunk && self.text[range.clone()].starts_with('~') { "~~~" } else { "```" };
        self.builder.prose.literal(sign, span.start..span.start);
        self.builder.prose.generator_line(&self.masks.restore_dollars(label.into()), span.clone());
        self.builder.prose.close_markup(span.end);
        self.builder.end_as_one_sentence(Medium::Code, Role::Label);
    }

    pub(super) fn end(
        &mut self,
        tag: TagEnd,
        range: Range<usize>,
        references: &RefDefs<'_>,
    ) -> Result<(), OverLimit> {
        self.nesting -= usize::from(!matches!(tag, TagEnd::List(_)));
        match tag {
            TagEnd::Emphasis
            | TagEnd::Strong
            | TagEnd::Strikethrough
            | TagEnd::Link
            | TagEnd::Image => self.end_inline(range),
            TagEnd::TableCell => {
                self.pending_bars += 1;
                self.covered = self.covered.max(range.end);
            }
            TagEnd::FootnoteDefinition | TagEnd::Item | TagEnd::BlockQuote(_) | TagEnd::Table => {
                self.begin_block(range.end, range.end);
                self.after_footnote_label = false;
                if tag == TagEnd::Item && self.dialect == Dialect::Mdx {
                    self.flag_unclosed_element(&range);
                }
                if let Some(OpenContainer { block, .. }) = self.containers.pop() {
                    self.builder.tree.close(block, self.origin.file_range(range).end);
                }
            }
            TagEnd::List(_) => self.builder.tree.close_if(BlockKind::List),
            leaf => {
                match (leaf, self.raw.take()) {
                    (TagEnd::TableHead | TagEnd::TableRow, _) => {
                        self.end_row(&range, references)?;
                    }
                    // An empty heading matters, because it ends the section above. Use `#` as its text, so
                    // that it becomes a sentence.
                    (TagEnd::Heading(_), _)
                        if self.role == Role::Heading && self.builder.leaf_is_empty() =>
                    {
                        self.builder
                            .prose
                            .literal("#", self.origin.file_range(range.start..range.start + 1));
                    }
                    // An empty code block has no lines, so its fence becomes a sentence to record it.
                    (_, Some((Raw::Code { has_label: false }, code))) if code.text.is_empty() => {
                        self.add_code_label("", &range);
                    }
                    (_, Some((Raw::Code { has_label }, code))) => {
                        self.builder.code(code.lines(0..code.text.len()), has_label);
                    }
                    (_, Some((Raw::Html, block))) => self.html_block(&block, references)?,
                    (_, Some((Raw::Markdown, block))) => {
                        self.walk_nested(&block, references, self.in_html)?;
                        self.flag_if_line_below_joins(range.end);
                    }
                    (_, None) => {}
                }
                self.covered = self.covered.max(range.end);
                self.end_block();
                if matches!(leaf, TagEnd::Heading(_)) && self.dialect == Dialect::Quarto {
                    self.flag_if_below_paragraph(range.start);
                }
                self.role = Role::Body;
                self.pending_bars = 0;
            }
        }
        Ok(())
    }

    fn html_block(&mut self, block: &Excerpt, references: &RefDefs<'_>) -> Result<(), OverLimit> {
        if self.in_html || block.text.contains(INLINE_TAG_PREFIX) {
            self.builder.tree.open_leaf(BlockKind::Paragraph, block.file_range(0..0).start);
            for (line, span) in block.lines(0..block.text.len()) {
                self.builder.prose.words(line, span);
                self.builder.prose.space();
            }
            return Ok(());
        }
        for part in html::parts(block, self.dialect) {
            match part {
                HtmlPart::Comment(inside, whole) => {
                    let is_open = !block.text[whole.clone()].ends_with("-->");
                    let is_empty = block.text[inside.clone()].trim().is_empty();
                    let whole = block.file_range(whole);
                    self.builder.tree.open_leaf(BlockKind::Comment, whole.start);
                    // An unclosed comment hides the rest of the page. Even an empty comment breaks an MDX build, and
                    // stops a `-%}` above it from trimming whitespace. In these three cases, add `<!--` as a sentence,
                    // so that the comment counts as a difference.
                    let follows_trim = self.builder.prose.text.trim_end().ends_with("-%}");
                    if is_open || is_empty && (self.dialect == Dialect::Mdx || follows_trim) {
                        let end = if is_open { whole.start + "<!--".len() } else { whole.end };
                        self.builder.prose.marked(MarkKind::Template, "<!--", whole.start..end);
                        self.builder.end_as_one_sentence(Medium::Prose, Role::Directive);
                    }
                    self.builder.prose.open_markup(whole.start);
                    for (line, span) in block.lines(inside) {
                        // If a list is commented out, start a new sentence at each item. Each can then pair with the
                        // same item in a version of the file where the list is not commented out.
                        if after_marker(line.trim_start()).is_some() {
                            self.builder.end_block(Medium::Comment, Role::Body);
                        }
                        self.builder.prose.words(line, span);
                        self.builder.prose.space();
                    }
                    self.builder.prose.close_markup(whole.end);
                    self.builder.end_block(Medium::Comment, Role::Body);
                    self.builder.tree.close_leaf(whole.end);
                }
                HtmlPart::Code(code) => {
                    // The line end after `<pre>`, and the indentation before `</pre>`, are not code.
                    let start =
                        code.start + usize::from(block.text[code.clone()].starts_with('\n'));
                    let end = block.text[..code.end].trim_end_matches([' ', '\t']).len();
                    let span = block.file_range(start..end.max(start));
                    self.builder.tree.open_leaf(BlockKind::Code, span.start);
                    self.builder.code(block.lines(start..end.max(start)), false);
                    self.builder.tree.close_leaf(span.end);
                }
                HtmlPart::Markdown(run) => {
                    let first = self.builder.records.len();
                    self.walk_nested(&run, references, true)?;
                    if self.dialect != Dialect::Mdx {
                        self.builder.flag_unrendered_in_html(first);
                    }
                }
            }
        }
        Ok(())
    }

    /// Parses and walks Markdown that the outer parser left raw, such as the text inside an HTML block.
    fn walk_nested(
        &mut self,
        run: &Excerpt,
        references: &RefDefs<'_>,
        in_html: bool,
    ) -> Result<(), OverLimit> {
        let (references, file) = match self.origin {
            Origin::Inner { references, file, .. } => (references, *file),
            file @ Origin::File { .. } => (references, file),
        };
        let resolve = |link: BrokenLink<'_>| {
            let found = references.get(&link.reference)?;
            let title = found.title.as_deref().unwrap_or_default();
            Some((found.dest.to_string().into(), title.to_owned().into()))
        };
        let (parsed, masks) = masked(&run.text, self.dialect);
        let parsed = with_closing_fences_aligned(parsed, self.dialect)?;
        let origin = Origin::Inner { excerpt: run, references, file: &file };
        let mut inner =
            Walker::new(&run.text, masks, origin, self.dialect, self.builder, self.definitions);
        inner.nesting = self.nesting + 1;
        inner.in_html = in_html;
        inner
            .walk(Parser::new_with_broken_link_callback(&parsed, OPTIONS, Some(resolve)), None)
            .map(drop)
    }
}
