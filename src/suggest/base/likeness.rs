//! What one version of an upstream file has in common with the port.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::align::is_stray;
use crate::text::Document;

/// A sentence that more files of the port have says nothing of which of them is meant.
const COMMON: usize = 64;

/// The different sentences of each file of a port. A file that is not Markdown counts as one.
#[derive(Default)]
pub struct PortIndex {
    pub paths: Vec<Arc<str>>,
    /// For each file, the number that each of its sentences has among all.
    numbers: Vec<HashMap<u64, u32>>,
    /// The files that have each sentence.
    files: HashMap<u64, Vec<u32>>,
    /// How many numbers there are.
    pub sentences: usize,
}

/// A version of an upstream file, held against the file of the port that is most like it.
#[derive(Debug, Default)]
pub struct Likeness {
    /// That file, if any is like it.
    pub partner: Option<usize>,
    /// The numbers of the sentences that both have.
    pub shared: Vec<u32>,
    /// The keys of its sentences that the port's file lacks.
    pub lacking: Vec<u64>,
}

impl PortIndex {
    /// What stands for the sentences of a Markdown file.
    pub fn keys(document: &Document) -> Vec<u64> {
        let telling = document.sentences().filter(|it| !is_stray(*it));
        let mut keys = Vec::from_iter(telling.map(|it| xxh3_64(it.bytes())));
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// The same for any other file, by the name that git has for its content.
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

    /// Names count only to break a tie and to vouch for a small file, since ports rename files.
    pub fn likeness(&self, path: &str, keys: &[u64]) -> Likeness {
        let mut votes = HashMap::<usize, usize>::default();
        let holders =
            keys.iter().filter_map(|key| self.files.get(key)).filter(|it| it.len() <= COMMON);
        holders.flatten().for_each(|&file| *votes.entry(file as usize).or_default() += 1);
        let names = |file: usize| shared_end(path, &self.paths[file]);
        let best =
            votes.into_iter().max_by_key(|&(file, votes)| (votes, names(file), Reverse(file)));
        let is_like = |&(file, votes): &(usize, usize)| {
            let has_path = names(file) >= self.paths[file].split('/').count().min(2);
            has_path
                || votes == keys.len() && names(file) > 0
                || votes >= 3 && 5 * votes >= keys.len()
        };
        let Some((file, _)) = best.filter(is_like) else { return Likeness::default() };
        let mut likeness = Likeness { partner: Some(file), ..Likeness::default() };
        for key in keys {
            match self.numbers[file].get(key) {
                Some(&number) => likeness.shared.push(number),
                // Each file of the port lacks a sentence for itself.
                None => likeness.lacking.push(key.wrapping_add(file as u64)),
            }
        }
        likeness
    }
}

/// How many names both paths end in.
pub fn shared_end(a: &str, b: &str) -> usize {
    a.rsplit('/').zip(b.rsplit('/')).take_while(|(a, b)| a == b).count()
}
