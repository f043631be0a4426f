//! Loads a workspace as it was at a commit of its own repository, without checking that commit out.

use std::io;
use std::sync::Arc;

use foldhash::HashSet;
use rayon::iter::Either;
use rayon::prelude::*;

use super::disk::Entry;
use super::git::{Listed, Repository};
use super::sides::Side;
use super::workspace::Workspace;
use crate::audit::Snapshot;
use crate::formats::config::Config;
use crate::formats::decisions::Decisions;
use crate::formats::lock::{self, Lock};
use crate::formats::paths::{CONFIG, LOCK, UPSTREAM};
use crate::model::{Error, File, Mode, Opened, Result, Storage, Tree, composed, path};

impl Workspace {
    /// Returns the full hash of the commit at `rev` in the workspace's git repository.
    ///
    /// # Errors
    /// When the workspace is in no git repository, or the repository has no such commit.
    pub(crate) fn commit(&self, rev: &str) -> Result<String> {
        let repository = Repository::local(self.root());
        repository.commit(rev).ok_or_else(|| {
            Error::new(match repository.is_shallow() {
                Ok(true) => format!(
                    "this clone is shallow, and lacks `{rev}`; get it with `git fetch --unshallow`, or with `fetch-depth: 0` in a workflow"
                ),
                Ok(_) => format!("this repository has no commit `{rev}`"),
                Err(error) => format!("--since reads the repository that the workspace is in, and {error}"),
            })
        })
    }

    /// Loads the workspace as it was at `commit`, or returns `None` if that commit has no config. `commit` may also be
    /// the id of a git tree. If the commit lacks upstream's files, they are fetched from upstream's origin or taken
    /// from `now`, the snapshot of the workspace as it is today.
    pub(crate) fn load_at(&self, commit: &str, now: &Snapshot) -> Result<Option<Snapshot>> {
        let repository = Arc::new(Repository::local(self.root()));
        let Some(config) = repository.files(commit, &[CONFIG.to_owned()])?.pop() else {
            return Ok(None);
        };
        let config = Config::parse(&config.text()?.unwrap_or_default())?;
        let (on_disk, in_git) = self.files_at(&repository, commit, &config, now)?;

        // Read only the compared files up front: in a partial clone, reading any other file would fetch it.
        let [upstream_side, port_side] = Side::both(&config, &config.own_paths());
        let is_needed = |entry: &Listed| {
            let roots = port_side.roots.iter().chain(&upstream_side.roots);
            let mut folders = roots.chain(&[UPSTREAM, LOCK]);
            entry.path == config.decisions || folders.any(|it| path::holds(it, &entry.path))
        };
        let (needed, others): (Vec<_>, Vec<_>) = in_git.into_iter().partition(is_needed);
        let others = others.into_iter().map(|Listed { path, mode, object }| {
            File::stored(path, Unread { repository: repository.clone(), object, mode })
        });
        let all =
            Tree::from_iter(on_disk.into_iter().chain(repository.read(needed)?).chain(others));

        let text = |path: &str| all.get(path).map(File::text).transpose().map(Option::flatten);
        let decisions =
            Decisions::parse(&config.decisions, text(&config.decisions)?.unwrap_or_default())?;
        let lock = text(LOCK)?.map_or_else(|| Ok(Lock::default()), |text| Lock::parse(&text))?;
        let pinned = Vec::from_iter(lock.0.keys().map(|name| lock::folder(name)));
        let mut upstream_side = upstream_side;
        upstream_side.roots.extend(pinned.iter().map(String::as_str));
        let files_of =
            |side: &Side<'_>| Vec::from_iter(all.iter().filter(|it| side.has(&it.path)).cloned());
        let mut upstream = files_of(&upstream_side);
        let port = Tree::from_iter(files_of(&port_side));
        for (name, pin) in &lock.0 {
            let folder = lock::folder(name);
            if all.below(&folder).next().is_none()
                && now.lock.0.get(name).is_none_or(|it| it.files != pin.files)
            {
                upstream.extend(self.fetch(pin)?.moved_into(&folder).iter().cloned());
            }
        }
        let tracked = Tree::from_iter(upstream);
        let untracked = Vec::from_iter(
            upstream_side.roots.iter().filter(|it| tracked.below(it).next().is_none()),
        );
        let present = now.upstream.iter().chain(now.excluded.iter());
        let present =
            present.filter(|file| untracked.iter().any(|it| path::below(it, &file.path).is_some()));
        let upstream = tracked.replacing(|_| false, present.cloned());

        let mut snapshot =
            Snapshot { config, decisions: decisions.into(), lock, ..Snapshot::default() };
        self.fill(&mut snapshot, [&upstream, &port]);
        let sides = [&snapshot.upstream, &snapshot.excluded, &upstream, &port].map(Tree::clone);
        let is_compared = move |path: &str| sides.iter().any(|side| side.get(path).is_some());
        snapshot.surroundings =
            now.surroundings.clone().relisted(move || all.replacing(is_compared, []));
        Ok(Some(snapshot))
    }

