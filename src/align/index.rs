//! An inverted index that finds similar texts without looking at all pairs.
//!
//! Two texts that are similar enough must share some of their rarest words, so only those words are indexed and looked
//! up (a prefix filter). Comparing lengths and small bit sets of words then rules out most false matches.

use foldhash::HashMap;

use super::similarity::{Pattern, Similarity};

/// One search looks at no more than this many indexed texts. Texts that share its rarest words come first.
const MAX_POSTINGS: usize = 128;

/// With this many texts or fewer, no index is built and a search checks every text.
const MAX_UNINDEXED: usize = 40;

pub struct Index<'a> {
    texts: Vec<&'a [u32]>,
    sketches: Vec<Sketch>,
    /// Maps the hash of each word to the word's index in `ranks` and `ends`.
    words: HashMap<u32, u32>,
    ranks: Vec<Rank>,
    /// For each word, where its part of `postings` ends. The next word's part starts there.
    ends: Vec<u32>,
    /// One list for each word, joined end to end. A word's list holds indices into `texts`, ascending.
    /// A text is listed only under its rarest words.
    postings: Vec<u32>,
    threshold: Similarity,
}

/// A sort key that puts rare words first: how often a word occurs in the high 32 bits, and its hash in the low 32.
type Rank = u64;

impl<'a> Index<'a> {
    pub fn new(texts: Vec<&'a [u32]>, threshold: Similarity) -> Self {
        let sketches = texts.iter().map(|text| Sketch::new(text)).collect();
        let indexed = if texts.len() <= MAX_UNINDEXED { &[] } else { &texts[..] };
        let mut words = HashMap::default();
        let mut ranks = Vec::<Rank>::new();
        words.reserve(4 * indexed.len());
        let mut count = |&word: &u32| {
            let at = *words.entry(word).or_insert(ranks.len() as u32);
            if at as usize == ranks.len() {
                ranks.push(word.into());
            }
            ranks[at as usize] += 1 << 32;
            at
        };
        let all = Vec::from_iter(indexed.iter().copied().flatten().map(&mut count));

        // List the texts of each word with a counting sort by word, which keeps the texts in ascending order.
        let mut entries = Vec::new();
        let mut ends = vec![0; ranks.len()];
        let mut rest = &all[..];
        let mut ranked = Vec::new();
        let mut last_text = vec![u32::MAX; ranks.len()];
        for (text, position) in indexed.iter().zip(0..) {
            let own = rest.split_off(..text.len()).unwrap_or_default();
            ranked.clear();
            ranked.extend(own.iter().map(|&at| (ranks[at as usize], at)));
            // Index just enough of the text's rarest words that any similar text must have one of them.
            let length = text.len() + 1 - threshold.least_shared(text.len());
            for &(_, at) in rarest(&mut ranked, length) {
                if std::mem::replace(&mut last_text[at as usize], position) != position {
                    ends[at as usize] += 1;
                    entries.push((at, position));
                }
            }
        }
        let mut start = 0;
        ends.iter_mut().for_each(|count| start += std::mem::replace(count, start));
        let mut postings = vec![0; entries.len()];
        for (at, position) in entries {
            postings[ends[at as usize] as usize] = position;
            ends[at as usize] += 1;
        }
        Self { texts, sketches, words, ranks, ends, postings, threshold }
    }

    /// For each of the rarest words of `text`, rarest first, returns the indices of the texts indexed under that word.
    fn lists(&self, text: &[u32]) -> impl Iterator<Item = &[u32]> {
        // Only a limited number of the rarest words are looked up. A word that no indexed text has is rarest of all,
        // so it counts towards that number, although it has no list. Fewer of the known words are then needed.
        let known = text.iter().filter_map(|word| self.words.get(word));
        let mut ranked = Vec::from_iter(known.map(|&at| (self.ranks[at as usize], at as usize)));
        let length = (ranked.len() + 1).saturating_sub(self.threshold.least_shared(text.len()));
        let length = rarest(&mut ranked, length).len();
        ranked.truncate(length);
        ranked.sort_unstable_by_key(|&(rank, _)| rank);
        ranked.dedup();
        ranked.into_iter().map(|(_, at)| {
            let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
            &self.postings[start as usize..self.ends[at] as usize]
        })
    }

