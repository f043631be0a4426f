//! What an audit remembers, so that the next one compares only the pairs that a change touches.

use std::sync::Arc;

use foldhash::HashSet;

use crate::align::Leftovers;
use crate::audit::compare::Differences;
use crate::audit::lint::{Linted, Lints, Question};
use crate::audit::result::file_map::FileEntry;
use crate::audit::snapshot::Snapshot;
use crate::formats::config::{Config, Rename, Term};
use crate::model::Result;

/// How much of an audit its caller needs. Each level includes the ones before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Detail {
    /// The counts, and each finding with its status.
    Findings,
    /// The place of each finding, which its row would hold.
    #[default]
    Places,
    /// The digest of each file.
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
            // They are needed to check the lock, and are cheapest to compute while the files are loaded.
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
    /// Upstream's sentences in which a new rename could change the result.
    pub inexact_text: Arc<str>,
}

#[derive(Debug)]
pub struct Memory {
    pub snapshot: Snapshot,
    pub detail: Detail,
    pub wanted: Wanted,
    /// The result for each pair of files. This list and `leftovers` are in the order of `Audit::pairs`.
    pub compared: Vec<Arc<Compared>>,
    pub leftovers: Vec<Leftovers>,
}

/// The changes since an audit that can affect a pair of files even though neither file was edited.
pub struct Change {
    /// For each term of a new `[[rename]]`, the words that a text must contain for the term to match.
    new_terms: Vec<Vec<String>>,
    /// The lints' lookups, such as whether a path exists, whose answers have changed.
    questions: HashSet<Question>,
}

impl Memory {
    /// What has changed from the remembered snapshot to `next`, whose lints are `lints`. `None` if every pair of files
    /// must be compared again.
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

/// The parts of `config` that affect how a pair of files compares, with only the first `renames` rules.
fn settings(config: &Config, renames: usize) -> serde_json::Value {
    let Config { rename, forbid, lint, report, .. } = config;
    serde_json::json!([&rename[..renames.min(rename.len())], forbid, lint, report.readme])
}

impl Change {
    /// Whether `compared` is still what a comparison of its two files would give.
    pub fn leaves_valid(&self, compared: &Compared) -> bool {
        let text = &compared.inexact_text;
        let may_hold = |words: &Vec<String>| words.iter().all(|word| text.contains(word));
        (text.is_empty() || !self.new_terms.iter().any(may_hold))
            && !compared.linted.asked.iter().any(|question| self.questions.contains(question))
    }
}
