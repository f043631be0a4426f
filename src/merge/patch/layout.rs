//! A document as it lies in its source: sentences, and the glue between them.

use std::ops::Range;

use foldhash::HashMap;

use crate::merge::versions::Merge;
use crate::text::{Document, Medium, Role, Sentence, canonical};

/// Sentences in the order of the source. Link definitions count as glue.
pub struct Layout<'a> {
    pub source: &'a str,
    pub sentences: Vec<Sentence<'a>>,
    /// The position in `sentences` of each sentence of the document.
    positions: Vec<usize>,
    /// The source of each link definition, by its label as links look it up.
    definitions: HashMap<String, Range<usize>>,
}

pub struct Layouts<'a> {
    pub old: Layout<'a>,
    pub new: Layout<'a>,
    pub port: Layout<'a>,
}

impl<'a> Layouts<'a> {
    pub fn new(merge: &Merge<'a>) -> Self {
        let [old, new, port] =
            [merge.old, merge.new, merge.port].map(|file| Layout::new(file.document()));
        Self { old, new, port }
    }
}

impl<'a> Layout<'a> {
    pub fn new(document: &'a Document) -> Self {
        let mut sentences: Vec<_> =
            document.sentences().filter(|s| s.role() != Role::Definition).collect();
        sentences.sort_by_key(|sentence| sentence.span().start);
        let mut positions = vec![usize::MAX; document.len()];
        sentences
            .iter()
            .enumerate()
            .for_each(|(position, sentence)| positions[sentence.index()] = position);
        let mut definitions = HashMap::default();
        for (label, span) in document.definitions() {
            definitions.entry(looked_up(label.trim_matches(['[', ']']))).or_insert(span);
        }
        Self { source: document.source(), sentences, positions, definitions }
    }

    /// The source of the definition that `[label]` refers to.
    pub fn definition(&self, label: &str) -> Option<Range<usize>> {
        self.definitions.get(&looked_up(label)).cloned()
    }

    /// The positions of a run of the document's sentences; none for definitions.
    pub fn of(&self, run: &Range<usize>) -> Range<usize> {
        let positions =
            self.positions[run.clone()].iter().copied().filter(|&position| position != usize::MAX);
        positions.clone().min().zip(positions.max()).map_or(0..0, |(first, last)| first..last + 1)
    }

    /// What lies before the sentence at `position`, or after the last.
    pub fn glue(&self, position: usize) -> Range<usize> {
        let start = position.checked_sub(1).map_or(0, |before| self.sentences[before].span().end);
        let end = self
            .sentences
            .get(position)
            .map_or(self.source.len(), |sentence| sentence.span().start);
        self.source.floor_char_boundary(start.min(end))..self.source.floor_char_boundary(end)
    }

    /// The source of the sentences at `positions`, with the glue between them.
    pub fn span(&self, positions: &Range<usize>) -> Range<usize> {
        let start = self.glue(positions.start).end;
        start..self.glue(positions.end).start.max(start)
    }

    /// Whether the sentence at `position` is more of the paragraph or code block before it.
    pub fn continues_block(&self, position: usize) -> bool {
        let is_code = |sentence: &Sentence<'_>| sentence.container().medium == Medium::Code;
        self.sentences.get(position).is_some_and(|sentence| {
            let follows_code = self.sentences[..position].last().is_some_and(is_code);
            !sentence.starts_block()
                || is_code(sentence) && sentence.role() != Role::Label && follows_code
        })
    }

    /// The source of the bullet, number or `#`s before a sentence on its line.
    pub fn marker(&self, sentence: Sentence<'_>) -> Option<Range<usize>> {
        let before = self
            .source
            .get(..sentence.span().start)
            .filter(|_| sentence.leads())?
            .trim_end_matches(' ');
        let start = before.rfind([' ', '\n', '\t', '>']).map_or(0, |at| at + 1);
        (start < before.len()).then_some(start..before.len())
    }
}

fn looked_up(label: &str) -> String {
    canonical(label).to_lowercase()
}
