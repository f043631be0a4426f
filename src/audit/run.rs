//! One run: each pair of files is compared and linted, and then the findings get their reasons.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::compare::{Differences, Renamed};
use super::counts::{Counts, Summary};
use super::file_map::FileEntry;
use super::finding::Finding;
use super::ledger::{self, Ground};
use super::lint::{Linted, Lints};
use super::pinned;
use super::rules::{self, ExcludeUse, Excluded, LiveRenames, RenameUse, WaiverUse};
use super::snapshot::{Ignored, Snapshot};
use crate::align::FilePair;
use crate::formats::config::Gate;
use crate::model::{Error, Ids, Kind, Percent, Result};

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
    /// The totals.
    pub summary: Summary,
    /// What makes the run fail.
    pub(crate) gate: Gate,
    /// Every upstream file, sorted, then the files that only the port has.
    pub files: Vec<FileEntry>,
    /// Sorted by file and line.
    pub findings: Vec<Finding>,
    /// The differences that are not findings, because renames explain them.
    pub(crate) renamed: Vec<Renamed>,
    /// What each rename explains.
    pub(crate) renames: Vec<RenameUse>,
    /// What each waiver lets pass.
    pub(crate) waivers: Vec<WaiverUse>,
    /// What each exclusion keeps out.
    pub(crate) exclusions: Vec<ExcludeUse>,
    /// The files and folders that a `.gitignore` keeps out.
    pub(crate) ignored: Ignored,
    /// The upstream folders of a workspace that no lock vouches for.
    pub(crate) unpinned: Vec<String>,
    /// Which file goes with which, from which any pair can be aligned again.
    pub(crate) pairs: Vec<FilePair>,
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

/// How much of an audit its caller looks at. Each holds those before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Detail {
    /// The counts, and each finding with its status.
    Findings,
    /// The place of each finding, which its row would hold.
    #[default]
    Places,
    /// The digest of each file.
    Digests,
}

/// What is kept of one pair of files.
struct Compared {
    entry: FileEntry,
    differences: Differences,
    linted: Linted,
}

impl Audit {
    /// Compares the two trees of `snapshot`, and ties what it finds to the reasons there.
    ///
    /// # Errors
    /// When a file cannot be read or split. Also when upstream has no sentences: nothing to carry
    /// is never 100%.
    pub fn new(snapshot: &Snapshot) -> Result<Self> {
        Self::with(snapshot, Detail::Digests)
    }

    /// The same, and sooner the less `detail` is wanted.
    pub(crate) fn with(snapshot: &Snapshot, detail: Detail) -> Result<Self> {
        let (config, rows) = (&snapshot.config, snapshot.decisions.rows());
        let excluded =
            snapshot.loader.pass(&snapshot.excluded, |_, file| Excluded::of(file, snapshot))?;
        let (lints, live_renames) = (Lints::new(snapshot)?, LiveRenames::new(&config.rename));
        let has_places = detail >= Detail::Places || !rows.is_empty();
        let (pairs, compared) = snapshot.aligner().stream(|alignment| {
            let differences = Differences::of(alignment, &config.rename, has_places);
            let mut entry = FileEntry::compared(alignment, &differences, config);
            // The lock will ask for upstream's digests, and now the texts are at hand.
            if detail == Detail::Digests || !snapshot.lock.0.is_empty() {
                entry.upstream_sha256 =
                    alignment.upstream.as_ref().map(|it| it.fingerprint().content());
            }
            if detail == Detail::Digests {
                entry.port_sha256 = alignment.port.as_ref().map(|it| it.fingerprint().content());
            }
            live_renames.note(alignment);
            Ok(Box::new(Compared { entry, differences, linted: lints.of_pair(alignment)? }))
        })?;

        let (mut sentences, mut entries) = (Counts::default(), Vec::with_capacity(compared.len()));
        let (mut renamed, mut skills, mut arrivals) = (Vec::new(), Vec::new(), HashMap::default());
        let mut groups = Vec::new();
        for (pair, compared) in pairs.iter().zip(compared) {
            let Compared { entry, differences, linted } = *compared;
            sentences += entry.sentences;
            entries.push(entry);
            groups.extend(
                [differences.findings, linted.findings].into_iter().filter(|it| !it.is_empty()),
            );
            renamed.extend(differences.renamed);
            skills.extend(linted.skill);
            arrivals.extend(
                differences.arrivals.into_iter().map(|(at, place)| ((pair.path(), at), place)),
            );
        }
        if sentences.upstream() == 0 {
            return Err(no_sentences(snapshot));
        }
        let renames = live_renames.uses(&renamed);
        groups.extend([
            lints.of_whole_port(skills)?,
            pinned::modified(snapshot)?,
            rules::rename_findings(&renames, config),
        ]);
        let mut findings = sorted(groups);
        for finding in findings.iter_mut().filter(|it| it.kind == Kind::Moved && it.place.is_none())
        {
            finding.place = finding
                .port
                .as_ref()
                .and_then(|to| arrivals.get(&(&*to.path, to.sentences.start)))
                .cloned();
        }
        explain(&mut findings, Ground { snapshot, pairs: &pairs })?;

        entries.par_iter_mut().for_each(|entry| entry.note_findings(&findings));
        entries.extend(excluded.iter().map(|file| FileEntry::excluded(file, config)));
        entries.sort_by(|a, b| {
            (a.upstream.is_none(), &a.upstream).cmp(&(b.upstream.is_none(), &b.upstream))
        });
        let left_out = excluded.iter().map(|file| file.sentences).sum();
        Ok(Self {
            summary: Summary::new(sentences, left_out, &findings),
            gate: config.gate.clone(),
            files: entries,
            renamed,
            renames,
            waivers: rules::waivers(rows, &findings),
            exclusions: rules::exclusions(snapshot, &excluded),
            ignored: snapshot.ignored.clone(),
            unpinned: snapshot.unpinned.clone(),
            findings,
            pairs,
        })
    }

