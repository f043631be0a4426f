//! Finds a common subsequence of two sequences, in close to linear time.

use std::hash::Hash;
use std::ops::Range;

use foldhash::HashMap;
use imara_diff::{Algorithm, Diff, Token};

/// The most items of each sequence that are diffed at once, because Myers' diff takes quadratic time at worst.
const WINDOW: usize = 512;

/// How often one item occurs in each of the two sequences.
#[derive(Clone, Copy, Default)]
struct Occurrences {
    in_a: u32,
    in_b: u32,
    last_in_b: usize,
}

/// Finds a common subsequence of `a` and `b`. Returns each of its items as `(index in a, index in b)`, ascending.
pub fn common<T: Hash + Eq>(
    a: impl Iterator<Item = T>,
    b: impl Iterator<Item = T>,
) -> Vec<(usize, usize)> {
    let items = Vec::from_iter(a);
    let mut ids = HashMap::default();
    ids.reserve(items.len());
    // Give each item an id: the position of its first occurrence in `a`.
    let a = Vec::from_iter(items.iter().zip(0..).map(|(item, at)| *ids.entry(item).or_insert(at)));
    let mut next = 0;
    let id = |(at, item): (usize, T)| {
        // Usually this item of `b` equals the item of `a` after the previous match. Checking that first saves a lookup.
        if items.get(next) != Some(&item) {
            next = *ids.get(&item)? as usize;
        }
        next += 1;
        Some((at, a[next - 1]))
    };
    // Drop the items that only one sequence has: they can match nothing, and would only slow the diff.
    let mut shared = Vec::with_capacity(items.len());
    shared.extend(b.enumerate().filter_map(id));
    let b = shared;
    let mut counts = vec![Occurrences::default(); a.len()];
    for (position, &(_, id)) in b.iter().enumerate() {
        let count = &mut counts[id as usize];
        count.in_b += 1;
        count.last_in_b = position;
    }
    let mut a = Vec::from_iter(a.into_iter().enumerate());
    a.retain(|&(_, id)| counts[id as usize].in_b > 0);
    a.iter().for_each(|&(_, id)| counts[id as usize].in_a += 1);

    let mut matches = Vec::with_capacity(a.len().min(b.len()));
    let mut a_done = 0;
    let mut b_done = 0;
    if a.len().max(b.len()) > WINDOW {
        // Match the items that occur once on each side first, which cuts one long diff into short ones.
        let once = |(i, &(_, id)): (usize, &(usize, u32))| match counts[id as usize] {
            Occurrences { in_a: 1, in_b: 1, last_in_b } => Some((i, last_in_b)),
            _ => None,
        };
        let unique: Vec<_> = a.iter().enumerate().filter_map(once).collect();
        for anchor in heaviest_chain(&unique.iter().map(|&(_, j)| (j, 1)).collect::<Vec<_>>()) {
            let (i, j) = unique[anchor];
            diff(&a[a_done..i], &b[b_done..j], &mut matches);
            matches.push((a[i].0, b[j].0));
            a_done = i + 1;
            b_done = j + 1;
        }
    }
    diff(&a[a_done..], &b[b_done..], &mut matches);
    matches
}

/// Diffs two lists of `(position, id)` by id, and appends the positions of the matching items to `matches`.
/// Long lists are diffed `WINDOW` items at a time. Only the matches in the first half of each window are kept, because
/// later ones may be wrong without the items that follow the window.
fn diff(mut a: &[(usize, u32)], mut b: &[(usize, u32)], matches: &mut Vec<(usize, usize)>) {
    loop {
        let same = a.iter().zip(b).take_while(|(a, b)| a.1 == b.1).count();
        matches.extend(a.iter().zip(b).take(same).map(|(a, b)| (a.0, b.0)));
        (a, b) = (&a[same..], &b[same..]);
        if a.is_empty() || b.is_empty() {
            return;
        }
        let found = myers(&a[..a.len().min(WINDOW)], &b[..b.len().min(WINDOW)]);
        let half = |length: usize| if length > WINDOW { WINDOW / 2 } else { usize::MAX };
        let trusted = found.iter().take_while(|&&(i, j)| i < half(a.len()) && j < half(b.len()));
        let trusted = &found[..trusted.count().max(found.len().min(1))];
        matches.extend(trusted.iter().map(|&(i, j)| (a[i].0, b[j].0)));
        if a.len().max(b.len()) <= WINDOW {
            return;
        }
        (a, b) = match trusted.last() {
            Some(&(i, j)) => (&a[i + 1..], &b[j + 1..]),
            None if a.len() > b.len() => (&a[WINDOW / 2..], b),
            None => (a, &b[WINDOW / 2..]),
        };
    }
}

