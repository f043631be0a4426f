//! Cuts Markdown source into segments: sentences, and markup lines such as code fences.
//!
//! Every byte of the source is in a segment, or in the gap between two (spaces, list markers).

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::HashMap;

use crate::model::whole_lines;
use crate::text::split::syntax::is_fence;
use crate::text::{BlockKind, Document, Enclosures, Medium, Role, Sentence};

/// The segments of one version of a file, in source order. Methods take indices into this list.
pub struct Segments<'a> {
    pub document: &'a Document,
    pub source: &'a str,
    segments: Vec<Segment>,
    /// For each sentence index, the index of its segment.
    of_sentence: Vec<usize>,
    /// Maps a segment that opens or closes a construct, such as `<div>` or `:::tip`, to all segments from the opening
    /// one to the closing one.
    enclosures: HashMap<usize, Range<usize>>,
    tags: Enclosures<'a>,
}

/// A sentence, or a markup line that holds no sentence: a code fence, a rule, a link definition.
struct Segment {
    span: Range<usize>,
    sentence: Option<usize>,
    /// All segments of the paragraph, heading, table row, field or line that this segment is in.
    block: Range<usize>,
    /// All segments of the enclosing code block, front matter or HTML comment, fences included. For a table's header,
    /// the header and the `|---|` line below it. For an underlined heading, the heading and its underline.
    delimited_block: Option<Range<usize>>,
    is_code: bool,
}

/// The text between two blocks, split at its line breaks. For `" |\n\n- "`, `tail` is `" |"`, `breaks` is `"\n\n"`
/// and `head` is `"- "`.
#[derive(Clone, Copy)]
pub struct Spacing<'a> {
    pub tail: &'a str,
    pub breaks: &'a str,
    pub head: &'a str,
}

impl<'a> Segments<'a> {
    /// Cuts `source` into segments. Each sentence of `document` must be at the same byte offsets in `source`.
    pub fn new(document: &'a Document, source: &'a str) -> Self {
        let mut sentences: Vec<_> = document.sentences().collect();
        sentences.sort_by_key(|sentence| sentence.span().start);
        let mut all = Self {
            document,
            source,
            segments: Vec::new(),
            of_sentence: vec![0; document.len()],
            enclosures: HashMap::default(),
            tags: Enclosures::of(document.sentences()),
        };
        let mut done = 0;
        for sentence in sentences {
            let span = without_comment_marks(sentence, source);
            let start = source.floor_char_boundary(span.start).max(done);
            all.push_lines(done..start);
            done = source.ceil_char_boundary(span.end).max(start);
            all.of_sentence[sentence.index()] = all.len();
            all.push(start..done, Some(sentence.index()));
        }
        all.push_lines(done..source.len());
        all.find_blocks();
        all.find_delimited_blocks();
        for enclosure in &all.tags.all {
            let [open, close] = [enclosure.open, enclosure.close].map(|it| all.of_sentence[it]);
            all.enclosures
                .extend([open, close].map(|end| (end, open.min(close)..open.max(close) + 1)));
        }
        all
    }

    fn push(&mut self, span: Range<usize>, sentence: Option<usize>) {
        self.segments.push(Segment {
            span,
            sentence,
            block: 0..0,
            delimited_block: None,
            is_code: false,
        });
    }

    /// Adds a segment for each whole, non-blank line between two sentences. `between` is a byte range.
    fn push_lines(&mut self, between: Range<usize>) {
        let mut end = between.start;
        for line in whole_lines(&self.source[between.clone()]) {
            let starts_line = end > between.start || self.segments.is_empty();
            end += line.len();
            let text = line.trim_start_matches([' ', '\t', '>']);
            let is_whole = starts_line && (line.ends_with('\n') || end == self.source.len());
            if is_whole && !text.trim_end().is_empty() {
                self.push(end - text.len()..end - text.len() + text.trim_end().len(), None);
            }
        }
    }

    fn find_blocks(&mut self) {
        let starts = (1..self.len()).filter(|&at| {
            let is_first = self.sentence(at).is_none_or(Sentence::starts_block);
            // All lines of an HTML comment are one block, because they share one `<!--` and one `-->`.
            let comment = |at| {
                let block = self.sentence(at)?.block();
                (block.kind() == BlockKind::Comment).then(|| block.index())
            };
            (is_first || self.sentence(at - 1).is_none())
                && self.between(at).contains('\n')
                && (comment(at).is_none() || comment(at) != comment(at - 1))
        });
        let mut start = 0;
        for end in Vec::from_iter(starts.chain([self.len()])) {
            self.segments[start..end].iter_mut().for_each(|segment| segment.block = start..end);
            start = end;
        }
    }

