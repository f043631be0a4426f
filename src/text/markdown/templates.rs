//! Adds a site generator's syntax, such as `:::tip` or `{{ name }}`, to the document as raw text. The
//! Markdown parser sees only placeholders (masks) for it.

use std::ops::Range;

use super::masks::{Mask, MaskKind};
use super::walker::{OpenInline, Walker};
use crate::text::split::margin::{after_marker, without_indent};
use crate::text::split::syntax::{Dialect, Edge, Line, heading_id, is_definition, is_fence};
use crate::text::tree::nodes::{BlockKind, Node};
use crate::text::tree::record::{MarkKind, Medium, Role, Unrendered};

impl Walker<'_, '_> {
    /// Adds site generator syntax, such as a `:::tip` line, as one block. The parser saw a placeholder
    /// heading for each line of the mask. Call this for the first of those headings.
    pub(super) fn masked_block(&mut self, mask: &Mask) {
        let span = self.origin.file_range(mask.range.clone());
        match mask.kind {
            MaskKind::Directive => {
                self.add_line_as_typed(mask.range.clone(), Role::Directive);
                return self.flag_if_merged_with_neighbour(mask);
            }
            MaskKind::Admonition => return self.add_line_as_typed(mask.range.clone(), Role::Title),
            MaskKind::Callout => {
                self.builder.tree.open(BlockKind::Admonition, span.start);
                return self.add_line_as_typed(mask.range.clone(), Role::Title);
            }
            MaskKind::TaggedCode => {
                self.builder.tree.open_leaf(BlockKind::Code, span.start);
                let lines = Vec::from_iter(mask.lines(self.text));
                self.template(&Mask { range: lines[0].clone(), ..*mask });
                self.builder.end_as_one_sentence(Medium::Code, Role::Label);
                // Leave out the closing tag, as we do with a closing code fence. But keep the last line if
                // it has more than the tag's name, such as code before the tag.
                let last = self.text[lines[lines.len() - 1].clone()].trim_start();
                let words = last.split_whitespace().filter(|it| it.contains(char::is_alphanumeric));
                let is_bare = !last.trim_start_matches('{').contains('{') && words.count() == 1;
                let code = lines[1..lines.len() - usize::from(is_bare)].iter().cloned();
                let code =
                    code.map(|line| (&self.text[line.clone()], self.origin.file_range(line)));
                self.builder.code(code, true);
            }
            MaskKind::Script | MaskKind::CutTable => {
                let first = self.builder.records.len();
                self.builder.tree.open_leaf(BlockKind::Line, span.start);
                for line in mask.lines(self.text).filter(|line| !line.is_empty()) {
                    let text = self.text[line.clone()].trim_end();
                    self.builder.prose.marked(
                        MarkKind::Template,
                        text,
                        self.origin.file_range(line),
                    );
                    self.builder.end_as_one_sentence(Medium::Code, Role::Body);
                }
                // A blank line separates two tables, so mark a table as a new block. Script lines, such as
                // MDX imports, mean the same with or without blank lines between them.
                if let Some(first) = self.builder.records.get_mut(first) {
                    first.code_break.is_new_block = mask.kind == MaskKind::CutTable;
                }
            }
            _ => {
                self.statement(mask, BlockKind::Line);
                return self.flag_if_merged_with_neighbour(mask);
            }
        }
        self.builder.tree.close_leaf(span.end);
        self.template_end = mask.range.end;
        self.covered = self.covered.max(mask.range.end);
    }

    /// Flags the last sentence, a line such as `:::tip`, if a plain Markdown renderer would merge it with a
    /// neighbour.
    ///
    /// Such a renderer reads `:::tip` as ordinary text. Right below a table, the line becomes a row. Right
    /// above `---` or `===`, it becomes a heading. Right above a link definition or a list item such as `2.`,
    /// the two lines become one paragraph. Right below a quote or a nested list, the line becomes part of that.
    fn flag_if_merged_with_neighbour(&mut self, mask: &Mask) {
        let above = self.content_above(mask.range.start).trim_end();
        let below = self.text[mask.range.end..].split('\n').nth(1).unwrap_or_default();
        let is_in_same_block =
            below.len() - without_indent(below, mask.margin).len() == mask.margin;
        if above.starts_with('|')
            || !above.is_empty() && self.builder.last_follows_deeper_paragraph()
            || is_in_same_block && joins_paragraph_above(below)
        {
            self.builder.set_last_unrendered(Unrendered::Touching);
        }
    }

