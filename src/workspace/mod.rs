//! The edge: reads all that a run needs, and applies what a command plans.

mod apply;
mod git;
mod load;
mod read;
mod source;
mod walk;
mod write;

use std::path::{Path, PathBuf};

pub use apply::Writer;
pub use load::Progress;
pub use read::{read_markdown, read_text};
pub use source::Source;

use crate::config::{CONFIG, Config, Maps};
use crate::decisions::{Decisions, Reason};
use crate::lock::{LOCK, Lock};
use crate::text::{MAX_FILE_BYTES, composed, is_markdown};
use crate::{Error, Result, Snapshot};

/// The folder that holds `parity/`. All paths are relative to it.
#[derive(Debug, Clone)]
pub struct Workspace {
    root: PathBuf,
    expected: Vec<Reason>,
    keeps_sources: bool,
}

impl Workspace {
    /// The workspace at `root`, whether or not it has a config yet.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into(), expected: Vec::new(), keeps_sources: false }
    }

    /// Also reads what the refs of these reasons name, though no row holds them yet.
    pub fn expecting(self, reasons: impl IntoIterator<Item = Reason>) -> Self {
        Self { expected: reasons.into_iter().collect(), ..self }
    }

    /// Also keeps the Markdown that sentences came from, as a sync and an import need.
    pub fn keeping_sources(self) -> Self {
        Self { keeps_sources: true, ..self }
    }

    /// The nearest folder, from `start` upward, that has `marker` in it.
    pub fn above(start: &Path, marker: &str) -> Option<Self> {
        start.ancestors().find(|folder| folder.join(marker).exists()).map(Self::at)
    }

    /// The workspace that `start` is in.
    ///
    /// # Errors
    /// When no folder from there upward has a config.
    pub fn find(start: &Path) -> Result<Self> {
        Self::above(start, CONFIG).ok_or_else(|| {
            Error::new(format_args!(
                "no {CONFIG} here or above; start one with `pstack-parity init UPSTREAM PORT`"
            ))
        })
    }

    /// Its folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where `path` is on the disk, which may spell its names in another Unicode form.
    pub fn locate(&self, path: &str) -> PathBuf {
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

    /// Whether anything is at `path`, be it a broken link.
    pub fn has(&self, path: &str) -> bool {
        self.locate(path).symlink_metadata().is_ok()
    }

    /// The text of a file, with its line ends as they are; `None` if there is no such file.
    ///
    /// # Errors
    /// When it cannot be read, or is not text.
    pub fn text(&self, path: &str) -> Result<Option<String>> {
        self.has(path).then(|| read_text(&self.locate(path), path)).transpose()
    }

    /// Like [`text`](Self::text), for a file that need not be text, or small.
    pub fn port_text(&self, path: &str) -> Option<String> {
        let disk = self.locate(path);
        disk.metadata().ok().filter(|found| found.len() <= MAX_FILE_BYTES as u64)?;
        read_text(&disk, path).ok().filter(|text| is_markdown(path) || !text.contains('\0'))
    }

    /// The lock, which is empty if there is none.
    ///
    /// # Errors
    /// When it cannot be read.
    pub fn lock(&self) -> Result<Lock> {
        self.text(LOCK)?.map_or_else(|| Ok(Lock::default()), |text| Lock::parse(&text))
    }

    /// Reads the config, the decisions, the lock and both trees.
    ///
    /// # Errors
    /// When any of them cannot be read.
    pub fn load(&self, progress: &dyn Progress) -> Result<Snapshot> {
        self.load_with(self.text(CONFIG)?.unwrap_or_default(), progress)
    }

    /// Like [`load`](Self::load), with a config that need not be on the disk.
    ///
    /// # Errors
    /// When anything cannot be read.
    pub fn load_with(&self, config_text: String, progress: &dyn Progress) -> Result<Snapshot> {
        apply::refuse_if_unfinished(self)?;
        let config = Config::parse(&config_text)?;
        if config.map.0.is_empty() {
            return Err(Error::in_file(CONFIG, "no [[map]] says what to compare"));
        }
        let decisions = || {
            Decisions::parse(&config.decisions, self.text(&config.decisions)?.unwrap_or_default())
        };
        let (decisions, lock) = rayon::join(decisions, || self.lock());
        let (decisions, lock, config_text) = (decisions?, lock?, Some(config_text));
        load::fill(
            self,
            Snapshot { config, config_text, decisions, lock, ..Snapshot::default() },
            progress,
        )
    }

    /// Reads two folders or two files, and nothing of any workspace around them.
    ///
    /// # Errors
    /// When either cannot be read.
    pub fn load_trees(
        &self,
        upstream: &str,
        port: &str,
        progress: &dyn Progress,
    ) -> Result<Snapshot> {
        let as_given = |path: &str| {
            let path = composed(path).replace(std::path::MAIN_SEPARATOR, "/");
            Some(path.trim_end_matches('/'))
                .filter(|path| !path.is_empty())
                .unwrap_or(&path)
                .to_owned()
        };
        let maps = Maps::single(&as_given(upstream), &as_given(port));
        load::fill(self, Snapshot::of_trees(maps, Vec::new(), Vec::new()), progress)
    }
}
