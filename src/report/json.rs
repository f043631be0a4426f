//! Writes the JSON that `score --format json` prints. `evidence/parity.json` contains most of the same fields.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde::Serialize;

use super::score::view::{CAVEAT, View};
use crate::audit::{
    Audit, ExcludeUse, Fall, FileEntry, Finding, IgnoreRule, RenameUse, Since, Summary, WaiverUse,
};
use crate::formats::config::Gate;
use crate::model::{Id, Percent};

/// The version number in the `schema` field of the JSON output. Adding a field does not change it.
pub const SCHEMA: u32 = 1;

#[derive(Serialize)]
pub(super) struct Score<'a> {
    schema: u32,
    passed: bool,
    note: &'static str,
    summary: &'a Summary,
    gate: &'a Gate,
    files: &'a [FileEntry],
    findings: Vec<&'a Finding>,
    renames: &'a [RenameUse],
    waivers: &'a [WaiverUse],
    exclusions: &'a [ExcludeUse],
    ignore_rules: &'a BTreeSet<IgnoreRule>,
    /// The paths that git ignores. The published `parity.json` omits them, since they differ between checkouts.
    #[serde(skip_serializing_if = "Option::is_none")]
    ignored: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    since: Option<SinceJson<'a>>,
}

/// The object that `--since` adds to the JSON output. It says what has changed since an earlier commit.
#[derive(Serialize)]
pub(super) struct SinceJson<'a> {
    commit: &'a str,
    /// The percentage of upstream's sentences that the port carried at the `--since` commit.
    carried_percent: Option<Percent>,
    new: Vec<Id>,
    gone: usize,
    fallen: &'a [Fall],
    loosened: &'a [String],
    /// Why the port could not be scored at the `--since` commit, if it could not.
    note: Option<&'a str>,
}

impl<'a> SinceJson<'a> {
    pub(super) fn new(since: &'a Since, audit: &Audit) -> Self {
        Self {
            commit: &since.commit,
            carried_percent: since.summary.map(|summary| summary.sentences.percent()),
            new: audit
                .findings
                .iter()
                .map(|it| it.id)
                .filter(|id| since.new.contains(id))
                .collect(),
            gone: since.gone.len(),
            fallen: &since.fallen,
            loosened: &since.loosened,
            note: since.unknown_cause.as_deref(),
        }
    }
}

impl<'a> Score<'a> {
    pub(super) fn new(audit: &'a Audit, view: &View) -> Self {
        Self {
            schema: SCHEMA,
            passed: audit.passed(),
            note: CAVEAT,
            summary: &audit.summary,
            gate: &audit.gate,
            files: &audit.files,
            findings: audit.findings.iter().filter(|finding| view.shows(finding)).collect(),
            renames: &audit.renames,
            waivers: &audit.waivers,
            exclusions: &audit.exclusions,
            ignore_rules: &audit.ignored.rules,
            ignored: None,
            since: None,
        }
    }
}

/// Renders the whole audit as JSON.
pub fn render(audit: &Audit, since: Option<&Since>, view: &View) -> String {
    let since = since.map(|since| SinceJson::new(since, audit));
    to_string(&Score { ignored: Some(&audit.ignored.paths), since, ..Score::new(audit, view) })
}

impl Audit {
    /// Returns the whole audit as JSON, as `score --format json` prints it.
    pub fn to_json(&self) -> String {
        render(self, None, &View::default())
    }
}

/// Serializes `value` as indented JSON. Characters that a terminal or a CI runner would act on are escaped.
pub fn to_string(value: &impl Serialize) -> String {
    escape_controls(serde_json::to_string_pretty(value).expect("every key is a string") + "\n")
}

/// Serializes `value` as one line of JSON, with no line ending. Characters that a terminal or a CI runner would act on
/// are escaped.
pub fn to_line(value: &impl Serialize) -> String {
    escape_controls(serde_json::to_string(value).expect("every key is a string"))
}

/// Escapes the control characters that serde leaves as they are, and the `##[` that starts a CI command.
fn escape_controls(json: String) -> String {
    if json.is_ascii() && !json.contains('\u{7F}') && !json.contains("##[") {
        return json;
    }
    // In JSON these characters can occur only inside strings, so a `\u` escape keeps the value the same.
    let is_control = |c: char| matches!(c, '\u{7F}'..='\u{9F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    let mut safe = String::with_capacity(json.len());
    for part in json.split_inclusive(is_control) {
        match part.chars().next_back().filter(|&c| is_control(c)) {
            Some(c) => {
                _ = write!(safe, "{}\\u{:04x}", &part[..part.len() - c.len_utf8()], u32::from(c));
            }
            None => safe.push_str(part),
        }
    }
    if safe.contains("##[") { safe.replace("##[", "##\\u005b") } else { safe }
}
