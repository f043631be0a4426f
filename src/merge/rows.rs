//! The decisions file after a sync.

use foldhash::{HashMap, HashSet};

use super::change::{Change, ChangeKind, State};
use super::files::Audited;
use super::left::Left;
use crate::audit::{Audit, Finding, RowEdits, Snapshot};
use crate::formats::decisions::{Reason, Row, Scope};
use crate::model::Kind;

/// Carries over the rows that still hold, and removes those that the sync settled. What was skipped
/// gets its reason. A conflict gets a row with none, which no waiver and no `allow` can outrank.
pub fn settle<'a>(before: &Audit, (next, after): Audited<'a>, changes: &[Change]) -> RowEdits<'a> {
    let mut edits = RowEdits::new(next, after);
    let mut left = Left::new(after);

    let mut answered = HashSet::default();
    for change in changes.iter().filter(|change| change.state == State::Conflict) {
        let blank = Reason::withdrawn(change.reason.as_deref(), change.refs.as_deref());
        let findings = left.by(change);
        if findings.is_empty() {
            let [_, upstream, port] = change.texts().map(str::to_owned);
            let scope = Scope::Finding { kind: Kind::Altered, upstream, port };
            edits.add(Row { line: 0, file: change.file.to_string(), scope, reason: blank.clone() });
        }
        findings
            .into_iter()
            .filter(|finding| answered.insert(finding.id))
            .for_each(|finding| edits.explain(finding, &blank));
    }
    let destinations: Vec<_> = changes
        .iter()
        .filter(|change| change.kind == ChangeKind::FileRenamed && change.state == State::Ready)
        .filter_map(|change| {
            Some((&*change.file, next.config.map.destination(&change.new.as_ref()?.path)?))
        })
        .collect();
    let renamed: HashMap<_, _> = destinations.iter().map(|(from, to)| (*from, &**to)).collect();
    let whole_files: HashMap<_, _> = whole_file_rows(before, next)
        .map(|row| (renamed.get(&*row.file).copied().unwrap_or(&row.file), &row.reason))
        .collect();
    for change in changes.iter().filter(|change| change.state == State::Skipped) {
        let reason =
            Reason { text: change.reason.clone().unwrap_or_default(), refs: change.refs.clone() };
        let is_new = |finding: &&Finding| {
            finding.row.is_none()
                && whole_file(&whole_files, finding).is_none_or(|own| own.text != reason.text)
        };
        let findings = left.by(change).into_iter().filter(is_new);
        findings
            .filter(|finding| answered.insert(finding.id))
            .for_each(|finding| edits.explain(finding, &reason));
    }
    edits.carry_over(before, after, &answered, &renamed);
    for finding in after.findings.iter().filter(|finding| !answered.contains(&finding.id)) {
        let has_own_row =
            finding.row.is_some_and(|row| !matches!(edits.row(row).scope, Scope::Waiver(_)));
        if let Some(reason) = whole_file(&whole_files, finding).filter(|_| !has_own_row) {
            edits.cover_file(&finding.file, reason);
        }
    }
    edits
}

/// The whole-file rows that held.
fn whole_file_rows<'a>(before: &'a Audit, snapshot: &'a Snapshot) -> impl Iterator<Item = &'a Row> {
    let held = before
        .findings
        .iter()
        .filter(|finding| !finding.is_open())
        .filter_map(|finding| finding.row);
    held.map(|row| &snapshot.decisions.rows()[row])
        .filter(|row| matches!(row.scope, Scope::WholeFile { .. }))
}

fn whole_file<'a>(reasons: &HashMap<&str, &'a Reason>, finding: &Finding) -> Option<&'a Reason> {
    reasons.get(&*finding.file).copied().filter(|_| finding.kind.is_content())
}
