//! The similarity of two lists of words: twice their longest common subsequence (LCS), over their total length.

use super::word_ids::WordIds;

/// The most words of a sentence that are compared, not counting a start and an end that both sentences share.
const MAX_WORDS: usize = 1024;

/// How alike two texts are, from 0 to 10,000. It is an integer so that thresholds are free of rounding errors.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Similarity(u16);

impl Similarity {
    /// The least similarity at which a sentence counts as carried. It may then pair anywhere in its file.
    pub const CARRIED: Self = Self::percent(60);
    /// The least similarity at which two sentences pair if they lie between the same two existing pairs.
    /// It is low because their position is evidence too.
    pub const IN_A_GAP: Self = Self::percent(35);
    /// The least similarity at which a sentence pairs with one in another file, where the words are the only evidence.
    pub const ACROSS_FILES: Self = Self::percent(80);

    /// The similarity of two texts that have the same words in the same order.
    pub const SAME_WORDS: Self = Self::percent(100);

    pub(super) const fn percent(percent: u16) -> Self {
        Self(percent * 100)
    }

    /// Measures how alike the words of two texts are.
    pub fn of(a: &str, b: &str) -> Self {
        let mut word_ids = WordIds::default();
        word_ids.push(0, a);
        word_ids.push(1, b);
        Pattern::new(word_ids.get(0).unwrap_or_default())
            .similarity(word_ids.get(1).unwrap_or_default())
    }

    pub(super) fn of_shared(shared: usize, total: usize) -> Self {
        Self((20_000 * shared as u64 / total.max(1) as u64) as u16)
    }

    /// Whether two texts with `shared` words in common, and `total` words together, are at least this similar.
    /// It avoids the division in [`of_shared`](Self::of_shared).
    pub(super) fn is_reached(self, shared: usize, total: usize) -> bool {
        20_000 * shared as u64 >= u64::from(self.0) * total as u64
    }

    pub(super) fn points(self) -> u32 {
        self.0.into()
    }

    /// The fewest words that another text must share with one of `length` words to reach this similarity.
    pub(super) fn least_shared(self, length: usize) -> usize {
        (u64::from(self.0) * length as u64).div_ceil(20_000 - u64::from(self.0)) as usize
    }

    /// The similarity as a number from 0 to 1.
    pub fn ratio(self) -> f64 {
        f64::from(self.0) / 10_000.0
    }
}

/// The words of one text, prepared so that they can be compared quickly with many other texts.
pub struct Pattern<'a> {
    words: &'a [u32],
    /// The positions of the first 64 words. Most sentences have no more, and so need no allocation.
    first: PositionMasks,
    /// The positions of the words after the first 64, in groups of 64, up to [`MAX_WORDS`] in all.
    further: Vec<PositionMasks>,
}

impl<'a> Pattern<'a> {
    pub fn new(words: &'a [u32]) -> Self {
        let mut blocks = words[..words.len().min(MAX_WORDS)].chunks(64).map(PositionMasks::new);
        let first = blocks.next().unwrap_or_else(|| PositionMasks::new(&[]));
        Self { words, first, further: blocks.collect() }
    }

    pub fn similarity(&self, other: &[u32]) -> Similarity {
        Similarity::of_shared(self.shared(other), self.words.len() + other.len())
    }

    /// Returns the length of the longest common subsequence of these words and `other`.
    /// If either has more than [`MAX_WORDS`], the result may be too low.
    pub fn shared(&self, other: &[u32]) -> usize {
        if self.words.len().max(other.len()) > MAX_WORDS {
            return long_shared(self.words, other);
        }
        if self.further.is_empty() {
            let step = |row: u64, &word| {
                let mask = self.first.mask(word);
                row.wrapping_add(row & mask) | (row & !mask)
            };
            return other.iter().fold(u64::MAX, step).count_zeros() as usize;
        }
        let mut carries = vec![false; other.len()];
        let shared = std::iter::once(&self.first).chain(&self.further).map(|block| {
            let mut row = u64::MAX;
            for (&word, carry) in other.iter().zip(&mut carries) {
                let mask = block.mask(word);
                let sum;
                (sum, *carry) = row.carrying_add(row & mask, *carry);
                row = sum | (row & !mask);
            }
            row.count_zeros() as usize
        });
        shared.sum()
    }
}

fn long_shared(a: &[u32], b: &[u32]) -> usize {
    let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[start..], &b[start..]);
    let end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    let [a, b] = [a, b].map(|words| &words[..(words.len() - end).min(MAX_WORDS)]);
    start + end + Pattern::new(a).shared(b)
}

/// A hash table from each of up to 64 words to a bit mask of the positions at which it occurs.
/// It is kept so sparse that a lookup nearly always ends at its first slot, which the processor predicts well.
struct PositionMasks {
    /// Indices into `words` and `masks`. Index 0 marks an empty slot, and its mask is empty.
    slots: [u8; SLOTS],
    words: [u32; 65],
    masks: [u64; 65],
}

const SLOTS: usize = 1024;

impl PositionMasks {
    fn new(words: &[u32]) -> Self {
        let mut block = Self { slots: [0; SLOTS], words: [0; 65], masks: [0; 65] };
        for (position, &word) in words.iter().enumerate() {
            let slot = block.slot(word);
            let known = block.slots[slot];
            block.slots[slot] = if known == 0 { position as u8 + 1 } else { known };
            let entry = usize::from(block.slots[slot]);
            block.words[entry] = word;
            block.masks[entry] |= 1 << position;
        }
        block
    }

    fn slot(&self, word: u32) -> usize {
        let mut slot = word as usize % SLOTS;
        loop {
            let entry = self.slots[slot];
            // The product is zero if the slot is empty or holds `word`. Two separate branches would be hard to predict.
            if u64::from(entry) * u64::from(self.words[usize::from(entry)] ^ word) == 0 {
                return slot;
            }
            slot = (slot + 1) % SLOTS;
        }
    }

    fn mask(&self, word: u32) -> u64 {
        self.masks[usize::from(self.slots[self.slot(word)])]
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;
    use crate::testing::seeded;

    fn by_table(a: &[u32], b: &[u32]) -> usize {
        let mut row = vec![0; b.len() + 1];
        for x in a {
            let above = row.clone();
            for (j, y) in b.iter().enumerate() {
                row[j + 1] = if x == y { above[j] + 1 } else { row[j].max(above[j + 1]) };
            }
        }
        row[b.len()]
    }

    #[test]
    fn a_ratio_on_the_threshold_reaches_it() {
        assert_eq!(
            Pattern::new(&[1, 2, 3, 4, 5]).similarity(&[1, 2, 3, 8, 9]),
            Similarity::CARRIED
        );
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 300, ..seeded() })]

        #[test]
        fn the_bit_parallel_lcs_is_the_lcs(a in vec(0..9u32, 0..150), b in vec(0..9u32, 0..150)) {
            let collide = |words: Vec<u32>| words.iter().map(|word| word * 512).collect::<Vec<_>>();
            let (a, b) = (collide(a), collide(b));
            assert_eq!(Pattern::new(&a).shared(&b), by_table(&a, &b));
        }
    }
}
