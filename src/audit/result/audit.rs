//! The result of a run.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::audit::findings::position::Section;

use super::counts::Summary;
use super::file_map::FileEntry;
use crate::align::{FilePair, Links};
use crate::audit::compare::Renamed;
use crate::audit::findings::finding::Finding;
use crate::audit::run::memory::Memory;
use crate::audit::run::rules::{ExcludeUse, RenameUse, WaiverUse};
use crate::audit::snapshot::Ignored;
use crate::formats::config::Gate;
use crate::model::{File, Percent};

/// How much of upstream a port carries, what differs, and why.
///
/// ```no_run
/// use pstack_parity::{Audit, Workspace};
///
/// let audit = Audit::new(&Workspace::find(&std::env::current_dir()?)?.load()?)?;
/// for finding in audit.findings.iter().filter(|finding| finding.is_open()) {
///     println!("{} {}:{}", finding.kind, finding.file, finding.line);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Audit {
    /// The total counts of sentences and findings, over all files.
    pub summary: Summary,
    /// The config's settings for when the run fails, such as the lowest carried share that passes.
    pub(crate) gate: Gate,
    /// Every upstream file, sorted, then the files that only the port has.
    pub files: Vec<FileEntry>,
    /// All findings, with or without a reason, sorted by file and line.
    pub findings: Vec<Finding>,
    /// The differences that are not findings, because renames explain them.
    pub(crate) renamed: Vec<Renamed>,
    /// Each `[[rename]]` rule, with the number of sentences that it explains.
    pub(crate) renames: Vec<RenameUse>,
    /// Each waiver, with the number of findings that it covers.
    pub(crate) waivers: Vec<WaiverUse>,
    /// Each `[[exclude]]` rule, with the files that it keeps out of the comparison.
    pub(crate) exclusions: Vec<ExcludeUse>,
    /// The files and folders that git ignores.
    pub(crate) ignored: Ignored,
    /// The upstream folders of a workspace that are not pinned in the lock.
    pub(crate) unpinned: Vec<String>,
    /// The pairs of files, sorted by path. They are kept so that any pair can be aligned again.
    pub(crate) pairs: Vec<FilePair>,
    /// Maps the target of an upstream link (a file, a folder or a heading) to the port's version of that target.
    pub(crate) links: Arc<Links>,
    /// The results for each pair of files, which [`after`](Self::after) can reuse. Kept only if another audit will
    /// follow.
    pub(in crate::audit) memory: Option<Memory>,
}

/// Why a run fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Failure {
    /// This many findings have no reason.
    Unexplained(usize),
    /// The carried percentage is below the config's `floor`. The value is that floor.
    UnderFloor(Percent),
    /// The backlog has more findings than the config's `max-backlog` allows. The value is that limit.
    OverBacklog(usize),
}

impl Audit {
    /// Returns every cause for which the run fails. Empty if it passes.
    pub(crate) fn failures(&self) -> Vec<Failure> {
        let Summary { sentences, unexplained, backlog, .. } = self.summary;
        let failures = [
            (unexplained > 0).then_some(Failure::Unexplained(unexplained)),
            self.gate.floor.filter(|&floor| sentences.percent() < floor).map(Failure::UnderFloor),
            self.gate.max_backlog.filter(|&ceiling| backlog > ceiling).map(Failure::OverBacklog),
        ];
        failures.into_iter().flatten().collect()
    }

    /// Returns the findings that fail this audit, but did not fail the earlier audit `before`.
    pub(crate) fn opened_since(&self, before: &Self) -> impl Iterator<Item = &Finding> {
        let known: HashSet<_> =
            before.findings.iter().filter(|it| it.is_open()).map(|it| it.id).collect();
        self.findings.iter().filter(move |it| it.is_open() && !known.contains(&it.id))
    }

    /// Returns the path and section of each section that the port has largely rewritten: at least three of its
    /// findings, and more than half of them, are in rewritten blocks.
    pub(crate) fn rewritten_sections(&self) -> HashSet<(&str, Section)> {
        let mut counts = HashMap::<_, (usize, usize)>::default();
        for finding in self.findings.iter().filter(|it| it.kind.has_place()) {
            let (rewritten, all) = counts.entry(finding.section()).or_default();
            *rewritten += usize::from(finding.position.counterpart.is_some());
            *all += 1;
        }
        counts.retain(|_, (rewritten, all)| *rewritten > 2 && 2 * *rewritten > *all);
        counts.into_keys().collect()
    }

    /// Returns the upstream file that the port's file at `path` is compared with.
    pub(crate) fn upstream_of(&self, path: &str) -> Option<&File> {
        let at_path = self.pairs[self.pairs.partition_point(|pair| pair.path() < path)..].iter();
        at_path.take_while(|pair| pair.path() == path).find_map(|pair| pair.upstream.as_ref())
    }

    /// Whether the run passes: no finding is unexplained, and the config's `floor` and `max-backlog` are met.
    pub fn passed(&self) -> bool {
        self.failures().is_empty()
    }

    /// Returns the files that have sentences which need a reason, the file with the most such sentences first.
    pub(crate) fn most_drifted(&self) -> Vec<&FileEntry> {
        let mut files: Vec<_> =
            self.files.iter().filter(|file| file.sentences.drift() > 0).collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.sentences.drift()));
        files
    }
}
