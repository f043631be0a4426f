//! What upstream did to each file, and how the port stands to that.

use foldhash::HashMap;

use super::change::{Change, ChangeKind, Standing};
use super::refusals::Refusals;
use super::sentences;
use super::versions::{Merge, links};
use crate::align::{Alignment, FilePair, Placement};
use crate::audit::{Audit, Location, Snapshot};
use crate::formats::decisions::Reason;
use crate::model::{File, Fingerprint, Result, Tree, path};
use crate::text::LoadedFile;

/// The changes to one upstream file.
pub struct FileChanges<'a> {
    pub new: Option<&'a LoadedFile>,
    pub port: Option<&'a LoadedFile>,
    /// Where the maps put the new file.
    pub destination: Option<String>,
    pub changes: Vec<Change>,
    /// How its sentences line up, when all three files are Markdown.
    pub merge: Option<Merge<'a>>,
}

/// Both upstreams against the port, by upstream's paths.
pub struct Trees<'a> {
    snapshot: &'a Snapshot,
    /// The snapshot and the audit with the old upstream, and with the new one.
    audited: [Audited<'a>; 2],
    ported: HashMap<&'a str, &'a FilePair>,
    ahead: HashMap<&'a str, &'a FilePair>,
    refusals: Refusals<'a>,
    /// What waivers say of the files that only the new upstream has.
    foreseen: Refusals<'a>,
    /// The upstream that is synced.
    old: &'a Tree,
}

pub type Audited<'a> = (&'a Snapshot, &'a Audit);

/// A file that upstream changed, loaded: old against new, and the port against the old one or,
/// if there is none, the new one.
pub struct Versions<'a> {
    released: Alignment<'a>,
    with_port: Alignment<'a>,
}

/// Whether upstream did anything to a file but reformat it.
pub fn differs(released: &Alignment<'_>) -> bool {
    let (Some(old), Some(new)) = (&released.upstream, &released.port) else { return true };
    released.files.is_moved()
        || old.fingerprint.executable() != new.fingerprint.executable()
        || !(is_same(old, new) || old.is_markdown() && new.is_markdown() && released.is_same())
}

