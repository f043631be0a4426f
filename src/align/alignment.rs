//! Pairs the sentences of one upstream file with those of its port file, and holds the result.

use std::cell::LazyCell;
use std::sync::Arc;

use foldhash::HashMap;

use super::files::FilePair;
use super::links::ChangedAnchors;
use super::matching::Matching;
use super::pair::{Pair, Placement};
use super::rename::Renames;
use super::{across, blocks, fuzzy, order, search, tags};
use crate::formats::config::Rename;
use crate::text::{Document, LoadedFile, sentences_of};

/// An upstream file and its port file, both parsed, and which of their sentences correspond.
#[derive(Debug)]
pub struct Alignment<'a> {
    pub files: &'a FilePair,
    pub upstream: Option<LoadedFile>,
    pub port: Option<LoadedFile>,
    /// The upstream sentences that were found in the port, each with the port's version, in upstream's order.
    pub pairs: Vec<Pair>,
    /// The indices of the upstream sentences that were not found in the port.
    pub dropped: Vec<usize>,
    /// The indices of the port sentences that were not found upstream.
    pub added: Vec<usize>,
    /// The upstream sentences that had no exact match, and so were searched for by similarity.
    pub(super) inexact: Box<[u32]>,
    /// The other port files to which sentences of this upstream file have moved, sorted by `Host::index`.
    pub(super) hosts: Vec<Host<'a>>,
}

/// Another port file that has received sentences from this upstream file.
#[derive(Debug)]
pub(super) struct Host<'a> {
    /// The index of `files` among all pairs of files.
    pub index: u32,
    pub files: &'a FilePair,
    pub port: LoadedFile,
}

impl<'a> Alignment<'a> {
    /// Aligns two files in isolation, without looking for sentences that moved to other files.
    pub fn of(files: &'a FilePair, loaded: [&LoadedFile; 2], renames: &[Rename]) -> Self {
        Self::with_renames(files, loaded, &files.renames(renames))
    }

    /// Aligns two files in isolation, and uses all of `renames` without checking which paths they are for.
    pub fn with_renames(
        files: &'a FilePair,
        loaded: [&LoadedFile; 2],
        renames: &Renames<'_>,
    ) -> Self {
        Self::new(files, loaded.map(|file| Some(file.clone())), |it| search::run(it, renames))
    }

    /// Aligns the two files of `files`, which are given in `loaded`. The first call for a `FilePair` runs the costly
    /// search and saves the result in `files`. Later calls reuse that result.
    pub(super) fn searching_once(
        files: &'a FilePair,
        loaded: [Option<LoadedFile>; 2],
        renames: &[Rename],
    ) -> Self {
        // `get_or_init` could deadlock: the search runs in parallel, and a thread that waits for it may take up a task
        // that needs this very pair of files.
        Self::new(files, loaded, |matching| match files.search.get() {
            Some(search) => matching.restore(search),
            None => {
                search::run(matching, &files.renames(renames));
                _ = files.search.set(matching.save().into());
            }
        })
    }

