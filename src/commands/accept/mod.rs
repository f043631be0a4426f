//! `accept`: records reasons for findings, as rows of the decisions file.

mod review;
mod session;
mod table;
mod tidy;
pub(super) mod waivers;

pub use review::{AnswerScope, Review};
pub use session::{AcceptSession, Accepted, RowShape};
pub use table::from_table;
pub use tidy::{keep_both, reword};

use crate::audit::ledger::refs;
use crate::audit::{Audit, Finding, Fit, RowEdits, Selection, Snapshot};
use crate::formats::config::edit;
use crate::formats::decisions::{Decisions, Reason, is_backlog, is_placeholder};
use crate::model::{Kind, Plan, Result, Status};
use crate::store::Workspace;

/// What `accept` is asked to do.
#[derive(Debug, Clone, Default)]
pub struct AcceptRequest {
    /// The findings to give a reason to.
    pub selection: Selection,
    /// The new reason for the selected findings. `None` if the command only restores old reasons (`--renew`) or removes
    /// unused rows (`--prune`).
    pub reason: Option<Reason>,
    /// Whether each new row covers one finding, a section or a file, or is a waiver.
    pub shape: RowShape,
    /// Whether to give findings back the reasons that they lost, for example when their text was edited.
    pub renew: bool,
    /// Whether to remove the rows and rename rules that no longer match anything.
    pub prune: bool,
}

/// Plans the edits to the decisions file and the config that `request` asks for.
///
/// # Errors
/// When an id or path in `request` matches no finding, the reason is empty or a placeholder such as `TODO`, or the
/// reason cites a file or line that does not exist.
pub fn run(workspace: &Workspace, request: &AcceptRequest) -> Result<(Accepted, Plan)> {
    let session = AcceptSession::open(workspace)?;
    let AcceptSession { snapshot, audit, .. } = &session;
    request.reason.iter().try_for_each(|reason| refs::check_reason(reason, snapshot))?;
    let request = &AcceptRequest {
        selection: request.selection.with_passages_expanded(audit)?,
        ..request.clone()
    };
    let mut edits = RowEdits::new(snapshot, audit);
    let selection = &request.selection;
    let (rules, findings): (Vec<_>, Vec<_>) =
        selection.of(audit)?.into_iter().partition(|it| it.kind == Kind::Rename);
    // A person must look at each conflict, so a bare `--renew` leaves a conflict's findings alone. They get their old
    // reasons back only if the user also gave ids, paths or `--backlog`.
    let is_renewed = |finding: &&Finding| {
        let has_reopened =
            finding.was.as_ref().is_some_and(|was| !is_placeholder(&was.reason.text));
        request.renew
            && finding.old_reason().is_some()
            && (has_reopened || selection.backlog || !selection.targets.is_empty())
    };
    let (renewed, given): (Vec<_>, Vec<_>) = findings.into_iter().partition(is_renewed);
    renewed.into_iter().for_each(|finding| edits.renew(finding));
    if let Some(reason) = &request.reason {
        give(&mut edits, &given, reason, request, (snapshot, audit))?;
    }
    if request.renew {
        let covered = audit.findings.iter().filter(|finding| selection.covers(finding));
        covered.for_each(|finding| edits.update(finding, Fit::Incomplete));
    }

    let rules = match (&request.reason, request.shape) {
        (Some(reason), RowShape::Exact) => {
            Vec::from_iter(rules.into_iter().map(|rule| (rule, reason)))
        }
        _ => Vec::new(),
    };
    let mut retired = Vec::new();
    if request.prune {
        edits.prune();
    } else if request.renew {
        retired = edits.retire_needless(|finding| selection.covers(finding))?;
    }
    let (mut accepted, mut texts) = session.after(edits, &rules)?;
    texts.decisions = Decisions::with_retired(&texts.decisions, "`accept --renew`", &retired);
    if request.prune {
        let dead =
            Vec::from_iter((0..audit.renames.len()).filter(|&rule| audit.renames[rule].is_dead));
        accepted
            .renames_removed
            .extend(dead.iter().map(|&rule| audit.renames[rule].rule.to_string()));
        texts.config = edit::without_renames(&texts.config, &dead)?;
    }
    if given.is_empty()
        && rules.is_empty()
        && request.reason.as_ref().is_some_and(|it| !is_backlog(&it.text))
    {
        let is_left = |it: &&Finding| it.status == Status::Backlog && selection.covers(it);
        accepted.left_in_backlog = audit.findings.iter().filter(is_left).count();
    }
    Ok((accepted, session.plan(&session.texts(), texts)))
}

/// Adds rows that give `reason` to `findings`. `request` says whether to write a row for each finding, for each section
/// or for each file, or to write waivers.
fn give<'a>(
    edits: &mut RowEdits<'a>,
    findings: &[&'a Finding],
    reason: &Reason,
    request: &AcceptRequest,
    (snapshot, audit): (&Snapshot, &Audit),
) -> Result<()> {
    if request.shape == RowShape::Waiver {
        return waivers::add(
            edits,
            findings,
            reason,
            &request.selection,
            (&snapshot.config.map, audit),
        );
    }
    for &finding in findings {
        if request.shape == RowShape::WholeFile && finding.kind.is_content() {
            edits.explain_file(finding, reason);
        } else if request.shape == RowShape::WholeSection && finding.kind.has_place() {
            edits.explain_section(finding, reason);
        } else if request.selection.names(finding) {
            edits.overrule(finding, reason.clone());
        } else {
            edits.explain(finding, reason);
        }
    }
    Ok(())
}
