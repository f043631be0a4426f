//! The order in which a pair of files is read, for the terminal, for Markdown and for the page.
//!
//! It is the port's order and upstream's at once: text that only upstream has stands where it was.

use std::ops::Range;

use foldhash::HashMap;

use crate::align::Pair;
use crate::audit::compare::Renamed;
use crate::audit::{Finding, Location};
use crate::model::Kind;

/// A finding, or a renamed sentence.
#[derive(Clone, Copy)]
pub enum Marked<'a> {
    Finding(&'a Finding),
    Renamed(&'a Renamed),
}

impl<'a> Marked<'a> {
    pub fn finding(self) -> Option<&'a Finding> {
        if let Self::Finding(finding) = self { Some(finding) } else { None }
    }

    pub fn upstream(self) -> Option<&'a Location> {
        match self {
            Self::Finding(it) => it.upstream.as_deref(),
            Self::Renamed(it) => Some(&it.upstream),
        }
    }

    pub fn port(self) -> Option<&'a Location> {
        match self {
            Self::Finding(it) => it.port.as_deref(),
            Self::Renamed(it) => Some(&it.port),
        }
    }
}

/// One step of the reading.
#[derive(Debug, Clone)]
pub struct Step {
    pub what: What,
    /// The sentences of each side that are read here. An empty range says where that side stands.
    pub upstream: Range<usize>,
    pub port: Range<usize>,
}

/// What a [`Step`] is. A number is the index of what is marked there.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum What {
    /// Text with nothing marked in it. If only one side has it here, it has moved, or its whole
    /// file is on that side alone.
    Text,
    /// Text that is dropped, added, changed or renamed.
    Wording(usize),
    /// A move or a lint, which is about the sentences of the step before.
    Remark(usize),
    /// A finding about no sentence. These come first.
    AboutFile(usize),
}

/// All the steps of two files with these `pairs` in order and so many sentences, in which some things are `marked`.
pub fn steps(pairs: &[Pair], [upstream, port]: [usize; 2], marked: &[Marked<'_>]) -> Vec<Step> {
    let mut reader = Reader::new(marked);
    for pair in pairs {
        // Fields are sorted by their keys, so one with a new key can be kept and out of order.
        if pair.port.start() >= reader.port {
            reader.read_apart(pair.upstream.start(), pair.port.start());
            reader.read_together(pair);
        }
    }
    reader.read_apart(upstream, port);
    reader.steps
}

struct Reader<'a> {
    marked: &'a [Marked<'a>],
    /// What is marked, by upstream's sentence if it is dropped, and else by the port's.
    dropped: HashMap<usize, usize>,
    worded: HashMap<usize, usize>,
    remarks: HashMap<usize, Vec<usize>>,
    /// The next sentence of each side.
    upstream: usize,
    port: usize,
    steps: Vec<Step>,
}

impl<'a> Reader<'a> {
    fn new(marked: &'a [Marked<'a>]) -> Self {
        let (dropped, worded, remarks) = Default::default();
        let mut reader =
            Self { marked, dropped, worded, remarks, upstream: 0, port: 0, steps: Vec::new() };
        let first = |side: Option<&Location>| side.and_then(|it| it.sentences.clone().next());
        for (nth, it) in marked.iter().enumerate() {
            let kind = it.finding().map(|it| it.kind);
            match (first(it.upstream()), first(it.port())) {
                (Some(at), _) if kind == Some(Kind::Dropped) => _ = reader.dropped.insert(at, nth),
                (_, Some(at)) if kind.is_none_or(Kind::is_wording) => {
                    _ = reader.worded.insert(at, nth);
                }
                (_, Some(at)) => reader.remarks.entry(at).or_default().push(nth),
                _ => reader.read(What::AboutFile(nth), 0, 0),
            }
        }
        reader
    }

    /// Takes so many sentences of each side as one step, with the remarks on them.
    fn read(&mut self, what: What, upstream: usize, port: usize) {
        let upstream = self.upstream..self.upstream + upstream;
        let port = self.port..self.port + port;
        (self.upstream, self.port) = (upstream.end, port.end);
        self.steps.push(Step { what, upstream: upstream.clone(), port: port.clone() });
        for nth in port.clone().filter_map(|at| self.remarks.remove(&at)).flatten() {
            let upstream = upstream.end..upstream.end;
            self.steps.push(Step { what: What::Remark(nth), upstream, port: port.end..port.end });
        }
    }

    fn read_together(&mut self, pair: &Pair) {
        let is_one_to_one = pair.upstream.range().len() == pair.port.range().len();
        while self.port < pair.port.end() {
            let marked = self.worded.get(&self.port).copied();
            let length = |side: Option<&Location>| side.map_or(1, |it| it.sentences.len());
            let (upstream, port) = match marked.map(|nth| self.marked[nth]) {
                Some(it) => (length(it.upstream()), length(it.port())),
                None if is_one_to_one => (1, 1),
                None => (pair.upstream.range().len(), pair.port.range().len()),
            };
            self.read(marked.map_or(What::Text, What::Wording), upstream, port);
        }
    }

    /// Reads each side up to a sentence, where they have nothing in common on the way.
    fn read_apart(&mut self, upstream_end: usize, port_end: usize) {
        while self.upstream < upstream_end {
            let dropped = self.dropped.get(&self.upstream).copied();
            // A rewritten block stands right before the port's text for it.
            if let Some(finding) = dropped.and_then(|nth| self.marked[nth].finding()) {
                self.read_port(port_end.min(finding.position.at as usize));
            }
            self.read(dropped.map_or(What::Text, What::Wording), 1, 0);
        }
        self.read_port(port_end);
    }

    fn read_port(&mut self, end: usize) {
        while self.port < end {
            let marked = self.worded.get(&self.port).copied();
            let own = marked.and_then(|nth| self.marked[nth].port());
            self.read(
                marked.map_or(What::Text, What::Wording),
                0,
                own.map_or(1, |it| it.sentences.len()),
            );
        }
    }
}
