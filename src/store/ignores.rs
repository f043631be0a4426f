//! Decides which files git ignores: those that match an ignore rule and are not tracked.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::disk::Entry;
use super::git::Repository;
use crate::audit::IgnoreRule;
use crate::model::path;

/// The git ignore rules that apply in one folder, including those from the folders above it.
#[derive(Clone, Default)]
pub struct Ignores {
    /// The canonical path of the folder.
    folder: PathBuf,
    innermost: Option<Arc<Rules>>,
    /// Why git ignores this folder as a whole, if it does. Only the tracked files in such a folder are listed.
    inherited: Option<Cause>,
    checkout: Option<Arc<Checkout>>,
    /// The ignore patterns that are turned off. If the user names an ignored folder, as in a `[[map]]`, it must still
    /// be listed. So the patterns that match that folder, or a folder above it, do not apply.
    overruled: Vec<String>,
}

/// Why a file is ignored.
#[derive(Clone)]
pub enum Cause {
    /// A rule in a committed `.gitignore`.
    Shared(IgnoreRule),
    /// A rule that is not committed, such as one in `.git/info/exclude`. Its pattern may be private, so it is not
    /// recorded.
    Local,
}

/// The rules of one `.gitignore`.
struct Rules {
    patterns: Gitignore,
    /// The path of the `.gitignore` file, relative to the workspace's root.
    path: String,
    /// The rules of the nearest `.gitignore` in a folder above this one.
    outer: Option<Arc<Rules>>,
}

struct Checkout {
    top: PathBuf,
    /// The paths that git tracks, sorted, or `None` if git failed. They are not loaded until an ignore rule matches.
    tracked: OnceLock<Option<Vec<String>>>,
    /// The user's global ignore rules, and then those of `.git/info/exclude`.
    local_rules: OnceLock<Gitignore>,
}

impl Ignores {
    /// Collects the ignore rules of the folders above `disk`, up to the top of its git repository. Outside a
    /// repository, stops at `root`. `path` is the path of `disk` in the workspace.
    pub fn above(disk: &Path, path: &str, root: &Path) -> Self {
        let Ok(folder) = disk.canonicalize() else { return Self::default() };
        let root = root.canonicalize().unwrap_or_default();
        let top = folder.ancestors().position(|it| it.join(".git").exists());
        let levels = top.or_else(|| folder.ancestors().position(|it| it == root)).unwrap_or(0);
        let mut ignores = Self::default();
        let ancestors = Vec::from_iter(folder.ancestors().enumerate().skip(1).take(levels));
        for (level, above) in ancestors.into_iter().rev() {
            let path = path::tidy(&path::join(path, &"../".repeat(level)));
            ignores = Self { folder: above.to_owned(), ..ignores }
                .entered(&path, |name| above.join(name).exists());
            // A user who names an ignored folder in a `[[map]]`, such as a build's output, wants it compared. So turn
            // off the patterns that ignore that folder.
            let Some(next) = folder.ancestors().nth(level - 1) else { continue };
            while let Some((_, pattern)) = ignores.rule_for(next, true) {
                ignores.overruled.push(pattern);
            }
        }
        Self { folder, ..ignores }
    }

    /// Adds the rules of the `.gitignore` in `self.folder`. If that folder is the top of a git repository, first drops
    /// the rules from the folders above. `path` is the folder's path in the workspace, and `has` says whether the
    /// folder contains a given name.
    pub fn entered(mut self, path: &str, has: impl Fn(&str) -> bool) -> Self {
        if has(".git") && self.inherited.is_none() {
            let top = self.folder.clone();
            let checkout = Checkout { top, tracked: OnceLock::new(), local_rules: OnceLock::new() };
            self = Self { folder: self.folder, checkout: Some(checkout.into()), ..Self::default() };
        }
        let file = self.folder.join(".gitignore");
        if has(".gitignore") && file.symlink_metadata().is_ok_and(|found| found.is_file()) {
            let mut rules = GitignoreBuilder::new(&self.folder);
            // Like git, skip any line that cannot be parsed. At worst, more files are compared.
            rules.add(file);
            let patterns = rules.build().unwrap_or_else(|_| Gitignore::empty());
            let path = path::join(path, ".gitignore");
            self.innermost = Some(Rules { patterns, path, outer: self.innermost }.into());
        }
        self
    }

