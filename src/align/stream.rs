//! Aligns upstream with the port one pair of files at a time, so that the files are never all in memory at once.

use std::sync::Arc;

use rayon::prelude::*;

use super::across;
use super::alignment::{Alignment, Host};
use super::files::{self, FilePair};
use super::links::{Links, Page};
use super::pair::Placement;
use crate::formats::config::{Maps, Rename};
use crate::model::{Error, File, Result, Tree};
use crate::text::{LoadedFile, Loader};

/// The files of upstream and of the port, and the config's rules for pairing them.
#[derive(Clone, Copy)]
pub struct Aligner<'a> {
    /// Upstream and the port.
    pub trees: [&'a Tree; 2],
    pub maps: &'a Maps,
    pub renames: &'a [Rename],
    pub loader: &'a Arc<Loader>,
}

/// The result of aligning all of upstream with the port.
/// Each list has one element for each pair of files, in the same order: sorted by [`FilePair::path`].
pub struct Streamed<T> {
    pub pairs: Vec<FilePair>,
    pub results: Vec<T>,
}

/// The results of an earlier run, which are reused for the pairs of files that have not changed.
pub struct Earlier<'a, T> {
    pub pairs: &'a [FilePair],
    /// Takes an index into `pairs`. Returns whether the renames have the same effect on that pair's text as they had in
    /// the earlier run.
    pub has_same_renames: &'a (dyn Fn(usize) -> bool + Sync),
    /// Returns the earlier result for an index into `pairs`.
    /// `None` if a change outside that pair's two files has made the result out of date.
    pub result: &'a (dyn Fn(usize) -> Option<T> + Sync),
}

/// The result for one pair of files, before the search for sentences that moved between files.
struct Visit<T> {
    result: T,
    /// The index of this pair of files in the earlier run, if `result` was reused from that run.
    earlier: Option<usize>,
}

impl<T> Earlier<'_, T> {
    /// Gives `pair` the search result from the earlier run, if that result is still valid. Then returns the index that
    /// `pair` had in that run.
    fn pass_on_search(&self, pair: &FilePair) -> Option<usize> {
        let first = self.pairs.partition_point(|it| it.path() < pair.path());
        let mut at_path = self.pairs[first..].iter().take_while(|it| it.path() == pair.path());
        let index = first + at_path.position(|it| it.has_files_of(pair))?;
        let search = self.pairs[index].search.get().filter(|_| (self.has_same_renames)(index))?;
        pair.search.get_or_init(|| search.clone());
        Some(index)
    }
}

