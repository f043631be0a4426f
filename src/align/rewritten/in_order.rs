//! The best way to pair the items of two lists without changing their order.

/// Short lists are compared in full, up to about so many pairs.
const MOST_PAIRS: usize = 2048;

/// In longer ones, an item is compared with so many on each side of where it is expected.
const REACH: usize = 8;

/// The pairs of positions whose `score` is highest in sum, ascending, and that sum. No pair scores
/// zero or less.
pub fn best(
    (rows, columns): (usize, usize),
    score: impl Fn(usize, usize) -> i32,
) -> (Vec<(usize, usize)>, i32) {
    if rows == 0 || columns == 0 {
        return (Vec::new(), 0);
    }
    let reach = (MOST_PAIRS / rows).max(REACH);
    let mut candidates = Vec::new();
    for row in 0..rows {
        let first = (row * columns / rows).saturating_sub(reach);
        let end = columns.min((row + 1) * columns / rows + reach);
        // Descending, so that a rising chain takes at most one of each row.
        let scored = (first..end).rev().map(|column| (row, column, score(row, column)));
        candidates.extend(scored.filter(|candidate| candidate.2 > 0));
    }
    // Of two that fit as well, the one at the same position wins.
    let weight = |&(row, column, score): &(usize, usize, i32)| {
        2 * score as usize + usize::from(row == column)
    };
    let weighted = Vec::from_iter(candidates.iter().map(|it| (it.1, weight(it))));
    let chain = crate::align::sequence::heaviest_chain(&weighted);
    let chosen = || chain.iter().map(|&nth| candidates[nth]);
    (chosen().map(|it| (it.0, it.1)).collect(), chosen().map(|it| it.2).sum())
}
