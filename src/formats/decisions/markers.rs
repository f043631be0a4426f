//! A decisions file that a merge has left with conflict markers.

use foldhash::HashMap;

use crate::model::whole_lines;

// The three parts of a conflict, in the order in which git writes them.
const OURS: usize = 0;
const BASE: usize = 1;
const THEIRS: usize = 2;

/// If `line` is a git conflict marker, its character: `<`, `|`, `=` or `>`. A marker has seven or more of them.
fn marker(line: &str) -> Option<char> {
    let sign = line.chars().next().filter(|sign| "<|=>".contains(*sign))?;
    let label = line.trim_end().trim_start_matches(sign);
    let is_long = line.trim_end().len() - label.len() >= 7;
    (is_long && (label.is_empty() || sign != '=' && label.starts_with(' '))).then_some(sign)
}

/// The line of the first marker. A row of `=` alone may underline a title, so it does not count.
pub fn first(text: &str) -> Option<usize> {
    whole_lines(text).position(|line| matches!(marker(line), Some('<' | '>'))).map(|nth| nth + 1)
}

/// Resolves each git conflict in `text` by keeping the rows of both sides. A row that both have is kept once.
/// If the conflict also shows the base (diff3 style), a row that either side removed is dropped.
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

/// The merged rows of one conflict. Copies are counted, because a finding that occurs twice needs two equal rows.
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
