//! HTML blocks. The parser leaves them raw, but the text between their tags is prose to be compared.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::margin::after_marker;
use super::syntax::{Dialect, is_fence};
use crate::model::whole_lines;

/// The text of an HTML block is parsed again as Markdown, and a `<` at the start of a line would then open another HTML
/// block. This character is put before the `<`, so that the parser reads an inline tag instead. Unicode reserves the
/// character for such internal use.
pub const INLINE_TAG_PREFIX: char = '\u{FDD0}';

/// Elements whose content is code.
const RAW_ELEMENTS: [&str; 4] = ["pre", "script", "style", "textarea"];

/// Text that is put together from parts of a file, with the byte range in the file that each part came from.
#[derive(Default)]
pub struct Excerpt {
    pub text: String,
    /// For each part: its start in `text`, and its range in the file.
    parts: Vec<(usize, Range<usize>)>,
}

impl Excerpt {
    pub fn with_capacity(length: usize) -> Self {
        Self { text: String::with_capacity(length), parts: Vec::new() }
    }

    pub fn push(&mut self, text: &str, origin: Range<usize>) {
        self.parts.push((self.text.len(), origin));
        self.text.push_str(text);
    }

    /// Converts `range` of this excerpt's text to the byte range of the file that it came from.
    pub fn file_range(&self, range: Range<usize>) -> Range<usize> {
        let within = |parts: usize, at: usize| {
            let (start, origin) = &self.parts[parts.saturating_sub(1)];
            (origin.start + (at - start)).min(origin.end)
        };
        let start = within(self.parts.partition_point(|&(at, _)| at <= range.start), range.start);
        let end = within(self.parts.partition_point(|&(at, _)| at < range.end), range.end);
        start..end.max(start)
    }

    /// The lines of `range`, each with its range in the file.
    pub fn lines(&self, range: Range<usize>) -> impl Iterator<Item = (&str, Range<usize>)> {
        let mut at = range.start;
        whole_lines(&self.text[range]).map(move |line| {
            let start = at;
            at += line.len();
            let line = line.strip_suffix('\n').unwrap_or(line);
            (line, self.file_range(start..start + line.len()))
        })
    }
}

/// One part of an HTML block: a comment, code, or other text.
pub enum HtmlPart {
    /// The range of a comment's text, and the range of the whole comment with `<!--` and `-->`.
    Comment(Range<usize>, Range<usize>),
    /// The content of a `<pre>`, `<script>`, `<style>` or `<textarea>` element.
    Code(Range<usize>),
    /// Tags and prose, ready to be parsed as Markdown.
    Markdown(Excerpt),
}

/// Cuts an HTML block into comments, code (such as the content of `<pre>`), and text to be parsed as Markdown.
pub fn parts(block: &Excerpt, dialect: Dialect) -> Vec<HtmlPart> {
    let mut cutter =
        Cutter { block, parts: Vec::new(), run: Excerpt::default(), indent: 0, has_item: false };
    let text = block.text.as_str();
    let mut at = 0;
    let mut fenced = false;
    let mut line_end = 0;
    while at < text.len() {
        if line_end <= at {
            line_end = text[at..].find('\n').map_or(text.len(), |newline| at + newline + 1);
        }
        let line = text[at..line_end].trim_start_matches([' ', '\t']);
        let start = line_end - line.len();
        fenced ^= is_fence(line);
        if fenced || !line.starts_with('<') {
            cutter.take(at..line_end, !fenced && is_lone_marker(line.trim_end()));
            at = line_end;
        } else if line.starts_with("<!--") {
            let (inside, end) = comment(text, start);
            cutter.end_run();
            cutter.parts.push(HtmlPart::Comment(inside, start..end));
            at = end;
        } else if let Some(code) = first_raw_content(text, start..line_end) {
            cutter.alone(start..code.start);
            at = code.end;
            cutter.parts.push(HtmlPart::Code(code));
        } else {
            let wrapped = !cutter.run.text.is_empty() && start - at > cutter.indent;
            // In MDX, a closing tag that is indented into a list item cannot close a tag above the list.
            let is_in_item = wrapped && cutter.has_item && dialect == Dialect::Mdx;
            if is_only_tags(line) && (line.starts_with("</") && !is_in_item || !wrapped) {
                cutter.alone(at..line_end);
            } else {
                if cutter.run.text.trim_end().ends_with('>') {
                    cutter.end_run();
                }
                cutter.take(at..line_end, true);
            }
            at = line_end;
        }
    }
    cutter.end_run();
    cutter.parts
}

/// Whether `line` is only a `>`, a bullet or a list number. Parsed as Markdown, it would leave no text
/// to compare.
fn is_lone_marker(line: &str) -> bool {
    let sign = line.trim_start_matches(|c: char| c.is_ascii_digit());
    matches!(line, ">" | "-" | "+" | "*") || sign.len() < line.len() && matches!(sign, "." | ")")
}