    /// The parser reads an indented block as code. MDX reads it as a paragraph, which can absorb a line such as `---`
    /// right below it. If that happens to the block that ends at byte `end`, flags the block's last sentence.
    pub(super) fn flag_if_line_below_joins(&mut self, end: usize) {
        let rest = &self.text[self.text[..end].trim_end().len()..];
        if rest.split('\n').nth(1).is_some_and(joins_paragraph_above) {
            self.builder.set_last_unrendered(Unrendered::Touching);
        }
    }

    /// Pandoc reads a heading or an opening `:::` right below a paragraph as part of that paragraph. If the
    /// line at byte `start` is such a case, flags it as not rendering properly.
    pub(super) fn flag_if_below_paragraph(&mut self, start: usize) {
        let above = self.content_above(start);
        let own = self.text[start..].lines().next().unwrap_or_default();
        let opens = own.starts_with('#') || matches!(Line::edge(own), Some(Edge::Opens(_)));
        if opens && !above.is_empty() && !above.starts_with(['#', ':']) && !is_fence(above) {
            self.builder.set_last_unrendered(Unrendered::Touching);
        }
    }

    /// Flags a top-level paragraph if no blank line separates it from the list, quote or table at byte `start`. Pandoc
    /// would read that list, quote or table as more text of the paragraph.
    pub(super) fn flag_paragraph_above(&mut self, start: usize) {
        let is_paragraph =
            |it: &Node| it.kind == BlockKind::Paragraph && it.depth == 0 && it.quotes == 0;
        if self.builder.tree.nodes.last().is_some_and(is_paragraph)
            && !self.content_above(start).is_empty()
        {
            self.builder.set_last_unrendered(Unrendered::Touching);
        }
    }

    /// Returns the line above the one that has byte `at`, without its indentation and `>` marks.
    fn content_above(&self, at: usize) -> &str {
        without_indent(self.text[..at].rsplit('\n').nth(1).unwrap_or_default(), usize::MAX)
    }

    /// MDX rejects a list item that starts with half of an element: a `<div>` that it never closes, or a `</div>`.
    /// Flags the last sentence of such an item.
    pub(super) fn flag_unclosed_element(&mut self, item: &Range<usize>) {
        let content = after_marker(self.text[item.clone()].trim_start()).unwrap_or_default();
        let name = content.trim_start().strip_prefix('<');
        if name.is_some_and(|it| {
            it.starts_with('/')
                || it.starts_with(char::is_alphabetic) && !it.contains("</") && !it.contains("/>")
        }) {
            self.builder.set_last_unrendered(Unrendered::HalfElement);
        }
    }

    /// Adds `text[range]` to the current block. Use this when parts of that text were hidden from the
    /// parser. Hidden template tags, such as `{{ name }}`, are recorded as markup.
    pub(super) fn masked_text(&mut self, range: Range<usize>) {
        use MaskKind::{Admonition, Callout, Directive, Sign, Space};
        let mut at = range.start.max(self.template_end);
        while at < range.end {
            let Some(mask) = self.masks.first_in(&(at..range.end)).cloned() else { break };
            // Two kinds of hidden text are added as plain text: anything other than template syntax, and
            // the rest of a tag that began in an earlier code span or HTML tag.
            if mask.range.start < at
                || matches!(mask.kind, Sign | Space | Admonition | Callout | Directive)
            {
                self.typed_text(at..mask.range.end.min(range.end));
            } else {
                self.typed_text(at..mask.range.start);
                self.inline_template(&mask);
            }
            at = mask.range.end;
        }
        self.typed_text(at.min(range.end)..range.end);
    }

