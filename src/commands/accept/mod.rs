//! `accept`: records reasons.

mod waivers;

use foldhash::HashSet;

use self::waivers::waivers;
use crate::audit::ledger::refs;
use crate::audit::{Audit, Finding, RowEdits, Selection};
use crate::formats::config::edit;
use crate::formats::decisions::{Reason, Row};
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
#[derive(Debug)]
pub struct Accepted {
    /// The path of the decisions file.
    pub path: String,
    /// How many rows they add.
    pub added: usize,
    /// How many rows they remove.
    pub removed: usize,
    /// The dead renames that they remove.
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
    let audit = Audit::new(snapshot)?;
    let mut edits = RowEdits::new(snapshot, &audit);
    // A conflict is work that somebody must see, so it is renewed only when it is named.
    let has_old_reason = |finding: &&Finding| {
        finding.old_reason().is_some()
            && (finding.was.is_some() || !request.selection.targets.is_empty())
    };
    let (renewed, mut given): (Vec<_>, Vec<_>) = request
        .selection
        .of(&audit)?
        .into_iter()
        .partition(|finding| request.renew && has_old_reason(finding));
    renewed.iter().for_each(|finding| edits.renew(finding));
    match &request.reason {
        Some(reason) => give(&mut edits, &given, reason, request, &audit)?,
        None => given.clear(),
    }
    // A reopened whole-file row goes with the last of its findings.
    let done: HashSet<_> = renewed.iter().chain(&given).map(|finding| finding.id).collect();
    let reopened = || {
        audit.findings.iter().filter_map(|finding| Some((finding.was.as_ref()?.row, finding.id)))
    };
    let waiting: HashSet<_> =
        reopened().filter(|(_, id)| !done.contains(id)).map(|(row, _)| row).collect();
    reopened().filter(|(row, _)| !waiting.contains(row)).for_each(|(row, _)| edits.remove(row));

    let (mut plan, mut renames_removed) = (Plan::default(), Vec::new());
    if request.prune {
        let stale = audit.findings.iter().filter(|finding| finding.kind == Kind::Stale);
        stale.filter_map(|finding| finding.row).for_each(|row| edits.remove(row));
        let dead: Vec<_> =
            (0..audit.renames.len()).filter(|&rule| audit.renames[rule].is_dead).collect();
        renames_removed.extend(dead.iter().map(|&rule| audit.renames[rule].rule.to_string()));
        if !dead.is_empty() {
            let config = &snapshot.config.text;
            plan.update(CONFIG, Some(config), edit::without_renames(config, &dead)?);
        }
    }
    let (added, removed) = edits.counts();
    edits.add_to(&mut plan)?;
    let path = snapshot.config.decisions.clone();
    Ok((Accepted { path, added, removed, renames_removed }, plan))
}

fn give(
    edits: &mut RowEdits<'_>,
    findings: &[&Finding],
    reason: &Reason,
    request: &AcceptRequest,
    audit: &Audit,
) -> Result<()> {
    for finding in findings {
        match request.shape {
            RowShape::WholeFile if finding.kind.is_content() => {
                edits.explain_file(finding, reason);
            }
            RowShape::Exact | RowShape::WholeFile => edits.explain(finding, reason),
            // Waivers go by the targets, not by the findings.
            RowShape::Waiver => {}
        }
    }
    if request.shape == RowShape::Waiver {
        let written = |row: &Row| {
            audit
                .waivers
                .iter()
                .any(|w| w.file == row.file && [&w.kind, &w.upstream, &w.port] == row.cells())
        };
        waivers(&request.selection, audit, reason)?
            .into_iter()
            .filter(|row| !written(row))
            .for_each(|row| edits.add(row));
    }
    Ok(())
}
