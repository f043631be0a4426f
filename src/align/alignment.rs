//! The sentences of one pair of files, paired.

use std::cell::LazyCell;
use std::sync::Arc;

use foldhash::HashMap;

use super::across::{self, Leftovers};
use super::files::FilePair;
use super::links::ChangedAnchors;
use super::matching::Matching;
use super::pair::{Pair, Placement};
use super::rename::Renames;
use super::{blocks, exact, fuzzy, order, rows};
use crate::formats::config::Rename;
use crate::text::{Document, LoadedFile, sentences_of};

/// A pair of files, loaded, with its pairs of sentences.
#[derive(Debug)]
pub struct Alignment<'a> {
    pub files: &'a FilePair,
    pub upstream: Option<LoadedFile>,
    pub port: Option<LoadedFile>,
    /// In upstream's order.
    pub pairs: Vec<Pair>,
    /// The upstream sentences with no partner.
    pub dropped: Vec<usize>,
    /// The port sentences with no partner.
    pub added: Vec<usize>,
    /// The upstream sentences that were looked for by their words.
    pub(super) searched: Vec<usize>,
    /// The other port files that hold sentences of this upstream file, by their index among all.
    pub(super) hosts: Vec<(u32, &'a FilePair, LoadedFile)>,
}

impl<'a> Alignment<'a> {
    /// Aligns two files that stand alone: none of their sentences can be in a third.
    pub fn of(files: &'a FilePair, loaded: [&LoadedFile; 2], renames: &[Rename]) -> Self {
        Self::with_renames(files, loaded, &files.renames(renames))
    }

    /// Aligns two files that stand alone, with `renames` whatever their paths.
    pub fn with_renames(
        files: &'a FilePair,
        loaded: [&LoadedFile; 2],
        renames: &Renames<'_>,
    ) -> Self {
        Self::new(files, loaded.map(|file| Some(file.clone())), renames).0
    }

    /// Runs each step in turn. Also gives what was left for the search across files.
    pub(super) fn new(
        files: &'a FilePair,
        [upstream, port]: [Option<LoadedFile>; 2],
        renames: &Renames<'_>,
    ) -> (Self, Leftovers) {
        let mut matching =
            Matching::new((sentences_of(upstream.as_ref()), sentences_of(port.as_ref())));
        exact::pair(&mut matching);
        let searched = matching.upstream.free().collect();
        if matching.has_leftovers() {
            // Addresses are not among the words that are compared.
            matching.tokenise(&renames.clone().with_links(None));
            rows::pair(&mut matching);
            fuzzy::pair_close(&mut matching);
        }
        let leftovers = Leftovers::of(&matching);
        across::replay(files, &mut matching);
        fuzzy::pair_loose(&mut matching);
        blocks::correct_heads(&mut matching);
        order::mark_moves(&mut matching);

        let (dropped, added) = (matching.upstream.free().collect(), matching.port.free().collect());
        let pairs = matching.pairs;
        (
            Self { files, upstream, port, pairs, dropped, added, searched, hosts: Vec::new() },
            leftovers,
        )
    }

    /// The port's path, or the path that the missing file would have.
    pub fn path(&self) -> Arc<str> {
        self.port.as_ref().map_or_else(|| self.files.path().into(), |port| port.path.clone())
    }

    /// The sentences of the upstream file and of the port file.
    pub fn documents(&self) -> (&Document, &Document) {
        (sentences_of(self.upstream.as_ref()), sentences_of(self.port.as_ref()))
    }

    /// The pairs that the port has in this file, moved or not.
    pub fn pairs_here(&self) -> impl Iterator<Item = &Pair> {
        self.pairs.iter().filter(|pair| !matches!(pair.placement, Placement::Elsewhere(_)))
    }

    /// The upstream sentences in which a rename could change this alignment or a verdict, a line each.
    pub fn inexact_text(&self) -> String {
        let differing = self.pairs.iter().filter(|pair| pair.similarity.is_some());
        let mut all = Vec::from_iter(differing.flat_map(|pair| pair.upstream.range()));
        all.extend(&self.searched);
        all.sort_unstable();
        all.dedup();
        all.into_iter()
            .flat_map(|index| [self.documents().0.sentence(index).text(), "\n"])
            .collect()
    }

    /// The pairs that are kept in place. Neighbours of one sentence each are joined into one.
    pub fn kept_runs(&self) -> Vec<Pair> {
        let is_even = |it: &Pair| it.upstream.range().len() == it.port.range().len();
        let mut runs = Vec::<Pair>::new();
        for pair in self.pairs.iter().filter(|it| it.placement == Placement::Kept) {
            let is_next = |last: &&mut Pair| {
                (last.upstream.end, last.port.end) == (pair.upstream.start, pair.port.start)
            };
            match runs.last_mut().filter(is_next) {
                Some(last) if is_even(last) && is_even(pair) => {
                    last.upstream.end = pair.upstream.end;
                    last.port.end = pair.port.end;
                }
                _ => runs.push(*pair),
            }
        }
        runs
    }

    /// The paired headings that have another anchor in the port.
    pub fn changed_anchors(&self) -> ChangedAnchors {
        let (upstream, port) = self.documents();
        if std::ptr::eq(upstream, port) {
            return Vec::new();
        }
        let theirs = HashMap::from_iter(upstream.heading_anchors());
        let own = HashMap::from_iter(port.heading_anchors());
        let pairs = self.pairs_here().filter_map(|pair| {
            Some((theirs.get(&pair.upstream.start())?, own.get(&pair.port.start())?))
        });
        let changed = pairs.filter(|(old, new)| old != new);
        let real = LazyCell::new(|| port.anchors());
        let changed = changed.filter(|(_, new)| real.contains(*new));
        changed.map(|(old, new)| (old.clone(), new.clone())).collect()
    }

    /// The port's sentences that came from other files.
    pub fn arrivals(&self) -> impl Iterator<Item = usize> {
        self.files.arrivals.iter().flat_map(|run| run.range())
    }

    /// The port file that holds `pair`, and the pair of files that it belongs to.
    pub fn host(&self, pair: &Pair) -> Option<(&'a FilePair, &LoadedFile)> {
        let Placement::Elsewhere(index) = pair.placement else {
            return Some((self.files, self.port.as_ref()?));
        };
        let (_, files, port) = self.hosts.get(self.hosts.partition_point(|host| host.0 < index))?;
        Some((files, port))
    }
}
