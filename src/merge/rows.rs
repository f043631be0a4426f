//! The decisions file after a sync.

use super::change::{Change, State};
use super::files::Audited;
use super::left::Left;
use crate::audit::ledger::subject;
use crate::audit::{Audit, Finding, Reopened, RowEdits};
use crate::formats::decisions::{Reason, Row, Scope};
use crate::model::Kind;

/// Carries over the rows that still hold, and removes those that the sync settled. What was skipped
/// gets its reason. A conflict gets a row with none, which no waiver and no `allow` can outrank.
pub fn settle<'a>(
    before: &Audit,
    (next, after): Audited<'a>,
    changes: &'a [Change],
) -> RowEdits<'a> {
    let (mut edits, mut left) = (RowEdits::new(next, after), Left::new(after));
    let reason = |change: &Change| Reason {
        text: change.reason.clone().unwrap_or_default(),
        refs: change.refs.clone(),
    };
    for change in changes.iter().filter(|change| change.state == State::Conflict) {
        let (blank, findings) = (Reason::default().keeping(&reason(change)), left.by(change));
        if findings.is_empty() {
            let [_, upstream, port] = change.texts().map(str::to_owned);
            let scope = Scope::Finding { kind: Kind::Altered, upstream, port, place: None };
            edits.add(Row { line: 0, file: change.file.to_string(), scope, reason: blank.clone() });
        }
        findings.into_iter().for_each(|finding| edits.explain(finding, &blank));
    }
    for change in changes.iter().filter(|change| change.state == State::Skipped) {
        let is_whole =
            |was: &Reopened| was.kind == "file" && was.reason.text == reason(change).text;
        let is_new = |it: &&Finding| it.row.is_none() && !it.was.as_deref().is_some_and(is_whole);
        left.by(change)
            .into_iter()
            .filter(is_new)
            .for_each(|finding| edits.explain(finding, &reason(change)));
    }
    edits.follow(before, |finding, row| {
        row.key().is_none_or(|key| {
            finding.kind != Kind::FileChanged && subject(&key) == subject(&finding.key())
        })
    });
    edits
}
