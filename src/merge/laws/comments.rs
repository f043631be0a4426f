//! Checks that a merge does not comment out, or uncomment, a line that the port added.
//!
//! This covers comments and strings that span lines in code and in templates, such as `/* */`. The Markdown parser does
//! not know them, so they are found by heuristics that fit most languages.

use std::ops::Range;

use super::violation::{Text, Violation};
use crate::merge::cause::Cause;
use crate::model::whole_lines;

/// The marks that open and close a comment or a string of several lines.
const MARKS: [[&str; 2]; 5] =
    [["/*", "*/"], ["{#", "#}"], ["<!--", "-->"], ["\"\"\"", "\"\"\""], ["'''", "'''"]];

/// Some text of the port's own, with its byte offsets in the port and in the merged text.
pub struct OwnText<'a> {
    pub text: &'a str,
    pub in_port: usize,
    pub in_result: usize,
}

/// Returns a violation for each of `own` that is inside a comment or a string in only one of `port` and `result`.
pub fn check<'a>(
    port: &str,
    result: &str,
    own: impl Iterator<Item = OwnText<'a>>,
) -> Vec<Violation> {
    let [in_port, in_result] = [port, result].map(comments);
    let around = |all: &[Range<usize>], at: usize| {
        let next = all.get(all.partition_point(|it| it.end <= at))?;
        next.contains(&at).then_some([next.start, next.end])
    };
    let violations = own.filter_map(|own| {
        let (text, marks) = match (around(&in_port, own.in_port), around(&in_result, own.in_result))
        {
            (Some(marks), None) => (Text::Port, marks),
            (None, Some(marks)) => (Text::Result, marks),
            _ => return None,
        };
        let culprits = marks.map(|at| (text, at)).into();
        Some(Violation { culprits, ..Violation::at(Cause::OtherParent, own.text, own.in_result) })
    });
    violations.collect()
}

/// Returns the bytes of each comment or string that spans lines, from its opening mark up to its closing mark.
fn comments(text: &str) -> Vec<Range<usize>> {
    let mut all = Vec::new();
    // The offset of the opening mark that is not yet closed, and the mark that will close it.
    let mut open = None::<(usize, &str)>;
    let mut start = 0;
    for line in whole_lines(text) {
        match open {
            None => open = opening(line).map(|(at, closing)| (start + at, closing)),
            Some((opened, closing)) => {
                let is_here_document = closing.starts_with(char::is_alphabetic);
                let found =
                    line.find(closing).filter(|_| !is_here_document || line.trim() == closing);
                if let Some(closed) = found.map(|at| start + at) {
                    all.push(opened..closed);
                    open = None;
                }
            }
        }
        start += line.len();
    }
    all
}

/// If `line` opens a comment or a string and leaves it open, returns the offset of the mark and what closes it.
fn opening(line: &str) -> Option<(usize, &str)> {
    let by_mark = MARKS.iter().find_map(|[opening, closing]| {
        let (before, after) = line.split_once(opening)?;
        // The mark must start its line or a value. Otherwise it is probably a part of something else, as in `src/*`.
        let lead = before.trim_end_matches(['f', 'r', '{', ' ', '\t']);
        let is_first = lead.is_empty() || lead.ends_with(['=', '(', ';']);
        // In `{#anchor}`, no space follows the mark.
        let is_apart = opening == closing
            || after.trim_start_matches(['*', '-', '!']).starts_with(char::is_whitespace);
        (is_first && is_apart && !after.contains(closing)).then_some((before.len(), *closing))
    });
    by_mark.or_else(|| {
        // A shell's here document, as in `cat <<'EOF'`.
        let (before, after) = line.split_once("<<")?;
        let word = after.trim_start_matches(['-', ' ', '\'', '"']);
        let word = word.split(|c: char| !c.is_ascii_uppercase() && c != '_').next()?;
        (word.len() > 1).then_some((before.len(), word))
    })
}
