//! Pairs sentences that went to another file.

use super::fuzzy::{Query, TELLING_LENGTH, candidates};
use super::index::Index;
use super::matching::{Matching, Side};
use super::similarity::Pattern;
use super::{Pair, Placement, Run, Similarity};

/// A sentence, as the index of its pair of files and its index there.
type Place = (usize, usize);

pub fn pair(files: &mut [Matching<'_>]) {
    let long = |file: usize, side: &Side<'_>, places: &mut Vec<Place>| {
        let free = side.free().filter(|&index| side.words(index).len() >= TELLING_LENGTH);
        places.extend(free.map(|index| (file, index)));
    };
    let (mut upstream, mut port, mut queries) = (Vec::new(), Vec::new(), Vec::new());
    for (file, matching) in files.iter().enumerate() {
        long(file, &matching.upstream, &mut upstream);
        for (nth, &(_, index)) in upstream[queries.len()..].iter().enumerate() {
            let side = &matching.upstream;
            let (words, text) = (side.words(index), side.sentence(index).text());
            queries.push(Query { words, text, near: port.len() + nth });
        }
        long(file, &matching.port, &mut port);
    }
    if upstream.is_empty() || port.is_empty() {
        return;
    }
    let texts = port.iter().map(|&(file, index)| files[file].port.words(index));
    let index = Index::new(texts.collect(), Similarity::ACROSS_FILES);
    let found =
        candidates(&queries, &index, |at| files[port[at].0].port.sentence(port[at].1).text());

    let mut seeds = Vec::new();
    for candidate in found {
        let (from, to) = (upstream[candidate.upstream], port[candidate.port]);
        if from.0 != to.0 && are_free(files, from, to) {
            add(files, from, to, candidate.similarity);
            seeds.push((from, to));
        }
    }
    for (from, to) in seeds {
        spread(files, from, to, 1);
        spread(files, from, to, -1);
    }
}

fn are_free(files: &[Matching<'_>], from: Place, to: Place) -> bool {
    files[from.0].upstream.is_free(from.1) && files[to.0].port.is_free(to.1)
}

fn add(files: &mut [Matching<'_>], from: Place, to: Place, similarity: Similarity) {
    let same = files[from.0].upstream.sentence(from.1).is_same(files[to.0].port.sentence(to.1));
    let (upstream, port) = (Run::one(from.1), Run::one(to.1));
    files[to.0].port.take(port);
    files[from.0].upstream.take(upstream);
    let (similarity, placement) =
        ((!same).then_some(similarity), Placement::Elsewhere(to.0 as u32));
    files[from.0].pairs.push(Pair { upstream, port, similarity, placement });
}

/// Brings along the neighbours of a pair while they would be carried.
fn spread(files: &mut [Matching<'_>], mut from: Place, mut to: Place, step: isize) {
    loop {
        (from.1, to.1) = (from.1.wrapping_add_signed(step), to.1.wrapping_add_signed(step));
        if !are_free(files, from, to) {
            return;
        }
        let words = (files[from.0].upstream.words(from.1), files[to.0].port.words(to.1));
        match Pattern::new(words.0).similarity(words.1) {
            similarity if similarity >= Similarity::CARRIED => add(files, from, to, similarity),
            _ => return,
        }
    }
}
