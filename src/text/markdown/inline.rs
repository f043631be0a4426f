//! The inline content of a block: text, code spans, emphasis, links, tags and comments.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, LinkType, RefDefs, Tag};

use super::walker::{OpenContainer, OpenInline, Walker};
use crate::text::lookup::destination::canonical_destination;
use crate::text::split::html::{self, INLINE_TAG_PREFIX};
use crate::text::split::limits::OverLimit;
use crate::text::split::margin::without_indent;
use crate::text::split::prose::canonical;
use crate::text::split::scan;
use crate::text::split::syntax::{self, Dialect, Edge};
use crate::text::tree::nodes::BlockKind;
use crate::text::tree::record::{MarkKind, Medium, Role};
use crate::text::words::joins;

impl<'a> Walker<'a, '_> {
    pub(super) fn start_inline(
        &mut self,
        tag: Tag<'a>,
        range: Range<usize>,
        references: &RefDefs<'_>,
    ) -> Result<(), OverLimit> {
        self.begin_inline(&range);
        let span = self.origin.file_range(range.clone());
        let open_bracket = if matches!(tag, Tag::Image { .. }) { "![" } else { "[" };
        match tag {
            Tag::Emphasis | Tag::Strong => {
                let width = if tag == Tag::Strong { 2 } else { 1 };
                let marks = &self.text[range.start..range.start + width];
                let kept = if is_glob(&self.text[range.clone()]) || is_inside_word(self.text, range)
                {
                    marks
                } else {
                    ""
                };
                self.builder.prose.open_markup(span.start);
                self.builder.prose.literal(kept, span.start..span.start + width);
                self.open_inlines.push(OpenInline::Emphasis(kept));
            }
            Tag::Strikethrough => {
                let start = self.builder.prose.literal("~~", span.start..span.start);
                self.open_inlines.push(OpenInline::Strike(start));
            }
            Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. } => {
                self.builder.prose.open_markup(span.start);
                // MDX reads the `<` of an autolink as the start of a tag that never closes.
                self.open_tags += isize::from(self.dialect == Dialect::Mdx);
                self.open_inlines.push(OpenInline::Autolink);
            }
            Tag::Link { dest_url: url, title, id, .. }
            | Tag::Image { dest_url: url, title, id, .. } => {
                if !id.is_empty() {
                    self.use_reference(&id, url.len() + title.len(), references)?;
                }
                // The parser reads `[a]\[b]` as a link, but GitHub does not. Keep a backslash in the text, so that it
                // differs from the real link `[a][b]`.
                let has_escaped_label = !id.is_empty() && self.text[range.clone()].contains("]\\[");
                // `[https://a.org](https://a.org)` is treated as the autolink `<https://a.org>`.
                let rest = self.text[range.clone()]
                    .strip_prefix('[')
                    .and_then(|rest| rest.strip_prefix(&*url));
                if rest.is_some_and(|rest| rest.starts_with(']'))
                    && title.is_empty()
                    && !has_escaped_label
                    && url.contains("://")
                {
                    self.builder.prose.open_markup(span.start);
                    self.open_inlines.push(OpenInline::Autolink);
                    return Ok(());
                }
                let open_bracket = if has_escaped_label { "\\[" } else { open_bracket };
                // `\![a](b)` is a `!` and then a link. The collected text has no backslash, so add a space after the
                // `!` to tell this from the image `![a](b)`.
                if open_bracket == "[" && self.builder.prose.touches('!') {
                    self.builder.prose.space();
                }
                let start = self.builder.prose.literal(open_bracket, span.start..span.start);
                self.inline_end = range.start;
                self.open_inlines.push(OpenInline::Link { start, destination: url, title });
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn end_inline(&mut self, range: Range<usize>) {
        let end = self.origin.file_range(range.clone()).end;
        let tail = std::mem::replace(&mut self.inline_end, range.end).min(range.end)..range.end;
        let prose = &mut self.builder.prose;
        match self.open_inlines.pop() {
            Some(OpenInline::Emphasis(kept)) => _ = prose.literal(kept, end..end),
            Some(OpenInline::Strike(start)) => {
                prose.literal("~~", end..end);
                enclose(&mut prose.strikes, start..prose.text.len());
            }
            // The link's destination has a template tag such as `{{ url }}`. The parser saw only a
            // placeholder for the tag, so take the destination from the source.
            Some(OpenInline::Link { start, .. }) if self.masks.first_in(&tail).is_some() => {
                let tail = &self.text[tail];
                let target =
                    prose.literal(&unwrapped(&tail[tail.find(']').unwrap_or(0)..]), end..end);
                prose.mark(MarkKind::Target, target);
                enclose(&mut prose.links, start..prose.text.len());
            }
            Some(OpenInline::Link { start, destination, title }) => {
                // In `[a [b](url)`, the text alone does not show which `[` starts the link. So add a
                // backslash if the brackets in the link's text are unbalanced.
                let count = |bracket| prose.text[start..].matches(bracket).count();
                if count('[') != count(']') + 1 {
                    prose.literal("\\", end..end);
                }
                let target = prose.literal("](", end..end);
                prose.extend(&canonical_destination(
                    &self.masks.restore_dollars(destination.into()),
                ));
                if !title.is_empty() {
                    prose.extend(&format!(
                        " \"{}\"",
                        canonical(&self.masks.restore_dollars(title.into()))
                    ));
                }
                prose.extend(")");
                prose.mark(MarkKind::Target, target);
                enclose(&mut prose.links, start..prose.text.len());
            }
            Some(OpenInline::Autolink) | None => {}
        }
        prose.close_markup(end);
    }

    pub(super) fn leaf(&mut self, event: &Event<'a>, range: Range<usize>) {
        // A tag such as `{% endif %}` reaches the parser as spaces. In a code block, the parser drops some
        // of those as indentation, so extend the range back to the start of the tag.
        let missed = self.raw.as_ref().and(self.masks.control_in(&(self.covered..range.start)));
        let range = missed.map_or(range.start, |mask| mask.range.start)..range.end;
        let span = self.origin.file_range(range.clone());
        let content = self.content(event, &range);
        if let Some((_, raw)) = &mut self.raw {
            self.covered = self.covered.max(range.end);
            return raw.push(&content, span);
        }
        let content = self.in_cell(content);
        let after_gap = self.covered < range.start || self.builder.prose.is_empty();
        self.begin_inline(&range);
        self.inline_end = range.end;
        let prose = &mut self.builder.prose;
        match event {
            Event::Text(_) => {
                if after_gap && self.text[..range.start].ends_with('\\') {
                    prose.open_markup(span.start.saturating_sub(1));
                    // Keep the backslash of `{\{` and `{\%`, since it stops them from opening a template tag.
                    if self.text[..range.start].ends_with("{\\") && content.starts_with(['{', '%'])
                    {
                        prose.literal("\\", span.start - 1..span.start);
                    }
                }
                if self.masks.first_in(&range).is_some() {
                    self.masked_text(range);
                } else if (self.dialect == Dialect::Mdx || self.in_html)
                    && self.text[range.clone()].contains('<')
                {
                    self.typed_text(range);
                } else if self.is_in_code_tag {
                    prose.generator_line(&content, span);
                } else {
                    prose.words(&content, span);
                }
            }
            Event::Code(_) => {
                let is_run = prose.touches('!') || self.dialect.runs(&content);
                let kind = if is_run { MarkKind::Command } else { MarkKind::Code };
                let is_wrapped = scan::has(&self.text[range], b'\n');
                prose.marked(
                    kind,
                    &if is_wrapped { unwrapped(&content) } else { Cow::from(&*content) },
                    span,
                );
            }
            Event::InlineMath(_) | Event::DisplayMath(_) => {
                prose.marked(MarkKind::Math, &unwrapped(&with_comment_ends(&content)), span);
            }
            Event::FootnoteReference(label) => {
                prose.marked(MarkKind::Footnote, &format!("[^{label}]"), span);
            }
            Event::TaskListMarker(done) => {
                prose.marked(MarkKind::TaskBox, if *done { "[x]" } else { "[ ]" }, span);
                prose.space();
            }
            Event::InlineHtml(_) | Event::Html(_) => self.inline_html(&content, range),
            _ if range.start < self.template_end => {}
            Event::HardBreak if self.shows_backslash(&range) => {
                self.builder.prose.literal("\\", span.start..span.start + 1);
                self.line_break(range.end);
            }
            _ => self.line_break(range.end),
        }
    }

    /// Whether the line break at `range` is written as a backslash that the rendered page shows as text. That happens
    /// in an HTML block. In MDX, it can also happen if the next line starts with `<` or `{`, because such a line can
    /// end the paragraph.
    fn shows_backslash(&self, range: &Range<usize>) -> bool {
        let next_line = without_indent(&self.text[range.end..], usize::MAX);
        let may_end_paragraph =
            self.dialect == Dialect::Mdx && next_line.starts_with(['<', '{', INLINE_TAG_PREFIX]);
        self.text[range.clone()].starts_with('\\') && (self.is_in_raw_html() || may_end_paragraph)
    }

    /// Returns the text of an inline `event` as the author wrote it. Placeholders that the parser saw are
    /// replaced with the original text, and any [`INLINE_TAG_PREFIX`] is removed.
    fn content<'t>(&self, event: &'t Event<'a>, range: &Range<usize>) -> Cow<'t, str> {
        let typed = || &self.text[range.clone()];
        let is_masked = self.masks.first_in(range).is_some();
        let content: Cow<'t, str> = match event {
            Event::InlineMath(_) | Event::DisplayMath(_) => {
                let fence = if matches!(event, Event::InlineMath(_)) { "$" } else { "$$" };
                let inside =
                    self.without_quote_marks(&typed()[fence.len()..range.len() - fence.len()]);
                [fence, inside.trim(), fence].concat().into()
            }
            Event::Code(_) if is_masked => self.code_span(typed()).into(),
            Event::Text(_) | Event::Html(_) | Event::InlineHtml(_) if is_masked => typed().into(),
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                (&**text).into()
            }
            _ => "".into(),
        };
        self.without_tag_prefix(self.masks.restore_dollars(content))
    }

    pub(super) fn without_tag_prefix<'t>(&self, text: Cow<'t, str>) -> Cow<'t, str> {
        if self.in_html && text.contains(INLINE_TAG_PREFIX) {
            text.replace(INLINE_TAG_PREFIX, "").into()
        } else {
            text
        }
    }

    /// Escapes each `|` in `text` if a table row is being read, to tell it from the bars between cells.
    pub(super) fn in_cell<'t>(&self, text: Cow<'t, str>) -> Cow<'t, str> {
        let has_bar = matches!(self.role, Role::Header | Role::Row) && scan::has(&text, b'|');
        if has_bar { text.replace('|', "\\|").into() } else { text }
    }

    /// The content of a code span, as the parser would give it. `typed` is its source, with the backticks.
    fn code_span(&self, typed: &str) -> String {
        let fence = typed.len() - typed.trim_start_matches('`').len();
        let mut code = self.without_quote_marks(&typed[fence..typed.len() - fence]);
        if matches!(self.role, Role::Header | Role::Row) {
            code = code.replace("\\|", "|");
        }
        let padding = [' ', '\n'];
        code.strip_prefix(padding)
            .and_then(|it| it.strip_suffix(padding))
            .unwrap_or(&code)
            .to_owned()
    }

    /// Removes the `>` marks of the enclosing block quotes from all lines of `source` but the first.
    fn without_quote_marks(&self, source: &str) -> String {
        let unquoted = |line| {
            (0..self.builder.tree.container().quotes)
                .fold(line, |rest: &str, _| rest.trim_start().strip_prefix('>').unwrap_or(rest))
        };
        let mut lines = source.split_inclusive('\n');
        lines.next().into_iter().chain(lines.map(unquoted)).collect()
    }

    /// Handles a line break in a paragraph. Inside an admonition such as `!!! note`, a line with too little
    /// indentation ends the admonition. This follows MkDocs. CommonMark would continue the paragraph.
    fn line_break(&mut self, next_line: usize) {
        self.builder.prose.space();
        if !self.open_inlines.is_empty()
            || self.containers.iter().all(|container| container.column.is_none())
        {
            return;
        }
        let rest = self.text[next_line..].trim_start_matches([' ', '\t', '>']);
        let column = self.column(self.text.len() - rest.len());
        if let Some(left) = self.containers.iter().find(|container| container.column > Some(column))
        {
            self.leave(left.block, next_line);
        }
    }

    /// Ends the paragraph and closes `block` at `end`, although the parser considers both still open.
    fn leave(&mut self, block: u32, end: usize) {
        let end = self.origin.file_range(0..end).end;
        self.builder.end_block(Medium::Prose, self.role);
        self.builder.tree.close_leaf(end);
        self.builder.tree.close(block, end);
        self.builder.tree.close_if(BlockKind::List);
    }

    fn inline_html(&mut self, html: &str, range: Range<usize>) {
        let span = self.origin.file_range(range.clone());
        // An HTML comment normally ends the sentence. But a link or a strikethrough must not be cut in two.
        // Inside those, the comment stays in the sentence as a tag.
        let may_break =
            self.open_inlines.iter().all(|open| matches!(open, OpenInline::Emphasis(_)));
        let inside = html.starts_with("<!--").then(|| html::comment(html, 0).0);
        // An empty HTML comment is normally just formatting. In MDX it breaks the build, so there it is
        // kept as a tag.
        let inside =
            inside.filter(|it| self.dialect != Dialect::Mdx || !html[it.clone()].trim().is_empty());
        if let Some(inside) = inside.filter(|_| may_break) {
            self.builder.end_block(Medium::Prose, self.role);
            self.builder.prose.open_markup(span.start);
            let text = self.without_quote_marks(&html[inside.clone()]);
            self.builder.prose.words(&text, span.start + inside.start..span.end);
            self.builder.prose.close_markup(span.end);
            return self.builder.end_block(Medium::Comment, Role::Body);
        }
        match syntax::edge_of_tag(html) {
            Some(Edge::Opens("code")) => self.is_in_code_tag = true,
            Some(Edge::Closes("code")) => self.is_in_code_tag = false,
            _ => {}
        }
        if self.dialect == Dialect::Mdx {
            self.count_tag(html, &range);
        }
        let at_margin = html.starts_with("</")
            && may_break
            && self.text[..range.start].ends_with('\n')
            && matches!(self.text[range.end..].chars().next(), None | Some('\n'));
        if at_margin {
            self.builder.end_block(Medium::Prose, self.role);
            self.leave_list(range.start);
        }
        // Keep the line ends in a JSX expression that has a `//` comment or a template string.
        let script =
            html.split_once('{').filter(|_| self.dialect == Dialect::Mdx).map(|(_, code)| code);
        let has_lines =
            script.is_some_and(|it| it.contains('`') || it.replace("://", "").contains("//"));
        let tag = if has_lines { html.replace('\n', "⏎").into() } else { unwrapped(html) };
        self.builder.prose.marked(MarkKind::Tag, &tag, span);
        if at_margin {
            self.builder.end_as_one_sentence(Medium::Prose, Role::Body);
        }
    }

    /// Updates `open_tags`: +1 for an opening tag, -1 for a closing tag. Only a tag that shares its line
    /// with text counts, because MDX requires such a tag to open and close in one paragraph.
    fn count_tag(&mut self, tag: &str, range: &Range<usize>) {
        /// How many bytes on each side of the tag are searched for text on the same line. The limit keeps a
        /// long line of tags from taking quadratic time.
        const MAX_SEARCH_BYTES: usize = 400;
        let before =
            &self.text[self.text.floor_char_boundary(range.start.saturating_sub(MAX_SEARCH_BYTES))
                ..range.start];
        let after =
            &self.text[range.end..self.text.floor_char_boundary(range.end + MAX_SEARCH_BYTES)];
        let ends = [before.rsplit('\n').next(), after.split('\n').next()];
        let ends = ends.map(|end| {
            without_indent(end.unwrap_or_default(), usize::MAX)
                .trim_matches([INLINE_TAG_PREFIX, ' '])
        });
        if !ends.iter().all(|end| end.is_empty() || html::is_only_tags(end)) {
            self.open_tags += match syntax::edge_of_tag(&unwrapped(tag)) {
                Some(Edge::Opens(_)) => 1,
                Some(_) => -1,
                None => 0,
            };
        }
    }

    /// Ends the open list at an unindented closing tag such as `</div>`. CommonMark would add the tag to the last item
    /// instead. The list stays open if that item goes on below the tag with an indented line.
    fn leave_list(&mut self, tag: usize) {
        let Some(&OpenContainer { block, end, .. }) = self.containers.first() else { return };
        let rest = &self.text[tag..end.max(tag)];
        let is_indented =
            |line: &str| line.starts_with([' ', '\t', '>']) && !line.trim().is_empty();
        let is_open = self.builder.tree.open_blocks().any(|open| open == block);
        if is_open && !rest.lines().any(is_indented) {
            self.leave(block, tag);
            self.builder.tree.open_leaf(BlockKind::Paragraph, self.file_offset(tag));
        }
    }
}

