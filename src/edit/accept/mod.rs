//! `accept`: records reasons.

mod selection;
mod waivers;

use foldhash::HashSet;

pub use selection::{Selection, Target};

use super::rows::RowEdits;
use super::toml_text;
use crate::align::FilePair;
use crate::audit::{Finding, Kind, refs};
use crate::config::CONFIG;
use crate::decisions::{Reason, Row, is_placeholder};
use crate::plan::Plan;
use crate::{Audit, Error, Result, Snapshot};
use waivers::waivers;

/// The shape of the rows to write.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Shape {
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
pub struct Request {
    /// Which findings.
    pub selection: Selection,
    /// Their reason, if they are to get a new one.
    pub reason: Option<Reason>,
    /// The shape of the new rows.
    pub shape: Shape,
    /// Give reopened findings their old reasons.
    pub renew: bool,
    /// Remove stale rows and dead renames.
    pub prune: bool,
}

/// What `accept` will do.
#[derive(Debug)]
pub struct Accepted {
    /// The edits.
    pub plan: Plan,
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
pub fn plan(snapshot: &Snapshot, request: &Request) -> Result<Accepted> {
    if let Some(reason) = &request.reason {
        check_reason(reason, snapshot)?;
    }
    let files = snapshot.align();
    let audit = Audit::of_aligned(snapshot, &files)?;
    let mut edits = RowEdits::new(snapshot);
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
    renewed.iter().for_each(|finding| edits.renew(finding, &files));
    match &request.reason {
        Some(reason) => give(&mut edits, &given, reason, request, (&audit, &files))?,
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
        if let Some(config) = snapshot.config_text.as_deref().filter(|_| !dead.is_empty()) {
            plan.update(CONFIG, Some(config), toml_text::without_renames(config, &dead)?);
        }
    }
    let (added, removed) = edits.counts();
    edits.add_to(&mut plan);
    Ok(Accepted { plan, added, removed, renames_removed })
}

/// Whether a row with this reason would count.
///
/// # Errors
/// When it is a placeholder, or has a ref that does not resolve.
pub fn check_reason(reason: &Reason, snapshot: &Snapshot) -> Result<()> {
    if is_placeholder(&reason.text) {
        return Err(Error::new(
            "the reason must say why; for what nobody has reviewed yet, give `backlog`",
        ));
    }
    let checked = refs::Checker::new(&snapshot.listing).check(reason);
    checked.map_err(|cause| Error::new(format_args!("the row would not count: {cause}")))
}

fn give(
    edits: &mut RowEdits<'_>,
    findings: &[&Finding],
    reason: &Reason,
    request: &Request,
    (audit, files): (&Audit, &[FilePair<'_>]),
) -> Result<()> {
    for finding in findings {
        match request.shape {
            Shape::WholeFile if finding.kind.is_content() => {
                edits.explain_file(finding, files, reason);
            }
            Shape::Exact | Shape::WholeFile => edits.explain(finding, reason),
            // Waivers go by the targets, not by the findings.
            Shape::Waiver => {}
        }
    }
    if request.shape == Shape::Waiver {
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