    /// Sets `delimited_block` on the segments of these blocks: code, the front matter, a table header with its `|---|`
    /// line, an underlined heading, and a comment that has its `<!--` or `-->` on a line of its own.
    fn find_delimited_blocks(&mut self) {
        let first_from =
            |segments: &[Segment], at: usize| segments.partition_point(|it| it.span.end <= at);
        for block in self.document.blocks() {
            let span = block.span();
            let is_code = block.kind() == BlockKind::Code;
            let start = first_from(&self.segments, span.start);
            let end = match block.kind() {
                BlockKind::Code | BlockKind::FrontMatter => {
                    let last = block.sentences().last().filter(|_| is_code);
                    let end = self.segments.partition_point(|it| it.span.start < span.end);
                    end.max(last.map_or(0, |last| self.of_sentence[last] + 1))
                }
                BlockKind::Comment => {
                    let end = self.segments.partition_point(|it| it.span.start < span.end);
                    let sentences = self.sentences(start..end).count();
                    let has_mark_on_own_line = start + sentences < end;
                    if sentences == 0 || !has_mark_on_own_line {
                        continue;
                    }
                    end
                }
                BlockKind::Header if start < self.len() => {
                    self.len().min(self.block(start).end + 1)
                }
                // A heading and its underline, such as `-----`.
                BlockKind::Heading => {
                    let end = self.segments.partition_point(|it| it.span.start < span.end);
                    if start >= end || self.sentence(end - 1).is_some() {
                        continue;
                    }
                    end
                }
                _ => continue,
            };
            for segment in &mut self.segments[start..end.max(start)] {
                segment.delimited_block = Some(start..end);
                segment.is_code = is_code;
            }
        }
    }

    pub fn len(&self) -> usize {
        self.segments.len()
    }

