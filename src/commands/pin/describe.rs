//! Builds an upstream's entry in the lock file, with a hash of each file, and compares files with such an entry.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::formats::lock::{Locked, Pin};
use crate::formats::manifest;
use crate::model::{Error, File, Fingerprint, Mode, Result, Tree, composed, path};
use crate::store::Fetched;

fn fingerprints(files: &Tree) -> Result<BTreeMap<String, Fingerprint>> {
    let entry = |file: &File| Ok((composed(&file.path).into_owned(), file.fingerprint()?));
    Ok(Error::gather(files.par_iter().map(entry).collect::<Vec<_>>())?.into_iter().collect())
}

/// Returns the paths at which `files` differ from those that the lock entry `pin` records: changed, missing or extra.
pub fn differing(pin: &Pin, files: &Tree) -> Result<Vec<String>> {
    let mut found = fingerprints(files)?;
    let locked = pin.files.iter().filter(|(path, locked)| {
        found.remove(*path).is_none_or(|file| locked.fault(file).is_some())
    });
    let mut paths = Vec::from_iter(locked.map(|(path, _)| path.clone()));
    paths.extend(found.into_keys());
    Ok(paths)
}

/// Builds the lock file's entry for a fetched upstream: its origin, commit and version, and each file's hash and mode.
///
/// # Errors
/// When a fetched path would lie outside the upstream's folder, or two fetched files have the same name.
pub fn describe(fetched: &Fetched) -> Result<Pin> {
    let locked = |(path, Fingerprint { digest, mode, .. })| {
        (path, Locked { sha256: digest, mode: mode.unwrap_or(Mode::Plain) })
    };
    let files: BTreeMap<_, _> = fingerprints(&fetched.files)?.into_iter().map(locked).collect();
    if let Some(path) = files.keys().find(|path| !path::is_confined(path)) {
        return Err(Error::in_file(
            &fetched.origin,
            format!("holds `{path}`, which would lie outside the upstream"),
        ));
    }
    if files.len() < fetched.files.len() {
        return Err(Error::in_file(&fetched.origin, "holds two files of one name"));
    }
    let Fetched { origin, commit, subdir, .. } = fetched;
    Ok(Pin {
        origin: origin.clone(),
        commit: commit.clone(),
        subdir: subdir.clone(),
        version: manifest::field(&fetched.files, "version"),
        files,
    })
}
