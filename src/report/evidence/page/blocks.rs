//! Lays out a file for the HTML page, as blocks of lines that hold both upstream's text and the port's.
//!
//! Each line records its kind, such as heading or list item, once for upstream and once for the port. The page's script
//! can therefore draw upstream, the port, or both at once.

use std::ops::Range;

use foldhash::HashMap;
use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

use super::shapes::Shapes;
use super::styles::{
    MOVED, ONLY_PORT, ONLY_UPSTREAM, Run, Styled, Styler, inline_diff, moved_away,
};
use crate::align::Pair;
use crate::audit::Finding;
use crate::model::Id;
use crate::report::passage::layout::{EntryKind, LayoutEntry, Marked};
use crate::text::flow::needs_no_space;
use crate::text::{Document, Medium, Role, Sentence};

/// Some files are abridged to keep the page small. In those, a block of up to this many lines can be shown whole. A
/// longer block keeps only its first line, and the lines with a finding, a rename or a move.
const MAX_UNABRIDGED_LINES: usize = 12;

/// A piece of a file that the HTML page shows as a unit.
///
/// It is a paragraph, code block or table of upstream or of the port. A rewritten block and its replacement form one
/// unit.
pub struct Block {
    /// The number of the port's sentences in this block, apart from those shown as added, changed or renamed.
    carried: usize,
    /// The block's text. Empty if the block stands for unchanged text that was left out to keep the HTML page small.
    lines: Vec<Line>,
}

/// One line of text on the HTML page. A line begins wherever upstream or the port starts a paragraph, a table row or a
/// line of code.
#[derive(Default)]
struct Line {
    /// The line's "shape" in the port and in upstream: `heading`, `code` and so on, as [`Shapes::of`] encodes it. If
    /// only one side starts a new line here, the other side's shape is empty.
    port: String,
    upstream: String,
    spans: Vec<Span>,
}

/// A piece of a line on the HTML page: plain text, or text that belongs to a finding, a rename or a move.
#[derive(Serialize)]
#[serde(untagged)]
enum Span {
    Text(Run),
    /// A finding or a renamed sentence. The number is its index in `BlockBuilder::marked`, and the runs are its styled
    /// text. There are no runs for a move, or for a lint about a sentence.
    Marked(usize, Vec<Run>),
    /// Text that upstream has here and the port has elsewhere. The string is the id of the `moved` finding to link to,
    /// or empty if no link is needed.
    MovedAway(String, Vec<Run>),
}

/// Writes arrays, not objects, because field names would take more space than the text itself.
impl Serialize for Block {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        list.serialize_element(&self.carried)?;
        for Line { port, upstream, spans } in &self.lines {
            if port == upstream {
                list.serialize_element(&(port, spans))?;
            } else {
                list.serialize_element(&(port, spans, upstream))?;
            }
        }
        list.end()
    }
}

/// Upstream's or the port's version of a file, with the helpers that format its sentences for the HTML page.
struct Side<'a> {
    styler: Styler<'a>,
    shapes: Shapes<'a>,
}

impl<'a> Side<'a> {
    fn new(document: &'a Document) -> Self {
        Self { styler: Styler::new(document), shapes: Shapes::new(document) }
    }

    fn shape(&self, sentences: &Range<usize>) -> String {
        if sentences.is_empty() { String::new() } else { self.shapes.of(sentences.start) }
    }

    fn role(&self, sentences: &Range<usize>) -> Option<Role> {
        Some(self.styler.document.run(sentences.clone()).next()?.role())
    }
}

/// Turns the interleaved sentences of an upstream file and its port into the blocks that the HTML page shows.
pub struct BlockBuilder<'a> {
    upstream: Side<'a>,
    port: Side<'a>,
    marked: &'a [Marked<'a>],
    /// One entry for each move of this file's upstream text, sorted. An entry holds the upstream index of the first
    /// moved sentence, and the id of the `moved` finding to link to, if any.
    moves: Vec<(usize, Option<Id>)>,
    /// This file's `reworded` and `altered` findings. The key is the index of the finding's first upstream sentence.
    rewordings: HashMap<usize, &'a Finding>,
    /// Caches the last comparison of an upstream block with a port block: the indices of the two blocks, and whether
    /// their Markdown source is equal.
    last_compared: Option<([usize; 2], bool)>,
    /// Whether both upstream and the port have the file. If so, text with nothing opposite it on the other side is
    /// shown as moved, unless a finding says that the text was dropped or added.
    is_paired: bool,
}

