//! Runs one sync. From the old upstream, the new upstream and the port, it computes the port's file edits, the updated
//! rows of the decisions file, and the conflicts.

use foldhash::{HashMap, HashSet};

use super::across;
use super::anchors::{misled_links, with_misled_links};
use super::change::{Change, State};
use super::conflicts::Resolver;
use super::conflicts::rows::{Settled, reuse_nearby_reasons, settle};
use super::conflicts::whole_file::text_of;
use super::files::changes::SyncedUpstream;
use super::files::context::Context;
use super::files::history::Skip;
use super::lost_files::{lost_files, with_lost_files};
use super::renames::usage::RenameUsage;
use super::writes::{Write, write_into};
use crate::align::{Aligner, ChangedAnchors, FilePair, Page, Renames};
use crate::audit::{Audit, EditedRows, Snapshot};
use crate::formats::config::Maps;
use crate::formats::conflicts::{Base, Conflict, reverted};
use crate::formats::decisions::Row;
use crate::model::{Commit, File, Plan, Result, Tree, path};
use crate::text::Site;

/// The most times that a sync repeats its merge. A change that breaks a link is turned into a conflict and the merge is
/// run again, but leaving that change out can break another link.
///
/// Any problems left after the last round are reported by the gate.
const MOST_ROUNDS: usize = 6;

/// The inputs of one sync.
pub struct SyncInput<'a> {
    /// The workspace before the sync, with the old upstream.
    pub snapshot: &'a Snapshot,
    pub audit: &'a Audit,
    pub usage: &'a RenameUsage,
    /// The conflicts that earlier syncs have stored.
    pub stored: &'a [Conflict],
    /// The same workspace with the new upstream in place of the old one. Its port is not merged yet.
    pub next: &'a Snapshot,
    pub folder: &'a str,
    pub commits: &'a [Commit],
    pub skip: Option<Skip<'a>>,
    /// The conflicts that ask what the port calls a new upstream term. One arises when upstream replaces a term that
    /// the port renames. They belong to no single file.
    pub questions: Vec<Change>,
}

/// The result of a sync.
pub struct Merged {
    /// Upstream's changes, sorted by the port's file.
    pub changes: Vec<Change>,
    pub writes: Vec<Write>,
    /// `writes` as a plan of file edits.
    pub plan: Plan,
    /// The workspace after the writes. It still has the rows from before the sync.
    pub snapshot: Snapshot,
    /// The findings and counts of `snapshot`, the workspace after the merge.
    pub audit: Audit,
    pub rows: EditedRows,
    pub retired: Vec<Row>,
    /// All conflicts that are open after the sync. Those from earlier syncs come first.
    pub conflicts: Vec<Conflict>,
}

/// Pairs the old upstream's files in `folder` with the new upstream's. Each pair holds the new file in its `port`
/// field.
pub fn pair_release_files([old, new]: [&Snapshot; 2], folder: &str) -> Vec<FilePair> {
    let trees: [Tree; 2] = [old, new].map(|it| it.upstream.below(folder).cloned().collect());
    let maps = &Maps::single(folder, folder);
    Aligner { trees: trees.each_ref(), maps, renames: &[], loader: &old.loader }.pair_files()
}

