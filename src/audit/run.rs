//! One run: each pair of files is compared and linted, and then the findings get their reasons.

use foldhash::HashMap;
use rayon::prelude::*;

use super::compare::Differences;
use super::counts::{Counts, Summary};
use super::file_map::FileEntry;
use super::finding::Finding;
use super::ledger::{self, Ground};
use super::lint::{Linted, Lints};
use super::pinned;
use super::result::Audit;
use super::rules::{self, Excluded, LiveRenames};
use super::snapshot::Snapshot;
use crate::align::{Aligner, Alignment, FilePair};
use crate::model::{Error, Ids, Kind, Result};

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
        Ok(Self::observed(snapshot, detail, |_| ())?.0)
    }

    /// The same, with what `observe` makes of each of its pairs while that is loaded.
    pub(crate) fn observed<T: Send>(
        snapshot: &Snapshot,
        detail: Detail,
        observe: impl Fn(&Alignment<'_>) -> T + Sync,
    ) -> Result<(Self, Vec<T>)> {
        let run = Auditor::new(snapshot, detail)?;
        let [stream] =
            Aligner::stream([snapshot.aligner()], |_, it| Ok((run.compare(it)?, observe(it))));
        let (pairs, results) = stream?;
        let (compared, observed) = results.into_iter().unzip();
        Ok((run.finish(pairs, compared)?, observed))
    }

    /// The same, and the audit of an `earlier` snapshot. A file that the two share is read once.
    pub(crate) fn with_earlier(
        snapshot: &Snapshot,
        detail: Detail,
        earlier: &Snapshot,
    ) -> Result<(Self, Result<Self>)> {
        let runs = match Auditor::new(earlier, Detail::Findings) {
            Ok(earlier) => [Auditor::new(snapshot, detail)?, earlier],
            Err(error) => return Ok((Self::with(snapshot, detail)?, Err(error))),
        };
        let [now, then] = Aligner::stream([snapshot.aligner(), earlier.aligner()], |nth, it| {
            runs[nth].compare(it)
        });
        let ([run, earlier], (pairs, compared)) = (runs, now?);
        Ok((
            run.finish(pairs, compared)?,
            then.and_then(|(pairs, compared)| earlier.finish(pairs, compared)),
        ))
    }
}

/// What an audit needs while it is under way.
struct Auditor<'a> {
    snapshot: &'a Snapshot,
    detail: Detail,
    excluded: Vec<Excluded<'a>>,
    lints: Lints<'a>,
    live_renames: LiveRenames<'a>,
}

/// What is kept of one pair of files.
struct Compared {
    entry: FileEntry,
    differences: Differences,
    linted: Linted,
}

impl<'a> Auditor<'a> {
    fn new(snapshot: &'a Snapshot, detail: Detail) -> Result<Self> {
        Ok(Self {
            snapshot,
            detail,
            excluded: snapshot
                .loader
                .pass(&snapshot.excluded, |_, file| Excluded::of(file, snapshot))?,
            lints: Lints::new(snapshot)?,
            live_renames: LiveRenames::new(&snapshot.config.rename),
        })
    }

    fn compare(&self, alignment: &Alignment<'_>) -> Result<Box<Compared>> {
        let (Snapshot { config, decisions, lock, .. }, detail) = (self.snapshot, self.detail);
        let has_places = detail >= Detail::Places || !decisions.rows().is_empty();
        let mut differences = Differences::of(alignment, &config.rename, has_places);
        differences.findings.shrink_to_fit();
        let mut entry = FileEntry::compared(alignment, &differences, config);
        // The lock will ask for upstream's digests, and now the texts are at hand.
        if detail == Detail::Digests || !lock.0.is_empty() {
            entry.upstream_sha256 =
                alignment.upstream.as_ref().map(|it| it.fingerprint().content());
        }
        if detail == Detail::Digests {
            entry.port_sha256 = alignment.port.as_ref().map(|it| it.fingerprint().content());
        }
        self.live_renames.note(alignment);
        Ok(Box::new(Compared { entry, differences, linted: self.lints.of_pair(alignment)? }))
    }

    #[expect(clippy::vec_box, reason = "they are large, and were moved often on their way here")]
    fn finish(self, pairs: Vec<FilePair>, mut compared: Vec<Box<Compared>>) -> Result<Audit> {
        let Self { snapshot, excluded, lints, live_renames, .. } = self;
        let (config, rows) = (&snapshot.config, snapshot.decisions.rows());
        lints.check_anchors(
            &pairs,
            &mut Vec::from_iter(compared.iter_mut().map(|it| &mut it.linted)),
        )?;
        let (mut sentences, mut entries) = (Counts::default(), Vec::with_capacity(compared.len()));
        let (mut renamed, mut skills, mut arrivals) = (Vec::new(), Vec::new(), HashMap::default());
        let mut groups = Vec::new();
        for (pair, compared) in pairs.iter().zip(compared) {
            let Compared { entry, differences, linted } = *compared;
            sentences += entry.sentences;
            entries.push(entry);
            groups.extend(
                [differences.findings, linted.links, linted.findings]
                    .into_iter()
                    .filter(|it| !it.is_empty()),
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
        let mut findings = Vec::with_capacity(groups.iter().map(Vec::len).sum());
        findings.extend(groups.into_iter().flatten());
        findings.par_sort_by_cached_key(|it| (it.file.clone(), order(it)));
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
        Ok(Audit {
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

fn no_sentences(snapshot: &Snapshot) -> Error {
    let folders: Vec<_> = snapshot.config.map.0.iter().map(|map| &*map.upstream).collect();
    let cause = match (snapshot.excluded.is_empty(), snapshot.ignored.paths.is_empty()) {
        (false, _) => "that an [[exclude]] leaves in",
        (_, false) => "that a .gitignore leaves in",
        _ => "(.md, .markdown, .mdx, .mdc, .qmd, .Rmd)",
    };
    Error::in_file(
        &folders.join(", "),
        format!("upstream has no sentences in any Markdown file {cause}"),
    )
}