impl<'a> BlockBuilder<'a> {
    /// Prepares to lay out an upstream document and its port for the HTML page.
    ///
    /// `marked` holds the findings and renamed sentences to show in this file. `outgoing` holds the findings about the
    /// moved or changed sentences of `upstream`, including those that went to another file.
    pub fn new(
        [upstream, port]: [&'a Document; 2],
        marked: &'a [Marked<'a>],
        outgoing: &[&'a Finding],
        pairs: &[Pair],
        is_paired: bool,
    ) -> Self {
        let mut moves = Vec::new();
        let mut rewordings = HashMap::default();
        for &finding in outgoing {
            let Some(from) = &finding.upstream else { continue };
            if let Some(ends) = &finding.move_ends {
                // Text can get a `moved` finding without changing position, for example when it is now under a
                // different heading. Its old and new positions are then the same, so no link between them is needed.
                let (file, left_at) = &ends.from;
                let next_pair = pairs.get(pairs.partition_point(|it| it.port.start() < *left_at));
                let gap = *left_at..next_pair.map_or(usize::MAX, |it| it.port.start());
                let is_in_place = *file == finding.file && gap.contains(&ends.to.start);
                moves.push((from.sentences.start, (!is_in_place).then_some(finding.id)));
            } else {
                rewordings.insert(from.sentences.start, finding);
            }
        }
        moves.sort_unstable();
        let [upstream, port] = [upstream, port].map(Side::new);
        Self { upstream, port, marked, moves, rewordings, last_compared: None, is_paired }
    }

    /// Groups the interleaved sentences of upstream and the port (`entries`) into blocks such as paragraphs.
    ///
    /// If `whole` is set, every block keeps its text. Otherwise a block keeps its text only if it is a heading of the
    /// port, or has a finding, a rename or a move. The other blocks are reduced to a count of their sentences.
    pub fn build(mut self, entries: &[LayoutEntry], whole: bool) -> Vec<Block> {
        let mut groups =
            Vec::from_iter(entries.chunk_by(|before, entry| self.continues_block(before, entry)));
        // A `Document` sorts front matter fields by key. Put them back in the order of the source.
        let first =
            groups.iter().take_while(|it| matches!(it[0].kind, EntryKind::AboutFile(_))).count();
        let fields = groups[first..].iter().take_while(|it| self.is_field(&it[0])).count();
        groups[first..first + fields].sort_by_key(|it| self.source_line(&it[0]));

        let mut blocks = Vec::<Block>::new();
        for entries in groups {
            let carried = entries
                .iter()
                .filter(|it| it.kind == EntryKind::Text)
                .map(|it| it.port.len())
                .sum();
            let is_heading = self.port.role(&entries[0].port) == Some(Role::Heading);
            let is_needed = whole || is_heading || entries.iter().any(|it| self.is_marked(it));
            match blocks.last_mut() {
                _ if is_needed => blocks.push(Block { carried, lines: self.lines(entries, whole) }),
                Some(gap) if gap.lines.is_empty() => gap.carried += carried,
                _ => blocks.push(Block { carried, lines: Vec::new() }),
            }
        }
        blocks
    }

    /// Whether `entry` belongs to the same block as the entry `before` it.
    fn continues_block(&self, before: &LayoutEntry, entry: &LayoutEntry) -> bool {
        let counterpart = |entry: &LayoutEntry| match entry.kind {
            EntryKind::Wording(nth) => self.marked[nth].finding()?.position.counterpart,
            _ => None,
        };
        matches!(entry.kind, EntryKind::Remark(_))
            || self.upstream.shapes.continues_block(entry.upstream.start)
            || self.port.shapes.continues_block(entry.port.start)
            || counterpart(entry).is_some_and(|it| counterpart(before) == Some(it))
    }

    fn is_field(&self, entry: &LayoutEntry) -> bool {
        matches!(
            self.port.role(&entry.port).or(self.upstream.role(&entry.upstream)),
            Some(Role::Field(_))
        )
    }

    fn source_line(&self, entry: &LayoutEntry) -> Option<usize> {
        let mut sentences = self.port.styler.document.run(entry.port.clone());
        let first =
            sentences.next().or(self.upstream.styler.document.run(entry.upstream.clone()).next());
        first.map(Sentence::line)
    }

    /// Whether `entry` shows a finding, a rename, or text that has moved.
    fn is_marked(&self, entry: &LayoutEntry) -> bool {
        entry.kind != EntryKind::Text
            || self.is_paired && (entry.upstream.is_empty() || entry.port.is_empty())
    }

    fn lines(&mut self, entries: &[LayoutEntry], whole: bool) -> Vec<Line> {
        let mut lines = Vec::<Line>::new();
        let mut needs_space = false;
        for entry in entries {
            let mut line = self.line_started_by(entry);
            let is_new = !line.port.is_empty() || !line.upstream.is_empty();
            let starts_both = !line.port.is_empty() && !line.upstream.is_empty();
            let is_text = !entry.upstream.is_empty() || !entry.port.is_empty();
            if let Some(last) = lines.last_mut().filter(|_| needs_space && is_text && !starts_both)
            {
                last.push_text(vec![Run { style: 0, text: " ".to_owned() }]);
            }
            match lines.last_mut() {
                Some(last) if !is_new => self.add(entry, last),
                _ => {
                    self.add(entry, &mut line);
                    lines.push(line);
                }
            }
            needs_space = if is_text { self.wants_space_after(entry) } else { needs_space };
        }
        if whole || lines.len() <= MAX_UNABRIDGED_LINES { lines } else { abridged(lines) }
    }

    /// Returns a `Line` for `entry` that has no text yet, only its shape (such as `heading`) in the port and in
    /// upstream. Both shapes are empty if `entry` continues the previous line.
    fn line_started_by(&self, entry: &LayoutEntry) -> Line {
        if let EntryKind::AboutFile(nth) = entry.kind {
            let has_text = self.marked[nth].port().is_some_and(|it| !it.text.is_empty());
            let shape = if has_text { "opening-code" } else { "about" };
            return Line { port: shape.into(), upstream: shape.into(), spans: Vec::new() };
        }
        let (port, upstream) = (self.port.shape(&entry.port), self.upstream.shape(&entry.upstream));
        if self.is_paired {
            Line { port, upstream, spans: Vec::new() }
        } else {
            let only = port + &upstream;
            Line { port: only.clone(), upstream: only, spans: Vec::new() }
        }
    }

    fn wants_space_after(&self, entry: &LayoutEntry) -> bool {
        let own = self.port.styler.document.run(entry.port.clone()).next_back();
        let last = own.or(self.upstream.styler.document.run(entry.upstream.clone()).next_back());
        let prose = last.filter(|it| it.container().medium != Medium::Code).map(Sentence::text);
        // Chinese and Japanese put no space between two sentences.
        let end = prose.map(|text| &text[text.floor_char_boundary(text.len().saturating_sub(1))..]);
        end.is_some_and(|end| !needs_no_space(end, end))
    }

    /// Appends the styled text of `entry` to `line`.
    fn add(&mut self, entry: &LayoutEntry, line: &mut Line) {
        let mut upstream = || self.upstream.styler.styled(entry.upstream.clone());
        let mut port = || self.port.styler.styled(entry.port.clone());
        let span = match entry.kind {
            EntryKind::Remark(nth) => Span::Marked(nth, Vec::new()),
            EntryKind::AboutFile(nth) => {
                let text = self.marked[nth].port().map_or("", |it| &it.text);
                Span::Marked(nth, Styled::plain(text).runs(0))
            }
            EntryKind::Wording(nth) => {
                let marked = self.marked[nth];
                let flags = marked.finding().map_or(&[][..], |it| &it.flags);
                let runs = match (marked.upstream(), marked.port()) {
                    (_, None) => upstream().runs(ONLY_UPSTREAM),
                    (None, _) => port().runs(ONLY_PORT),
                    (Some(_), _) if !entry.upstream.is_empty() => {
                        inline_diff(upstream(), port(), flags)
                    }
                    // The sentence has moved as well as changed, so `entry` has no upstream text. Take that text
                    // from the old location (`from`).
                    (Some(from), _) => {
                        let runs = inline_diff(Styled::of_location(from), port(), flags);
                        runs.into_iter()
                            .map(|run| Run { style: run.style | MOVED, ..run })
                            .collect()
                    }
                };
                Span::Marked(nth, runs)
            }
            EntryKind::Text if entry.port.is_empty() && self.is_paired => {
                self.moved_away_span(entry)
            }
            EntryKind::Text if entry.port.is_empty() => return line.push_text(upstream().runs(0)),
            EntryKind::Text if entry.upstream.is_empty() => {
                return line.push_text(port().runs(if self.is_paired { MOVED } else { 0 }));
            }
            EntryKind::Text => return line.push_text(self.carried(entry).runs(0)),
        };
        line.spans.push(span);
    }

    /// Returns the styled text of an `entry` whose words are the same in upstream and the port. Any difference in
    /// formatting, such as bold on only one side, is recorded in the styles.
    fn carried(&mut self, entry: &LayoutEntry) -> Styled {
        let port = self.port.styler.styled(entry.port.clone());
        let upstream_document = self.upstream.styler.document;
        let port_document = self.port.styler.document;
        let upstream_block = upstream_document.sentence(entry.upstream.start).block();
        let port_block = port_document.sentence(entry.port.start).block();
        let indices = [upstream_block.index(), port_block.index()];
        // Finding upstream's formatting means parsing its block again. Skip that if the two blocks have the same
        // Markdown source, as most do.
        let has_same_source = match self.last_compared {
            Some((last, is_equal)) if last == indices => is_equal,
            _ => {
                upstream_document.source()[upstream_block.span()]
                    == port_document.source()[port_block.span()]
            }
        };
        self.last_compared = Some((indices, has_same_source));
        if has_same_source {
            return port;
        }
        port.with_formatting_of(&self.upstream.styler.styled(entry.upstream.clone()))
    }

    /// Builds the span that shows a moved sentence at its old position.
    fn moved_away_span(&mut self, entry: &LayoutEntry) -> Span {
        let at = entry.upstream.start;
        let text = self.upstream.styler.styled(entry.upstream.clone());
        let rewording =
            self.rewordings.get(&at).and_then(|it| Some((it.port.as_ref()?, &it.flags)));
        let runs = match rewording {
            Some((port, flags)) => moved_away(text, Styled::of_location(port), flags),
            None => text.runs(ONLY_UPSTREAM | MOVED),
        };
        let last_move = self.moves[..self.moves.partition_point(|it| it.0 <= at)].last();
        // Front matter fields and footnotes are sorted by name, so a renamed one can sort to a different position in
        // the port. That does not count as a move, so there is no `moved` finding to link to.
        let is_sorted = self.upstream.styler.document.sentence(at).is_unordered();
        let id = last_move.and_then(|it| it.1).filter(|_| !is_sorted);
        Span::MovedAway(id.map(|id| id.to_string()).unwrap_or_default(), runs)
    }
}

impl Line {
    fn push_text(&mut self, runs: Vec<Run>) {
        for run in runs {
            match self.spans.last_mut() {
                Some(Span::Text(last)) if last.style == run.style => last.text += &run.text,
                _ => self.spans.push(Span::Text(run)),
            }
        }
    }
}

/// Replaces each stretch of lines that have no finding, rename or move with one placeholder line. The first line always
/// stays, as it may be a table's header.
fn abridged(mut lines: Vec<Line>) -> Vec<Line> {
    for line in lines.iter_mut().skip(1) {
        if line.spans.iter().all(|span| matches!(span, Span::Text(_))) {
            *line = Line { port: "gap".into(), upstream: "gap".into(), spans: Vec::new() };
        }
    }
    lines.dedup_by(|next, gap| next.port == "gap" && gap.port == "gap");
    lines
}
