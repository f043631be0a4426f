//! A workspace as it was at a commit of its own repository. Nothing is checked out.

use foldhash::HashSet;
use rayon::iter::Either;
use rayon::prelude::*;

use super::disk::Entry;
use super::git::{Listed, Repository};
use super::workspace::Workspace;
use crate::audit::Snapshot;
use crate::formats::config::Config;
use crate::formats::decisions::Decisions;
use crate::formats::lock::{self, Lock};
use crate::formats::paths::{CONFIG, LOCK};
use crate::model::{Error, File, Result, Tree, composed, path};

impl Workspace {
    /// The full name of the commit at `rev`.
    ///
    /// # Errors
    /// When the workspace is in no repository, or that has no such commit.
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

    /// The workspace at `commit`, if there was one. What git never had is taken from `now`.
    pub(crate) fn load_at(&self, commit: &str, now: &Snapshot) -> Result<Option<Snapshot>> {
        let all = self.files_at(commit, now)?;
        let text = |path: &str| all.get(path).map(File::text).transpose().map(Option::flatten);
        let Some(config) = text(CONFIG)? else { return Ok(None) };
        let config = Config::parse(&config)?;
        let decisions =
            Decisions::parse(&config.decisions, text(&config.decisions)?.unwrap_or_default())?;
        let lock = text(LOCK)?.map_or_else(|| Ok(Lock::default()), |text| Lock::parse(&text))?;

        let (maps, own) = (&config.map.0, config.own_paths());
        let pinned = Vec::from_iter(lock.0.keys().map(|name| lock::folder(name)));
        let ports = Vec::from_iter(maps.iter().map(|map| &*map.port));
        let upstreams =
            Vec::from_iter(maps.iter().map(|map| &map.upstream).chain(&pinned).map(String::as_str));
        let [mut upstream, port] = [(&upstreams, &ports), (&ports, &upstreams)]
            .map(|(roots, others)| side(&all, roots, &[others, &own[..]].concat()));
        for (name, pin) in &lock.0 {
            let folder = lock::folder(name);
            if all.below(&folder).next().is_none()
                && now.lock.0.get(name).is_none_or(|it| it.files != pin.files)
            {
                upstream.extend(self.fetch(pin)?.moved_into(&folder).iter().cloned());
            }
        }
        let tracked = Tree::from_iter(upstream);
        let untracked =
            Vec::from_iter(upstreams.iter().filter(|it| tracked.below(it).next().is_none()));
        let present = now.upstream.iter().chain(now.excluded.iter());
        let present =
            present.filter(|file| untracked.iter().any(|it| path::below(it, &file.path).is_some()));
        let (upstream, port) =
            (tracked.replacing(|_| false, present.cloned()), Tree::from_iter(port));

        let mut snapshot = Snapshot { config, decisions, lock, ..Snapshot::default() };
        self.fill(&mut snapshot, [&upstream, &port]);
        let sides = [&snapshot.upstream, &snapshot.excluded, &upstream, &port].map(Tree::clone);
        let is_compared = move |path: &str| sides.iter().any(|side| side.get(path).is_some());
        snapshot.surroundings =
            now.surroundings.clone().listing(move || all.replacing(is_compared, []));
        Ok(Some(snapshot))
    }

    /// Every file of the repository at `commit`, by its path from the root. One that has not changed
    /// since is read from the disk, which is faster and has been through git's filters. If `now`
    /// has it too, the two share it.
    fn files_at(&self, commit: &str, now: &Snapshot) -> Result<Tree> {
        let repository = Repository::local(self.root());
        let arguments =
            ["diff", "--name-only", "-z", "--no-renames", "--no-relative", commit, "--"];
        let (changed, listed) =
            rayon::join(|| repository.run(&arguments), || repository.list(commit, "."));
        let (changed, root) = (changed?, repository.prefix()?);
        let changed: HashSet<_> = changed.split('\0').collect();
        let (on_disk, in_git): (Vec<_>, Vec<_>) = listed?.into_par_iter().partition_map(|entry| {
            let path = composed(&path::relative(&root, &entry.path)).into_owned();
            let is_unchanged = entry.mode.is_some() && !changed.contains(&*entry.path);
            let known = now
                .upstream
                .get(&path)
                .or(now.port.get(&path))
                .filter(|it| path::is_markdown(&it.path))
                .cloned();
            let found =
                || known.or_else(|| Entry::at(self.locate(&path), &path).map(Entry::into_file));
            match is_unchanged.then(found).flatten() {
                Some(file) => Either::Left(file),
                None => Either::Right(Listed { path, ..entry }),
            }
        });
        Ok(on_disk.into_iter().chain(repository.read(in_git)?).collect())
    }
}

/// The files of `all` that a walk from one of `roots` would reach, if it passed over `skips`.
fn side(all: &Tree, roots: &[&str], skips: &[&str]) -> Vec<File> {
    let holds = |folder: &str, path: &str| {
        path::below(folder, path).is_some_and(|rest| !rest.starts_with("../"))
    };
    let is_reached = |file: &&File| {
        let is_skipped =
            |root| skips.iter().any(|&it| it != root && holds(root, it) && holds(it, &file.path));
        roots.iter().any(|&root| holds(root, &file.path) && !is_skipped(root))
    };
    all.iter().filter(is_reached).cloned().collect()
}
