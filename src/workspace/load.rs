//! Fills a snapshot with the two trees, and with what lints and refs will ask about.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::Workspace;
use super::read::{Reading, is_executable};
use super::walk::{Entry, Walk, Walked};
use crate::audit::lint;
use crate::config::{CONFIG, Config, EVIDENCE, Forbidden, PARITY, UPSTREAM, line_of};
use crate::decisions::Reason;
use crate::error::nearest;
use crate::{Error, File, Result, Snapshot, lock, path};

/// Hears how reading goes.
pub trait Progress: Sync {
    /// There are this many files.
    fn start(&self, _files: usize) {}
    /// This many more are done.
    fn advance(&self, _files: usize) {}
}

impl Progress for () {}

pub fn fill(
    workspace: &Workspace,
    mut snapshot: Snapshot,
    progress: &dyn Progress,
) -> Result<Snapshot> {
    check_folders(workspace, &snapshot)?;
    let (upstream, port) =
        rayon::join(|| walk_upstream(workspace, &snapshot), || walk_port(workspace, &snapshot));
    let ((upstream, ignored_upstream), (port, ignored_port)) = (upstream.finish()?, port.finish()?);
    snapshot.ignored = [ignored_upstream, ignored_port].concat();
    snapshot.ignored.sort();

    let is_excluded = |entry: &Entry| snapshot.config.exclusion(&entry.path).is_some();
    let (excluded, upstream): (Vec<_>, Vec<_>) = upstream.into_iter().partition(is_excluded);
    let (excluded_port, port): (Vec<_>, Vec<_>) = port.into_iter().partition(is_excluded);
    snapshot.excluded_port = excluded_port.iter().map(|entry| entry.path.to_string()).collect();
    // An exclusion is also the way round a file that cannot be split.
    let read_excluded = |entry: &Entry| entry.read_leniently(false);
    let excluded =
        excluded.par_iter().filter(|entry| entry.kind.is_file() || entry.kind.is_symlink());
    snapshot.excluded = Error::gather(excluded.map(read_excluded).collect::<Vec<_>>())?;

    progress.start(upstream.len() + port.len());
    (snapshot.upstream, snapshot.port) =
        read_both(&upstream, &port, &snapshot.config, workspace.keeps_sources, progress)?;
    forget_modes_if_all_are_set(workspace, &mut snapshot);
    if snapshot.config_text.is_some() {
        list(workspace, &mut snapshot, upstream.into_iter().chain(port).chain(excluded_port))?;
    }
    Ok(snapshot)
}

fn check_folders(workspace: &Workspace, snapshot: &Snapshot) -> Result<()> {
    let mistake = |path: &str, message: String| match &snapshot.config_text {
        Some(config) => Error::on_line(CONFIG, line_of(config, path), message),
        None => Error::new(message),
    };
    let is_folder = |path: &str| {
        let disk = workspace.locate(path);
        disk.metadata().map(|found| found.is_dir()).map_err(|error| {
            if error.kind() != std::io::ErrorKind::NotFound {
                return Error::in_file(path, error);
            }
            let missing = std::iter::successors(Some(path), |path| {
                path.rsplit_once('/').map(|split| split.0)
            });
            let first = missing.take_while(|path| !workspace.has(path)).last().unwrap_or(path);
            let folder = path::split(first).0;
            let siblings = workspace.locate(folder).read_dir().into_iter().flatten().flatten();
            let siblings =
                siblings.map(|entry| path::join(folder, &entry.file_name().to_string_lossy()));
            mistake(path, format!("there is no `{path}`{}", nearest(first, siblings)))
        })
    };
    if let Some(folder) =
        snapshot.lock.0.keys().map(|name| lock::folder(name)).find(|f| !workspace.has(f))
    {
        return Err(Error::in_file(
            &folder,
            "is pinned and not there; restore it with `pstack-parity pin`",
        ));
    }
    let maps = snapshot.config.map.0.iter().map(|map| {
        match (is_folder(&map.upstream)?, is_folder(&map.port)) {
            // In a workspace, a mapped file that is missing is drift, like any other missing file.
            (false, Err(_)) if snapshot.config_text.is_some() && !workspace.has(&map.port) => {
                Ok(())
            }
            (_, Err(error)) => Err(error),
            (upstream, Ok(port)) if upstream == port => Ok(()),
            _ => Err(mistake(
                &map.port,
                format!("`{}` and `{}` must be two folders or two files", map.upstream, map.port),
            )),
        }
    });
    let originals = copied_folders(snapshot).map(|folder| is_folder(folder).map(drop));
    Error::gather(maps.chain(originals)).map(drop)
}

