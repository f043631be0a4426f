//! Where each sentence of a result comes from, found by aligning it with the new upstream and the port.

use super::violation::Text;
use crate::align::{Alignment, FilePair, Pair, Renames};
use crate::audit::compare::is_plain;
use crate::text::{Document, LoadedFile, Sentence};

/// What a result was made from.
pub struct Sources<'a> {
    /// From the old upstream to the new one.
    pub old_to_new: &'a Alignment<'a>,
    /// From the old upstream to the port.
    pub old_to_port: &'a Alignment<'a>,
    /// The renames that may be made in upstream's text.
    pub renames: &'a Renames<'a>,
}

/// For each sentence of one document, the one that stands for it in another.
#[derive(Clone)]
pub struct Counterparts<'a> {
    other: &'a Document,
    indices: Vec<Option<usize>>,
}

impl<'a> Counterparts<'a> {
    pub fn of(&self, sentence: Sentence<'_>) -> Option<Sentence<'a>> {
        self.indices[sentence.index()].map(|index| self.other.sentence(index))
    }
}

/// How the sentences of two documents stand for each other.
struct Relation<'a> {
    forward: Counterparts<'a>,
    backward: Counterparts<'a>,
    /// For each sentence of the second, whether it is the first's but for formatting and renames.
    is_same: Vec<bool>,
}

impl<'a> Relation<'a> {
    fn new<'p>(
        (first, second): (&'a Document, &'a Document),
        pairs: impl Iterator<Item = &'p Pair>,
        renames: &Renames<'_>,
    ) -> Self {
        let mut forward = Counterparts { other: second, indices: vec![None; first.len()] };
        let mut backward = Counterparts { other: first, indices: vec![None; second.len()] };
        let mut is_same = vec![false; second.len()];
        for pair in pairs {
            forward.indices[pair.upstream.range()].fill(Some(pair.port.start()));
            backward.indices[pair.port.range()].fill(Some(pair.upstream.start()));
            is_same[pair.port.range()].fill(is_plain(pair, (first, second), renames));
        }
        Self { forward, backward, is_same }
    }
}

/// The new upstream or the port.
pub struct Side<'a> {
    pub text: Text,
    pub document: &'a Document,
    pub to_old: Counterparts<'a>,
    pub from_old: Counterparts<'a>,
    pub to_result: Counterparts<'a>,
    pub from_result: Counterparts<'a>,
    /// For each of its sentences, whether it is still the old one.
    is_unchanged: Vec<bool>,
    /// For each sentence of the result, whether it has the words of this side.
    gave_words: Vec<bool>,
}

impl<'a> Side<'a> {
    fn new(
        text: Text,
        from_old: &'a Alignment<'_>,
        result: &'a LoadedFile,
        [from_old_renames, renames]: [&Renames<'_>; 2],
    ) -> Self {
        let document = from_old.documents().1;
        let old = Relation::new(from_old.documents(), from_old.pairs_here(), from_old_renames);
        let pairs = from_old.port.as_ref().map_or_else(Vec::new, |own| {
            Alignment::with_renames(&FilePair::of(own, result), [own, result], renames).pairs
        });
        let made = Relation::new((document, result.document()), pairs.iter(), renames);
        Self {
            text,
            document,
            to_old: old.backward,
            from_old: old.forward,
            to_result: made.forward,
            from_result: made.backward,
            is_unchanged: old.is_same,
            gave_words: made.is_same,
        }
    }

    pub fn is_unchanged(&self, own: Sentence<'_>) -> bool {
        self.is_unchanged[own.index()]
    }

    /// Its sentence whose words `result` has, if it has one.
    pub fn source_of(&self, result: Sentence<'_>) -> Option<Sentence<'a>> {
        self.from_result.of(result).filter(|_| self.gave_words[result.index()])
    }

    /// Where the result has the words of `other` and not its own, mere likeness may have paired
    /// anything. What counts there is which of its sentences descends from the same old one.
    fn follow(&mut self, other: &Side<'_>, result: &Document) {
        for own in self.document.sentences() {
            let is_doubtful = |it: &mut usize| !self.gave_words[*it] && other.gave_words[*it];
            self.to_result.indices[own.index()].take_if(is_doubtful);
        }
        for sentence in result.sentences().filter(|it| !self.gave_words[it.index()]) {
            let source = other.source_of(sentence);
            let theirs = source.or(other.from_result.of(sentence));
            let own = theirs.and_then(|it| self.from_old.of(other.to_old.of(it)?));
            if source.is_some() || own.is_some() {
                self.from_result.indices[sentence.index()] = own.map(Sentence::index);
            }
        }
        for own in self.document.sentences() {
            let theirs = self.to_old.of(own).and_then(|old| other.from_old.of(old));
            let made = theirs.and_then(|it| other.to_result.of(it)).map(Sentence::index);
            let known = &mut self.to_result.indices[own.index()];
            *known = known.or(made);
        }
    }
}

pub struct Lineage<'a> {
    pub old: &'a Document,
    pub new: Side<'a>,
    pub port: Side<'a>,
    pub result: &'a Document,
}

impl<'a> Lineage<'a> {
    pub fn new(
        Sources { old_to_new, old_to_port, renames }: &Sources<'a>,
        result: &'a LoadedFile,
    ) -> Self {
        let none = &Renames::default();
        let mut new = Side::new(Text::New, old_to_new, result, [none, renames]);
        let mut port = Side::new(Text::Port, old_to_port, result, [renames, none]);
        let result = result.document();
        new.follow(&port, result);
        port.follow(&new, result);
        Self { old: old_to_new.documents().0, new, port, result }
    }

    /// Each side that has `sentence` of the result, with its own version of it.
    pub fn origins(
        &self,
        sentence: Sentence<'a>,
    ) -> impl Iterator<Item = (&Side<'a>, Sentence<'a>)> + Clone {
        [&self.port, &self.new]
            .into_iter()
            .filter_map(move |side| Some((side, side.from_result.of(sentence)?)))
    }

    /// The side that alone has `sentence` of the result, with its version of it.
    pub fn only_origin(&self, sentence: Sentence<'a>) -> Option<(&Side<'a>, Sentence<'a>)> {
        let mut origins = self.origins(sentence);
        origins.next().filter(|_| origins.next().is_none())
    }
}
