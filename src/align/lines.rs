//! Differences between texts that are compared by line.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

use crate::model::whole_lines;

/// How many lines stand around each edit of a unified diff.
const CONTEXT: usize = 3;

/// Which lines of `old` give way to which of `new`.
pub fn hunks(old: &str, new: &str) -> Vec<(Range<usize>, Range<usize>)> {
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let widen = |lines: Range<u32>| lines.start as usize..lines.end as usize;
    diff.hunks().map(|hunk| (widen(hunk.before), widen(hunk.after))).collect()
}

/// The hunks of a unified diff, as `git apply` reads them.
pub fn unified(old: &str, new: &str) -> String {
    let (hunks, mut text) = (hunks(old, new), String::new());
    let [old, new] = [old, new].map(|text| Vec::from_iter(whole_lines(text)));
    for group in hunks.chunk_by(|a, b| b.0.start - a.0.end <= 2 * CONTEXT) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let (before, after) = (first.0.start.min(CONTEXT), (old.len() - last.0.end).min(CONTEXT));
        let [from, to] = [first.0.start..last.0.end, first.1.start..last.1.end].map(|lines| {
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
        let mut done = first.0.start - before;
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