    /// Decides whether git ignores `entry`. An ignored entry gives `Err` with the cause. Any other file gives
    /// `Ok(None)`, and any other folder gives the rules that apply inside it.
    pub fn judge(&self, entry: &Entry) -> Result<Option<Self>, Cause> {
        let is_dir = entry.kind.is_dir();
        if self.innermost.is_none() && self.checkout.is_none() && !is_dir {
            return Ok(None);
        }
        let disk = self.folder.join(entry.disk.file_name().unwrap_or_default());
        match self.inherited.clone().or_else(|| self.matching(&disk, is_dir)) {
            Some(cause) if !self.checkout.as_ref().is_some_and(|it| it.tracks(&disk)) => Err(cause),
            inherited => Ok(is_dir.then(|| Self { folder: disk, inherited, ..self.clone() })),
        }
    }

    /// Whether an ignore rule matches `path`, which is relative to `self.folder` and need not exist.
    pub fn would_ignore(&self, path: &str, is_dir: bool) -> bool {
        self.matching(&self.folder.join(path), is_dir).is_some()
    }

    /// Whether git ignores the starting folder: the one that was passed to `Ignores::above`.
    pub fn starts_ignored(&self) -> bool {
        !self.overruled.is_empty()
    }

    fn matching(&self, disk: &Path, is_dir: bool) -> Option<Cause> {
        let (rules, pattern) = self.rule_for(disk, is_dir)?;
        let Some(Rules { patterns, path, .. }) = rules else { return Some(Cause::Local) };
        let is_tracked = |it: &Arc<Checkout>| it.tracks(&patterns.path().join(".gitignore"));
        Some(if self.checkout.as_ref().is_none_or(is_tracked) {
            Cause::Shared(IgnoreRule { file: path.clone(), pattern })
        } else {
            Cause::Local
        })
    }

    /// Finds the pattern that ignores the path `disk`, and the `.gitignore` that has the pattern. The `.gitignore` is
    /// `None` if the pattern is from the user's global rules or from `.git/info/exclude`.
    fn rule_for(&self, disk: &Path, is_dir: bool) -> Option<(Option<&Rules>, String)> {
        let files =
            std::iter::successors(self.innermost.as_deref(), |rules| rules.outer.as_deref());
        let local = self.checkout.iter().map(|checkout| (None, checkout.local_rules()));
        for (file, rules) in files.map(|file| (Some(file), &file.patterns)).chain(local) {
            match rules.matched(disk, is_dir) {
                Match::Whitelist(_) => return None,
                Match::Ignore(rule) if !self.overruled.iter().any(|it| it == rule.original()) => {
                    return Some((file, rule.original().to_owned()));
                }
                Match::Ignore(_) | Match::None => {}
            }
        }
        None
    }
}

impl Checkout {
    fn local_rules(&self) -> &Gitignore {
        self.local_rules.get_or_init(|| {
            let mut rules = GitignoreBuilder::new(&self.top);
            for file in Repository::local(&self.top).exclude_files() {
                rules.add(self.top.join(file));
            }
            rules.build().unwrap_or_else(|_| Gitignore::empty())
        })
    }

    /// Whether git tracks the file at `disk` or, for a folder, any file in it. If git cannot tell, the answer is yes,
    /// so that no file is wrongly left out of the comparison.
    fn tracks(&self, disk: &Path) -> bool {
        let tracked = self.tracked.get_or_init(|| {
            let git = self.top.join(".git");
            let is_empty = git.is_dir() && !git.join("index").exists();
            let mut tracked =
                if is_empty { Vec::new() } else { Repository::local(&self.top).tracked().ok()? };
            tracked.sort_unstable();
            Some(tracked)
        });
        let inside = disk.strip_prefix(&self.top).ok().and_then(Path::to_str).map(path::typed);
        let Some((tracked, inside)) = tracked.as_ref().zip(inside) else { return true };
        let folder = format!("{inside}/");
        let next = tracked.get(tracked.partition_point(|path| *path < folder));
        tracked.binary_search(&inside).is_ok() || next.is_some_and(|path| path.starts_with(&folder))
    }
}
