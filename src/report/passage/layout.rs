//! Interleaves the sentences of an upstream file and its port in one list, which all output formats use.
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

/// One entry in the list that interleaves an upstream file and its port. It holds either a few sentences that are shown
/// together, or a finding with no text of its own, such as a lint.
#[derive(Debug, Clone)]
pub struct LayoutEntry {
    pub kind: EntryKind,
    /// The indices of the entry's sentences on each side. A side with no text here has an empty range, which starts at
    /// that side's next sentence.
    pub upstream: Range<usize>,
    pub port: Range<usize>,
}

/// What a [`LayoutEntry`] shows. Each number is an index into the list of findings and renamed sentences that was
/// passed to [`entries`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum EntryKind {
    /// Text with no change of wording to show. Usually the entry has both upstream's sentences and the port's. It has
    /// only one side's if the text has moved, or if the other side lacks the whole file.
    Text,
    /// Text that is dropped, added, changed or renamed.
    Wording(usize),
    /// A move or a lint. It has no text of its own, and is about the sentences of the preceding entry.
    Remark(usize),
    /// A finding that is about no particular sentence, such as `file-added`. These are listed before the file's text.
    AboutFile(usize),
}

/// Interleaves the sentences of an upstream file and its port from top to bottom, as a unified diff does. Each finding
/// or renamed sentence in `marked` is placed at its text.
///
/// `pairs` holds the pairs of upstream and port sentences, except for sentences that have moved. `upstream` and `port`
/// are the number of sentences on each side.
pub fn entries(
    pairs: &[Pair],
    [upstream, port]: [usize; 2],
    marked: &[Marked<'_>],
) -> Vec<LayoutEntry> {
    let mut reader = Reader::new(marked);
    for pair in pairs {
        // Skip a pair whose port sentences have already been read. This can happen when the port renames a front matter
        // key. Fields are sorted by key, so the field can sort to a different position without moving in the file.
        // `reader` may then get past the port's field before this loop reaches its pair.
        if pair.port.start() >= reader.port {
            reader.read_unpaired(pair.upstream.start(), pair.port.start());
            reader.read_pair(pair);
        }
    }
    reader.read_unpaired(upstream, port);
    reader.entries
}

/// Walks down an upstream file and its port together, and interleaves their sentences in `entries`.
struct Reader<'a> {
    marked: &'a [Marked<'a>],
    /// Maps the index of each dropped upstream sentence to the index of its finding in `marked`.
    dropped: HashMap<usize, usize>,
    /// Maps a port sentence to the addition, change or rename that starts there, as an index into `marked`.
    changed: HashMap<usize, usize>,
    /// Maps the index of a port sentence to the moves and lints that start there, as indices into `marked`.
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

    /// Adds one entry for the next `upstream_count` sentences of upstream and the next `port_count` of the port. Then
    /// adds an entry for each move or lint that starts in those sentences.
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

    /// Adds entries for the sentences of `pair`, advancing through upstream and the port together.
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

    /// Adds entries for the unpaired sentences before index `upstream_end` in upstream and `port_end` in the port.
    fn read_unpaired(&mut self, upstream_end: usize, port_end: usize) {
        while self.upstream < upstream_end {
            let dropped = self.dropped.get(&self.upstream).copied();
            // If this sentence was dropped, first add the port's sentences that come before the gap that it left. That
            // puts the old text of a rewritten block right before its new text.
            if let Some(finding) = dropped.and_then(|nth| self.marked[nth].finding()) {
                self.read_port(port_end.min(finding.position.at as usize));
            }
            self.read(dropped.map_or(EntryKind::Text, EntryKind::Wording), 1, 0);
        }
        self.read_port(port_end);
    }

    /// Adds entries for the port's unpaired sentences before index `end`.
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
