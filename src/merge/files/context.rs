//! What the merge of every file needs to know.

use foldhash::HashMap;

use super::history::{Authorship, Skip};
use crate::align::FilePair;
use crate::audit::{Audit, Location, Snapshot};
use crate::merge::change::{Change, ChangeKind, Standing};
use crate::merge::reasons::GivenReasons;
use crate::merge::renames::renamer::Habits;
use crate::model::{Commit, Ids};
use crate::text::LoadedFile;

/// All that is known of the port before a sync.
pub struct Context<'a> {
    pub snapshot: &'a Snapshot,
    pub audit: &'a Audit,
    /// By upstream's path.
    pub ported: HashMap<&'a str, &'a FilePair>,
    pub given: GivenReasons<'a>,
    pub habits: &'a Habits,
    history: Authorship<'a>,
    pub skip: Option<Skip<'a>>,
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
    pub fn change(&self, kind: ChangeKind, standing: Standing) -> Change {
        let places =
            [self.old, self.new, self.port].map(|file| Some(Location::of_file(&file?.path)));
        Change::new(kind, self.path, places, standing)
    }
}

impl<'a> Context<'a> {
    pub fn new(snapshot: &'a Snapshot, audit: &'a Audit, habits: &'a Habits) -> Self {
        Self {
            snapshot,
            audit,
            ported: audit.pairs.iter().filter_map(|it| Some((it.upstream_path()?, it))).collect(),
            given: GivenReasons::new(snapshot, audit),
            habits,
            history: Authorship::new(&[], ""),
            skip: None,
        }
    }

    /// The same, knowing the `commits` that led to the new upstream in `folder`, and what to skip.
    pub fn with_history(self, commits: &'a [Commit], folder: &str, skip: Option<Skip<'a>>) -> Self {
        Self { history: Authorship::new(commits, folder), skip, ..self }
    }

    /// Gives each change its id and its commit, and says whether `--skip` declines it.
    pub fn stamp(&self, changes: &mut [Change], sides: &Sides<'_>) -> Vec<bool> {
        number(changes);
        changes.iter_mut().map(|change| self.attribute(change, sides.paths())).collect()
    }

    pub fn attribute(&self, change: &mut Change, paths: [Option<&str>; 2]) -> bool {
        let authors = self.history.authors(change, paths);
        change.commit = authors.last().map(|commit| commit.id.clone());
        self.skip.as_ref().is_some_and(|skip| skip.names(change, &authors)) && change.is_pending()
    }

    /// Appends `change`, skipped if it is declined, and says whether it is ready.
    pub fn record(&self, change: Change, sides: &Sides<'_>, changes: &mut Vec<Change>) -> bool {
        changes.push(change);
        number(changes);
        let last = changes.len() - 1;
        let is_named = self.attribute(&mut changes[last], sides.paths());
        if let Some(skip) = &self.skip
            && is_named
        {
            changes[last].set(Standing::Skipped(skip.reason.clone()));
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
