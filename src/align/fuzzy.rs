//! Pairs the sentences of one file that were reworded, split or merged.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::index::Index;
use super::matching::{Gap, Matching, Side};
use super::pair::{Placement, Run};
use super::similarity::{Pattern, Similarity};
use crate::text::flow::may_join;

/// A sentence keeps this many of its best partners, in case others take the first.
const MAX_CANDIDATES: usize = 8;

/// Gaps of up to this many possible pairs are aligned in order, at the carried threshold.
const ALIGNED_GAP: usize = 1024;

/// Gaps of up to this many possible pairs are short: position vouches for a weak likeness.
const SHORT_GAP: usize = 144;

/// A partner in order is preferred, unless one elsewhere is more alike by this many points.
const ORDER_IS_WORTH: u32 = 1500;

/// Sentences of fewer words are alike by chance too often to pair far apart on a fair likeness.
pub const TELLING_LENGTH: usize = 6;

/// A sentence is split into, or merged from, at most this many.
const MAX_PARTS: usize = 6;

/// A possible pair, by positions in the lists that were searched.
pub struct Candidate {
    pub upstream: usize,
    pub port: usize,
    pub similarity: Similarity,
    distance: usize,
}

/// What to search for: words, their text, and the position in the port at which to expect them.
pub struct Query<'a> {
    pub words: &'a [u32],
    pub text: &'a str,
    pub near: usize,
}

/// All candidates, best first. Ties break by position, then by characters.
pub fn candidates<'a>(
    queries: &[Query<'_>],
    index: &Index<'_>,
    port_text: impl Fn(usize) -> &'a str + Sync,
) -> Vec<Candidate> {
    let search = |(upstream, query): (usize, &Query<'_>)| {
        let candidate = |(port, similarity): (usize, Similarity)| Candidate {
            upstream,
            port,
            similarity,
            distance: port.abs_diff(query.near),
        };
        let mut found: Vec<_> =
            index.search(query.words, query.near).into_iter().map(candidate).collect();
        let order = |candidate: &Candidate| (candidate.rank(), candidate.port);
        if found.len() > MAX_CANDIDATES {
            found.select_nth_unstable_by_key(MAX_CANDIDATES, order);
            found.truncate(MAX_CANDIDATES);
        }
        found.sort_unstable_by_key(order);
        if let [first, second, ..] = &mut found[..]
            && first.rank() == second.rank()
            && by_characters(query.text, port_text(second.port))
                > by_characters(query.text, port_text(first.port))
        {
            std::mem::swap(first, second);
        }
        found
    };
    let mut all: Vec<_> =
        queries.par_iter().with_min_len(256).enumerate().flat_map_iter(search).collect();
    all.par_sort_by_key(Candidate::rank);
    all
}

impl Candidate {
    fn rank(&self) -> (Reverse<Similarity>, usize) {
        (Reverse(self.similarity), self.distance)
    }
}

fn by_characters(a: &str, b: &str) -> Reverse<usize> {
    /// The distance is quadratic, and a tie is not worth more.
    const READ: usize = 120;
    Reverse(strsim::levenshtein(
        &a[..a.floor_char_boundary(READ)],
        &b[..b.floor_char_boundary(READ)],
    ))
}

/// Pairs what is alike enough to be carried: in order where that is about as good, then anywhere.
pub fn pair_close(matching: &mut Matching<'_>) {
    let gaps = matching.gaps();
    let port: Vec<_> = matching.port.free().collect();
    let (mut upstream, mut queries) = (Vec::new(), Vec::new());
    for gap in &gaps {
        let first = port.partition_point(|&j| j < gap.port.start);
        let room = port.partition_point(|&j| j < gap.port.end) - first;
        for (nth, i) in matching.upstream.free_in(gap.upstream.clone()).enumerate() {
            let (words, text) = (matching.upstream.words(i), matching.upstream.sentence(i).text());
            queries.push(Query { words, text, near: first + nth.min(room) });
            upstream.push(i);
        }
    }
    if queries.is_empty() {
        return;
    }
    let index =
        Index::new(port.iter().map(|&j| matching.port.words(j)).collect(), Similarity::CARRIED);
    let mut found = candidates(&queries, &index, |at| matching.port.sentence(port[at]).text());
    found.retain(|it| matching.may_pair(upstream[it.upstream], port[it.port], it.similarity));

    let mut best_upstream = vec![Similarity::default(); matching.upstream.document.len()];
    let mut best_port = vec![Similarity::default(); matching.port.document.len()];
    for candidate in found.iter().rev() {
        best_upstream[upstream[candidate.upstream]] = candidate.similarity;
        best_port[port[candidate.port]] = candidate.similarity;
    }
    let good_enough = |i: usize, j: usize, similarity: Similarity| {
        similarity >= Similarity::CARRIED
            && similarity.points() + ORDER_IS_WORTH > best_upstream[i].max(best_port[j]).points()
    };
    gaps.iter().for_each(|gap| pair_gap(matching, gap, ALIGNED_GAP, good_enough));
    // A neighbour that completes a pair belongs there, though it may resemble something far off.
    grow_all(matching);
    for candidate in found {
        let (i, j) = (upstream[candidate.upstream], port[candidate.port]);
        let words = || matching.upstream.words(i).len().min(matching.port.words(j).len());
        if matching.both_free(i, j)
            && (candidate.similarity >= Similarity::ACROSS_FILES || words() >= TELLING_LENGTH)
        {
            matching.add_similar(i, j, candidate.similarity);
        }
    }
    grow_all(matching);
}

