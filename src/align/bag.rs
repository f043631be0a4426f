//! Sentences as word ids.

use std::ops::Range;

use crate::text::words;

/// The words of many sentences, in one allocation.
///
/// An id is a hash of the word, so that threads share no table. Two words that collide make two
/// sentences look a little more alike, and nothing else.
#[derive(Default)]
pub struct Bags {
    ids: Vec<u32>,
    /// The index of each sentence, ascending, and where its words are.
    bags: Vec<(usize, Range<usize>)>,
}

pub fn id(hash: u64) -> u32 {
    (hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

impl Bags {
    /// A text with no words is taken by characters.
    pub fn push(&mut self, sentence: usize, text: &str) {
        let start = self.ids.len();
        words::hashes(text, |hash| self.ids.push(id(hash)));
        if self.ids.len() == start {
            self.ids.extend(text.chars().filter(|c| *c != ' ').map(|c| id(c.into())));
        }
        self.bags.push((sentence, start..self.ids.len()));
    }

    pub fn get(&self, sentence: usize) -> Option<&[u32]> {
        let found = self.bags.binary_search_by_key(&sentence, |bag| bag.0).ok()?;
        Some(&self.ids[self.bags[found].1.clone()])
    }
}
