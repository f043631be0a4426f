//! Finds syntax that the Markdown parser would misread, such as `:::tip` or `{{ a * b }}`, so that it can
//! be replaced with placeholders (masks). A fast scan picks the few lines to examine.

use std::borrow::Cow;
use std::ops::Range;

use super::cut_tables;
use super::masks::{Mask, MaskKind, Masks};
use crate::model::whole_lines;
use crate::text::split::margin::{after_marker, without_indent, without_margin};
use crate::text::split::scan;
use crate::text::split::syntax::{
    self, Dialect, Edge, Line, SNIPPET, Template, is_definition, is_fence,
};
use crate::text::words::joins;

/// Prepares `text` for the Markdown parser by replacing syntax that it would misread, such as `:::tip`,
/// with placeholders of the same length. Returns the new text, and a record of what was replaced.
pub fn masked(text: &str, dialect: Dialect) -> (Cow<'_, str>, Masks) {
    let scripts =
        memchr::memchr_iter(b'\n', if dialect == Dialect::Mdx { text.as_bytes() } else { &[] });
    let scripts = std::iter::once(0).chain(scripts.map(|newline| newline + 1));
    let scripts = scripts.filter(|&start| dialect.starts_script(&text[start..]));
    let signs = scan::positions(text, |[own, second, third]| {
        let is_doubled = own.are_those_of(second);
        // Characters that may start generator syntax when tripled, as in `!!!`, `:::` and `===`: `!`, and
        // the ASCII range from `/` to `?`.
        let is_fence_sign = own.are(b'!') | !own.are_outside(b'/', b'?');
        is_doubled & own.are_those_of(third) & is_fence_sign
            | is_doubled & own.are(b'$')
            | second.are(b':') & third.are(b' ') & own.are_outside(b'!', u8::MAX)
            | own.are(b'[') & second.are(b'!')
            | own.are(b'[') & second.are(b'T') & third.are(b'O')
            | second.are(b'[') & (is_doubled | own.are(b'*') | own.are(b'^'))
            | is_doubled & third.are(b'm') & own.are(b'-')
            | own.are(b'8') & second.are(b'<')
            | own.are(b'{')
            | own.are(b'@')
            | own.are(b'\t')
    });
    let mut masker = Masker {
        text,
        dialect,
        masks: Vec::new(),
        unclosed: Vec::new(),
        paragraph_end: 0,
        last_row_end: 0,
        table_end: 0,
    };
    let mut done = 0;
    // For `: `, the scan reports the byte before the colon. If the colon starts a line, that byte is on the
    // line above, so step forward to the colon.
    let signs = signs.map(|sign| sign + usize::from(text.as_bytes()[sign..].starts_with(b"\n: ")));
    let mut signs = Vec::from_iter(signs.chain(scripts));
    signs.sort_unstable();
    for sign in signs {
        if sign >= done {
            let start = memchr::memrchr(b'\n', &text.as_bytes()[..sign]).map_or(0, |at| at + 1);
            done = masker.line(start) + 1;
        }
    }
    Masks::apply(text, masker.masks)
}

struct Masker<'a> {
    text: &'a str,
    dialect: Dialect,
    masks: Vec<Mask>,
    /// Each entry is a closing delimiter, such as `}}`, that a search did not find, and the offset at which that search
    /// ended. Saves searching the same text again.
    unclosed: Vec<(&'a str, usize)>,
    /// The end offset of the paragraph in which a template tag was last opened. Cached for the paragraph's
    /// other tags.
    paragraph_end: usize,
    /// The end of the last template tag that was found between the rows of a table.
    last_row_end: usize,
    /// The end offset of the last table that was checked for template tags that break it. Avoids checking it again.
    table_end: usize,
}

impl<'a> Masker<'a> {
    fn push(&mut self, kind: MaskKind, range: Range<usize>, margin: usize) -> usize {
        let end = range.end;
        self.masks.push(Mask { kind, range, margin });
        end
    }

    fn line_end(&self, at: usize) -> usize {
        memchr::memchr(b'\n', &self.text.as_bytes()[at..]).map_or(self.text.len(), |end| at + end)
    }