    fn inline_template(&mut self, mask: &Mask) {
        let may_break =
            self.open_inlines.iter().all(|open| matches!(open, OpenInline::Emphasis(_)));
        if may_break && matches!(mask.kind, MaskKind::Attributes | MaskKind::Colon) {
            self.builder.end_block(Medium::Prose, self.role);
        }
        // In the built page, the line `{% if a %}- Stir.` becomes a list item. So the line break and the indentation
        // before the tag matter. Add them to the text as `⏎` and `␣`.
        let is_first =
            || self.text[..mask.range.start].trim_end_matches([' ', '\t']).ends_with('\n');
        let after = &self.text[mask.range.end..];
        if after_marker(after).is_some()
            && self.text[mask.range.clone()].starts_with("{%")
            && is_first()
        {
            let at = self.file_offset(mask.range.start);
            self.builder
                .prose
                .literal(&format!("⏎{}", "␣".repeat(self.column(mask.range.start))), at..at);
        }
        self.template(mask);
        // `{#id}` gives its heading an id, but not from inside emphasis, as in `# *Soup {#id}*`. Append a `*` in that
        // case, so that the heading differs from `# Soup {#id}`.
        if self.role == Role::Heading
            && !self.open_inlines.is_empty()
            && heading_id(&self.text[mask.range.clone()]).is_some()
        {
            self.builder.prose.extend("*");
        }
        if may_break && mask.kind == MaskKind::Attributes {
            self.builder.end_as_one_sentence(Medium::Prose, Role::Directive);
            // An attribute list such as `{: .lead }` applies to the block right above it. A blank line
            // between the two changes that, so record whether there is one.
            let mut above = self.text[..mask.range.start].rsplit('\n').skip(1);
            let is_detached =
                above.next().is_none_or(|it| it.trim_matches([' ', '\t', '>']).is_empty());
            if let Some(record) = self.builder.records.last_mut() {
                record.code_break.blank_lines = is_detached.into();
            }
        }
    }

    /// Adds `text[range]` as plain text. A `<` that MDX or a browser would read as the start of a tag, as in `a <b`, is
    /// recorded as live markup.
    pub(super) fn typed_text(&mut self, range: Range<usize>) {
        let mut at = range.start;
        for sign in memchr::memchr_iter(b'<', &self.text.as_bytes()[range.clone()]) {
            let sign = range.start + sign;
            if self.opens_broken_tag(sign) {
                self.words(at..sign);
                let span = self.origin.file_range(sign..sign + 1);
                self.builder.prose.marked(MarkKind::Template, "<", span);
                at = sign + 1;
            }
        }
        self.words(at..range.end);
    }

    /// Whether MDX or a browser would read the `<` at byte `sign` as the start of a tag. The parser took it for text.
    ///
    /// In MDX, `a <b` breaks the build, while `a < b` and `a \<b` do not. In an HTML block, a browser hides the text
    /// after `<b` or `<!--`.
    fn opens_broken_tag(&self, sign: usize) -> bool {
        let after = &self.text[sign + 1..];
        if self.dialect == Dialect::Mdx {
            return !self.text[..sign].ends_with('\\') && !after.starts_with([' ', '\n']);
        }
        self.in_html && after.starts_with(|c: char| c.is_ascii_alphabetic() || "!/?".contains(c))
    }

    fn words(&mut self, range: Range<usize>) {
        let text = self.in_cell(self.without_tag_prefix(self.text[range.clone()].into()));
        self.builder.prose.words(&text, self.origin.file_range(range));
    }
}

/// Whether `line` would be merged into a paragraph that stands right above it. A `---` or `===` line turns the
/// paragraph into a heading. A link definition, or a list item such as `2.`, is read as more of the paragraph's text.
fn joins_paragraph_above(line: &str) -> bool {
    let line = without_indent(line, usize::MAX).trim_end();
    let is_underline = |sign| !line.is_empty() && line.trim_start_matches(sign).is_empty();
    let cannot_interrupt_paragraph = after_marker(line).is_some_and(|rest| {
        rest.is_empty()
            || !matches!(&line[..line.len() - rest.len()], "-" | "*" | "+" | "1." | "1)")
    });
    is_underline('-') || is_underline('=') || is_definition(line) || cannot_interrupt_paragraph
}
