//! `pin --check`: compares the lock with each upstream's origin, and each vendored copy with the lock.

use std::collections::BTreeSet;

use super::describe::{describe, differing};
use crate::formats::lock::Pin;
use crate::model::{Error, Result};
use crate::store::{NO_REVISION, Workspace};

/// The result of the check for one upstream.
pub struct Checked {
    pub name: String,
    pub lock: LockState,
    /// The paths at which the vendored copy differs from the lock.
    pub edited: Vec<String>,
}

/// How an upstream's entry in the lock compares with its origin.
pub enum LockState {
    /// The lock matches the origin exactly, at this commit.
    Matches(String),
    /// The lock differs from its commit in these files or fields.
    Differs(Vec<String>),
    /// The origin has no such commit, or no such folder in it.
    NotThere(Error),
    /// The upstream was pinned from a plain folder, so there is no commit to compare with.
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
        // Only a plain folder has no commit.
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
