//! The reasons for what an answer leaves different.

use foldhash::{HashMap, HashSet};

use super::request::{Answer, ResolveRequest};
use super::waiting::Waiting;
use crate::audit::{Audit, EditedRows, Finding, RowEdits, Snapshot};
use crate::formats::decisions::{Clause, Place, Reason, Row};
use crate::model::{Error, Id, Result};

/// The decisions file once the conflicts in `settled` have their answer.
pub fn rows(
    open: &Waiting,
    (next, after): (&Snapshot, &Audit),
    settled: &HashSet<Id>,
    request: &ResolveRequest<'_>,
) -> Result<EditedRows> {
    let (before, mut edits) = (&open.audit, RowEdits::new(next, after));
    let is_settled = |finding: &&Finding| finding.conflicts().any(|id| settled.contains(&id));
    let old_reason = before.findings.iter().filter(is_settled).find_map(Finding::old_reason);
    let still_open: HashSet<_> =
        open.conflicts.iter().map(|it| it.id).filter(|id| !settled.contains(id)).collect();
    let known: HashMap<_, _> =
        before.findings.iter().map(|it| (it.id, it.place.as_ref())).collect();
    let new = after.opened_since(before).filter(|it| it.kind.is_difference() && !is_settled(it));
    for finding in after.findings.iter().filter(is_settled).chain(new) {
        let waiting = Vec::from_iter(finding.conflicts().filter(|id| still_open.contains(id)));
        let (given, own) = (request.reason.cloned(), finding.old_reason());
        // A row nearby that the answer has disturbed keeps its reason.
        let reason =
            if is_settled(&finding) { given.or(own) } else { own.or(given) }.or(old_reason.clone());
        // Upstream's own text needs no reason. If it has made a new difference, someone must look.
        let is_set_alike = |place: &Option<&Place>| {
            place.and_then(|it| it.get(Clause::As))
                == finding.place.as_ref().and_then(|it| it.get(Clause::As))
        };
        let is_unforeseen = request.answer == Answer::Upstream
            && !finding.kind.is_about_file()
            && !known.get(&finding.id).is_some_and(is_set_alike);
        let reason = match reason {
            reason if !waiting.is_empty() => {
                Reason::of_conflicts(&waiting).keeping(&reason.unwrap_or_default())
            }
            Some(reason) if !is_unforeseen => reason,
            _ if request.answer == Answer::Upstream => Reason::default(),
            _ => {
                return Err(Error::in_file(
                    &finding.file,
                    "would still differ from upstream; say why with --reason",
                ));
            }
        };
        edits.explain(finding, &reason);
    }
    let retired = edits.follow(before, |_, _| false).into_iter().cloned();
    let in_use: HashSet<_> = after.findings.iter().flat_map(Finding::rows).collect();
    let rows = next.decisions.rows().iter().enumerate();
    let unused = rows
        .filter(|(index, row)| !in_use.contains(index) && row.reason.conflicts().next().is_some());
    let waited =
        unused.filter_map(|(_, row)| Some(Row { reason: row.reason.restored()?, ..row.clone() }));
    let retired = Vec::from_iter(retired.chain(waited));
    Ok(edits.finish()?.retiring(&Vec::from_iter(&retired), "`resolve`"))
}
