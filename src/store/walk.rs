//! Lists the files below a folder. Hidden folders are included, except `.git`. Symbolic links in it are not followed.

use std::fs;
use std::path::Path;

use rayon::prelude::*;

use super::disk::Entry;
use super::ignores::{Cause, Ignores};
use crate::model::{Error, Result, Tree, composed, path};

#[derive(Default)]
pub struct Walked {
    pub entries: Vec<Entry>,
    /// The files and folders that git ignores, each with the cause.
    pub ignored: Vec<(String, Cause)>,
    pub errors: Vec<Error>,
}

pub struct Walk<'a> {
    /// `Some` applies git's ignore rules, and `None` disregards them. Outside a git repository, the upward search for
    /// `.gitignore` files stops at this folder.
    pub ignores_from: Option<&'a Path>,
    /// Files and folders to leave out, by path.
    pub skips: &'a [String],
}

impl Walked {
    pub fn extend(&mut self, other: Self) {
        self.entries.extend(other.entries);
        self.ignored.extend(other.ignored);
        self.errors.extend(other.errors);
    }

    /// Sorts the listed files by path. Fails with all the errors that occurred while listing, or if two files have the
    /// same path.
    pub fn finish(mut self) -> Result<Self> {
        self.entries.sort_by(|a, b| a.path.cmp(&b.path));
        let duplicates =
            self.entries.array_windows().filter(|[entry, next]| entry.path == next.path);
        let duplicates = duplicates.map(|[entry, _]| {
            Error::in_file(&entry.path, "two files have this name, in two Unicode forms")
        });
        self.errors.sort_by_key(ToString::to_string);
        Error::gather(self.errors.drain(..).chain(duplicates).map(Err::<(), _>))?;
        Ok(self)
    }
}

impl Walk<'_> {
    pub const EVERYTHING: Self = Self { ignores_from: None, skips: &[] };

    /// Lists the folder or file at `disk`, whose path in the workspace is `path`. If `disk` itself is a symbolic link
    /// it is followed, since the user named it.
    pub fn tree(&self, disk: &Path, path: &str) -> Walked {
        match fs::metadata(disk) {
            Ok(found) if found.is_dir() => self.folder(
                disk,
                path,
                self.ignores_from.map(|root| Ignores::above(disk, path, root)),
            ),
            Ok(found) => {
                let entry = Entry {
                    path: path.into(),
                    disk: disk.to_owned(),
                    kind: found.file_type(),
                    has_mode: true,
                };
                Walked { entries: vec![entry], ..Walked::default() }
            }
            Err(error) => Walked { errors: vec![Error::in_file(path, error)], ..Walked::default() },
        }
    }

    fn folder(&self, disk: &Path, path: &str, ignores: Option<Ignores>) -> Walked {
        let mut walked = Walked::default();
        let mut children = children(disk, path).unwrap_or_else(|error| {
            walked.errors.push(error);
            Vec::new()
        });
        let has = |name: &str| children.iter().any(|entry| path::split(&entry.path).1 == name);
        let ignores = ignores.map(|ignores| ignores.entered(path, has));
        children.retain(|entry| {
            path::split(&entry.path).1 != ".git"
                && !self.skips.iter().any(|skip| **skip == *entry.path)
        });

        let mut folders = Vec::new();
        for entry in children {
            match ignores.as_ref().map_or(Ok(None), |ignores| ignores.judge(&entry)) {
                Err(cause) => walked.ignored.push((entry.path.to_string(), cause)),
                Ok(inside) if entry.kind.is_dir() => folders.push((entry, inside)),
                Ok(_) => walked.entries.push(entry),
            }
        }
        let below = folders
            .into_par_iter()
            .map(|(entry, inside)| self.folder(&entry.disk, &entry.path, inside));
        let below: Vec<_> = below.collect();
        below.into_iter().for_each(|below| walked.extend(below));
        walked
    }
}

fn children(disk: &Path, path: &str) -> Result<Vec<Entry>> {
    let unreadable = |error| Error::in_file(path, error);
    let mut children = Vec::new();
    for child in fs::read_dir(disk).map_err(unreadable)? {
        let child = child.map_err(unreadable)?;
        let name = child.file_name().into_string().map_err(|name| {
            Error::in_file(
                &path::join(path, &name.to_string_lossy()),
                "its name is not UTF-8; rename it",
            )
        })?;
        let path = path::join(path, &composed(&name)).into();
        let kind = child.file_type().map_err(unreadable)?;
        children.push(Entry { path, disk: child.path(), kind, has_mode: true });
    }
    Ok(children)
}

/// Lists every file in `subdir` of `folder`, with paths relative to `subdir`. Empty if `subdir` is missing, or leads
/// out of `folder`.
pub fn folder_tree(folder: &Path, subdir: Option<&str>) -> Result<Tree> {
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
