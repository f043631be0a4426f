//! Keeps the `evidence/sync-*.md` reports up to date as their conflicts are closed.

use std::collections::BTreeMap;

use crate::audit::{Audit, EditedRows, Failure, Finding, Snapshot};
use crate::formats::conflicts::Conflict;
use crate::merge::Gate;
use crate::model::{Plan, Result};
use crate::report::evidence::is_sync_audit;
use crate::report::sync::answers::{Closing, with_answers, with_gate};
use crate::store::Workspace;

/// The text of each `evidence/sync-*.md` report that a stored conflict refers to, keyed by the report's path.
#[derive(Debug, Clone, Default)]
pub struct SavedAudits(BTreeMap<String, String>);

impl SavedAudits {
    pub fn of(conflicts: &[Conflict], workspace: &Workspace) -> Result<Self> {
        let mut all = BTreeMap::new();
        for path in
            conflicts.iter().filter_map(|it| it.audit.as_ref()).filter(|it| is_sync_audit(it))
        {
            if !all.contains_key(path) {
                all.extend(workspace.text(path)?.map(|text| (path.clone(), text)));
            }
        }
        Ok(Self(all))
    }

    /// Returns a copy of the sync reports, with a note on how each conflict in `closed` was closed. Each report also
    /// has a line that says whether the gate passes, and that line is updated from `gate`.
    ///
    /// If `gate` is `None`, the reports say that the gate was not run.
    pub fn with_closed<'a>(
        &self,
        closed: impl Iterator<Item = (&'a Conflict, Closing<'a>)>,
        gate: Option<Gate>,
    ) -> Self {
        let mut by_path = BTreeMap::<_, Vec<_>>::new();
        for (conflict, closing) in closed {
            by_path.entry(&conflict.audit).or_default().push((conflict.id, closing));
        }
        let mut all = self.0.clone();
        for (path, closed) in by_path {
            let Some(text) = path.as_ref().and_then(|path| all.get_mut(path)) else { continue };
            *text = with_answers(text, &closed);
            // A report's line about the gate describes the sync that wrote the report. So leave that line as it is if
            // the conflicts were all closed by a later sync.
            if !closed.iter().all(|(_, closing)| matches!(closing, Closing::LaterSync)) {
                *text = with_gate(text, gate);
            }
        }
        Self(all)
    }

    /// Adds writes to `plan` that replace the text of these sync reports with their text in `next`.
    pub fn replace(&self, next: Self, plan: &mut Plan) {
        for (path, text) in next.0 {
            plan.update(&*path, self.0.get(&path).map(String::as_str), text);
        }
    }
}

/// Predicts whether the gate will pass for `snapshot`, once the edited `rows` are written to the decisions file.
///
/// `audit` holds the findings of `snapshot` before the rows were edited. Findings for which `will_be_gone` returns true
/// are not counted.
pub fn gate(
    snapshot: &Snapshot,
    audit: &Audit,
    rows: &EditedRows,
    will_be_gone: impl Fn(&Finding) -> bool,
) -> Result<Gate> {
    let again = rows
        .text
        .clone()
        .map(|text| audit.after(&snapshot.clone().with_decisions(text)?))
        .transpose()?;
    let audit = again.as_ref().unwrap_or(audit);
    let unexplained = audit.findings.iter().filter(|it| it.is_open() && !will_be_gone(it)).count();
    let is_otherwise_green =
        audit.failures().iter().all(|it| matches!(it, Failure::Unexplained(_)));
    Ok(Gate { unexplained, is_green: unexplained == 0 && is_otherwise_green })
}