    /// Returns the line above the one that starts at byte `start`.
    fn line_above(&self, start: usize) -> &'a str {
        self.text[..start.saturating_sub(1)].rsplit('\n').next().unwrap_or_default()
    }

    /// The lines after the one that ends at `end`, each with its end offset. Stops at a code fence.
    fn lines_below(&self, end: usize) -> impl Iterator<Item = (&'a str, usize)> + use<'a> {
        let lines = whole_lines(self.text.get(end + 1..).unwrap_or_default());
        let lines = lines.scan(end, |end, line| {
            let line = line.strip_suffix('\n').unwrap_or(line);
            *end += line.len() + 1;
            Some((line, *end))
        });
        lines.take_while(|(line, _)| !is_fence(without_margin(line)))
    }

    /// The end of the last line before the next blank line or code fence, searching from `at`.
    fn paragraph_end(&self, at: usize) -> usize {
        let end = self.line_end(at);
        let lines = self
            .lines_below(end)
            .take_while(|(line, _)| !without_indent(line, usize::MAX).is_empty());
        lines.last().map_or(end, |(_, end)| end)
    }

    /// Records which parts of the line at byte `start` must be hidden from the parser. Syntax that spans
    /// several lines is handled whole. Returns the end offset of the last line handled.
    fn line(&mut self, start: usize) -> usize {
        let end = self.line_end(start);
        let line = &self.text[start..end];
        let content = without_margin(line);
        let margin = line.len() - content.len();
        let range = start + margin..end;
        match Line::of(content) {
            _ if is_fence(content) => end,
            _ if line.starts_with("\t>") && self.line_above(start).starts_with('>') => {
                self.push(MaskKind::Sign, start + 1..start + 2, 0);
                end
            }
            Some(Line::Directive) => self.push(MaskKind::Directive, range, margin),
            Some(Line::Block) => {
                self.push(MaskKind::Directive, range, margin);
                self.options(end, margin)
            }
            Some(Line::Admonition) if content.len() >= "-   #".len() => {
                self.push(MaskKind::Admonition, range, margin)
            }
            Some(Line::Callout) if starts_quote(line, self.line_above(start)) => {
                self.push(MaskKind::Callout, range, margin)
            }
            Some(Line::Statement) => self.push(MaskKind::Statement, range, margin),
            _ if content.trim_end() == SNIPPET => {
                let closing = self.closing_line(end, SNIPPET, |line| line == SNIPPET);
                closing.map_or(end, |end| self.push(MaskKind::TaggedCode, range.start..end, margin))
            }
            _ if self.dialect.starts_script(line) && self.line_above(start).trim().is_empty() => {
                self.push(MaskKind::Script, start..self.paragraph_end(start), 0)
            }
            _ if content.starts_with("$$") && content.matches("$$").count() == 1 => {
                self.math(end, margin)
            }
            _ if end < self.text.len() && is_delimiter_row_with_tab(line) => {
                self.push(MaskKind::Space, start + line.trim_end().len()..end, 0)
            }
            // Hide nothing in a link definition. The parser gives no source range for its URL, so hidden
            // text there could not be restored.
            _ if is_definition(content) || self.line_above(start).trim_end().ends_with("]:") => end,
            _ => self.templates(start, margin),
        }
    }

    /// Hides from the parser the indented options below a line such as `/// warning`. That line ends at
    /// byte `end`. Returns the end of the last option, or `end` if there are no options.
    fn options(&mut self, end: usize, margin: usize) -> usize {
        let is_option = |line: &str| {
            let own = without_indent(line, margin);
            own.starts_with("    ") && !own.trim().is_empty()
        };
        let mut options = self.lines_below(end).take_while(|(line, _)| is_option(line)).peekable();
        let start = options.peek().map(|(line, end)| end - without_indent(line, margin).len());
        match start.zip(options.last()) {
            Some((start, (_, end))) => self.push(MaskKind::Script, start..end, margin),
            None => end,
        }
    }

    /// Hides a `+`, `>` or the like at the start of each line of a `$$` formula. The parser would start a
    /// list or another block there.
    ///
    /// The opening `$$` line ends at byte `end`. Returns the end of the closing line, or `end` if the
    /// formula never closes.
    fn math(&mut self, end: usize, margin: usize) -> usize {
        let before = self.masks.len();
        for (line, line_end) in self.lines_below(end) {
            let content = without_indent(line, margin).trim_start();
            if content.is_empty() {
                break;
            }
            if content.starts_with(|c: char| c.is_ascii_digit() || "+-*>#=_|<:".contains(c)) {
                self.push(
                    MaskKind::Sign,
                    line_end - content.len()..line_end - content.len() + 1,
                    0,
                );
            }
            if content.contains("$$") {
                return line_end;
            }
        }
        self.masks.truncate(before);
        end
    }

    /// Hides from the parser the template syntax, such as `{{ name }}`, in the line at byte `start`. The
    /// line's content begins after `margin` bytes. Returns the end offset of the last line handled.
    fn templates(&mut self, start: usize, margin: usize) -> usize {
        let first = start + margin;
        let mut end = self.line_end(start);
        let mut at = first;
        if self.text[first..end].starts_with(": ") {
            at = self.push(MaskKind::Colon, first..first + 1, margin);
        }
        // Headings and table rows are one line long, so a tag in one must close on that line.
        let may_wrap = !self.text[first..].starts_with(['#', '|']);
        let may_have_attributes =
            self.text[first..].starts_with('#') && self.text[..end].trim_end().ends_with('}');
        let mut is_in_code = false;
        while let Some(found) = self.next_opener(at..end) {
            let open = at + found;
            at = open + 1;
            if self.text[open..].starts_with('`') {
                is_in_code = !is_in_code;
                continue;
            }
            let limit = (!may_wrap).then_some(end);
            let Some((kind, close)) = self.template(open, limit, may_have_attributes) else {
                continue;
            };
            // A tag that opens in a code span cannot close outside that span.
            if is_in_code && self.text[open..close].contains('`') {
                continue;
            }
            end = if close > end { self.line_end(close) } else { end };
            if may_wrap
                && !is_in_code
                && let Some(end) = self.tagged_code(open..close, first..end, margin)
            {
                return end;
            }
            let close =
                self.inline_code_end(open..close, end).filter(|_| !is_in_code).unwrap_or(close);
            let is_alone = open == first && self.text[close..end].trim().is_empty();
            if is_alone && let Some(end) = self.statement(start, open..close) {
                return end;
            }
            let kind = if is_alone { kind } else { MaskKind::Inline };
            at = self.push(kind, open..close, margin);
        }
        end
    }

    /// The offset within `range` of the next character that may open a code span or template syntax.
    fn next_opener(&self, range: Range<usize>) -> Option<usize> {
        match self.dialect {
            Dialect::Quarto => self.text[range].find(['{', '`', '@', '^']),
            _ => memchr::memchr2(b'{', b'`', &self.text.as_bytes()[range]),
        }
    }

    /// Recognises template syntax, such as `{{ name }}` or `{: .lead }`, at byte `open`. Returns a kind of mask and the
    /// syntax's end offset. The kind applies only if the syntax is alone on its line. The search stops at byte `limit`,
    /// which defaults to the end of the paragraph. `may_have_attributes` is set for a heading that ends in `}`.
    fn template(
        &mut self,
        open: usize,
        limit: Option<usize>,
        may_have_attributes: bool,
    ) -> Option<(MaskKind, usize)> {
        let (before, rest) = self.text.split_at(open);
        let is_escaped = (before.len() - before.trim_end_matches('\\').len()) % 2 == 1;
        if !rest.starts_with('{') {
            let is_in_address = rest.starts_with('@') && before.ends_with(|c| joins(c) || c == '/');
            let length = self.dialect.citation(rest).filter(|_| !is_escaped && !is_in_address)?;
            return Some((MaskKind::Inline, open + length));
        }
        if self.dialect == Dialect::Mdx {
            // An unclosed `{` breaks an MDX build, so it counts as template syntax too.
            let close =
                (!is_escaped).then(|| self.closing(open, limit, "}", balanced).unwrap_or(open + 1));
            return close.map(|close| (MaskKind::Inline, close));
        }
        // Template engines run before Markdown, so a backslash does not escape their tags.
        let tag =
            Template::at_start_of(rest).and_then(|Template { open: opener, close, .. }| {
                let find = |text: &str| {
                    Some(opener.len() + text.get(opener.len()..)?.find(close)? + close.len())
                };
                self.closing(open, limit, close, find)
            });
        let attributes = || {
            syntax::attribute_list(rest, may_have_attributes || before.ends_with([')', ']']))
                .filter(|_| !is_escaped)
        };
        tag.map(|close| (MaskKind::Inline, close))
            .or_else(|| attributes().map(|length| (MaskKind::Attributes, open + length)))
    }

    /// Finds the end of the tag that starts at byte `open` and closes with `delimiter`. The search stops at
    /// byte `limit`, which defaults to the end of the paragraph. Failed searches are cached.
    ///
    /// The `length` callback gets the text from `open` on, and returns the tag's length.
    fn closing(
        &mut self,
        open: usize,
        limit: Option<usize>,
        delimiter: &'a str,
        length: impl Fn(&str) -> Option<usize>,
    ) -> Option<usize> {
        if self.is_unclosed(delimiter, open) {
            return None;
        }
        if self.paragraph_end <= open {
            self.paragraph_end = self.paragraph_end(open);
        }
        let end = limit.unwrap_or(self.paragraph_end);
        let length = length(&self.text[open..end]);
        self.unclosed.extend(length.is_none().then_some((delimiter, end)));
        Some(open + length?)
    }

    /// Hides a template tag that is alone on its lines from the parser, so that the tag becomes a block of its own.
    /// Returns the end of the hidden text, or `None` for a tag that stays inline, such as `{{ name }}`.
    fn statement(&mut self, start: usize, range: Range<usize>) -> Option<usize> {
        let tag = &self.text[range.clone()];
        let template = Template::at_start_of(tag).filter(|_| self.dialect != Dialect::Mdx)?;
        let end = self.line_end(range.end);
        let margin = range.start - start;
        if !template.stands_alone(tag) {
            return None;
        }
        // A tag between the rows of a table is read as one more row. But if a tag can break the table, as
        // an `{% if %}` around only the header does, the whole table is kept as raw text.
        let follows_row = without_margin(self.line_above(start)).starts_with('|');
        let starts_item =
            after_marker(without_indent(&self.text[start..end], usize::MAX)).is_some();
        if !starts_item && (follows_row || start > 1 && self.last_row_end + 1 == start) {
            self.last_row_end = end;
            return self.cut_table(start);
        }
        let kind =
            if template.outputs_nothing(tag) { MaskKind::Control } else { MaskKind::Statement };
        Some(self.push(kind, range.start..end, margin))
    }

    /// Hides a whole table from the parser if a template tag can break it, as an `{% if %}` around only the
    /// header does. `start` is the offset of a line in the table that has a tag. Returns the end of the
    /// hidden text.
    fn cut_table(&mut self, start: usize) -> Option<usize> {
        if start <= self.table_end {
            return None;
        }
        let rows = cut_tables::rows_around(self.text, start);
        self.table_end = self.paragraph_end(start);
        let typed = Some(&self.text[rows.clone()]).filter(|it| cut_tables::is_cut(it))?;
        let margin = typed.len() - without_indent(typed, usize::MAX).len();
        self.masks.truncate(self.masks.partition_point(|mask| mask.range.end <= rows.start));
        Some(self.push(MaskKind::CutTable, rows.start + margin..self.table_end, margin))
    }

    /// If `text[range]` is a tag that wraps code, such as `{{< highlight >}}`, returns its delimiters and its name.
    fn code_tag(&self, range: Range<usize>) -> Option<(&'static Template, &'a str)> {
        let tag = &self.text[range];
        let template = Template::at_start_of(tag).filter(|_| self.dialect != Dialect::Mdx)?;
        Some((template, template.opens_code(tag)?))
    }

    /// If `text[range]` is a tag such as `{{< highlight >}}` that is closed before `line_end`, returns the end of the
    /// closing tag.
    fn inline_code_end(&self, range: Range<usize>, line_end: usize) -> Option<usize> {
        let (template, name) = self.code_tag(range.clone())?;
        let next = range.end + self.text[range.end..line_end].find(template.open)?;
        let end = next + self.text[next..line_end].find(template.close)? + template.close.len();
        (end - next > template.open.len()
            && template.edge(&self.text[next..end]) == Edge::Closes(name))
        .then_some(end)
    }

    /// Hides a block of code from the parser: a tag such as `{{< highlight >}}`, the lines below it, and its closing
    /// tag. `range` is the opening tag. `line` is that tag's line, without the first `margin` bytes of indentation,
    /// bullets and `>` marks. Returns the end of the hidden text.
    fn tagged_code(
        &mut self,
        range: Range<usize>,
        line: Range<usize>,
        margin: usize,
    ) -> Option<usize> {
        let (template, name) = self.code_tag(range.clone())?;
        let rest = &self.text[range.end..line.end];
        let follows_text = range.start > line.start;
        if rest.contains(template.open) || follows_text && !rest.trim_start().is_empty() {
            return None;
        }
        let closes = |line: &str| {
            let last = line.ends_with(template.close).then(|| line.rfind(template.open));
            last.flatten().is_some_and(|at| template.edge(&line[at..]) == Edge::Closes(name))
        };
        let end = self.closing_line(line.end, name, closes)?;
        if !follows_text {
            return Some(self.push(MaskKind::TaggedCode, range.start..end, margin));
        }
        // The tag stays in its sentence, and the code starts on the next line.
        self.push(MaskKind::Inline, range, margin);
        let code = without_indent(&self.text[line.end + 1..end], margin);
        Some(self.push(MaskKind::Script, end - code.len()..end, margin))
    }

    /// Finds the line that closes the tag called `name`, and returns the end of that line. Tests each line
    /// after byte `end` with the `closes` callback.
    ///
    /// Gives up at a code fence, or at another tag that wraps code. Either shows that the content is
    /// Markdown and not code.
    fn closing_line(
        &mut self,
        end: usize,
        name: &'a str,
        closes: impl Fn(&str) -> bool,
    ) -> Option<usize> {
        if self.is_unclosed(name, end) {
            return None;
        }
        // Tags that wrap code do not nest, so stop at the next such tag. Otherwise each unclosed tag would
        // cause a search of the whole file.
        let opens_code = |line: &str| {
            let last = ["{{<", "{%"].into_iter().filter_map(|open| line.rfind(open)).max();
            let mut tags = [0, last.unwrap_or(0)].into_iter().map(|at| &line[at..]);
            tags.any(|tag| {
                Template::at_start_of(tag).is_some_and(|it| it.opens_code(tag).is_some())
            })
        };
        let mut searched = end;
        for (line, end) in self.lines_below(end) {
            let line = without_indent(line, usize::MAX).trim_end();
            if closes(line) {
                return Some(end);
            }
            if opens_code(line) {
                break;
            }
            searched = end;
        }
        self.unclosed.push((name, searched));
        None
    }

    /// Whether an earlier search for `delimiter` went past `at` without finding it.
    fn is_unclosed(&mut self, delimiter: &str, at: usize) -> bool {
        self.unclosed.retain(|&(_, end)| at < end);
        self.unclosed.iter().any(|&(known, _)| known == delimiter)
    }
}

/// The length of the `{...}` expression that `text` starts with, including nested braces.
fn balanced(text: &str) -> Option<usize> {
    let mut depth = 0_usize;
    let end = memchr::memchr2_iter(b'{', b'}', text.as_bytes()).find(|&at| {
        depth = if text.as_bytes()[at] == b'{' { depth + 1 } else { depth - 1 };
        depth == 0
    });
    end.map(|end| end + 1)
}

/// Whether `line` starts a block quote, given the line `above` it.
fn starts_quote(line: &str, above: &str) -> bool {
    let margin =
        |line: &'_ str| line[..line.len() - without_margin(line).len()].trim_end().to_owned();
    let own = margin(line);
    let above = margin(above);
    let starts_item = !without_indent(&own, usize::MAX).is_empty();
    own.ends_with('>') && (starts_item || own.matches('>').count() > above.matches('>').count())
}

fn is_delimiter_row_with_tab(line: &str) -> bool {
    line.trim_end_matches(' ').ends_with('\t')
        && line.contains('|')
        && line.trim_matches(['|', '-', ':', '>', ' ', '\t']).is_empty()
}
