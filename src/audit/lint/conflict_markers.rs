//! Lines left from a merge.

use super::line_place;
use crate::File;
use crate::audit::{Finding, Kind};

/// Whether `text` may hold a marker, and so must be kept for this lint.
pub fn may_be_in(text: &str) -> bool {
    text.contains("<<<<<<<") || text.contains(">>>>>>>")
}

/// One finding per conflict. A row of `=` alone is a setext underline, so it never counts.
pub fn check(file: &File) -> Vec<Finding> {
    let text = file.text().filter(|text| may_be_in(text));
    let (mut findings, mut open) = (Vec::new(), false);
    for (line, number) in text.into_iter().flat_map(str::lines).zip(1..) {
        let is_marker = |marker| {
            line.strip_prefix(marker).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
        };
        let (opens, closes) = (is_marker("<<<<<<<"), is_marker(">>>>>>>"));
        if opens || closes && !open {
            let place = line_place(&file.path, number, line);
            findings.push(Finding::in_port(Kind::ConflictMarker, place, "left from a merge"));
        }
        open = opens || open && !closes;
    }
    findings
}
