//! Cuts Markdown source into segments: sentences, and markup lines such as code fences.
//!
//! Every byte of the source is in a segment, or in the gap between two (spaces, list markers).

use std::ops::Range;

use foldhash::HashMap;

use crate::model::whole_lines;
use crate::text::{BlockKind, Document, Enclosures, Medium, Role, Sentence};

/// The segments of one version of a file, in source order. Methods take indices into this list.
pub struct Segments<'a> {
    pub document: &'a Document,
    pub source: &'a str,
    segments: Vec<Segment>,
    /// For each sentence index, the index of its segment.
    of_sentence: Vec<usize>,
    /// For each segment that opens or closes a tag or a directive, all segments from opener to closer.
    enclosures: HashMap<usize, Range<usize>>,
}

/// A sentence, or a markup line that holds no sentence: a code fence, a rule, a link definition.
struct Segment {
    span: Range<usize>,
    sentence: Option<usize>,
    /// All segments of the paragraph, heading, table row, field or line that this segment is in.
    block: Range<usize>,
    /// All segments of the enclosing code block or front matter, fences included. For a table's header, the
    /// header and the `|---|` line below it.
    delimited_block: Option<Range<usize>>,
    is_code: bool,
}

/// The text between two blocks, in parts: `" |\n\n- "` has the tail `" |"`, two line breaks and the head `"- "`.
#[derive(Clone, Copy)]
pub struct Spacing<'a> {
    pub tail: &'a str,
    pub breaks: &'a str,
    pub head: &'a str,
}

impl<'a> Segments<'a> {
    /// Cuts `source` into segments. It must have the sentences of `document` at the same byte offsets.
    pub fn new(document: &'a Document, source: &'a str) -> Self {
        let mut sentences: Vec<_> = document.sentences().collect();
        sentences.sort_by_key(|sentence| sentence.span().start);
        let mut all = Self {
            document,
            source,
            segments: Vec::new(),
            of_sentence: vec![0; document.len()],
            enclosures: HashMap::default(),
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
        for enclosure in Enclosures::of(document.sentences()).all {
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

    /// Adds a segment for each whole, non-blank line in the bytes `between` two sentences.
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

    /// Marks the range of each code block, of the front matter, and of each table header with its `|---|` line.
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
                BlockKind::Header if start < self.len() => {
                    self.len().min(self.block(start).end + 1)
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

    /// The source text of each segment that is not a sentence, such as a fence or a link definition.
    pub fn markup_lines(&self) -> impl Iterator<Item = &'a str> {
        (0..self.len())
            .filter(|&at| self.sentence(at).is_none())
            .map(|at| self.source_text(at..at + 1))
    }

    pub fn of(&self, sentence: Sentence<'_>) -> usize {
        self.of_sentence[sentence.index()]
    }

    /// The segments of the sentences in `run`, or `None` if the source has them apart or in another order.
    pub fn of_run(&self, run: Range<usize>) -> Option<Range<usize>> {
        let segments = self.of_sentence[run.start]..self.of_sentence[run.end - 1] + 1;
        self.sentences(segments.clone()).map(Sentence::index).eq(run).then_some(segments)
    }

    /// The segment that contains the byte at `offset`, or the next segment if that byte is in a gap.
    pub fn at_byte(&self, offset: usize) -> usize {
        self.segments.partition_point(|segment| segment.span.end <= offset)
    }

    pub fn span(&self, run: Range<usize>) -> Range<usize> {
        if run.is_empty() {
            return 0..0;
        }
        self.segments[run.start].span.start..self.segments[run.end - 1].span.end
    }

    /// The source text of the segments in `run`, including the gaps between them.
    pub fn source_text(&self, run: Range<usize>) -> &'a str {
        &self.source[self.span(run)]
    }

    /// The byte range of `run`, widened to the start of the line if it starts a block, and to the end of the
    /// line if it ends one.
    pub fn line_span(&self, run: Range<usize>) -> Range<usize> {
        let span = self.span(run.clone());
        let after = self.gap(run.end);
        let head = if self.starts_block(run.start) { self.gap(run.start).head.len() } else { 0 };
        let is_last = self.block(run.end - 1).end == run.end;
        let tail = if is_last { after.tail.len() + after.breaks.len().min(1) } else { 0 };
        span.start - head..span.end + tail
    }

    /// The plain text of the sentence at `at`, or the source text if that segment is a markup line.
    pub fn text_or_markup(&self, at: usize) -> &'a str {
        self.sentence(at).map_or(self.source_text(at..at + 1), Sentence::text)
    }

    /// The plain text of all sentences in `run`, joined with spaces.
    pub fn text(&self, run: Range<usize>) -> String {
        Vec::from_iter(self.sentences(run).map(Sentence::text)).join(" ")
    }

    /// The source text of the gap before segment `at`. With `at == len()`, the text after the last segment.
    pub fn between(&self, at: usize) -> &'a str {
        let start = at.checked_sub(1).map_or(0, |before| self.segments[before].span.end);
        &self.source[start..self.segments.get(at).map_or(self.source.len(), |it| it.span.start)]
    }

