//! Renumbers ordered lists after the merge has added or removed items.

use std::ops::Range;

use super::segments::Segments;

/// One item of an ordered list.
#[derive(Clone)]
struct NumberedItem {
    number: u32,
    /// The byte range of the number in the source.
    digits: Range<usize>,
    first_segment: usize,
}

type List = Vec<NumberedItem>;

/// Returns the edits that renumber the ordered lists of `merged`, in source order.
///
/// A list keeps its numbers if a list in `sources` is numbered the same way, such as `1. 1. 1.`, since the
/// author may have meant that.
pub fn renumbered(merged: &Segments<'_>, sources: &[&Segments<'_>]) -> Vec<(Range<usize>, String)> {
    let numbers = |list: &List| Vec::from_iter(list.iter().map(|step| step.number));
    let typed: foldhash::HashSet<_> =
        sources.iter().flat_map(|it| lists(it)).map(|it| numbers(&it)).collect();
    let is_uniform =
        |numbers: &[u32]| numbers.len() > 1 && numbers.iter().all(|it| *it == numbers[0]);
    let has_uniform = typed.iter().any(|it| is_uniform(it));
    let has_gaps = |it: &Vec<u32>| it.array_windows().any(|&[number, next]| number + 1 < next);
    let sparse: foldhash::HashSet<_> =
        typed.iter().filter(|it| has_gaps(it)).map(|it| &it[..2]).collect();
    let mut edits = Vec::new();
    for list in lists(merged) {
        let own = numbers(&list);
        let is_sparse =
            own.is_sorted_by(|a, b| a < b) && has_gaps(&own) && sparse.contains(&own[..2]);
        if typed.contains(&own) || has_uniform && is_uniform(&own) || is_sparse {
            continue;
        }
        let first = if typed.iter().any(|it| it[0] == own[0]) { own[0] } else { 1 };
        let wrong = list.into_iter().zip(first..).filter(|(step, right)| step.number != *right);
        for (NumberedItem { digits, first_segment: at, .. }, right) in wrong {
            // `10.` is wider than `9.`, so the blocks inside the item need more indentation.
            let right = right.to_string();
            let inside = merged.block(at).end..merged.with_descendants(at).end;
            let indent = " ".repeat(right.len().saturating_sub(digits.len()));
            let lines = inside.filter(|&at| merged.starts_block(at) && !indent.is_empty());
            let starts = lines.map(|at| {
                merged.span(at..at + 1).start
                    - merged.gap(at).head.trim_start_matches(['>', ' ']).len()
            });
            edits.extend(starts.map(|start| (start..start, indent.clone())));
            edits.push((digits, right));
        }
    }
    edits.sort_by_key(|edit| (edit.0.start, edit.0.end));
    edits
}

/// Updates the byte ranges `spans` to their positions after `edits` are applied to the text.
pub fn shift(spans: &mut [Range<usize>], edits: &[(Range<usize>, String)]) {
    let mut shifts = vec![0];
    for (range, text) in edits {
        shifts.push(shifts[shifts.len() - 1] + text.len() as isize - range.len() as isize);
    }
    let shifted = |at: usize| {
        at.saturating_add_signed(shifts[edits.partition_point(|edit| edit.0.end <= at)])
    };
    spans.iter_mut().for_each(|span| *span = shifted(span.start)..shifted(span.end));
}

fn lists(segments: &Segments<'_>) -> Vec<List> {
    // For each nesting depth, the items so far of the ordered list that has not ended yet.
    let mut open = Vec::<List>::new();
    let mut lists = Vec::new();
    for at in (0..segments.len()).filter(|&at| segments.starts_block(at)) {
        let Some(sentence) = segments.nearest_sentence(at) else { continue };
        let head = segments.gap(at).head;
        let depth = usize::from(sentence.depth());
        let digits = head.trim_matches(|c: char| !c.is_ascii_digit());
        let is_item = sentence.opens_item() && !sentence.is_unordered();
        let number = if is_item { digits.parse().ok() } else { None };
        let kept = depth
            - usize::from(
                sentence.opens_item() && number.is_none() && segments.sentence(at).is_some(),
            );
        lists.extend(open.drain(kept.min(open.len())..));
        if let Some(number) = number {
            open.resize(depth, List::new());
            let start = segments.span(at..at + 1).start
                - head.trim_start_matches(|c: char| !c.is_ascii_digit()).len();
            open[depth - 1].push(NumberedItem {
                number,
                digits: start..start + digits.len(),
                first_segment: at,
            });
        }
    }
    lists.into_iter().chain(open).filter(|list| !list.is_empty()).collect()
}
