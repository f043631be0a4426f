//! Whether a file that is new upstream belongs in the port, judged by the files beside it.

use std::collections::BTreeMap;

use crate::audit::Snapshot;
use crate::merge::cause::Cause;
use crate::merge::change::MergeDecision;
use crate::merge::reasons::GivenReasons;
use crate::model::{File, Tree, path};

/// `is_carried` says whether the port follows a file of `old`, which is all of `top`.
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

    // A README and a licence that were left out at the top say nothing of a new folder there,
    // and one file says nothing of its folder unless it is the skill itself.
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
    // A skill is like the skills beside it, and a file like the files.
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
    // The top of a repository holds things of all kinds, so there only a whole copy takes more.
    let carried = entries.values().filter(|is_carried| **is_carried).count();
    if carried == entries.len() || !is_top && 2 * carried >= entries.len() {
        MergeDecision::Ready
    } else {
        MergeDecision::conflict(Cause::Neighbours, None)
    }
}

/// Whether a file can be made at `new` without harm to anything that is there, but the file that
/// is `leaving` for it.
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

/// A path inside a folder: `a/b/c.md` has the entry `a` and the rest `b/c.md`.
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
