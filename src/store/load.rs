//! Builds a snapshot by listing the files of upstream and of the port, for a workspace or for two given paths.

use super::check::{check_folders, check_map};
use super::disk::{Entry, is_executable};
use super::ignores::Cause;
use super::sides::Side;
use super::walk::{Walk, Walked};
use super::workspace::Workspace;
use super::{apply, vendored};
use crate::audit::{Ignored, Snapshot, Surroundings, check_keys};
use crate::formats::config::{Config, Maps};
use crate::formats::decisions::Decisions;
use crate::formats::lock::{self, Lock};
use crate::formats::paths::{CONFIG, EVIDENCE, PARITY, UPSTREAM};
use crate::model::{Error, Result, Tree, composed, path};
use crate::text::Loader;

impl Workspace {
    /// Reads the config, the decisions and the lock, and lists the files of upstream and of the port.
    ///
    /// # Errors
    /// When any of them cannot be read.
    pub fn load(&self) -> Result<Snapshot> {
        self.load_with(&self.text(CONFIG)?.unwrap_or_default())
    }

    /// Loads the workspace like [`load`](Self::load), but parses the text `config` instead of the config file.
    pub(crate) fn load_with(&self, config: &str) -> Result<Snapshot> {
        self.load_checked(config, check_folders)
    }

    /// Loads the workspace with the config text `config`, without checking that the folders it names exist. This is for
    /// a port that has not been created yet.
    pub(crate) fn load_unported(&self, config: &str) -> Result<Snapshot> {
        self.load_checked(config, |_, _| Ok(()))
    }

    fn load_checked(
        &self,
        config: &str,
        check: fn(&Self, &Snapshot) -> Result<()>,
    ) -> Result<Snapshot> {
        apply::refuse_if_unfinished(self)?;
        let config = Config::parse(config)?;
        check_keys(&config)?;
        if config.map.0.is_empty() {
            return Err(Error::in_file(CONFIG, "no [[map]] says what to compare"));
        }
        let decisions = || {
            Decisions::parse(&config.decisions, self.text(&config.decisions)?.unwrap_or_default())
        };
        let (decisions, lock) = rayon::join(decisions, || self.lock());
        let mut snapshot =
            Snapshot { decisions: decisions?.into(), lock: lock?, config, ..Snapshot::default() };
        check(self, &snapshot)?;
        let mut sides = walk_both(self, &snapshot, &snapshot.config.own_paths())?;
        forget_modes_if_all_are_set(self, &mut sides);
        self.fill_from_listing(&mut snapshot, sides);
        snapshot.port = self.with_links(snapshot.port.clone(), &snapshot);
        let folders = snapshot.upstream_folders().into_iter().skip(snapshot.lock.0.len());
        snapshot.unpinned = folders.map(|(_, folder)| folder).collect();
        snapshot.surroundings = surroundings(self, &snapshot)?;
        Ok(snapshot)
    }

    /// Builds a snapshot of the two folders or two files `upstream` and `port`. No config, decisions or lock are read.
    ///
    /// # Errors
    /// When `upstream` or `port` cannot be listed.
    pub fn load_trees(&self, upstream: &str, port: &str) -> Result<Snapshot> {
        let as_given = |path: &str| {
            let path = composed(path).replace(std::path::MAIN_SEPARATOR, "/");
            Some(path.trim_end_matches('/'))
                .filter(|path| !path.is_empty())
                .unwrap_or(&path)
                .to_owned()
        };
        let maps = Maps::single(&as_given(upstream), &as_given(port));
        check_map(self, &maps.0[0], |_, message| Error::new(message))?;
        let mut snapshot = Snapshot::of_trees(maps, Vec::new(), Vec::new());
        let sides = walk_both(self, &snapshot, &[])?;
        self.fill_from_listing(&mut snapshot, sides);
        Ok(snapshot)
    }

    /// Lists the files in the folder `port`, with paths relative to that folder. It needs no config.
    pub(crate) fn load_port(&self, port: &str) -> Result<Tree> {
        let skips = [PARITY, UPSTREAM, EVIDENCE]
            .map(|own| inside(self, std::iter::once(port), own))
            .concat();
        let walked = Walk { ignores_from: Some(&self.root), skips: &skips }
            .tree(&self.locate(port), port)
            .finish()?;
        let files =
            walked.entries.into_iter().filter(|entry| entry.kind.is_file()).map(Entry::into_file);
        Ok(files
            .filter_map(|file| Some(file.at(path::below(port, &file.path)?.to_owned())))
            .collect())
    }

