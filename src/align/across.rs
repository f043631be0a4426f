//! Pairs sentences that went to another file.

use super::files::FilePair;
use super::fuzzy::{Query, TELLING_LENGTH, candidates};
use super::index::Index;
use super::matching::Matching;
use super::pair::{Pair, Placement, Run};
use super::similarity::{Pattern, Similarity};
use crate::text::Container;

/// What upstream and the port have left in one pair of files. It outlives their documents.
pub struct Leftovers([Vec<Leftover>; 2]);

struct Leftover {
    /// The index of its pair of files, once the leftovers of all are in one list.
    file: usize,
    sentence: usize,
    container: Container,
    text: Box<str>,
    words: Box<[u32]>,
    is_taken: bool,
}

impl Leftovers {
    /// Only a long sentence starts a pair, so a side that has none keeps nothing.
    pub fn of(matching: &Matching<'_>) -> Self {
        Self([&matching.upstream, &matching.port].map(|side| {
            if side.free().all(|index| side.words(index).len() < TELLING_LENGTH) {
                return Vec::new();
            }
            let leftover = |sentence| Leftover {
                file: 0,
                sentence,
                container: side.sentence(sentence).container(),
                text: side.sentence(sentence).text().into(),
                words: side.words(sentence).into(),
                is_taken: false,
            };
            side.free().map(leftover).collect::<Box<_>>().into_vec()
        }))
    }
}

/// Notes in `files` which sentences went where, and returns the indices of the files that touches.
pub fn pair(files: &mut [FilePair], leftovers: Vec<Leftovers>) -> Vec<usize> {
    let room = |side: usize| leftovers.iter().map(|own| own.0[side].len()).sum();
    let mut sides = [0, 1].map(|side| Vec::with_capacity(room(side)));
    for (file, Leftovers(own)) in leftovers.into_iter().enumerate() {
        for (side, own) in sides.iter_mut().zip(own) {
            side.extend(own.into_iter().map(|leftover| Leftover { file, ..leftover }));
        }
    }
    let [upstream, port] = sides;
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
    let is_touched = |file: &FilePair| !file.departures.is_empty() || !file.arrivals.is_empty();
    (0..files.len()).filter(|&index| is_touched(&files[index])).collect()
}

/// Takes what [`pair`] found for these files out of their matching.
pub fn replay(files: &FilePair, matching: &mut Matching<'_>) {
    files.arrivals.iter().for_each(|&run| matching.port.take(run));
    files.departures.iter().for_each(|pair| matching.upstream.take(pair.upstream));
    matching.pairs.extend(&files.departures);
}

/// Positions in the two lists whose long sentences are alike, best first.
fn likely_pairs(upstream: &[Leftover], port: &[Leftover]) -> Vec<(usize, usize, Similarity)> {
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
            words: &upstream[at].words,
            text: &upstream[at].text,
            near,
        }));
    }
    let index =
        Index::new(to.iter().map(|&at| &*port[at].words).collect(), Similarity::ACROSS_FILES);
    let found = candidates(&queries, &index, |at| &port[to[at]].text);
    found.iter().map(|found| (from[found.upstream], to[found.port], found.similarity)).collect()
}

struct Crossing<'a> {
    upstream: Vec<Leftover>,
    port: Vec<Leftover>,
    files: &'a mut [FilePair],
}

impl Crossing<'_> {
    /// Pairs the leftovers at two positions, if both are free and they lie in different files.
    fn add(&mut self, from: usize, to: usize, similarity: Similarity) -> bool {
        let (from, to) = (&mut self.upstream[from], &mut self.port[to]);
        if from.is_taken || to.is_taken || from.file == to.file {
            return false;
        }
        (from.is_taken, to.is_taken) = (true, true);
        let differs = from.container != to.container || from.text != to.text;
        self.files[to.file].arrivals.push(Run::one(to.sentence));
        self.files[from.file].departures.push(Pair {
            upstream: Run::one(from.sentence),
            port: Run::one(to.sentence),
            similarity: differs.then_some(similarity),
            placement: Placement::Elsewhere(to.file as u32),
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
                Pattern::new(&self.upstream[from].words).similarity(&self.port[to].words);
            if similarity < Similarity::CARRIED || !self.add(from, to, similarity) {
                return;
            }
        }
    }
}

/// The position of the sentence right before or after the one at `at`, if that is left over too.
fn neighbour(side: &[Leftover], at: usize, step: isize) -> Option<usize> {
    let next = at.checked_add_signed(step)?;
    let (own, other) = (&side[at], side.get(next)?);
    (own.file == other.file && own.sentence.abs_diff(other.sentence) == 1).then_some(next)
}
