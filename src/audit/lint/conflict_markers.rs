//! Lines left from a merge.

use crate::audit::finding::{Finding, Location};
use crate::model::{File, Kind};

/// One finding per conflict. A row of `=` alone is a setext underline, so it never counts.
pub fn check(file: &File, text: &str) -> Vec<Finding> {
    if !text.contains("<<<<<<<") && !text.contains(">>>>>>>") {
        return Vec::new();
    }
    let (mut findings, mut open) = (Vec::new(), false);
    for (line, number) in text.lines().zip(1..) {
        let is_marker = |marker| {
            line.strip_prefix(marker).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
        };
        let (opens, closes) = (is_marker("<<<<<<<"), is_marker(">>>>>>>"));
        if opens || closes && !open {
            let place = Location::of_line(&file.path, number, line);
            findings.push(Finding::in_port(Kind::ConflictMarker, place, "left from a merge"));
        }
        open = opens || open && !closes;
    }
    findings
}
