//! Sentences as word ids.

use crate::text::words;

/// The words of many sentences, in one allocation.
///
/// An id is a hash of the word, so that threads share no table. Two words that collide make two
/// sentences look a little more alike, and nothing else.
#[derive(Default)]
pub struct Bags {
    ids: Vec<u32>,
    /// For each sentence, where its words start. Those that were not pushed have none.
    starts: Vec<u32>,
}

pub fn id(hash: u64) -> u32 {
    (hash.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

impl Bags {
    /// With room for the words of `count` sentences, out of so many in `all`.
    pub fn with_room(count: usize, all: usize) -> Self {
        Self { ids: Vec::with_capacity(32 * count), starts: Vec::with_capacity(all) }
    }

    /// Sentences come in order. A text with no words is taken by characters.
    pub fn push(&mut self, sentence: usize, text: &str) {
        let start = self.ids.len();
        self.starts.resize(sentence + 1, start as u32);
        words::hashes(text, |hash| self.ids.push(id(hash)));
        if self.ids.len() == start {
            self.ids.extend(text.chars().filter(|c| *c != ' ').map(|c| id(c.into())));
        }
    }

    pub fn get(&self, sentence: usize) -> Option<&[u32]> {
        let start = *self.starts.get(sentence)? as usize;
        let end = self.starts.get(sentence + 1).map_or(self.ids.len(), |&end| end as usize);
        (start < end).then(|| &self.ids[start..end])
    }
}
