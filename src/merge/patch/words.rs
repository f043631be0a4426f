//! Changes only the words that upstream changed, so that the port's wrapping and markup stay.

use std::ops::Range;

use foldhash::HashMap;

use super::hunk::{Hunk, Splice};
use super::layout::Layouts;
use super::renames::in_source;
use crate::align::sequence;
use crate::merge::versions::Merge;
use crate::text::words;

fn common((a, x): (&str, &[Range<usize>]), (b, y): (&str, &[Range<usize>])) -> Vec<(usize, usize)> {
    sequence::common(x.iter().map(|at| &a[at.clone()]), y.iter().map(|at| &b[at.clone()]))
}

/// A three-way merge of the sources of a changed sentence, by words and signs.
pub fn merged(
    old: &Range<usize>,
    hunk: &Hunk,
    merge: &Merge<'_>,
    layouts: &Layouts<'_>,
) -> Option<Vec<Splice>> {
    let base = in_source(&merge.renames, &layouts.old.source[layouts.old.span(old)]);
    let theirs = in_source(&merge.renames, &layouts.new.source[layouts.new.span(&hunk.new)]);
    let span = layouts.port.span(&hunk.port);
    let ours = &layouts.port.source[span.clone()];
    let [in_base, in_theirs, in_ours] =
        [&base, &theirs, ours].map(|text| words::tokens(text, char::is_whitespace));

    // Where each edge of a token of the base is in the port.
    let (mut starts, mut ends) = (HashMap::default(), HashMap::default());
    for (i, j) in common((&base, &in_base), (ours, &in_ours)) {
        starts.insert(in_base[i].start, span.start + in_ours[j].start);
        ends.insert(in_base[i].end, span.start + in_ours[j].end);
    }
    let kept = common((&base, &in_base), (&theirs, &in_theirs));
    let splice = |(x, y): (Range<usize>, Range<usize>)| {
        let between = |tokens: &[Range<usize>], gap: Range<usize>, length: usize| {
            gap.start.checked_sub(1).map_or(0, |before| tokens[before].end)
                ..tokens.get(gap.end).map_or(length, |after| after.start)
        };
        let (mut from, mut to) =
            (between(&in_base, x, base.len()), between(&in_theirs, y, theirs.len()));
        let space = |text: &str| text.len() - text.trim_start().len();
        if let (a @ 1.., b @ 1..) = (space(&base[from.clone()]), space(&theirs[to.clone()])) {
            (from.start, to.start) = (from.start + a, to.start + b);
        }
        let space = |text: &str| text.len() - text.trim_end().len();
        if let (a @ 1.., b @ 1..) = (space(&base[from.clone()]), space(&theirs[to.clone()])) {
            (from.end, to.end) = (from.end - a, to.end - b);
        }
        let start = *starts.get(&from.start).or(ends.get(&from.start))?;
        let end =
            if from.is_empty() { start } else { *ends.get(&from.end).or(starts.get(&from.end))? };
        (start <= end).then(|| Splice { range: start..end, text: theirs[to].to_owned() })
    };
    sequence::between(&kept, (in_base.len(), in_theirs.len())).map(splice).collect()
}
