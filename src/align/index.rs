//! An inverted index that finds similar texts without looking at all pairs.
//!
//! Two texts that reach a threshold must share some of their rarest words, so only those are
//! indexed and looked up (the prefix filter). Length and a sketch rule out most of the rest.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use super::similarity::{Pattern, Similarity};

/// A search reads at most this many entries, those of its rarest words first.
const MAX_POSTINGS: usize = 128;

/// So few texts are not indexed: each of them is looked at.
const FEW: usize = 40;

#[derive(Default)]
struct Word {
    frequency: u32,
    postings: Range<u32>,
}

pub struct Index<'a> {
    texts: Vec<&'a [u32]>,
    sketches: Vec<Sketch>,
    words: HashMap<u32, Word>,
    /// For each word, the texts whose prefix holds it, ascending.
    postings: Vec<u32>,
    threshold: Similarity,
}

impl<'a> Index<'a> {
    pub fn new(texts: Vec<&'a [u32]>, threshold: Similarity) -> Self {
        let mut words = HashMap::<u32, Word>::default();
        let sketches = texts.iter().map(|text| Sketch::new(text)).collect();
        if texts.len() <= FEW {
            return Self { texts, sketches, words, postings: Vec::new(), threshold };
        }
        words.reserve(4 * texts.len());
        for &word in texts.iter().copied().flatten() {
            words.entry(word).or_default().frequency += 1;
        }
        let mut index = Self { texts, sketches, words, postings: Vec::new(), threshold };

        let postings = |(position, text): (usize, &&[u32])| {
            index.prefix(text).map(move |word| (word, position as u32))
        };
        let texts = index.texts.par_iter().with_min_len(1024).enumerate();
        let mut entries: Vec<_> = texts.flat_map_iter(postings).collect();
        entries.par_sort_unstable();
        for list in entries.chunk_by(|a, b| a.0 == b.0) {
            let start = index.postings.len() as u32;
            index.postings.extend(list.iter().map(|entry| entry.1));
            index.words.entry(list[0].0).or_default().postings = start..index.postings.len() as u32;
        }
        index
    }

    /// The rarest words of `text`: so many that a similar text cannot miss them all.
    fn prefix(&self, text: &[u32]) -> impl Iterator<Item = u32> + use<> {
        let frequency = |word| self.words.get(&word).map_or(0, |known| known.frequency);
        let rank = |&word: &u32| u64::from(frequency(word)) << 32 | u64::from(word);
        let mut ranked: Vec<_> = text.iter().map(rank).collect();
        ranked.sort_unstable();
        ranked.truncate(text.len() + 1 - self.threshold.least_shared(text.len()));
        ranked.dedup();
        ranked.into_iter().map(|rank| rank as u32)
    }

    /// The positions of the texts that might reach the threshold. Where a word has too many,
    /// those around position `near` are taken.
    pub fn candidates(&self, text: &[u32], near: usize) -> Vec<usize> {
        let own = Sketch::new(text);
        if self.texts.len() <= FEW {
            let may_reach = |&at: &usize| own.may_reach(self.sketches[at], self.threshold);
            return (0..self.texts.len()).filter(may_reach).collect();
        }
        let mut found = Vec::with_capacity(MAX_POSTINGS.min(self.postings.len()));
        for word in self.prefix(text).filter_map(|word| self.words.get(&word)) {
            let all = &self.postings[word.postings.start as usize..word.postings.end as usize];
            let count = all.len().min(MAX_POSTINGS - found.len());
            let middle = all.partition_point(|&position| (position as usize) < near);
            let first = middle.saturating_sub(count / 2).min(all.len() - count);
            // Fetched in a loop of their own, the sketches miss the cache together and not in turn.
            let positions = all[first..first + count].iter().map(|&position| position as usize);
            found.extend(positions.map(|position| (position, self.sketches[position])));
            if found.len() == MAX_POSTINGS {
                break;
            }
        }
        found.retain(|&(_, sketch)| own.may_reach(sketch, self.threshold));
        let mut found: Vec<_> = found.iter().map(|&(position, _)| position).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The positions of the texts that reach the threshold, with their similarity.
    pub fn search(&self, text: &[u32], near: usize) -> Vec<(usize, Similarity)> {
        let candidates = self.candidates(text, near);
        if candidates.is_empty() {
            return Vec::new();
        }
        let pattern = Pattern::new(text);
        let texts: Vec<_> = candidates.iter().map(|&at| self.texts[at]).collect();
        let scored = candidates.into_iter().zip(texts.iter().map(|text| pattern.similarity(text)));
        scored.filter(|&(_, similarity)| similarity >= self.threshold).collect()
    }
}

/// A text's length, and one bit for each word: sixteen bytes, so that many stay in the cache.
#[derive(Clone, Copy)]
struct Sketch {
    length: u32,
    bits: [u32; 3],
}

impl Sketch {
    fn new(text: &[u32]) -> Self {
        let mut bits = [0; 3];
        text.iter().for_each(|word| bits[(word >> 5) as usize % 3] |= 1 << (word % 32));
        Self { length: text.len() as u32, bits }
    }

    /// A bit that only one text has is a word that the other lacks.
    fn may_reach(self, other: Self, threshold: Similarity) -> bool {
        let most = |a: Self, b: Self| {
            let lacking = a.bits.iter().zip(b.bits).map(|(a, b)| (a & !b).count_ones());
            (a.length - lacking.sum::<u32>()) as usize
        };
        let total = self.length as usize + other.length as usize;
        threshold.is_reached(most(self, other), total)
            && threshold.is_reached(most(other, self), total)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::align::bag::id;
    use crate::testing::seeded;

    fn text() -> impl Strategy<Value = Vec<u32>> {
        vec((0..7u64).prop_map(id), 1..9)
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn below_its_cap_the_index_finds_what_all_pairs_would(
            texts in vec(text(), 0..MAX_POSTINGS / 7),
            strangers in proptest::sample::select(&[0, FEW][..]),
            query in text(),
            threshold in (20..=100u16).prop_map(Similarity::percent),
        ) {
            let texts = [texts, vec![vec![id(9)]; strangers]].concat();
            let scored = texts.iter().map(|text| Pattern::new(&query).similarity(text)).enumerate();
            let expected: Vec<_> = scored.filter(|found| found.1 >= threshold).collect();
            let index = Index::new(texts.iter().map(Vec::as_slice).collect(), threshold);
            assert_eq!(index.search(&query, 0), expected);
        }
    }
}
