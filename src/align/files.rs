//! Pairs files: by path through the maps, then what is left by content, helped by name.

use std::cmp::Reverse;

use foldhash::HashMap;
use rayon::prelude::*;

use super::bag::{Bags, id};
use super::index::Index;
use super::links::{FileLinks, Links};
use super::pair::{Pair, Run};
use super::rename::Renames;
use super::similarity::{Pattern, Similarity};
use crate::formats::config::{Maps, Rename};
use crate::model::{Digest, File, Fingerprint, Result, Tree, path, whole_lines};
use crate::text::words;

/// Two files pair when they share this much of their word triples.
const SAME_FILE: Similarity = Similarity::percent(40);

/// This much is enough when their paths are [`ALIKE_NAMES`].
const SAME_FILE_BY_NAME: Similarity = Similarity::percent(15);
const ALIKE_NAMES: Similarity = Similarity::percent(75);

/// A file with a name of its own needs this many hundredths of upstream's triples. A third of the
/// sentences have about that, since the triples across their ends are lost.
const KEPT_BY_NAMESAKE: usize = 25;

/// A file is looked up by so many of its triples. Of those, the least alike partner has nine.
const SAMPLED: usize = 128;

/// An upstream file and its port. One side may be missing.
#[derive(Debug, Clone, Default)]
pub struct FilePair {
    pub upstream: Option<File>,
    pub port: Option<File>,
    /// Where the maps put the upstream file, whether or not anything is there.
    pub destination: Option<String>,
    /// The upstream sentences that the port has in other files.
    pub(super) departures: Vec<Pair>,
    /// The port's sentences that came from other files.
    pub(super) arrivals: Vec<Run>,
}

impl FilePair {
    /// Two files that are paired whatever their paths.
    pub fn of(upstream: &File, port: &File) -> Self {
        let (upstream, destination) = (Some(upstream.clone()), Some(port.path.to_string()));
        Self { upstream, port: Some(port.clone()), destination, ..Self::default() }
    }

    /// The port's path, or the path that the missing file would have.
    pub fn path(&self) -> &str {
        let port = self.port.as_ref().map(|file| &*file.path).or(self.destination.as_deref());
        port.or(self.upstream_path()).unwrap_or_default()
    }

    pub fn upstream_path(&self) -> Option<&str> {
        self.upstream.as_ref().map(|file| &*file.path)
    }

    /// Whether the two were paired by content, and not by a map.
    pub fn is_moved(&self) -> bool {
        self.upstream.is_some()
            && self.port.is_some()
            && self.destination.as_deref() != Some(self.path())
    }

    /// Whether both pairs are of the same files.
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

    /// Whether a sentence has left for another file, or come from one.
    pub(super) fn crosses_files(&self) -> bool {
        !self.departures.is_empty() || !self.arrivals.is_empty()
    }

    /// The rules among `all` that apply here.
    pub fn renames<'r>(&self, all: &'r [Rename]) -> Renames<'r> {
        Renames::for_paths(all, &[self.path(), self.upstream_path().unwrap_or(self.path())])
    }

    /// The links of upstream's file, as they stand in the port's.
    pub fn links<'l>(&self, links: &'l Links) -> Option<FileLinks<'l>> {
        let (upstream, port) = self.upstream.as_ref().zip(self.port.as_ref())?;
        Some(FileLinks { links, upstream: upstream.path.clone(), port: port.path.clone() })
    }
}

