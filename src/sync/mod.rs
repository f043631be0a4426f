//! `sync`: the same alignment over three trees, the pinned upstream, a new one and the port.

mod change;
mod files;
mod left;
mod patch;
mod refusals;
mod rows;
mod sentences;
mod stranded;
mod writes;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

pub use change::{Change, ChangeKind, State};

use crate::align::align;
use crate::audit::{Ids, Kind};
use crate::config::{CONFIG, Maps};
use crate::decisions::Reason;
use crate::edit::accept::Target;
use crate::edit::pin;
use crate::lock::{self, LOCK, Pin};
use crate::plan::{Edit, Plan};
use crate::text::composed;
use crate::{Audit, Blob, Commit, Digest, Error, Fetched, File, Result, Snapshot, path};
use change::Standing;
use files::{Audited, Trees};
use writes::Write;

/// What a new upstream asks of the port.
#[derive(Debug, Serialize)]
pub struct Sync {
    /// The name of the upstream.
    pub name: String,
    /// Its URL, unless it is on someone's machine.
    pub origin: Option<String>,
    /// The release that is pinned.
    pub from: Release,
    /// The new one.
    pub to: Release,
    /// Sorted by the port's file.
    pub changes: Vec<Change>,
    /// The commits between the two, oldest first, when the source is git.
    pub commits: Vec<Commit>,
    /// The submodules of the new upstream, which are left out.
    pub submodules: Vec<String>,
    /// The folder that upstream's paths start with.
    #[serde(skip)]
    pub folder: String,
}

/// One state of an upstream.
#[derive(Debug, Serialize)]
pub struct Release {
    /// The version in its manifest.
    pub version: Option<String>,
    /// Its commit.
    pub commit: Option<String>,
    /// The digest of the list of its files.
    pub sha256: Digest,
}

/// What to sync.
#[derive(Debug)]
pub struct Request<'a> {
    /// The folder of the upstream that gets a new release.
    pub folder: &'a str,
    /// The new release.
    pub fetched: Fetched,
    /// The text of each port file that has any, with its line ends as they are.
    pub port_texts: &'a BTreeMap<&'a str, String>,
    /// The changes to decline, and why.
    pub skip: Option<(&'a [Target], &'a Reason)>,
    /// Whether to plan `--apply`, or only to look.
    pub applies: bool,
}

impl Release {
    fn new<'a>(pin: Option<&Pin>, files: impl Iterator<Item = &'a File>, folder: &str) -> Self {
        let files = files.filter_map(|file| Some((path::below(folder, &file.path)?, file.digest)));
        let (version, commit) =
            pin.map_or((None, None), |pin| (pin.version.clone(), pin.commit.clone()));
        Self { version, commit, sha256: Digest::of_list(files) }
    }

    /// Its version and short commit, or else the start of its digest.
    pub fn label(&self) -> String {
        match (&self.version, &self.commit) {
            (Some(version), Some(commit)) => format!("{version} ({commit:.7})"),
            (Some(version), None) => version.clone(),
            (None, Some(commit)) => format!("{commit:.7}"),
            (None, None) => format!("{:.7}", self.sha256.to_string()),
        }
    }
}

impl Sync {
    /// How many changes have this state.
    pub fn count(&self, state: State) -> usize {
        self.changes.iter().filter(|change| change.state == state).count()
    }
}

