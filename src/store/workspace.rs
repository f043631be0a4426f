//! The folder that a run works in.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk::read_text;
use crate::audit::Audit;
use crate::formats::conflicts::Conflicts;
use crate::formats::lock::Lock;
use crate::formats::paths::{CONFIG, CONFLICTS, LOCK};
use crate::model::{Error, Progress, Result, composed, path};

/// The folder that holds `parity/`. All paths are relative to it.
///
/// ```no_run
/// use pstack_parity::{Audit, Workspace};
///
/// let snapshot = Workspace::at(".").load_trees("upstream/kit", "port")?;
/// println!("{} carried", Audit::new(&snapshot)?.summary.sentences.percent());
/// # Ok::<(), pstack_parity::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Workspace {
    pub(super) root: PathBuf,
    pub(super) progress: Option<Arc<dyn Progress>>,
}

impl Workspace {
    /// The workspace at `root`, whether or not it has a config yet.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), progress: None }
    }

    /// Returns this workspace, set to tell `progress` how far each pass over the files has got.
    pub(crate) fn with_progress(self, progress: Arc<dyn Progress>) -> Self {
        Self { progress: Some(progress), ..self }
    }

    /// Returns the path of the workspace from the top of its git repository. `None` outside a repository.
    pub(crate) fn path_in_checkout(&self) -> Option<String> {
        let root = self.root.canonicalize().ok()?;
        let checkout = Self::above(&root, ".git")?;
        let inside = root.strip_prefix(checkout.root).ok()?;
        Some(inside.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    /// Finds the nearest folder, from `start` upward, that contains the path `marker`, such as `.git`.
    pub(crate) fn above(start: &Path, marker: &str) -> Option<Self> {
        start.ancestors().find(|folder| folder.join(marker).exists()).map(Self::at)
    }

    /// Finds the workspace that contains `start`: the nearest folder, from there upward, with a `parity/config.toml`.
    ///
    /// # Errors
    /// When neither `start` nor any folder above it has that file.
    pub fn find(start: &Path) -> Result<Self> {
        Self::above(start, CONFIG).ok_or_else(|| {
            Error::new(format_args!(
                "no {CONFIG} here or above; start one with `pstack-parity init UPSTREAM PORT`"
            ))
        })
    }

    /// The workspace's folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Converts a path in the workspace to a path on the disk. This works even if the disk spells the name in another
    /// Unicode form, such as `é` stored as `e` and an accent.
    pub(crate) fn locate(&self, path: &str) -> PathBuf {
        let direct = self.root.join(path);
        if path.is_ascii() || direct.exists() {
            return direct;
        }
        Path::new(path).iter().fold(self.root.clone(), |folder, name| {
            let mut names =
                folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
            let found =
                names.find(|found| found.to_str().is_some_and(|found| *name == *composed(found)));
            folder.join(found.as_deref().unwrap_or(name))
        })
    }

    /// Whether anything is at `path`, even a broken symbolic link.
    pub(crate) fn has(&self, path: &str) -> bool {
        self.locate(path).symlink_metadata().is_ok()
    }

    /// Reads the text of the file at `path`, with its line ends unchanged. `None` if there is no such file.
    ///
    /// # Errors
    /// When the file cannot be read, or is not text.
    pub(crate) fn text(&self, path: &str) -> Result<Option<String>> {
        self.has(path).then(|| read_text(&self.locate(path), path)).transpose()
    }

    /// Lists the paths of the files directly in `folder`. Empty if the folder does not exist.
    pub(crate) fn paths_in(&self, folder: &str) -> Result<Vec<String>> {
        if !self.locate(folder).is_dir() {
            return Ok(Vec::new());
        }
        let entries =
            self.locate(folder).read_dir().map_err(|error| Error::in_file(folder, error))?;
        let files =
            entries.flatten().filter(|entry| entry.file_type().is_ok_and(|it| it.is_file()));
        Ok(files.filter_map(|file| Some(path::join(folder, file.file_name().to_str()?))).collect())
    }

    /// Reads the conflicts that syncs have stored in `parity/conflicts.toml`.
    pub(crate) fn conflicts(&self, audit: &Audit) -> Result<Conflicts> {
        Conflicts::parse(self.text(CONFLICTS)?, |path| audit.upstream_of(path))
    }

    /// Whether `folder` is this workspace's root, once symbolic links and `..` are resolved.
    pub(crate) fn is_at(&self, folder: &Path) -> bool {
        folder
            .canonicalize()
            .is_ok_and(|folder| self.root.canonicalize().is_ok_and(|root| root == folder))
    }

    /// Reads `parity/upstream.lock`, and fails if no upstream is pinned.
    pub(crate) fn pins(&self) -> Result<Lock> {
        let remedy = "nothing is pinned; start with `pstack-parity pin SOURCE --name NAME`";
        Some(self.lock()?)
            .filter(|lock| !lock.0.is_empty())
            .ok_or_else(|| Error::in_file(LOCK, remedy))
    }

    /// Reads `parity/upstream.lock`. Returns an empty lock if there is no such file.
    ///
    /// # Errors
    /// When the file cannot be read or parsed.
    pub(crate) fn lock(&self) -> Result<Lock> {
        self.text(LOCK)?.map_or_else(|| Ok(Lock::default()), |text| Lock::parse(&text))
    }
}
