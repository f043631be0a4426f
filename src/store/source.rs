//! Gets an upstream's files from a git URL, a local repository or a plain folder.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::credentials::without_credentials;
use super::git::{self, Repository};
use super::log::{self, Merges};
use super::walk::folder_tree;
use super::workspace::Workspace;
use super::{history, remote};
use crate::formats::lock::{Pin, is_remote};
use crate::model::{Commit, Error, File, Result, Revision, Tree, composed, path};

/// Where to get an upstream.
#[derive(Debug, Clone, Copy, Default)]
pub struct Source<'a> {
    /// A git URL, or a path relative to the workspace's root.
    pub origin: &'a str,
    /// A tag, branch or commit; by default a repository's `HEAD`.
    pub rev: Option<&'a str>,
    /// The subfolder of `origin` that holds upstream. `None` means all of `origin`.
    pub subdir: Option<&'a str>,
}

/// The files of an upstream that `pin` or `sync` has fetched, and where they came from.
#[derive(Debug, Default)]
pub struct Fetched {
    /// The URL or path that the files came from, with no credentials.
    pub origin: String,
    /// The full hash of the fetched commit, if the files came from a git repository.
    pub commit: Option<String>,
    /// The subfolder of `origin` that the files came from. `None` means all of `origin`.
    pub subdir: Option<String>,
    /// The files, by their paths inside `subdir`.
    pub files: Tree,
    /// The paths of upstream's git submodules, whose files are not fetched.
    pub submodules: Vec<String>,
    /// The paths that were left out as private, because git ignores them or does not track them. Only an upstream that
    /// came from a plain folder has any.
    pub private: Vec<String>,
    /// Upstream's commits after the pinned commit and up to `commit`, oldest first.
    pub commits: Vec<Commit>,
    /// Whether `commit` is an ancestor of the pinned commit, so that a sync would go backward.
    pub is_older: bool,
}

impl Workspace {
    /// Converts a URL or path that the user typed to the form that the lock file records. The user types a path
    /// relative to the folder `here`, whereas the lock file needs it relative to the workspace's root.
    pub(crate) fn origin(&self, here: &Path, typed: &str) -> String {
        let is_relative = Path::new(typed).is_relative() && here.join(typed).is_dir();
        if is_relative { self.path_from(here, typed) } else { typed.to_owned() }
    }

    /// Reads the versions of the file at `path` from git's index and recent commits, newest first.
    pub(crate) fn earlier_versions(&self, path: &str) -> Result<Vec<File>> {
        Repository::local(self.root()).versions(path)
    }

    /// Whether the repository at the URL or path `origin` has a revision called `name`. False if it cannot be reached.
    pub(crate) fn has_revision(&self, origin: &str, name: &str) -> bool {
        let folder = self.locate(origin);
        if name.starts_with(['.', '/', '-']) || origin.starts_with('-') {
            false
        } else if folder.is_dir() {
            Repository::local(&folder).commit(name).is_some()
        } else {
            Repository::local(self.root()).has_ref(origin, name)
        }
    }

    /// Opens the repository or folder that `pin` came from, at the pinned commit. Nothing in the workspace changes.
    pub(crate) fn open_pinned(&self, pin: &Pin) -> Result<Origin> {
        if !is_remote(&pin.origin) && !self.locate(&local_path(&pin.origin)).is_dir() {
            let remedy = "is a folder on another machine; pin upstream from its URL";
            return Err(Error::in_file(&pin.origin, remedy));
        }
        self.open(Source { origin: &pin.origin, rev: pin.commit.as_deref(), subdir: None }, false)
    }

    /// Fetches the files of `pin` again from the repository or folder that they came from.
    ///
    /// # Errors
    /// When that repository or folder, the pinned commit or the pinned subfolder is missing.
    pub(crate) fn fetch(&self, pin: &Pin) -> Result<Tree> {
        let files = self.open_pinned(pin)?.take(pin.subdir.as_deref(), None)?.files;
        // A source that is not a git repository may hold private files too, so keep only the files that the lock lists.
        let is_extra =
            |path: &str| pin.commit.is_none() && !pin.files.contains_key(&*composed(path));
        Ok(files.replacing(is_extra, []))
    }

    /// Opens the repository or folder that `source` names, at `source.rev`. A remote repository is fetched into a
    /// temporary folder.
    pub(crate) fn open(&self, source: Source<'_>, wants_history: bool) -> Result<Origin> {
        let shown = without_credentials(source.origin);
        if let Some(bad) =
            [Some(&*shown), source.rev].into_iter().flatten().find(|text| text.starts_with('-'))
        {
            return Err(Error::new(format_args!(
                "`{bad}` starts with `-`, and git would take it for an option"
            )));
        }
        let local = &*local_path(source.origin);
        let folder = self.locate(local);
        let rev = source.rev.unwrap_or("HEAD");
        let (name, repository) = if folder.is_dir() {
            let is_git =
                source.rev.is_some() || folder.join(".git").exists() || git::is_bare(&folder);
            // The lock is published, so record a relative path and not this machine's absolute one.
            (self.path_from(self.root(), local), is_git.then(|| Repository::local(&folder)))
        } else if is_remote(source.origin) {
            (shown, Some(remote::fetch(self.root(), source.origin, rev, wants_history)?))
        } else {
            return Err(Error::in_file(&shown, "is not a folder or a git URL"));
        };
        let Some(repository) = repository else { return Ok(Origin { name, folder, git: None }) };
        let prefix = repository.prefix()?;
        let commit = repository
            .commit(rev)
            .ok_or_else(|| Error::in_file(&name, format!("{} `{rev}`", remote::NO_REVISION)))?;
        Ok(Origin {
            name,
            folder,
            git: Some(Tip { repository, prefix, commit, rev: rev.to_owned() }),
        })
    }

