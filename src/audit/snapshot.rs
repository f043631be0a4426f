//! The input of an audit: the files of upstream and the port, with the config, the decisions and the lock.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock};

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::align::Aligner;
use crate::formats::config::{Config, Maps};
use crate::formats::decisions::Decisions;
use crate::formats::lock::{self, Lock};
use crate::formats::paths::UPSTREAM;
use crate::model::{File, Result, Tree, path};
use crate::text::Loader;

/// The input of an audit: the files of upstream and the port, and the config and decisions if there are any.
///
/// It lists the files, but mostly does not hold their content: an [`Audit`](super::Audit) reads that as it goes.
/// [`Workspace::load`](crate::Workspace::load) makes a snapshot from the disk.
///
/// ```
/// use pstack_parity::config::Maps;
/// use pstack_parity::{Audit, File, Snapshot};
///
/// let upstream = vec![File::new("kit/a.md", "Fill the kettle.")?];
/// let port = vec![File::new("port/a.md", "Fill the kettle. Wait.")?];
/// let reasons = "file\tkind\tupstream\tport\treason\nport/a.md\tadded\t\tWait.\tOurs is slow.\n";
/// let snapshot = Snapshot::of_trees(Maps::single("kit", "port"), upstream, port);
///
/// assert!(!Audit::new(&snapshot)?.passed());
/// assert!(Audit::new(&snapshot.with_decisions(reasons)?)?.passed());
/// # Ok::<(), pstack_parity::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Snapshot {
    pub(crate) config: Config,
    pub(crate) decisions: Arc<Decisions>,
    pub(crate) lock: Lock,
    /// The upstream files that are compared.
    pub(crate) upstream: Tree,
    /// The port files that are compared.
    pub(crate) port: Tree,
    /// The upstream files that an `[[exclude]]` takes out.
    pub(crate) excluded: Tree,
    /// The port files that an `[[exclude]]` takes out.
    pub(crate) excluded_port: Tree,
    /// The files and folders that git ignores.
    pub(crate) ignored: Ignored,
    /// The files that git does not track. Filled in only by commands whose output the user will commit.
    pub(crate) untracked: Arc<Untracked>,
    /// The upstream folders of a workspace that are not pinned in the lock.
    pub(crate) unpinned: Vec<String>,
    pub(crate) surroundings: Surroundings,
    pub(crate) loader: Arc<Loader>,
}

/// What git's ignore rules take out of the comparison.
#[derive(Debug, Clone, Default)]
pub struct Ignored {
    /// The ignored files and folders. Git does not track them, so their names may be private.
    pub paths: Vec<String>,
    /// The ignore rules that matched a path and are committed. Reports may publish these, but not the ignored paths.
    pub rules: BTreeSet<IgnoreRule>,
}

/// The compared files that git does not track.
#[derive(Debug, Default)]
pub struct Untracked {
    pub paths: HashSet<Arc<str>>,
    /// The words of some tracked files, read from git's index: files missing from the disk, and files whose edits git
    /// is told to ignore. An untracked file that uses only these words is taken to be one of those tracked files at a
    /// new path, and so is not private.
    pub indexed_words: HashSet<String>,
}

/// A line of a `.gitignore`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct IgnoreRule {
    pub file: String,
    pub pattern: String,
}

/// The files of a workspace that are not compared. They are listed lazily, when a lint or a reference in a row first
/// needs them.
#[derive(Clone)]
pub struct Surroundings {
    files: Arc<LazyLock<Tree, Box<dyn FnOnce() -> Tree + Send>>>,
    /// Tells whether a path outside the workspace, such as `../a.md`, exists.
    has_outside: Arc<dyn Fn(&str) -> bool + Send + Sync>,
}

impl Surroundings {
    pub fn new(list: impl FnOnce() -> Tree + Send + 'static) -> Self {
        Self { files: Arc::new(LazyLock::new(Box::new(list))), has_outside: Arc::new(|_| false) }
    }

    /// Sets the function that says whether a path outside the workspace, such as `../a.md`, exists.
    pub fn with_outside_check(
        self,
        has_outside: impl Fn(&str) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { has_outside: Arc::new(has_outside), ..self }
    }

    /// Replaces the list of files, and keeps the check for paths outside the workspace.
    pub fn relisted(self, list: impl FnOnce() -> Tree + Send + 'static) -> Self {
        Self { has_outside: self.has_outside, ..Self::new(list) }
    }