fn myers(a: &[(usize, u32)], b: &[(usize, u32)]) -> Vec<(usize, usize)> {
    // The diff allocates memory in proportion to the largest id, so renumber the ids from 0.
    let mut ids = HashMap::default();
    let mut token = |&(_, id): &(usize, u32)| {
        let next = Token(ids.len() as u32);
        *ids.entry(id).or_insert(next)
    };
    let before: Vec<_> = a.iter().map(&mut token).collect();
    let after: Vec<_> = b.iter().map(&mut token).collect();
    let mut diff = Diff::default();
    diff.compute_with(Algorithm::Myers, &before, &after, ids.len() as u32);
    let kept_before = (0..a.len()).filter(|&i| !diff.is_removed(i as u32));
    kept_before.zip((0..b.len()).filter(|&j| !diff.is_added(j as u32))).collect()
}

/// Returns the unmatched ranges before, between and after `matches`, in two sequences of these `lengths`.
pub fn between(
    matches: &[(usize, usize)],
    lengths: (usize, usize),
) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let starts = std::iter::once((0, 0)).chain(matches.iter().map(|&(i, j)| (i + 1, j + 1)));
    let ends = matches.iter().copied().chain([lengths]);
    let stretches = starts
        .zip(ends)
        .map(|((a_start, b_start), (a_end, b_end))| (a_start..a_end, b_start..b_end));
    stretches.filter(|(a, b)| !a.is_empty() || !b.is_empty())
}

/// Picks from `(position, weight)` items the subsequence with rising positions and the greatest total weight.
/// Returns the indices of the items in it.
pub fn heaviest_chain(items: &[(usize, usize)]) -> Vec<usize> {
    if items.is_sorted_by(|a, b| a.0 < b.0) {
        return (0..items.len()).collect();
    }
    // A Fenwick tree that gives, for each position, the heaviest rising subsequence that ends before it.
    let size = items.iter().map(|item| item.0 + 2).max().unwrap_or(0);
    let mut tree = vec![(0, None); size];
    let mut previous = Vec::with_capacity(items.len());
    let mut heaviest = (0, None);
    for (index, &(position, weight)) in items.iter().enumerate() {
        let below = std::iter::successors(Some(position), |&at| Some(at & at.checked_sub(1)?));
        let before = below.map(|at| tree[at]).max().unwrap_or_default();
        previous.push(before.1);
        let chain = (before.0 + weight, Some(index));
        let mut at = position + 1;
        while at < size {
            tree[at] = tree[at].max(chain);
            at += at & at.wrapping_neg();
        }
        heaviest = heaviest.max(chain);
    }
    let mut chain: Vec<_> = std::iter::successors(heaviest.1, |&index| previous[index]).collect();
    chain.reverse();
    chain
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn weight_beats_length() {
        assert_eq!(heaviest_chain(&[(3, 1), (4, 1), (0, 5), (9, 1)]), [2, 3]);
    }

    #[test]
    fn a_long_repetitive_sequence_keeps_all_but_its_edits() {
        let a: Vec<_> = (0..5000).map(|n| n * n % 7).collect();
        let b: Vec<_> =
            a.iter().enumerate().filter(|(n, _)| n % 100 != 3).map(|(_, x)| x).collect();
        assert_eq!(common(a.iter(), b.iter().copied()).len(), b.len());
    }

    proptest::proptest! {
        #![proptest_config(proptest::test_runner::Config { cases: 30, ..seeded() })]

        #[test]
        fn matches_are_equal_and_in_order(a in vec(0..400, 0..1500), b in vec(0..400, 0..1500)) {
            let matches = common(a.iter(), b.iter());
            assert!(matches.iter().all(|&(i, j)| a[i] == b[j]));
            assert!(matches.is_sorted_by(|x, y| x.0 < y.0 && x.1 < y.1));
        }
    }
}
