//! Keeps an audit's results, so that the next audit compares only the pairs of files that a change affects.

use std::sync::Arc;

use foldhash::HashSet;

use crate::audit::compare::Differences;
use crate::audit::lint::{Linted, Lints, Question};
use crate::audit::result::file_map::FileEntry;
use crate::audit::snapshot::Snapshot;
use crate::formats::config::{Config, Rename, RequiredWords, Term};
use crate::model::Result;

/// How much of an audit its caller needs. Each level includes the ones before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Detail {
    /// Only the counts, and each finding with its status.
    Findings,
    /// Also the place of each finding, which is needed to write a row for it.
    #[default]
    Places,
    /// Also the SHA-256 digest of each file.
    Digests,
}

/// The optional results to compute for each pair of files.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Wanted {
    pub places: bool,
    pub upstream_digests: bool,
    pub port_digests: bool,
}

impl Wanted {
    pub fn new(detail: Detail, snapshot: &Snapshot) -> Self {
        Self {
            places: detail >= Detail::Places || !snapshot.decisions.rows().is_empty(),
            // Checking the lock needs these digests, and they are cheapest to compute while the files are loaded.
            upstream_digests: detail == Detail::Digests || !snapshot.lock.0.is_empty(),
            port_digests: detail == Detail::Digests,
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            places: self.places || other.places,
            upstream_digests: self.upstream_digests || other.upstream_digests,
            port_digests: self.port_digests || other.port_digests,
        }
    }
}

/// The result of comparing one pair of files, before its findings get their reasons.
#[derive(Debug, Clone)]
pub struct Compared {
    pub entry: FileEntry,
    pub differences: Differences,
    pub linted: Linted,
    /// The upstream sentences that have no exact match in the port, one on each line. A new rename can change the
    /// comparison only if the term that it replaces occurs here.
    pub inexact_text: Arc<str>,
}

#[derive(Debug)]
pub struct Memory {
    pub snapshot: Snapshot,
    pub detail: Detail,
    pub wanted: Wanted,
    /// The result for each pair of files, in the order of `Audit::pairs`.
    pub compared: Vec<Arc<Compared>>,
}

/// The changes since an audit that can affect a pair of files even though neither file was edited.
pub struct Change {
    /// For each term that a new `[[rename]]` replaces, the words that a text must contain for the term to match.
    new_terms: Vec<RequiredWords>,
    /// The lints' lookups, such as whether a path exists, whose answers have changed.
    questions: HashSet<Question>,
}

impl Memory {
    /// Finds the new renames and the changed link targets in the `next` snapshot. `lints` must be built from `next`.
    /// Returns `None` if so much has changed that every pair of files must be compared again.
    pub fn change_to(
        &self,
        next: &Snapshot,
        wanted: Wanted,
        lints: &Lints<'_>,
    ) -> Result<Option<Change>> {
        let known = self.snapshot.config.rename.len();
        if wanted != self.wanted
            || settings(&self.snapshot.config, known) != settings(&next.config, known)
        {
            return Ok(None);
        }
        let new_renames = &next.config.rename[known..];
        let questions = lints.changes_since(&Lints::new(&self.snapshot)?);
        Ok(questions.map(|mut questions| {
            questions.extend((!new_renames.is_empty()).then_some(Question::RENAMES));
            let terms = new_renames.iter().filter(|it| it.is_for_text()).flat_map(Rename::terms);
            Change { new_terms: terms.map(Term::required_words).collect(), questions }
        }))
    }
}

/// Returns the settings that affect the result for a pair of files, so that two configs can be compared. `renames` is
/// the number of `[[rename]]` rules to include, counted from the first.
fn settings(config: &Config, renames: usize) -> serde_json::Value {
    let Config { rename, forbid, lint, report, .. } = config;
    serde_json::json!([&rename[..renames.min(rename.len())], forbid, lint, report.readme])
}

impl Change {
    /// Whether a new rename could match the text of an earlier comparison.
    pub fn may_rename_in(&self, compared: &Compared) -> bool {
        let text = &compared.inexact_text;
        !text.is_empty() && self.new_terms.iter().any(|words| words.are_in(text))
    }

    /// Whether something has changed that the link lint looked up during an earlier comparison.
    pub fn affects_lints_of(&self, compared: &Compared) -> bool {
        compared.linted.asked.iter().any(|question| self.questions.contains(question))
    }
}
