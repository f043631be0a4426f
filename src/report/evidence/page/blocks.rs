//! A file as the page shows it: blocks of lines, in which each side has its own structure.

use std::ops::Range;

use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

use super::shapes::Shapes;
use super::styles::{MOVED, ONLY_PORT, ONLY_UPSTREAM, Run, Styled, Styler, compared};
use crate::audit::Finding;
use crate::model::Id;
use crate::report::passage::layout::{Marked, Step, What};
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
    /// The id of a move, and text that upstream has here.
    Departed(Id, Vec<Run>),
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
    /// The moves that start in this file, by their first sentence upstream.
    departures: Vec<(usize, Id)>,
    /// Whether both sides have the file, so that text on one side alone has moved.
    is_paired: bool,
}

impl<'a> Blocks<'a> {
    pub fn new(
        [upstream, port]: [&'a Document; 2],
        marked: &'a [Marked<'a>],
        departures: &[&Finding],
        is_paired: bool,
    ) -> Self {
        let start = |it: &&Finding| Some((it.upstream.as_ref()?.sentences.start, it.id));
        let mut departures = Vec::from_iter(departures.iter().filter_map(start));
        departures.sort_unstable();
        Self { upstream: Side::new(upstream), port: Side::new(port), marked, departures, is_paired }
    }

    /// Unless the file is to be `whole`, text with nothing marked in it is only counted.
    pub fn of(mut self, steps: &[Step], whole: bool) -> Vec<Block> {
        let mut groups = Vec::from_iter(steps.chunk_by(|before, step| self.goes_on(before, step)));
        // A document has its fields sorted by key, and a reader expects them as they are typed.
        let first = groups.iter().take_while(|it| matches!(it[0].what, What::AboutFile(_))).count();
        let fields = groups[first..].iter().take_while(|it| self.is_field(&it[0])).count();
        groups[first..first + fields].sort_by_key(|it| self.line_of(&it[0]));

        let mut blocks = Vec::<Block>::new();
        for steps in groups {
            let carried =
                steps.iter().filter(|it| it.what == What::Text).map(|it| it.port.len()).sum();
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
        let counterpart = |step: &Step| match step.what {
            What::Wording(nth) => self.marked[nth].finding()?.position.counterpart,
            _ => None,
        };
        matches!(step.what, What::Remark(_))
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
        step.what != What::Text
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
        if let What::AboutFile(nth) = step.what {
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
        let span = match step.what {
            What::Remark(nth) => Span::Marked(nth, Vec::new()),
            What::AboutFile(nth) => {
                let text = self.marked[nth].port().map_or("", |it| &it.text);
                Span::Marked(nth, Styled::plain(text).runs(0))
            }
            What::Wording(nth) => {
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
                        let runs = compared(
                            Styled::plain(from.text.trim_start_matches("> ")),
                            port(),
                            flags,
                        );
                        runs.into_iter()
                            .map(|run| Run { style: run.style | MOVED, ..run })
                            .collect()
                    }
                };
                Span::Marked(nth, runs)
            }
            What::Text if step.port.is_empty() && self.is_paired => {
                let runs = upstream().runs(ONLY_UPSTREAM | MOVED);
                let started = self.departures.partition_point(|it| it.0 <= step.upstream.start);
                let Some(&(_, id)) = self.departures[..started].last() else {
                    return line.push_text(runs);
                };
                Span::Departed(id, runs)
            }
            What::Text if step.port.is_empty() => return line.push_text(upstream().runs(0)),
            What::Text => {
                let has_moved = step.upstream.is_empty() && self.is_paired;
                return line.push_text(port().runs(if has_moved { MOVED } else { 0 }));
            }
        };
        line.spans.push(span);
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