impl Aligner<'_> {
    /// Pairs upstream's files with the port's, sorted by path. Does not pair their sentences.
    pub fn pair_files(&self) -> Vec<FilePair> {
        let (mut pairs, unpaired) = files::by_path(self.trees, self.maps, self.renames);
        pairs.extend(unpaired.by_content(self.maps));
        pairs.sort_by(|a, b| a.path().cmp(b.path()));
        pairs
    }

    /// Builds the lookup that finds the port's version of each link target: a file, a folder or a heading.
    pub fn links(&self, pairs: &[FilePair]) -> Links {
        let loader = self.loader.clone();
        let renames = self.renames.to_vec();
        // An unreadable file counts as having no changed anchors. The error is reported when the file is aligned.
        let anchors = move |page: &Page| {
            let Page { upstream, port, search } = page.clone();
            let files = &FilePair { upstream, port, search, ..FilePair::default() };
            let align = |loaded| Alignment::searching_once(files, loaded, &renames);
            load(files, &loader, &[]).map(|it| align(it).changed_anchors()).unwrap_or_default()
        };
        Links::new(
            pairs.iter().map(FilePair::page).collect(),
            self.maps,
            self.renames,
            Arc::new(anchors),
        )
    }

    /// Aligns each of the `pairs` of files, and keeps only the value that `visit` returns for it.
    /// The result is the same on any number of threads. A pair unchanged since the `earlier` run is not aligned again.
    pub fn stream<T: Send>(
        &self,
        pairs: Vec<FilePair>,
        earlier: Option<Earlier<'_, T>>,
        visit: impl Fn(&Alignment<'_>) -> Result<T> + Sync,
    ) -> Result<Streamed<T>> {
        // Give every pair its earlier search result first, since visiting one pair may follow a link into another.
        let known = |pair| earlier.as_ref()?.pass_on_search(pair);
        let known: Vec<_> = pairs.par_iter().map(known).collect();
        let first_visit = |nth: usize, pair: &FilePair| {
            let reused =
                earlier.as_ref().zip(known[nth]).and_then(|(it, index)| (it.result)(index));
            match reused {
                Some(result) => Ok(Visit { result, earlier: known[nth] }),
                None => Ok(Visit { result: visit(&self.align(pair, &[])?)?, earlier: None }),
            }
        };
        let visits = self.loader.each(&pairs, first_visit);
        self.across_files(pairs, Error::gather(visits)?, earlier.map_or(&[], |it| it.pairs), visit)
    }

    /// Finds the sentences that moved between files, then aligns and visits the affected pairs of files again.
    /// These moves can be found only once all files have been read, so the results in `visits` were computed without
    /// looking for them. Moves are rare, so most of those results are kept.
    fn across_files<T: Send>(
        &self,
        mut pairs: Vec<FilePair>,
        visits: Vec<Visit<T>>,
        earlier_pairs: &[FilePair],
        visit: impl Fn(&Alignment<'_>) -> Result<T> + Sync,
    ) -> Result<Streamed<T>> {
        across::pair(&mut pairs);
        let earlier = Vec::from_iter(visits.iter().map(|it| it.earlier));
        let is_current = |index: usize| match earlier[index] {
            Some(old) => across::is_unchanged(&pairs[index], &earlier_pairs[old], &earlier),
            None => !pairs[index].crosses_files(),
        };
        let outdated = Vec::from_iter((0..pairs.len()).filter(|&index| !is_current(index)));
        let results = visits.into_iter().enumerate();
        let mut results =
            Vec::from_iter(results.map(|(nth, it)| is_current(nth).then_some(it.result)));
        let load = |_, &index: &usize| {
            pairs[index].port.as_ref().map(|it| self.loader.load(it)).transpose()
        };
        // Keep these port files loaded, so that the alignments below can share them.
        let _held = self.loader.pass(&outdated, load)?;
        let again =
            self.loader.pass(&outdated, |_, &index| visit(&self.align(&pairs[index], &pairs)?))?;
        outdated.iter().zip(again).for_each(|(&index, result)| results[index] = Some(result));
        Ok(Streamed { results: results.into_iter().flatten().collect(), pairs })
    }

    /// Aligns one pair of files, with the same result as in [`stream`](Self::stream). `all` is the list of pairs that
    /// `stream` returned, and `pair` is one of them.
    ///
    /// The first call saves its search result in `pair`. Later calls reuse that result, even if their renames differ.
    pub fn align<'f>(&self, pair: &'f FilePair, all: &'f [FilePair]) -> Result<Alignment<'f>> {
        self.align_with_loaded(pair, all, &[])
    }

    /// Aligns one pair of files as [`align`](Self::align) does, but reuses any of its files that are loaded in `held`.
    pub fn align_with_loaded<'f>(
        &self,
        pair: &'f FilePair,
        all: &'f [FilePair],
        held: &[LoadedFile],
    ) -> Result<Alignment<'f>> {
        let loaded = load(pair, self.loader, held)?;
        let alignment = Alignment::searching_once(pair, loaded, self.renames);
        Ok(Alignment { hosts: self.hosts(pair, all)?, ..alignment })
    }

    fn hosts<'f>(&self, files: &FilePair, all: &'f [FilePair]) -> Result<Vec<Host<'f>>> {
        let indices = files.departures.iter().filter_map(|pair| match pair.placement {
            Placement::Elsewhere(index) => Some(index),
            Placement::Kept | Placement::Moved => None,
        });
        let mut hosts = Vec::new();
        for index in std::collections::BTreeSet::from_iter(indices) {
            let host = &all[index as usize];
            if let Some(port) = &host.port {
                hosts.push(Host { index, files: host, port: self.loader.load(port)? });
            }
        }
        Ok(hosts)
    }
}

/// Loads upstream's file and the port's, except for one that is already loaded in `held`.
fn load(files: &FilePair, loader: &Loader, held: &[LoadedFile]) -> Result<[Option<LoadedFile>; 2]> {
    let load = |file: &Option<File>, like| {
        let load = |file| match held.iter().find(|it| loader.can_reuse(it, file)) {
            Some(held) => Ok(held.clone()),
            None => loader.load_reusing(file, like),
        };
        file.as_ref().map(load).transpose()
    };
    let upstream = load(&files.upstream, None);
    let port = load(&files.port, upstream.as_ref().ok().and_then(Option::as_ref));
    match [upstream, port] {
        [Ok(upstream), Ok(port)] => Ok([upstream, port]),
        [Err(first), Err(second)] => Err(first.and(second)),
        [Err(error), _] | [_, Err(error)] => Err(error),
    }
}
