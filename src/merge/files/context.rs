//! The state that the merges of all files share.

use foldhash::HashMap;

use super::history::{Authorship, Skip};
use crate::align::FilePair;
use crate::audit::{Audit, Counts, Location, Snapshot};
use crate::merge::change::{Change, ChangeKind, MergeDecision, State};
use crate::merge::reasons::GivenReasons;
use crate::merge::renames::usage::RenameUsage;
use crate::model::{Commit, Id, Ids, path};
use crate::text::LoadedFile;

/// The data that a sync needs for every file: the workspace before the sync, its findings and reasons, and upstream's
/// commits.
pub struct Context<'a> {
    pub snapshot: &'a Snapshot,
    pub audit: &'a Audit,
    /// Each upstream file paired with the port's file, by upstream's path.
    pub ported: HashMap<&'a str, &'a FilePair>,
    /// For each upstream folder, how many of its sentences have each verdict.
    pub counts: HashMap<&'a str, Counts>,
    pub given: GivenReasons<'a>,
    pub usage: &'a RenameUsage,
    history: Authorship<'a>,
    pub skip: Option<&'a Skip<'a>>,
    /// The changes that an earlier attempt at this merge found unsafe, for example because they break a link. Maps each
    /// change's id to the conflict that it becomes.
    pub held: HashMap<Id, MergeDecision>,
}

/// One file in the old upstream, the new upstream and the port. A version that lacks the file is `None`.
pub struct Sides<'a> {
    pub old: Option<&'a LoadedFile>,
    pub new: Option<&'a LoadedFile>,
    pub port: Option<&'a LoadedFile>,
    /// The file's path in the port. If the port lacks the file, the path that it would have.
    pub path: &'a str,
}

impl Sides<'_> {
    fn paths(&self) -> [Option<&str>; 2] {
        [self.old, self.new].map(|file| file.map(|file| &*file.path))
    }

    /// Creates a change that is about this whole file, and not about some text in it.
    pub fn change(&self, kind: ChangeKind, decision: MergeDecision) -> Change {
        let places =
            [self.old, self.new, self.port].map(|file| Some(Location::of_file(&file?.path)));
        Change::new(kind, self.path, places, decision)
    }
}

impl<'a> Context<'a> {
    pub fn new(snapshot: &'a Snapshot, audit: &'a Audit, usage: &'a RenameUsage) -> Self {
        let mut counts = HashMap::<_, Counts>::default();
        for (path, file) in audit.files.iter().filter_map(|it| Some((it.upstream.as_ref()?, it))) {
            path::folders(path)
                .for_each(|folder| *counts.entry(folder).or_default() += file.sentences);
        }
        Self {
            snapshot,
            audit,
            counts,
            ported: audit.pairs.iter().filter_map(|it| Some((it.upstream_path()?, it))).collect(),
            given: GivenReasons::new(snapshot, audit),
            usage,
            history: Authorship::new(&[], ""),
            skip: None,
            held: HashMap::default(),
        }
    }

    /// Adds the `commits` that led to the new upstream in `folder`, and the user's `--skip` arguments.
    pub fn with_history(
        self,
        commits: &'a [Commit],
        folder: &str,
        skip: Option<&'a Skip<'a>>,
    ) -> Self {
        Self { history: Authorship::new(commits, folder), skip, ..self }
    }

    /// Gives each change its id and its commits.
    ///
    /// Returns, for each change, a decision to use instead of its current one: a skip if `--skip` matches the change,
    /// or a conflict if an earlier attempt at the merge found it unsafe. Otherwise `None`.
    pub fn identify(
        &self,
        changes: &mut [Change],
        sides: &Sides<'_>,
    ) -> Vec<Option<MergeDecision>> {
        number(changes);
        changes.iter_mut().map(|change| self.attribute(change, sides.paths())).collect()
    }

    /// Sets the upstream path of `change`, and the commits that made it.
    ///
    /// Returns a decision to use instead of the change's current one: a skip if `--skip` matches the change, or a
    /// conflict if an earlier attempt at the merge found it unsafe. Otherwise `None`.
    pub fn attribute(
        &self,
        change: &mut Change,
        [old_path, new_path]: [Option<&str>; 2],
    ) -> Option<MergeDecision> {
        change.upstream = new_path.or(old_path).unwrap_or_default().into();
        let authors = self.history.authors(change, [old_path, new_path]);
        change.authors = authors.iter().map(|commit| commit.id.clone()).collect();
        change.commit = change.authors.last().cloned();
        match self.skip.filter(|skip| skip.names(change, &authors) && change.is_pending()) {
            Some(skip) => Some(MergeDecision::Skipped(skip.reason.clone())),
            None => self
                .held
                .get(&change.id)
                .filter(|_| matches!(change.state, State::Ready | State::Taken))
                .cloned(),
        }
    }

    /// Appends `change` to `changes`, and returns whether to write it into the port.
    ///
    /// The change is marked as skipped if `--skip` matches it, or as a conflict if an earlier attempt at the merge
    /// found it unsafe.
    pub fn record(&self, change: Change, sides: &Sides<'_>, changes: &mut Vec<Change>) -> bool {
        changes.push(change);
        number(changes);
        let last = changes.len() - 1;
        if let Some(decision) = self.attribute(&mut changes[last], sides.paths()) {
            changes[last].set(decision);
        }
        changes[last].is_ready()
    }
}

/// Gives each change of one file its id.
fn number(changes: &mut [Change]) {
    let mut ids = Ids::with_capacity(changes.len());
    for change in changes {
        let [old, new, _] = change.texts();
        change.id = ids.next(&[&change.file, change.kind.name(), old, new]);
    }
}