impl SyncInput<'_> {
    pub fn run(&self) -> Result<Merged> {
        let (earlier, reopened) = self.earlier_conflicts()?;
        let based = self.based_on(&reopened)?;
        let reopened = reopened.iter().map(|conflict| conflict.id).collect();
        let (snapshot, audit) = based
            .as_ref()
            .map_or((self.snapshot, self.audit), |(snapshot, audit)| (snapshot, audit));
        let destined = self.next.aligner().pair_files();
        let upstream = SyncedUpstream {
            folder: self.folder,
            old: snapshot.upstream.below(self.folder).cloned().collect(),
            old_to_new: &pair_release_files([snapshot, self.next], self.folder),
            destined: destined
                .iter()
                .filter_map(|pair| Some((pair.upstream_path()?, pair)))
                .collect(),
        };
        let new_pages = destined.iter().filter_map(|pair| self.new_page(pair));
        let links =
            self.audit.links.after_sync(new_pages, &self.next.config.map, self.new_anchors());
        let usage = &self.usage.with_links(links);
        let mut context = Context::new(snapshot, audit, usage).with_history(
            self.commits,
            self.folder,
            self.skip.as_ref(),
        );
        context.given.declined = context.declined_and_gone(upstream.old_to_new, self.next)?;
        let mut rounds = 0;
        loop {
            let (mut changes, writes) = context.changes(self.next, &upstream)?;
            let doubled = across::at_taken_paths(&changes, &writes);
            if !doubled.is_empty() {
                context.held.extend(doubled);
                continue;
            }
            let mut snapshot = self.next.clone();
            let plan = write_into(&mut snapshot, &writes);
            let audit = self.audit.after(&snapshot)?;
            let Settled { mut edits, retired, unforeseen } =
                settle(self.audit, &reopened, (&snapshot, &audit), &mut changes);
            let mut held = across::with_broken_links(&changes, self.audit, &audit);
            let lost = lost_files(&writes, &self.snapshot.port, (&snapshot, &audit))?;
            held.extend(with_lost_files(&changes, &lost));
            held.extend(with_misled_links(&changes, misled_links(&writes, &snapshot, &audit)?));
            let unforeseen = across::in_green_files(unforeseen, self.audit);
            held.extend(across::with_new_differences(&changes, State::Ready, &unforeseen));
            if held.is_empty() {
                let left = reuse_nearby_reasons(&unforeseen, &retired, &mut edits);
                held = across::with_new_differences(&changes, State::Taken, &left);
            }
            rounds += 1;
            if !held.is_empty() && rounds < MOST_ROUNDS {
                context.held.extend(held);
                continue;
            }
            let rows = edits.finish()?;
            changes.splice(..0, self.questions.iter().cloned());
            let new = new_conflicts(&changes, &snapshot, usage)?;
            let conflicts = rows.still_open(with_earlier(new, earlier, &writes).into_iter());
            return Ok(Merged { changes, writes, plan, snapshot, audit, rows, retired, conflicts });
        }
    }

    /// Splits the open conflicts of earlier syncs into two lists. The first are kept as they are. The second must be
    /// merged again, because this sync changes their upstream file too.
    fn earlier_conflicts(&self) -> Result<(Vec<Conflict>, Vec<&Conflict>)> {
        let waiting: HashSet<_> = self.audit.findings.iter().flat_map(|it| &it.conflicts).collect();
        let mut kept = Vec::new();
        let mut reopened = Vec::new();
        for conflict in self.stored.iter().filter(|it| waiting.contains(&it.id)) {
            let files = |snapshot: &Snapshot| {
                let files = snapshot.upstream.below(&conflict.upstream);
                files.map(|it| Ok((it.path.clone(), it.fingerprint()?))).collect::<Result<Vec<_>>>()
            };
            let has_base = matches!(conflict.base, Base::Text(_) | Base::Nothing);
            if has_base && files(self.snapshot)? != files(self.next)? {
                reopened.push(conflict);
            } else {
                kept.push(conflict.clone());
            }
        }
        Ok((kept, reopened))
    }

    /// Returns a copy of the snapshot, and its audit, in which the upstream changes behind `conflicts` are undone.
    /// Upstream then has the text that the port still follows. Returns `None` if there are no conflicts.
    ///
    /// A sync that starts from the copy finds the same conflicts again, with upstream's latest text.
    fn based_on(&self, conflicts: &[&Conflict]) -> Result<Option<(Snapshot, Audit)>> {
        if conflicts.is_empty() {
            return Ok(None);
        }
        let mut by_file = HashMap::<_, Vec<_>>::default();
        conflicts.iter().for_each(|&it| by_file.entry(&*it.upstream).or_default().push(it));
        let mut bases = Vec::new();
        for (path, in_file) in
            by_file.iter().filter(|(_, all)| all.iter().all(|it| it.base != Base::Nothing))
        {
            let pinned = self.snapshot.upstream.get(path);
            let text = text_of(pinned)?;
            let base = reverted(&text, in_file.iter().copied().filter(|it| it.fits(&text)));
            bases.extend(
                pinned
                    .map(|it| Write::text(it, path, base, None))
                    .transpose()?
                    .and_then(|it| it.after),
            );
        }
        // A conflict about a folder that upstream added is undone by removing that folder's files from upstream. Keep
        // the files that the port has copied since the conflict arose.
        let is_taken = |file: &str| {
            self.snapshot
                .config
                .destination(file)
                .is_some_and(|it| self.snapshot.port.get(&it).is_some())
        };
        let is_replaced = |file: &str| {
            by_file.contains_key(file)
                || path::folders(file).any(|it| by_file.contains_key(it)) && !is_taken(file)
        };
        let upstream = self.snapshot.upstream.replacing(is_replaced, bases);
        let snapshot = Snapshot { upstream, ..self.snapshot.clone() };
        let audit = self.audit.after(&snapshot)?;
        Ok(Some((snapshot, audit)))
    }

    /// Returns a function that lists, for an upstream path, the new headings whose anchors a rename will change.
    ///
    /// Each heading is listed as a pair: its anchor in upstream, and its anchor in the port.
    fn new_anchors(&self) -> impl Fn(&str) -> ChangedAnchors + use<> {
        let old = self.snapshot.clone();
        let new = self.next.clone();
        move |path| {
            let load = |from: &Snapshot| from.loader.load(from.upstream.get(path)?).ok();
            let destination = new.config.destination(path).unwrap_or_default();
            let renames = Renames::for_paths(&old.config.rename, &[path, &destination])
                .only(|_, rule| rule.sites.is_empty() || rule.applies_at(Site::Prose));
            let Some(file) = (!renames.is_empty()).then(|| load(&new)).flatten() else {
                return Vec::new();
            };
            let known = load(&old).map(|it| it.document().heading_anchors()).unwrap_or_default();
            let known = HashSet::from_iter(known.into_iter().map(|it| it.1));
            let renamed =
                file.document().heading_anchors_after(|it| renames.apply(&it).into_owned());
            let anchors = file.document().heading_anchors().into_iter().zip(renamed);
            let anchors = anchors.map(|(theirs, own)| (theirs.1, own.1));
            anchors.filter(|(theirs, own)| theirs != own && !known.contains(theirs)).collect()
        }
    }

    /// Returns the `Page` for a file that upstream added or moved, so that links to the file can be resolved. A `Page`
    /// pairs an upstream file with its port file. The port's file is given the path that it will have after the sync.
    ///
    /// Returns `None` if the upstream file in `pair` is at a path that the old upstream had too.
    fn new_page(&self, pair: &FilePair) -> Option<Page> {
        let is_new = |file: &&File| self.snapshot.upstream.get(&file.path).is_none();
        let upstream = pair.upstream.as_ref().filter(is_new)?;
        // The port's file normally follows upstream's to the new path. But if the port had already given the file a
        // path of its own, it stays there.
        let stays = |port: &&File| {
            let before = self.audit.pairs.binary_search_by(|it| it.path().cmp(&port.path));
            before.is_ok_and(|nth| self.audit.pairs[nth].is_moved())
        };
        let port = match pair.port.as_ref().filter(stays) {
            Some(port) => port.clone(),
            None => upstream.at(pair.destination.clone()?),
        };
        Some(FilePair::of(upstream, &port).page())
    }
}

