//! What upstream's commits did between two releases.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::git::Repository;
use crate::model::{Commit, Mode, Result, Revision, path};

/// The commits after `old` and up to `new` that touch upstream, oldest first. It is in the first of
/// `folders`, and may have been in the second.
pub fn log(
    repository: &Repository,
    [old, new]: [&str; 2],
    folders: [&str; 2],
) -> Result<Vec<Commit>> {
    let range = format!("{old}..{new}");
    let log = |options: &[&str]| {
        let common = ["log", "--reverse", "--topo-order", "--no-show-signature", "-z"];
        repository.run(&[&common, options, &["--end-of-options", &range]].concat())
    };
    let commit = |entry: &str| {
        let mut fields = entry.split('\0').filter(|field| !field.is_empty());
        let (id, subject) = fields.next()?.split_once(' ')?;
        let files = fields.filter_map(|file| {
            folders.iter().find_map(|it| path::below(it, file.trim_start_matches('\n')))
        });
        let (id, files) =
            (id.to_owned(), Vec::from_iter(BTreeSet::from_iter(files.map(str::to_owned))));
        let pull_request =
            subject.strip_suffix(')').and_then(|it| it.rsplit_once("(#")?.1.parse().ok());
        (!files.is_empty()).then(|| Commit {
            id,
            subject: subject.to_owned(),
            files,
            pull_request,
            ..Commit::default()
        })
    };
    let entries = log(&["--format=%x00%x00%H %s", "--no-renames", "--no-relative", "--name-only"])?;
    let mut commits: Vec<_> = entries.split("\0\0").filter_map(commit).collect();
    note_merges(&mut commits, &log(&["--format=%H %P%n%B"])?);
    read_texts(&mut commits, repository, folders)?;
    Ok(commits)
}

/// Gives each commit the pull request whose merge brought it. `log` has every commit of the range,
/// with its parents on its first line and its message below.
fn note_merges(commits: &mut [Commit], log: &str) {
    let entries = Vec::from_iter(log.split('\0').filter_map(|entry| entry.split_once('\n')));
    let graph = entries.iter().filter_map(|(ids, message)| Some((ids.split_once(' ')?, *message)));
    let mut unseen: HashMap<_, _> =
        graph.map(|((id, parents), message)| (id, (parents, message))).collect();
    let tip = entries
        .last()
        .and_then(|entry| entry.0.split(' ').next())
        .filter(|id| unseen.contains_key(id));
    let first_parent =
        |id: &&str| unseen[id].0.split(' ').next().filter(|it| unseen.contains_key(it));
    let mut merges = HashMap::default();
    for id in Vec::from_iter(std::iter::successors(tip, first_parent)).into_iter().rev() {
        let (mut brought, request) = (vec![id], unseen.get(id).and_then(|it| pull_request(it.1)));
        while let Some(next) = brought.pop() {
            if let Some((parents, _)) = unseen.remove(next) {
                brought.extend(parents.split(' '));
                merges.extend(request.map(|request| (next, (id, request))));
            }
        }
    }
    for commit in commits {
        if let Some(&(merge, (number, title))) = merges.get(&*commit.id) {
            (commit.pull_request, commit.merge) =
                (Some(number), Some((merge.to_owned(), title.to_owned())));
        }
    }
}

/// The number and the title in the message with which GitHub or GitLab merges.
fn pull_request(message: &str) -> Option<(u32, &str)> {
    let gitlab = || Some(message.split_once("\nSee merge request ")?.1.split_once('!')?.1);
    let rest = message.strip_prefix("Merge pull request #").or_else(gitlab)?;
    let title = message.lines().filter(|line| !line.is_empty()).take(2).last()?;
    Some((rest.split_whitespace().next()?.parse().ok()?, title))
}

/// Where several commits touch one file, only its texts tell which made a change.
fn read_texts(commits: &mut [Commit], repository: &Repository, folders: [&str; 2]) -> Result<()> {
    let mut touches = HashMap::<_, usize>::default();
    commits
        .iter()
        .flat_map(|commit| &commit.files)
        .for_each(|file| *touches.entry(file.clone()).or_default() += 1);
    let is_wanted = |file: &&String| touches[*file] > 1 && !file.contains('\n');
    let names = commits.iter().flat_map(|Commit { id, files, .. }| {
        let versions = files.iter().filter(is_wanted).flat_map(|file| [("^", file), ("", file)]);
        versions.flat_map(move |(parent, file)| {
            folders.map(|it| format!("{id}{parent}:{}", path::join(it, file)))
        })
    });
    let contents = repository.contents(&Vec::from_iter(names))?;
    let mut texts = contents.as_chunks().0.iter().map(|[here, there]| {
        str::from_utf8(if here.is_empty() { there } else { here }).unwrap_or_default().to_owned()
    });
    for Commit { files, texts: own, .. } in commits {
        own.extend(
            files
                .iter()
                .filter(is_wanted)
                .map(|file| (file.clone(), [(); 2].map(|()| texts.next().unwrap_or_default()))),
        );
    }
    Ok(())
}

/// The commits that lead to `tip` by first parents, oldest first, with their files in `folder`.
pub fn main_line(repository: &Repository, tip: &str, folder: &str) -> Result<Vec<Revision>> {
    let log = repository.run(&[
        "log",
        "--first-parent",
        "--diff-merges=first-parent",
        "--root",
        "--reverse",
        "--raw",
        "-z",
        "--no-abbrev",
        "--no-renames",
        "--no-relative",
        "--no-show-signature",
        "--format=%H %cs %s",
        tip,
        "--",
    ])?;
    let (mut revisions, mut fields) = (Vec::<Revision>::new(), log.split('\0'));
    while let Some(field) = fields.next().map(str::trim_start) {
        match (field.strip_prefix(':'), revisions.last_mut()) {
            (Some(change), Some(revision)) => {
                let (words, path) =
                    (Vec::from_iter(change.split(' ')), fields.next().unwrap_or_default());
                if let ([_, mode, _, object, ..], Some(path)) =
                    (&words[..], path::below(folder, path))
                {
                    let is_file = Mode::of_git(mode).is_some_and(|mode| mode != Mode::Link);
                    revision.files.push((path.to_owned(), is_file.then(|| (*object).to_owned())));
                }
            }
            _ if field.is_empty() => {}
            _ => {
                let mut words = field.splitn(3, ' ').map(str::to_owned);
                let [id, date, subject] = [(); 3].map(|()| words.next().unwrap_or_default());
                revisions.push(Revision { id, date, subject, files: Vec::new() });
            }
        }
    }
    Ok(revisions)
}