fn copied_folders(snapshot: &Snapshot) -> impl Iterator<Item = &str> {
    snapshot.config.forbid.iter().filter_map(|rule| match &rule.what {
        Forbidden::CopiesOf(folder) => Some(&**folder),
        Forbidden::Term(_) => None,
    })
}

/// Walks each root that no root above it has reached.
fn walk_roots<'a>(
    workspace: &Workspace,
    roots: impl Iterator<Item = &'a String>,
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

/// The paths by which `inner` is reached from each of `outer` that holds it, however they are spelled.
fn inside<'a>(
    workspace: &Workspace,
    outer: impl Iterator<Item = &'a String>,
    inner: &str,
) -> Vec<String> {
    let real = |path: &str| workspace.locate(path).canonicalize().ok();
    let inner = real(inner);
    let reach = |outer: &String| {
        let rest = inner.as_ref()?.strip_prefix(real(outer)?).ok()?.to_str()?;
        (!rest.is_empty()).then(|| path::join(outer, &rest.replace(std::path::MAIN_SEPARATOR, "/")))
    };
    outer.filter_map(reach).collect()
}

fn walk_upstream(workspace: &Workspace, snapshot: &Snapshot) -> Walked {
    let maps = &snapshot.config.map.0;
    let pinned: Vec<_> = snapshot.lock.0.keys().map(|name| lock::folder(name)).collect();
    let walked = walk_roots(
        workspace,
        pinned.iter(),
        &Walk { obeys_gitignore: false, skips: &[] },
        Walked::default(),
    );
    let roots = || maps.iter().map(|map| &map.upstream);
    let mut skips: Vec<_> =
        maps.iter().flat_map(|map| inside(workspace, roots(), &map.port)).collect();
    skips.extend(own_folders(snapshot));
    walk_roots(workspace, roots(), &Walk { obeys_gitignore: true, skips: &skips }, walked)
}

fn walk_port(workspace: &Workspace, snapshot: &Snapshot) -> Walked {
    let maps = &snapshot.config.map.0;
    let roots = || maps.iter().map(|map| &map.port);
    let own = own_folders(snapshot);
    let others = maps.iter().map(|map| &map.upstream).chain(&own);
    let mut skips: Vec<_> = others.flat_map(|other| inside(workspace, roots(), other)).collect();
    skips.sort();
    skips.dedup();
    walk_roots(
        workspace,
        roots(),
        &Walk { obeys_gitignore: true, skips: &skips },
        Walked::default(),
    )
}

fn own_folders(snapshot: &Snapshot) -> Vec<String> {
    let own = [PARITY, UPSTREAM, EVIDENCE, CONFIG, lock::LOCK, &snapshot.config.decisions];
    own.into_iter().filter(|_| snapshot.config_text.is_some()).map(str::to_owned).collect()
}

