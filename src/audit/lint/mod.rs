//! Checks of the port alone. Their findings take reasons like any other.

mod conflict_markers;
mod forbid;
mod links;
mod require;
mod skills;

use std::sync::Arc;

use rayon::prelude::*;

pub use conflict_markers::may_be_in as reads_source;

use super::Finding;
use crate::Snapshot;
use crate::align::FilePair;
use crate::text::is_markdown;

pub fn run(snapshot: &Snapshot, files: &[FilePair<'_>]) -> Vec<Finding> {
    let lint = &snapshot.config.lint;
    let originals = forbid::originals(snapshot);
    let links = lint.links.then(|| links::Links::new(snapshot));
    let of_file = |file: &FilePair<'_>| {
        let mut findings = Vec::new();
        if let Some(port) = file.port {
            findings.extend(forbid::check(port, &snapshot.config.forbid, &originals));
            findings.extend(skills::unsupported_fields(port, &lint.unsupported_fields));
            findings.extend(links.iter().flat_map(|links| links.check(port, file)));
            if lint.conflict_markers {
                findings.extend(conflict_markers::check(port));
            }
        }
        findings
    };
    let mut findings: Vec<_> = files.par_iter().flat_map_iter(of_file).collect();
    if lint.skills {
        findings.extend(skills::check(&snapshot.port));
    }
    findings.extend(require::check(snapshot));
    findings
}

/// The files whose content the lints will ask for, besides the compared ones.
pub fn files_to_read(snapshot: &Snapshot) -> Vec<Arc<str>> {
    let mut paths = require::files_with_text(snapshot);
    let is_unread = |path: &Arc<str>| is_markdown(path) && snapshot.listing.file(path).is_none();
    if snapshot.config.lint.links && snapshot.listing.paths().any(is_unread) {
        paths.par_extend(
            snapshot.port.par_iter().flat_map_iter(links::anchor_targets).filter(is_unread),
        );
    }
    paths
}

/// A place that is a line of text, in a file that may not be Markdown.
fn line_place(path: &Arc<str>, line: usize, text: &str) -> super::Place {
    /// A minified file is one line.
    const SHOWN: usize = 400;
    let text = text.trim();
    super::Place::new(path, line, &text[..text.floor_char_boundary(SHOWN)])
}
