//! Traces each sentence of a merge result to its origin, by aligning the result with the new upstream and the port.

use super::violation::Text;
use crate::align::{Alignment, FilePair, Pair, Renames};
use crate::audit::compare::is_plain;
use crate::text::{Document, Enclosures, LoadedFile, Sentence};

/// What the result of a merge is checked against: the old upstream, aligned with the new upstream and with the port.
pub struct Sources<'a> {
    pub old_to_new: &'a Alignment<'a>,
    pub old_to_port: &'a Alignment<'a>,
    /// The config's renames, which the merge may have applied to upstream's text.
    pub renames: &'a Renames<'a>,
}

/// Maps each sentence of one document to the matching sentence of another, if there is one.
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

/// The matching sentences of two documents, in both directions.
struct Relation<'a> {
    forward: Counterparts<'a>,
    backward: Counterparts<'a>,
    /// For each sentence of the second document, whether it equals its match apart from formatting and renames.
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

/// One side of the merge: the new upstream or the port. Maps the side's sentences to and from those of the old
/// upstream and of the merged text.
pub struct Side<'a> {
    pub text: Text,
    pub document: &'a Document,
    pub enclosures: Enclosures<'a>,
    pub to_old: Counterparts<'a>,
    pub from_old: Counterparts<'a>,
    pub to_result: Counterparts<'a>,
    pub from_result: Counterparts<'a>,
    /// For each sentence of `document`, whether it equals the old upstream's apart from formatting and renames.
    is_unchanged: Vec<bool>,
    /// For each sentence of the merged text, whether it equals its match in `document` apart from formatting and
    /// renames.
    gave_words: Vec<bool>,
}

impl<'a> Side<'a> {
    fn new(
        text: Text,
        from_old: &'a Alignment<'_>,
        result: &'a LoadedFile,
        [from_old_renames, renames]: [&Renames<'_>; 2],
    ) -> Self {
        let (_, document) = from_old.documents();
        let old = Relation::new(from_old.documents(), from_old.pairs_here(), from_old_renames);
        let pairs = from_old.port.as_ref().map_or_else(Vec::new, |own| {
            Alignment::with_renames(&FilePair::of(own, result), [own, result], renames).pairs
        });
        let made = Relation::new((document, result.document()), pairs.iter(), renames);
        Self {
            text,
            document,
            enclosures: Enclosures::of(document.sentences()),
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

    /// Takes a merged sentence (`result`), and returns its match on this side. The two must be equal apart from
    /// formatting and renames.
    pub fn source_of(&self, result: Sentence<'_>) -> Option<Sentence<'a>> {
        self.from_result.of(result).filter(|_| self.gave_words[result.index()])
    }

    /// Corrects this side's matches for the merged sentences that took their wording from the other side.
    ///
    /// For example, let `self` be the port, and let a merged sentence have upstream's new wording. Matching by similar
    /// words may pick the wrong port sentence. So trace the sentence from the new upstream to the old upstream, and
    /// from there to the port.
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
    pub result_enclosures: Enclosures<'a>,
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
        let (old, _) = old_to_new.documents();
        Self { old, new, port, result, result_enclosures: Enclosures::of(result.sentences()) }
    }

    /// Returns the pairs of tags in the new upstream, the port and the merged text.
    pub fn enclosures(&self) -> [&Enclosures<'a>; 3] {
        [&self.new.enclosures, &self.port.enclosures, &self.result_enclosures]
    }

    /// Returns each side that has a match for the merged `sentence`, together with that match. The port comes first.
    pub fn origins(
        &self,
        sentence: Sentence<'a>,
    ) -> impl Iterator<Item = (&Side<'a>, Sentence<'a>)> + Clone {
        [&self.port, &self.new]
            .into_iter()
            .filter_map(move |side| Some((side, side.from_result.of(sentence)?)))
    }

    /// If exactly one of the port and the new upstream has a match for the merged text's `sentence`, returns that
    /// side and its match.
    pub fn only_origin(&self, sentence: Sentence<'a>) -> Option<(&Side<'a>, Sentence<'a>)> {
        let mut origins = self.origins(sentence);
        origins.next().filter(|_| origins.next().is_none())
    }
}
