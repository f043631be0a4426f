//! Decides whether a new upstream file belongs in the port. That depends on whether the port carries its neighbours.

use std::collections::BTreeMap;

use crate::audit::Snapshot;
use crate::merge::cause::Cause;
use crate::merge::change::MergeDecision;
use crate::merge::reasons::GivenReasons;
use crate::model::{File, Tree, path};

/// Decides whether to add a new upstream file (`new`). The port's treatment of the neighbouring files is the guide.
///
/// `old` is the old upstream, and `top` is its root folder. `is_carried` says whether the port follows an old file.
pub fn decide_new_file(
    new: &str,
    (old, top): (&Tree, &str),
    is_carried: impl Fn(&File) -> bool,
    given: &GivenReasons<'_>,
) -> MergeDecision {
    let mut folders = path::folders(new).rev();
    let Some(folder) = folders.find(|folder| old.below(folder).next().is_some()) else {
        return MergeDecision::Ready;
    };
    let files =
        Vec::from_iter(old.below(folder).map(|file| (Inside::of(folder, &file.path), file)));
    let is_top = path::below(top, folder).is_none_or(str::is_empty);

    // Skip the new file if the port dropped every old file in the folder, all with the same reason. This does not apply
    // to upstream's root folder. Nor does it apply to a folder that held a single file, which is too little evidence,
    // unless that file was a `SKILL.md`.
    let refusal = |file: &File| if is_carried(file) { None } else { given.get(&file.path, None) };
    if let Some(reason) = refusal(files[0].1)
        && (!is_top && (files.len() > 1 || files[0].0.entry == "SKILL.md"))
        && files.iter().all(|it| refusal(it.1).is_some_and(|own| own.text == reason.text))
    {
        return MergeDecision::Skipped(reason);
    }
    let is_folder = Inside::of(folder, new).rest.is_some();
    if is_top && is_folder && !files.iter().all(|it| is_carried(it.1)) {
        return MergeDecision::conflict(Cause::Neighbours, None);
    }
    // Choose the existing files to judge by. For a file in a new folder, prefer the `SKILL.md` files of the folders
    // beside it. For a file in an existing folder, prefer the files directly in that folder.
    let is_skill = |place: &Inside<'_>| place.rest == Some("SKILL.md");
    let among_skills = is_folder && files.iter().any(|it| is_skill(&it.0));
    let has_files = files.iter().any(|it| it.0.rest.is_none());
    let mut entries = BTreeMap::<_, bool>::new();
    for (place, file) in &files {
        let is_like = if among_skills {
            is_skill(place)
        } else {
            is_folder || !has_files || place.rest.is_none()
        };
        if is_like {
            *entries.entry(place.entry).or_default() |= is_carried(file);
        }
    }
    // Add the new file if the port carries at least half of the comparable files or folders beside it. Upstream's root
    // folder holds unrelated things, so there the port must carry all of them.
    let carried = entries.values().filter(|is_carried| **is_carried).count();
    if carried == entries.len() || !is_top && 2 * carried >= entries.len() {
        MergeDecision::Ready
    } else {
        MergeDecision::conflict(Cause::Neighbours, None)
    }
}

/// Whether a file can be created at `new` without clashing with an existing file or folder.
///
/// `leaving` is the file that is being moved to `new`, which does not count.
pub fn is_free(
    new: &str,
    leaving: Option<&str>,
    Snapshot { config, port, excluded_port, ignored, .. }: &Snapshot,
) -> bool {
    let is_named = |own: &str| {
        let holds =
            |port: &str| path::below(own, port).is_some() && path::below(port, new).is_some();
        config.map.0.iter().any(|map| holds(&map.port))
    };
    let own = config.own_paths().into_iter().filter(|own| !is_named(own));
    let upstreams = config.map.0.iter().map(|map| &*map.upstream).filter(|folder| *folder != ".");
    let files = port
        .iter()
        .chain(excluded_port.iter())
        .map(|file| &*file.path)
        .filter(|path| Some(*path) != leaving);
    let mut taken =
        files.chain(ignored.paths.iter().map(String::as_str)).chain(own).chain(upstreams);
    // Letter case is ignored, as some file systems ignore it.
    let starts = |path: &str, folder: &str| {
        matches!(path.as_bytes().get(folder.len()), None | Some(b'/'))
            && path.get(..folder.len()).is_some_and(|start| start.eq_ignore_ascii_case(folder))
    };
    !taken.any(|there| starts(new, there) || starts(there, new))
}

/// A path relative to some folder, split at its first slash: `a/b/c.md` has the `entry` `a` and the `rest` `b/c.md`.
struct Inside<'a> {
    entry: &'a str,
    rest: Option<&'a str>,
}

impl<'a> Inside<'a> {
    fn of(folder: &str, path: &'a str) -> Self {
        let path = path::below(folder, path).unwrap_or(path);
        let (entry, rest) =
            path.split_once('/').map_or((path, None), |(entry, rest)| (entry, Some(rest)));
        Self { entry, rest }
    }
}
