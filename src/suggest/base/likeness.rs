//! Works out which sentences one version of an upstream file has in common with the port.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::align::is_generic;
use crate::text::Document;

/// A sentence that occurs in more port files than this is ignored when looking for the most similar file.
const MAX_FILES_PER_SENTENCE: usize = 64;

/// An upstream file matches a port file with an unrelated path only if they share at least this many sentences.
/// Those must also be at least [`MIN_SHARED_PERCENT`] of the upstream file's sentences.
const MIN_SHARED: usize = 3;
const MIN_SHARED_PERCENT: usize = 20;

/// An index of the distinct sentences in each port file. A file that is not Markdown counts as one sentence.
#[derive(Default)]
pub struct PortIndex {
    pub paths: Vec<Arc<str>>,
    /// For each port file, a map from the hash of each of its sentences to an id that is unique in the whole port.
    numbers: Vec<HashMap<u64, u32>>,
    /// Maps the hash of a sentence to the port files that have it, as indices into `paths`.
    files: HashMap<u64, Vec<u32>>,
    /// The number of distinct sentences in each file, summed over all files.
    pub sentences: usize,
}

/// One version of an upstream file, compared with the most similar file of the port.
#[derive(Debug, Default)]
pub struct Likeness {
    /// The index of the most similar port file, if any is similar enough.
    pub partner: Option<usize>,
    /// The sentences that both the upstream file and the port file have, by the ids that `PortIndex` gave them.
    pub shared: Vec<u32>,
    /// A hash for each sentence of the upstream file that the port file lacks.
    pub lacking: Vec<u64>,
}

impl PortIndex {
    /// Returns the sorted, distinct hashes of a Markdown file's sentences, without generic ones such as `}`.
    pub fn keys(document: &Document) -> Vec<u64> {
        let distinctive = document.sentences().filter(|it| !is_generic(*it));
        let mut keys = Vec::from_iter(distinctive.map(|it| xxh3_64(it.bytes())));
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// Returns a single hash for a file that is not Markdown, so that the whole file is compared like one sentence.
    /// `name` is the file's git object id.
    pub fn keys_of_object(name: &str) -> Vec<u64> {
        vec![xxh3_64(name.as_bytes())]
    }

    pub fn add(&mut self, path: Arc<str>, keys: Vec<u64>) {
        keys.iter()
            .for_each(|&key| self.files.entry(key).or_default().push(self.paths.len() as u32));
        let first = self.sentences as u32;
        self.sentences += keys.len();
        self.numbers.push(keys.into_iter().zip(first..).collect());
        self.paths.push(path);
    }

    /// Compares one upstream file with the most similar port file. `keys` are the hashes of the file's sentences.
    /// Ports rename files, so the port file with the most shared sentences wins, and `path` breaks ties.
    /// If the two paths are similar, the files need fewer shared sentences to match.
    pub fn likeness(&self, path: &str, keys: &[u64]) -> Likeness {
        let mut votes = HashMap::<usize, usize>::default();
        let holders = keys
            .iter()
            .filter_map(|key| self.files.get(key))
            .filter(|it| it.len() <= MAX_FILES_PER_SENTENCE);
        holders.flatten().for_each(|&file| *votes.entry(file as usize).or_default() += 1);
        let names = |file: usize| shared_end(path, &self.paths[file]);
        let best =
            votes.into_iter().max_by_key(|&(file, votes)| (votes, names(file), Reverse(file)));
        let is_like = |&(file, votes): &(usize, usize)| {
            let has_path = names(file) >= self.paths[file].split('/').count().min(2);
            has_path
                || votes == keys.len() && names(file) > 0
                || votes >= MIN_SHARED && 100 * votes >= MIN_SHARED_PERCENT * keys.len()
        };
        let Some((file, _)) = best.filter(is_like) else { return Likeness::default() };
        let mut likeness = Likeness { partner: Some(file), ..Likeness::default() };
        for key in keys {
            match self.numbers[file].get(key) {
                Some(&number) => likeness.shared.push(number),
                // Mix in the file's index, so that a sentence missing from two port files counts twice.
                None => likeness.lacking.push(key.wrapping_add(file as u64)),
            }
        }
        likeness
    }
}

/// How many trailing components two paths share: 2 for `a/b/c.md` and `x/b/c.md`.
pub fn shared_end(a: &str, b: &str) -> usize {
    a.rsplit('/').zip(b.rsplit('/')).take_while(|(a, b)| a == b).count()
}
