//! One change that upstream made, and whether it can be applied to the port.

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
    /// Whether a change can be applied to the port.
    State {
        /// The port changed that text too.
        Conflict = "conflict",
        /// The port has the old text, so the change applies.
        Ready = "ready",
        /// The port has it already.
        Taken = "taken",
        /// The change is to text that the port has declined with a reason.
        Skipped = "skipped",
    }
}

/// One change of upstream.
#[derive(Debug, Clone, Serialize)]
pub struct Change {
    /// The id that names this change on the command line.
    pub id: Id,
    /// What upstream did.
    pub kind: ChangeKind,
    /// Whether the change can be applied to the port.
    pub state: State,
    /// The port's path, or the path that a missing file would have.
    pub file: Arc<str>,
    /// The pinned upstream's side.
    pub old: Option<Location>,
    /// The new upstream's side.
    pub new: Option<Location>,
    /// The port's side, before the sync.
    pub port: Option<Location>,
    /// Why the change is skipped. For a conflict, why the port differed from upstream there.
    pub reason: Option<Arc<str>>,
    /// The refs that go with the reason.
    #[serde(rename = "ref")]
    pub refs: Option<Arc<str>>,
    /// An explanation of the conflict, if the three texts do not make it obvious.
    pub note: Option<String>,
    /// Why the change is a conflict, as a stable name for scripts.
    pub cause: Option<Cause>,
    /// The commit that made the change, when the source is git.
    pub commit: Option<String>,
    /// The ids of all commits that contributed to the change.
    #[serde(skip)]
    pub authors: Vec<String>,
    /// For a conflict, the old upstream content that the port is still based on.
    #[serde(skip)]
    pub(super) base: Option<Base>,
    /// The path of the file or folder in the new upstream, or in the old one if it was removed.
    #[serde(skip)]
    pub(super) upstream: Arc<str>,
    /// The indices of the change's regions in the merge of its file.
    #[serde(skip)]
    pub(super) regions: Vec<usize>,
    /// The old and the new source text, used to find the commit that made the change.
    #[serde(skip)]
    pub(super) typed: [String; 2],
    /// The port's path after the sync.
    #[serde(skip)]
    pub(super) path_after_sync: Arc<str>,
    /// The indices of the change's sentences in the new upstream.
    #[serde(skip)]
    pub(super) new_sentences: Vec<usize>,
    /// The port's version of the changed sentences.
    #[serde(skip)]
    pub(super) port_texts: Vec<String>,
    /// Whether the change was merged word by word with an edit of the port.
    #[serde(rename = "merged_by_word")]
    pub is_merged_by_word: bool,
}

/// A state, with its reason or its cause.
#[derive(Debug, Clone)]
pub enum MergeDecision {
    Ready,
    Taken,
    Skipped(Reason),
    Conflict {
        cause: Cause,
        /// The sentence or the name that failed a check, if the checker caused the conflict.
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

    /// The decision for a change to text that the port dropped: skipped if it gave a reason, or else a conflict.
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
            is_merged_by_word: false,
        };
        change.set(decision);
        change
    }

    pub(super) fn set(&mut self, decision: MergeDecision) {
        self.state = decision.state();
        self.cause = None;
        self.note = None;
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

    /// Whether the change is ready or a conflict, and so is not in the port yet.
    pub fn is_pending(&self) -> bool {
        matches!(self.state, State::Ready | State::Conflict)
    }
}
