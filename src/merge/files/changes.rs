//! Finds what upstream did to each file, and decides whether the port can take that change.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::content::{Content, Found};
use super::context::{Context, Sides};
use super::neighbours;
use crate::align::{Alignment, FilePair, Placement};
use crate::audit::compare::is_plain;
use crate::audit::{Counts, Location, Snapshot};
use crate::formats::conflicts::Base;
use crate::formats::decisions::Reason;
use crate::merge::cause::Cause;
use crate::merge::change::{Change, ChangeKind, MergeDecision, State};
use crate::merge::renames::renamer::Renamer;
use crate::merge::writes::Write;
use crate::model::{Blob, File, Fingerprint, Ids, Mode, Result, Tree, path, with_line_feeds};
use crate::text::{LoadedFile, Role, Sentence};

/// The old and the new release of the upstream that is being synced, with their files paired.
pub struct SyncedUpstream<'a> {
    pub folder: &'a str,
    pub old: Tree,
    /// Each file of the old release, paired with its version in the new release.
    pub old_to_new: &'a [FilePair],
    /// The files of the new release with their partners in the port, by upstream's path.
    pub destined: HashMap<&'a str, &'a FilePair>,
}

impl Context<'_> {
    /// Finds every change from the old upstream to the new one in `next`, sorted by the port's file. Also returns the
    /// writes for the changes that can be applied automatically.
    pub fn changes(
        &self,
        next: &Snapshot,
        upstream: &SyncedUpstream<'_>,
    ) -> Result<(Vec<Change>, Vec<Write>)> {
        let of_files = self
            .snapshot
            .loader
            .pass(upstream.old_to_new, |_, pair| self.of_file(pair, upstream))?;
        let mut changes = self.excluded(next)?;
        let (found, writes): (Vec<_>, Vec<_>) = of_files.into_iter().unzip();
        let mut writes = Vec::from_iter(writes.into_iter().flatten());
        // The port may have moved some text from `a.md` to `b.md`, and upstream may have done the same since. The two
        // `b.md` are then paired, so upstream's removal of the text from `a.md` must not be applied to the port's
        // `b.md`.
        let added = upstream
            .old_to_new
            .iter()
            .filter(|it| it.upstream.is_none())
            .filter_map(|it| it.port.as_ref());
        let counterparts = HashSet::from_iter(
            added.filter_map(|new| Some(&upstream.destined[&*new.path].port.as_ref()?.path)),
        );
        for (pair, found) in upstream.old_to_new.iter().zip(found) {
            changes.extend(found.changes);
            for share in found.shares.iter().filter(|it| !counterparts.contains(&it.host)) {
                changes.extend(self.in_host(pair, share, &mut writes)?);
            }
        }
        let mut changes = self.by_new_folder(changes, upstream, next);
        // A `--skip` that matches nothing is an error, unless there are no changes at all. Then the user is probably
        // repeating a sync that was already applied.
        if let Some(skip) = &self.skip
            && !changes.is_empty()
        {
            skip.check()?;
        }
        changes.sort_by(|a, b| a.file.cmp(&b.file));
        Ok((changes, writes))
    }

    fn of_file(
        &self,
        old_to_new: &FilePair,
        upstream: &SyncedUpstream<'_>,
    ) -> Result<(Found, Option<Write>)> {
        let old = old_to_new.upstream.as_ref();
        let new = old_to_new.port.as_ref();
        if let Some((old, new)) = old.zip(new)
            && (old.path == new.path && old.fingerprint()? == new.fingerprint()?)
        {
            return Ok((Found::default(), None));
        }
        let destined = new.map(|new| upstream.destined[&*new.path]);
        let Some(pair) = old.map(|old| self.ported[&*old.path]).or(destined) else {
            return Ok((Found::default(), None));
        };
        let load = |file: Option<&File>, like: &Option<LoadedFile>| {
            file.map(|file| self.snapshot.loader.load_reusing(file, like.as_ref())).transpose()
        };
        let old = load(old, &None)?;
        let new = load(new, &old)?;
        let port = load(pair.port.as_ref(), &old)?;
        let path = if port.is_some() { pair } else { destined.unwrap_or(pair) }.path();
        let sides = Sides { old: old.as_ref(), new: new.as_ref(), port: port.as_ref(), path };
        let destination = destined.and_then(|pair| pair.destination.as_deref());

        let mut found = Found::default();
        let write = match (sides.old, sides.new, sides.port) {
            (Some(old), Some(new), Some(port)) if self.given.of_waived_file(path).is_none() => {
                self.of_kept(&sides, [old, new, port], destination, &mut found)?
            }
            _ => {
                found.shares = self.shares_of_whole(&sides, pair)?;
                self.of_whole(&sides, pair, upstream, &mut found.changes)?
            }
        };
        let written = write.as_ref().and_then(|it| Some(it.after.as_ref()?.path.clone()));
        for change in &mut found.changes {
            change.path_after_sync = written.clone().unwrap_or_else(|| change.file.clone());
            if change.state == State::Conflict && change.base.is_none() {
                change.base = Some(base_of_file(change.kind, &sides, destination)?);
            }
        }
        Ok((found, write))
    }

    /// Decides what a sync does with a file that is not merged: one that upstream added or removed, that the port
    /// lacks, or that a waiver covers entirely.
    ///
    /// Appends the change to `changes`, and returns the write that adds or removes the port's file, if any.
    fn of_whole(
        &self,
        sides: &Sides<'_>,
        pair: &FilePair,
        upstream: &SyncedUpstream<'_>,
        changes: &mut Vec<Change>,
    ) -> Result<Option<Write>> {
        let kind = match (sides.old, sides.new) {
            (None, _) => ChangeKind::FileAdded,
            (_, None) => ChangeKind::FileRemoved,
            (Some(old), Some(new)) if old.path != new.path => ChangeKind::FileRenamed,
            (Some(old), Some(new)) if self.adds_nothing_to(old, new, true) => return Ok(None),
            _ => ChangeKind::FileChanged,
        };
        let own = sides.port.and_then(|port| self.given.of_waived_file(&port.path));
        let decision = match (sides.old, sides.new, sides.port) {
            _ if let Some(reason) = own => MergeDecision::Skipped(reason),
            (Some(_), None, None) => MergeDecision::Taken,
            (Some(old), Some(new), None) if self.may_be_wanted(old, new, upstream) => {
                MergeDecision::conflict(Cause::Declined, self.given.get(&old.path, None))
            }
            (Some(old), _, None) => MergeDecision::dropped(self.given.get(&old.path, None)),
            (Some(old), _, Some(port)) if self.adds_nothing_to(old, port, false) => {
                MergeDecision::Ready
            }
            (Some(_), _, Some(_)) => MergeDecision::conflict(Cause::OwnFile, None),
            (None, Some(new), Some(port)) if self.adds_nothing_to(new, port, true) => {
                MergeDecision::Taken
            }
            (None, _, Some(_)) => MergeDecision::conflict(Cause::PathTaken, None),
            (None, new, None) => match self.of_added(pair, upstream) {
                MergeDecision::Ready
                    if new.is_some_and(|it| it.fingerprint().lfs_target.is_some()) =>
                {
                    MergeDecision::conflict(Cause::Lfs, None)
                }
                MergeDecision::Ready if new.is_some_and(|it| self.has_declined_text(it)) => {
                    MergeDecision::conflict(Cause::Declined, None)
                }
                MergeDecision::Ready
                    if new.is_some_and(|it| it.is_markdown() && self.is_among_rewritten(it)) =>
                {
                    MergeDecision::conflict(Cause::Rewritten, None)
                }
                decision => decision,
            },
        };
        if !self.record(sides.change(kind, decision), sides, changes) {
            return Ok(None);
        }
        Ok(match sides.new {
            Some(new) => {
                Some(Write::blob(None, sides.path, self.content_for_new_file(new, sides.path)?))
            }
            None => sides.port.map(|port| Write::removal(port)),
        })
    }

    /// Whether the port's reason for leaving out the file `old` may not hold for `new`. Upstream has either given the
    /// file another subject, or moved it into a folder whose files the port carries.
    fn may_be_wanted(
        &self,
        old: &LoadedFile,
        new: &LoadedFile,
        upstream: &SyncedUpstream<'_>,
    ) -> bool {
        let is_known = upstream.old.below(path::split(&new.path).0).next().is_some();
        let has_moved = path::split(&old.path).0 != path::split(&new.path).0
            && (is_known || path::split(&old.path).1 == "SKILL.md");
        has_other_subject(old, new)
            || has_moved
                && matches!(
                    self.of_added(upstream.destined[&*new.path], upstream),
                    MergeDecision::Ready
                )
    }

    /// Whether upstream's `new` file is in a folder whose text the port has largely rewritten. If the folder is new
    /// too, the nearest older folder above it is judged instead.
    fn is_among_rewritten(&self, new: &File) -> bool {
        let nearest = path::folders(&new.path).rev().find_map(|folder| self.counts.get(folder));
        nearest.is_some_and(Counts::is_largely_rewritten)
    }

    fn has_declined_text(&self, new: &LoadedFile) -> bool {
        self.given.declined.are_among(new.document().sentences().map(Sentence::text))
    }

    fn of_added(&self, pair: &FilePair, upstream: &SyncedUpstream<'_>) -> MergeDecision {
        let is_carried = |file: &File| {
            self.ported[&*file.path]
                .port
                .as_ref()
                .is_some_and(|it| self.given.of_waived_file(&it.path).is_none())
        };
        let new = pair.upstream_path().unwrap_or_default();
        match self.given.of_path(pair.path()).map(MergeDecision::Skipped) {
            Some(skipped) => skipped,
            None => match neighbours::decide_new_file(
                new,
                (&upstream.old, upstream.folder),
                is_carried,
                &self.given,
            ) {
                MergeDecision::Ready => self.of_new_path(pair.destination.as_deref(), None),
                decision => decision,
            },
        }
    }

    fn of_new_path(&self, destination: Option<&str>, leaving: Option<&str>) -> MergeDecision {
        match destination {
            Some(path) if neighbours::is_free(path, leaving, self.snapshot) => MergeDecision::Ready,
            Some(_) => MergeDecision::conflict(Cause::PathTaken, None),
            None => MergeDecision::conflict(Cause::NoMap, None),
        }
    }

    /// Merges a file that the old upstream, the new upstream and the port all have: its path, mode and content.
    fn of_kept(
        &self,
        sides: &Sides<'_>,
        files: [&LoadedFile; 3],
        destination: Option<&str>,
        found: &mut Found,
    ) -> Result<Option<Write>> {
        let [old, new, port] = files;
        let changes = &mut found.changes;
        let mut path = &*port.path;
        if old.path != new.path {
            // The port's file does not move if the port had given it a path of its own, or if it is already at the new
            // path.
            let stays = self.ported[&*old.path].is_moved() || destination == Some(path);
            // The port's own text may be invalid once the file becomes MDX, or untrue once the page is about another
            // subject.
            let is_mdx = |file: &LoadedFile| file.path.to_lowercase().ends_with(".mdx");
            let may_be_other_page = has_other_subject(old, new);
            let decision = if stays {
                MergeDecision::Taken
            } else if (is_mdx(new) && !is_mdx(port) || may_be_other_page)
                && !self.adds_nothing_to(old, port, false)
            {
                MergeDecision::conflict(Cause::OwnFile, None)
            } else {
                self.of_new_path(destination, Some(path))
            };
            found.may_be_other_page = decision.is_conflict() && may_be_other_page;
            if self.record(sides.change(ChangeKind::FileRenamed, decision), sides, changes) {
                path = destination.unwrap_or(path);
            }
        }
        let mut executable = None;
        if let [Some(old), Some(new), Some(own)] = files.map(LoadedFile::executable)
            && old != new
        {
            let decision = if own == new { MergeDecision::Taken } else { MergeDecision::Ready };
            executable = self
                .record(sides.change(ChangeKind::FileMode, decision), sides, changes)
                .then_some(new);
        }
        let with_mode = |blob: Blob| match (executable, blob.mode, port.mode()) {
            (Some(_), ..) => Blob { mode: new.mode(), ..blob },
            (_, Some(Mode::Link), _) | (.., Some(Mode::Link)) => blob,
            (.., mode) => Blob { mode, ..blob },
        };
        Ok(match self.content(sides, files, found)? {
            Content::Unchanged if path == &*port.path && executable.is_none() => None,
            Content::Unchanged => Some(Write::blob(Some(port), path, with_mode(port.blob()?))),
            Content::Bytes(blob) => Some(Write::blob(Some(port), path, with_mode(blob))),
            Content::Text(text) => Some(Write::text(port, path, text, executable)?),
        })
    }

    /// Whether a file (`other`) has only upstream's sentences, verbatim or renamed.
    ///
    /// If `is_whole` is set, the file must also have all of them, in upstream's order.
    fn adds_nothing_to(&self, upstream: &LoadedFile, other: &LoadedFile, is_whole: bool) -> bool {
        if !(upstream.is_markdown() && other.is_markdown()) {
            return upstream.fingerprint().has_content_of(other.fingerprint());
        }
        let pair = FilePair::of(upstream, other);
        let config = &self.snapshot.config;
        let alignment = Alignment::of(&pair, [upstream, other], &config.rename);
        let renames = Renamer::new(&pair, &config.rename, self.usage).renames;
        let is_in_place = || alignment.pairs.iter().all(|it| it.placement == Placement::Kept);
        alignment.added.is_empty()
            && alignment.pairs.iter().all(|pair| is_plain(pair, alignment.documents(), &renames))
            && (!is_whole || alignment.dropped.is_empty() && is_in_place())
            && config.report.readme.as_deref() != Some(&other.path)
    }

    /// Finds upstream's changes to the files that an `[[exclude]]` rule keeps out of the port. Each change is marked as
    /// skipped, with that rule's reason.
    fn excluded(&self, next: &Snapshot) -> Result<Vec<Change>> {
        let mut files = BTreeMap::<_, [Option<Fingerprint>; 2]>::new();
        let config = &next.config;
        for (side, snapshot) in [self.snapshot, next].into_iter().enumerate() {
            for file in snapshot.excluded.iter() {
                files.entry(&file.path).or_default()[side] = Some(file.fingerprint()?);
            }
        }
        let mut ids = Ids::with_capacity(files.len());
        let changes = files.into_iter().filter_map(|(path, [before, after])| {
            let kind = match (before, after) {
                (Some(before), Some(after)) if before.has_content_of(after) => return None,
                (Some(_), Some(_)) => ChangeKind::FileChanged,
                (None, _) => ChangeKind::FileAdded,
                (_, None) => ChangeKind::FileRemoved,
            };
            let decision =
                MergeDecision::Skipped(Reason::new(&config.exclusion(path)?.reason, None));
            let places = [before, after, None].map(|file| file.map(|_| Location::of_file(path)));
            let file = config.destination(path).unwrap_or_else(|| path.to_string());
            let mut change = Change::new(kind, &file, places, decision);
            change.id = ids.next(&[&file, kind.name(), "", ""]);
            self.attribute(&mut change, [Some(path); 2]);
            Some(change)
        });
        Ok(changes.collect())
    }
}