    /// Adds the files of `more`, except where a file with that path is listed already.
    pub fn with(self, more: Vec<File>) -> Self {
        let files = self.files.clone();
        self.relisted(move || {
            files.replacing(|_| false, more.into_iter().filter(|it| files.get(&it.path).is_none()))
        })
    }

    pub fn has_outside(&self, path: &str) -> bool {
        (self.has_outside)(path)
    }
}

impl Default for Surroundings {
    fn default() -> Self {
        Self::new(Tree::default)
    }
}

impl std::fmt::Debug for Surroundings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.files.fmt(f)
    }
}

impl Snapshot {
    /// Creates a snapshot of the `upstream` and `port` files alone, with no reasons, renames or lints. `maps` says
    /// which port folder corresponds to which upstream folder.
    pub fn of_trees(maps: Maps, upstream: Vec<File>, port: Vec<File>) -> Self {
        Self {
            config: Config { map: maps, ..Config::default() },
            upstream: Tree::from_iter(upstream),
            port: Tree::from_iter(port),
            ..Self::default()
        }
    }

    /// Returns this snapshot with the reasons in `text`, which is the content of a decisions file.
    ///
    /// # Errors
    /// When a row is malformed or ambiguous. The error gives the line and the cause for every such row.
    pub fn with_decisions(self, text: impl Into<String>) -> Result<Self> {
        Ok(Self {
            decisions: Decisions::parse(&self.config.decisions, text.into())?.into(),
            ..self
        })
    }

    /// Returns a copy in which `files` are added to the port, replacing any files with the same paths.
    #[must_use]
    pub fn with_port_files(&self, files: Vec<File>) -> Self {
        let new = Tree::from_iter(files);
        let port = self.port.replacing(|path| new.get(path).is_some(), new.iter().cloned());
        Self { port, ..self.clone() }
    }

    /// Returns a copy in which `tree` replaces all upstream files in `folder`.
    pub(crate) fn with_upstream(&self, folder: &str, tree: &Tree) -> Self {
        let is_old = |path: &str| path::below(folder, path).is_some();
        let (excluded, compared) = self.config.split_excluded(&tree.moved_into(folder));
        Self {
            upstream: self.upstream.replacing(is_old, compared.iter().cloned()),
            excluded: self.excluded.replacing(is_old, excluded.iter().cloned()),
            ..self.clone()
        }
    }

    /// Turns the lints off, for a command that looks only at differences. Leaves them on if the decisions file has
    /// rows. A row may explain a lint result, and without the lints that row would be reported as stale.
    pub(crate) fn skip_needless_lints(&mut self) {
        if self.decisions.rows().is_empty() {
            self.config.turn_lints_off();
        }
    }

    pub(crate) fn aligner(&self) -> Aligner<'_> {
        let Self { upstream, port, config, loader, .. } = self;
        Aligner { trees: [upstream, port], maps: &config.map, renames: &config.rename, loader }
    }

    /// Returns every file of the workspace, compared or not. Do not call it from within parallel work: the first call
    /// lists the files that are not compared, and uses all threads for that.
    pub(crate) fn listing(&self) -> impl Iterator<Item = &File> {
        let Self { upstream, port, excluded, excluded_port, surroundings, .. } = self;
        [upstream, port, excluded, excluded_port, &surroundings.files]
            .into_iter()
            .flat_map(|t| t.iter())
    }

    /// Returns the name and folder of each upstream. Those pinned in the lock come first. Then come the upstream
    /// folders of the `[[map]]` rules, except those inside a folder that is already listed.
    pub(crate) fn upstream_folders(&self) -> Vec<(&str, String)> {
        let mut folders: Vec<_> =
            self.lock.0.keys().map(|name| (&**name, lock::folder(name))).collect();
        let mut mapped: Vec<_> = self.config.map.0.iter().map(|map| &map.upstream).collect();
        mapped.sort_by_key(|folder| folder.len());
        for folder in mapped {
            if folders.iter().all(|(_, outer)| path::below(outer, folder).is_none()) {
                let inside =
                    path::below(UPSTREAM, folder).and_then(|inside| inside.split('/').next());
                let name = inside.filter(|name| !name.is_empty()).unwrap_or(path::split(folder).1);
                folders.push((name, folder.clone()));
            }
        }
        folders
    }
}
