//! The list of all upstream and port files, which says for each whether it was copied, adapted, omitted and so on.

use std::sync::Arc;

use serde::Serialize;

use super::counts::Counts;
use crate::align::{Alignment, Pair};
use crate::audit::compare::Differences;
use crate::audit::findings::finding::Finding;
use crate::audit::run::rules::Excluded;
use crate::formats::config::Config;
use crate::model::{Digest, Disposition, Kind, Verdict};

/// `FileEntry::reason` joins the distinct reasons of a file's findings and renames. It shows at most this many.
const MOST_REASONS: usize = 3;

/// The result for an upstream file and its port, or for a file that only one side has.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct FileEntry {
    /// The path of the upstream file. `None` if only the port has the file.
    pub upstream: Option<Arc<str>>,
    /// The path of the port's file. `None` if the port omits the file.
    pub port: Option<Arc<str>>,
    /// The port path that the config's `[[map]]` rules give the upstream file, whether or not a file exists there.
    pub destination: Option<String>,
    /// What the port did with the file: copied, adapted, replaced, omitted or added it.
    pub disposition: Disposition,
    /// Why the file differs from upstream: the reasons of its findings and renames, or of its exclusion.
    pub reason: Option<String>,
    /// Whether an `[[exclude]]` keeps the file out of the comparison.
    pub excluded: bool,
    /// The digest of the upstream file.
    pub upstream_sha256: Option<Digest>,
    /// The digest of the port file.
    pub port_sha256: Option<Digest>,
    /// How many of the file's sentences have each verdict, and how many the port added.
    pub sentences: Counts,
    /// How many findings the file has.
    pub findings: usize,
    /// How many of the file's findings fail the run.
    pub unexplained: usize,
    /// The pairs of sentences that have not moved. A report uses them to lay out the two files side by side.
    #[serde(skip)]
    pub(crate) pairs: Arc<[Pair]>,
}

impl FileEntry {
    /// Returns the path of the port's file. If the port lacks the file, returns the path that the file would have in
    /// the port. If no `[[map]]` covers the file, returns upstream's path.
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

    /// Sets this file's counts of findings, and adds their reasons to its own. `all` holds the findings of every file,
    /// sorted by file.
    pub(in crate::audit) fn note_findings(&mut self, all: &[Finding]) {
        let all = &all[all.partition_point(|finding| *finding.file < *self.path())..];
        // Two upstream files can map to one port path, but only one is paired with the port's file. The paired file
        // gets the findings at that path. The other file gets only its own `file-dropped` finding.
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
