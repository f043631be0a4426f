//! `sync`: shows what a new release of upstream asks of the port, and takes it.

use std::path::Path;

use super::pin;
use crate::audit::ledger::refs;
use crate::audit::{Audit, Snapshot, Target};
use crate::formats::decisions::Reason;
use crate::formats::lock::{self, Pin};
use crate::formats::paths::{CONFIG, EVIDENCE, LOCK};
use crate::merge::{self, Release, Upgrade};
use crate::model::{Edit, Error, Kind, Plan, Result, path};
use crate::report;
use crate::store::{Fetched, Source, Workspace};

/// What to sync.
pub struct SyncRequest<'a> {
    /// A folder, or a revision of the pinned origin.
    pub to: &'a str,
    /// The folder in which `to` was typed.
    pub here: &'a Path,
    /// Which upstream, when there are several.
    pub name: Option<&'a str>,
    /// The changes to decline, and why.
    pub skip: Option<(&'a [Target], &'a Reason)>,
    /// Whether to plan `--apply`, or only to look.
    pub applies: bool,
}

/// What a sync found.
pub struct Synced {
    pub upgrade: Upgrade,
    /// Where the plan saves the audit of it.
    pub saved: Option<String>,
}

/// Gives each change of upstream its state. The plan is empty unless the request applies them.
pub fn run(workspace: &Workspace, request: &SyncRequest<'_>) -> Result<(Synced, Plan)> {
    let snapshot = workspace.load()?;
    request.skip.iter().try_for_each(|(_, reason)| refs::check_reason(reason, &snapshot))?;
    let folder = &folder(&snapshot, request.name)?;
    let name = path::split(folder).1;
    let old_pin = if *folder == lock::folder(name) { snapshot.lock.0.get(name) } else { None };
    let fetched = fetch(workspace, request, old_pin)?;
    let before = Audit::new(&snapshot)?;
    if let Some(modified) = before.findings.iter().find(|f| f.kind == Kind::UpstreamModified) {
        let remedy = "differs from the lock; restore it with `pstack-parity pin`";
        return Err(Error::in_file(&modified.file, remedy));
    }
    let new_pin = match (old_pin, pin::describe(&fetched)?) {
        // A folder with the pinned files is no reason to forget the commit that they came from.
        (Some(old), new)
            if old.commit.is_some() && new.commit.is_none() && old.files == new.files =>
        {
            old.clone()
        }
        (_, new) => new,
    };
    let mut next = snapshot.with_upstream(folder, &fetched.files);
    if old_pin.is_some() {
        next.lock.0.insert(name.to_owned(), new_pin.clone());
    }

    let (changes, writes) = merge::changes((&snapshot, &before), &next, folder, request.skip)?;
    let Fetched { files, commits, submodules, .. } = fetched;
    let upgrade = Upgrade {
        name: name.to_owned(),
        origin: new_pin.public_origin().map(str::to_owned),
        from: Release::new(old_pin, &snapshot, folder)?,
        to: Release::new(Some(&new_pin), &next, folder)?,
        changes,
        commits,
        submodules,
        folder: folder.to_owned(),
    };
    if !request.applies {
        return Ok((Synced { upgrade, saved: None }, Plan::default()));
    }
    let old_pin = check_applies(&next, folder, old_pin)?;
    let mut plan = merge::write_into(&mut next, writes);
    let after = Audit::new(&next)?;
    merge::settle(&before, (&next, &after), &upgrade.changes).finish()?.add_to(&mut plan, &next);
    if old_pin.files != new_pin.files {
        plan.push(folder, Edit::Tree(files));
    }
    if *old_pin != new_pin {
        plan.push(LOCK, Edit::Text(next.lock.to_toml()));
    }
    let saved = (!upgrade.changes.is_empty()).then(|| audit_path(workspace, &upgrade));
    if let Some(path) = &saved {
        plan.push(path, Edit::Text(report::sync::audit(&upgrade, true)));
    }
    Ok((Synced { upgrade, saved }, plan))
}

fn fetch(workspace: &Workspace, request: &SyncRequest<'_>, pin: Option<&Pin>) -> Result<Fetched> {
    let SyncRequest { to, here, .. } = *request;
    let (subdir, since) =
        pin.map_or((None, None), |pin| (pin.subdir.as_deref(), pin.commit.as_deref()));
    if here.join(to).is_dir() {
        // The folder may be the whole origin, or just the part of it that is pinned.
        let subdir = subdir.filter(|subdir| here.join(to).join(subdir).is_dir());
        return workspace.fetch(Source {
            origin: &workspace.origin(here, to),
            rev: None,
            subdir,
            since,
        });
    }
    match pin.filter(|pin| pin.commit.is_some()) {
        Some(pin) => workspace.fetch(Source { origin: &pin.origin, rev: Some(to), subdir, since }),
        None => Err(Error::in_file(
            to,
            "is not a folder, and only an upstream pinned from git has revisions",
        )),
    }
}

/// The folder of the upstream called `name`, or of the only one.
///
/// # Errors
/// When that is not exactly one folder.
fn folder(snapshot: &Snapshot, name: Option<&str>) -> Result<String> {
    let (names, mut folders): (Vec<_>, Vec<_>) = snapshot.upstream_folders().into_iter().unzip();
    match name.map_or((names.len() == 1).then_some(0), |name| {
        names.iter().position(|known| *known == name)
    }) {
        Some(index) => Ok(folders.swap_remove(index)),
        None => {
            Err(Error::new(format_args!("say which upstream with --name: {}", names.join(", "))))
        }
    }
}

fn check_applies<'a>(next: &Snapshot, folder: &str, pin: Option<&'a Pin>) -> Result<&'a Pin> {
    let pin = pin.ok_or_else(|| {
        Error::in_file(folder, "is not pinned, and --apply moves a pin; start with `pstack-parity pin SOURCE --name NAME`")
    })?;
    let is_gone = |mapped: &&String| {
        path::below(folder, mapped).is_some()
            && next.upstream.below(mapped).chain(next.excluded.below(mapped)).next().is_none()
    };
    match next.config.map.0.iter().map(|map| &map.upstream).find(is_gone) {
        Some(gone) => Err(Error::in_file(
            CONFIG,
            format!("a [[map]] names `{gone}`, which the new upstream lacks; change it first"),
        )),
        None => Ok(pin),
    }
}

/// A name for the audit that no earlier one has.
fn audit_path(workspace: &Workspace, sync: &Upgrade) -> String {
    let label = format!("sync {} {} to {}", sync.name, sync.from.label(), sync.to.label());
    let words = label
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
        .filter(|word| !word.is_empty());
    let stem = format!("{EVIDENCE}/{:.150}", words.collect::<Vec<_>>().join("-"));
    let numbered = (2..).map(|nth| format!("{stem}-{nth}.md"));
    std::iter::once(format!("{stem}.md"))
        .chain(numbered)
        .find(|path| !workspace.has(path))
        .unwrap_or_default()
}
