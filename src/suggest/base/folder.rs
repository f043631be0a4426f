//! Finds the folder of upstream's repository that the port was made from.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::likeness::{Likeness, PortIndex, shared_end};
use crate::model::path;

/// Finds the upstream folder that corresponds to the port's root.
/// `versions` has the path of every version of every upstream file, and what that version shares with the port.
pub fn folder<'a>(
    port: &PortIndex,
    versions: impl Iterator<Item = (&'a str, &'a Likeness)>,
) -> &'a str {
    // For each port file, find the upstream versions that match it best: `(shared sentences, their paths)`.
    let mut sources = vec![(0, BTreeSet::new()); port.paths.len()];
    for (path, likeness) in versions {
        let Some((most, paths)) = likeness.partner.map(|file| &mut sources[file]) else { continue };
        if likeness.shared.len() > *most {
            *most = likeness.shared.len();
            *paths = BTreeSet::new();
        }
        paths.extend((likeness.shared.len() == *most).then_some(path));
    }
    let mut votes = BTreeMap::<_, usize>::new();
    for ((weight, paths), port_path) in sources.iter().zip(&port.paths) {
        let folders = paths.iter().map(|path| implied_root(path, port_path));
        BTreeSet::from_iter(folders)
            .into_iter()
            .for_each(|it| *votes.entry(it).or_default() += weight);
    }
    let best = votes
        .into_iter()
        .max_by_key(|&(folder, votes)| (votes, Reverse(folder.len())))
        .map_or(".", |it| it.0);
    // `best` may be too deep. If the port renamed `skills` to `my-skills`, those files vote for `kit/skills` instead
    // of `kit`. So go up until the folder holds more than half of the sentences shared with the port.
    let shared_inside = |folder: &str| -> usize {
        let is_inside =
            |paths: &BTreeSet<&str>| paths.iter().any(|it| path::below(folder, it).is_some());
        sources.iter().filter(|(_, paths)| is_inside(paths)).map(|(shared, _)| shared).sum()
    };
    std::iter::once(best)
        .chain(enclosing_folders(best))
        .find(|it| 2 * shared_inside(it) > shared_inside("."))
        .unwrap_or(".")
}

/// Returns the folders that hold `path`, innermost first.
fn enclosing_folders(path: &str) -> impl Iterator<Item = &str> {
    path::folders(path).rev().chain(["."])
}

/// Guesses which upstream folder corresponds to the port's root, from one upstream `path` and its `port_path`.
/// For `kit/skills/plan/SKILL.md` and `skills/my-plan/SKILL.md`, that is `kit`.
fn implied_root<'a>(path: &'a str, port_path: &str) -> &'a str {
    let first = port_path.split('/').next();
    let depth = port_path.split('/').count();
    let starts_alike = path.rsplit('/').nth(depth - 1) == first;
    let inside = if starts_alike { depth } else { shared_end(path, port_path).max(1) };
    enclosing_folders(path).nth(inside - 1).unwrap_or(".")
}
