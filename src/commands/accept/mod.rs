//! `accept`: records reasons.

mod waivers;

use crate::audit::ledger::refs;
use crate::audit::{
    Audit, Detail, EditedRows, Finding, Fit, RenameUse, RowEdits, Selection, Snapshot,
};
use crate::formats::config::edit;
use crate::formats::decisions::{Reason, is_placeholder};
use crate::formats::paths::CONFIG;
use crate::model::{Kind, Plan, Result};
use crate::store::Workspace;

/// The shape of the rows to write.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RowShape {
    /// One row for each finding.
    #[default]
    Exact,
    /// One row for each file, as it stands.
    WholeFile,
    /// A row that also covers what differs later.
    Waiver,
}

/// What `accept` is asked to do.
#[derive(Debug, Clone, Default)]
pub struct AcceptRequest {
    /// Which findings.
    pub selection: Selection,
    /// Their reason, if they are to get a new one.
    pub reason: Option<Reason>,
    /// The shape of the new rows.
    pub shape: RowShape,
    /// Give reopened findings their old reasons.
    pub renew: bool,
    /// Remove stale rows and dead renames.
    pub prune: bool,
}

/// What `accept` will do.
#[derive(Debug, Default)]
pub struct Accepted {
    /// The path of the decisions file.
    pub path: String,
    pub rows: EditedRows,
    /// How many renames get the reason.
    pub renames_explained: usize,
    /// The dead renames that are removed.
    pub renames_removed: Vec<String>,
}

/// Plans the rows that `request` asks for.
///
/// # Errors
/// When a target names nothing, the reason says nothing, or a ref does not resolve.
pub fn run(workspace: &Workspace, request: &AcceptRequest) -> Result<(Accepted, Plan)> {
    let snapshot = &workspace.load()?;
    if let Some(reason) = &request.reason {
        refs::check_reason(reason, snapshot)?;
    }
    let audit = Audit::with(snapshot, Detail::Places)?;
    let (mut edits, selection) = (RowEdits::new(snapshot, &audit), &request.selection);
    let (rules, findings): (Vec<_>, Vec<_>) =
        selection.of(&audit)?.into_iter().partition(|it| it.kind == Kind::Rename);
    // A conflict is work that somebody must see, so it is renewed only when it is asked for.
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
        give(&mut edits, &given, reason, request, (snapshot, &audit))?;
    }
    if request.renew {
        let covered = audit.findings.iter().filter(|finding| selection.covers(finding));
        covered.for_each(|finding| edits.update(finding, Fit::Incomplete));
    }

    let (mut config, mut accepted) = (snapshot.config.text.clone(), Accepted::default());
    let renames = |wanted: &dyn Fn(&RenameUse) -> bool| {
        Vec::from_iter((0..audit.renames.len()).filter(|&rule| wanted(&audit.renames[rule])))
    };
    if let (Some(reason), RowShape::Exact, false) =
        (&request.reason, request.shape, rules.is_empty())
    {
        let named =
            renames(&|used| rules.iter().any(|rule| rule.texts()[1] == used.rule.to_string()));
        config = edit::with_rename_reasons(&config, &named, &reason.text)?;
        accepted.renames_explained = named.len();
    }
    if request.prune {
        let stale = audit.findings.iter().filter(|finding| finding.kind == Kind::Stale);
        stale.filter_map(|finding| finding.row).for_each(|row| edits.remove(row));
        let dead = renames(&|used| used.is_dead);
        accepted
            .renames_removed
            .extend(dead.iter().map(|&rule| audit.renames[rule].rule.to_string()));
        config = edit::without_renames(&config, &dead)?;
    }
    let (mut plan, mut rows) = (Plan::default(), edits.finish()?);
    plan.update(CONFIG, Some(&snapshot.config.text), config);
    let conflicts = workspace.conflicts()?;
    conflicts.replace(rows.still_naming(snapshot, conflicts.all.iter().cloned()), &mut plan);
    rows.add_to(&mut plan, snapshot);
    Ok((Accepted { path: snapshot.config.decisions.clone(), rows, ..accepted }, plan))
}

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
        } else if request.selection.names(finding) {
            edits.overrule(finding, reason.clone());
        } else {
            edits.explain(finding, reason);
        }
    }
    Ok(())
}
