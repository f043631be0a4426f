//! Finds the best way to pair the items of two lists without changing their order.

/// Every item of one list is compared with every item of the other if that takes about this many comparisons or fewer.
const MAX_COMPARISONS: usize = 2048;

/// In long lists, an item is compared only with items at about the same position in the other list.
/// The search reaches at least this many items in each direction.
const MIN_REACH: usize = 8;

/// Pairs the items of two lists, of lengths `rows` and `columns`, in order and for the highest total `score`.
/// Returns the pairs of indices and that total. Only pairs that score above zero are used.
pub fn best(
    (rows, columns): (usize, usize),
    score: impl Fn(usize, usize) -> i32,
) -> (Vec<(usize, usize)>, i32) {
    if rows == 0 || columns == 0 {
        return (Vec::new(), 0);
    }
    let reach = (MAX_COMPARISONS / rows).max(MIN_REACH);
    let mut candidates = Vec::new();
    for row in 0..rows {
        let first = (row * columns / rows).saturating_sub(reach);
        let end = columns.min((row + 1) * columns / rows + reach);
        // List each row's columns in descending order. The search below picks rising columns, so no row is used twice.
        let scored = (first..end).rev().map(|column| (row, column, score(row, column)));
        candidates.extend(scored.filter(|&(_, _, score)| score > 0));
    }
    // If scores are equal, prefer to pair two items that have the same index in their lists.
    let weight = |&(row, column, score): &(usize, usize, i32)| {
        2 * score as usize + usize::from(row == column)
    };
    let weighted =
        Vec::from_iter(candidates.iter().map(|it @ (_, column, _)| (*column, weight(it))));
    let chain = crate::align::sequence::heaviest_chain(&weighted);
    let chosen = || chain.iter().map(|&nth| candidates[nth]);
    let pairs = chosen().map(|(row, column, _)| (row, column)).collect();
    let total = chosen().map(|(_, _, score)| score).sum();
    (pairs, total)
}