/// The pairs that the maps make, and the files that those leave alone.
pub fn by_path(
    [upstream, port]: [&Tree; 2],
    maps: &Maps,
    renames: &[Rename],
) -> (Vec<FilePair>, Alone) {
    let mut free: HashMap<&str, &File> = port.iter().map(|file| (&*file.path, file)).collect();
    let mut upstream: Vec<_> = upstream.iter().collect();
    // Where two maps lead to one port file, the more particular map has it.
    upstream.sort_by_cached_key(|file| maps.precedence(&file.path));
    let by_path = |file: &File| {
        let renamed = maps.renamed_destination(&file.path, renames);
        // A rename is permitted and not demanded, so a file may still have upstream's name.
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
    (pairs, Alone { dropped, added: Tree::from_iter(free.into_values().cloned()) })
}

/// The files of either side that no map pairs.
pub struct Alone {
    dropped: Vec<FilePair>,
    added: Tree,
}

impl Alone {
    /// Each of them in a pair.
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
    // A file that cannot be read pairs with nothing. Aligning it reports why, among all errors.
    let profile = |file: Option<&File>, path: Option<&str>| {
        let profile = file.and_then(|it| Profile::new(it, path.unwrap_or(&it.path), maps).ok());
        profile.unwrap_or_default()
    };
    let port: Vec<_> = added.par_iter().map(|file| profile(file.as_ref(), None)).collect();
    let index = Index::new(port.iter().map(Profile::sample).collect(), Similarity::percent(1));
    let upstream_names = by_own_name(dropped.iter().map(FilePair::path));
    let port_names = by_own_name(added.iter().flatten().map(|file| &*file.path));
    let search = |(from, pair): (usize, &FilePair)| {
        let own = profile(pair.upstream.as_ref(), Some(pair.path()));
        let name = own_name(pair.path());
        let namesake = upstream_names[&name].and(port_names.get(&name).copied().flatten());
        let candidates = index.candidates(own.sample(), from * port.len() / dropped.len());
        let candidates = candidates.into_iter().filter(|&to| Some(to) != namesake).chain(namesake);
        let scored =
            candidates.filter_map(|to| Some((own.fit(&port[to], Some(to) == namesake)?, from, to)));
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

/// What a file is called, wherever it lies: `plan` for `docs/plan.md` and for `plan/SKILL.md`.
fn own_name(path: &str) -> String {
    let (folder, name) = path::split(path);
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase();
    let is_common = matches!(&*stem, "readme" | "index" | "_index" | "skill");
    if is_common { path::split(folder).1.to_lowercase() } else { stem }
}

/// For each name among `paths`, the position of its file, unless several have it.
fn by_own_name<'a>(paths: impl Iterator<Item = &'a str>) -> HashMap<String, Option<usize>> {
    let mut names = HashMap::default();
    for (position, path) in paths.enumerate() {
        names.entry(own_name(path)).and_modify(|only| *only = None).or_insert(Some(position));
    }
    names
}

#[derive(Default)]
struct Profile {
    /// Sorted. A file with no triple of words has its digest here, and so pairs only with a copy.
    triples: Vec<u32>,
    name: Vec<u32>,
    /// That of a file with no triples of its own.
    digest: Option<Digest>,
}

impl Profile {
    /// Words are taken from the source, so that no file is split and held before its turn.
    fn new(file: &File, path: &str, maps: &Maps) -> Result<Self> {
        let source = file.markdown()?.map(|it| it.source);
        let (mut triples, mut last, mut count) = (Vec::new(), [0_u64; 2], 0);
        triples.reserve(source.as_ref().map_or(0, |it| it.len() / 6));
        for line in source.iter().flat_map(|source| whole_lines(source)) {
            // The number of a step is formatting.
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
        let mut bags = Bags::default();
        bags.push(0, own.rsplit_once('.').map_or(own, |(stem, _)| stem));
        let name = bags.get(0).unwrap_or_default().to_vec();
        Ok(Self { triples, name, digest })
    }

    /// The triples with the least hashes. Two files that fit are all but sure to share one of them.
    fn sample(&self) -> &[u32] {
        &self.triples[..self.triples.len().min(SAMPLED)]
    }

    /// How well the two fit, if they do. Content counts four times as much as the name.
    fn fit(&self, other: &Self, is_namesake: bool) -> Option<u32> {
        let name = Pattern::new(&self.name).similarity(&other.name);
        let needed = if name >= ALIKE_NAMES { SAME_FILE_BY_NAME } else { SAME_FILE };
        let sizes = [self.triples.len(), other.triples.len()];
        // A quarter of what the samples would share, if the files just fitted.
        let is_likely = || {
            let sampled = count_shared(self.sample(), other.sample());
            sizes[0].max(sizes[1]) <= SAMPLED || needed.is_reached(4 * sampled, SAMPLED)
        };
        let may_fit = needed.is_reached(sizes[0].min(sizes[1]), sizes[0] + sizes[1]) && is_likely();
        if self.digest != other.digest || !may_fit && !is_namesake {
            return None;
        }
        let shared = count_shared(&self.triples, &other.triples);
        let content = Similarity::of_shared(shared, sizes[0] + sizes[1]);
        let is_kept =
            is_namesake && shared > 0 && 100 * shared >= KEPT_BY_NAMESAKE * self.triples.len();
        (content >= needed || is_kept).then(|| 4 * content.points() + name.points())
    }
}

/// How many values two sorted sets share. Which is smaller cannot be foreseen, so this takes no
/// branch on it.
fn count_shared(a: &[u32], b: &[u32]) -> usize {
    let (mut i, mut j, mut shared) = (0, 0, 0);
    while let (Some(x), Some(y)) = (a.get(i), b.get(j)) {
        shared += usize::from(x == y);
        i += usize::from(x <= y);
        j += usize::from(y <= x);
    }
    shared
}
