//! Pairs upstream's files with the port's: first by path, using the config's `[[map]]` entries, and then the remaining
//! files by their content and names.

use std::cmp::Reverse;

use foldhash::HashMap;
use rayon::prelude::*;

use super::index::Index;
use super::links::{FileLinks, Links, Page};
use super::pair::{Pair, Run};
use super::rename::Renames;
use super::saved::SearchCell;
use super::similarity::{Pattern, Similarity};
use super::word_ids::{WordIds, id};
use crate::formats::config::{Maps, Rename};
use crate::model::{Digest, File, Fingerprint, Result, Tree, path, whole_lines};
use crate::text::words;

/// Two files pair by content if they share this much of their word triples (sequences of three consecutive words).
const SAME_FILE: Similarity = Similarity::percent(40);

/// Two files with similar paths pair if they share this much of their three-word sequences. Other files need more.
const SAME_FILE_BY_NAME: Similarity = Similarity::percent(15);
/// How similar the words of two paths must be for the files to need less content in common ([`SAME_FILE_BY_NAME`]).
const ALIKE_NAMES: Similarity = Similarity::percent(75);

/// Two unpaired files with the same [`short_name`] pair if the port's file has this percentage of upstream's three-word
/// sequences. No other unpaired file may have that name.
///
/// Keeping a third of the sentences keeps about 25% of the sequences, since those that cross into a dropped sentence
/// are lost.
const SAME_NAME_PERCENT: usize = 25;

/// How many of a file's three-word sequences are used to search for similar files.
/// Two files that are only just similar enough to pair share about nine of them.
const SAMPLE_SIZE: usize = 128;

/// An upstream file and its port. One side may be missing.
#[derive(Debug, Clone, Default)]
pub struct FilePair {
    pub upstream: Option<File>,
    pub port: Option<File>,
    /// The port path that the config's `[[map]]` entries give the upstream file, whether or not the port has it.
    pub destination: Option<String>,
    /// The upstream sentences that the port has in other files.
    pub(super) departures: Vec<Pair>,
    /// The port's sentences that came from other files.
    pub(super) arrivals: Vec<Run>,
    pub(super) search: SearchCell,
}

impl FilePair {
    /// Pairs the two files, whatever their paths.
    pub fn of(upstream: &File, port: &File) -> Self {
        let upstream = Some(upstream.clone());
        let destination = Some(port.path.to_string());
        Self { upstream, port: Some(port.clone()), destination, ..Self::default() }
    }

    /// Returns the two files as the target of links.
    pub fn page(&self) -> Page {
        Page {
            upstream: self.upstream.clone(),
            port: self.port.clone(),
            search: self.search.clone(),
        }
    }

    /// Returns the port file's path. If the port lacks the file, returns the path that it would have.
    pub fn path(&self) -> &str {
        let port = self.port.as_ref().map(|file| &*file.path).or(self.destination.as_deref());
        port.or(self.upstream_path()).unwrap_or_default()
    }

    pub fn upstream_path(&self) -> Option<&str> {
        self.upstream.as_ref().map(|file| &*file.path)
    }

    /// Whether the port file is not at the path that the config expects, so the files were paired by content.
    pub fn is_moved(&self) -> bool {
        self.upstream.is_some()
            && self.port.is_some()
            && self.destination.as_deref() != Some(self.path())
    }

    /// Whether `other` has the same two files, unchanged, and expects the port file at the same path.
    pub(super) fn has_files_of(&self, other: &Self) -> bool {
        let is_same = |a: &Option<File>, b: &Option<File>| match (a, b) {
            (Some(a), Some(b)) => a.is_unchanged_from(b),
            _ => a.is_none() && b.is_none(),
        };
        is_same(&self.upstream, &other.upstream)
            && is_same(&self.port, &other.port)
            && self.destination == other.destination
    }

    /// Whether the port has a sentence of upstream's file in another file.
    pub fn has_departures(&self) -> bool {
        !self.departures.is_empty()
    }

    /// Whether the port has moved a sentence from this file to another, or from another file to this one.
    pub(super) fn crosses_files(&self) -> bool {
        !self.departures.is_empty() || !self.arrivals.is_empty()
    }

    /// Returns the renames in `all` that apply to the text of these two files.
    pub fn renames<'r>(&self, all: &'r [Rename]) -> Renames<'r> {
        Renames::for_paths(all, &[self.path(), self.upstream_path().unwrap_or(self.path())])
    }

    /// Returns a view of `links` that rewrites the upstream file's links as the port file needs them.
    /// `None` if either file is missing.
    pub fn links<'l>(&self, links: &'l Links) -> Option<FileLinks<'l>> {
        let (upstream, port) = self.upstream.as_ref().zip(self.port.as_ref())?;
        Some(FileLinks { links, upstream: upstream.path.clone(), port: port.path.clone() })
    }
}

