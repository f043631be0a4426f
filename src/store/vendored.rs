//! Stores a pinned upstream on the disk in a form that survives a commit and a clone unchanged.
//!
//! Some upstream files would affect the port's repository: a `.gitignore`, a `.gitattributes` or a Git LFS pointer. On
//! the disk they get the suffix `.vendored`. In the lock file and in memory they keep their own names.

use std::io;

use super::walk::folder_tree;
use super::workspace::Workspace;
use crate::formats::git_rules;
use crate::formats::lock::{self, Pin};
use crate::model::{Blob, Edit, Error, File, Mode, Opened, Plan, Result, Storage, Tree, path};

const SUFFIX: &str = ".vendored";

/// A line that is put before a Git LFS pointer to disguise it. Git LFS recognizes a pointer by its first line, whatever
/// the file is called.
const BEFORE_A_POINTER: &[u8] = b"# A pointer of Git LFS, as upstream has it:\n";

/// A file whose bytes or mode are passed through `convert` whenever it is read.
#[derive(Debug)]
struct Converted {
    file: File,
    convert: fn(Blob) -> Blob,
}

impl Storage for Converted {
    fn open(&self) -> io::Result<Opened<'_>> {
        let Blob { bytes, mode } = (self.convert)(self.file.blob().map_err(io::Error::other)?);
        Ok(Opened { size: bytes.len(), reader: Box::new(io::Cursor::new(bytes)), mode })
    }
}

fn acts_on_git(path: &str) -> bool {
    [".gitignore", ".gitattributes"]
        .iter()
        .any(|name| path::split(path).1.eq_ignore_ascii_case(name))
}

/// Converts upstream's `files` to the form in which they are stored on the disk. Files that git would act on, such as a
/// `.gitignore` or a Git LFS pointer, get the suffix `.vendored`.
pub fn stored(files: &Tree) -> Result<Tree> {
    let store = |file: &File| {
        let is_pointer = file.fingerprint()?.lfs_target.is_some();
        if !is_pointer && !acts_on_git(&file.path) {
            return Ok(file.clone());
        }
        let mut path = format!("{}{SUFFIX}", file.path);
        while files.below(&path).next().is_some() {
            path += SUFFIX;
        }
        let wrap = |blob: Blob| Blob { bytes: [BEFORE_A_POINTER, &blob.bytes].concat(), ..blob };
        Ok(if is_pointer {
            File::stored(path, Converted { file: file.clone(), convert: wrap })
        } else {
            file.at(path)
        })
    };
    files.iter().map(store).collect()
}

/// Undoes [`stored`] for the files of `tree` that are in `folder` and that `pin` lists: each gets back its upstream
/// name, without `.vendored`, and its upstream content.
pub fn restored(tree: &Tree, folder: &str, pin: &Pin) -> Tree {
    let locked = |path: &str| pin.files.get(path::below(folder, path)?);
    let restore = |file: &File| {
        let names = std::iter::successors(Some(&*file.path), |path| path.strip_suffix(SUFFIX));
        let own = names.skip(1).find(|path| locked(path).is_some() && tree.get(path).is_none());
        match own {
            Some(path) if locked(&file.path).is_none() => {
                File::stored(path, Converted { file: file.clone(), convert: unwrapped })
            }
            _ => file.clone(),
        }
    };
    let has_links = pin.files.values().any(|it| it.mode == Mode::Link);
    let relink = |file: File| {
        let is_link = has_links && locked(&file.path).is_some_and(|it| it.mode == Mode::Link);
        if is_link { as_link(&file) } else { file }
    };
    tree.iter().map(restore).map(relink).collect()
}

fn unwrapped(mut blob: Blob) -> Blob {
    if blob.bytes.starts_with(BEFORE_A_POINTER) {
        blob.bytes.drain(..BEFORE_A_POINTER.len());
    }
    blob
}

/// Treats `file` as a symbolic link, if its content can be a link's target. With `core.symlinks=false`, git checks a
/// link out as a plain file that holds its target.
pub fn as_link(file: &File) -> File {
    let link = |blob: Blob| {
        let is_target =
            !blob.bytes.is_empty() && !blob.bytes.contains(&b'\n') && !blob.bytes.contains(&0);
        Blob { mode: if is_target { Some(Mode::Link) } else { blob.mode }, ..blob }
    };
    File::stored(file.path.clone(), Converted { file: file.clone(), convert: link })
}

impl Workspace {
    /// Lists the files in `upstream/NAME`, the copy of the upstream called `name`. Empty if there is no such folder.
    ///
    /// # Errors
    /// When that path is a symbolic link, a file or a git repository, or cannot be listed.
    pub(crate) fn vendored(&self, name: &str, pin: Option<&Pin>) -> Result<Tree> {
        let folder = lock::folder(name);
        let disk = self.locate(&folder);
        if self.has(&folder) && (disk.is_symlink() || !disk.is_dir() || disk.join(".git").exists())
        {
            return Err(Error::in_file(
                &folder,
                "is a link, a file or a repository; move it away first",
            ));
        }
        let files = folder_tree(&disk, None)?;
        Ok(pin.map_or(files.clone(), |pin| restored(&files, ".", pin)))
    }

    /// Adds edits to `plan` that write `files` to `upstream/NAME`, and that make git commit them unchanged. Set
    /// `is_there` if the folder has these files already. The folder is then left alone, unless a file such as
    /// `.gitignore` still needs the suffix `.vendored`.
    pub(crate) fn vendor(
        &self,
        name: &str,
        files: &Tree,
        is_there: bool,
        plan: &mut Plan,
    ) -> Result<()> {
        let folder = lock::folder(name);
        let stored = stored(files)?;
        let has_stored_name = |file: &File| {
            files.get(&file.path).is_some() || self.has(&path::join(&folder, &file.path))
        };
        if !is_there || !stored.iter().all(has_stored_name) {
            plan.push(folder, Edit::Tree(stored));
        }
        for (path, line) in git_rules::for_upstream(name) {
            let text = self.text(path)?;
            plan.replace(path, text.as_deref(), Some(git_rules::with_rule(text.clone(), &line)));
        }
        Ok(())
    }
}
