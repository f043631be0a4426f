//! Which folder of a repository the port was made from.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::likeness::{Likeness, PortIndex, shared_end};
use crate::model::path;

/// The folder that stands where the top of the port stands. `versions` are all that upstream ever had.
pub fn folder<'a>(
    port: &PortIndex,
    versions: impl Iterator<Item = (&'a str, &'a Likeness)>,
) -> &'a str {
    // For each file of the port, the paths that have had most of it.
    let mut sources = vec![(0, BTreeSet::new()); port.paths.len()];
    for (path, likeness) in versions {
        let Some((most, paths)) = likeness.partner.map(|file| &mut sources[file]) else { continue };
        if likeness.shared.len() > *most {
            (*most, *paths) = (likeness.shared.len(), BTreeSet::new());
        }
        paths.extend((likeness.shared.len() == *most).then_some(path));
    }
    let mut votes = BTreeMap::<_, usize>::new();
    for ((weight, paths), own) in sources.iter().zip(&port.paths) {
        let folders = paths.iter().map(|path| top(path, own));
        BTreeSet::from_iter(folders)
            .into_iter()
            .for_each(|it| *votes.entry(it).or_default() += weight);
    }
    let best = votes
        .into_iter()
        .max_by_key(|&(folder, votes)| (votes, Reverse(folder.len())))
        .map_or(".", |it| it.0);
    // A port that has renamed its folders votes for each of them, and they must all be inside.
    let held = |folder: &str| -> usize {
        let is_inside =
            |paths: &BTreeSet<&str>| paths.iter().any(|it| path::below(folder, it).is_some());
        sources.iter().filter(|it| is_inside(&it.1)).map(|it| it.0).sum()
    };
    std::iter::once(best).chain(above(best)).find(|it| 2 * held(it) > held(".")).unwrap_or(".")
}

/// The folders that hold `path`, from the inside out.
fn above(path: &str) -> impl Iterator<Item = &str> {
    path::folders(path).rev().chain(["."])
}

/// The folder that is to upstream's `path` what the top of the port is to its `own` path. From
/// `kit/skills/plan/SKILL.md` and `skills/my-plan/SKILL.md`, that is `kit`.
fn top<'a>(path: &'a str, own: &str) -> &'a str {
    let (first, depth) = (own.split('/').next(), own.split('/').count());
    let starts_alike = path.rsplit('/').nth(depth - 1) == first;
    let inside = if starts_alike { depth } else { shared_end(path, own).max(1) };
    above(path).nth(inside - 1).unwrap_or(".")
}
