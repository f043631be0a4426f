//! The working state of an alignment: the pairs found so far, and the sentences that are still free (unpaired).

use std::ops::Range;

use super::pair::{Pair, Placement, Run};
use super::rename::Renames;
use super::saved::{SavedSide, Search};
use super::sequence::heaviest_chain;
use super::similarity::{Pattern, Similarity};
use super::word_ids::{WordIds, without_addresses, without_prompt};
use crate::text::{Container, Document, Medium, Role, Sentence};

/// The fewest words a sentence needs to pair with a distant one that is only fairly similar.
/// Shorter sentences resemble each other by chance too often.
pub const MIN_DISTINCTIVE_WORDS: usize = 6;

/// The upstream file or the port file, and which of its sentences are already paired.
pub struct Side<'a> {
    pub document: &'a Document,
    taken: Vec<bool>,
    free_count: usize,
    word_ids: WordIds,
}

impl<'a> Side<'a> {
    fn new(document: &'a Document) -> Self {
        let free_count = document.len();
        Self { document, taken: vec![false; free_count], free_count, word_ids: WordIds::default() }
    }

    pub fn sentence(&self, index: usize) -> Sentence<'a> {
        self.document.sentence(index)
    }

    /// Whether the sentence at `index` is unpaired. False for an index out of range, so callers need no bounds check.
    pub fn is_free(&self, index: usize) -> bool {
        self.taken.get(index) == Some(&false)
    }

    pub fn free(&self) -> impl Iterator<Item = usize> {
        self.free_in(0..if self.free_count == 0 { 0 } else { self.taken.len() })
    }

    pub fn free_in(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        range.filter(|&index| !self.taken[index])
    }

    /// Returns the indices of the unpaired sentences in `range`.
    pub fn list_free(&self, range: Range<usize>) -> Vec<usize> {
        let mut free = Vec::from_iter(range);
        free.retain(|&index| !self.taken[index]);
        free
    }

    pub fn take(&mut self, run: Run) {
        self.taken[run.range()].fill(true);
        self.free_count -= run.range().len();
    }

    pub fn release(&mut self, run: Run) {
        self.taken[run.range()].fill(false);
        self.free_count += run.range().len();
    }

    /// Returns the word hashes of the sentence at `index`. For an upstream sentence, the renames are applied first.
    /// Empty if the sentence was paired exactly, since only the other sentences are split into words.
    pub fn words(&self, index: usize) -> &[u32] {
        self.word_ids.get(index).unwrap_or_default()
    }

    /// Saves this side's words and its unpaired sentences. If all of those sentences are short, they are left out,
    /// because the search for text that moved between files needs a long sentence to start from.
    fn save(&self) -> SavedSide {
        let has_long = self.free().any(|index| self.words(index).len() >= MIN_DISTINCTIVE_WORDS);
        let leftovers = self.free().take_while(|_| has_long).map(|index| self.sentence(index));
        SavedSide::new(self.word_ids.pack(), leftovers)
    }
}

/// The sentences of upstream and of the port that lie between two consecutive pairs of sentences.
/// Pairs that are out of order do not count as boundaries.
#[derive(Clone)]
pub struct Gap {
    pub upstream: Range<usize>,
    pub port: Range<usize>,
}

pub struct Matching<'a> {
    pub upstream: Side<'a>,
    pub port: Side<'a>,
    pub pairs: Vec<Pair>,
    /// The words of each upstream sentence that a rename changes, as they were before the rename.
    /// Both forms are compared with the port, because the port may have kept upstream's term.
    unrenamed: WordIds,
    /// The upstream sentences that had no exact match, and so were searched for by similarity.
    pub inexact: Box<[u32]>,
}

impl<'a> Matching<'a> {
    pub fn new((upstream, port): (&'a Document, &'a Document)) -> Self {
        let pairs = Vec::with_capacity(upstream.len().min(port.len()));
        let (upstream, port) = (Side::new(upstream), Side::new(port));
        Self { upstream, port, pairs, unrenamed: WordIds::default(), inexact: Box::default() }
    }

    pub fn save(&mut self) -> Search {
        self.pairs.sort_by_key(|pair| pair.upstream.start);
        let runs = self.pairs.chunk_by(|pair, next| *next == pair.shifted(1));
        Search {
            pairs: runs.map(|run| (run[0], run.len() as u32)).collect(),
            upstream: self.upstream.save(),
            port: self.port.save(),
            unrenamed: self.unrenamed.pack(),
            inexact: self.inexact.clone(),
        }
    }

    /// Brings a new matching into the state that was `saved` for the same two documents.
    pub fn restore(&mut self, saved: &Search) {
        for &(first, count) in &saved.pairs {
            for Pair { upstream, port, similarity, .. } in (0..count).map(|nth| first.shifted(nth))
            {
                self.add(upstream, port, similarity);
            }
        }
        self.upstream.word_ids = saved.upstream.words.unpack();
        self.port.word_ids = saved.port.words.unpack();
        self.unrenamed = saved.unrenamed.unpack();
        self.inexact = saved.inexact.clone();
    }

    pub fn has_leftovers(&self) -> bool {
        self.upstream.free_count > 0 || self.port.free_count > 0
    }

    pub fn can_pair(&self) -> bool {
        self.upstream.free_count > 0 && self.port.free_count > 0
    }

    pub fn both_free(&self, upstream: usize, port: usize) -> bool {
        self.upstream.is_free(upstream) && self.port.is_free(port)
    }

