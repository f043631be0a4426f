//! Selects the passages that `score` shows, and the commands that it suggests. All output formats share this.

use super::remedy::{self, Remedy};
use super::view::{Scored, View};
use crate::audit::{Finding, Passage};

/// The passages that `score` shows, and the commands that it suggests if the gate fails.
pub struct Selected<'a> {
    /// The passages that fail the gate, the most serious first. With `--only`, the passages of the given kinds instead,
    /// whether or not they have a reason.
    pub passages: Vec<Passage<'a>>,
    /// One line that counts the rows and renames that match nothing. Their findings are left out of `passages`. `None`
    /// if there are none, or with `--only`.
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
