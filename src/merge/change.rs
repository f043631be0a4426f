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
        /// Upstream added a file.
        FileAdded = "file-added",
        /// Upstream removed a file.
        FileRemoved = "file-removed",
        /// Upstream gave a file another path.
        FileRenamed = "file-renamed",
        /// Upstream changed a file that is not merged by sentence, such as a script, an image or a file that the port
        /// lacks.
        FileChanged = "file-changed",
        /// Upstream changed a file's executable bit.
        FileMode = "file-mode",
        /// Upstream added a sentence.
        Added = "added",
        /// Upstream changed a sentence.
        Changed = "changed",
        /// Upstream removed a sentence.
        Removed = "removed",
        /// Upstream moved one or more consecutive sentences within their file.
        Moved = "moved",
        /// Upstream changed a file's formatting, and the sync applies no other change to that file's text.
        Reformatted = "reformatted",
    }
}

vocabulary! {
    /// Whether a change can be applied to the port.
    State {
        /// The change needs a person's decision, for example because the port changed the same text.
        Conflict = "conflict",
        /// The change can be written into the port automatically.
        Ready = "ready",
        /// The port already has the result of the change, so there is nothing to write.
        Taken = "taken",
        /// The change is left out for a recorded reason, such as that the port dropped the text or `--skip` names it.
        Skipped = "skipped",
    }
}

/// One change that upstream made to a file or to some of its text, and what a sync does with that change.
#[derive(Debug, Clone, Serialize)]
pub struct Change {
    /// The id that names this change on the command line.
    pub id: Id,
    /// What upstream did.
    pub kind: ChangeKind,
    /// Whether the change can be applied to the port.
    pub state: State,
    /// The path of the affected file in the port. If the port lacks the file, the path that it would have.
    pub file: Arc<str>,
    /// The location and text in the old upstream. `None` if the old upstream has nothing there.
    pub old: Option<Location>,
    /// The location and text in the new upstream. `None` if the new upstream has nothing there.
    pub new: Option<Location>,
    /// The location and text in the port, before the sync. `None` if the port has nothing there.
    pub port: Option<Location>,
    /// Why the change is skipped. For a conflict, why the port differed from upstream there.
    pub reason: Option<Arc<str>>,
    /// Where to read more about `reason`: the references that were recorded with it, such as `notes.md:12-20`.
    #[serde(rename = "ref")]
    pub refs: Option<Arc<str>>,
    /// An explanation of the conflict, if the old, new and port texts do not make it obvious.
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
    /// The regions that make up this change, as indices into the list of all regions of its Markdown file.
    #[serde(skip)]
    pub(super) regions: Vec<usize>,
    /// The source of the changed text, as the old and the new upstream have it. The sync searches upstream's history
    /// for these two strings, to find the commit that made the change.
    #[serde(skip)]
    pub(super) typed: [String; 2],
    /// The path that the port's file has after the sync, which may move the file.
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

/// What a sync does with one upstream change: apply it (`Ready`), find it in the port already (`Taken`), leave it out
/// for a reason (`Skipped`), or ask the user (`Conflict`).
#[derive(Debug, Clone)]
pub enum MergeDecision {
    Ready,
    Taken,
    Skipped(Reason),
    Conflict {
        cause: Cause,
        /// If the merged text failed a check, what it failed on: a sentence, or a name such as a link's target.
        subject: Option<Arc<str>>,
        /// The recorded reason why the port differs from upstream in the conflicting text, if there is one.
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

    /// Decides about an upstream change to text that the port dropped. The change is skipped if the port gave a
    /// `reason` for dropping the text, and is a conflict otherwise.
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

    /// Returns this change's text in the old upstream, the new upstream and the port. A missing text is empty.
    pub fn texts(&self) -> [&str; 3] {
        [&self.old, &self.new, &self.port].map(|side| side.as_ref().map_or("", |place| &place.text))
    }

    /// Returns the path and line to show for this change: in the port if it has the text, or else in upstream.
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

    /// Whether the change is still to be dealt with: it either can be applied, or is a conflict.
    pub fn is_pending(&self) -> bool {
        matches!(self.state, State::Ready | State::Conflict)
    }
}
