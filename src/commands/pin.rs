//! `pin`: vendors an upstream and locks it.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::formats::lock::{self, Locked, Pin};
use crate::formats::paths::LOCK;
use crate::model::{Edit, Error, File, Fingerprint, Mode, Plan, Result, Tree, composed, path};
use crate::store::{Fetched, Source, Workspace};

/// What `pin SOURCE` pinned.
pub struct Pinned {
    pub pin: Pin,
    /// The submodules of the source, which are left out.
    pub submodules: Vec<String>,
}

fn fingerprints(files: &Tree) -> Result<BTreeMap<String, Fingerprint>> {
    let entry = |file: &File| Ok((composed(&file.path).into_owned(), file.fingerprint()?));
    Ok(Error::gather(files.par_iter().map(entry).collect::<Vec<_>>())?.into_iter().collect())
}

/// Whether `files` are just what the lock says.
fn is_intact(pin: &Pin, files: &Tree) -> Result<bool> {
    let found = fingerprints(files)?;
    Ok(found.keys().eq(pin.files.keys())
        && found.values().zip(pin.files.values()).all(|(&file, entry)| entry.fault(file).is_none()))
}

/// The entry of the lock for a fetched upstream.
///
/// # Errors
/// When a path of the source would lie outside its folder.
pub fn describe(fetched: &Fetched) -> Result<Pin> {
    let locked = |(path, Fingerprint { digest, mode })| {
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
        version: version(&fetched.files),
        files,
    })
}

/// The version in the plugin's manifest, or else the package's.
fn version(files: &Tree) -> Option<String> {
    let rank = |path: &str| match path::split(path) {
        (folder, "plugin.json") if folder.starts_with('.') && !folder.contains('/') => Some(0),
        (".", "package.json") => Some(1),
        _ => None,
    };
    let versions = files.iter().filter_map(|file| {
        let rank = rank(&file.path)?;
        let manifest: serde_json::Value = serde_json::from_str(&file.text().ok()??).ok()?;
        Some((rank, &file.path, manifest.get("version")?.as_str()?.to_owned()))
    });
    versions.min().map(|(.., version)| version)
}

/// Plans to vendor `source` as `name`, and to lock it.
pub fn vendor(workspace: &Workspace, name: &str, source: Source<'_>) -> Result<(Pinned, Plan)> {
    let (mut lock, vendored) = (workspace.lock()?, workspace.vendored(name)?);
    let fetched = workspace.fetch(source)?;
    let (pin, folder) = (describe(&fetched)?, lock::folder(name));
    let mut plan = Plan::default();
    if !is_intact(&pin, &vendored)? {
        if !lock.0.contains_key(name) && !vendored.is_empty() {
            let cause =
                "holds files that `pin` did not put there; move it away, or give another --name";
            return Err(Error::in_file(&folder, cause));
        }
        plan.push(folder, Edit::Tree(fetched.files));
    }
    if lock.0.insert(name.to_owned(), pin.clone()).as_ref() != Some(&pin) {
        plan.push(LOCK, Edit::Text(lock.to_toml()));
    }
    Ok((Pinned { pin, submodules: fetched.submodules }, plan))
}

/// Plans to bring back each upstream that differs from the lock, and gives their folders.
pub fn restore(workspace: &Workspace) -> Result<(Vec<String>, Plan)> {
    let (lock, mut plan) = (workspace.lock()?, Plan::default());
    if lock.0.is_empty() {
        let remedy = "nothing is pinned; start with `pstack-parity pin SOURCE --name NAME`";
        return Err(Error::in_file(LOCK, remedy));
    }
    for (name, pin) in &lock.0 {
        if is_intact(pin, &workspace.vendored(name)?)? {
            continue;
        }

        let fetched = workspace.fetch(Source::of_pin(pin))?;
        if !is_intact(pin, &fetched.files)? {
            let cause = format!("no longer holds the files that are locked as `{name}`");
            return Err(Error::in_file(&pin.origin, cause));
        }
        plan.push(lock::folder(name), Edit::Tree(fetched.files));
    }
    Ok((plan.paths().map(str::to_owned).collect(), plan))
}