    /// Records a local clone's git remote as the origin in `fetched`, so that other people can check the pinned files
    /// and sync too. Does nothing if no remote has the fetched commit, or if `origin` is not a local clone.
    pub(crate) fn prefer_remote(&self, origin: &Origin, fetched: &mut Fetched) {
        let Some(tip) = origin.git.as_ref().filter(|_| !is_remote(&origin.name)) else { return };
        let Some(url) = remote::url_with_commit(&tip.repository, &tip.commit, &tip.rev) else {
            return;
        };
        let top = origin.folder.join(path::relative(&tip.prefix, "."));
        let local = local_path(&url);
        // The clone's remote may itself be a local folder. Record that folder as the origin, unless the clone is bare.
        // A bare clone stays the origin, since it is the better place to fetch from.
        fetched.origin = if top.join(&*local).is_dir() && !git::is_bare(&origin.folder) {
            self.path_from(&top, &local)
        } else if is_remote(&url) {
            without_credentials(&url)
        } else {
            return;
        };
        fetched.subdir = Some(tip.folder(fetched.subdir.as_deref())).filter(|it| it != ".");
    }

    /// Converts a path that was `typed` in `folder` to a path relative to the workspace's root.
    pub(crate) fn path_from(&self, folder: &Path, typed: &str) -> String {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if Path::new(typed).is_relative() && real(folder) == real(self.root()) {
            return path::typed(typed);
        }
        let root = real(self.root());
        let target = real(&folder.join(typed));
        let shared = root.iter().zip(&target).take_while(|(a, b)| a == b).count();
        let parts = root
            .iter()
            .skip(shared)
            .map(|_| "..".into())
            .chain(target.iter().skip(shared).map(|part| part.to_string_lossy()));
        path::typed(&parts.collect::<Vec<_>>().join("/"))
    }
}

/// Converts a `file://` URL to a path. Any other origin is returned unchanged.
fn local_path(origin: &str) -> Cow<'_, str> {
    let decoded = |path| percent_decode_str(path).decode_utf8_lossy();
    origin.strip_prefix("file://").map_or(origin.into(), decoded)
}

/// An opened source of upstream's files: a plain folder, or a commit of a git repository.
pub struct Origin {
    /// The source's URL or path, as the lock file records it.
    name: String,
    folder: PathBuf,
    git: Option<Tip>,
}

/// Upstream's git repository, and the commit whose files are read.
pub struct Tip {
    pub repository: Repository,
    /// The path, inside the repository, of the folder that the user gave as the source. Empty if that is the top.
    pub prefix: String,
    pub commit: String,
    /// The name by which the commit was requested, such as a tag, a branch or `HEAD`.
    rev: String,
}

impl Tip {
    /// Lists this commit and all its ancestors, each after its parents, with the changes that they made inside
    /// `subdir`.
    pub fn history(&self, subdir: Option<&str>) -> Result<Vec<Revision>> {
        let folder = self.folder(subdir);
        let mut revisions = log::revisions(&self.repository, &self.commit, Merges::WithFiles)?;
        for revision in &mut revisions {
            revision.files.retain_mut(|file| {
                let inside = path::below(&folder, &file.path).map(str::to_owned);
                inside.map(|inside| file.path = inside).is_some()
            });
        }
        Ok(revisions)
    }

    /// Returns the path of `subdir` from the top of the repository. `subdir` is relative to the folder that the user
    /// gave as the source.
    pub fn folder(&self, subdir: Option<&str>) -> String {
        path::tidy(&path::join(&self.prefix, subdir.unwrap_or(".")))
    }
}

impl Origin {
    pub fn tip(&mut self) -> Option<&mut Tip> {
        self.git.as_mut()
    }

    /// Reads upstream's files from `subdir`. Given an earlier pin (`since`), also lists the commits made after it.
    pub fn take(&self, subdir: Option<&str>, since: Option<&Pin>) -> Result<Fetched> {
        let subdir = subdir.map(path::typed).filter(|subdir| subdir != ".");
        if let Some(bad) = subdir.as_ref().filter(|subdir| !path::is_confined(subdir)) {
            return Err(Error::new(format_args!(
                "the subfolder `{bad}` does not stay inside the source"
            )));
        }
        let mut fetched = Fetched { origin: self.name.clone(), subdir, ..Fetched::default() };
        if let Some(tip @ Tip { repository, commit, .. }) = &self.git {
            let folder = tip.folder(fetched.subdir.as_deref());
            // After a force push, the pinned commit may be gone. Then no commits are listed: a sync needs only the
            // files of the old and the new upstream.
            if let Some(pin) = since
                && let Some(old) = pin.commit.as_ref().and_then(|old| repository.commit(old))
            {
                fetched.is_older = old != *commit && repository.is_ancestor(commit, &old);
                let folders = [&*folder, &tip.folder(pin.subdir.as_deref())];
                fetched.commits = history::log(repository, [&old, commit], folders)?;
            }
            (fetched.files, fetched.submodules) = repository.tree(commit, &folder)?;
            fetched.commit = Some(commit.clone());
        } else {
            fetched.files = folder_tree(&self.folder, fetched.subdir.as_deref())?;
        }
        match &fetched.subdir {
            _ if !fetched.files.is_empty() => Ok(fetched),
            Some(subdir) => Err(Error::in_file(
                &self.name,
                format!("has no folder `{subdir}` with files in it"),
            )),
            None => Err(Error::in_file(&self.name, "has no files")),
        }
    }
}
