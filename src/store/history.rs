//! Lists upstream's commits between two releases, with the files that each changed and its pull request.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::git::Repository;
use super::log::{self, Merges};
use crate::formats::merge_message;
use crate::model::{Commit, FileChange, Result, Revision, path};

/// Lists the commits in `old..new` that change upstream's files, oldest first. Upstream's folder may have moved in the
/// repository, so `folders` holds its new path and then its old path.
pub fn log(
    repository: &Repository,
    [old, new]: [&str; 2],
    folders: [&str; 2],
) -> Result<Vec<Commit>> {
    let revisions = log::revisions(repository, &format!("{old}..{new}"), Merges::WithoutFiles)?;
    let touching = revisions.iter().map(|revision| (revision, files_in(revision, folders)));
    let touching = Vec::from_iter(touching.filter(|(_, files)| !files.is_empty()));
    let texts = read_texts(repository, touching.iter().flat_map(|(_, files)| files))?;
    let merges = merges(&revisions);

    let commit = |(revision, files): &(&Revision, Files<'_>)| {
        let merge = merges.get(&*revision.id);
        let text = |object: &Option<&str>| {
            object.and_then(|object| texts.get(object)).cloned().unwrap_or_default()
        };
        Commit {
            id: revision.id.clone(),
            subject: revision.subject.clone(),
            files: files.keys().map(|&path| path.to_owned()).collect(),
            pull_request: merge
                .map(|merge| merge.number)
                .or_else(|| merge_message::squashed(&revision.subject)),
            merge: merge.map(|merge| (merge.commit.to_owned(), merge.title.to_owned())),
            texts: files
                .iter()
                .map(|(&path, it)| (path.to_owned(), it.each_ref().map(text)))
                .collect(),
        }
    };
    Ok(touching.iter().map(commit).collect())
}

/// For each upstream file that a commit changed, its git object ids before and after that commit.
type Files<'a> = BTreeMap<&'a str, [Option<&'a str>; 2]>;

fn files_in<'a>(revision: &'a Revision, folders: [&str; 2]) -> Files<'a> {
    let mut files = Files::new();
    for FileChange { path, old, new } in &revision.files {
        // A commit that moves upstream's folder lists each file twice: once removed, and once added. Combine the two.
        if let Some(inside) = folders.iter().find_map(|folder| path::below(folder, path)) {
            let [before, after] = files.entry(inside).or_default();
            *before = before.or(old.as_deref());
            *after = after.or(new.as_deref());
        }
    }
    files
}

/// If several commits changed a file, reads every version of that file, to find out later which commit changed a given
/// sentence. Returns the texts by git object id. A file with only one such commit is not read.
fn read_texts<'a>(
    repository: &Repository,
    changes: impl Iterator<Item = (&'a &'a str, &'a [Option<&'a str>; 2])>,
) -> Result<HashMap<&'a str, String>> {
    let mut by_path = HashMap::<_, Vec<_>>::default();
    changes.for_each(|(path, objects)| by_path.entry(path).or_default().push(*objects));
    let shared = by_path.into_values().filter(|changes| changes.len() > 1);
    let mut objects = Vec::from_iter(shared.flatten().flatten().flatten());
    objects.sort_unstable();
    objects.dedup();
    repository.fetch_missing(&objects)?;
    let texts = repository.contents(&objects)?.into_iter();
    let texts = texts.map(|bytes| String::from_utf8(bytes).unwrap_or_default());
    Ok(objects.into_iter().zip(texts).collect())
}

/// A commit that merged a pull request.
#[derive(Clone, Copy)]
struct Merge<'a> {
    commit: &'a str,
    number: u32,
    title: &'a str,
}

/// Finds the commits that came in through a pull request, and maps the id of each to its request's merge commit. If one
/// pull request contains the merge of another, the outer one is used.
fn merges(revisions: &[Revision]) -> HashMap<&str, Merge<'_>> {
    let mut unseen: HashMap<_, _> = revisions.iter().map(|it| (&*it.id, it)).collect();
    let mut merges = HashMap::default();
    // A stack of the commits still to look at. The oldest is popped first.
    let mut pending = revisions.last().map_or_else(Vec::new, |tip| first_parents(&tip.id, &unseen));
    while let Some(revision) = pending.pop() {
        let Some((number, title)) = merge_message::pull_request(&revision.message) else {
            // Search every parent for pull requests. In a merge made by `git pull`, the main line may be the second
            // parent.
            unseen.remove(&*revision.id);
            pending.extend(revision.parents.iter().flat_map(|it| first_parents(it, &unseen)));
            continue;
        };
        let mut brought = vec![&revision.id];
        while let Some(id) = brought.pop() {
            if let Some(next) = unseen.remove(&**id) {
                brought.extend(&next.parents);
                merges.insert(&**id, Merge { commit: &revision.id, number, title });
            }
        }
    }
    merges
}

/// Returns `tip` and its chain of first parents, newest first. Stops before the first commit that is not in `among`.
fn first_parents<'a>(tip: &str, among: &HashMap<&str, &'a Revision>) -> Vec<&'a Revision> {
    let parent = |it: &&Revision| among.get(&**it.parents.first()?).copied();
    std::iter::successors(among.get(tip).copied(), parent).collect()
}