/// The folder of the upstream called `name`, or of the only one.
///
/// # Errors
/// When that is not exactly one folder.
pub fn folder(snapshot: &Snapshot, name: Option<&str>) -> Result<String> {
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

/// Gives each change of upstream its state. The plan is empty unless the request applies them.
///
/// # Errors
/// When a tree cannot be audited, the vendored upstream is modified, a skip names nothing, or the
/// changes are to be applied and cannot be.
pub fn plan(snapshot: &Snapshot, request: Request<'_>) -> Result<(Sync, Plan)> {
    let (folder, fetched) = (request.folder, &request.fetched);
    let ported = snapshot.align();
    let before = Audit::of_aligned(snapshot, &ported)?;
    check_starts(snapshot, &before)?;
    let name = path::split(folder).1;
    let old_pin = snapshot.lock.0.get(name).filter(|_| folder == lock::folder(name));
    let new_pin = match (old_pin, pin::describe(fetched)?) {
        // A folder with the pinned files is no reason to forget the commit that they came from.
        (Some(old), new)
            if old.commit.is_some() && new.commit.is_none() && old.files == new.files =>
        {
            old.clone()
        }
        (_, new) => new,
    };
    let blobs: BTreeMap<_, _> = fetched
        .files
        .iter()
        .map(|(file, blob)| (path::join(folder, &composed(file)), blob))
        .collect();
    let mut next = with_upstream(snapshot, folder, &blobs)?;
    if old_pin.is_some() {
        next.lock.0.insert(name.to_owned(), new_pin.clone());
    }

    let (changes, writes) = changes(snapshot, (&ported, &before), &next, &request, &blobs)?;
    let release =
        |pin, of: &Snapshot| Release::new(pin, of.upstream.iter().chain(&of.excluded), folder);
    let Fetched { files, commits, submodules, .. } = request.fetched;
    let sync = Sync {
        name: name.to_owned(),
        origin: new_pin.public_origin().map(str::to_owned),
        from: release(old_pin, snapshot),
        to: release(Some(&new_pin), &next),
        changes,
        commits,
        submodules,
        folder: folder.to_owned(),
    };
    if !request.applies {
        return Ok((sync, Plan::default()));
    }
    let old_pin = check_applies(&next, folder, old_pin)?;
    let mut plan = writes::apply(writes, &mut next);
    rows::settle(&before, &next, &sync.changes)?.add_to(&mut plan);
    if old_pin.files != new_pin.files {
        plan.push(folder, Edit::Tree(files));
    }
    if *old_pin != new_pin {
        plan.push(LOCK, Edit::Text(next.lock.to_toml()));
    }
    Ok((sync, plan))
}

fn check_starts(snapshot: &Snapshot, audit: &Audit) -> Result<()> {
    let mut compared = snapshot.upstream.iter().chain(&snapshot.port);
    if compared.any(|file| file.is_markdown() && file.text().is_none()) {
        return Err(Error::new("a sync edits Markdown; load with `Workspace::keeping_sources`"));
    }
    match audit.findings.iter().find(|finding| finding.kind == Kind::UpstreamModified) {
        Some(modified) => Err(Error::in_file(
            &modified.file,
            "differs from the lock; restore it with `pstack-parity pin`",
        )),
        None => Ok(()),
    }
}

/// Each change from the upstream of `snapshot` to that of `next`, and the edits of the ready ones.
fn changes(
    snapshot: &Snapshot,
    ported: Audited<'_>,
    next: &Snapshot,
    request: &Request<'_>,
    blobs: &BTreeMap<String, &Blob>,
) -> Result<(Vec<Change>, Vec<Write>)> {
    let Request { folder, port_texts, skip, .. } = *request;
    let own = |files: &[File]| {
        Vec::from_iter(files.iter().filter(|f| path::below(folder, &f.path).is_some()).cloned())
    };
    let (old, new, ahead) = (own(&snapshot.upstream), own(&next.upstream), next.align());
    let released = align(&old, &new, &Maps::single(folder, folder), &[]);
    let unapplied = Audit::of_aligned(next, &ahead)?;
    let trees = Trees::new(snapshot, ported, (&ahead, &unapplied), &released);
    let mut files: Vec<_> = released.par_iter().filter_map(|file| trees.changes(file)).collect();
    let mut excluded = files::excluded(snapshot, next);

    let mut all: Vec<_> =
        files.iter_mut().flat_map(|file| &mut file.changes).chain(&mut excluded).collect();
    let mut ids = Ids::with_capacity(all.len());
    for change in &mut all {
        let [old, new, _] = change.texts();
        change.id = ids.next(&[&change.file, change.kind.name(), old, new]);
    }
    if let Some((targets, reason)) = skip {
        decline(all, targets, reason)?;
    }

    // A change that cannot be written becomes a conflict here.
    let writes = files.par_iter_mut().map(|file| writes::of(file, snapshot, blobs, port_texts));
    let writes = writes::without_clashes(Error::gather(writes.collect::<Vec<_>>())?)?;
    let mut changes: Vec<_> =
        files.into_iter().flat_map(|file| file.changes).chain(excluded).collect();
    changes.sort_by(|a, b| a.file.cmp(&b.file));
    Ok((changes, writes))
}

/// `snapshot` with other files in `folder`.
fn with_upstream(
    snapshot: &Snapshot,
    folder: &str,
    blobs: &BTreeMap<String, &Blob>,
) -> Result<Snapshot> {
    let is_old = |path: &str| path::below(folder, path).is_some();
    let is_excluded = |path: &str| snapshot.config.exclusion(path).is_some();
    let read = |(path, blob): (&String, &&Blob)| match blob.to_file(path) {
        Err(_) if is_excluded(path) => Ok(blob.to_unsplit_file(path)),
        file => file,
    };
    let files = Error::gather(blobs.par_iter().map(read).collect::<Vec<_>>())?;
    let mut next = snapshot.clone();
    next.listing.remove(is_old);
    files.iter().for_each(|file| next.listing.add(file.clone()));
    let (excluded, compared): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| is_excluded(&file.path));
    for (own, new) in [(&mut next.upstream, compared), (&mut next.excluded, excluded)] {
        own.retain(|file| !is_old(&file.path));
        own.extend(new);
        own.sort_by(|a, b| a.path.cmp(&b.path));
    }
    Ok(next)
}

fn decline(mut changes: Vec<&mut Change>, targets: &[Target], reason: &Reason) -> Result<()> {
    for target in targets {
        let names = |change: &&mut &mut Change| {
            let sides = [&change.old, &change.new, &change.port].into_iter().flatten();
            target.names(
                change.id,
                sides.map(|place| (&*place.path, place.line)).chain([(&*change.file, 0)]),
            )
        };
        // With no changes at all, this is the same command run once more.
        if !changes.is_empty() && !changes.iter_mut().any(|change| names(&change)) {
            return Err(Error::new(format_args!(
                "--skip {target} names no change; `sync` without it lists them"
            )));
        }
        for change in changes.iter_mut().filter(names).filter(|change| change.is_pending()) {
            change.set(Standing::Skipped(reason.clone()));
        }
    }
    Ok(())
}

fn check_applies<'a>(next: &Snapshot, folder: &str, pin: Option<&'a Pin>) -> Result<&'a Pin> {
    let pin = pin.ok_or_else(|| {
        Error::in_file(folder, "is not pinned, and --apply moves a pin; start with `pstack-parity pin SOURCE --name NAME`")
    })?;
    let is_gone =
        |mapped: &&String| path::below(folder, mapped).is_some() && !next.listing.has(mapped);
    match next.config.map.0.iter().map(|map| &map.upstream).find(is_gone) {
        Some(gone) => Err(Error::in_file(
            CONFIG,
            format!("a [[map]] names `{gone}`, which the new upstream lacks; change it first"),
        )),
        None => Ok(pin),
    }
}
