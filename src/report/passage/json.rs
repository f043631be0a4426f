//! Prints a passage as JSON. Most empty fields are left out, because AI agents read this output and pay for its length.

use serde::Serialize;

use super::reading::{Line, Reading, Sign};
use super::wording::notes;
use crate::audit::{Location, Reopened};
use crate::model::{Flag, Id, Kind, Status};

#[derive(Serialize)]
struct PassageJson<'a> {
    id: String,
    file: &'a str,
    line: usize,
    upstream_file: Option<&'a str>,
    section: &'a str,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<&'a str>,
    findings: Vec<FindingJson<'a>>,
}

/// One finding. Its paths and its reason are left out where they equal those of its passage.
#[derive(Serialize)]
struct FindingJson<'a> {
    id: Id,
    kind: Kind,
    status: Status,
    flags: &'a [Flag],
    upstream: Option<SideJson<'a>>,
    port: Option<SideJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    refs: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    was: Option<&'a Reopened>,
}

/// The location and text of a finding, either in upstream or in the port.
#[derive(Serialize)]
struct SideJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<&'a str>,
    line: usize,
    text: &'a str,
}

impl<'a> SideJson<'a> {
    fn new(side: Option<&'a Location>, of_passage: Option<&str>) -> Option<Self> {
        side.map(|Location { path, line, text, .. }| Self {
            path: if_different(Some(path), of_passage),
            line: *line,
            text,
        })
    }
}

/// Returns `value`, or `None` if it would only repeat the passage's value.
fn if_different<'a>(value: Option<&'a str>, of_passage: Option<&str>) -> Option<&'a str> {
    if value == of_passage { None } else { value }
}

/// Formats a passage as one line of JSON.
pub fn json(reading: &Reading<'_>) -> String {
    let Reading { passage, lines, .. } = reading;
    let is_context = |line: &&Line<'_>| line.sign == Sign::Same;
    let joined = |lines: &[Line<'_>]| {
        (!lines.is_empty()).then(|| Vec::from_iter(lines.iter().map(|line| &*line.text)).join("\n"))
    };
    let before = lines.iter().take_while(is_context).count();
    let after = lines.iter().rev().take_while(is_context).count();
    let file = &*passage.first().file;
    let reason = passage.first().reason.as_deref();
    let upstream_file = passage.findings.iter().find_map(|it| Some(&*it.upstream.as_ref()?.path));
    let findings = passage.findings.iter().map(|finding| FindingJson {
        id: finding.id,
        kind: finding.kind,
        status: finding.status,
        flags: &finding.flags,
        upstream: SideJson::new(finding.upstream.as_deref(), upstream_file),
        port: SideJson::new(finding.port.as_deref(), Some(file)),
        note: Some(notes(finding).join("; ")).filter(|note| !note.is_empty()),
        reason: if_different(finding.reason.as_deref(), reason),
        refs: finding.refs.as_deref(),
        was: finding.was.as_deref(),
    });
    crate::report::json::to_line(&PassageJson {
        id: passage.id().to_string(),
        file,
        upstream_file,
        reason,
        line: passage.line(),
        section: &reading.section,
        status: passage.first().status,
        before: joined(&lines[..before]),
        after: joined(&lines[lines.len() - after..]),
        diff: reading.diff.as_deref(),
        findings: findings.collect(),
    })
}
