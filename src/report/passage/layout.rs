//! Puts the sentences of a pair of files in one order, for the terminal, Markdown and the page.
//!
//! As in a unified diff, both sides keep their own order. If upstream has `A B C` and the port has
//! `A C D`, the entries are `A`, `B` (dropped), `C` and `D` (added).

use std::ops::Range;

use foldhash::HashMap;

use crate::align::Pair;
use crate::audit::compare::Renamed;
use crate::audit::{Finding, Location};
use crate::model::Kind;

/// Something to highlight in a file: a finding, or a renamed sentence.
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

/// One entry in the order: a few sentences that are shown together, or a remark on them.
#[derive(Debug, Clone)]
pub struct LayoutEntry {
    pub kind: EntryKind,
    /// The indices of each side's sentences. A side with no text here has an empty range at its
    /// current position.
    pub upstream: Range<usize>,
    pub port: Range<usize>,
}

/// The kind of a [`LayoutEntry`]. Each number is an index into the `marked` list given to [`entries`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum EntryKind {
    /// Text with nothing marked in it. If the entry has only one side, the text has moved, or the
    /// other side lacks the whole file.
    Text,
    /// Text that is dropped, added, changed or renamed.
    Wording(usize),
    /// A move or a lint. It has no text of its own, and refers to the sentences just before it.
    Remark(usize),
    /// A finding that points at no sentence, such as `file-added`. These entries come first.
    AboutFile(usize),
}

/// Lays out a pair of files from top to bottom.
///
/// `pairs` are the paired sentences that kept their order. `upstream` and `port` are the number of
/// sentences on each side.
pub fn entries(
    pairs: &[Pair],
    [upstream, port]: [usize; 2],
    marked: &[Marked<'_>],
) -> Vec<LayoutEntry> {
    let mut reader = Reader::new(marked);
    for pair in pairs {
        // Skip a pair that points backwards. Fields are sorted by key, so a field with a new key
        // can be out of order without having moved.
        if pair.port.start() >= reader.port {
            reader.read_unpaired(pair.upstream.start(), pair.port.start());
            reader.read_pair(pair);
        }
    }
    reader.read_unpaired(upstream, port);
    reader.entries
}

/// Walks down both files at once, and collects the entries.
struct Reader<'a> {
    marked: &'a [Marked<'a>],
    /// For each dropped upstream sentence, its index in `marked`.
    dropped: HashMap<usize, usize>,
    /// For each port sentence that starts an addition, change or rename, its index in `marked`.
    changed: HashMap<usize, usize>,
    /// For each port sentence, the indices in `marked` of the moves and lints that start there.
    remarks: HashMap<usize, Vec<usize>>,
    /// The index of the next unread sentence on each side.
    upstream: usize,
    port: usize,
    entries: Vec<LayoutEntry>,
}

impl<'a> Reader<'a> {
    fn new(marked: &'a [Marked<'a>]) -> Self {
        let mut reader = Self {
            marked,
            dropped: HashMap::default(),
            changed: HashMap::default(),
            remarks: HashMap::default(),
            upstream: 0,
            port: 0,
            entries: Vec::new(),
        };
        let first = |side: Option<&Location>| side.and_then(|it| it.sentences.clone().next());
        for (nth, it) in marked.iter().enumerate() {
            let kind = it.finding().map(|it| it.kind);
            match (first(it.upstream()), first(it.port())) {
                (Some(at), _) if kind == Some(Kind::Dropped) => _ = reader.dropped.insert(at, nth),
                (_, Some(at)) if kind.is_none_or(Kind::is_wording) => {
                    _ = reader.changed.insert(at, nth);
                }
                (_, Some(at)) => reader.remarks.entry(at).or_default().push(nth),
                _ => reader.read(EntryKind::AboutFile(nth), 0, 0),
            }
        }
        reader
    }

    /// Adds one entry for the next sentences of each side, then an entry for each remark on them.
    fn read(&mut self, kind: EntryKind, upstream_count: usize, port_count: usize) {
        let upstream = self.upstream..self.upstream + upstream_count;
        let port = self.port..self.port + port_count;
        self.upstream = upstream.end;
        self.port = port.end;
        self.entries.push(LayoutEntry { kind, upstream: upstream.clone(), port: port.clone() });
        for nth in port.clone().filter_map(|at| self.remarks.remove(&at)).flatten() {
            let upstream = upstream.end..upstream.end;
            self.entries.push(LayoutEntry {
                kind: EntryKind::Remark(nth),
                upstream,
                port: port.end..port.end,
            });
        }
    }

    /// Reads the sentences of `pair`, advancing both sides together.
    fn read_pair(&mut self, pair: &Pair) {
        let is_one_to_one = pair.upstream.range().len() == pair.port.range().len();
        while self.port < pair.port.end() {
            let marked = self.changed.get(&self.port).copied();
            let length = |side: Option<&Location>| side.map_or(1, |it| it.sentences.len());
            let (upstream, port) = match marked.map(|nth| self.marked[nth]) {
                Some(it) => (length(it.upstream()), length(it.port())),
                None if is_one_to_one => (1, 1),
                None => (pair.upstream.range().len(), pair.port.range().len()),
            };
            self.read(marked.map_or(EntryKind::Text, EntryKind::Wording), upstream, port);
        }
    }

    /// Reads the unpaired sentences of both sides, up to `upstream_end` and `port_end`.
    fn read_unpaired(&mut self, upstream_end: usize, port_end: usize) {
        while self.upstream < upstream_end {
            let dropped = self.dropped.get(&self.upstream).copied();
            // Catch up on the port first, so that a rewritten block comes right before its
            // replacement.
            if let Some(finding) = dropped.and_then(|nth| self.marked[nth].finding()) {
                self.read_port(port_end.min(finding.position.at as usize));
            }
            self.read(dropped.map_or(EntryKind::Text, EntryKind::Wording), 1, 0);
        }
        self.read_port(port_end);
    }

    /// Reads the port's unpaired sentences up to `end`.
    fn read_port(&mut self, end: usize) {
        while self.port < end {
            let marked = self.changed.get(&self.port).copied();
            let location = marked.and_then(|nth| self.marked[nth].port());
            self.read(
                marked.map_or(EntryKind::Text, EntryKind::Wording),
                0,
                location.map_or(1, |it| it.sentences.len()),
            );
        }
    }
}
