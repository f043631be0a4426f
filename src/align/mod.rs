//! Files, then sentences, to pairs.
//!
//! Each step sees only what the cheaper steps before it left unpaired. No step can hide a
//! difference: a pair is either the same text or a finding, and so is what stays unpaired.

mod across;
mod bag;
mod exact;
mod files;
mod fuzzy;
mod index;
mod matching;
mod order;
mod rename;
pub(crate) mod sequence;
mod similarity;

use std::ops::Range;

use rayon::prelude::*;

pub(crate) use exact::{may_join, needs_no_space, same_text};
pub use rename::Renames;
pub use similarity::Similarity;

use crate::File;
use crate::config::{Maps, Rename};
use crate::text::Document;
use matching::Matching;

/// Neighbouring sentences of one document: one, unless they were split or merged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Run {
    start: u32,
    end: u32,
}

impl Run {
    fn one(index: usize) -> Self {
        (index..index + 1).into()
    }

    /// The index of its first sentence.
    pub fn start(self) -> usize {
        self.start as usize
    }

    /// The index after its last sentence.
    pub fn end(self) -> usize {
        self.end as usize
    }

    /// The indices of its sentences.
    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }
}

impl From<Range<usize>> for Run {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

/// Upstream sentences and the port sentences that stand for them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pair {
    /// In the upstream file.
    pub upstream: Run,
    /// In the port file of the same [`FilePair`], unless the placement names another.
    pub port: Run,
    /// `None` when the two differ by formatting at most.
    pub similarity: Option<Similarity>,
    /// Whether it is where upstream has it.
    pub placement: Placement,
}

/// Where the port has a pair.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Placement {
    /// In order, under the same parent.
    Kept,
    /// In the same file, but out of order or under another parent.
    Moved,
    /// In the port file of the [`FilePair`] with this index.
    Elsewhere(u32),
}

/// An upstream file and its port, with their sentences paired. One side may be missing.
#[derive(Debug)]
pub struct FilePair<'a> {
    /// The upstream file.
    pub upstream: Option<&'a File>,
    /// The port file.
    pub port: Option<&'a File>,
    /// Where the maps put the upstream file, whether or not anything is there.
    pub destination: Option<String>,
    /// In upstream's order.
    pub pairs: Vec<Pair>,
    /// The upstream sentences with no partner.
    pub dropped: Vec<usize>,
    /// The port sentences with no partner.
    pub added: Vec<usize>,
}

impl<'a> FilePair<'a> {
    /// The port's path, or the path that the missing file would have.
    pub fn path(&self) -> &str {
        let port = self.port.map(|file| &*file.path).or(self.destination.as_deref());
        port.or(self.upstream.map(|file| &*file.path)).unwrap_or_default()
    }

    /// Whether the two were paired by content, and not by a map.
    pub fn is_moved(&self) -> bool {
        self.upstream
            .and(self.port)
            .is_some_and(|port| self.destination.as_deref() != Some(&port.path))
    }

    /// Whether the sentences of the two differ by formatting at most.
    pub fn is_same(&self) -> bool {
        let is_kept = |pair: &Pair| pair.similarity.is_none() && pair.placement == Placement::Kept;
        let paired: usize = self.pairs.iter().map(|pair| pair.port.range().len()).sum();
        self.dropped.is_empty()
            && paired == self.documents().1.len()
            && self.pairs.iter().all(is_kept)
    }

    /// The sentences of the upstream file and of the port file.
    pub fn documents(&self) -> (&'a Document, &'a Document) {
        let document =
            |file: Option<&'a File>| file.map_or(crate::file::no_sentences(), File::document);
        (document(self.upstream), document(self.port))
    }

    /// The pairs that the port has in this file, moved or not.
    pub fn pairs_here(&self) -> impl Iterator<Item = &Pair> {
        self.pairs.iter().filter(|pair| !matches!(pair.placement, Placement::Elsewhere(_)))
    }

    /// The rules among `all` that apply here.
    pub fn renames<'r>(&self, all: &'r [Rename]) -> Renames<'r> {
        Renames::for_paths(
            all,
            &[self.path(), self.upstream.map_or(self.path(), |file| &file.path)],
        )
    }
}

/// Pairs the files of two trees, then their sentences. The result is sorted by [`FilePair::path`],
/// and is the same on any number of threads.
pub fn align<'a>(
    upstream: &'a [File],
    port: &'a [File],
    maps: &Maps,
    renames: &[Rename],
) -> Vec<FilePair<'a>> {
    let mut files = files::pair(upstream, port, maps);
    let mut matchings: Vec<_> = files.par_iter().map(|file| start(file, renames)).collect();
    across::pair(&mut matchings);
    files.par_iter_mut().zip(matchings).for_each(|(file, matching)| finish(file, matching));
    files
}

/// Pairs the sentences of two files, whatever their paths.
pub fn align_files<'a>(upstream: &'a File, port: &'a File, renames: &[Rename]) -> FilePair<'a> {
    let mut file = files::unaligned(Some(upstream), Some(port), Some(port.path.to_string()));
    let matching = start(&file, renames);
    finish(&mut file, matching);
    file
}

fn start<'a>(file: &FilePair<'a>, renames: &[Rename]) -> Matching<'a> {
    let mut matching = Matching::new(file.documents());
    exact::pair(&mut matching);
    if matching.has_leftovers() {
        matching.tokenise(&file.renames(renames));
        fuzzy::pair_close(&mut matching);
    }
    matching
}

fn finish(file: &mut FilePair<'_>, mut matching: Matching<'_>) {
    fuzzy::pair_loose(&mut matching);
    order::mark_moves(&mut matching);
    file.dropped = matching.upstream.free().collect();
    file.added = matching.port.free().collect();
    file.pairs = matching.pairs;
}