/// Builds the records to store for the conflicts among `changes`. Each includes the port's text as it is in `merged`,
/// the workspace after the sync.
fn new_conflicts(
    changes: &[Change],
    merged: &Snapshot,
    usage: &RenameUsage,
) -> Result<Vec<Conflict>> {
    let stored = changes.iter().filter(|it| it.state == State::Conflict).filter_map(|change| {
        Some(Conflict {
            id: change.id,
            file: change.path_after_sync.to_string(),
            upstream: change.upstream.to_string(),
            note: change.note.clone(),
            audit: None,
            port: String::new(),
            base: change.base.clone()?,
        })
    });
    let mut stored = Vec::from_iter(stored);
    let open = Resolver { snapshot: merged, usage }.open(stored.iter().collect())?;
    let mut ports: HashMap<_, _> = open.into_iter().map(|it| (it.id, it.port)).collect();
    stored.iter_mut().for_each(|it| it.port = ports.remove(&it.id).unwrap_or_default());
    Ok(stored)
}

/// Returns the earlier conflicts, followed by the new ones. If the sync moves a file, its earlier conflicts get the new
/// path.
///
/// A new conflict replaces an earlier one if they have the same id, or if both are about the same whole file.
fn with_earlier(new: Vec<Conflict>, mut earlier: Vec<Conflict>, writes: &[Write]) -> Vec<Conflict> {
    let moves =
        writes.iter().filter_map(|it| Some((&*it.before.as_ref()?.path, &it.after.as_ref()?.path)));
    let moves: HashMap<_, _> = moves.collect();
    let kind = |it: &Conflict| (it.file.clone(), matches!(it.base, Base::Path(_)));
    let is_whole = |it: &Conflict| !matches!(it.base, Base::Text(_) | Base::Term { .. });
    let asked_again: HashSet<_> = new.iter().filter(|it| is_whole(it)).map(kind).collect();
    let ids: HashSet<_> = new.iter().map(|it| it.id).collect();
    earlier.retain_mut(|old| {
        old.file = moves.get(&*old.file).map_or(old.file.clone(), ToString::to_string);
        let is_replaced =
            ids.contains(&old.id) || is_whole(old) && asked_again.contains(&kind(old));
        !is_replaced
    });
    [earlier, new].concat()
}
