//! `accept --waive`: builds waivers, the rows that also let future differences pass.

use crate::audit::{Audit, Finding, RowEdits, Selection, Target};
use crate::formats::config::Maps;
use crate::formats::decisions::{Reason, Row, Scope, Waiver};
use crate::model::path::{self, Glob};
use crate::model::{Error, Kind, Result};

/// Adds waivers with `reason` for the selected findings. Every path or id that the user gave is combined with every
/// kind that the user gave. A combination gets a waiver only if it matches a finding.
///
/// If the user gave no path, id or kind, each file with findings gets its own waiver. A single waiver for everything
/// would switch the gate off.
pub fn add<'a>(
    edits: &mut RowEdits<'a>,
    findings: &[&'a Finding],
    reason: &Reason,
    selection: &Selection,
    (maps, audit): (&Maps, &Audit),
) -> Result<()> {
    if selection.targets.is_empty() && selection.kinds.is_empty() {
        for own in findings.chunk_by(|a, b| a.file == b.file) {
            let scope = Scope::Waiver(Box::new(Waiver {
                glob: None,
                kind: None,
                upstream: None,
                port: None,
            }));
            let row = Row { line: 0, file: own[0].file.to_string(), scope, reason: reason.clone() };
            add_new(edits, vec![row], own, reason, audit);
        }
        return Ok(());
    }
    let everywhere = ["**".parse().map_err(Error::new)?];
    let targets = if selection.targets.is_empty() { &everywhere[..] } else { &selection.targets };
    let kinds =
        selection.kinds.iter().copied().map(Some).chain(selection.kinds.is_empty().then_some(None));
    let mut rows = Vec::<Row>::new();
    for (target, kind) in
        targets.iter().flat_map(|target| kinds.clone().map(move |kind| (target, kind)))
    {
        if target.lines.is_some() {
            return Err(Error::new(format_args!(
                "{target}: a waiver holds no line numbers; give the path or an id"
            )));
        }
        let is_selected = |finding: &&Finding| {
            finding.kind.is_explicable()
                && target.names_finding(finding)
                && kind.is_none_or(|kind| kind.row_kind() == finding.kind.row_kind())
        };
        let first = rows.len();
        for finding in audit.findings.iter().filter(is_selected) {
            if !rows[first..].iter().any(|row| covers(row, finding)) {
                rows.push(waiver(target, kind, finding, maps, reason)?);
            }
        }
    }
    add_new(edits, rows, findings, reason, audit);
    Ok(())
}

/// Adds the waivers in `rows` that the decisions file does not have yet. If a new waiver covers one of `findings`, that
/// finding's own rows are removed, because they would take precedence over the waiver.
fn add_new<'a>(
    edits: &mut RowEdits<'a>,
    rows: Vec<Row>,
    findings: &[&'a Finding],
    reason: &Reason,
    audit: &Audit,
) {
    let same = |a: &Row, b: &Row| (&a.file, a.cells()) == (&b.file, b.cells());
    let is_written = |row: &Row| {
        audit
            .waivers
            .iter()
            .any(|it| it.file == row.file && [&it.kind, &it.upstream, &it.port] == row.cells())
    };
    let mut new = Vec::<Row>::new();
    for row in rows {
        if !is_written(&row) && !new.iter().any(|other| same(other, &row)) {
            new.push(row);
        }
    }
    for &finding in findings {
        match new.iter_mut().find(|row| covers(row, finding)) {
            Some(row) => row.reason = edits.release(finding, &row.reason),
            // An existing waiver covers the finding. Only a new waiver takes over the reasons in the finding's own
            // rows. So that no reason is lost, remove those rows only if they just say `backlog` or `TODO`.
            None if finding.rows().all(|row| edits.row(row).reason.is_bare()) => {
                _ = edits.release(finding, reason);
            }
            None => {}
        }
    }
    new.into_iter().for_each(|row| edits.add(row));
}

fn covers(row: &Row, finding: &Finding) -> bool {
    matches!(&row.scope, Scope::Waiver(waiver) if waiver.fits(&row.file, finding.key()))
}

/// Builds a waiver that covers `finding`. `target` is what the user typed to select it: a path, a glob or an id.
///
/// If `target` is the id of an added, dropped or edited sentence, the waiver covers that same difference in every file.
fn waiver(
    target: &Target,
    kind: Option<Kind>,
    finding: &Finding,
    maps: &Maps,
    reason: &Reason,
) -> Result<Row> {
    let given = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let own = finding.file.to_string();
    let (file, kind, [upstream, port]) = if target.id != Some(finding.id) {
        // Rows use the port's paths. If the user typed an upstream path, convert it to the corresponding port path.
        let typed = target.path.to_string();
        let named = if target.path.matches(&own) { Some(typed) } else { maps.destination(&typed) };
        let file = match named
            .filter(|named| named.parse().is_ok_and(|glob: Glob| glob.matches(&own)))
        {
            Some(named) if named == own || Glob::is_pattern(&named) || Glob::has_choice(&named) => {
                named
            }
            Some(folder) => path::join(&folder, "**"),
            None => own,
        };
        (file, kind, [None, None])
    } else if finding.kind.is_wording() {
        ("**".to_owned(), Some(finding.kind), finding.texts().map(given))
    } else if finding.kind.is_about_file() {
        (own, Some(finding.kind), [None, None])
    } else {
        (own, Some(finding.kind), finding.cells().map(given))
    };
    let glob = (file != *finding.file).then(|| file.parse()).transpose().map_err(Error::new)?;
    let scope = Scope::Waiver(Box::new(Waiver { glob, kind, upstream, port }));
    Ok(Row { line: 0, file, scope, reason: reason.clone() })
}
