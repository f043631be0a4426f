//! The one place that writes.
//!
//! A plan is first staged whole in `parity/.pending`. Then a journal is written there, and only
//! then is anything moved into place. Before the journal, a failure changes nothing; after it, the
//! next writer finishes the job.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use serde::{Deserialize, Serialize};

use super::Workspace;
use crate::lock::Mode;
use crate::plan::{Edit, Plan};
use crate::{Blob, Digest, Error, Result, path};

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
    /// A journal that came with someone else's checkout is never obeyed.
    root: PathBuf,
    steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
struct Step {
    path: String,
    removes: bool,
    /// The file as it was, so that finishing later overwrites no newer edit.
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
    /// Waits for other writers, and finishes what one that was cut off had begun. Read the
    /// workspace after this, so that no other writer's edit is lost.
    ///
    /// # Errors
    /// When the lock cannot be had, or the unfinished work cannot be finished.
    pub fn writer(&self) -> Result<Writer<'_>> {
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

/// A folder cannot be locked here, so a file stands in for it.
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
        match &plan.0[..] {
            [] => Ok(()),
            [(path, Edit::Text(text))] => {
                let target = self.workspace.locate(&self.through_link(path)?);
                write_atomically(&target, &encoded(&target, text))
                    .map_err(|error| Error::in_file(path, error))
            }
            _ => self.finish(&self.stage(plan).inspect_err(|_| drop(self.clear()))?),
        }
    }

    /// A text that is kept behind a link is written there, and the link stays.
    fn through_link(&self, path: &str) -> Result<String> {
        let (root, link) = (&self.workspace.root, self.workspace.locate(path));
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
        let (root, failed) = (&self.workspace.root, |error| Error::in_file(PENDING, error));
        fs::create_dir_all(root.join(PENDING)).map_err(failed)?;
        fs::write(root.join(PENDING).join(".gitignore"), "*\n").map_err(failed)?;
        let mut steps = Vec::new();
        for (nth, (path, edit)) in plan.0.iter().enumerate() {
            let path = &if matches!(edit, Edit::Text(_)) {
                self.through_link(path)?
            } else {
                path.clone()
            };
            let target = self.workspace.locate(path);
            stage(edit, &target, &self.staged(nth), self.workspace)
                .map_err(|error| Error::in_file(path, error))?;
            steps.push(Step {
                path: path.clone(),
                removes: *edit == Edit::Remove,
                before: digest(&target),
            });
        }
        let journal = Journal { root: root.canonicalize().map_err(failed)?, steps };
        let bytes = serde_json::to_vec(&journal).map_err(Error::new)?;
        write_atomically(&root.join(JOURNAL), &bytes).map_err(failed)?;
        Ok(journal)
    }

    /// Each step can tell whether it is done, so this can be run again at any point.
    fn finish(&self, journal: &Journal) -> Result<()> {
        for (nth, step) in journal.steps.iter().enumerate() {
            let (staged, target) = (self.staged(nth), self.workspace.locate(&step.path));
            if staged.symlink_metadata().is_err() {
                continue;
            }
            let now = digest(&target);
            if now.is_some() && now != step.before && now != digest(&staged) {
                let message = format!(
                    "changed after a write to it was cut off; undo that, or remove {PENDING}"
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

fn unless_missing(result: io::Result<()>) -> io::Result<()> {
    result
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn digest(file: &Path) -> Option<Digest> {
    file.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    Digest::of_stream(fs::File::open(file).ok()?).ok()
}

/// `text` in the encoding that the file has now.
fn encoded(file: &Path, text: &str) -> Vec<u8> {
    let mut start = Vec::new();
    let _ = fs::File::open(file)
        .and_then(|file| io::Read::read_to_end(&mut io::Read::take(file, 3), &mut start));
    let marked = || std::iter::once(0xFEFF).chain(text.encode_utf16());
    match start[..] {
        [0xEF, 0xBB, 0xBF] => format!("\u{FEFF}{text}").into_bytes(),
        [0xFF, 0xFE, ..] => marked().flat_map(u16::to_le_bytes).collect(),
        [0xFE, 0xFF, ..] => marked().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}

fn make_parent(file: &Path) -> io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)
}

fn write_atomically(file: &Path, bytes: &[u8]) -> io::Result<()> {
    make_parent(file)?;
    let mut file = AtomicWriteFile::open(file)?;
    file.write_all(bytes)?;
    file.commit()
}

fn stage(edit: &Edit, target: &Path, staged: &Path, workspace: &Workspace) -> io::Result<()> {
    match edit {
        Edit::Text(_) | Edit::Derived { .. } | Edit::Blob(_)
            if target.is_dir() && !target.is_symlink() =>
        {
            Err(io::ErrorKind::IsADirectory.into())
        }
        Edit::Text(text) => write_like(target, staged, text, None),
        Edit::Derived { from, text, executable } => {
            write_like(&workspace.locate(from), staged, text, *executable)
        }
        Edit::Blob(blob) => create(staged, blob),
        Edit::Remove => fs::write(staged, ""),
        Edit::Tree(files) => {
            fs::create_dir(staged)?;
            for (file, blob) in files {
                // Nothing is written through a link, whatever the source holds.
                let at = staged.join(file);
                let mut folders = at.ancestors().skip(1).take_while(|folder| *folder != staged);
                if !path::is_confined(file) || folders.any(Path::is_symlink) {
                    return Err(io::Error::other(format!("`{file}` would lie outside it")));
                }
                make_parent(&at).and_then(|()| create(&at, blob))?;
            }
            Ok(())
        }
    }
}

/// Writes `text` with the encoding and the permissions of `model`, if there is such a file.
fn write_like(model: &Path, file: &Path, text: &str, executable: Option<bool>) -> io::Result<()> {
    write_atomically(file, &encoded(model, text))?;
    let Ok(permissions) = model.metadata().map(|model| model.permissions()) else { return Ok(()) };
    fs::set_permissions(file, with_executable_bit(permissions, executable))
}

/// Whoever may read the file may run it, or nobody.
#[cfg(unix)]
fn with_executable_bit(old: fs::Permissions, executable: Option<bool>) -> fs::Permissions {
    use std::os::unix::fs::PermissionsExt;
    let Some(executable) = executable else { return old };
    PermissionsExt::from_mode(
        old.mode() & !0o111 | if executable { old.mode() >> 2 & 0o111 } else { 0 },
    )
}

#[cfg(not(unix))]
fn with_executable_bit(old: fs::Permissions, _: Option<bool>) -> fs::Permissions {
    old
}

fn create(file: &Path, blob: &Blob) -> io::Result<()> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    {
        use std::os::unix::ffi::OsStrExt;
        use std::os::unix::fs::{OpenOptionsExt, symlink};
        match blob.mode {
            Mode::Link => return symlink(std::ffi::OsStr::from_bytes(&blob.bytes), file),
            Mode::Executable => options.mode(0o777),
            Mode::Plain => options.mode(0o666),
        };
    }
    options.write(true).create_new(true).open(file)?.write_all(&blob.bytes)
}

fn replace(staged: &Path, target: &Path) -> io::Result<()> {
    make_parent(target)?;
    if staged.symlink_metadata()?.is_dir() {
        unless_missing(fs::rename(target, staged.with_extension("old")))?;
    }
    match fs::rename(staged, target) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices && staged.is_file() => {
            write_atomically(target, &fs::read(staged)?)?;
            fs::set_permissions(target, staged.metadata()?.permissions())?;
            fs::remove_file(staged)
        }
        result => result,
    }
}

fn remove(target: &Path, path: &str, staged: &Path) -> io::Result<()> {
    unless_missing(fs::remove_file(target))?;
    // The outermost folder stays, since a map may name it.
    let inner = path.split('/').filter(|part| *part != "..").count().saturating_sub(2);
    for folder in target.ancestors().skip(1).take(inner) {
        if fs::remove_dir(folder).is_err() {
            break;
        }
    }
    fs::remove_file(staged)
}