    /// Returns those of `paths` that git ignores, and that a comparison therefore leaves out.
    pub(crate) fn ignored_among<'a>(
        &self,
        paths: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<String>> {
        let mut paths = paths.peekable();
        let ignored = if paths.peek().is_some() { self.load()?.ignored.paths } else { Vec::new() };
        let is_ignored = |path: &&str| {
            path::folders(path)
                .chain([*path])
                .any(|it| ignored.binary_search_by(|own| own.as_str().cmp(it)).is_ok())
        };
        Ok(paths.filter(is_ignored).map(str::to_owned).collect())
    }

    fn fill_from_listing(
        &self,
        snapshot: &mut Snapshot,
        Listing { mut upstream, port, ignored }: Listing,
    ) {
        let config = &snapshot.config;
        // Even an excluded upstream file is read later, for its digest. Reading a pipe or a device would fail, so drop
        // such an entry from the list if the config excludes it.
        upstream.retain(|Entry { kind, path, .. }| {
            kind.is_file() || kind.is_symlink() || config.exclusion(path).is_none()
        });
        let [upstream, port] =
            [upstream, port].map(|side| side.into_iter().map(Entry::into_file).collect());
        snapshot.ignored = ignored;
        self.fill(snapshot, [&upstream, &port]);
    }

    /// Stores the files of `upstream` and `port` in `snapshot`. Files that the config excludes go into separate fields.
    pub(super) fn fill(&self, snapshot: &mut Snapshot, [upstream, port]: [&Tree; 2]) {
        let config = &snapshot.config;
        let restored =
            |tree, (name, pin): (&String, _)| vendored::restored(&tree, &lock::folder(name), pin);
        let upstream = snapshot.lock.0.iter().fold(upstream.clone(), restored);
        (snapshot.excluded, snapshot.upstream) = config.split_excluded(&upstream);
        (snapshot.excluded_port, snapshot.port) = config.split_excluded(port);
        let files = snapshot.upstream.iter().chain(snapshot.port.iter());
        let files = files.filter(|it| path::is_markdown(&it.path)).count();
        snapshot.loader =
            Loader::new(config.report.readme.clone(), self.progress.clone(), files).into();
    }
}

/// The files that were found on the disk for upstream and for the port, and the paths that git ignores.
struct Listing {
    upstream: Vec<Entry>,
    port: Vec<Entry>,
    ignored: Ignored,
}

/// Lists the files of upstream and of the port. Skips the tool's own paths (`own`), such as `parity/`, unless a
/// `[[map]]` names them.
fn walk_both(workspace: &Workspace, snapshot: &Snapshot, own: &[&str]) -> Result<Listing> {
    let [upstream, port] = Side::both(&snapshot.config, own);
    let (upstream, port) = rayon::join(
        || walk_upstream(workspace, &upstream, &snapshot.lock).finish(),
        || walk_side(workspace, &port, Walked::default()).finish(),
    );
    let Walked { entries: upstream, mut ignored, .. } = upstream?;
    let port = port?;
    ignored.extend(port.ignored);
    let port = port.entries;
    ignored.sort_by(|(a, _), (b, _)| a.cmp(b));
    let (paths, causes): (_, Vec<_>) = ignored.into_iter().unzip();
    let rules = causes.into_iter().filter_map(|cause| match cause {
        Cause::Shared(rule) => Some(rule),
        Cause::Local => None,
    });
    Ok(Listing { upstream, port, ignored: Ignored { paths, rules: rules.collect() } })
}

/// Lists the files under each root, and adds them to `walked`. Skips a root if `walked` already has files from it:
/// after listing `port`, there is no need to list `port/skills`.
fn walk_roots<'a>(
    workspace: &Workspace,
    roots: impl Iterator<Item = &'a str>,
    walk: &Walk<'_>,
    mut walked: Walked,
) -> Walked {
    let mut roots: Vec<_> = roots.filter(|root| workspace.has(root)).collect();
    roots.sort_by_key(|root| (*root != ".", root.len()));
    for root in roots {
        if !walked.entries.iter().any(|entry| path::below(root, &entry.path).is_some()) {
            walked.extend(walk.tree(&workspace.locate(root), root));
        }
    }
    walked
}

