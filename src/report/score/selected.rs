//! Selects the passages and remedies that `score` shows, for every output format.

use super::remedy::{self, Remedy};
use super::view::{Scored, View};
use crate::audit::{Finding, Passage};

/// The passages to show, and what to do about the run.
pub struct Selected<'a> {
    /// The passages that fail the run, the worst first. With `--only`, those of the given kinds, explained or not.
    pub passages: Vec<Passage<'a>>,
    /// A one-line summary of the stale rows and dead renames, which `passages` then omits. `None` with `--only`.
    pub stale: Option<String>,
    pub remedies: Vec<Remedy>,
}

impl<'a> Selected<'a> {
    pub fn new(scored: &'a Scored, view: &View) -> Self {
        let mut passages = scored.worst_of(Finding::is_open);
        let remedies = remedy::of_audit(&scored.audit, &passages, view);
        if view.only.is_empty() {
            let stale = remedy::stale(&mut passages);
            return Self { passages, stale, remedies };
        }
        let passages = scored.worst_of(|finding| view.shows(finding) && scored.is_new(finding));
        Self { passages, stale: None, remedies }
    }
}