/// Reads each upstream file together with the port file at its destination, so that a copy is
/// split once.
fn read_both(
    upstream: &[Entry],
    port: &[Entry],
    config: &Config,
    keeps_sources: bool,
    progress: &dyn Progress,
) -> Result<(Vec<File>, Vec<File>)> {
    let mut unclaimed: HashMap<_, _> =
        port.iter().enumerate().map(|(index, entry)| (&*entry.path, index)).collect();
    let mut claim = |entry: &Entry| unclaimed.remove(&*config.map.destination(&entry.path)?);
    let mut jobs: Vec<_> = upstream.iter().map(|entry| (Some(entry), claim(entry))).collect();
    jobs.extend(unclaimed.into_values().map(|index| (None, Some(index))));

    let keeps_text = !config.forbid.is_empty() || config.lint.conflict_markers;
    let reading = Reading { keeps_source: keeps_sources, ..Reading::default() };
    let read = |&(upstream, index): &(Option<&Entry>, Option<usize>)| {
        let upstream = upstream.map(|entry| entry.read(reading));
        let twin = upstream.as_ref().and_then(|file| file.as_ref().ok());
        let reading =
            Reading { keeps_text, readme: config.report.readme.as_deref(), twin, ..reading };
        let port = index.map(|index| (index, port[index].read(reading)));
        progress.advance(usize::from(upstream.is_some()) + usize::from(port.is_some()));
        (upstream, port)
    };
    let (upstream, port): (Vec<_>, Vec<_>) = jobs.par_iter().with_max_len(16).map(read).unzip();
    let mut port: Vec<_> = port.into_iter().flatten().collect();
    port.sort_by_key(|(index, _)| *index);
    let count = upstream.iter().flatten().count();
    let mut files = Error::gather(
        upstream.into_iter().flatten().chain(port.into_iter().map(|(_, file)| file)),
    )?;
    let port = files.split_off(count);
    Ok((files, port))
}

/// A file system with no executable bit shows it as set everywhere, even on the config.
fn forget_modes_if_all_are_set(workspace: &Workspace, snapshot: &mut Snapshot) {
    let config =
        workspace.locate(CONFIG).metadata().ok().filter(|_| snapshot.config_text.is_some());
    let Snapshot { upstream, port, excluded, .. } = snapshot;
    if config.as_ref().and_then(is_executable) == Some(true)
        && upstream.iter().chain(&*port).all(|file| file.executable != Some(false))
    {
        upstream.iter_mut().chain(port).chain(excluded).for_each(|file| file.executable = None);
    }
}

/// Lists the rest of the workspace if anything will ask about it, and reads what will be asked.
fn list(
    workspace: &Workspace,
    snapshot: &mut Snapshot,
    compared: impl Iterator<Item = Entry>,
) -> Result<()> {
    let reasons =
        snapshot.decisions.rows().iter().map(|row| &row.reason).chain(&workspace.expected);
    let named: HashSet<_> =
        reasons.flat_map(Reason::checked_refs).map(|found| found.file().to_owned()).collect();
    let copied: Vec<_> = copied_folders(snapshot).map(str::to_owned).collect();
    let config = &snapshot.config;
    if named.is_empty() && copied.is_empty() && config.require.is_empty() && !config.lint.links {
        return Ok(());
    }
    let skips: Vec<_> =
        config.map.0.iter().flat_map(|map| [map.upstream.clone(), map.port.clone()]).collect();
    // What cannot be listed here is not there for lints and refs, which then fail.
    let around = Walk { obeys_gitignore: true, skips: &skips }.tree(workspace.root(), ".").entries;
    let originals = walk_roots(
        workspace,
        copied.iter(),
        &Walk { obeys_gitignore: false, skips: &[] },
        Walked::default(),
    );
    let originals = originals.finish()?.0;
    let mut wanted: Vec<_> = originals.iter().map(|entry| entry.path.clone()).collect();

    let entries: HashMap<_, _> =
        around.into_iter().chain(originals).chain(compared).map(|e| (e.path.clone(), e)).collect();
    entries.keys().for_each(|path| _ = snapshot.listing.add_path(path.clone()));
    for file in snapshot.upstream.iter().chain(&snapshot.port).chain(&snapshot.excluded) {
        snapshot.listing.add(file.clone());
    }
    wanted.extend(named.iter().flat_map(|name| snapshot.listing.named(name)));
    wanted.extend(lint::files_to_read(snapshot));
    wanted.sort();
    wanted.dedup();
    let unread =
        wanted.par_iter().filter(|path| snapshot.listing.file(path).and_then(File::text).is_none());
    let read = |entry: &Entry| entry.read_leniently(true);
    let files =
        Error::gather(unread.filter_map(|path| entries.get(path)).map(read).collect::<Vec<_>>())?;
    files.into_iter().for_each(|file| snapshot.listing.add(file));
    Ok(())
}
