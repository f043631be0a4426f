//! Finds and resolves the conflict markers that a git merge has left in the decisions file.

use foldhash::HashMap;

use crate::model::whole_lines;

// The three parts of a git merge conflict, in the order in which git writes them.
const OURS: usize = 0;
const BASE: usize = 1;
const THEIRS: usize = 2;

/// If `line` is a git conflict marker, returns its character: `<`, `|`, `=` or `>`. A marker repeats that character
/// seven times or more.
fn marker(line: &str) -> Option<char> {
    let sign = line.chars().next().filter(|sign| "<|=>".contains(*sign))?;
    let label = line.trim_end().trim_start_matches(sign);
    let is_long = line.trim_end().len() - label.len() >= 7;
    (is_long && (label.is_empty() || sign != '=' && label.starts_with(' '))).then_some(sign)
}

/// Returns the line number of the first `<<<<<<<` or `>>>>>>>` conflict marker in `text`. A `=======` line does not
/// count, since it may underline a title.
pub fn first(text: &str) -> Option<usize> {
    whole_lines(text).position(|line| matches!(marker(line), Some('<' | '>'))).map(|nth| nth + 1)
}

/// Resolves each git conflict in `text` by keeping the rows of both sides. A row that both sides have is kept once. If
/// the conflict also shows the common ancestor (diff3 style), a row that either side removed is dropped.
pub fn both_sides(text: &str) -> String {
    let mut merged = String::new();
    let mut side = None;
    let mut sides: [Vec<&str>; 3] = Default::default();
    for line in whole_lines(text).chain([">>>>>>>"]) {
        match (marker(line), side) {
            (Some('<'), _) => side = Some(OURS),
            (Some('|'), Some(_)) => side = Some(BASE),
            (Some('='), Some(_)) => side = Some(THEIRS),
            (Some('>'), _) => {
                merged.extend(rows_to_keep(&std::mem::take(&mut sides)));
                side = None;
            }
            (_, Some(side)) => sides[side].push(line),
            (_, None) => merged += line,
        }
    }
    merged
}

/// Returns the rows to keep from one git conflict. `sides` holds our lines, the common ancestor's, and theirs.
/// Duplicates matter: a finding that occurs twice needs two equal rows.
fn rows_to_keep<'a>(sides: &[Vec<&'a str>; 3]) -> Vec<&'a str> {
    let mut counts = HashMap::<_, [usize; 3]>::default();
    for (side, lines) in sides.iter().enumerate() {
        lines.iter().for_each(|line| counts.entry(line.trim_end()).or_default()[side] += 1);
    }
    let kept = |[ours, base, theirs]: [usize; 3]| {
        if ours.min(theirs) < base { ours.min(theirs) } else { ours.max(theirs) }
    };
    let mut left: HashMap<_, _> =
        counts.into_iter().map(|(line, counts)| (line, kept(counts))).collect();
    let is_kept = |line: &&'a str| {
        let left = left.entry(line.trim_end()).or_default();
        std::mem::replace(left, left.saturating_sub(1)) > 0
    };
    sides[OURS].iter().chain(&sides[THEIRS]).copied().filter(is_kept).collect()
}
