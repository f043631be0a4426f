//! Pairs the sentences of one file that were reworded, split or merged.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::index::Index;
use super::matching::{Gap, MIN_DISTINCTIVE_WORDS, Matching, Side};
use super::pair::{Placement, Run};
use super::similarity::{Pattern, Similarity};
use super::word_ids::WordFilter;
use crate::text::flow::may_join;

/// How many possible matches are kept for each upstream sentence, in case its best ones pair with other sentences.
const MAX_CANDIDATES: usize = 8;

/// The largest gap that [`pair_close`] pairs in order. A gap is the text between two existing pairs.
/// Its size is its upstream sentences times its port sentences: 32 on each side make 1024.
const MAX_CLOSE_GAP: usize = 1024;

/// The largest gap in which [`pair_loose`] pairs sentences, measured as upstream sentences times port sentences.
/// In so small a gap, the position makes up for a low similarity.
const MAX_LOOSE_GAP: usize = 144;

/// A match that keeps the sentences in order is preferred, unless a match elsewhere in the file is more similar by this
/// margin (1500 is 15 percentage points).
const IN_ORDER_MARGIN: u32 = 1500;

/// The most sentences that one sentence can be split into, or merged from.
const MAX_PARTS: usize = 6;

/// An upstream sentence and a port sentence that might pair, as indices into the lists that were searched.
pub struct Candidate {
    pub upstream: usize,
    pub port: usize,
    pub similarity: Similarity,
    distance: usize,
}

/// An upstream sentence to search for in the port: its word hashes, its text, and the position at which to expect it.
pub struct Query<'a> {
    pub words: &'a [u32],
    pub text: &'a str,
    pub near: usize,
}

/// Searches the word hashes of the `port` sentences for those that are as similar to a query as `threshold`. Returns
/// the matches, most similar first. Among equally similar ones, the nearest to the expected position wins, and then
/// the smaller edit distance.
pub fn candidates<'a>(
    queries: &[Query<'_>],
    port: impl Iterator<Item = &'a [u32]>,
    threshold: Similarity,
    port_text: impl Fn(usize) -> &'a str + Sync,
) -> Vec<Candidate> {
    // A sentence cannot match if most of its words are in no query, so its words need not be indexed.
    // In a translation, that is nearly every sentence.
    let asked = WordFilter::new(queries.iter().flat_map(|query| query.words));
    let may_match = |words: &[u32]| asked.count_in(words) >= threshold.least_shared(words.len());
    let port = port.map(|words| if may_match(words) { words } else { &[] });
    let index = Index::new(port.collect(), threshold);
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
    /// Only this many bytes of each text are compared, since edit distance takes quadratic time and only breaks ties.
    const COMPARED_BYTES: usize = 120;
    Reverse(strsim::levenshtein(
        &a[..a.floor_char_boundary(COMPARED_BYTES)],
        &b[..b.floor_char_boundary(COMPARED_BYTES)],
    ))
}

/// Pairs sentences that are similar enough to count as carried.
/// The first pass keeps their order, and skips a sentence that has a much better match elsewhere.
/// The second pass pairs the rest anywhere in the file.
pub fn pair_close(matching: &mut Matching<'_>) {
    let gaps = matching.gaps();
    let port: Vec<_> = matching.port.free().collect();
    let mut upstream = Vec::new();
    let mut queries = Vec::new();
    for gap in &gaps {
        let first = port.partition_point(|&j| j < gap.port.start);
        let free_in_gap = port.partition_point(|&j| j < gap.port.end) - first;
        for (nth, i) in matching.upstream.free_in(gap.upstream.clone()).enumerate() {
            let words = matching.upstream.words(i);
            let text = matching.upstream.sentence(i).text();
            queries.push(Query { words, text, near: first + nth.min(free_in_gap) });
            upstream.push(i);
        }
    }
    if queries.is_empty() {
        return;
    }
    let port_words = port.iter().map(|&j| matching.port.words(j));
    let port_text = |at: usize| matching.port.sentence(port[at]).text();
    let mut found = candidates(&queries, port_words, Similarity::CARRIED, port_text);
    found.retain(|it| matching.may_pair(upstream[it.upstream], port[it.port], it.similarity));

    let mut best_upstream = vec![Similarity::default(); matching.upstream.document.len()];
    let mut best_port = vec![Similarity::default(); matching.port.document.len()];
    for candidate in found.iter().rev() {
        best_upstream[upstream[candidate.upstream]] = candidate.similarity;
        best_port[port[candidate.port]] = candidate.similarity;
    }
    let good_enough = |i: usize, j: usize, similarity: Similarity| {
        similarity >= Similarity::CARRIED
            && similarity.points() + IN_ORDER_MARGIN > best_upstream[i].max(best_port[j]).points()
    };
    gaps.iter().for_each(|gap| pair_gap(matching, gap, MAX_CLOSE_GAP, good_enough));
    // Look for splits and merges first: half of a split sentence belongs with its other half, even if it
    // resembles some distant sentence.
    grow_all(matching);
    for candidate in found {
        let (i, j) = (upstream[candidate.upstream], port[candidate.port]);
        let words = || matching.upstream.words(i).len().min(matching.port.words(j).len());
        if matching.both_free(i, j)
            && (candidate.similarity >= Similarity::ACROSS_FILES
                || words() >= MIN_DISTINCTIVE_WORDS)
        {
            matching.add_similar(i, j, candidate.similarity);
        }
    }
    grow_all(matching);
}

