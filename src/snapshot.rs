//! All that a run needs, as one value. After this nothing asks the disk.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use crate::config::{Config, Maps, UPSTREAM};
use crate::decisions::Decisions;
use crate::lock::{self, Lock};
use crate::{File, path};

/// Two trees, and the workspace around them if there is one.
#[derive(Debug, Clone, Default)]
pub struct Snapshot {
    /// The settings.
    pub config: Config,
    /// The text of the config; `None` outside a workspace.
    pub config_text: Option<String>,
    /// The reasons.
    pub decisions: Decisions,
    /// The pinned upstreams.
    pub lock: Lock,
    /// The upstream files that are compared, sorted.
    pub upstream: Vec<File>,
    /// The port files that are compared, sorted.
    pub port: Vec<File>,
    /// The upstream files that an `[[exclude]]` takes out.
    pub excluded: Vec<File>,
    /// The paths of the port files that an `[[exclude]]` takes out.
    pub excluded_port: Vec<String>,
    /// The files and folders that a `.gitignore` takes out.
    pub ignored: Vec<String>,
    /// What lints and refs may ask about.
    pub listing: Listing,
}

impl Snapshot {
    /// The name and the folder of each upstream: the pinned ones, then the outermost mapped ones.
    pub fn upstream_folders(&self) -> Vec<(&str, String)> {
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

    /// Two trees with no workspace: no reasons, renames or lints.
    pub fn of_trees(maps: Maps, upstream: Vec<File>, port: Vec<File>) -> Self {
        Self {
            config: Config { map: maps, ..Config::default() },
            upstream,
            port,
            ..Self::default()
        }
    }
}

/// The files of a workspace, compared or not, and the content of those that were read.
#[derive(Debug, Clone, Default)]
pub struct Listing {
    files: HashMap<Arc<str>, Option<File>>,
    folders: HashSet<String>,
    by_name: OnceLock<HashMap<String, Vec<Arc<str>>>>,
}

impl Listing {
    /// Notes that a file exists.
    pub fn add_path(&mut self, path: Arc<str>) -> &mut Option<File> {
        for (slash, _) in path.rmatch_indices('/') {
            if self.folders.contains(&path[..slash]) {
                break;
            }
            self.folders.insert(path[..slash].to_owned());
        }
        self.by_name.take();
        self.files.entry(path).or_default()
    }

    /// Notes a file and what it holds.
    pub fn add(&mut self, file: File) {
        let path = file.path.clone();
        *self.add_path(path) = Some(file);
    }

    /// Forgets the files at these paths, and the folders that held nothing else.
    pub fn remove(&mut self, is_gone: impl Fn(&str) -> bool) {
        let kept = std::mem::take(self).files.into_iter().filter(|(path, _)| !is_gone(path));
        kept.for_each(|(path, file)| *self.add_path(path) = file);
    }

    /// Whether there is such a file or folder, in this letter case.
    pub fn has(&self, path: &str) -> bool {
        path == "." || self.files.contains_key(path) || self.folders.contains(path)
    }

    /// The file at `path`, if it was read.
    pub fn file(&self, path: &str) -> Option<&File> {
        self.files.get(path)?.as_ref()
    }

    /// The paths of all files, in no order.
    pub fn paths(&self) -> impl Iterator<Item = &Arc<str>> {
        self.files.keys()
    }

    /// The files that `name` can mean: the one at that path, or else those whose path ends so,
    /// the workspace's own before upstream's.
    pub fn named(&self, name: &str) -> Vec<Arc<str>> {
        let name = path::typed(name);
        if let Some((path, _)) = self.files.get_key_value(name.as_str()) {
            return vec![path.clone()];
        }
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::default();
            for file in self.paths() {
                by_name.entry(path::split(file).1.to_owned()).or_default().push(file.clone());
            }
            by_name
        });
        let ending = format!("/{name}");
        let all = by_name.get(path::split(&name).1).into_iter().flatten();
        let (vendored, own): (Vec<_>, Vec<_>) = all
            .filter(|file| file.ends_with(&ending))
            .cloned()
            .partition(|f| path::below(UPSTREAM, f).is_some());
        if own.is_empty() { vendored } else { own }
    }
}
