//! `pin`: vendors an upstream and locks it.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::blob::decode;
use crate::lock::{self, LOCK, Lock, Locked, Mode, Pin};
use crate::plan::{Edit, Plan};
use crate::text::composed;
use crate::{Blob, Error, Fetched, Result, path};

/// The files of a folder, by their paths from it.
pub type Files = [(String, Blob)];

fn locked(files: &Files) -> BTreeMap<String, Locked> {
    let lock = |(path, blob): &(String, Blob)| {
        (composed(path).into_owned(), Locked { sha256: blob.digest(path), mode: blob.mode })
    };
    files.par_iter().map(lock).collect()
}

/// Whether the folder holds just what the lock says. Not every system keeps modes.
pub fn is_intact(pin: &Pin, files: &Files) -> bool {
    let found = locked(files);
    let same = |((path, a), (other, b)): ((&String, &Locked), (&String, &Locked))| {
        path == other && a.sha256 == b.sha256 && (a.mode == b.mode || cfg!(not(unix)))
    };
    found.len() == pin.files.len() && found.iter().zip(&pin.files).all(same)
}

/// The entry of the lock for a fetched upstream.
///
/// # Errors
/// When a path of the source would lie outside its folder.
pub fn describe(fetched: &Fetched) -> Result<Pin> {
    let files = locked(&fetched.files);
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
        version: version(&fetched.files),
        files,
    })
}

/// The version in the plugin's manifest, or else the package's.
fn version(files: &Files) -> Option<String> {
    let rank = |path: &str| match path::split(path) {
        (folder, "plugin.json") if folder.starts_with('.') && !folder.contains('/') => Some(0),
        (".", "package.json") => Some(1),
        _ => None,
    };
    let versions =
        files.iter().filter(|(_, blob)| blob.mode != Mode::Link).filter_map(|(path, blob)| {
            let rank = rank(path)?;
            let manifest: serde_json::Value =
                serde_json::from_str(&decode(&blob.bytes, path).ok()?).ok()?;
            Some((rank, path, manifest.get("version")?.as_str()?.to_owned()))
        });
    versions.min().map(|(.., version)| version)
}

/// Plans to vendor `fetched` as `name`, and records it in `lock`. `vendored` is what its folder
/// holds now.
///
/// # Errors
/// When that folder has other files in it and is not in the lock, and so is someone's own.
pub fn plan(
    lock: &mut Lock,
    name: &str,
    fetched: Fetched,
    vendored: Option<&Files>,
) -> Result<Plan> {
    let (pin, folder) = (describe(&fetched)?, lock::folder(name));
    let is_in_place = vendored.is_some_and(|files| is_intact(&pin, files));
    if !is_in_place && !lock.0.contains_key(name) && vendored.is_some_and(|files| !files.is_empty())
    {
        return Err(Error::in_file(
            &folder,
            "holds files that `pin` did not put there; move it away, or give another --name",
        ));
    }
    let mut plan = Plan::default();
    if !is_in_place {
        plan.push(folder, Edit::Tree(fetched.files));
    }
    if lock.0.insert(name.to_owned(), pin.clone()) != Some(pin) {
        plan.push(LOCK, Edit::Text(lock.to_toml()));
    }
    Ok(plan)
}

/// The edit that brings back the upstream called `name`.
///
/// # Errors
/// When the origin no longer has the files that were locked.
pub fn restore(name: &str, pin: &Pin, fetched: Fetched) -> Result<(String, Edit)> {
    if is_intact(pin, &fetched.files) {
        Ok((lock::folder(name), Edit::Tree(fetched.files)))
    } else {
        Err(Error::in_file(
            &pin.origin,
            format!("no longer holds the files that are locked as `{name}`"),
        ))
    }
}
