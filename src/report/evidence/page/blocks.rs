//! A file as the page shows it: blocks of lines, in which each side has its own structure.

use std::ops::Range;

use foldhash::HashMap;
use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

use super::shapes::Shapes;
use super::styles::{MOVED, ONLY_PORT, ONLY_UPSTREAM, Run, Styled, Styler, compared, departed};
use crate::align::Pair;
use crate::audit::Finding;
use crate::model::Id;
use crate::report::passage::layout::{Marked, Step, StepKind};
use crate::text::flow::needs_no_space;
use crate::text::{Document, Medium, Role, Sentence};

/// In an abridged file, a block with more lines than this keeps only those that are marked.
const LONGEST_WHOLE: usize = 12;

/// What is never cut in two: a paragraph, a block of code or a table of either side, or a rewritten
/// block with its counterpart.
pub struct Block {
    /// How many of its sentences are not marked.
    carried: usize,
    lines: Vec<Line>,
}

/// The text from one place at which either side starts a paragraph, a row or a line of code, to the next.
#[derive(Default)]
struct Line {
    /// What it starts on each side; empty where that side goes on.
    port: String,
    upstream: String,
    spans: Vec<Span>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Span {
    Text(Run),
    /// The index of a marking, and its words. A move or a lint has none of its own.
    Marked(usize, Vec<Run>),
    /// Text that upstream has here and the port has elsewhere, with the id of its move. The id is
    /// empty where a reader needs no link to it.
    Departed(String, Vec<Run>),
}

/// As lists, since the names of the fields would outweigh a manual's text.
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

/// One of the two documents.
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

/// Turns the steps of one file into blocks.
pub struct Blocks<'a> {
    upstream: Side<'a>,
    port: Side<'a>,
    marked: &'a [Marked<'a>],
    /// The moves that start in this file, sorted by their first sentence upstream.
    moves: Vec<(usize, Option<Id>)>,
    /// The findings about reworded sentences of upstream's file, by their first sentence there.
    rewordings: HashMap<usize, &'a Finding>,
    /// The last two blocks whose sources were compared, by index, and whether those are equal.
    last_compared: Option<([usize; 2], bool)>,
    /// Whether both sides have the file, so that text on one side alone has moved.
    is_paired: bool,
}

impl<'a> Blocks<'a> {
    /// `outgoing` holds the moves and rewordings of upstream's text, in whichever file the port has it.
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
                // Text that only has another parent stands where it stood, with no pair in between.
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

    /// Unless the file is to be `whole`, text with nothing marked in it is only counted.
    pub fn of(mut self, steps: &[Step], whole: bool) -> Vec<Block> {
        let mut groups = Vec::from_iter(steps.chunk_by(|before, step| self.goes_on(before, step)));
        // A document has its fields sorted by key, and a reader expects them as they are typed.
        let first =
            groups.iter().take_while(|it| matches!(it[0].kind, StepKind::AboutFile(_))).count();
        let fields = groups[first..].iter().take_while(|it| self.is_field(&it[0])).count();
        groups[first..first + fields].sort_by_key(|it| self.line_of(&it[0]));

        let mut blocks = Vec::<Block>::new();
        for steps in groups {
            let carried =
                steps.iter().filter(|it| it.kind == StepKind::Text).map(|it| it.port.len()).sum();
            let is_heading = self.port.role(&steps[0].port) == Some(Role::Heading);
            let is_needed = whole || is_heading || steps.iter().any(|it| self.is_marked(it));
            match blocks.last_mut() {
                _ if is_needed => blocks.push(Block { carried, lines: self.lines(steps, whole) }),
                Some(gap) if gap.lines.is_empty() => gap.carried += carried,
                _ => blocks.push(Block { carried, lines: Vec::new() }),
            }
        }
        blocks
    }

    /// Whether `step` belongs to the block of the step `before` it.
    fn goes_on(&self, before: &Step, step: &Step) -> bool {
        let counterpart = |step: &Step| match step.kind {
            StepKind::Wording(nth) => self.marked[nth].finding()?.position.counterpart,
            _ => None,
        };
        matches!(step.kind, StepKind::Remark(_))
            || self.upstream.shapes.goes_on(step.upstream.start)
            || self.port.shapes.goes_on(step.port.start)
            || counterpart(step).is_some_and(|it| counterpart(before) == Some(it))
    }

    fn is_field(&self, step: &Step) -> bool {
        matches!(
            self.port.role(&step.port).or(self.upstream.role(&step.upstream)),
            Some(Role::Field(_))
        )
    }

    fn line_of(&self, step: &Step) -> Option<usize> {
        let mut sentences = self.port.styler.document.run(step.port.clone());
        let first =
            sentences.next().or(self.upstream.styler.document.run(step.upstream.clone()).next());
        first.map(Sentence::line)
    }

    fn is_marked(&self, step: &Step) -> bool {
        step.kind != StepKind::Text
            || self.is_paired && (step.upstream.is_empty() || step.port.is_empty())
    }

    fn lines(&mut self, steps: &[Step], whole: bool) -> Vec<Line> {
        let mut lines = Vec::<Line>::new();
        let mut needs_space = false;
        for step in steps {
            let mut line = self.line_started_by(step);
            let is_new = !line.port.is_empty() || !line.upstream.is_empty();
            let starts_both = !line.port.is_empty() && !line.upstream.is_empty();
            let is_text = !step.upstream.is_empty() || !step.port.is_empty();
            if let Some(last) = lines.last_mut().filter(|_| needs_space && is_text && !starts_both)
            {
                last.push_text(vec![Run { style: 0, text: " ".to_owned() }]);
            }
            match lines.last_mut() {
                Some(last) if !is_new => self.add(step, last),
                _ => {
                    self.add(step, &mut line);
                    lines.push(line);
                }
            }
            needs_space = if is_text { self.wants_space_after(step) } else { needs_space };
        }
        if whole || lines.len() <= LONGEST_WHOLE { lines } else { abridged(lines) }
    }