/// Returns `text` with each sequence of spaces, tabs and line ends replaced by one space.
fn unwrapped(text: &str) -> Cow<'_, str> {
    if !text.contains("  ") && !text.contains(|c: char| c.is_ascii_control()) && text != " " {
        return text.into();
    }
    let edge = |is_spaced| if is_spaced { " " } else { "" };
    let start = text.trim_ascii_start().len() < text.len();
    let end = text.trim_ascii_end().len() < text.len();
    [edge(start), &text.split_ascii_whitespace().collect::<Vec<_>>().join(" "), edge(end)]
        .concat()
        .into()
}

/// Marks the end of each `%` comment in a formula with `↵`. A comment runs to the end of its line, so
/// rewrapping there would change the formula.
fn with_comment_ends(math: &str) -> Cow<'_, str> {
    if !math.contains('%') {
        return math.into();
    }
    let line = |line: &str| {
        let has_comment = line.replace("\\%", "").contains('%');
        if has_comment { line.replace('\n', " ↵\n") } else { line.to_owned() }
    };
    math.split_inclusive('\n').map(line).collect()
}

/// Appends `outer` to `ranges` and removes the ranges inside it, so that the list stays sorted.
fn enclose(ranges: &mut Vec<Range<usize>>, outer: Range<usize>) {
    ranges.truncate(ranges.partition_point(|range| range.start < outer.start));
    ranges.push(outer);
}

