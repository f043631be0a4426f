//! An inverted index that finds similar texts without looking at all pairs.
//!
//! Two texts that reach a threshold must share some of their rarest words, so only those are
//! indexed and looked up (the prefix filter). Length and a sketch rule out most of the rest.

use foldhash::HashMap;

use super::similarity::{Pattern, Similarity};

/// A search reads at most this many entries, those of its rarest words first.
const MAX_POSTINGS: usize = 128;

/// So few texts are not indexed: each of them is looked at.
const FEW: usize = 40;

pub struct Index<'a> {
    texts: Vec<&'a [u32]>,
    sketches: Vec<Sketch>,
    /// For each word, its position in the two lists below.
    words: HashMap<u32, u32>,
    ranks: Vec<Rank>,
    /// Where the postings of each word end, which is where those of the next one start.
    ends: Vec<u32>,
    /// For each word, the texts whose prefix holds it, ascending.
    postings: Vec<u32>,
    threshold: Similarity,
}

/// How often a word occurs in the upper half, and the word in the lower: the rarest sorts first.
type Rank = u64;

impl<'a> Index<'a> {
    pub fn new(texts: Vec<&'a [u32]>, threshold: Similarity) -> Self {
        let sketches = texts.iter().map(|text| Sketch::new(text)).collect();
        let indexed = if texts.len() <= FEW { &[] } else { &texts[..] };
        let (mut words, mut ranks) = (HashMap::default(), Vec::<Rank>::new());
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

        // A counting sort by word, which leaves the texts of each in their order.
        let (mut entries, mut ends) = (Vec::new(), vec![0; ranks.len()]);
        let (mut rest, mut ranked) = (&all[..], Vec::new());
        let mut last_text = vec![u32::MAX; ranks.len()];
        for (text, position) in indexed.iter().zip(0..) {
            let own = rest.split_off(..text.len()).unwrap_or_default();
            ranked.clear();
            ranked.extend(own.iter().map(|&at| (ranks[at as usize], at)));
            // So many of its rarest words that a similar text cannot miss them all.
            let length = text.len() + 1 - threshold.least_shared(text.len());
            for &(_, at) in keep_least(&mut ranked, length) {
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

    /// The postings of each word in the prefix of `text`, the rarest first.
    fn lists(&self, text: &[u32]) -> impl Iterator<Item = &[u32]> {
        // A word that no text has is the rarest of all, and has no postings.
        let known = text.iter().filter_map(|word| self.words.get(word));
        let mut ranked = Vec::from_iter(known.map(|&at| (self.ranks[at as usize], at as usize)));
        let length = (ranked.len() + 1).saturating_sub(self.threshold.least_shared(text.len()));
        let length = keep_least(&mut ranked, length).len();
        ranked.truncate(length);
        ranked.sort_unstable_by_key(|&(rank, _)| rank);
        ranked.dedup();
        ranked.into_iter().map(|(_, at)| {
            let start = at.checked_sub(1).map_or(0, |before| self.ends[before]);
            &self.postings[start as usize..self.ends[at] as usize]
        })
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
        for all in self.lists(text) {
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

/// The `count` words of the least rank, in any order.
fn keep_least<T>(ranked: &mut [(Rank, T)], count: usize) -> &[(Rank, T)] {
    if count < ranked.len() {
        ranked.select_nth_unstable_by_key(count, |it| it.0);
    }
    &ranked[..count.min(ranked.len())]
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
