//! Gets an upstream's files from a git URL, a local repository or a plain folder.

use std::path::Path;

use super::credentials::without_credentials;
use super::disk::Entry;
use super::git::Repository;
use super::history;
use super::walk::Walk;
use super::workspace::Workspace;
use crate::formats::lock::{self, Pin, is_remote};
use crate::model::{Commit, Error, File, Result, Tree, path};

/// Where to get an upstream.
#[derive(Debug, Clone, Copy, Default)]
pub struct Source<'a> {
    /// A URL, or a path from the root.
    pub origin: &'a str,
    /// A tag, branch or commit; by default a repository's `HEAD`.
    pub rev: Option<&'a str>,
    /// The folder of the origin to take.
    pub subdir: Option<&'a str>,
    /// The pin after whose commit to list the history.
    pub since: Option<&'a Pin>,
}

impl<'a> Source<'a> {
    /// Where to get what `pin` locks.
    pub fn of_pin(pin: &'a Pin) -> Self {
        Self {
            origin: &pin.origin,
            rev: pin.commit.as_deref(),
            subdir: pin.subdir.as_deref(),
            since: None,
        }
    }
}

/// An upstream, as `pin` and `sync` get it.
#[derive(Debug, Default)]
pub struct Fetched {
    /// The origin, with no credentials.
    pub origin: String,
    /// The full commit, when the origin is a git repository.
    pub commit: Option<String>,
    /// The folder of the origin that was taken.
    pub subdir: Option<String>,
    /// Its files, by their paths from there.
    pub files: Tree,
    /// The submodules in it, which are left out.
    pub submodules: Vec<String>,
    /// The commits after the pinned one, oldest first.
    pub commits: Vec<Commit>,
    /// Whether it comes before the pinned commit.
    pub is_older: bool,
}

impl Workspace {
    /// A source that was typed in `here`, as the lock records it: a relative path starts at the root.
    pub(crate) fn origin(&self, here: &Path, typed: &str) -> String {
        let is_relative = Path::new(typed).is_relative() && here.join(typed).is_dir();
        if is_relative { self.path_from(here, typed) } else { typed.to_owned() }
    }

    /// The texts that git remembers for the file at `path`, newest first.
    pub(crate) fn earlier_versions(&self, path: &str) -> Result<Vec<File>> {
        Repository::local(self.root()).versions(path)
    }

    /// Whether `origin` has a revision called `name`. An origin that cannot be reached has none.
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

    /// Reads an upstream. Nothing in the workspace changes.
    ///
    /// # Errors
    /// When the origin, the revision or the folder is not there.
    pub(crate) fn fetch(&self, source: Source<'_>) -> Result<Fetched> {
        let origin = without_credentials(source.origin);
        let subdir = source.subdir.map(path::typed).filter(|subdir| subdir != ".");
        if let Some(bad) =
            [Some(&*origin), source.rev].into_iter().flatten().find(|text| text.starts_with('-'))
        {
            return Err(Error::new(format_args!(
                "`{bad}` starts with `-`, and git would take it for an option"
            )));
        }
        if let Some(bad) = subdir.as_ref().filter(|subdir| !path::is_confined(subdir)) {
            return Err(Error::new(format_args!(
                "the subfolder `{bad}` does not stay inside the source"
            )));
        }
        let mut fetched = Fetched { origin, subdir, ..Fetched::default() };
        let folder = self.locate(source.origin);
        let is_url =
            source.origin.starts_with("file://") || is_remote(source.origin) && !folder.is_dir();
        if !is_url && !folder.is_dir() {
            return Err(Error::in_file(&fetched.origin, "is not a folder or a git URL"));
        }
        let is_repository = folder.join(".git").exists()
            || folder.join("HEAD").is_file() && folder.join("objects").is_dir();
        (fetched.files, fetched.submodules) = if is_url || is_repository || source.rev.is_some() {
            from_git(source, (!is_url).then_some(&folder), &mut fetched)?
        } else {
            (from_folder(&folder, fetched.subdir.as_deref())?, Vec::new())
        };
        match &fetched.subdir {
            _ if !fetched.files.is_empty() => Ok(fetched),
            Some(subdir) => Err(Error::in_file(
                &fetched.origin,
                format!("has no folder `{subdir}` with files in it"),
            )),
            None => Err(Error::in_file(&fetched.origin, "has no files")),
        }
    }

    /// The files in the folder of the upstream called `name`: none, if there is no such folder.
    ///
    /// # Errors
    /// When something is there that `pin` cannot have made.
    pub(crate) fn vendored(&self, name: &str) -> Result<Tree> {
        let folder = lock::folder(name);
        let disk = self.locate(&folder);
        if self.has(&folder) && (disk.is_symlink() || !disk.is_dir() || disk.join(".git").exists())
        {
            return Err(Error::in_file(
                &folder,
                "is a link, a file or a repository; move it away first",
            ));
        }
        from_folder(&disk, None)
    }

    /// A path that was typed in `folder`, as a path from the root.
    pub(crate) fn path_from(&self, folder: &Path, typed: &str) -> String {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if Path::new(typed).is_relative() && real(folder) == real(self.root()) {
            return path::typed(typed);
        }
        let (root, target) = (real(self.root()), real(&folder.join(typed)));
        let shared = root.iter().zip(&target).take_while(|(a, b)| a == b).count();
        let parts = root
            .iter()
            .skip(shared)
            .map(|_| "..".into())
            .chain(target.iter().skip(shared).map(|part| part.to_string_lossy()));
        path::typed(&parts.collect::<Vec<_>>().join("/"))
    }
}

fn from_git(
    source: Source<'_>,
    local: Option<&Path>,
    fetched: &mut Fetched,
) -> Result<(Tree, Vec<String>)> {
    let rev = source.rev.unwrap_or("HEAD");
    let shallow = || Repository::shallow(source.origin, rev).ok();
    let (repository, name) = match local {
        Some(folder) => (Repository::local(folder), rev),
        None => match source.since.is_none().then(shallow).flatten() {
            Some(repository) => (repository, "FETCH_HEAD"),
            None => (Repository::clone_of(source.origin)?, rev),
        },
    };
    let folder =
        path::tidy(&path::join(&repository.prefix()?, fetched.subdir.as_deref().unwrap_or(".")));
    let commit = repository
        .commit(name)
        .or_else(|| local.map_or_else(|| repository.fetched(source.origin, rev), |_| None))
        .ok_or_else(|| Error::in_file(&fetched.origin, format!("has no revision `{rev}`")))?;
    // A rewritten history may have lost the old commit; the sync needs only the two trees.
    if let Some(since) = source.since.and_then(|pin| repository.commit(pin.commit.as_ref()?)) {
        let before = source.since.and_then(|pin| pin.subdir.as_deref()).unwrap_or(".");
        let before = path::tidy(&path::join(&repository.prefix()?, before));
        fetched.is_older = since != commit && repository.is_ancestor(&commit, &since);
        fetched.commits = history::log(&repository, [&since, &commit], [&folder, &before])?;
    }
    repository.tree(fetched.commit.insert(commit), &folder)
}

fn from_folder(folder: &Path, subdir: Option<&str>) -> Result<Tree> {
    let top = folder.join(subdir.unwrap_or("."));
    let stays_inside = top
        .canonicalize()
        .is_ok_and(|top| folder.canonicalize().is_ok_and(|folder| top.starts_with(folder)));
    if !top.is_dir() || !stays_inside {
        return Ok(Tree::default());
    }
    let entries = Walk::EVERYTHING.tree(&top, ".").finish()?.entries;
    Ok(entries.into_iter().map(Entry::into_file).collect())
}
