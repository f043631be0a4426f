//! Differences between texts that are compared by line.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

use crate::model::whole_lines;

/// How many unchanged lines a unified diff shows on each side of an edit.
const CONTEXT: usize = 3;

/// The histogram algorithm gives the clearest diffs of code, but takes O(lines × hunks) time.
/// A text with more lines than this gets Myers' algorithm, which limits its own cost.
const MAX_HISTOGRAM_LINES: usize = 5000;

/// Returns the edits from `old` to `new`. Each is a range of old lines, and the range of new lines that replaces it.
pub fn hunks(old: &str, new: &str) -> Vec<(Range<usize>, Range<usize>)> {
    let input = InternedInput::new(old, new);
    let is_long = input.before.len().max(input.after.len()) > MAX_HISTOGRAM_LINES;
    let algorithm = if is_long { Algorithm::Myers } else { Algorithm::Histogram };
    let mut diff = Diff::compute(algorithm, &input);
    diff.postprocess_lines(&input);
    let widen = |lines: Range<u32>| lines.start as usize..lines.end as usize;
    diff.hunks().map(|hunk| (widen(hunk.before), widen(hunk.after))).collect()
}

/// Returns the hunks of a unified diff from `old` to `new`, in the form that `git apply` reads.
pub fn unified(old: &str, new: &str) -> String {
    let hunks = hunks(old, new);
    let mut text = String::new();
    let [old, new] = [old, new].map(|text| Vec::from_iter(whole_lines(text)));
    for group in hunks.chunk_by(|(earlier, _), (later, _)| later.start - earlier.end <= 2 * CONTEXT)
    {
        let (first_old, first_new) = &group[0];
        let (last_old, last_new) = &group[group.len() - 1];
        let before = first_old.start.min(CONTEXT);
        let after = (old.len() - last_old.end).min(CONTEXT);
        let [from, to] =
            [first_old.start..last_old.end, first_new.start..last_new.end].map(|lines| {
                let count = before + lines.len() + after;
                format!("{},{count}", lines.start - before + count.min(1))
            });
        text += &format!("@@ -{from} +{to} @@\n");
        let mut push = |sign: &str, lines: &[&str]| {
            for line in lines {
                text.extend([sign, line]);
                text.extend((!line.ends_with('\n')).then_some("\n\\ No newline at end of file\n"));
            }
        };
        let mut done = first_old.start - before;
        for (removed, added) in group {
            push(" ", &old[done..removed.start]);
            push("-", &old[removed.clone()]);
            push("+", &new[added.clone()]);
            done = removed.end;
        }
        push(" ", &old[done..done + after]);
    }
    text
}