impl<'a> Trees<'a> {
    pub fn new(ported: Audited<'a>, ahead: Audited<'a>, old: &'a Tree) -> Self {
        let by_upstream = |audit: &'a Audit| {
            audit.pairs.iter().filter_map(|f| Some((f.upstream_path()?, f))).collect()
        };
        Self {
            snapshot: ported.0,
            audited: [ported, ahead],
            ported: by_upstream(ported.1),
            ahead: by_upstream(ahead.1),
            refusals: Refusals::new(ported.1),
            foreseen: Refusals::new(ahead.1),
            old,
        }
    }

    pub fn versions(&self, released: Alignment<'a>) -> Result<Versions<'a>> {
        let (pair, (snapshot, audit)) = match released.files.upstream_path() {
            Some(old) => (self.ported[old], self.audited[0]),
            None => (self.ahead[released.files.path()], self.audited[1]),
        };
        Ok(Versions { with_port: snapshot.aligner().align(pair, &audit.pairs)?, released })
    }

    pub fn changes(&self, versions: &'a Versions<'a>) -> Option<FileChanges<'a>> {
        let Versions { released, with_port } = versions;
        let (old, new) = (released.upstream.as_ref(), released.port.as_ref());
        let ported = old.map(|old| self.ported[&*old.path]);
        let ahead = new.map(|new| self.ahead[&*new.path]);
        let port = with_port.port.as_ref();
        let destination = ahead.and_then(|pair| pair.destination.clone());
        let path = port.map(|port| &*port.path).or(ahead.or(ported).map(FilePair::path))?;
        let places = || [old, new, port].map(|file| file.map(|file| Location::of_file(&file.path)));
        let change = |kind, standing| Change::new(kind, path, places(), standing);

        let (mut changes, mut merge) = (Vec::new(), None);
        match (old.zip(ported), new.zip(ahead)) {
            (None, Some((new, _))) => {
                changes.push(change(ChangeKind::FileAdded, self.of_added(new, with_port)));
            }
            (Some(_), None) => {
                changes.push(change(ChangeKind::FileRemoved, self.of_removed(with_port)));
            }
            (Some((old, ported)), Some((new, _))) => {
                let is_split = old.is_markdown() && new.is_markdown();
                let differs = !is_same(old, new) && (!is_split || !released.is_same());
                let modes = old
                    .fingerprint
                    .executable()
                    .zip(new.fingerprint.executable())
                    .filter(|(old, new)| old != new);
                let refusal = || self.refusals.get(&old.path, None);
                if released.files.is_moved() {
                    let standing = port.map_or_else(
                        || Standing::dropped(refusal()),
                        |_| self.of_renamed(ported, destination.as_deref()),
                    );
                    changes.push(change(ChangeKind::FileRenamed, standing));
                }
                match port {
                    Some(port) if differs && is_split && port.is_markdown() => {
                        let rules = &self.snapshot.config.rename;
                        merge = Some(sentences::merge(
                            [old, new, port],
                            (released, with_port),
                            rules,
                            &self.refusals,
                            &mut changes,
                        ));
                    }
                    _ if !differs => {}
                    Some(port) if is_same(port, new) => {
                        changes.push(change(ChangeKind::FileChanged, Standing::Taken));
                    }
                    Some(port) if is_same(port, old) => {
                        changes.push(change(ChangeKind::FileChanged, Standing::Ready));
                    }
                    Some(_) => changes.push(change(
                        ChangeKind::FileChanged,
                        Standing::Conflict(refusal(), Some("the port changed this file too")),
                    )),
                    None => {
                        changes.push(change(ChangeKind::FileChanged, Standing::dropped(refusal())));
                    }
                }
                if let Some(((_, executable), port)) =
                    modes.zip(port.and_then(|port| port.fingerprint.executable()))
                {
                    changes.push(change(
                        ChangeKind::FileMode,
                        if port == executable { Standing::Taken } else { Standing::Ready },
                    ));
                }
            }
            (None, None) => {}
        }
        (!changes.is_empty()).then_some(FileChanges { new, port, destination, changes, merge })
    }

    fn of_added(&self, new: &LoadedFile, ahead: &Alignment<'_>) -> Standing {
        if ahead.port.is_some() {
            return if self.is_copy(ahead) {
                Standing::Taken
            } else {
                Standing::blocked("the port has another text for this file")
            };
        }
        if let Some(reason) =
            self.foreseen.get(&new.path, None).or_else(|| self.refusal_of_folder(&new.path))
        {
            return Standing::Skipped(reason);
        }
        self.of_new_path(ahead.files.destination.as_deref())
    }

    /// The one reason for which the port left out every file of the nearest folder around `path` that had any.
    fn refusal_of_folder(&self, path: &str) -> Option<Reason> {
        let mut folders = path.rmatch_indices('/').map(|(slash, _)| &path[..=slash]);
        let siblings = folders.find_map(|folder| {
            let from = &self.old[self.old.partition_point(|file| *file.path < *folder)..];
            Some(&from[..from.partition_point(|file| file.path.starts_with(folder))])
                .filter(|files| !files.is_empty())
        })?;
        let refusal = |file: &File| {
            self.refusals.get(&file.path, None).filter(|_| self.ported[&*file.path].port.is_none())
        };
        // A README and a licence that were left out at the top say nothing of a new folder there,
        // and one file says nothing of its folder unless it is the skill itself.
        let is_top = siblings.len() == self.old.len();
        let is_a_whole = siblings.len() > 1 || path::split(&siblings[0].path).1 == "SKILL.md";
        let reason = refusal(&siblings[0]).filter(|_| is_a_whole && !is_top)?;
        let is_shared = |file| refusal(file).is_some_and(|own| own.text == reason.text);
        siblings.iter().all(is_shared).then_some(reason)
    }

    fn of_removed(&self, ported: &Alignment<'_>) -> Standing {
        match ported.port {
            None => Standing::Taken,
            Some(_) if self.holds_nothing_else(ported) => Standing::Ready,
            Some(_) => Standing::blocked("the port has text of its own in this file"),
        }
    }

    fn of_renamed(&self, ported: &FilePair, destination: Option<&str>) -> Standing {
        // A port that has its own name for the file keeps it.
        if ported.is_moved() || destination == Some(ported.path()) {
            Standing::Taken
        } else {
            self.of_new_path(destination)
        }
    }

    /// Whether a file can be made at `destination` without harm to anything that is there.
    fn of_new_path(&self, destination: Option<&str>) -> Standing {
        let Some(new) = destination else { return Standing::blocked("no map reaches it") };
        let Snapshot { config, port, excluded_port, ignored, .. } = self.snapshot;
        let is_named = |own: &str| {
            config.map.0.iter().any(|map| {
                path::below(own, &map.port).is_some() && path::below(&map.port, new).is_some()
            })
        };
        let own = config.own_paths().into_iter().filter(|own| !is_named(own));
        let upstreams =
            config.map.0.iter().map(|map| &*map.upstream).filter(|folder| *folder != ".");
        let others = excluded_port
            .iter()
            .map(|file| &*file.path)
            .chain(ignored.paths.iter().map(String::as_str));
        let mut taken =
            port.iter().map(|file| &*file.path).chain(others).chain(own).chain(upstreams);
        // Letter case is ignored, as some file systems ignore it.
        let starts = |path: &str, folder: &str| {
            path.get(..folder.len()).is_some_and(|start| start.eq_ignore_ascii_case(folder))
                && matches!(path.as_bytes().get(folder.len()), None | Some(b'/'))
        };
        if taken.any(|there| starts(new, there) || starts(there, new)) {
            Standing::blocked("something else is at its path in the port")
        } else {
            Standing::Ready
        }
    }

    /// Whether all that the port file says is upstream's, verbatim or renamed.
    fn holds_nothing_else(&self, pair: &Alignment<'_>) -> bool {
        let Some((upstream, port)) = pair.upstream.as_ref().zip(pair.port.as_ref()) else {
            return false;
        };
        if !(upstream.is_markdown() && port.is_markdown()) {
            return is_same(upstream, port);
        }
        let links = links(pair, &self.snapshot.config.rename);
        let plain =
            links.iter().flatten().filter(|link| link.is_plain).flat_map(|link| link.port.clone());
        plain.collect::<foldhash::HashSet<_>>().len() == port.document().len()
            && self.snapshot.config.report.readme.as_deref() != Some(&port.path)
    }

    fn is_copy(&self, pair: &Alignment<'_>) -> bool {
        let in_place = pair.pairs.iter().all(|pair| pair.placement == Placement::Kept);
        pair.dropped.is_empty() && in_place && self.holds_nothing_else(pair)
    }
}