/// Whether a file has both a new path and a new title. For example, `windows.md`, titled "Windows", becomes `linux.md`,
/// titled "Linux". These may be two different pages that were made from one template.
fn has_other_subject(old: &LoadedFile, new: &LoadedFile) -> bool {
    let titles = |file: &LoadedFile| {
        let document = file.document();
        let field = document.fields().find(|it| it.key == "title").map(|it| it.lead);
        let heading = document.sentences().find(|it| it.role() == Role::Heading);
        [field, heading].map(|it| it.map(|it| it.text().to_lowercase()))
    };
    let both = || titles(old).into_iter().zip(titles(new)).filter_map(|(old, new)| old.zip(new));
    old.path != new.path && both().any(|(old, new)| old != new)
}

/// Returns the `Base` to store with a conflict about a whole file: what `resolve` will need to know about the conflict.
///
/// The base is usually the old upstream's text, or `Base::Nothing` for a new file. If upstream moved a file that the
/// port has, the base is the port file's new path.
fn base_of_file(kind: ChangeKind, sides: &Sides<'_>, destination: Option<&str>) -> Result<Base> {
    Ok(match sides.old {
        Some(_) if kind == ChangeKind::FileRenamed && sides.port.is_some() => {
            Base::Path(destination.unwrap_or(sides.path).to_owned())
        }
        Some(old) => Base::File(with_line_feeds(&old.text()?.unwrap_or_default()).into_owned()),
        None => Base::Nothing,
    })
}
