//! Gives a key to each reason, rename, waiver and exclusion. The HTML page uses these keys in its URLs, as in
//! `#findings?rule=KEY`.
//!
//! A key is computed from the text of its reason or rule, so a shared link still works after the next report.

use foldhash::HashMap;
use serde::Serialize;

use super::shown::Shown;
use crate::audit::{FileEntry, Finding};
use crate::model::{Id, Ids, Status};
use crate::report::evidence::facts::Evidence;
use crate::report::score::reasons::reason_of;

#[derive(Serialize)]
pub struct Keys<'a> {
    reasons: Vec<KeyedReason<'a>>,
    /// The rules that the HTML page lists: the renames, then the waivers, then the config's `[[exclude]]` rules.
    pub rules: Vec<KeyedRule<'a>>,
    #[serde(skip)]
    by_reason: HashMap<(Status, &'a str), usize>,
    /// Maps the index of a waiver's row in the decisions file to that waiver's index in `rules`.
    #[serde(skip)]
    by_row: HashMap<usize, usize>,
    /// Maps each excluded path to the index in `rules` of the `[[exclude]]` rule that matches it.
    #[serde(skip)]
    by_path: HashMap<&'a str, usize>,
}

#[derive(Serialize)]
struct KeyedReason<'a> {
    key: Id,
    status: Status,
    text: Shown<'a>,
}

#[derive(Serialize)]
pub struct KeyedRule<'a> {
    pub key: Id,
    /// A short description of the rule, such as `old → new` for a rename, or the globs of an `[[exclude]]` rule.
    words: Shown<'a>,
    reason: Shown<'a>,
}

impl<'a> Keys<'a> {
    pub fn new(evidence: &Evidence<'a>) -> Self {
        let audit = evidence.audit;
        let mut ids = Ids::default();
        let mut reasons = Vec::new();
        let mut by_reason = HashMap::default();
        for (status, text) in audit.findings.iter().map(|it| (it.status, reason_of(it))) {
            by_reason.entry((status, text)).or_insert_with(|| {
                let key = ids.next(&[status.name(), text]);
                reasons.push(KeyedReason { key, status, text: Shown::new(text) });
                reasons.len() - 1
            });
        }
        let mut rules = Vec::new();
        let mut add = |content: &str, words: String, reason: &'a str| {
            let key = ids.next(&[content]);
            rules.push(KeyedRule { key, words: Shown::new(words), reason: Shown::new(reason) });
            rules.len() - 1
        };
        for (index, used) in audit.renames.iter().enumerate() {
            let words = evidence.example(index).map_or("a pattern".into(), |it| it.join(" → "));
            add(&used.rule.to_string(), words, &used.rule.reason);
        }
        let waivers = audit.waivers.iter();
        let by_row =
            waivers.map(|it| (it.row, add(&it.words, it.words.clone(), &it.reason.text))).collect();
        let mut by_path = HashMap::default();
        for used in &audit.exclusions {
            let rule = add(&used.globs(), used.globs(), &used.rule.reason);
            by_path.extend(used.paths.iter().map(|path| (&**path, rule)));
        }
        Self { reasons, rules, by_reason, by_row, by_path }
    }

    /// Returns the index in `self.reasons` of the reason of `finding`.
    pub fn reason(&self, finding: &Finding) -> usize {
        self.by_reason[&(finding.status, reason_of(finding))]
    }

    pub fn key_of_reason(&self, finding: &Finding) -> Id {
        self.reasons[self.reason(finding)].key
    }

    /// Returns the index in `self.rules` of the waiver that lets `finding` pass, if there is one.
    pub fn waiver(&self, finding: &Finding) -> Option<usize> {
        if finding.is_open() { None } else { self.by_row.get(&finding.row?).copied() }
    }

    /// Returns the index in `self.rules` of the `[[exclude]]` rule that matches `file`, if there is one.
    pub fn exclusion(&self, file: &FileEntry) -> Option<usize> {
        self.by_path.get(file.upstream.as_deref()?).copied()
    }
}
