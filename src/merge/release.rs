//! Describes an upgrade from one release of an upstream to another.

use serde::Serialize;

use super::change::{Change, State};
use super::renames::uncovered::Uncovered;
use crate::audit::{Finding, Snapshot};
use crate::formats::config::{Exclude, Rename};
use crate::formats::decisions::Row;
use crate::formats::lock::Pin;
use crate::model::{Commit, Digest, Result, path};

/// The result of comparing a new upstream release with the pinned one and with the port.
#[derive(Debug, Serialize)]
pub struct Upgrade {
    /// The name of the upstream.
    pub name: String,
    /// The upstream's URL, or `None` if it is a local path.
    pub origin: Option<String>,
    /// The release that is pinned.
    pub from: Release,
    /// The release to upgrade to.
    pub to: Release,
    /// Upstream's changes, sorted by the port's file.
    pub changes: Vec<Change>,
    /// The commits between the two releases, oldest first, when the source is git.
    pub commits: Vec<Commit>,
    /// The submodules of the new upstream, which are left out.
    pub submodules: Vec<String>,
    /// The lints that fail after the sync, and did not before.
    pub lints: Vec<Finding>,
    /// The sentences that the sync writes and that may need a rename. Each has an upstream term that the port has so
    /// far always replaced by hand, although the config has no rule for that term.
    pub uncovered: Vec<Uncovered>,
    /// The rows that match no finding after the sync, and are removed.
    #[serde(skip)]
    pub retired: Vec<Row>,
    /// The rename rules that are removed, because upstream no longer has their terms.
    pub retired_renames: Vec<Rename>,
    /// The `[[exclude]]` rules that keep upstream files out of the port.
    #[serde(skip)]
    pub exclusions: Vec<Exclude>,
    /// The command-line arguments that affect the sync's result, besides `--to` and `--name`.
    #[serde(skip)]
    pub flags: Vec<String>,
    /// The result that `score` gives after the sync is applied.
    #[serde(skip)]
    pub gate: Option<Gate>,
}

/// The result of `score`.
#[derive(Debug, Clone, Copy)]
pub struct Gate {
    pub unexplained: usize,
    pub is_green: bool,
}

/// Identifies one release of an upstream by its version, its commit and a digest of its files.
#[derive(Debug, Serialize)]
pub struct Release {
    /// The version in upstream's manifest.
    pub version: Option<String>,
    /// The release's commit id, when the source is git.
    pub commit: Option<String>,
    /// The digest of the release's list of files.
    pub sha256: Digest,
}

impl Release {
    /// Describes the upstream release in `folder` of `snapshot`. The version and the commit come from `pin`, the
    /// upstream's entry in the lock file.
    pub fn new(pin: Option<&Pin>, snapshot: &Snapshot, folder: &str) -> Result<Self> {
        let mut files = Vec::new();
        for file in snapshot.upstream.iter().chain(snapshot.excluded.iter()) {
            if let Some(inside) = path::below(folder, &file.path) {
                files.push((inside, file.fingerprint()?.digest));
            }
        }
        let (version, commit) =
            pin.map_or((None, None), |pin| (pin.version.clone(), pin.commit.clone()));
        Ok(Self { version, commit, sha256: Digest::of_list(files) })
    }

    /// A short name for the release: its version and short commit id, or else the start of its digest.
    pub fn label(&self) -> String {
        match (&self.version, &self.commit) {
            (Some(version), Some(commit)) => format!("{version} ({commit:.7})"),
            (Some(version), None) => version.clone(),
            (None, Some(commit)) => format!("{commit:.7}"),
            (None, None) => format!("{:.7}", self.sha256.to_string()),
        }
    }
}

impl Upgrade {
    /// How many changes have this state.
    pub fn count(&self, state: State) -> usize {
        self.changes.iter().filter(|change| change.state == state).count()
    }
}