/// For each folder in `outer` that contains `inner` on the disk, returns a path to `inner` that starts with that
/// folder. For example, if the outer folder `link` is a symbolic link to `port`, then `port/docs` becomes `link/docs`.
fn inside<'a>(
    workspace: &Workspace,
    outer: impl Iterator<Item = &'a str>,
    inner: &str,
) -> Vec<String> {
    let real = |path: &str| workspace.locate(path).canonicalize().ok();
    let inner = real(inner);
    let reach = |outer: &str| {
        let rest = inner.as_ref()?.strip_prefix(real(outer)?).ok()?.to_str()?;
        (!rest.is_empty()).then(|| path::join(outer, &rest.replace(std::path::MAIN_SEPARATOR, "/")))
    };
    outer.filter_map(reach).collect()
}

/// Lists upstream's files. The folder of a pinned upstream is listed in full, whatever the `[[map]]` tables and git's
/// ignore rules say.
fn walk_upstream(workspace: &Workspace, side: &Side<'_>, lock: &Lock) -> Walked {
    let pinned = Vec::from_iter(lock.0.keys().map(|name| lock::folder(name)));
    let pinned = pinned.iter().map(String::as_str);
    walk_side(workspace, side, walk_roots(workspace, pinned, &Walk::EVERYTHING, Walked::default()))
}

/// Lists the files of `side`, which is upstream or the port, and adds them to `walked`.
fn walk_side(workspace: &Workspace, side: &Side<'_>, walked: Walked) -> Walked {
    let roots = || side.roots.iter().copied();
    let passed_over = side.others.iter().chain(&side.own);
    let mut skips = Vec::from_iter(passed_over.flat_map(|it| inside(workspace, roots(), it)));
    skips.sort();
    skips.dedup();
    let walk = Walk { ignores_from: Some(&workspace.root), skips: &skips };
    walk_roots(workspace, roots(), &walk, walked)
}

/// Turns off the comparison of executable bits if every file looks executable, even the config file. This happens on a
/// file system that has no executable bit.
fn forget_modes_if_all_are_set(
    workspace: &Workspace,
    Listing { upstream, port, .. }: &mut Listing,
) {
    let is_set = |disk: &std::path::Path| disk.metadata().ok().as_ref().and_then(is_executable);
    let mut files = upstream.iter().chain(&*port).filter(|entry| entry.kind.is_file());
    if is_set(&workspace.locate(CONFIG)) == Some(true)
        && files.all(|entry| is_set(&entry.disk) != Some(false))
    {
        upstream.iter_mut().chain(port).for_each(|entry| entry.has_mode = false);
    }
}

/// Returns a lazy listing of the workspace's files that belong to neither upstream nor the port. Lints and the `ref`
/// cells of rows may refer to them.
fn surroundings(workspace: &Workspace, snapshot: &Snapshot) -> Result<Surroundings> {
    let Snapshot { config, upstream, port, excluded, excluded_port, .. } = snapshot;
    let everything = Walk::EVERYTHING;
    let originals = walk_roots(
        workspace,
        config.copied_folders().map(String::as_str),
        &everything,
        Walked::default(),
    );
    let originals = originals.finish()?.entries;
    let root = workspace.root.clone();
    let sides = [upstream, port, excluded, excluded_port].map(Tree::clone);
    let skips: Vec<_> =
        config.map.0.iter().flat_map(|map| [map.upstream.clone(), map.port.clone()]).collect();
    let outside = workspace.clone();
    let listed = Surroundings::new(move || {
        // Errors are ignored: a file that cannot be listed counts as missing, so a link or a row's `ref` to it is
        // reported as broken.
        let mut entries =
            Walk { ignores_from: Some(&root), skips: &skips }.tree(&root, ".").entries;
        entries.extend(originals);
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        entries.retain(|entry| sides.iter().all(|side| side.get(&entry.path).is_none()));
        entries.into_iter().map(Entry::into_file).collect()
    });
    Ok(listed.with_outside_check(move |path| outside.has(path)))
}
