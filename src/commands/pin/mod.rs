//! `pin`: copies an upstream into `upstream/NAME`, and records its commit and file hashes in the lock file.

mod base;
pub mod check;
mod describe;

pub use self::describe::describe;
use self::describe::differing;
use crate::formats::lock::{self, Lock, Pin};
use crate::formats::paths::LOCK;
use crate::model::{Edit, Error, Plan, Result, path};
use crate::store::{self, Fetched, Source, Workspace};
use crate::suggest::base::Base;

/// What `pin SOURCE` is asked to do.
pub struct PinRequest<'a> {
    pub source: Source<'a>,
    /// The `NAME` in `upstream/NAME`. By default, the name of the source's folder or repository.
    pub name: Option<&'a str>,
    /// With `--find-base`: the port whose base commit is to be found, as a path from the folder that holds `parity/`.
    pub port: Option<&'a str>,
}

/// The result of `pin SOURCE`: the upstream's name and lock file entry, and what was left out of the copy.
pub struct Pinned {
    pub name: String,
    pub pin: Pin,
    pub base: Option<Base>,
    /// The git submodules in upstream's repository. They are not copied.
    pub submodules: Vec<String>,
    /// If upstream is copied from a plain folder: the files left out because git ignores or does not track them.
    pub private: Vec<String>,
}

/// Plans to copy an upstream into `upstream/NAME`, and to record it in the lock file.
pub fn vendor(
    workspace: &Workspace,
    &PinRequest { mut source, name, port }: &PinRequest<'_>,
) -> Result<(Pinned, Plan)> {
    let mut lock = workspace.lock()?;
    source.rev = source.rev.or(port.and(Some("HEAD")));
    let mut origin = workspace.open(source, port.is_some())?;
    let mut subdir = source.subdir.map(path::typed);
    let mut base = None;
    if let Some((port, tip)) = port.zip(origin.tip()) {
        let (found, folder) = base::find(workspace, tip, subdir.as_deref(), port)?;
        tip.commit = found.revision.id.clone();
        subdir = Some(folder);
        base = Some(found);
    }
    let mut fetched = origin.take(subdir.as_deref(), None)?;
    let typed = [&fetched.origin, fetched.subdir.as_deref().unwrap_or_default()].join("/");
    let known = pinned_as(&fetched, &lock);
    workspace.prefer_remote(&origin, &mut fetched);
    let name = match name.or(known).or_else(|| pinned_as(&fetched, &lock)) {
        Some(name) => name.to_owned(),
        None => default_name(&typed, &lock)?,
    };
    workspace.leave_out_private(&mut fetched, &name, None)?;
    let pin = describe(&fetched)?;
    let vendored = workspace.vendored(&name, lock.0.get(&name))?;
    let is_there = differing(&pin, &vendored)?.is_empty();
    let mut plan = Plan::default();
    if !is_there && !lock.0.contains_key(&name) && !vendored.is_empty() {
        let cause =
            "holds files that `pin` did not put there; move it away, or give another --name";
        return Err(Error::in_file(&lock::folder(&name), cause));
    }
    workspace.vendor(&name, &fetched.files, is_there, &mut plan)?;
    if lock.0.insert(name.clone(), pin.clone()).as_ref() != Some(&pin) {
        plan.push(LOCK, Edit::Text(lock.to_toml()));
    }
    Ok((Pinned { name, pin, base, submodules: fetched.submodules, private: fetched.private }, plan))
}

/// Returns the name of the upstream in `lock` that has the same origin and subfolder as `fetched`, if there is one.
fn pinned_as<'a>(fetched: &Fetched, lock: &'a Lock) -> Option<&'a str> {
    let is_same = |pin: &Pin| pin.origin == fetched.origin && pin.subdir == fetched.subdir;
    lock.0.iter().find(|(_, pin)| is_same(pin)).map(|(name, _)| &**name)
}

/// Names an upstream after the last part of `path`, skipping generic ones: `kit.git/skills` gives `kit`.
fn default_name(path: &str, lock: &Lock) -> Result<String> {
    let mut names = path.rsplit(['/', ':']).map(|name| name.trim_end_matches(".git"));
    match names.find(|name| !matches!(*name, "" | "skills" | "docs" | "src")) {
        Some(name) if lock::is_valid_name(name) && !lock.0.contains_key(name) => {
            Ok(name.to_owned())
        }
        _ => Err(Error::new("say what to call this upstream, with --name")),
    }
}

/// Plans to restore each copy in `upstream/` that differs from the lock file, by fetching it again. Returns the folders
/// of those copies.
pub fn restore(workspace: &Workspace) -> Result<(Vec<String>, Plan)> {
    let lock = workspace.pins()?;
    let mut plan = Plan::default();
    for (name, pin) in &lock.0 {
        if differing(pin, &workspace.vendored(name, Some(pin))?)?.is_empty() {
            continue;
        }
        let files = workspace.fetch(pin)?;
        if !differing(pin, &files)?.is_empty() {
            let cause = format!("no longer holds the files that are locked as `{name}`");
            return Err(Error::in_file(&pin.origin, cause));
        }
        plan.push(lock::folder(name), Edit::Tree(store::stored(&files)?));
    }
    Ok((plan.paths().map(str::to_owned).collect(), plan))
}
