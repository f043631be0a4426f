//! One thing that upstream changed, and what that asks of the port.

use std::sync::Arc;

use serde::Serialize;

use crate::audit::Location;
use crate::formats::conflicts::Conflict;
use crate::formats::decisions::Reason;
use crate::model::{Id, vocabulary};

vocabulary! {
    /// What upstream did.
    ChangeKind {
        /// It added a file.
        FileAdded = "file-added",
        /// It removed a file.
        FileRemoved = "file-removed",
        /// It gave a file another path.
        FileRenamed = "file-renamed",
        /// It changed a file that is not compared by sentence here.
        FileChanged = "file-changed",
        /// It changed a file's executable bit.
        FileMode = "file-mode",
        /// It added a sentence.
        Added = "added",
        /// It changed a sentence.
        Changed = "changed",
        /// It removed a sentence.
        Removed = "removed",
        /// It moved a run of sentences within their file.
        Moved = "moved",
        /// It changed the formatting of a file, and nothing else that the port takes.
        Reformatted = "reformatted",
    }
}

vocabulary! {
    /// What a change asks of the port.
    State {
        /// The port changed that text too.
        Conflict = "conflict",
        /// The port has the old text, so the change applies.
        Ready = "ready",
        /// The port has it already.
        Taken = "taken",
        /// It falls where the port declined upstream, with a reason.
        Skipped = "skipped",
    }
}

/// One change of upstream.
#[derive(Debug, Clone, Serialize)]
pub struct Change {
    /// Its name on the command line.
    pub id: Id,
    /// What upstream did.
    pub kind: ChangeKind,
    /// What that asks of the port.
    pub state: State,
    /// The port's path, or the path that a missing file would have.
    pub file: Arc<str>,
    /// The pinned upstream's side.
    pub old: Option<Location>,
    /// The new upstream's side.
    pub new: Option<Location>,
    /// The port's side, before the sync.
    pub port: Option<Location>,
    /// Why it is skipped, or why the port differed where it conflicts.
    pub reason: Option<Arc<str>>,
    /// The refs that go with the reason.
    #[serde(rename = "ref")]
    pub refs: Option<Arc<str>>,
    /// What is in the way, where the three sides do not show it.
    pub note: Option<&'static str>,
    /// The commit that made it, when the source is git.
    pub commit: Option<String>,
    /// What is stored of it, if it is a conflict.
    #[serde(skip)]
    pub conflict: Option<Conflict>,
    /// Its regions, among those of its file.
    #[serde(skip)]
    pub(super) regions: Vec<usize>,
    /// Its old and new text as they are typed, by which its commit is found.
    #[serde(skip)]
    pub(super) typed: [String; 2],
    /// The port's path after the sync.
    #[serde(skip)]
    pub(super) left_in: Arc<str>,
    /// The indices of its sentences in the new upstream, and in the port after the sync.
    #[serde(skip)]
    pub(super) sentences: [Vec<usize>; 2],
    /// Whether it was merged by word with an edit of the port.
    #[serde(rename = "merged_by_word")]
    pub is_blended: bool,
}

/// A state, with what goes with it.
#[derive(Debug, Clone)]
pub enum Standing {
    Ready,
    Taken,
    Skipped(Reason),
    /// With the reason that the port had for differing, or with a note.
    Conflict(Option<Reason>, Option<&'static str>),
}

impl Standing {
    pub fn blocked(note: &'static str) -> Self {
        Self::Conflict(None, Some(note))
    }

    pub fn state(&self) -> State {
        match self {
            Self::Ready => State::Ready,
            Self::Taken => State::Taken,
            Self::Skipped(_) => State::Skipped,
            Self::Conflict(..) => State::Conflict,
        }
    }

    pub fn is_conflict(&self) -> bool {
        self.state() == State::Conflict
    }

    /// For a change to what the port left out: a past refusal is remembered if it had a reason.
    pub fn dropped(reason: Option<Reason>) -> Self {
        reason.map_or(Self::blocked("the port left this out, and gave no reason"), Self::Skipped)
    }
}

impl Change {
    pub(super) fn new(
        kind: ChangeKind,
        file: &str,
        [old, new, port]: [Option<Location>; 3],
        standing: Standing,
    ) -> Self {
        let (id, file) = (Id::default(), Arc::<str>::from(file));
        let mut change = Self {
            id,
            kind,
            state: State::Ready,
            left_in: file.clone(),
            file,
            old,
            new,
            port,
            reason: None,
            refs: None,
            note: None,
            commit: None,
            conflict: None,
            regions: Vec::new(),
            typed: Default::default(),
            sentences: Default::default(),
            is_blended: false,
        };
        change.set(standing);
        change
    }

    pub(super) fn set(&mut self, standing: Standing) {
        self.state = standing.state();
        let reason;
        (reason, self.note) = match standing {
            Standing::Ready | Standing::Taken => (None, None),
            Standing::Skipped(reason) => (Some(reason), None),
            Standing::Conflict(reason, note) => (reason, note),
        };
        (self.reason, self.refs) =
            reason.map_or((None, None), |reason| (Some(reason.text), reason.refs));
    }

    /// The texts of the old, new and port sides; a missing side is empty.
    pub fn texts(&self) -> [&str; 3] {
        [&self.old, &self.new, &self.port].map(|side| side.as_ref().map_or("", |place| &place.text))
    }

    /// Where to look: the port's line, or else upstream's.
    pub fn location(&self) -> (&str, usize) {
        let side = self.port.as_ref().or(self.new.as_ref()).or(self.old.as_ref());
        side.map_or((&self.file, 1), |place| (&place.path, place.line))
    }

    pub(super) fn reason(&self) -> Reason {
        Reason { text: self.reason.clone().unwrap_or_default(), refs: self.refs.clone() }
    }

    pub fn is_ready(&self) -> bool {
        self.state == State::Ready
    }

    /// Whether someone has yet to act on it.
    pub fn is_pending(&self) -> bool {
        matches!(self.state, State::Ready | State::Conflict)
    }
}
