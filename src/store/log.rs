//! Runs `git log`, and parses the commits and the files that each changed.

use super::git::Repository;
use crate::model::{FileChange, Mode, Result, Revision};

/// Whether [`revisions`] lists the changed files of merge commits.
#[derive(Clone, Copy, PartialEq)]
pub enum Merges {
    /// A merge lists the files in which it differs from its first parent.
    WithFiles,
    WithoutFiles,
}

/// Lists all commits of `range`, each after its parents. The paths of changed files start at the top of the repository.
pub fn revisions(repository: &Repository, range: &str, merges: Merges) -> Result<Vec<Revision>> {
    let log = repository.run(&[
        "log",
        "--topo-order",
        "--reverse",
        if merges == Merges::WithFiles {
            "--diff-merges=first-parent"
        } else {
            "--diff-merges=off"
        },
        "--root",
        "--raw",
        "-z",
        "--no-abbrev",
        "--no-renames",
        "--no-relative",
        "--no-show-signature",
        "--format=%H %cs %P%x00%s%x00%B",
        "--end-of-options",
        range,
        "--",
    ])?;
    let mut revisions = Vec::<Revision>::new();
    let mut fields = log.split('\0');
    while let Some(field) = fields.next().map(str::trim_start) {
        let mut next = || fields.next().unwrap_or_default().to_owned();
        if let Some((change, revision)) = field.strip_prefix(':').zip(revisions.last_mut()) {
            revision.files.extend(file_change(change, next()));
        } else if let Some((id, rest)) = field.split_once(' ') {
            let (date, parents) = rest.split_once(' ').unwrap_or((rest, ""));
            revisions.push(Revision {
                id: id.to_owned(),
                date: date.to_owned(),
                parents: parents.split_whitespace().map(str::to_owned).collect(),
                subject: next(),
                message: next(),
                files: Vec::new(),
            });
        }
    }
    Ok(revisions)
}

/// Parses one change from `git log --raw`: `<old mode> <new mode> <old object> <new object> <status>`.
fn file_change(line: &str, path: String) -> Option<FileChange> {
    let [old_mode, new_mode, old, new, _] = Vec::from_iter(line.split(' '))[..] else {
        return None;
    };
    let content = |mode, object: &str| {
        Mode::of_git(mode).filter(|&mode| mode != Mode::Link).map(|_| object.to_owned())
    };
    Some(FileChange { path, old: content(old_mode, old), new: content(new_mode, new) })
}
