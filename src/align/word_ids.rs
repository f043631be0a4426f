//! Turns sentences into lists of word ids (32-bit hashes), which are faster to compare than text.

use std::borrow::Cow;

use crate::model::spliced;
use crate::text::{MarkKind, Medium, Sentence, words};

/// The words of many sentences, in one allocation.
///
/// Each word is stored as its hash, so that threads need no shared table of words. A hash collision only makes two
/// sentences look a little more alike.
#[derive(Default)]
pub struct WordIds {
    ids: Vec<u32>,
    /// For each sentence, where its words start in `ids`. A sentence that was skipped has no words there.
    starts: Vec<u32>,
}

/// Shortens the 64-bit hash of a word to 32 bits, by Fibonacci hashing.
pub fn id(hash: u64) -> u32 {
    (hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

impl WordIds {
    /// Reserves room for the words of `count` sentences, from a document that has `all` sentences.
    pub fn with_capacity(count: usize, all: usize) -> Self {
        /// A generous guess at a sentence's length, so that the list of words seldom has to grow.
        const WORDS_PER_SENTENCE: usize = 32;
        Self {
            ids: Vec::with_capacity(WORDS_PER_SENTENCE * count),
            starts: Vec::with_capacity(all),
        }
    }

    /// Stores the words of `text` for the sentence at index `sentence`. The index must rise with each call.
    /// If `text` has no words, such as `});`, each character counts as a word. Returns the stored ids.
    pub fn push(&mut self, sentence: usize, text: &str) -> &mut [u32] {
        let start = self.ids.len();
        self.starts.resize(sentence + 1, start as u32);
        words::hashes(text, |hash| self.ids.push(id(hash)));
        if self.ids.len() == start {
            self.ids.extend(text.chars().filter(|c| *c != ' ').map(|c| id(c.into())));
        }
        &mut self.ids[start..]
    }

    pub fn pack(&self) -> PackedWordIds {
        let mut packed = Vec::new();
        for sentence in 0..self.starts.len() {
            if let Some(words) = self.get(sentence) {
                packed.extend([sentence as u32, words.len() as u32]);
                packed.extend(words);
            }
        }
        PackedWordIds((*packed).into())
    }

    pub fn get(&self, sentence: usize) -> Option<&[u32]> {
        let start = *self.starts.get(sentence)? as usize;
        let end = self.starts.get(sentence + 1).map_or(self.ids.len(), |&end| end as usize);
        (start < end).then(|| &self.ids[start..end])
    }
}

/// A compact form of [`WordIds`], in which a sentence without words takes no memory. A sentence with words is stored as
/// its index, the number of its words, and those words.
#[derive(Debug)]
pub struct PackedWordIds(Box<[u32]>);

impl PackedWordIds {
    /// Returns the index and the words of each sentence, in order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &[u32])> {
        let mut packed = &self.0[..];
        std::iter::from_fn(move || {
            let (&[sentence, count], rest) = packed.split_first_chunk()?;
            let words;
            (words, packed) = rest.split_at(count as usize);
            Some((sentence, words))
        })
    }

    pub fn unpack(&self) -> WordIds {
        let mut all = WordIds::default();
        for (sentence, words) in self.iter() {
            all.starts.resize(sentence as usize + 1, all.ids.len() as u32);
            all.ids.extend(words);
        }
        all
    }
}

/// A set of word ids that is quick to build. Like a Bloom filter, it may wrongly report that it has an id.
pub struct WordFilter([u64; FILTER_SLOTS]);

/// Eight kilobytes: few ids share a bit, and the filter stays in the processor's cache.
const FILTER_SLOTS: usize = 1024;

impl WordFilter {
    pub fn new<'a>(words: impl Iterator<Item = &'a u32>) -> Self {
        let mut slots = [0; FILTER_SLOTS];
        words.map(|&word| Self::slot_and_bit(word)).for_each(|(slot, bit)| slots[slot] |= bit);
        Self(slots)
    }

    /// Counts the `words` that may be in the set.
    pub fn count_in(&self, words: &[u32]) -> usize {
        let bits = words.iter().map(|&word| Self::slot_and_bit(word));
        bits.filter(|&(slot, bit)| self.0[slot] & bit != 0).count()
    }

    fn slot_and_bit(word: u32) -> (usize, u64) {
        ((word / u64::BITS) as usize % FILTER_SLOTS, 1 << (word % u64::BITS))
    }
}

/// Returns the text of `sentence` without the addresses of its links, or the whole text if that would leave no word.
pub fn without_addresses(sentence: Sentence<'_>) -> Cow<'_, str> {
    let text = sentence.text();
    let mut addresses = Vec::new();
    for (kind, range) in sentence.marks() {
        let is_link = kind == MarkKind::Tag && text[range.clone()].contains("href=");
        addresses.extend((kind == MarkKind::Target || is_link).then_some((range, " ")));
    }
    if addresses.is_empty() {
        return text.into();
    }
    let rest = spliced(text, addresses);
    if words::ranges(&rest).next().is_some() { rest.into() } else { text.into() }
}

/// Returns `text` without a leading prompt such as `redis>` or `$`, if `sentence` is a line of code.
pub fn without_prompt<'t>(text: &'t str, sentence: Sentence<'_>) -> &'t str {
    if sentence.container().medium != Medium::Code {
        return text;
    }
    // A prompt may have two words, as in `redis 127.0.0.1:6379>`.
    let mut cuts = text.match_indices(' ').take(2).map(|(space, _)| text.split_at(space));
    let is_prompt = |start: &str| {
        let is_operator =
            start.ends_with(" >") || start.ends_with("->") || start.contains(['<', '=']);
        start.ends_with(['>', '$']) && !is_operator
    };
    let rest = cuts.find(|(start, _)| is_prompt(start)).map(|(_, rest)| rest);
    rest.filter(|rest| words::ranges(rest).next().is_some()).unwrap_or(text)
}
