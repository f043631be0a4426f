//! Numbers the steps of a list again, once some have come or gone.

use std::ops::Range;

use super::pieces::Pieces;

/// The number of each step of one list, and where it is typed.
type List = Vec<(u32, Range<usize>)>;

/// The numbers to write in `merged`, ascending. A list that is numbered as one in `sources` stays,
/// since its author may have meant it so.
pub fn renumbered(merged: &Pieces<'_>, sources: &[&Pieces<'_>]) -> Vec<(Range<usize>, String)> {
    let numbers = |list: &List| Vec::from_iter(list.iter().map(|step| step.0));
    let typed: foldhash::HashSet<_> =
        sources.iter().flat_map(|it| lists(it)).map(|it| numbers(&it)).collect();
    let is_uniform =
        |numbers: &[u32]| numbers.len() > 1 && numbers.iter().all(|it| *it == numbers[0]);
    let has_uniform = typed.iter().any(|it| is_uniform(it));
    let mut edits = Vec::new();
    for list in lists(merged) {
        let own = numbers(&list);
        if typed.contains(&own) || has_uniform && is_uniform(&own) {
            continue;
        }
        let first = if typed.iter().any(|it| it[0] == own[0]) { own[0] } else { 1 };
        let wrong = list.into_iter().zip(first..).filter(|(step, right)| step.0 != *right);
        edits.extend(wrong.map(|(step, right)| (step.1, right.to_string())));
    }
    edits.sort_by_key(|edit| edit.0.start);
    edits
}

fn lists(pieces: &Pieces<'_>) -> Vec<List> {
    // The list that is open at each depth.
    let (mut open, mut lists) = (Vec::<List>::new(), Vec::new());
    for at in (0..pieces.len()).filter(|&at| pieces.starts_block(at)) {
        let Some(sentence) = pieces.subject(at) else { continue };
        let (head, depth) = (pieces.gap(at).head, usize::from(sentence.depth()));
        let digits = head.trim_matches(|c: char| !c.is_ascii_digit());
        let number = digits.parse().ok().filter(|_| sentence.opens_item() && !sentence.floats());
        let kept = depth
            - usize::from(
                sentence.opens_item() && number.is_none() && pieces.sentence(at).is_some(),
            );
        lists.extend(open.drain(kept.min(open.len())..));
        if let Some(number) = number {
            open.resize(depth, List::new());
            let start = pieces.span(at..at + 1).start
                - head.trim_start_matches(|c: char| !c.is_ascii_digit()).len();
            open[depth - 1].push((number, start..start + digits.len()));
        }
    }
    lists.into_iter().chain(open).filter(|list| !list.is_empty()).collect()
}