/// Pairs weakly similar sentences if they lie between the same two existing pairs, and few others lie there.
pub fn pair_loose(matching: &mut Matching<'_>) {
    let upstream = matching.upstream.document;
    let port = matching.port.document;
    let good_enough = |i: usize, j: usize, similarity: Similarity| {
        similarity >= Similarity::IN_A_GAP
            && upstream.sentence(i).container().medium == port.sentence(j).container().medium
    };
    let gaps = matching.gaps();
    gaps.iter().for_each(|gap| pair_gap(matching, gap, MAX_LOOSE_GAP, good_enough));
    if !gaps.is_empty() {
        grow_all(matching);
    }
}

/// Pairs the unpaired sentences of `gap` in order, for the highest total similarity, by dynamic programming.
/// Does nothing if the number of those sentences upstream, times their number in the port, exceeds `max_cells`.
fn pair_gap(
    matching: &mut Matching<'_>,
    gap: &Gap,
    max_cells: usize,
    good_enough: impl Fn(usize, usize, Similarity) -> bool,
) {
    // One point of similarity outweighs both bonuses, so they only break ties.
    const POINT_WEIGHT: u32 = 64;
    const SAME_KIND_BONUS: u32 = 32;
    const MAX_NEARNESS_BONUS: u32 = 16;

    let upstream = matching.upstream.list_free(gap.upstream.clone());
    let port = matching.port.list_free(gap.port.clone());
    if !(1..=max_cells).contains(&(upstream.len() * port.len())) {
        return;
    }
    let port_words: Vec<_> = port.iter().map(|&j| matching.port.words(j)).collect();
    let width = port.len() + 1;
    // Cell (row, column) describes the best pairing of `upstream[row..]` with `port[column..]`.
    let mut best = vec![Cell::default(); (upstream.len() + 1) * width];
    for (row, &i) in upstream.iter().enumerate().rev() {
        let score = matching.scorer(i);
        for (column, &j) in port.iter().enumerate().rev() {
            let cell = row * width + column;
            let (below, beside) = (best[cell + width], best[cell + 1]);
            best[cell] = if below.sum > beside.sum { below } else { beside };
            let similarity = score(port_words[column]);
            if good_enough(i, j, similarity) && matching.may_pair(i, j, similarity) {
                let (a, b) = (matching.upstream.sentence(i), matching.port.sentence(j));
                let tie_break = SAME_KIND_BONUS
                    * u32::from(a.role() == b.role() && a.container() == b.container())
                    + MAX_NEARNESS_BONUS.saturating_sub(row.abs_diff(column) as u32);
                let sum =
                    best[cell + width + 1].sum + POINT_WEIGHT * similarity.points() + tie_break;
                if sum >= best[cell].sum {
                    best[cell] = Cell { sum, first_pair: Some((row, column, similarity)) };
                }
            }
        }
    }
    let mut next = best[0].first_pair;
    while let Some((row, column, similarity)) = next {
        matching.add_similar(upstream[row], port[column], similarity);
        next = best[(row + 1) * width + column + 1].first_pair;
    }
}

/// A cell of the dynamic programming table in [`pair_gap`]: the best way to pair the sentences from one row (upstream)
/// and one column (port) onwards.
#[derive(Clone, Copy, Default)]
struct Cell {
    sum: u32,
    /// The row, the column and the similarity of the first pair that makes up `sum`.
    first_pair: Option<(usize, usize, Similarity)>,
}

/// Finds sentences that the port has split or merged.
/// If one side of a pair lacks some words and an unpaired neighbour has them, the neighbour joins the pair.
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

/// Tries to add one more part to a split sentence, and returns the new similarity on success.
/// `whole` is the unsplit sentence, and `parts` are its parts so far on `side`. The new part is an unpaired neighbour.
/// In every part, more than half of the words must match words of `whole` that the other parts do not match.
fn grow(
    side: &mut Side<'_>,
    parts: &mut Run,
    (other_side, whole): (&Side<'_>, Run),
) -> Option<Similarity> {
    if whole.range().len() > 1 || parts.range().len() >= MAX_PARTS {
        return None;
    }
    let (start, end) = (parts.start(), parts.end());
    let joins = |second: usize| may_join(side.sentence(second - 1), side.sentence(second));
    let after = (side.is_free(end) && joins(end)).then(|| (end, start..end + 1));
    let before =
        (side.is_free(start.wrapping_sub(1)) && joins(start)).then(|| (start - 1, start - 1..end));
    let (neighbour, grown, similarity) =
        after.into_iter().chain(before).find_map(|(neighbour, grown)| {
            let whole = Pattern::new(other_side.words(whole.start()));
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