/// Whether the emphasis at `range` is more likely part of a name or a path, as in `__init__.py`.
fn is_inside_word(text: &str, range: Range<usize>) -> bool {
    fn touches(beyond: impl Iterator<Item = char>) -> bool {
        /// How many characters beside the emphasis are examined. It is enough to see past the `*` of nested
        /// emphasis, and keeps a long row of `*` from being scanned again and again.
        const MAX_CHARS: usize = 8;
        let mut beyond = beyond.take(MAX_CHARS).peekable();
        // Skip further `*` and `_`: they belong to other emphasis, which gets its own check.
        let marks = std::iter::from_fn(|| beyond.next_if(|c| matches!(c, '*' | '_'))).count();
        match beyond.next() {
            Some('.') => beyond.next().is_some_and(joins),
            // In `*a*/*b*`, `*a*/(b + c)` and `*a*/2` the slash is not part of a path.
            Some('/') => match beyond.next() {
                Some('*' | '_' | '(' | ')') => false,
                Some('0'..='9') => beyond.next().is_some_and(|c| c != ' '),
                _ => true,
            },
            Some(c) => marks == 0 && joins(c),
            None => false,
        }
    }
    let called = text[..range.end].ends_with("__") && text[range.end..].starts_with('(');
    let is_in_path = text[range.clone()].trim_matches(['*', '_']).starts_with('/')
        && text[..range.start].ends_with('/');
    called
        || is_in_path
        || touches(text[..range.start].chars().rev())
        || touches(text[range.end..].chars())
}

/// Whether the stars that the parser read as `emphasis` are more likely the wildcards of two file patterns (globs), as
/// in `*.log and build/*`.
fn is_glob(emphasis: &str) -> bool {
    let inside = emphasis.trim_matches('*');
    let mut start = inside.chars();
    let opens = matches!(start.next(), Some('.' | '/' | '_' | '-'))
        && start.next().is_some_and(char::is_lowercase);
    let closes = inside.ends_with(['/', '_', '-']);
    // `**/clr and /ZW**` starts like a glob, but is two command-line options in bold. So text between `**` counts as
    // globs only if it also ends like one, as `**/src and docs/**` does. Between single stars, one end is enough.
    let is_starred = if emphasis.starts_with("**") { opens && closes } else { opens || closes };
    emphasis.starts_with('*') && is_starred && inside.contains([' ', '\n'])
}
