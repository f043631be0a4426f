//! Updates the rows of the decisions file after a sync.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use foldhash::HashSet;

use super::findings::Findings;
use crate::audit::ledger::subject;
use crate::audit::{Audit, Finding, Reopened, RowEdits, Snapshot};
use crate::formats::decisions::{Key, Reason, Row, Scope};
use crate::merge::change::{Change, MergeDecision, State};
use crate::model::{Id, Kind};

/// The changes that a sync makes to the decisions file.
pub struct Settled<'a> {
    pub edits: RowEdits<'a>,
    /// The rows that are removed because no finding needs them any more.
    pub retired: Vec<Row>,
    /// The new differences that no conflict and no skipped change accounts for.
    pub unforeseen: Vec<&'a Finding>,
}

/// Works out how a sync edits the decisions file. Rows that still apply are kept, obsolete rows are removed, and rows
/// are added for the findings that skipped changes and conflicts leave.
///
/// The row for a skipped change has the reason for skipping. The row for a conflict has only the placeholder
/// `TODO: resolve ID`, so the gate fails even if a waiver covers the finding.
///
/// `reopened` has the ids of conflicts from earlier syncs that this sync merged again. Those that are still conflicts
/// appear in `changes` too.
pub fn settle<'a>(
    before: &Audit,
    reopened: &HashSet<Id>,
    (next, after): (&'a Snapshot, &'a Audit),
    changes: &mut [Change],
) -> Settled<'a> {
    let findings = Findings::new(after);
    let blended = changes.iter().filter(|change| change.is_merged_by_word);
    let blended: HashSet<_> = blended.flat_map(|it| findings.left_by(it)).map(|it| it.id).collect();
    let known =
        LazyCell::new(|| HashSet::from_iter(before.findings.iter().map(|it| subject(&it.key()))));
    let still_holds = |finding: &Finding, row: &Row| {
        // A row still applies if it is about the same difference. A row that explains a move also applies after
        // upstream rewords the moved text.
        let is_same = |key: Key<'_>| {
            subject(&key) == subject(&finding.key()) || [key.kind, finding.kind] == [Kind::Moved; 2]
        };
        blended.contains(&finding.id)
            || match &row.scope {
                Scope::Section { .. } => known.contains(&subject(&finding.key())),
                _ => row.key().is_none_or(is_same),
            }
    };
    let is_renewed = |it: &Finding| {
        it.was.as_ref().is_some_and(|was| {
            !it.is_in_conflict() && still_holds(it, &next.decisions.rows()[was.row])
        })
    };
    let opened = after.opened_since(before).filter(|it| it.kind.is_difference() && !is_renewed(it));
    let mut opened = Vec::from_iter(opened);
    let is_orphan =
        |it: &&Finding| it.is_in_conflict() && it.conflicts.iter().all(|id| reopened.contains(id));
    opened.retain(|it| !is_orphan(it));
    opened.extend(after.findings.iter().filter(is_orphan).filter(|it| it.kind.is_difference()));
    let (left, mut unforeseen) = findings.by_change(changes, opened);

    let mut edits = RowEdits::new(next, after);
    // Upstream may have undone the change that was in conflict. The port's difference then has its old reason again.
    for finding in unforeseen.extract_if(.., |it| is_orphan(&&**it) && it.old_reason().is_some()) {
        edits.renew(finding);
    }
    let mut waiting = BTreeMap::<Id, (&Finding, Vec<Id>, Reason)>::new();
    for (change, left) in changes.iter_mut().zip(&left).filter(|it| it.0.state == State::Conflict) {
        // With no finding left, the port already matches upstream, and there is nothing to decide.
        if left.is_empty() {
            change.set(MergeDecision::Taken);
        }
        for &finding in left {
            let (_, ids, _) =
                waiting.entry(finding.id).or_insert_with(|| (finding, Vec::new(), change.reason()));
            ids.push(change.id);
        }
    }
    for (finding, mut ids, reason) in waiting.into_values() {
        // The finding may also belong to conflicts from earlier syncs.
        ids.extend(finding.conflicts.iter().filter(|id| !reopened.contains(id)));
        edits.explain(finding, &Reason::of_conflicts(&ids).with_earlier(&reason));
    }
    for (change, left) in changes.iter().zip(&left).filter(|it| it.0.state == State::Skipped) {
        let is_whole =
            |was: &Reopened| was.kind == "file" && was.reason.text == change.reason().text;
        let lacks_reason = |it: &&&Finding| it.row.is_none() || is_orphan(it);
        for finding in
            left.iter().filter(lacks_reason).filter(|it| !it.was.as_deref().is_some_and(is_whole))
        {
            edits.explain(finding, &change.reason());
        }
    }
    let mut retired = Vec::from_iter(edits.follow(before, still_holds).into_iter().cloned());
    retired.extend(edits.retire_closed_conflicts());
    Settled { edits, retired, unforeseen }
}

/// Gives reasons to the `findings` that appear because a sync changed which sentences are paired. That can happen even
/// to sentences that the sync did not edit. Returns the findings that still have no reason.
///
/// A finding gets its own old reason if it had one. Otherwise it borrows a reason from the same file: from another
/// finding, or from a row that the sync removed (`retired`).
pub fn reuse_nearby_reasons<'a>(
    findings: &[&'a Finding],
    retired: &[Row],
    edits: &mut RowEdits<'a>,
) -> Vec<&'a Finding> {
    let mut left = Vec::new();
    for in_file in findings.chunk_by(|a, b| a.file == b.file) {
        let gone =
            retired.iter().find(|row| *row.file == *in_file[0].file && !row.reason.is_bare());
        let near =
            in_file.iter().find_map(|it| it.old_reason()).or(gone.map(|row| row.reason.clone()));
        for finding in in_file {
            match finding.old_reason().or(near.clone()) {
                Some(reason) => edits.explain(finding, &reason),
                None => left.push(*finding),
            }
        }
    }
    left
}
