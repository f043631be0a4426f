//! Pairs sentences that went to another file.

use std::sync::Arc;

use super::files::FilePair;
use super::fuzzy::{Query, TELLING_LENGTH, candidates};
use super::index::Index;
use super::matching::{Matching, Side, may_pair};
use super::pair::{Pair, Placement, Run};
use super::similarity::{Pattern, Similarity};
use crate::text::Container;

/// What upstream and the port have left in one pair of files. It outlives their documents.
#[derive(Debug, Clone, Default)]
pub struct Leftovers(Option<Arc<[Kept; 2]>>);

/// The free sentences of one file, with their texts and words one after another.
#[derive(Debug, Default)]
struct Kept {
    /// The index of each, its container, and where its text and its words end.
    sentences: Box<[(u32, Container, [u32; 2])]>,
    texts: Box<str>,
    words: Box<[u32]>,
}

struct Leftover<'a> {
    /// The index of its pair of files.
    file: u32,
    sentence: u32,
    container: Container,
    text: &'a str,
    words: &'a [u32],
    is_taken: bool,
}

impl Leftovers {
    pub fn of(matching: &Matching<'_>) -> Self {
        let sides = [&matching.upstream, &matching.port].map(Kept::of);
        Self(sides.iter().any(|side| !side.sentences.is_empty()).then(|| sides.into()))
    }

    fn side(&self, side: usize) -> Option<&Kept> {
        Some(&self.0.as_ref()?[side])
    }
}

impl Kept {
    /// Only a long sentence starts a pair, so a side that has none keeps nothing.
    fn of(side: &Side<'_>) -> Self {
        if side.free().all(|index| side.words(index).len() < TELLING_LENGTH) {
            return Self::default();
        }
        let (mut texts, mut words) = (String::new(), Vec::new());
        let keep = |index| {
            texts += side.sentence(index).text();
            words.extend(side.words(index));
            (
                index as u32,
                side.sentence(index).container(),
                [texts.len() as u32, words.len() as u32],
            )
        };
        let sentences = side.free().map(keep).collect();
        // Copied, so that no spare room is held while all other files are read.
        Self { sentences, texts: (*texts).into(), words: (*words).into() }
    }

    fn leftovers(&self, file: u32) -> impl Iterator<Item = Leftover<'_>> {
        self.sentences.iter().scan([0; 2], move |starts, &(sentence, container, ends)| {
            let [text, words] = [0, 1].map(|nth| starts[nth] as usize..ends[nth] as usize);
            *starts = ends;
            Some(Leftover {
                file,
                sentence,
                container,
                text: &self.texts[text],
                words: &self.words[words],
                is_taken: false,
            })
        })
    }
}

/// Notes in `files` which sentences went where.
pub fn pair(files: &mut [FilePair], leftovers: &[Leftovers]) {
    let [upstream, port] = [0, 1].map(|side| {
        let kept =
            leftovers.iter().zip(0..).filter_map(|(own, file)| Some((own.side(side)?, file)));
        let mut all = Vec::with_capacity(kept.clone().map(|(own, _)| own.sentences.len()).sum());
        all.extend(kept.flat_map(|(own, file)| own.leftovers(file)));
        all
    });
    let found = likely_pairs(&upstream, &port);
    let mut crossing = Crossing { upstream, port, files };
    let seeds: Vec<_> = found
        .into_iter()
        .filter(|&(from, to, similarity)| crossing.add(from, to, similarity))
        .collect();
    for (from, to, _) in seeds {
        crossing.spread(from, to, 1);
        crossing.spread(from, to, -1);
    }
}

/// Whether the same sentences have left `files` for the same files as in an earlier run, and the
/// same have come. `earlier` gives the index in that run of each pair that has not changed.
pub fn is_unchanged(files: &FilePair, before: &FilePair, earlier: &[Option<usize>]) -> bool {
    let as_before = |pair: &Pair| {
        let Placement::Elsewhere(host) = pair.placement else { return None };
        Some(Pair { placement: Placement::Elsewhere(earlier[host as usize]? as u32), ..*pair })
    };
    files.arrivals == before.arrivals
        && files.departures.iter().map(as_before).eq(before.departures.iter().copied().map(Some))
}

/// Takes what [`pair`] found for these files out of their matching.
pub fn replay(files: &FilePair, matching: &mut Matching<'_>) {
    files.arrivals.iter().for_each(|&run| matching.port.take(run));
    files.departures.iter().for_each(|pair| matching.upstream.take(pair.upstream));
    matching.pairs.extend(&files.departures);
}

/// Positions in the two lists whose long sentences are alike, best first.
fn likely_pairs(
    upstream: &[Leftover<'_>],
    port: &[Leftover<'_>],
) -> Vec<(usize, usize, Similarity)> {
    let [from, to] = [upstream, port].map(|side| {
        Vec::from_iter((0..side.len()).filter(|&at| side[at].words.len() >= TELLING_LENGTH))
    });
    if from.is_empty() || to.is_empty() {
        return Vec::new();
    }
    let mut queries = Vec::with_capacity(from.len());
    for of_file in from.chunk_by(|&a, &b| upstream[a].file == upstream[b].file) {
        let first = to.partition_point(|&at| port[at].file < upstream[of_file[0]].file);
        queries.extend(of_file.iter().zip(first..).map(|(&at, near)| Query {
            words: upstream[at].words,
            text: upstream[at].text,
            near,
        }));
    }
    let index = Index::new(to.iter().map(|&at| port[at].words).collect(), Similarity::ACROSS_FILES);
    let found = candidates(&queries, &index, |at| port[to[at]].text);
    found.iter().map(|found| (from[found.upstream], to[found.port], found.similarity)).collect()
}

struct Crossing<'a> {
    upstream: Vec<Leftover<'a>>,
    port: Vec<Leftover<'a>>,
    files: &'a mut [FilePair],
}

impl Crossing<'_> {
    /// Pairs the leftovers at two positions, if both are free and they lie in different files.
    fn add(&mut self, from: usize, to: usize, similarity: Similarity) -> bool {
        let (from, to) = (&mut self.upstream[from], &mut self.port[to]);
        let may_pair = may_pair([from.container, to.container], similarity);
        if from.is_taken || to.is_taken || from.file == to.file || !may_pair {
            return false;
        }
        (from.is_taken, to.is_taken) = (true, true);
        let differs = from.container != to.container || from.text != to.text;
        self.files[to.file as usize].arrivals.push(Run::one(to.sentence as usize));
        self.files[from.file as usize].departures.push(Pair {
            upstream: Run::one(from.sentence as usize),
            port: Run::one(to.sentence as usize),
            similarity: differs.then_some(similarity),
            placement: Placement::Elsewhere(to.file),
        });
        true
    }

    /// Brings along the neighbours of a pair while they would be carried.
    fn spread(&mut self, mut from: usize, mut to: usize, step: isize) {
        while let Some(next) =
            neighbour(&self.upstream, from, step).zip(neighbour(&self.port, to, step))
        {
            (from, to) = next;
            let similarity =
                Pattern::new(self.upstream[from].words).similarity(self.port[to].words);
            if similarity < Similarity::CARRIED || !self.add(from, to, similarity) {
                return;
            }
        }
    }
}

/// The position of the sentence right before or after the one at `at`, if that is left over too.
fn neighbour(side: &[Leftover<'_>], at: usize, step: isize) -> Option<usize> {
    let next = at.checked_add_signed(step)?;
    let (own, other) = (&side[at], side.get(next)?);
    (own.file == other.file && own.sentence.abs_diff(other.sentence) == 1).then_some(next)
}
