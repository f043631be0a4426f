//! `pin --check`: verifies the lock file, which records each upstream's commit and file hashes. The lock is compared
//! with the repository that upstream came from, and with the copy in `upstream/`.

use std::collections::BTreeSet;

use super::describe::{describe, differing};
use crate::formats::lock::Pin;
use crate::model::{Error, Result};
use crate::store::{NO_REVISION, Workspace};

/// The result of `pin --check` for one upstream.
pub struct Checked {
    pub name: String,
    pub lock: LockState,
    /// The paths at which the copy in `upstream/` differs from what the lock file records.
    pub edited: Vec<String>,
}

/// How an upstream's entry in the lock file compares with the repository that the upstream came from.
pub enum LockState {
    /// The lock file matches upstream's repository exactly, at this commit.
    Matches(String),
    /// The lock file differs from the commit that it names. Lists the paths that differ, and fields such as the
    /// version.
    Differs(Vec<String>),
    /// Upstream's repository lacks the commit that the lock file names, or that commit lacks the named subfolder.
    NotThere(Error),
    /// The upstream was copied from a plain folder and not from git, so there is no commit to compare with.
    NoCommit,
    Unreachable(Error),
}

impl Checked {
    pub fn differs(&self) -> bool {
        !self.edited.is_empty()
            || matches!(self.lock, LockState::Differs(_) | LockState::NotThere(_))
    }
}

pub fn run(workspace: &Workspace) -> Result<Vec<Checked>> {
    let check = |(name, pin): (String, Pin)| {
        let edited = differing(&pin, &workspace.vendored(&name, Some(&pin))?)?;
        Ok(Checked { lock: lock_state(workspace, &pin)?, edited, name })
    };
    workspace.pins()?.0.into_iter().map(check).collect()
}

fn lock_state(workspace: &Workspace, pin: &Pin) -> Result<LockState> {
    let Some(commit) = &pin.commit else {
        // An entry in the lock file may lack a commit only if its upstream was copied from a plain folder. An entry
        // with a URL and no commit is wrong.
        let missing = || LockState::Differs(vec!["the commit, which it does not name".to_owned()]);
        return Ok(pin.public_origin().map_or(LockState::NoCommit, |_| missing()));
    };
    let origin = match workspace.open_pinned(pin) {
        Ok(origin) => origin,
        Err(error) if error.to_string().contains(NO_REVISION) => {
            return Ok(LockState::NotThere(error));
        }
        Err(error) => return Ok(LockState::Unreachable(error)),
    };
    let real = match origin.take(pin.subdir.as_deref(), None) {
        Ok(fetched) => describe(&fetched)?,
        Err(error) => return Ok(LockState::NotThere(error)),
    };
    let paths = BTreeSet::from_iter(real.files.keys().chain(pin.files.keys()));
    let files = paths.into_iter().filter(|&path| real.files.get(path) != pin.files.get(path));
    let mut differences = Vec::from_iter(files.cloned());
    // The lock must hold the full commit id: a branch name or a short id could later mean another commit.
    differences.extend((real.commit != pin.commit).then(|| "the commit's full name".to_owned()));
    differences.extend((real.version != pin.version).then(|| "the version".to_owned()));
    Ok(if differences.is_empty() {
        LockState::Matches(commit.clone())
    } else {
        LockState::Differs(differences)
    })
}