/// Pairs each upstream file with the port file at the path that `maps` and `renames` give it.
/// Returns the pairs, and the files that are still unpaired.
pub fn by_path(
    [upstream, port]: [&Tree; 2],
    maps: &Maps,
    renames: &[Rename],
) -> (Vec<FilePair>, UnpairedFiles) {
    let mut free: HashMap<&str, &File> = port.iter().map(|file| (&*file.path, file)).collect();
    let mut upstream: Vec<_> = upstream.iter().collect();
    // If two upstream files map to one port file, the file with the more specific map gets it.
    upstream.sort_by_cached_key(|file| maps.precedence(&file.path));
    let by_path = |file: &File| {
        let renamed = maps.renamed_destination(&file.path, renames);
        // Renames are optional, so the port's file may still have upstream's name.
        let has_port = |path: &String| free.contains_key(path.as_str());
        let destination = match renamed {
            Some(path) if has_port(&path) => Some(path),
            _ => maps.destination(&file.path).filter(has_port).or(renamed),
        };
        let port = destination.as_deref().and_then(|path| free.remove(path)).cloned();
        FilePair { upstream: Some(file.clone()), port, destination, ..FilePair::default() }
    };
    let mut pairs: Vec<_> = upstream.into_iter().map(by_path).collect();
    let dropped = pairs.extract_if(.., |pair| pair.port.is_none()).collect();
    (pairs, UnpairedFiles { dropped, added: Tree::from_iter(free.into_values().cloned()) })
}

/// The upstream files (`dropped`) and the port files (`added`) that could not be paired by path.
pub struct UnpairedFiles {
    dropped: Vec<FilePair>,
    added: Tree,
}

impl UnpairedFiles {
    /// Pairs these files by content. A file with no match gets a [`FilePair`] with one side missing.
    pub fn by_content(self, maps: &Maps) -> Vec<FilePair> {
        let mut pairs = self.dropped;
        let mut added = Vec::from_iter(self.added.iter().cloned().map(Some));
        if !pairs.is_empty() && !added.is_empty() {
            pair_by_content(&mut pairs, &mut added, maps);
        }
        let alone = |port| FilePair { port, ..FilePair::default() };
        pairs.extend(added.into_iter().filter(Option::is_some).map(alone));
        pairs
    }
}

fn pair_by_content(dropped: &mut [FilePair], added: &mut [Option<File>], maps: &Maps) {
    // An unreadable file pairs with nothing. The error is reported later, when the file is read for its sentences.
    let profile = |file: Option<&File>, path: Option<&str>| {
        let profile = file.and_then(|it| FileProfile::new(it, path.unwrap_or(&it.path), maps).ok());
        profile.unwrap_or_default()
    };
    let port: Vec<_> = added.par_iter().map(|file| profile(file.as_ref(), None)).collect();
    let index = Index::new(port.iter().map(FileProfile::sample).collect(), Similarity::percent(1));
    let upstream_names = by_short_name(dropped.iter().map(FilePair::path));
    let port_names = by_short_name(added.iter().flatten().map(|file| &*file.path));
    let search = |(from, pair): (usize, &FilePair)| {
        let own = profile(pair.upstream.as_ref(), Some(pair.path()));
        let name = short_name(pair.path());
        let same_name = upstream_names[&name].and(port_names.get(&name).copied().flatten());
        let candidates = index.candidates(own.sample(), from * port.len() / dropped.len());
        let candidates =
            candidates.into_iter().filter(|&to| Some(to) != same_name).chain(same_name);
        let scored = candidates
            .filter_map(|to| Some((own.fit(&port[to], Some(to) == same_name)?, from, to)));
        scored.collect::<Vec<_>>()
    };
    let mut found: Vec<_> = dropped.par_iter().enumerate().flat_map_iter(search).collect();
    found.sort_unstable_by_key(|&(fit, from, to)| (Reverse(fit), from, to));
    for (_, from, to) in found {
        if dropped[from].port.is_none() {
            dropped[from].port = added[to].take();
        }
    }
}