    fn line_started_by(&self, step: &Step) -> Line {
        if let StepKind::AboutFile(nth) = step.kind {
            let has_text = self.marked[nth].port().is_some_and(|it| !it.text.is_empty());
            let shape = if has_text { "opening-code" } else { "about" };
            return Line { port: shape.into(), upstream: shape.into(), spans: Vec::new() };
        }
        let (port, upstream) = (self.port.shape(&step.port), self.upstream.shape(&step.upstream));
        if self.is_paired {
            Line { port, upstream, spans: Vec::new() }
        } else {
            let only = port + &upstream;
            Line { port: only.clone(), upstream: only, spans: Vec::new() }
        }
    }

    fn wants_space_after(&self, step: &Step) -> bool {
        let own = self.port.styler.document.run(step.port.clone()).next_back();
        let last = own.or(self.upstream.styler.document.run(step.upstream.clone()).next_back());
        let prose = last.filter(|it| it.container().medium != Medium::Code).map(Sentence::text);
        // Chinese and Japanese put no space between two sentences.
        let end = prose.map(|text| &text[text.floor_char_boundary(text.len().saturating_sub(1))..]);
        end.is_some_and(|end| !needs_no_space(end, end))
    }

    fn add(&mut self, step: &Step, line: &mut Line) {
        let mut upstream = || self.upstream.styler.styled(step.upstream.clone());
        let mut port = || self.port.styler.styled(step.port.clone());
        let span = match step.kind {
            StepKind::Remark(nth) => Span::Marked(nth, Vec::new()),
            StepKind::AboutFile(nth) => {
                let text = self.marked[nth].port().map_or("", |it| &it.text);
                Span::Marked(nth, Styled::plain(text).runs(0))
            }
            StepKind::Wording(nth) => {
                let marked = self.marked[nth];
                let flags = marked.finding().map_or(&[][..], |it| &it.flags);
                let runs = match (marked.upstream(), marked.port()) {
                    (_, None) => upstream().runs(ONLY_UPSTREAM),
                    (None, _) => port().runs(ONLY_PORT),
                    (Some(_), _) if !step.upstream.is_empty() => {
                        compared(upstream(), port(), flags)
                    }
                    // It has moved as well, and upstream's side has it at another place.
                    (Some(from), _) => {
                        let runs = compared(Styled::of_location(from), port(), flags);
                        runs.into_iter()
                            .map(|run| Run { style: run.style | MOVED, ..run })
                            .collect()
                    }
                };
                Span::Marked(nth, runs)
            }
            StepKind::Text if step.port.is_empty() && self.is_paired => self.departure(step),
            StepKind::Text if step.port.is_empty() => return line.push_text(upstream().runs(0)),
            StepKind::Text if step.upstream.is_empty() => {
                return line.push_text(port().runs(if self.is_paired { MOVED } else { 0 }));
            }
            StepKind::Text => return line.push_text(self.carried(step).runs(0)),
        };
        line.spans.push(span);
    }

    /// The text of a `step` that both sides have word for word.
    fn carried(&mut self, step: &Step) -> Styled {
        let port = self.port.styler.styled(step.port.clone());
        let documents = [self.upstream.styler.document, self.port.styler.document];
        let blocks = [
            documents[0].sentence(step.upstream.start).block(),
            documents[1].sentence(step.port.start).block(),
        ];
        let indices = blocks.map(crate::text::Block::index);
        // Most blocks are typed the same on both sides, and finding emphasis takes a parse.
        let is_typed_alike = match self.last_compared {
            Some((last, is_equal)) if last == indices => is_equal,
            _ => documents[0].source()[blocks[0].span()] == documents[1].source()[blocks[1].span()],
        };
        self.last_compared = Some((indices, is_typed_alike));
        if is_typed_alike {
            return port;
        }
        port.with_formatting_of(&self.upstream.styler.styled(step.upstream.clone()))
    }

    /// The sentence of a `step` that upstream has here, and the port elsewhere.
    fn departure(&mut self, step: &Step) -> Span {
        let at = step.upstream.start;
        let text = self.upstream.styler.styled(step.upstream.clone());
        let rewording =
            self.rewordings.get(&at).and_then(|it| Some((it.port.as_ref()?, &it.flags)));
        let runs = match rewording {
            Some((port, flags)) => departed(text, Styled::of_location(port), flags),
            None => text.runs(ONLY_UPSTREAM | MOVED),
        };
        let last_move = self.moves[..self.moves.partition_point(|it| it.0 <= at)].last();
        // Fields and footnotes are sorted by name, so a renamed one is out of order with no move.
        let is_sorted = self.upstream.styler.document.sentence(at).is_unordered();
        let id = last_move.and_then(|it| it.1).filter(|_| !is_sorted);
        Span::Departed(id.map(|id| id.to_string()).unwrap_or_default(), runs)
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

/// The first of `lines`, which may be a header, and those that are marked; and a gap for the others.
fn abridged(mut lines: Vec<Line>) -> Vec<Line> {
    for line in lines.iter_mut().skip(1) {
        if line.spans.iter().all(|span| matches!(span, Span::Text(_))) {
            *line = Line { port: "gap".into(), upstream: "gap".into(), spans: Vec::new() };
        }
    }
    lines.dedup_by(|next, gap| next.port == "gap" && gap.port == "gap");
    lines
}
