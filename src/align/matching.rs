//! The pairs found so far in one pair of files, and what is still free.

use std::ops::Range;

use super::bag::{Bags, without_addresses, without_prompt};
use super::pair::{Pair, Placement, Run};
use super::rename::Renames;
use super::sequence::heaviest_chain;
use super::similarity::{Pattern, Similarity};
use crate::text::{Container, Document, Medium, Role, Sentence};

pub struct Side<'a> {
    pub document: &'a Document,
    taken: Vec<bool>,
    left: usize,
    bags: Bags,
}

impl<'a> Side<'a> {
    fn new(document: &'a Document) -> Self {
        let left = document.len();
        Self { document, taken: vec![false; left], left, bags: Bags::default() }
    }

    pub fn sentence(&self, index: usize) -> Sentence<'a> {
        self.document.sentence(index)
    }

    /// False past either end, so that callers can step outward without checking.
    pub fn is_free(&self, index: usize) -> bool {
        self.taken.get(index) == Some(&false)
    }

    pub fn free(&self) -> impl Iterator<Item = usize> {
        self.free_in(0..if self.left == 0 { 0 } else { self.taken.len() })
    }

    pub fn free_in(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        range.filter(|&index| !self.taken[index])
    }

    /// The free sentences in `range`, as a list.
    pub fn list_free(&self, range: Range<usize>) -> Vec<usize> {
        let mut free = Vec::from_iter(range);
        free.retain(|&index| !self.taken[index]);
        free
    }

    pub fn take(&mut self, run: Run) {
        self.taken[run.range()].fill(true);
        self.left -= run.range().len();
    }

    pub fn release(&mut self, run: Run) {
        self.taken[run.range()].fill(false);
        self.left += run.range().len();
    }

    /// The words of a sentence that the exact steps left free; upstream's are after renames.
    pub fn words(&self, index: usize) -> &[u32] {
        self.bags.get(index).unwrap_or_default()
    }
}

/// What lies between two pairs that are in order.
#[derive(Clone)]
pub struct Gap {
    pub upstream: Range<usize>,
    pub port: Range<usize>,
}

pub struct Matching<'a> {
    pub upstream: Side<'a>,
    pub port: Side<'a>,
    pub pairs: Vec<Pair>,
    /// Upstream's words before renames, where those differ: a rename is permitted, not demanded.
    unrenamed: Bags,
}

impl<'a> Matching<'a> {
    pub fn new((upstream, port): (&'a Document, &'a Document)) -> Self {
        let pairs = Vec::with_capacity(upstream.len().min(port.len()));
        let (upstream, port) = (Side::new(upstream), Side::new(port));
        Self { upstream, port, pairs, unrenamed: Bags::default() }
    }

    pub fn has_leftovers(&self) -> bool {
        self.upstream.left > 0 || self.port.left > 0
    }

    pub fn can_pair(&self) -> bool {
        self.upstream.left > 0 && self.port.left > 0
    }

    pub fn both_free(&self, upstream: usize, port: usize) -> bool {
        self.upstream.is_free(upstream) && self.port.is_free(port)
    }

    pub fn add(&mut self, upstream: Run, port: Run, similarity: Option<Similarity>) {
        self.upstream.take(upstream);
        self.port.take(port);
        self.pairs.push(Pair { upstream, port, similarity, placement: Placement::Kept });
    }

    /// Pairs each of `count` sentences from these two on, which are the same.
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

    /// Pairs two sentences that were found by their words, and may yet be the same text.
    pub fn add_similar(&mut self, upstream: usize, port: usize, similarity: Similarity) {
        let same = self.upstream.sentence(upstream).is_same(self.port.sentence(port));
        self.add(Run::one(upstream), Run::one(port), (!same).then_some(similarity));
    }

    pub fn tokenise(&mut self, renames: &Renames<'_>) {
        let [mut upstream, mut port] =
            [&self.upstream, &self.port].map(|side| Bags::with_room(side.left, side.taken.len()));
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
        (self.upstream.bags, self.port.bags) = (upstream, port);
    }

    /// Scores one upstream sentence against any words, with or without its renames.
    pub fn scorer(&self, upstream: usize) -> impl Fn(&[u32]) -> Similarity {
        let renamed = Pattern::new(self.upstream.words(upstream));
        let unrenamed = self.unrenamed.get(upstream).map(|words| Box::new(Pattern::new(words)));
        move |port| {
            let without = unrenamed.as_ref().map(|pattern| pattern.similarity(port));
            renamed.similarity(port).max(without.unwrap_or_default())
        }
    }

    /// How alike two sentences are, if both were cut into words.
    pub fn similarity(&self, upstream: usize, port: usize) -> Option<Similarity> {
        self.upstream.bags.get(upstream)?;
        Some(self.scorer(upstream)(self.port.bags.get(port)?))
    }

    /// Whether two sentences that are so alike may pair.
    pub fn may_pair(&self, upstream: usize, port: usize, similarity: Similarity) -> bool {
        let containers =
            [self.upstream.sentence(upstream), self.port.sentence(port)].map(Sentence::container);
        may_pair(containers, similarity)
    }

    /// The gaps between the pairs that are in order, the ends of the files counting as such.
    pub fn gaps(&mut self) -> Vec<Gap> {
        if !self.can_pair() {
            return Vec::new();
        }
        self.pairs.sort_by_key(|pair| pair.upstream.start);
        let here = || self.pairs.iter().filter(|pair| pair.placement == Placement::Kept);
        // Nearly always, all of them are in order.
        let chain = (!here().is_sorted_by_key(|pair| pair.port.start))
            .then(|| heaviest_chain(&Vec::from_iter(here().map(|pair| (pair.port.start(), 1)))));
        let is_anchor =
            |nth: &usize| chain.as_ref().is_none_or(|chain| chain.binary_search(nth).is_ok());
        let anchors = here().enumerate().filter(|(nth, _)| is_anchor(nth));
        let anchors = anchors.map(|(_, pair)| (pair.upstream.range(), pair.port.range()));
        let ends = (self.upstream.taken.len(), self.port.taken.len());

        let (mut gaps, mut start) = (Vec::new(), (0, 0));
        for (upstream, port) in anchors.chain([(ends.0..ends.0, ends.1..ends.1)]) {
            if start.0 < upstream.start {
                gaps.push(Gap { upstream: start.0..upstream.start, port: start.1..port.start });
            }
            start = (upstream.end, port.end);
        }
        gaps
    }
}

/// Whether words alone can pair two sentences in these containers. The language of a fence stands
/// only for another, and a line of code that shares some words with a heading does so by chance.
pub fn may_pair([a, b]: [Container; 2], similarity: Similarity) -> bool {
    let is_code_and_title = |a: Container, b: Container| {
        a.medium == Medium::Code && matches!(b.role, Role::Heading | Role::Header | Role::Title)
    };
    (a.role == Role::Label) == (b.role == Role::Label)
        && (similarity == Similarity::SAME_WORDS
            || !is_code_and_title(a, b) && !is_code_and_title(b, a))
}