    /// The gap before segment `at`, split into the end of the previous line, the line breaks and the start of
    /// the next line.
    pub fn gap(&self, at: usize) -> Spacing<'a> {
        let text = self.between(at);
        // A gap is only a few bytes long, so a plain loop is faster than `str::find`.
        let is_newline = |byte| byte == b'\n';
        let first =
            if at == 0 { 0 } else { text.bytes().position(is_newline).unwrap_or(text.len()) };
        let last = text.bytes().rposition(is_newline).map_or(first, |newline| newline + 1);
        Spacing { tail: &text[..first], breaks: &text[first..last], head: &text[last..] }
    }

    pub fn block(&self, at: usize) -> Range<usize> {
        self.segments[at].block.clone()
    }

    pub fn starts_block(&self, at: usize) -> bool {
        self.segments[at].block.start == at
    }

    pub fn delimited_block(&self, at: usize) -> Option<Range<usize>> {
        self.segments.get(at)?.delimited_block.clone()
    }

    /// If segment `at` opens or closes a tag or a directive, all segments from the opener to the closer.
    pub fn enclosure(&self, at: usize) -> Option<Range<usize>> {
        self.enclosures.get(&at).cloned()
    }

    /// The segments of the code block that `at` is in.
    pub fn code(&self, at: usize) -> Option<Range<usize>> {
        self.segments.get(at).filter(|segment| segment.is_code)?.delimited_block.clone()
    }

    /// Whether the segment `at` closes a tag or a directive.
    pub fn closes(&self, at: usize) -> bool {
        self.enclosure(at).is_some_and(|all| all.start < at)
    }

    /// The sentence at `at`. For a markup line such as a fence, the first sentence of the block that it delimits.
    pub fn nearest_sentence(&self, at: usize) -> Option<Sentence<'a>> {
        self.sentence(at).or_else(|| self.sentences(self.delimited_block(at)?).next())
    }

    /// The segment of the parent of segment `at`. The file's level-1 title does not count as a section's parent.
    pub fn parent(&self, at: usize) -> Option<usize> {
        let sentence = self.nearest_sentence(at)?;
        let is_section =
            |it: Sentence<'_>| it.role() == Role::Heading && it.starts_item_or_titled_block();
        let parent = sentence.parent()?;
        (!(is_section(sentence) && parent.level() == 1)).then(|| self.of(parent))
    }

    pub fn is_under(&self, at: usize, parent: usize) -> bool {
        std::iter::successors(self.parent(at), |&at| self.parent(at)).any(|it| it == parent)
    }

    /// Segment `at` and all segments under it, such as a heading with its whole section.
    pub fn with_descendants(&self, at: usize) -> Range<usize> {
        let belongs = |next: &usize| {
            self.nearest_sentence(*next).is_none()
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

/// The byte range of `sentence`, without the `<!--` and `-->` of an HTML comment.
///
/// Those marks belong to the gaps, like the bars of a table row, unless they are on lines of their own.
fn without_comment_marks(sentence: Sentence<'_>, source: &str) -> Range<usize> {
    let span = sentence.span();
    let is_comment = sentence.container().medium == Medium::Comment
        && sentence.block().kind() == BlockKind::Comment;
    let Some(typed) = source.get(span.clone()).filter(|_| is_comment) else { return span };
    let opened = typed.strip_prefix("<!--").map(|it| it.trim_start_matches(' '));
    let opened = opened.filter(|it| !it.starts_with('\n')).unwrap_or(typed);
    let closed = opened.strip_suffix("-->").map(|it| it.trim_end_matches(' '));
    let closed = closed.filter(|it| !it.ends_with('\n')).unwrap_or(opened);
    let start = span.end - opened.len();
    start..start + closed.len()
}
