//! Finds the upstream commits that made each change, and the changes that the arguments of `--skip` match.

use std::cmp;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;

use crate::audit::Target;
use crate::formats::decisions::Reason;
use crate::merge::change::{Change, ChangeKind};
use crate::model::{Commit, Error, Result, path};

/// For each upstream path, the commits that touch it, oldest first.
///
/// Each commit comes with the file's text before and after that commit, without whitespace and inline markup.
pub struct Authorship<'a>(HashMap<String, Vec<(&'a Commit, [String; 2])>>);

/// To find the commit that moved a sentence, look for a commit that changed the text right before the sentence. This
/// many characters of that text are compared.
const MOVE_CONTEXT_CHARS: usize = 20;

/// Returns `text` without whitespace and inline markup, so that a commit which only reformats a sentence does not count
/// as changing it.
fn letters(text: &str) -> String {
    text.chars().filter(|c| !c.is_whitespace() && !"*_`\\".contains(*c)).collect()
}

impl<'a> Authorship<'a> {
    pub fn new(commits: &'a [Commit], folder: &str) -> Self {
        let mut history = HashMap::<_, Vec<_>>::default();
        for commit in commits {
            for file in &commit.files {
                let texts =
                    commit.texts.get(file).map(|texts| texts.each_ref().map(|it| letters(it)));
                history
                    .entry(path::join(folder, file))
                    .or_default()
                    .push((commit, texts.unwrap_or_default()));
            }
        }
        Self(history)
    }

    /// Finds the commits that made `change`. The last one gave the text its final form. `paths` has the file's path in
    /// the old and in the new upstream.
    pub fn authors(&self, change: &Change, paths: [Option<&str>; 2]) -> Vec<&'a Commit> {
        let [at_old_path, at_new_path] =
            paths.map(|path| path.and_then(|path| self.0.get(path)).map_or(&[][..], Vec::as_slice));
        let touching = if at_new_path.is_empty() { at_old_path } else { at_new_path };
        let [old, new] = change.typed.each_ref().map(|text| letters(text));
        // Finds the last commit that changed how often `text` occurs in the file. Pass `Less` to find a removal, or
        // `Greater` to find an addition.
        let shifts = |commits: &[(&'a Commit, [String; 2])], text: &str, shift: cmp::Ordering| {
            let has_shift = |(_, [before, after]): &&(&Commit, [String; 2])| {
                after.matches(text).count().cmp(&before.matches(text).count()) == shift
            };
            if text.is_empty() { None } else { commits.iter().rfind(has_shift).map(|it| it.0) }
        };
        // The commit that moved a text is the last one that changed the characters right before it.
        let moves = || {
            let context = |text: &'_ str| {
                Some(
                    text.split_once(&new)?
                        .0
                        .chars()
                        .rev()
                        .take(MOVE_CONTEXT_CHARS)
                        .collect::<String>(),
                )
            };
            touching
                .iter()
                .rfind(|(_, [before, after])| context(before) != context(after))
                .map(|it| it.0)
        };
        let authors = match change.kind {
            ChangeKind::FileAdded | ChangeKind::FileRenamed => {
                Vec::from_iter(touching.first().map(|it| it.0))
            }
            _ if old.is_empty() && new.is_empty() => touching.iter().map(|it| it.0).collect(),
            ChangeKind::Moved => Vec::from_iter(moves()),
            _ => {
                let removing = shifts(at_old_path, &old, cmp::Ordering::Less);
                let adding = shifts(at_new_path, &new, cmp::Ordering::Greater);
                removing.into_iter().chain(adding).collect()
            }
        };
        if authors.is_empty() { Vec::from_iter(touching.last().map(|it| it.0)) } else { authors }
    }
}

/// The upstream changes that the user leaves out with `--skip`, and the reason given for that.
pub struct Skip<'a> {
    pub reason: &'a Reason,
    /// Each argument of `--skip`, and whether it has matched a change or a commit yet.
    targets: Vec<(&'a Target, AtomicBool)>,
}

impl<'a> Skip<'a> {
    pub fn new(targets: &'a [Target], reason: &'a Reason, commits: &[Commit]) -> Self {
        let is_commit = |target: &Target| commits.iter().any(|it| it.is_named(&target.to_string()));
        Self { reason, targets: targets.iter().map(|it| (it, is_commit(it).into())).collect() }
    }

    pub fn names(&self, change: &Change, authors: &[&Commit]) -> bool {
        let naming = self.targets.iter().filter(|(target, _)| {
            let sides = [&change.old, &change.new, &change.port].into_iter().flatten();
            let places = sides.map(|place| (&*place.path, place.line)).chain([(&*change.file, 0)]);
            target.names(change.id, places)
                || authors.iter().any(|it| it.is_named(&target.to_string()))
        });
        naming.map(|(_, is_used)| is_used.store(true, Ordering::Relaxed)).count() > 0
    }

    /// Fails if an argument of `--skip` has matched no change and no commit.
    pub fn check(&self) -> Result<()> {
        match self.targets.iter().find(|(_, is_used)| !is_used.load(Ordering::Relaxed)) {
            Some((target, _)) => Err(Error::new(format_args!(
                "--skip {target} names no change or commit; `sync` without it lists them"
            ))),
            None => Ok(()),
        }
    }
}