    /// Returns the indices of the indexed texts that might be similar enough to `text`.
    /// If a word occurs in too many texts, only those whose index is closest to `near` are considered.
    pub fn candidates(&self, text: &[u32], near: usize) -> Vec<usize> {
        let own = Sketch::new(text);
        if self.texts.len() <= MAX_UNINDEXED {
            let may_reach = |&at: &usize| own.may_reach(self.sketches[at], self.threshold);
            return (0..self.texts.len()).filter(may_reach).collect();
        }
        let mut found = Vec::with_capacity(MAX_POSTINGS.min(self.postings.len()));
        for all in self.lists(text) {
            let count = all.len().min(MAX_POSTINGS - found.len());
            let middle = all.partition_point(|&position| (position as usize) < near);
            let first = middle.saturating_sub(count / 2).min(all.len() - count);
            // Load the `Sketch` of every text before testing any, so that the cache misses overlap.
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

    /// Finds the indexed texts that are similar enough to `text`, and returns the index and similarity of each.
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

/// Returns the `count` rarest words of `ranked`, in any order.
fn rarest<T>(ranked: &mut [(Rank, T)], count: usize) -> &[(Rank, T)] {
    if count < ranked.len() {
        ranked.select_nth_unstable_by_key(count, |it| it.0);
    }
    &ranked[..count.min(ranked.len())]
}

/// A summary of a text: its length, and a 96-bit set of its hashed words. It is small, so that many fit in the cache.
#[derive(Clone, Copy)]
struct Sketch {
    length: u32,
    /// How many of the words set no bit of their own, because an earlier word has the same bit.
    repeats: u32,
    bits: [u32; 3],
}

impl Sketch {
    fn new(text: &[u32]) -> Self {
        let mut bits = [0; 3];
        text.iter().for_each(|word| bits[(word >> 5) as usize % 3] |= 1 << (word % 32));
        let length = text.len() as u32;
        Self { length, repeats: length - count_ones(bits), bits }
    }

    /// Whether the two summarised texts could be as similar as `threshold`.
    /// The texts share at most one word for each bit that is set in both sketches, plus the lower `repeats` count.
    fn may_reach(self, other: Self, threshold: Similarity) -> bool {
        let common = count_ones(std::array::from_fn(|at| self.bits[at] & other.bits[at]));
        let most_shared = common + self.repeats.min(other.repeats);
        threshold.is_reached(most_shared as usize, self.length as usize + other.length as usize)
    }
}

fn count_ones([low, middle, high]: [u32; 3]) -> u32 {
    (u64::from(middle) << 32 | u64::from(low)).count_ones() + high.count_ones()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::align::word_ids::id;
    use crate::testing::seeded;

    fn text() -> impl Strategy<Value = Vec<u32>> {
        vec((0..7u64).prop_map(id), 1..9)
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn below_its_cap_the_index_finds_what_all_pairs_would(
            texts in vec(text(), 0..MAX_POSTINGS / 7),
            unrelated in proptest::sample::select(&[0, MAX_UNINDEXED][..]),
            query in text(),
            threshold in (20..=100u16).prop_map(Similarity::percent),
        ) {
            let texts = [texts, vec![vec![id(9)]; unrelated]].concat();
            let scored = texts.iter().map(|text| Pattern::new(&query).similarity(text)).enumerate();
            let expected: Vec<_> = scored.filter(|found| found.1 >= threshold).collect();
            let index = Index::new(texts.iter().map(Vec::as_slice).collect(), threshold);
            assert_eq!(index.search(&query, 0), expected);
        }
    }
}