    /// Every reason for which the run fails.
    pub(crate) fn failures(&self) -> Vec<Failure> {
        let Summary { sentences, unexplained, backlog, .. } = self.summary;
        let failures = [
            (unexplained > 0).then_some(Failure::Unexplained(unexplained)),
            self.gate.floor.filter(|&floor| sentences.percent() < floor).map(Failure::UnderFloor),
            self.gate.max_backlog.filter(|&ceiling| backlog > ceiling).map(Failure::OverBacklog),
        ];
        failures.into_iter().flatten().collect()
    }

    /// The findings that fail the run, and did not in the audit `before`.
    pub(crate) fn opened_since(&self, before: &Self) -> impl Iterator<Item = &Finding> {
        let known: HashSet<_> =
            before.findings.iter().filter(|it| it.is_open()).map(|it| it.id).collect();
        self.findings.iter().filter(move |it| it.is_open() && !known.contains(&it.id))
    }

    /// Whether the gate is green.
    pub fn passed(&self) -> bool {
        self.failures().is_empty()
    }

    /// The compared files with any drift, most first.
    pub(crate) fn most_drifted(&self) -> Vec<&FileEntry> {
        let mut files: Vec<_> =
            self.files.iter().filter(|file| file.sentences.drift() > 0).collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.sentences.drift()));
        files
    }
}

/// Gives each finding its status and its id, and adds one for each stale row.
fn explain(findings: &mut Vec<Finding>, ground: Ground<'_>) -> Result<()> {
    let stale = ledger::bind(findings, ground)?;
    let at = findings.partition_point(|it| *it.file <= *ground.snapshot.config.decisions);
    findings.splice(at..at, stale);
    let hash = |finding: &Finding| {
        let [upstream, port] = finding.cells();
        Ids::hash(&[&finding.file, finding.kind.family().name(), upstream, port])
    };
    let hashes: Vec<_> = findings.par_iter().map(hash).collect();
    let mut ids = Ids::with_capacity(findings.len());
    findings.iter_mut().zip(hashes).for_each(|(finding, hash)| finding.id = ids.claim(hash));
    Ok(())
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

/// All findings, by file and in their [`order`]. They are large, and most of `groups` are of one
/// file each, so groups are sorted and not findings.
fn sorted(groups: Vec<Vec<Finding>>) -> Vec<Finding> {
    let (mut of_one_file, count) = (Vec::new(), groups.iter().map(Vec::len).sum());
    for group in groups {
        match group.first() {
            Some(first) if group.iter().all(|it| it.file == first.file) => {
                of_one_file.push((first.file.clone(), group));
            }
            _ => of_one_file.extend(group.into_iter().map(|it| (it.file.clone(), vec![it]))),
        }
    }
    of_one_file.sort_by(|a, b| a.0.cmp(&b.0));
    let mut all = Vec::with_capacity(count);
    of_one_file.into_iter().for_each(|(_, group)| all.extend(group));
    all.par_chunk_by_mut(|a, b| a.file == b.file).for_each(|all| all.sort_by_cached_key(order));
    all
}

fn no_sentences(snapshot: &Snapshot) -> Error {
    let folders: Vec<_> = snapshot.config.map.0.iter().map(|map| &*map.upstream).collect();
    let cause = match (snapshot.excluded.is_empty(), snapshot.ignored.paths.is_empty()) {
        (false, _) => "that an [[exclude]] leaves in",
        (_, false) => "that a .gitignore leaves in",
        _ => "(.md, .markdown, .mdx, .mdc)",
    };
    Error::in_file(
        &folders.join(", "),
        format!("upstream has no sentences in any Markdown file {cause}"),
    )
}
