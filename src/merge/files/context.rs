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

/// All that is known of the port before a sync.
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
    /// The changes that failed a check across files, such as for broken links, each with its conflict.
    pub held: HashMap<Id, MergeDecision>,
}

/// The versions of one file.
pub struct Sides<'a> {
    pub old: Option<&'a LoadedFile>,
    pub new: Option<&'a LoadedFile>,
    pub port: Option<&'a LoadedFile>,
    /// The port's path, or the path that a missing file would have.
    pub path: &'a str,
}

impl Sides<'_> {
    fn paths(&self) -> [Option<&str>; 2] {
        [self.old, self.new].map(|file| file.map(|file| &*file.path))
    }

    /// A change to the whole file.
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

    /// Adds the `commits` that led to the new upstream in `folder`, and the changes that `--skip` declines.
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
    /// Returns, for each change, the decision that overrides its own if `--skip` names it or it is in `held`.
    pub fn identify(
        &self,
        changes: &mut [Change],
        sides: &Sides<'_>,
    ) -> Vec<Option<MergeDecision>> {
        number(changes);
        changes.iter_mut().map(|change| self.attribute(change, sides.paths())).collect()
    }

    /// Sets the upstream path and the commits of `change`. Returns the decision that overrides its own, if any.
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

    /// Appends `change` to `changes`, after applying `--skip` and `held`. Returns whether it is still ready.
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
