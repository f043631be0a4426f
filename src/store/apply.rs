//! The one place that carries out plans.
//!
//! All new files are first written to `parity/.pending`. Then a journal, which lists the steps, is written there. Only
//! then is anything moved into place. A failure before the journal exists changes nothing. If a failure comes later,
//! the remaining steps are finished the next time a command writes. A plan that only sets the text of one file needs no
//! journal, since that write is atomic.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::disk::Entry;
use super::workspace::Workspace;
use super::write::{encoded, remove, replace, stage, unless_missing, write_atomically};
use crate::model::{Digest, Edit, Error, File, Plan, Premise, Result, path};

const PENDING: &str = "parity/.pending";
const JOURNAL: &str = "parity/.pending/journal.json";

/// The right to write to a workspace. Other writers wait until it is dropped.
#[derive(Debug)]
pub struct Writer<'a> {
    workspace: &'a Workspace,
    _lock: fs::File,
}

#[derive(Serialize, Deserialize)]
struct Journal {
    /// The canonical path of the workspace that wrote the journal. A journal from another path, such as one that came
    /// with a cloned repository, is never carried out.
    root: PathBuf,
    steps: Vec<Move>,
}

#[derive(Serialize, Deserialize)]
struct Move {
    path: String,
    removes: bool,
    /// The digest of the file at `path` before the write. If an interrupted write is finished later, this shows whether
    /// the user has edited the file in between.
    before: Option<Digest>,
}

pub fn refuse_if_unfinished(workspace: &Workspace) -> Result<()> {
    if workspace.has(JOURNAL) {
        Err(Error::in_file(PENDING, "a command was cut off while writing; run it again to finish"))
    } else {
        Ok(())
    }
}

impl Workspace {
    /// Locks the workspace, calls `plan`, and applies the plan that it returns. The lock stops concurrent runs from
    /// overwriting each other's edits.
    pub(crate) fn carry_out<T>(&self, plan: impl FnOnce() -> Result<(T, Plan)>) -> Result<T> {
        let writer = self.writer()?;
        let (result, plan) = plan()?;
        writer.apply(&plan).map(|()| result)
    }

    /// Locks the workspace, calls `plan`, and applies the plan that it returns. Also returns a second plan that undoes
    /// the first. The first plan must edit only files, not folders.
    pub(crate) fn carry_out_undoably<T>(
        &self,
        plan: impl FnOnce() -> Result<(T, Plan)>,
    ) -> Result<(T, Plan)> {
        let writer = self.writer()?;
        let (result, plan) = plan()?;
        let mut undo = Plan::default();
        let read = |path: &str| Entry::at(self.locate(path), path).map(Entry::into_file);
        for path in plan.paths() {
            undo.push(
                path,
                read(path).map_or(Ok(Edit::Remove), |file| {
                    file.blob().map(|blob| Edit::Copy(File::stored(path, blob)))
                })?,
            );
        }
        writer.apply(&plan)?;
        for path in plan.paths() {
            undo.premises.push(match read(path) {
                Some(file) => file.fingerprint().map(|_| Premise::Unchanged(file))?,
                None => Premise::Absent(path.to_owned()),
            });
        }
        Ok((result, undo))
    }

    /// Locks the workspace for writing, and finishes any write that was interrupted. Read the workspace only after
    /// this, so that no other writer's edit is lost.
    ///
    /// # Errors
    /// When the workspace cannot be locked, or the interrupted write cannot be finished.
    pub(crate) fn writer(&self) -> Result<Writer<'_>> {
        let lock = lock_file(&self.root).and_then(|file| file.lock().map(|()| file));
        let lock =
            lock.map_err(|error| Error::new(format_args!("cannot lock the workspace: {error}")))?;
        let writer = Writer { workspace: self, _lock: lock };
        if let Some(text) = self.text(JOURNAL)? {
            let own =
                |journal: &Journal| self.root.canonicalize().is_ok_and(|root| root == journal.root);
            let foreign = || Error::in_file(PENDING, "was not written in this folder; remove it");
            writer.finish(&serde_json::from_str(&text).ok().filter(own).ok_or_else(foreign)?)?;
        }
        writer.clear()?;
        Ok(writer)
    }
}

#[cfg(unix)]
fn lock_file(root: &Path) -> io::Result<fs::File> {
    fs::File::open(root)
}

/// Outside Unix a folder cannot be locked, so this opens a temporary file that is named after the folder.
#[cfg(not(unix))]
fn lock_file(root: &Path) -> io::Result<fs::File> {
    let name = Digest::of(root.canonicalize()?.as_os_str().as_encoded_bytes());
    fs::File::options()
        .create(true)
        .append(true)
        .read(true)
        .open(std::env::temp_dir().join(format!("pstack-parity-{name}")))
}

