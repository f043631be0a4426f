//! Lists the files of a tree. Dot folders are walked, `.git` is not, and no link is followed.

use std::fs;
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use super::disk::Entry;
use crate::model::{Error, Result, composed, path};

#[derive(Default)]
pub struct Walked {
    pub entries: Vec<Entry>,
    /// What a `.gitignore` took out.
    pub ignored: Vec<String>,
    pub errors: Vec<Error>,
}

pub struct Walk<'a> {
    pub obeys_gitignore: bool,
    /// Files and folders to leave out, by path.
    pub skips: &'a [String],
}

/// The `.gitignore` of a folder, and those of the folders above it in the tree.
struct Ignores<'a>(Gitignore, Option<&'a Ignores<'a>>);

impl Walked {
    pub fn extend(&mut self, other: Self) {
        self.entries.extend(other.entries);
        self.ignored.extend(other.ignored);
        self.errors.extend(other.errors);
    }

    /// The entries, sorted, and what was ignored.
    pub fn finish(mut self) -> Result<(Vec<Entry>, Vec<String>)> {
        self.entries.sort_by(|a, b| a.path.cmp(&b.path));
        let twins = self.entries.windows(2).filter(|pair| pair[0].path == pair[1].path);
        let twins = twins.map(|pair| {
            Error::in_file(&pair[0].path, "two files have this name, in two Unicode forms")
        });
        self.errors.sort_by_key(ToString::to_string);
        Error::gather(self.errors.into_iter().chain(twins).map(Err::<(), _>))?;
        Ok((self.entries, self.ignored))
    }
}

impl Walk<'_> {
    /// The folder or file at `disk`, which goes by `path`. The user named it, so it may be a link.
    pub fn tree(&self, disk: &Path, path: &str) -> Walked {
        match fs::metadata(disk) {
            Ok(found) if found.is_dir() => self.folder(disk, path, None),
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

    fn folder(&self, disk: &Path, path: &str, above: Option<&Ignores<'_>>) -> Walked {
        let mut walked = Walked::default();
        let children = children(disk, path).unwrap_or_else(|error| {
            walked.errors.push(error);
            Vec::new()
        });
        let is_rules =
            |entry: &&Entry| entry.kind.is_file() && path::split(&entry.path).1 == ".gitignore";
        let own = if self.obeys_gitignore { children.iter().find(is_rules) } else { None };
        let own = own.map(|file| {
            let mut rules = GitignoreBuilder::new(disk);
            // Git too passes over a line that it cannot read. The effect is that more is compared.
            rules.add(&file.disk);
            Ignores(rules.build().unwrap_or_else(|_| Gitignore::empty()), above)
        });
        let ignores = own.as_ref().or(above);

        let mut folders = Vec::new();
        for entry in children
            .into_iter()
            .filter(|entry| !self.skips.iter().any(|skip| **skip == *entry.path))
        {
            let rules = std::iter::successors(ignores, |rules| rules.1);
            let mut verdicts = rules.map(|rules| rules.0.matched(&entry.disk, entry.kind.is_dir()));
            if verdicts
                .find(|verdict| !verdict.is_none())
                .is_some_and(|verdict| verdict.is_ignore())
            {
                walked.ignored.push(entry.path.to_string());
            } else if entry.kind.is_dir() {
                folders.push(entry);
            } else {
                walked.entries.push(entry);
            }
        }
        let below: Vec<_> = folders
            .par_iter()
            .map(|entry| self.folder(&entry.disk, &entry.path, ignores))
            .collect();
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
        if name != ".git" {
            let (path, kind) =
                (path::join(path, &composed(&name)).into(), child.file_type().map_err(unreadable)?);
            children.push(Entry { path, disk: child.path(), kind, has_mode: true });
        }
    }
    Ok(children)
}