    /// Pairs the sentences of the two files, starting with those that `search` pairs.
    fn new(
        files: &'a FilePair,
        [upstream, port]: [Option<LoadedFile>; 2],
        search: impl FnOnce(&mut Matching<'_>),
    ) -> Self {
        let mut matching =
            Matching::new((sentences_of(upstream.as_ref()), sentences_of(port.as_ref())));
        search(&mut matching);
        across::replay(files, &mut matching);
        fuzzy::pair_loose(&mut matching);
        blocks::correct_heads(&mut matching);
        tags::correct(&mut matching);
        order::mark_moves(&mut matching);

        let dropped = matching.upstream.free().collect();
        let added = matching.port.free().collect();
        let Matching { pairs, inexact, .. } = matching;
        Self { files, upstream, port, pairs, dropped, added, inexact, hosts: Vec::new() }
    }

    /// Returns the port file's path. If the port lacks the file, returns the path that it would have.
    pub fn path(&self) -> Arc<str> {
        self.port.as_ref().map_or_else(|| self.files.path().into(), |port| port.path.clone())
    }

    /// The sentences of the upstream file and of the port file.
    pub fn documents(&self) -> (&Document, &Document) {
        (sentences_of(self.upstream.as_ref()), sentences_of(self.port.as_ref()))
    }

    /// Returns the pairs of sentences, without those that the port has moved to another file.
    pub fn pairs_here(&self) -> impl Iterator<Item = &Pair> {
        self.pairs.iter().filter(|pair| !matches!(pair.placement, Placement::Elsewhere(_)))
    }

    /// Returns the upstream sentences that have no exact match in the port, one on each line.
    /// A rename can change this alignment or a verdict only if the term that it replaces occurs in this text.
    pub fn inexact_text(&self) -> String {
        let differing = self.pairs.iter().filter(|pair| pair.similarity.is_some());
        let mut all = Vec::from_iter(differing.flat_map(|pair| pair.upstream.range()));
        all.extend(self.inexact.iter().map(|&index| index as usize));
        all.sort_unstable();
        all.dedup();
        let (upstream, _) = self.documents();
        all.into_iter().flat_map(|index| [upstream.sentence(index).text(), "\n"]).collect()
    }

    /// Returns the pairs that the port has not moved, with adjacent pairs joined into longer runs.
    /// A pair with more sentences on one side, such as a sentence that the port split in two, is never joined.
    pub fn kept_runs(&self) -> Vec<Pair> {
        let has_equal_lengths = |it: &Pair| it.upstream.range().len() == it.port.range().len();
        let mut runs = Vec::<Pair>::new();
        for pair in self.pairs.iter().filter(|it| it.placement == Placement::Kept) {
            let is_next = |last: &&mut Pair| {
                (last.upstream.end, last.port.end) == (pair.upstream.start, pair.port.start)
            };
            match runs.last_mut().filter(is_next) {
                Some(last) if has_equal_lengths(last) && has_equal_lengths(pair) => {
                    last.upstream.end = pair.upstream.end;
                    last.port.end = pair.port.end;
                }
                _ => runs.push(*pair),
            }
        }
        runs
    }

    /// Returns upstream's link anchor and the port's, such as `setup` and `install`, for each paired heading whose
    /// anchor has changed.
    pub fn changed_anchors(&self) -> ChangedAnchors {
        let (upstream, port) = self.documents();
        if std::ptr::eq(upstream, port) {
            return Vec::new();
        }
        let upstream_anchors = HashMap::from_iter(upstream.heading_anchors());
        let port_anchors = HashMap::from_iter(port.heading_anchors());
        let pairs = self.pairs_here().filter_map(|pair| {
            Some((
                upstream_anchors.get(&pair.upstream.start())?,
                port_anchors.get(&pair.port.start())?,
            ))
        });
        let changed = pairs.filter(|(old, new)| old != new);
        let existing = LazyCell::new(|| port.anchors());
        let changed = changed.filter(|(_, new)| existing.contains(*new));
        changed.map(|(old, new)| (old.clone(), new.clone())).collect()
    }

    /// Returns the indices of the port sentences that came from other upstream files.
    pub fn arrivals(&self) -> impl Iterator<Item = usize> {
        self.files.arrivals.iter().flat_map(|run| run.range())
    }

    /// Returns the port file that has the sentences of `pair`, together with that file's `FilePair`.
    pub fn host(&self, pair: &Pair) -> Option<(&'a FilePair, &LoadedFile)> {
        let Placement::Elsewhere(index) = pair.placement else {
            return Some((self.files, self.port.as_ref()?));
        };
        let host = self.hosts.get(self.hosts.partition_point(|host| host.index < index))?;
        Some((host.files, &host.port))
    }
}
