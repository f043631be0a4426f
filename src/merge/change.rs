//! One thing that upstream changed, and what that asks of the port.

use std::sync::Arc;

use serde::Serialize;

use super::cause::Cause;
use crate::audit::Location;
use crate::formats::conflicts::Base;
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
    pub note: Option<String>,
    /// Why it is a conflict, by a fixed name.
    pub cause: Option<Cause>,
    /// The commit that made it, when the source is git.
    pub commit: Option<String>,
    /// All commits that had a part in it.
    #[serde(skip)]
    pub authors: Vec<String>,
    /// What the port still stands on, if it is a conflict.
    #[serde(skip)]
    pub(super) base: Option<Base>,
    /// The file or folder of the new upstream, or else of the old.
    #[serde(skip)]
    pub(super) upstream: Arc<str>,
    /// Its regions, among those of its file.
    #[serde(skip)]
    pub(super) regions: Vec<usize>,
    /// Its old and new text as they are typed, by which its commit is found.
    #[serde(skip)]
    pub(super) typed: [String; 2],
    /// The port's path after the sync.
    #[serde(skip)]
    pub(super) path_after_sync: Arc<str>,
    /// The indices of its sentences in the new upstream.
    #[serde(skip)]
    pub(super) new_sentences: Vec<usize>,
    /// The sentences that the port has for it.
    #[serde(skip)]
    pub(super) port_texts: Vec<String>,
    /// Whether it was merged by word with an edit of the port.
    #[serde(rename = "merged_by_word")]
    pub is_blended: bool,
}

/// A state, with its reason or its cause.
#[derive(Debug, Clone)]
pub enum MergeDecision {
    Ready,
    Taken,
    Skipped(Reason),
    Conflict {
        cause: Cause,
        /// The sentence or the name for which a law would be broken.
        subject: Option<Arc<str>>,
        /// Why the port differs there.
        reason: Option<Reason>,
    },
}

impl MergeDecision {
    pub fn conflict(cause: Cause, reason: Option<Reason>) -> Self {
        Self::Conflict { cause, subject: None, reason }
    }

    pub fn breaking(cause: Cause, subject: &str) -> Self {
        Self::Conflict { cause, subject: Some(subject.into()), reason: None }
    }

    pub fn state(&self) -> State {
        match self {
            Self::Ready => State::Ready,
            Self::Taken => State::Taken,
            Self::Skipped(_) => State::Skipped,
            Self::Conflict { .. } => State::Conflict,
        }
    }

    pub fn is_conflict(&self) -> bool {
        self.state() == State::Conflict
    }

    /// For a change to what the port left out: a past refusal is remembered if it had a reason.
    pub fn dropped(reason: Option<Reason>) -> Self {
        reason.map_or(Self::conflict(Cause::NoReason, None), Self::Skipped)
    }
}

impl Change {
    pub(super) fn new(
        kind: ChangeKind,
        file: &str,
        [old, new, port]: [Option<Location>; 3],
        decision: MergeDecision,
    ) -> Self {
        let id = Id::default();
        let file = Arc::<str>::from(file);
        let mut change = Self {
            id,
            kind,
            state: State::Ready,
            path_after_sync: file.clone(),
            file,
            old,
            new,
            port,
            reason: None,
            refs: None,
            note: None,
            cause: None,
            commit: None,
            authors: Vec::new(),
            base: None,
            upstream: Arc::default(),
            regions: Vec::new(),
            typed: Default::default(),
            new_sentences: Vec::new(),
            port_texts: Vec::new(),
            is_blended: false,
        };
        change.set(decision);
        change
    }

    pub(super) fn set(&mut self, decision: MergeDecision) {
        self.state = decision.state();
        (self.cause, self.note) = (None, None);
        let reason = match decision {
            MergeDecision::Ready | MergeDecision::Taken => None,
            MergeDecision::Skipped(reason) => Some(reason),
            MergeDecision::Conflict { cause, subject, reason } => {
                self.cause = Some(cause);
                self.note = cause.note_on(subject.as_deref());
                reason
            }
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