    pub fn sentence(&self, at: usize) -> Option<Sentence<'a>> {
        Some(self.document.sentence(self.segments.get(at)?.sentence?))
    }

    pub fn sentences(&self, run: Range<usize>) -> impl Iterator<Item = Sentence<'a>> {
        run.filter_map(|at| self.sentence(at))
    }

    /// Returns the source text of each segment that is not a sentence, such as a fence or a link definition.
    pub fn markup_lines(&self) -> impl Iterator<Item = &'a str> {
        (0..self.len())
            .filter(|&at| self.sentence(at).is_none())
            .map(|at| self.source_text(at..at + 1))
    }

    pub fn of(&self, sentence: Sentence<'_>) -> usize {
        self.of_sentence[sentence.index()]
    }

    /// Converts `run`, a range of sentence indices, to a range of segments. Returns `None` if the source has those
    /// sentences apart or in another order.
    pub fn of_run(&self, run: Range<usize>) -> Option<Range<usize>> {
        let segments = self.of_sentence[run.start]..self.of_sentence[run.end - 1] + 1;
        self.sentences(segments.clone()).map(Sentence::index).eq(run).then_some(segments)
    }

    /// Returns the index of the segment that contains the byte at `offset`. For a byte between two segments, returns
    /// the later one.
    pub fn at_byte(&self, offset: usize) -> usize {
        self.segments.partition_point(|segment| segment.span.end <= offset)
    }

    pub fn span(&self, run: Range<usize>) -> Range<usize> {
        if run.is_empty() {
            return 0..0;
        }
        self.segments[run.start].span.start..self.segments[run.end - 1].span.end
    }

    /// Returns the source text of the segments in `run`, including the spaces and list markers between them.
    pub fn source_text(&self, run: Range<usize>) -> &'a str {
        &self.source[self.span(run)]
    }

    /// Returns the byte range of the segments in `run`. The range is widened to the start of the line if `run` starts
    /// a block, and to the end of the line if `run` ends a block.
    pub fn line_span(&self, run: Range<usize>) -> Range<usize> {
        let span = self.span(run.clone());
        let after = self.gap(run.end);
        let head = if self.starts_block(run.start) { self.gap(run.start).head.len() } else { 0 };
        let is_last = self.block(run.end - 1).end == run.end;
        let tail = if is_last { after.tail.len() + after.breaks.len().min(1) } else { 0 };
        span.start - head..span.end + tail
    }

    /// Returns the plain text of segment `at` if it is a sentence, or its source text if it is a line such as a
    /// fence.
    pub fn text_or_markup(&self, at: usize) -> &'a str {
        self.sentence(at).map_or(self.source_text(at..at + 1), Sentence::text)
    }

    /// Returns the plain text of the sentences among the segments `run`, joined with spaces.
    pub fn text(&self, run: Range<usize>) -> String {
        Vec::from_iter(self.sentences(run).map(Sentence::text)).join(" ")
    }

    /// Returns the source text between segment `at` and the previous segment, such as spaces or a list marker. With
    /// `at == len()`, returns the text after the last segment.
    pub fn between(&self, at: usize) -> &'a str {
        let start = at.checked_sub(1).map_or(0, |before| self.segments[before].span.end);
        &self.source[start..self.segments.get(at).map_or(self.source.len(), |it| it.span.start)]
    }

    /// Returns the text between segment `at` and the previous segment, split into the end of the previous line, the
    /// line breaks and the start of the next line.
    pub fn gap(&self, at: usize) -> Spacing<'a> {
        let text = self.between(at);
        // The text between two segments is only a few bytes long, so a plain loop is faster than `str::find`.
        let is_newline = |byte| byte == b'\n';
        let first =
            if at == 0 { 0 } else { text.bytes().position(is_newline).unwrap_or(text.len()) };
        let last = text.bytes().rposition(is_newline).map_or(first, |newline| newline + 1);
        Spacing { tail: &text[..first], breaks: &text[first..last], head: &text[last..] }
    }

    pub fn block(&self, at: usize) -> Range<usize> {
        self.segments[at].block.clone()
    }

    /// Returns the segments of the paragraph, table, code block or comment that holds segment `at`.
    pub fn outer_block(&self, at: usize) -> Range<usize> {
        let own = self.delimited_block(at).unwrap_or_else(|| self.block(at));
        let table = self.nearest_sentence(at).and_then(|it| it.block().parent());
        let Some(table) = table.filter(|it| it.kind() == BlockKind::Table) else { return own };
        let rows = table.sentences();
        own.start.min(self.of_sentence[rows.start])..own.end.max(self.of_sentence[rows.end - 1] + 1)
    }

    /// Returns the segments of the innermost block quote around segment `at`, from its first sentence to its last.
    pub fn quote(&self, at: usize) -> Option<Range<usize>> {
        let mut around = self.nearest_sentence(at)?.block().outward();
        let sentences = around.find(|it| it.kind() == BlockKind::Quote)?.sentences();
        Some(self.of_sentence[sentences.clone().next()?]..self.of_sentence[sentences.end - 1] + 1)
    }

    pub fn is_heading(&self, at: usize) -> bool {
        self.sentence(at).is_some_and(|it| it.level() > 0)
    }

    pub fn starts_block(&self, at: usize) -> bool {
        self.segments[at].block.start == at
    }

    pub fn delimited_block(&self, at: usize) -> Option<Range<usize>> {
        self.segments.get(at)?.delimited_block.clone()
    }

    /// Whether segment `at` is in a code block, a comment or the front matter, after the line that opens it.
    pub fn follows_opening(&self, at: usize) -> bool {
        self.delimited_block(at).is_some_and(|block| block.start < at)
    }

    /// Whether segment `at` is a table row, or [follows the opening](Self::follows_opening) of its block.
    pub fn continues_table_or_code(&self, at: usize) -> bool {
        self.sentence(at).is_some_and(|it| it.role() == Role::Row) || self.follows_opening(at)
    }

    /// If segment `at` opens or closes a construct such as `<div>` or `:::tip`, returns all segments from the opening
    /// one to the closing one.
    pub fn enclosure(&self, at: usize) -> Option<Range<usize>> {
        self.enclosures.get(&at).cloned()
    }

    /// Returns the segments of the code block that contains segment `at`, fences included, or `None` outside code.
    pub fn code(&self, at: usize) -> Option<Range<usize>> {
        self.segments.get(at).filter(|segment| segment.is_code)?.delimited_block.clone()
    }

    /// Returns the segment that opens the file's last code block, if that block's fence is never closed.
    pub fn unclosed_fence(&self) -> Option<usize> {
        let code = self.code(self.len().checked_sub(1)?)?;
        let is_fence = |at: usize| is_fence(self.source_text(at..at + 1));
        let is_closed = code.len() > 1 && self.sentence(code.end - 1).is_none();
        (is_fence(code.start) && !is_closed).then_some(code.start)
    }

    /// Returns the segments of each set of tags that belong together, in order: the opening tag, each `else`, and the
    /// closing tag.
    pub fn statements(&self) -> Vec<Vec<usize>> {
        let mut all = BTreeMap::<_, BTreeSet<_>>::new();
        for enclosure in &self.tags.all {
            let ends = [enclosure.open, enclosure.close].map(|it| self.of_sentence[it]);
            all.entry(enclosure.statement).or_default().extend(ends);
        }
        all.into_values().map(Vec::from_iter).collect()
    }

    /// Whether segment `at` closes a construct that an earlier segment opened, as `</div>` and `{% endif %}` do.
    pub fn closes(&self, at: usize) -> bool {
        self.enclosure(at).is_some_and(|all| all.start < at)
    }

    /// Returns the sentence of segment `at`. For a fence or a table's `|---|` line, returns the first sentence of its
    /// code block, front matter or table header.
    pub fn nearest_sentence(&self, at: usize) -> Option<Sentence<'a>> {
        self.sentence(at).or_else(|| self.sentences(self.delimited_block(at)?).next())
    }

    /// Returns the index of the segment that is the parent of segment `at`. A level-1 heading is taken as the file's
    /// title, and does not count as the parent of the headings below it.
    pub fn parent(&self, at: usize) -> Option<usize> {
        let sentence = self.nearest_sentence(at)?;
        let is_section =
            |it: Sentence<'_>| it.role() == Role::Heading && it.starts_item_or_titled_block();
        let parent = sentence.parent()?;
        (!(is_section(sentence) && parent.level() == 1)).then(|| self.of(parent))
    }

    /// Returns the segment that opens the innermost tag around segment `at`, such as `<div>` or `:::tip`.
    pub fn opener(&self, at: usize) -> Option<usize> {
        Some(self.of_sentence[self.tags.opener(self.nearest_sentence(at)?.index())?])
    }

    /// Returns the parent of segment `at`, and the segment that opens the innermost tag around it.
    pub fn holders(&self, at: usize) -> impl Iterator<Item = usize> {
        self.parent(at).into_iter().chain(self.opener(at))
    }

    pub fn is_under(&self, at: usize, parent: usize) -> bool {
        std::iter::successors(self.parent(at), |&at| self.parent(at)).any(|it| it == parent)
    }

    /// Returns the range of segment `at` and all segments that it governs, such as a heading with its whole section.
    /// A bold label, such as `**Avoid**`, governs the text up to the next label or heading.
    pub fn with_descendants(&self, at: usize) -> Range<usize> {
        let is_label = self.sentence(at).is_some_and(Sentence::is_bold_label);
        let ends_label =
            |it: Sentence<'_>| it.level() > 0 || it.is_bold_label() || it.is_unordered();
        let belongs = |next: &usize| {
            self.nearest_sentence(*next).is_none_or(|it| is_label && !ends_label(it))
                || self.is_under(*next, at)
                || self
                    .delimited_block(at)
                    .is_some_and(|it| it.end == next + 1 && self.sentence(*next).is_none())
        };
        let last = (at + 1..self.len())
            .take_while(belongs)
            .filter(|&it| self.nearest_sentence(it).is_some());
        at..last.last().unwrap_or(at) + 1
    }
}

