//! Every file of both sides, and what became of it.

use std::sync::Arc;

use serde::Serialize;

use super::counts::Counts;
use crate::align::{Alignment, Pair};
use crate::audit::compare::Differences;
use crate::audit::findings::finding::Finding;
use crate::audit::run::rules::Excluded;
use crate::formats::config::Config;
use crate::model::{Digest, Disposition, Kind, Verdict};

/// A file's reason is made of at most this many reasons of its findings.
const MOST_REASONS: usize = 3;

/// One line of the file map.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct FileEntry {
    /// The upstream file.
    pub upstream: Option<Arc<str>>,
    /// The port file.
    pub port: Option<Arc<str>>,
    /// Where the maps put the upstream file, whether or not anything is there.
    pub destination: Option<String>,
    /// What became of it.
    pub disposition: Disposition,
    /// Why the file differs from upstream: the reasons of its findings and renames, or of its exclusion.
    pub reason: Option<String>,
    /// Whether an `[[exclude]]` keeps it out of the comparison.
    pub excluded: bool,
    /// The digest of the upstream file.
    pub upstream_sha256: Option<Digest>,
    /// The digest of the port file.
    pub port_sha256: Option<Digest>,
    /// The counts of its sentences.
    pub sentences: Counts,
    /// How many findings it has.
    pub findings: usize,
    /// How many of its findings fail the run.
    pub unexplained: usize,
    /// The pairs of sentences that have not moved. A report uses them to lay out the two files side by side.
    #[serde(skip)]
    pub(crate) pairs: Arc<[Pair]>,
}

impl FileEntry {
    /// The port's path, or the path that the missing file would have.
    pub fn path(&self) -> &str {
        let port = self.port.as_deref().or(self.destination.as_deref());
        port.or(self.upstream.as_deref()).unwrap_or_default()
    }

    pub(in crate::audit) fn compared(
        alignment: &Alignment<'_>,
        found: &Differences,
        config: &Config,
    ) -> Self {
        let upstream = alignment.upstream.as_ref();
        let port = alignment.port.as_ref();
        let counts = found.counts;
        let differs = counts.of(Verdict::Verbatim) < counts.upstream()
            || found
                .findings
                .iter()
                .any(|finding| !matches!(finding.kind, Kind::FileMoved | Kind::FileMode));
        let disposition = match (upstream, port) {
            (None, _) => Disposition::Added,
            (_, None) => Disposition::Omitted,
            _ if 2 * counts.carried() < counts.upstream() => Disposition::Replaced,
            _ if differs => Disposition::Adapted,
            _ => Disposition::Copied,
        };
        let rules = found.renamed.iter().flat_map(|renamed| &renamed.rules);
        Self {
            upstream: upstream.map(|file| file.path.clone()),
            port: port.map(|file| file.path.clone()),
            destination: alignment.files.destination.clone(),
            disposition,
            reason: joined(rules.map(|&rule| &*config.rename[rule].reason)),
            excluded: false,
            upstream_sha256: None,
            port_sha256: None,
            sentences: counts,
            findings: 0,
            unexplained: 0,
            pairs: alignment.kept_runs().into(),
        }
    }

    pub(in crate::audit) fn excluded(
        Excluded { file, digest, .. }: &Excluded<'_>,
        config: &Config,
    ) -> Self {
        Self {
            upstream: Some(file.path.clone()),
            port: None,
            destination: config.destination(&file.path),
            disposition: Disposition::Omitted,
            reason: config.exclusion(&file.path).map(|rule| rule.reason.clone()),
            excluded: true,
            upstream_sha256: Some(*digest),
            port_sha256: None,
            sentences: Counts::default(),
            findings: 0,
            unexplained: 0,
            pairs: Arc::default(),
        }
    }

    /// Fills in the counts of findings and the reason. `all` holds the findings of every file, sorted by file.
    pub(in crate::audit) fn note_findings(&mut self, all: &[Finding]) {
        let all = &all[all.partition_point(|finding| *finding.file < *self.path())..];
        // Two upstream files can map to one port path. The unpaired one owns only its `file-dropped` finding.
        let is_own = |finding: &&Finding| match finding.kind {
            Kind::FileDropped => {
                finding.upstream.as_ref().map(|place| &place.path) == self.upstream.as_ref()
            }
            _ => self.port.is_some(),
        };
        let own: Vec<_> =
            all.iter().take_while(|finding| *finding.file == *self.path()).filter(is_own).collect();
        self.findings = own.len();
        self.unexplained = own.iter().filter(|finding| finding.is_open()).count();
        let given = own
            .iter()
            .filter(|finding| !finding.is_open())
            .filter_map(|finding| finding.reason.as_deref());
        self.reason = joined(given.chain(self.reason.as_deref()));
    }
}

/// Joins the first few distinct `reasons`, with `…` if there are more.
fn joined<'a>(reasons: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut distinct = Vec::new();
    for reason in reasons {
        if !distinct.contains(&reason) {
            if distinct.len() == MOST_REASONS {
                distinct.push("…");
                break;
            }
            distinct.push(reason);
        }
    }
    (!distinct.is_empty()).then(|| distinct.join(" · "))
}