    pub fn add(&mut self, upstream: Run, port: Run, similarity: Option<Similarity>) {
        self.upstream.take(upstream);
        self.port.take(port);
        self.pairs.push(Pair { upstream, port, similarity, placement: Placement::Kept });
    }

    /// Pairs `count` identical sentences one to one, starting at the indices `upstream` and `port`.
    pub fn add_same(&mut self, upstream: usize, port: usize, count: usize) {
        self.upstream.take((upstream..upstream + count).into());
        self.port.take((port..port + count).into());
        self.pairs.extend((0..count).map(|nth| Pair {
            upstream: Run::one(upstream + nth),
            port: Run::one(port + nth),
            similarity: None,
            placement: Placement::Kept,
        }));
    }

    /// Pairs two sentences that a similarity search found. If their texts are identical, the pair counts as exact.
    pub fn add_similar(&mut self, upstream: usize, port: usize, similarity: Similarity) {
        let same = self.upstream.sentence(upstream).is_same(self.port.sentence(port));
        self.add(Run::one(upstream), Run::one(port), (!same).then_some(similarity));
    }

    /// Splits every unpaired sentence into words, and stores their hashes. Applies `renames` to upstream's first.
    pub fn tokenise(&mut self, renames: &Renames<'_>) {
        let [mut upstream, mut port] = [&self.upstream, &self.port]
            .map(|side| WordIds::with_capacity(side.free_count, side.taken.len()));
        self.unrenamed = WordIds::default();
        for index in self.upstream.free() {
            let sentence = self.upstream.sentence(index);
            let text = without_addresses(sentence);
            let renamed = renames.apply(&text);
            upstream.push(index, without_prompt(&renamed, sentence));
            if renamed != text {
                self.unrenamed.push(index, without_prompt(&text, sentence));
            }
        }
        for sentence in self.port.free().map(|index| self.port.sentence(index)) {
            port.push(sentence.index(), without_prompt(&without_addresses(sentence), sentence));
        }
        (self.upstream.word_ids, self.port.word_ids) = (upstream, port);
    }

    /// Returns a function that gives the similarity of a port sentence's words to the sentence at index `upstream`.
    /// It compares with and without the renames applied, and takes the higher result.
    pub fn scorer(&self, upstream: usize) -> impl Fn(&[u32]) -> Similarity {
        let renamed = Pattern::new(self.upstream.words(upstream));
        let unrenamed = self.unrenamed.get(upstream).map(|words| Box::new(Pattern::new(words)));
        move |port| {
            let without = unrenamed.as_ref().map(|pattern| pattern.similarity(port));
            renamed.similarity(port).max(without.unwrap_or_default())
        }
    }

    /// Returns the similarity of two sentences. `None` unless [`tokenise`](Self::tokenise) has split both into words.
    pub fn similarity(&self, upstream: usize, port: usize) -> Option<Similarity> {
        self.upstream.word_ids.get(upstream)?;
        Some(self.scorer(upstream)(self.port.word_ids.get(port)?))
    }

    /// Whether two sentences may pair at this `similarity`, given their kinds of block, such as code and heading.
    pub fn may_pair(&self, upstream: usize, port: usize, similarity: Similarity) -> bool {
        let containers =
            [self.upstream.sentence(upstream), self.port.sentence(port)].map(Sentence::container);
        may_pair(containers, similarity)
    }

    /// Returns the ranges of sentences before, between and after the pairs that are in order in both files.
    /// Ranges with no upstream sentence are left out.
    pub fn gaps(&mut self) -> Vec<Gap> {
        if !self.can_pair() {
            return Vec::new();
        }
        self.pairs.sort_by_key(|pair| pair.upstream.start);
        let here = || self.pairs.iter().filter(|pair| pair.placement == Placement::Kept);
        // Find the largest set of pairs that is in order in the port too. Usually all are, which needs no search.
        let chain = (!here().is_sorted_by_key(|pair| pair.port.start))
            .then(|| heaviest_chain(&Vec::from_iter(here().map(|pair| (pair.port.start(), 1)))));
        let is_anchor =
            |nth: &usize| chain.as_ref().is_none_or(|chain| chain.binary_search(nth).is_ok());
        let anchors = here().enumerate().filter(|(nth, _)| is_anchor(nth));
        let anchors = anchors.map(|(_, pair)| (pair.upstream.range(), pair.port.range()));
        let [upstream_end, port_end] = [&self.upstream, &self.port].map(|side| side.taken.len());

        let mut gaps = Vec::new();
        let mut upstream_start = 0;
        let mut port_start = 0;
        for (upstream, port) in anchors.chain([(upstream_end..upstream_end, port_end..port_end)]) {
            if upstream_start < upstream.start {
                gaps.push(Gap {
                    upstream: upstream_start..upstream.start,
                    port: port_start..port.start,
                });
            }
            upstream_start = upstream.end;
            port_start = port.end;
        }
        gaps
    }
}

/// Whether two sentences, in blocks of the kinds `a` and `b`, may pair at this `similarity`.
/// A code fence's language pairs only with another language. A line of code pairs with a heading, a table header or an
/// admonition's title only if all words are the same, because a partial match is likely chance.
pub fn may_pair([a, b]: [Container; 2], similarity: Similarity) -> bool {
    let is_code_and_title = |a: Container, b: Container| {
        a.medium == Medium::Code && matches!(b.role, Role::Heading | Role::Header | Role::Title)
    };
    (a.role == Role::Label) == (b.role == Role::Label)
        && (similarity == Similarity::SAME_WORDS
            || !is_code_and_title(a, b) && !is_code_and_title(b, a))
}