/// Returns the byte range of `sentence`, without the `<!--` and `-->` of an HTML comment.
///
/// The merge treats those marks as spacing between segments, like the outer bars of a table row. A mark on a line of
/// its own becomes a segment, like a fence.
fn without_comment_marks(sentence: Sentence<'_>, source: &str) -> Range<usize> {
    let span = sentence.span();
    let is_comment = sentence.container().medium == Medium::Comment
        && sentence.block().kind() == BlockKind::Comment;
    let Some(typed) = source.get(span.clone()).filter(|_| is_comment) else { return span };
    let opened = typed.strip_prefix("<!--").map(|it| it.trim_start_matches(' '));
    let starts_line = || source[..span.start].rsplit('\n').next().is_none_or(is_blank);
    let opened = match opened {
        Some(rest) if !rest.starts_with('\n') => rest,
        Some(rest) if starts_line() => rest.trim_start(),
        _ => typed,
    };
    let ends_line = || source[span.end..].split('\n').next().is_none_or(is_blank);
    let closed = match opened.strip_suffix("-->").map(|it| it.trim_end_matches(' ')) {
        Some(rest) if !rest.ends_with('\n') => rest,
        Some(rest) if ends_line() => rest.trim_end(),
        _ => opened,
    };
    let start = span.end - opened.len();
    start..start + closed.len()
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}