fn is_same(a: &LoadedFile, b: &LoadedFile) -> bool {
    a.fingerprint.has_content_of(b.fingerprint)
}

/// The changes to files that an `[[exclude]]` keeps out. They are skipped, for its reason.
pub fn excluded(old: &Snapshot, new: &Snapshot) -> Result<Vec<Change>> {
    let mut files = std::collections::BTreeMap::<_, [Option<Fingerprint>; 2]>::new();
    for (side, snapshot) in [old, new].into_iter().enumerate() {
        for file in snapshot.excluded.iter() {
            files.entry(&file.path).or_default()[side] = Some(file.fingerprint()?);
        }
    }
    let changes = files.into_iter().filter_map(|(path, [before, after])| {
        let kind = match (before, after) {
            (Some(before), Some(after)) if before.has_content_of(after) => return None,
            (Some(_), Some(_)) => ChangeKind::FileChanged,
            (None, _) => ChangeKind::FileAdded,
            (_, None) => ChangeKind::FileRemoved,
        };
        let rule = old.config.exclusion(path)?;
        let places = [before, after, None].map(|file| file.map(|_| Location::of_file(path)));
        let destination = old.config.map.destination(path);
        Some(Change::new(
            kind,
            destination.as_deref().unwrap_or(path),
            places,
            Standing::Skipped(Reason::new(&rule.reason, None)),
        ))
    });
    Ok(changes.collect())
}
