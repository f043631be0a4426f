//! Verdicts, the ledger and lints: one [`Audit`], which every format renders.

mod counts;
mod differences;
mod file_map;
mod finding;
mod id;
mod ledger;
pub(crate) mod lint;
mod moves;
mod pinned;
mod reach;
pub(crate) mod refs;
mod reopen;
mod resplit;
mod row_digest;
mod rules;
mod verdict;
mod vocabulary;

use rayon::prelude::*;

pub use counts::{Counts, Percent, Summary};
pub use file_map::FileEntry;
pub use finding::{Finding, Place, Reopened};
pub use id::Id;
pub(crate) use id::Ids;
pub(crate) use row_digest::{row_digest, whole_file_cells};
pub use rules::{ExcludeUse, RenameUse, Renamed, WaiverUse};
pub(crate) use vocabulary::vocabulary;
pub use vocabulary::{Disposition, Flag, Kind, Status, Verdict};

use crate::align::{FilePair, align};
use crate::config::Gate;
use crate::{Error, Result, Snapshot};

/// How much of upstream a port carries, what differs, and why.
#[derive(Debug)]
pub struct Audit {
    /// The totals.
    pub summary: Summary,
    /// What makes the run fail.
    pub gate: Gate,
    /// Every upstream file, sorted, then the files that only the port has.
    pub files: Vec<FileEntry>,
    /// Sorted by file and line.
    pub findings: Vec<Finding>,
    /// The differences that are not findings, because renames explain them.
    pub renamed: Vec<Renamed>,
    /// What each rename explains.
    pub renames: Vec<RenameUse>,
    /// What each waiver lets pass.
    pub waivers: Vec<WaiverUse>,
    /// What each exclusion keeps out.
    pub exclusions: Vec<ExcludeUse>,
    /// The files and folders that a `.gitignore` keeps out.
    pub ignored: Vec<String>,
    /// The upstream folders of a workspace that no lock vouches for.
    pub unpinned: Vec<String>,
}

/// Why a run fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    /// This many findings have no reason.
    Unexplained(usize),
    /// Less is carried than this floor.
    UnderFloor(Percent),
    /// There is more backlog than this ceiling.
    OverBacklog(usize),
}

impl Audit {
    /// Aligns the two trees of `snapshot`, and audits them.
    ///
    /// # Errors
    /// When upstream has no sentences: nothing to carry is never 100%.
    pub fn new(snapshot: &Snapshot) -> Result<Self> {
        Self::of_aligned(snapshot, &snapshot.align())
    }

    /// Audits trees that [`Snapshot::align`] has aligned.
    ///
    /// # Errors
    /// When upstream has no sentences.
    pub fn of_aligned(snapshot: &Snapshot, files: &[FilePair<'_>]) -> Result<Self> {
        let compare = |file| {
            let found = differences::of(file, files, &snapshot.config.rename);
            (FileEntry::compared(file, &found, snapshot), found)
        };
        let (mut entries, found): (Vec<_>, Vec<_>) = files.par_iter().map(compare).unzip();
        let mut renamed = Vec::new();
        let mut findings = Vec::with_capacity(found.iter().map(|found| found.findings.len()).sum());
        for found in found {
            findings.extend(found.findings);
            renamed.extend(found.renamed);
        }
        let renames = rules::renames(snapshot, &renamed, files);
        findings.extend(lint::run(snapshot, files));
        findings.extend(pinned::modified(snapshot));
        findings.extend(rules::stale_renames(&renames, snapshot));
        sort(&mut findings);
        let stale = ledger::bind(&mut findings, files, snapshot);
        if !stale.is_empty() {
            findings.extend(stale);
            sort(&mut findings);
        }
        let mut ids = Ids::with_capacity(findings.len());
        for finding in &mut findings {
            let [upstream, port] = finding.cells();
            finding.id = ids.next(&[&finding.file, finding.kind.family().name(), upstream, port]);
        }

        let mut sentences = Counts::default();
        entries.iter().for_each(|entry| sentences += entry.sentences);
        if sentences.upstream() == 0 {
            return Err(no_sentences(snapshot));
        }
        entries.par_iter_mut().for_each(|entry| entry.note_findings(&findings));
        entries.extend(snapshot.excluded.iter().map(|file| FileEntry::excluded(file, snapshot)));
        entries.sort_by(|a, b| {
            (a.upstream.is_none(), &a.upstream).cmp(&(b.upstream.is_none(), &b.upstream))
        });
        let exclusions = rules::exclusions(snapshot);
        Ok(Self {
            summary: Summary::new(
                sentences,
                exclusions.iter().map(|used| used.sentences).sum(),
                &findings,
            ),
            gate: snapshot.config.gate.clone(),
            files: entries,
            renamed,
            renames,
            waivers: rules::waivers(snapshot, &findings),
            exclusions,
            ignored: snapshot.ignored.clone(),
            unpinned: pinned::unpinned(snapshot),
            findings,
        })
    }

    /// Every reason for which the run fails.
    pub fn failures(&self) -> Vec<Failure> {
        let Summary { sentences, unexplained, backlog, .. } = self.summary;
        let failures = [
            (unexplained > 0).then_some(Failure::Unexplained(unexplained)),
            self.gate.floor.filter(|&floor| sentences.percent() < floor).map(Failure::UnderFloor),
            self.gate.max_backlog.filter(|&ceiling| backlog > ceiling).map(Failure::OverBacklog),
        ];
        failures.into_iter().flatten().collect()
    }

    /// Whether the gate is green.
    pub fn passed(&self) -> bool {
        self.failures().is_empty()
    }

    /// The compared files with any drift, most first.
    pub fn most_drifted(&self) -> Vec<&FileEntry> {
        let mut files: Vec<_> =
            self.files.iter().filter(|file| file.sentences.drift() > 0).collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.sentences.drift()));
        files
    }
}

impl Snapshot {
    /// Pairs its files, then their sentences.
    pub fn align(&self) -> Vec<FilePair<'_>> {
        align(&self.upstream, &self.port, &self.config.map, &self.config.rename)
    }
}

/// Within a file: findings about the file first, then by line, and what is missing after the line
/// that it would follow.
fn order(finding: &Finding) -> (bool, usize, bool, Kind) {
    (
        !finding.kind.is_about_file(),
        finding.line,
        finding.kind == Kind::Dropped,
        finding.kind.family(),
    )
}

/// By a cached key, since findings are large and each then moves once.
fn sort(findings: &mut [Finding]) {
    findings.par_sort_by_cached_key(|finding| (finding.file.clone(), order(finding)));
}

fn no_sentences(snapshot: &Snapshot) -> Error {
    let folders: Vec<_> = snapshot.config.map.0.iter().map(|map| &*map.upstream).collect();
    let cause = match (snapshot.excluded.is_empty(), snapshot.ignored.is_empty()) {
        (false, _) => "that an [[exclude]] leaves in",
        (_, false) => "that a .gitignore leaves in",
        _ => "(.md, .markdown, .mdx, .mdc)",
    };
    Error::in_file(
        &folders.join(", "),
        format!("upstream has no sentences in any Markdown file {cause}"),
    )
}