struct Cutter<'a> {
    block: &'a Excerpt,
    parts: Vec<HtmlPart>,
    run: Excerpt,
    /// The indentation of the first line in `run`, the Markdown collected so far. This much is removed from
    /// every line.
    indent: usize,
    /// Whether a line in `run` starts a list item.
    has_item: bool,
}

impl Cutter<'_> {
    /// Appends `line` to the collected Markdown. Set `needs_prefix` to keep the line from starting a new
    /// block. That puts an [`INLINE_TAG_PREFIX`] before its content.
    fn take(&mut self, line: Range<usize>, needs_prefix: bool) {
        let text = &self.block.text[line.clone()];
        let indent = text.len() - text.trim_start_matches([' ', '\t']).len();
        if self.run.text.is_empty() {
            self.indent = indent;
            self.has_item = false;
        }
        self.has_item |= after_marker(&text[indent..]).is_some();
        let content = line.start + indent..line.end;
        let margin = line.start + indent.min(self.indent)..content.start;
        self.run.push(&self.block.text[margin.clone()], self.block.file_range(margin));
        if needs_prefix {
            let at = self.block.file_range(content.clone()).start;
            self.run.push(INLINE_TAG_PREFIX.encode_utf8(&mut [0; 4]), at..at);
        }
        self.run.push(&self.block.text[content.clone()], self.block.file_range(content));
    }

    /// Adds the HTML tags in the range `tags` as a part of their own, to be parsed separately from the text
    /// around them.
    fn alone(&mut self, tags: Range<usize>) {
        self.end_run();
        self.take(tags, true);
        self.end_run();
    }

    fn end_run(&mut self) {
        let run = std::mem::take(&mut self.run);
        if !run.text.trim().is_empty() {
            self.parts.push(HtmlPart::Markdown(run));
        }
    }
}

/// The range of the text inside the comment that opens at `start`, and the end of the whole comment.
pub fn comment(text: &str, start: usize) -> (Range<usize>, usize) {
    // Search from the `--` of `<!--`, because `<!-->` is a complete comment.
    match text[start + 2..].find("-->").map(|found| start + 2 + found) {
        Some(close) => ((start + 4).min(close)..close, close + 3),
        None => (start + 4..text.len(), text.len()),
    }
}

/// Finds the first code element, such as `<pre>`, that opens in `text[line]`. Returns the range of its
/// content in `text`. The search stops at a comment or a code span.
fn first_raw_content(text: &str, line: Range<usize>) -> Option<Range<usize>> {
    let signs = text[line.clone()].match_indices(['<', '`']).map(|(at, _)| line.start + at);
    let mut tags =
        signs.take_while(|&at| !text[at..].starts_with('`') && !text[at..].starts_with("<!--"));
    tags.find_map(|at| raw_content(text, at))
}

/// Returns the content range of the element that opens at byte `start`, if it is one of the
/// [`RAW_ELEMENTS`], such as `<pre>`, or holds a Mermaid diagram.
fn raw_content(text: &str, start: usize) -> Option<Range<usize>> {
    let names = |at: usize, name: &str| {
        text.get(at..at + name.len()).is_some_and(|found| found.eq_ignore_ascii_case(name))
            && text[at + name.len()..].starts_with([' ', '>', '\t', '\n'])
    };
    let is_diagram = || {
        let tag = text[start + 1..].split(['<', '>', '\n']).next().unwrap_or_default();
        attributes(tag, &["class"]).any(|classes| classes.split(' ').any(|it| it == "mermaid"))
    };
    let name = RAW_ELEMENTS.into_iter().find(|name| names(start + 1, name));
    let name = name.or_else(|| (names(start + 1, "div") && is_diagram()).then_some("div"))?;
    let tag = start + text[start..].find(['>', '\n'])?;
    let mut closers = text[tag..].match_indices("</").map(|(at, _)| tag + at);
    Some(tag + 1..closers.find(|&at| names(at + 2, name)).unwrap_or(text.len()))
}

pub fn is_only_tags(line: &str) -> bool {
    line.trim_end().ends_with('>')
        && line.split('>').map(str::trim_start).all(|tag| tag.is_empty() || tag.starts_with('<'))
}

/// The values of the named attributes of `tag`. For `<a href="x">` and `["href"]`, that is `x`.
pub fn attributes<'a>(
    tag: &'a str,
    names: &'static [&'static str],
) -> impl Iterator<Item = &'a str> {
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#" ([a-zA-Z-]+) ?= ?(?:"([^"]*)"|'([^']*)'|([^ "'>]+))"#).expect("valid")
    });
    let found = tag.contains('=').then(|| ATTRIBUTE.captures_iter(tag)).into_iter().flatten();
    found.filter_map(move |attribute| {
        let (_, [name, value]) = attribute.extract();
        names.iter().any(|wanted| wanted.eq_ignore_ascii_case(name)).then_some(value)
    })
}
