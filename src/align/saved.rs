//! The result of searching one pair of files, in a form that takes little memory and needs neither document.

use std::sync::{Arc, OnceLock};

use super::pair::Pair;
use super::word_ids::PackedWordIds;
use crate::text::{Container, Sentence};

/// Holds the result of searching a pair of files, once the search has run. Clones of the cell share that result.
pub type SearchCell = Arc<OnceLock<Arc<Search>>>;

#[derive(Debug)]
pub struct Search {
    /// The pairs, run-length encoded. `(pair, 3)` stands for `pair` and two more like it, each one sentence further on
    /// in both files.
    pub pairs: Box<[(Pair, u32)]>,
    pub upstream: SavedSide,
    pub port: SavedSide,
    /// The words of each upstream sentence that a rename changes, as they were before the rename.
    pub unrenamed: PackedWordIds,
    /// The upstream sentences that had no exact match.
    pub inexact: Box<[u32]>,
}

/// What is kept of the upstream file or of the port file.
#[derive(Debug)]
pub struct SavedSide {
    /// The words of the sentences that had no exact match.
    pub words: PackedWordIds,
    /// The sentences to look for in other files. Their texts are joined in `texts`.
    leftovers: Box<[StoredSentence]>,
    texts: Box<str>,
}

#[derive(Debug)]
struct StoredSentence {
    index: u32,
    container: Container,
    /// Where the sentence ends in `SavedSide::texts`. It starts where the previous stored sentence ends.
    text_end: u32,
}

/// A sentence that has no close match in its own pair of files.
pub struct Leftover<'a> {
    /// The index of the `FilePair` that this sentence comes from.
    pub file: u32,
    /// The sentence's index among all sentences of its file.
    pub sentence: u32,
    pub container: Container,
    pub text: &'a str,
    pub words: &'a [u32],
    pub is_taken: bool,
}

impl SavedSide {
    pub fn new<'a>(words: PackedWordIds, leftovers: impl Iterator<Item = Sentence<'a>>) -> Self {
        let mut texts = String::new();
        let store = |sentence: Sentence<'_>| {
            texts += sentence.text();
            StoredSentence {
                index: sentence.index() as u32,
                container: sentence.container(),
                text_end: texts.len() as u32,
            }
        };
        let leftovers = leftovers.map(store).collect();
        // Copy the texts to an allocation of the exact size, since they stay in memory while all other files are read.
        Self { words, leftovers, texts: (*texts).into() }
    }

    /// Returns the unpaired sentences. `file` is the index of their `FilePair`.
    pub fn leftovers(&self, file: u32) -> impl ExactSizeIterator<Item = Leftover<'_>> {
        let mut text = 0..0;
        let mut words = self.words.iter().peekable();
        self.leftovers.iter().map(move |stored| {
            text = text.end..stored.text_end as usize;
            while words.next_if(|&(sentence, _)| sentence < stored.index).is_some() {}
            let own = words.next_if(|&(sentence, _)| sentence == stored.index);
            Leftover {
                file,
                sentence: stored.index,
                container: stored.container,
                text: &self.texts[text.clone()],
                words: own.map_or(&[], |(_, words)| words),
                is_taken: false,
            }
        })
    }
}