    /// Lists the files at `commit` that are in the workspace or named by `config`, with paths relative to the
    /// workspace's root.
    ///
    /// The first list has the files that have not changed since `commit`. They come from the snapshot `now` or from the
    /// disk, which is faster than git and has git's checkout filters applied. The second list has the files that must
    /// be read from git.
    fn files_at(
        &self,
        repository: &Repository,
        commit: &str,
        config: &Config,
        now: &Snapshot,
    ) -> Result<(Vec<File>, Vec<Listed>)> {
        let root = repository.prefix()?;
        let mapped = config.map.0.iter().flat_map(|map| [&map.upstream, &map.port]);
        let named = mapped.chain(config.copied_folders()).chain([&config.decisions]);
        let outside = named.filter(|it| !path::holds(".", it));
        let from_top =
            outside.map(|it| path::tidy(&path::join(&root, it))).chain([path::tidy(&root)]);
        let from_top =
            Vec::from_iter(from_top.filter(|it| path::holds(".", it) && !it.starts_with('/')));
        let from_root = Vec::from_iter(from_top.iter().map(|it| path::relative(&root, it)));

        let mut diff = vec![
            "diff",
            "--name-only",
            "-z",
            "--no-renames",
            "--no-relative",
            "--ignore-submodules=dirty",
            commit,
            "--",
        ];
        diff.extend(from_root.iter().map(String::as_str));
        let (changed, listed) =
            rayon::join(|| repository.run(&diff), || repository.list(commit, &from_top));
        let changed = changed?;
        let changed: HashSet<_> = changed.split('\0').collect();
        let (files, submodules): (Vec<_>, Vec<_>) =
            listed?.into_iter().partition(|it| it.mode.is_some());
        let (mut on_disk, in_git): (Vec<_>, _) = files.into_par_iter().partition_map(|entry| {
            let path = composed(&path::relative(&root, &entry.path)).into_owned();
            let known = now
                .upstream
                .get(&path)
                .or(now.port.get(&path))
                .filter(|it| path::is_markdown(&it.path))
                .cloned();
            let found =
                || known.or_else(|| Entry::at(self.locate(&path), &path).map(Entry::into_file));
            match (!changed.contains(&*entry.path)).then(found).flatten() {
                Some(file) => Either::Left(file),
                None => Either::Right(Listed { path, ..entry }),
            }
        });
        for submodule in submodules.iter().filter(|it| !changed.contains(&*it.path)) {
            let folder = path::relative(&root, &submodule.path);
            on_disk.extend(now.upstream.below(&folder).chain(now.port.below(&folder)).cloned());
        }
        Ok((on_disk, in_git))
    }
}

/// A file of a past commit. Its content is read from git only on demand, for a lint or to check a row's `ref` cell.
#[derive(Debug)]
struct Unread {
    repository: Arc<Repository>,
    object: String,
    mode: Option<Mode>,
}

impl Storage for Unread {
    fn open(&self) -> io::Result<Opened<'_>> {
        let contents = self.repository.contents(&[&self.object]).map_err(io::Error::other)?;
        let bytes = contents.concat();
        Ok(Opened { size: bytes.len(), reader: Box::new(io::Cursor::new(bytes)), mode: self.mode })
    }

    fn may_be_link(&self) -> bool {
        self.mode == Some(Mode::Link)
    }
}
