//! Finds the compared files that git does not track. Their text may be private.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use super::git::Repository;
use super::ignores::Ignores;
use super::workspace::Workspace;
use crate::audit::ledger::private;
use crate::audit::{Snapshot, Untracked};
use crate::formats::lock;
use crate::model::{File, Result, composed, path};

/// Untracked files normally count as private, so their text is kept out of anything that is committed or published. A
/// `Leniency` says which exception to that rule applies, if any.
#[derive(Clone, Copy, PartialEq)]
pub enum Leniency {
    /// Untracked files count as private in any git repository.
    None,
    /// Untracked files do not count as private in a repository that tracks nothing yet. There, the files and their
    /// reasons will be committed together.
    NewRepository,
    /// Untracked files do not count as private in a folder where git tracks nothing, such as a download of upstream.
    UntrackedFolder,
}

/// The files that git's index lists in one folder.
#[derive(Default)]
pub struct Index {
    /// The tracked files for which git would commit the content that is on the disk. Paths are relative to the
    /// workspace's root.
    pub tracked: HashSet<String>,
    /// The index's files that are not in `tracked`. Each is either gone from the disk, or on the disk but marked
    /// `--assume-unchanged` or the like. Paths are relative to the listed folder.
    overlooked: Vec<String>,
}

impl Index {
    /// Reads the index for the folder at `disk`, whose path in the workspace is `path`. `None` outside a repository.
    pub fn of(disk: &Path, path: &str) -> Result<Option<Self>> {
        let real = disk.canonicalize().unwrap_or_default();
        if Workspace::above(&real, ".git").is_none() {
            return Ok(None);
        }
        let arguments = ["ls-files", "-z", "-v", "--recurse-submodules"];
        let listing = match Repository::local(disk).run(&arguments) {
            Err(error) if error.to_string().contains("not a git repository") => return Ok(None),
            listing => listing?,
        };
        let mut index = Self::default();
        for (tag, name) in listing.split('\0').filter_map(|entry| entry.split_once(' ')) {
            let is_there = disk.join(name).symlink_metadata().is_ok();
            let is_plain = matches!(tag, "H" | "M");
            // `is_plain` is false for a file marked `--assume-unchanged` or `--skip-worktree`. A sparse checkout marks
            // the files that it leaves off the disk, so a file that is both marked and missing counts as tracked.
            if is_plain != is_there {
                index.overlooked.push(name.to_owned());
            } else {
                index.tracked.insert(path::join(path, &composed(name)));
            }
        }
        Ok(Some(index))
    }

    pub fn is_empty(&self) -> bool {
        self.tracked.is_empty() && self.overlooked.is_empty()
    }
}

impl Workspace {
    /// Loads the workspace, and also finds the untracked files. Their text may be private, so commands that write
    /// reasons or rules must avoid quoting it.
    pub(crate) fn load_to_write(&self) -> Result<Snapshot> {
        self.with_untracked(self.load()?, Leniency::NewRepository)
    }

    /// Finds the compared files that git does not track, and returns `snapshot` with them in its `untracked` field.
    ///
    /// # Errors
    /// When the files are in a repository, and git fails to list them.
    pub(crate) fn with_untracked(
        &self,
        snapshot: Snapshot,
        leniency: Leniency,
    ) -> Result<Snapshot> {
        let mut found = Search { workspace: self, paths: HashSet::default(), moved: Vec::new() };
        for map in &snapshot.config.map.0 {
            // Skip this map if its port folder is inside another map's port folder, which is searched anyway.
            let is_inner = |outer: &str| outer != map.port && path::holds(outer, &map.port);
            if !snapshot.config.map.0.iter().any(|other| is_inner(&other.port)) {
                let files = snapshot.port.iter().filter(|file| path::holds(&map.port, &file.path));
                found.add(&map.port, files, leniency)?;
            }
        }
        for (name, folder) in snapshot.upstream_folders() {
            let files = snapshot.upstream.below(&folder);
            match snapshot.lock.0.get(name).filter(|_| folder == lock::folder(name)) {
                // Files that the lock lists came from upstream, so they are not private even if uncommitted.
                Some(pin) => {
                    let is_locked = |file: &File| {
                        path::below(&folder, &file.path)
                            .is_some_and(|it| pin.files.contains_key(it))
                    };
                    found.add(&folder, files.filter(|file| !is_locked(file)), Leniency::None)?;
                }
                None => found.add(&folder, files, Leniency::UntrackedFolder)?,
            }
        }
        let words = found.moved.iter().filter_map(|file| private::words(file, &snapshot).ok());
        let untracked = Untracked { paths: found.paths, indexed_words: words.flatten().collect() };
        Ok(Snapshot { untracked: untracked.into(), ..snapshot })
    }
}

struct Search<'a> {
    workspace: &'a Workspace,
    paths: HashSet<Arc<str>>,
    /// The files of `Index::overlooked`, with the content that git's index has for them. A file that the user moved
    /// without telling git looks untracked. The index still has its text under the old path, which shows that the text
    /// is not private.
    moved: Vec<File>,
}

impl Search<'_> {
    /// Adds to `self.paths` those of `files` that git does not track. All of `files` are at or below `root`.
    fn add<'a>(
        &mut self,
        root: &str,
        files: impl Iterator<Item = &'a File>,
        leniency: Leniency,
    ) -> Result<()> {
        let mut files = files.peekable();
        if files.peek().is_none() {
            return Ok(());
        }
        let folder = if self.workspace.locate(root).is_dir() { root } else { path::split(root).0 };
        let disk = self.workspace.locate(folder);
        let Some(index) = Index::of(&disk, folder)? else { return Ok(()) };
        // If git ignores the whole folder, it is taken for a build's output. Its files cannot be added to git, and do
        // not count as private.
        let is_built = || Ignores::above(&disk, folder, self.workspace.root()).starts_ignored();
        let is_excused = || match leniency {
            Leniency::None => false,
            Leniency::NewRepository => {
                let everything =
                    Repository::local(&disk).run(&["ls-files", "--", &Workspace::at(&disk).top()]);
                everything.is_ok_and(|files| files.is_empty())
            }
            Leniency::UntrackedFolder => true,
        };
        if index.is_empty() && (is_excused() || is_built()) {
            return Ok(());
        }
        let before = self.paths.len();
        self.paths
            .extend(files.map(|it| it.path.clone()).filter(|it| !index.tracked.contains(&**it)));
        if self.paths.len() > before {
            self.moved.extend(Repository::local(&disk).files("", &index.overlooked)?);
        }
        Ok(())
    }
}