/// Returns a file's name without folder or extension: `plan` for `docs/plan.md`.
/// For a generic name such as `README` or `SKILL`, returns the folder's name instead: `plan` for `plan/SKILL.md`.
fn short_name(path: &str) -> String {
    let (folder, name) = path::split(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase();
    let is_common = matches!(&*stem, "readme" | "index" | "_index" | "skill");
    if is_common { path::split(folder).1.to_lowercase() } else { stem }
}

/// Maps each [`short_name`] to its position in `paths`, or to `None` if several paths have that name.
fn by_short_name<'a>(paths: impl Iterator<Item = &'a str>) -> HashMap<String, Option<usize>> {
    let mut names = HashMap::default();
    for (position, path) in paths.enumerate() {
        names.entry(short_name(path)).and_modify(|only| *only = None).or_insert(Some(position));
    }
    names
}

#[derive(Default)]
struct FileProfile {
    /// Sorted hashes of every three consecutive words of the file. If the file is not Markdown or has fewer than three
    /// words, this holds a hash of its whole content instead, so that it matches only an exact copy.
    triples: Vec<u32>,
    /// A hash of each word in the file's path.
    name: Vec<u32>,
    /// A hash of the file's content. Set only if the file is not Markdown or has fewer than three words.
    digest: Option<Digest>,
}

impl FileProfile {
    /// Hashes the words of `file` and of `path`. Reads the raw source, so the file need not be parsed yet.
    fn new(file: &File, path: &str, maps: &Maps) -> Result<Self> {
        /// The usual length of a word with its space.
        const BYTES_PER_WORD: usize = 6;
        let source = file.markdown()?.map(|it| it.source);
        let mut triples = Vec::new();
        let mut last = [0_u64; 2];
        let mut count = 0;
        triples.reserve(source.as_ref().map_or(0, |it| it.len() / BYTES_PER_WORD));
        for line in source.iter().flat_map(|source| whole_lines(source)) {
            // Skip the number of a list item, so that renumbering changes nothing.
            words::hashes(
                line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()),
                |word| {
                    count += 1;
                    if count > 2 {
                        triples.push(id(last[0].rotate_left(42) ^ last[1].rotate_left(21) ^ word));
                    }
                    last = [last[1], word];
                },
            );
        }
        triples.sort_unstable();
        triples.dedup();
        let digest = (source.is_none() || triples.is_empty()).then(|| file.fingerprint());
        let digest = digest.transpose()?.map(Fingerprint::content);
        if let Some(digest) = digest.filter(|it| *it != Digest::of("")) {
            words::hashes(&digest.to_string(), |digest| triples.push(id(digest)));
        }
        let own = maps.within_port(path);
        let mut word_ids = WordIds::default();
        word_ids.push(0, own.rsplit_once('.').map_or(own, |(stem, _)| stem));
        let name = word_ids.get(0).unwrap_or_default().to_vec();
        Ok(Self { triples, name, digest })
    }

    /// Returns the smallest hashes of the file's three-word sequences.
    /// Two similar files almost surely share one of these (as in MinHash).
    fn sample(&self) -> &[u32] {
        &self.triples[..self.triples.len().min(SAMPLE_SIZE)]
    }

    /// Scores how well the two files match, or returns `None` if they are too unlike.
    /// Similar content counts four times as much as a similar path.
    fn fit(&self, other: &Self, has_same_name: bool) -> Option<u32> {
        let name = Pattern::new(&self.name).similarity(&other.name);
        let needed = if name >= ALIKE_NAMES { SAME_FILE_BY_NAME } else { SAME_FILE };
        let smaller = self.triples.len().min(other.triples.len());
        let larger = self.triples.len().max(other.triples.len());
        let total = smaller + larger;
        // Compare small samples of the two files first, which is cheap. A sample can be unlucky, so the samples need
        // only an eighth of the similarity that the whole files need.
        let is_likely = || {
            let sampled = count_shared(self.sample(), other.sample());
            larger <= SAMPLE_SIZE || needed.is_reached(4 * sampled, SAMPLE_SIZE)
        };
        let may_fit = needed.is_reached(smaller, total) && is_likely();
        if self.digest != other.digest || !may_fit && !has_same_name {
            return None;
        }
        let shared = count_shared(&self.triples, &other.triples);
        let content = Similarity::of_shared(shared, total);
        let is_enough_with_name =
            has_same_name && shared > 0 && 100 * shared >= SAME_NAME_PERCENT * self.triples.len();
        (content >= needed || is_enough_with_name).then(|| 4 * content.points() + name.points())
    }
}

/// Counts the values that two sorted sets share. It avoids branches, which the processor could not predict here.
fn count_shared(a: &[u32], b: &[u32]) -> usize {
    let mut i = 0;
    let mut j = 0;
    let mut shared = 0;
    while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
        shared += usize::from(x == y);
        i += usize::from(x <= y);
        j += usize::from(y <= x);
    }
    shared
}
