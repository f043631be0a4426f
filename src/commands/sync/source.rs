//! Fetches the new upstream release, and refuses one that looks like a mistake.

use std::collections::BTreeMap;
use std::path::Path;

use crate::audit::{Snapshot, Target};
use crate::formats::decisions::Reason;
use crate::formats::lock::Pin;
use crate::model::{Error, Result, Tree, path};
use crate::store::{Fetched, Source, Workspace};

/// What `sync` is asked to do.
pub struct SyncRequest<'a> {
    /// The new upstream: a folder, or a git revision of the repository that upstream came from.
    pub to: &'a str,
    /// The current folder, which a relative `to` starts from.
    pub here: &'a Path,
    /// With `--subdir`: the subfolder of the new upstream to use, instead of the one that the lock file records.
    pub subdir: Option<&'a str>,
    /// The name of the upstream to sync. Needed only if the port has several upstreams.
    pub name: Option<&'a str>,
    /// With `--skip`: the upstream changes to leave out of the port, and the reason to record for them.
    pub skip: Option<(&'a [Target], &'a Reason)>,
    /// Whether to sync even if the new upstream is older than the current one, or lacks over half of its paths.
    pub force: bool,
    /// Whether `--apply` was given. Without it, the sync is only a preview.
    pub applies: bool,
}

impl SyncRequest<'_> {
    /// Returns the command-line flags needed to repeat this sync, besides `--to` and `--name`.
    pub fn flags(&self) -> Vec<String> {
        let subdir = self.subdir.into_iter().flat_map(|it| ["--subdir", it]).map(str::to_owned);
        let skip = self.skip.into_iter().flat_map(|(targets, reason)| {
            let targets = targets.iter().map(Target::to_string);
            std::iter::once("--skip".to_owned())
                .chain(targets)
                .chain([format!("--reason={}", reason.text)])
        });
        subdir.chain(self.force.then(|| "--force".to_owned())).chain(skip).collect()
    }
}

pub fn fetch(
    workspace: &Workspace,
    request: &SyncRequest<'_>,
    (snapshot, folder): (&Snapshot, &str),
    pin: Option<&Pin>,
) -> Result<Fetched> {
    let SyncRequest { to, here, .. } = *request;
    let pinned = pin.and_then(|pin| pin.subdir.as_deref());
    let target = here.join(to);
    let since = pin.filter(|pin| pin.commit.is_some());
    let origin = workspace.origin(here, to);
    let source = match since {
        _ if workspace.is_at(&target) => {
            return Err(Error::in_file(to, "is this workspace, and not a release of upstream"));
        }
        Some(pin) if target.is_dir() && workspace.has_revision(&pin.origin, to) => {
            let remedy = format!(
                "is both a folder and a revision; write `./{to}`, or the revision's full name"
            );
            return Err(Error::in_file(to, remedy));
        }
        _ if target.is_dir() => {
            // The folder given with `--to` may be upstream's whole repository, or just the subfolder that was ported.
            // The lock file records that subfolder (`pinned`). Descend into it only if the given folder contains it.
            let subdir = request.subdir.or(pinned.filter(|subdir| target.join(subdir).is_dir()));
            Source { origin: &origin, rev: None, subdir }
        }
        Some(pin) => {
            Source { origin: &pin.origin, rev: Some(to), subdir: request.subdir.or(pinned) }
        }
        None => {
            return Err(Error::in_file(
                to,
                "is not a folder, and only an upstream pinned from git has revisions",
            ));
        }
    };
    let files = snapshot.upstream.iter().chain(snapshot.excluded.iter());
    let old = Vec::from_iter(files.filter_map(|file| path::below(folder, &file.path)));
    let origin = workspace.open(source, since.is_some())?;
    let advice = || folder_level_advice(&old, &origin.take(None, None).ok()?.files);
    let mut fetched = origin.take(source.subdir, since).map_err(|error| {
        match source.subdir.and_then(|_| advice()) {
            Some(advice) => error.and(Error::new(advice)),
            None => error,
        }
    })?;
    // If the user gave a local clone, record its remote in the lock, so that others can fetch from it. If the user gave
    // a revision, keep the repository that the lock already names.
    if source.rev.is_none() {
        workspace.prefer_remote(&origin, &mut fetched);
    }
    workspace.leave_out_private(&mut fetched, path::split(folder).1, pin)?;
    let found = old.iter().filter(|path| fetched.files.get(path).is_some()).count();
    if request.force {
        Ok(fetched)
    } else if fetched.is_older {
        Err(Error::in_file(to, "is older than the pinned commit; to go back to it, add --force"))
    } else if 2 * found < old.len() {
        let remedy = advice()
            .unwrap_or_else(|| "if it is the next release all the same, add --force".to_owned());
        Err(Error::in_file(
            to,
            format!("has only {found} of the {} pinned files at their paths; {remedy}", old.len()),
        ))
    } else {
        Ok(fetched)
    }
}

/// Returns advice for a user who gave `sync --to` a parent folder or a subfolder of upstream. `old` are the paths of
/// the old upstream, and `new` are the files in the given folder.
///
/// Returns `None` unless adding or removing a leading folder makes at least half of the paths match.
fn folder_level_advice(old: &[&str], new: &Tree) -> Option<String> {
    /// Lists every way to split `path` at a slash: `a/b/c` gives `(a, b/c)` and `(a/b, c)`.
    fn cuts(path: &str) -> impl Iterator<Item = (&str, &str)> {
        path.match_indices('/').map(|(slash, _)| (&path[..slash], &path[slash + 1..]))
    }
    let pinned = foldhash::HashSet::from_iter(old.iter().copied());
    let mut levels = BTreeMap::<_, usize>::new();
    for file in new.iter() {
        let inside =
            cuts(&file.path).chain([(".", &*file.path)]).filter(|(_, rest)| pinned.contains(rest));
        inside.for_each(|(folder, _)| *levels.entry((true, folder)).or_default() += 1);
    }
    let above = old.iter().flat_map(|path| cuts(path)).filter(|(_, rest)| new.get(rest).is_some());
    above.for_each(|(folder, _)| *levels.entry((false, folder)).or_default() += 1);
    let fits = |((is_inside, _), count): &((bool, &str), usize)| {
        2 * count >= if *is_inside { old.len() } else { new.len() }
    };
    let ((is_inside, folder), _) =
        levels.into_iter().filter(fits).max_by_key(|(_, count)| *count)?;
    Some(if is_inside {
        format!("the pinned files are in its folder `{folder}`: add --subdir {folder}")
    } else {
        format!("it is only the folder `{folder}` of upstream: give the folder that holds that")
    })
}
