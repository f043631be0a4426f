//! Keeps an audit's results, so that the next audit compares only the pairs of files that a change affects.

use std::sync::Arc;

use foldhash::HashSet;
use serde_json::json;

use crate::align::sequence;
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
    /// The upstream sentences that have no exact match, or all upstream sentences if the rules chain (see `chains`).
    /// Adding, removing or editing a rename can affect this pair only if the rule's term occurs in this text.
    pub renamable_text: Arc<str>,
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
    /// For each earlier `[[rename]]`, its index in the new config. `None` if the rule was removed or edited.
    pub rule_indices: Vec<Option<usize>>,
    /// For each term of a rule that was added or removed, the words that a text must contain for the term to match.
    terms: Vec<RequiredWords>,
    /// The lints' lookups, such as whether a path exists, whose answers have changed.
    questions: HashSet<Question>,
}

impl Memory {
    /// Finds the changed renames and link targets in the `next` snapshot. `lints` must be built from `next`.
    /// Returns `None` if so much has changed that every pair of files must be compared again.
    pub fn change_to(
        &self,
        next: &Snapshot,
        wanted: Wanted,
        lints: &Lints<'_>,
    ) -> Result<Option<Change>> {
        if wanted != self.wanted || settings(&self.snapshot.config) != settings(&next.config) {
            return Ok(None);
        }
        let Some(mut questions) = lints.changes_since(&Lints::new(&self.snapshot)?) else {
            return Ok(None);
        };
        let old = &self.snapshot.config.rename;
        let new = &next.config.rename;
        let [old_keys, new_keys] =
            [old, new].map(|rules| Vec::from_iter(rules.iter().map(|it| json!(it).to_string())));
        let mut rule_indices = vec![None; old.len()];
        for (from, to) in sequence::common(old_keys.iter(), new_keys.iter()) {
            rule_indices[from] = Some(to);
        }
        let removed = (0..old.len()).filter(|&nth| rule_indices[nth].is_none());
        let added = (0..new.len()).filter(|&nth| !rule_indices.contains(&Some(nth)));
        let changed =
            Vec::from_iter(removed.map(|nth| &old[nth]).chain(added.map(|nth| &new[nth])));
        // A new chain of rules, as from `large` to `medium` to `small`, can change how even identical sentences pair.
        if !chains(new).is_subset(&chains(old)) {
            return Ok(None);
        }
        questions.extend((!changed.is_empty()).then_some(Question::RENAMES));
        let terms = changed.into_iter().filter(|it| it.is_for_text()).flat_map(Rename::terms);
        let terms = terms.map(Term::required_words).collect();
        Ok(Some(Change { rule_indices, terms, questions }))
    }
}

/// Finds the rules that chain: one rule writes a term, and a second renames that term, as in `large` to `medium` to
/// `small`. Returns each such term with the `from` of the second rule.
fn chains(rules: &[Rename]) -> HashSet<(&String, String)> {
    let terms = rules.iter().flat_map(|it| it.written_by_others.iter().map(move |term| (term, it)));
    terms.map(|(term, rule)| (term, rule.from.to_string())).collect()
}

/// Returns the settings, other than the renames, that affect the result for a pair of files.
fn settings(Config { forbid, lint, report, .. }: &Config) -> serde_json::Value {
    json!([forbid, lint, report.readme])
}

impl Change {
    /// Whether a rule that was added or removed could match the text of an earlier comparison.
    pub fn may_rename_in(&self, compared: &Compared) -> bool {
        let text = &compared.renamable_text;
        !text.is_empty() && self.terms.iter().any(|words| words.are_in(text))
    }

    /// Returns an earlier comparison, with its rename indices updated to the new config. `None` if one of its link
    /// lookups has a different answer, or if it used a rule that is gone.
    pub fn applied_to(&self, compared: &Arc<Compared>) -> Option<Arc<Compared>> {
        if compared.linted.asked.iter().any(|question| self.questions.contains(question)) {
            return None;
        }
        let mut compared = compared.clone();
        let mut rules = compared.differences.renamed.iter().flat_map(|it| &it.rules);
        if rules.any(|&rule| self.rule_indices[rule] != Some(rule)) {
            let renamed = &mut Arc::make_mut(&mut compared).differences.renamed;
            for rule in renamed.iter_mut().flat_map(|it| &mut it.rules) {
                *rule = self.rule_indices[*rule]?;
            }
        }
        Some(compared)
    }
}
