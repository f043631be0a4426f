//! `diff`: every difference, word by word, with its reason.

use rayon::prelude::*;

use super::entry::entry;
use super::terminal::{FAINT, STRONG, marked, painted};
use crate::audit::compare::Renamed;
use crate::audit::{Audit, Finding};
use crate::formats::config::Maps;
use crate::model::path::{self, Glob};
use crate::model::visible::show;

/// Which differences to show.
#[derive(Debug)]
pub struct Filter<'a> {
    /// Only those in these files, of either side, unless empty.
    pub files: Vec<Glob>,
    /// Only those that fail the run.
    pub unexplained: bool,
    /// A glob may leave out the folders that these name.
    pub maps: &'a Maps,
}

impl Filter<'_> {
    /// Whether it lets through a difference in any of these files.
    pub fn covers<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> bool {
        // Typed paths keep their `./`, and globs do not.
        let matches = |path| {
            let spellings = [&path::tidy(path), self.maps.within_port(path)];
            self.files.iter().any(|glob| spellings.iter().any(|path| glob.matches(path)))
        };
        self.files.is_empty() || paths.into_iter().any(matches)
    }
}

/// The differences, by file and line.
pub fn render(audit: &Audit, filter: &Filter<'_>) -> String {
    let shows = |finding: &&Finding| {
        let upstream = finding.upstream.as_ref().map(|place| &*place.path);
        (finding.is_open() || !filter.unexplained)
            && filter.covers(upstream.into_iter().chain([&*finding.file]))
    };
    let findings = audit
        .findings
        .par_iter()
        .filter(shows)
        .map(|finding| (&finding.file, finding.line, entry(finding, false)));
    let renamed = audit.renamed.par_iter().filter(|pair| {
        !filter.unexplained && filter.covers([&*pair.upstream.path, &pair.port.path])
    });
    let mut entries: Vec<_> = findings
        .chain(renamed.map(|pair| (&pair.port.path, pair.port.line, renamed_entry(pair, audit))))
        .collect();
    entries.sort_by_key(|&(path, line, _)| (path, line));
    let files = entries
        .chunk_by(|a, b| a.0 == b.0)
        .map(|file| file.iter().map(|entry| &*entry.2).collect::<String>());
    files.collect::<Vec<_>>().join("\n")
}

fn renamed_entry(pair: &Renamed, audit: &Audit) -> String {
    let place = painted(STRONG, format_args!("{}:{}", show(&pair.port.path), pair.port.line));
    let mut reasons: Vec<_> =
        pair.rules.iter().map(|&rule| show(&audit.renames[rule].rule.reason)).collect();
    reasons.dedup();
    let (kind, label) = (painted(FAINT, "renamed"), painted(FAINT, "rule:"));
    format!(
        "{kind} {place}\n  ~ {}\n  {label} {}\n",
        marked(&pair.upstream.text, &pair.port.text, false),
        reasons.join(" ")
    )
}