/// Pairs what is only somewhat alike, where it stands between the same neighbours.
pub fn pair_loose(matching: &mut Matching<'_>) {
    let (upstream, port) = (matching.upstream.document, matching.port.document);
    let good_enough = |i: usize, j: usize, similarity: Similarity| {
        similarity >= Similarity::IN_A_GAP
            && upstream.sentence(i).container().medium == port.sentence(j).container().medium
    };
    let gaps = matching.gaps();
    gaps.iter().for_each(|gap| pair_gap(matching, gap, SHORT_GAP, good_enough));
    if !gaps.is_empty() {
        grow_all(matching);
    }
}

/// Takes the pairs of a gap that keep its order and are most alike in sum.
fn pair_gap(
    matching: &mut Matching<'_>,
    gap: &Gap,
    most: usize,
    good_enough: impl Fn(usize, usize, Similarity) -> bool,
) {
    let upstream = matching.upstream.list_free(gap.upstream.clone());
    let port = matching.port.list_free(gap.port.clone());
    if !(1..=most).contains(&(upstream.len() * port.len())) {
        return;
    }
    let port_words: Vec<_> = port.iter().map(|&j| matching.port.words(j)).collect();
    let width = port.len() + 1;
    // For the sentences from each cell on: the best sum, and the pair that it starts with.
    let mut best = vec![(0, None); (upstream.len() + 1) * width];
    for (row, &i) in upstream.iter().enumerate().rev() {
        let score = matching.scorer(i);
        for (column, &j) in port.iter().enumerate().rev() {
            let cell = row * width + column;
            let (below, beside) = (best[cell + width], best[cell + 1]);
            best[cell] = if below.0 > beside.0 { below } else { beside };
            let similarity = score(port_words[column]);
            if good_enough(i, j, similarity) && matching.may_pair(i, j, similarity) {
                let (a, b) = (matching.upstream.sentence(i), matching.port.sentence(j));
                let tie_break = 32
                    * u32::from(a.role() == b.role() && a.container() == b.container())
                    + 16_u32.saturating_sub(row.abs_diff(column) as u32);
                let sum = best[cell + width + 1].0 + 64 * similarity.points() + tie_break;
                if sum >= best[cell].0 {
                    best[cell] = (sum, Some((row, column, similarity)));
                }
            }
        }
    }
    let mut next = best[0].1;
    while let Some((row, column, similarity)) = next {
        matching.add_similar(upstream[row], port[column], similarity);
        next = best[(row + 1) * width + column + 1].1;
    }
}

/// Lets each reworded pair take in free neighbours that hold the words it is missing.
fn grow_all(matching: &mut Matching<'_>) {
    let Matching { upstream, port, pairs, .. } = matching;
    for pair in pairs.iter_mut().filter(|pair| pair.placement == Placement::Kept) {
        let Some(similarity) = &mut pair.similarity else { continue };
        while let Some(better) = grow(port, &mut pair.port, (upstream, pair.upstream))
            .or_else(|| grow(upstream, &mut pair.upstream, (port, pair.port)))
        {
            *similarity = better;
        }
    }
}

/// Adds one neighbour to `parts`, if then every part has most of its words in the whole.
fn grow(side: &mut Side<'_>, parts: &mut Run, whole: (&Side<'_>, Run)) -> Option<Similarity> {
    if whole.1.range().len() > 1 || parts.range().len() >= MAX_PARTS {
        return None;
    }
    let (start, end) = (parts.start(), parts.end());
    let joins = |second: usize| may_join(side.sentence(second - 1), side.sentence(second));
    let after = (side.is_free(end) && joins(end)).then(|| (end, start..end + 1));
    let before =
        (side.is_free(start.wrapping_sub(1)) && joins(start)).then(|| (start - 1, start - 1..end));
    let (neighbour, grown, similarity) =
        after.into_iter().chain(before).find_map(|(neighbour, grown)| {
            let whole = Pattern::new(whole.0.words(whole.1.start()));
            let without = |left_out: Option<usize>| {
                let kept = grown.clone().filter(|&part| Some(part) != left_out);
                kept.flat_map(|part| side.words(part)).copied().collect::<Vec<_>>()
            };
            let all = without(None);
            let shared = whole.shared(&all);
            let keeps_most = |part: usize| {
                2 * shared.saturating_sub(whole.shared(&without(Some(part))))
                    > side.words(part).len()
            };
            let fits = keeps_most(neighbour) && (start..end).all(keeps_most);
            fits.then(|| (neighbour, grown.clone(), whole.similarity(&all)))
        })?;
    side.take(Run::one(neighbour));
    *parts = grown.into();
    Some(similarity)
}