impl Writer<'_> {
    /// Carries out a plan.
    ///
    /// # Errors
    /// When a file cannot be written. No file is ever left half written.
    pub fn apply(&self, plan: &Plan) -> Result<()> {
        match &plan.edits[..] {
            [] => Ok(()),
            [(path, Edit::Text(text))] => {
                self.check(plan)?;
                let target = self.workspace.locate(&self.through_link(path)?);
                write_atomically(&target, &encoded(&target, text))
                    .map_err(|error| Error::in_file(path, error))
            }
            _ => self.finish(&self.stage(plan).inspect_err(|_| drop(self.clear()))?),
        }
    }

    fn check(&self, plan: &Plan) -> Result<()> {
        let changed = |path| {
            Error::in_file(
                path,
                "changed while the command ran, so nothing was written; run it again",
            )
        };
        let results = plan.premises.par_iter().map(|premise| match premise {
            Premise::Unchanged(file) => file.blob().map(drop).map_err(|_| changed(&file.path)),
            Premise::Absent(path) if self.workspace.has(path) => Err(changed(path)),
            Premise::Text(path, text)
                if self.workspace.text(path)?.unwrap_or_default() != *text =>
            {
                Err(changed(path))
            }
            _ => Ok(()),
        });
        results.find_first(Result::is_err).unwrap_or(Ok(()))
    }

    /// Returns the path to write to for `path`. For a symbolic link that is the link's target, so that the link stays a
    /// link.
    fn through_link(&self, path: &str) -> Result<String> {
        let root = &self.workspace.root;
        let link = self.workspace.locate(path);
        if !link.is_symlink() {
            return Ok(path.to_owned());
        }
        let real = link.canonicalize().ok().zip(root.canonicalize().ok());
        let inside = real
            .and_then(|(real, root)| Some(path::typed(real.strip_prefix(root).ok()?.to_str()?)));
        inside.ok_or_else(|| {
            Error::in_file(path, "is a link to no file of the workspace, so it is not written")
        })
    }

    fn staged(&self, nth: usize) -> PathBuf {
        self.workspace.root.join(PENDING).join(nth.to_string())
    }

    fn stage(&self, plan: &Plan) -> Result<Journal> {
        let root = &self.workspace.root;
        let failed = |error| Error::in_file(PENDING, error);
        fs::create_dir_all(root.join(PENDING)).map_err(failed)?;
        fs::write(root.join(PENDING).join(".gitignore"), "*\n").map_err(failed)?;
        let step = |(nth, (path, edit)): (usize, &(String, Edit))| {
            let path =
                if matches!(edit, Edit::Text(_)) { self.through_link(path)? } else { path.clone() };
            let target = self.workspace.locate(&path);
            stage(edit, &target, &self.staged(nth), self.workspace)
                .map_err(|error| Error::in_file(&path, error))?;
            Ok(Move { path, removes: matches!(edit, Edit::Remove), before: digest(&target) })
        };
        let steps: Vec<Result<_>> = plan.edits.par_iter().enumerate().map(step).collect();
        // Report only the first error, since one cause, such as a full disk, may fail every step.
        let steps = steps.into_iter().collect::<Result<_>>()?;
        // Check the plan's input files only now, after each step has recorded its file's digest. That way no edit by
        // the user is missed: `check` catches one made before the digest was taken, and `finish` catches one made
        // after.
        self.check(plan)?;
        let journal = Journal { root: root.canonicalize().map_err(failed)?, steps };
        let bytes = serde_json::to_vec(&journal).map_err(Error::new)?;
        write_atomically(&root.join(JOURNAL), &bytes).map_err(failed)?;
        Ok(journal)
    }

    /// Carries out the journal's steps, by moving the new files from `parity/.pending` into place. This can resume
    /// after a crash: if a step's file has left `parity/.pending`, the step is done already.
    fn finish(&self, journal: &Journal) -> Result<()> {
        for (nth, step) in journal.steps.iter().enumerate() {
            let staged = self.staged(nth);
            let target = self.workspace.locate(&step.path);
            if staged.symlink_metadata().is_err() {
                continue;
            }
            let now = digest(&target);
            if now.is_some() && now != step.before && now != digest(&staged) {
                let message = format!(
                    "changed after a write to it had begun; undo that, or remove {PENDING}"
                );
                return Err(Error::in_file(&step.path, message));
            }
            let done = if step.removes {
                remove(&target, &step.path, &staged)
            } else {
                replace(&staged, &target)
            };
            done.map_err(|error| {
                Error::in_file(&step.path, format!("{error}; run the command again to finish"))
            })?;
        }
        fs::remove_file(self.workspace.root.join(JOURNAL))
            .map_err(|error| Error::in_file(JOURNAL, error))?;
        self.clear()
    }

    fn clear(&self) -> Result<()> {
        unless_missing(fs::remove_dir_all(self.workspace.root.join(PENDING)))
            .map_err(|e| Error::in_file(PENDING, e))
    }
}

fn digest(file: &Path) -> Option<Digest> {
    file.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    Digest::of_stream(fs::File::open(file).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_saved_after_it_was_read_is_not_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::at(folder.path());
        let disk = folder.path().join("a.md");
        fs::write(&disk, "Stir.").unwrap();
        let file = Entry::at(disk.clone(), "a.md").unwrap().into_file();
        file.fingerprint().unwrap();
        let mut plan = Plan { premises: vec![Premise::Unchanged(file)], ..Plan::default() };
        ["b.md", "a.md"]
            .into_iter()
            .for_each(|path| plan.push(path, Edit::Text("Boil.".to_owned())));

        fs::write(&disk, "Stir well.").unwrap();
        assert!(
            workspace
                .carry_out(|| Ok(((), plan)))
                .unwrap_err()
                .to_string()
                .starts_with("a.md: changed")
        );
        assert_eq!(fs::read_to_string(disk).unwrap(), "Stir well.");
        assert!(!workspace.has("b.md"));
    }

    #[test]
    fn a_file_that_is_saved_after_it_was_read_is_not_removed() {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::at(folder.path());
        let mut plan = Plan::default();
        plan.replace("a.md", Some("Stir."), None);

        fs::write(folder.path().join("a.md"), "Stir well.").unwrap();
        assert!(workspace.carry_out(|| Ok(((), plan))).is_err());
        assert!(workspace.has("a.md"));
    }
}
