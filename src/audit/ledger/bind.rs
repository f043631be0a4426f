//! Matches each finding to the most specific row that covers it. That row sets the finding's status.

use std::cell::LazyCell;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::file_binding::{BindContext, BoundRows, FileBinding};
use super::refs::Checker;
use super::waivers::Waivers;
use super::{holding, renamed_files, reopening, resplit, sections};
use crate::audit::findings::finding::{Finding, Fit, Location, Reopened, SectionRow};
use crate::formats::decisions::{Reason, Row, Scope, is_backlog, is_placeholder};
use crate::model::{Error, Kind, Mode, Result, Status};

/// Matches `findings`, which must be sorted by file, to their rows, and sets the status of each. Returns a `stale`
/// finding for each row that matches nothing.
pub fn bind(findings: &mut [Finding], context: BindContext<'_>) -> Result<Vec<Finding>> {
    let rows = context.rows();
    let snapshot = context.snapshot;
    if rows.is_empty() && snapshot.config.gate.allow.is_empty() {
        return Ok(Vec::new());
    }
    let mut by_file = HashMap::<_, Vec<_>>::default();
    rows.iter()
        .enumerate()
        .for_each(|(index, row)| by_file.entry(&*row.file).or_default().push(index));
    let waivers = Waivers::new(rows);
    let of_file = |findings: &mut [Finding]| {
        let own = by_file.get(&*findings[0].file).map_or(&[][..], Vec::as_slice);
        bind_file(findings, own, &waivers, context)
    };
    let mut used = vec![false; rows.len()];
    let files = findings.par_chunk_by_mut(|a, b| a.file == b.file).map(of_file);
    Error::gather(files.collect::<Vec<_>>())?
        .into_iter()
        .flatten()
        .for_each(|row| used[row] = true);
    follow_renames(findings, &by_file, &mut used, context)?;
    follow_sentences(findings, &mut used, context);

    let mut refs = Checker::new(snapshot);
    for finding in findings.iter_mut().filter(|finding| finding.kind.is_explicable()) {
        set_status(finding, context, &mut refs);
        finding.conflicts = finding.rows().flat_map(|row| rows[row].reason.conflicts()).collect();
    }
    // Where files have no executable bit, as on Windows, a `file-mode` row cannot be checked. So such a row is not
    // reported as stale.
    let has_modes =
        snapshot.port.iter().any(|file| file.mode().and_then(Mode::executable).is_some());
    let is_stale = |&(index, row): &(usize, &Row)| {
        // The row of a conflict matches nothing once the user has fixed the text by hand. That is no failure.
        !used[index]
            && !row.reason.is_in_conflict()
            && (has_modes || row.cells()[0] != Kind::FileMode.name())
    };
    let path: Arc<str> = snapshot.config.decisions.as_str().into();
    let in_use = LazyCell::new(|| {
        let rows = rows.iter().zip(&used).filter(|(_, is_used)| **is_used);
        HashMap::from_iter(rows.filter_map(|(row, _)| Some((row.key()?, row.line))))
    });
    let finding = |(index, row): (usize, &Row)| {
        let duplicate = row.key().and_then(|key| in_use.get(&key).copied());
        Finding { row: Some(index), ..stale(&path, row, duplicate) }
    };
    Ok(rows.iter().enumerate().filter(is_stale).map(finding).collect())
}

/// Matches the `findings` of one file to that file's rows and to the `waivers`. `own` holds the indices of the file's
/// rows. Returns the indices of the rows that matched.
fn bind_file(
    findings: &mut [Finding],
    own: &[usize],
    waivers: &Waivers<'_>,
    context: BindContext<'_>,
) -> Result<Vec<usize>> {
    let mut binding = FileBinding::new(context, findings, own);
    if !binding.unbound_rows.is_empty() {
        holding::by_key(&mut binding);
    }
    if !binding.unbound_rows.is_empty() {
        holding::by_subject(&mut binding)?;
        resplit::bind_rows(&mut binding);
    }
    let mut whole_file = None;
    let mut outdated = None;
    let mut used = Vec::new();
    let section_rows = sections::bind_rows(findings, own, &mut binding.bound_rows, context)?;
    used.extend(section_rows.iter().flatten().map(|it| it.row));
    for &index in own.iter().rev() {
        if let Row { file, scope: Scope::WholeFile { upstream, port }, .. } = &context.rows()[index]
        {
            match holding::digests_fit([upstream, port], context, file)? {
                None => outdated = Some(index),
                fit => whole_file = Some((index, fit)),
            }
        }
    }
    for (finding, bound) in
        findings.iter().zip(&mut binding.bound_rows).filter(|(it, _)| it.kind.is_explicable())
    {
        let whole_file = if finding.kind.is_content() { whole_file } else { None };
        let waivers = waivers.fitting(finding).into_iter().map(|row| (row, Some(Fit::Exact)));
        for (row, fit) in whole_file.into_iter().chain(waivers) {
            used.push(row);
            if bound.rows.is_empty() {
                *bound = BoundRows { rows: vec![row], fit };
            }
        }
    }
    if !binding.unbound_rows.is_empty() {
        // A reopened row is one that stopped applying after an edit. A finding's own reopened row tells the user more
        // than a reopened `section` row. So set those `section` rows aside, and look for each finding's own row first.
        // A finding that has none gets its `section` row back.
        let reopened = binding
            .bound_rows
            .iter_mut()
            .map(|bound| (bound.fit.is_none()).then(|| std::mem::take(bound)));
        let reopened = Vec::from_iter(reopened);
        reopening::bind_rows(&mut binding)?;
        for (bound, of_section) in
            binding.bound_rows.iter_mut().zip(reopened).filter(|(bound, _)| bound.rows.is_empty())
        {
            *bound = of_section.unwrap_or_default();
        }
    }
    // A `file-added` or `file-changed` finding can be replaced by findings about single sentences, for example when
    // upstream adds the same file. The new findings show the replaced finding's row as their old reason.
    let is_for_file = |&row: &usize| {
        let key = context.rows()[row].key();
        key.is_some_and(|key| matches!(key.kind, Kind::FileAdded | Kind::FileChanged))
    };
    let outdated = outdated.or_else(|| own.iter().copied().find(is_for_file));
    let bound_rows = binding.bound_rows;
    used.extend(store_in_findings(findings, bound_rows, outdated, context));
    findings.iter_mut().zip(section_rows).for_each(|(finding, row)| finding.section_row = row);
    Ok(used)
}

/// Stores the matched rows in their findings, and returns the indices of the rows used.
///
/// `fallback` is a row for the whole file that has stopped applying. If a finding about the file's content has no row,
/// it shows `fallback` as its old reason.
fn store_in_findings(
    findings: &mut [Finding],
    bound_rows: Vec<BoundRows>,
    fallback: Option<usize>,
    context: BindContext<'_>,
) -> Vec<usize> {
    let mut used = Vec::new();
    let mut reopened = HashMap::default();
    for (finding, BoundRows { mut rows, fit }) in findings.iter_mut().zip(bound_rows) {
        if rows.is_empty() && finding.kind.is_content() && finding.rows().next().is_none() {
            rows.extend(fallback);
        }
        used.extend(&rows);
        let Some((&row, others)) = rows.split_first() else { continue };
        finding.other_rows = others.into();
        match fit {
            Some(fit) => {
                finding.row = Some(row);
                finding.fit = fit;
            }
            None => {
                finding.was =
                    Some(Arc::clone(reopened.entry(row).or_insert_with(|| reopen(row, context))));
            }
        }
    }
    used
}

/// Handles renamed files. Takes the unused rows of each path that the port lacks, and attaches them to the findings of
/// the file's likely new path. They count only as old reasons, which the user must review.
fn follow_renames(
    findings: &mut [Finding],
    by_file: &HashMap<&str, Vec<usize>>,
    used: &mut [bool],
    context: BindContext<'_>,
) -> Result<()> {
    let unbound_rows =
        |rows: &[usize]| Vec::from_iter(rows.iter().copied().filter(|&row| !used[row]));
    let missing = by_file.iter().filter(|(path, _)| context.snapshot.port.get(path).is_none());
    let mut orphans: Vec<_> = missing
        .map(|(&path, rows)| (path, unbound_rows(rows)))
        .filter(|(_, rows)| !rows.is_empty())
        .collect();
    if orphans.is_empty() {
        return Ok(());
    }
    orphans.sort();
    let open: Vec<_> = findings
        .iter()
        .filter(|it| it.kind.is_explicable() && it.rows().next().is_none())
        .collect();
    let paths = renamed_files::new_paths(&orphans, &open, context)?;
    let paths: Vec<_> = paths.into_iter().map(|path| path.map(str::to_owned)).collect();
    for ((_, rows), path) in orphans.iter().zip(paths) {
        let Some(path) = path else { continue };
        let range = findings.partition_point(|it| *it.file < *path)
            ..findings.partition_point(|it| *it.file <= *path);
        let findings = &mut findings[range];
        let mut binding = FileBinding::new(context, findings, rows);
        reopening::bind_rows(&mut binding)?;
        let mut bound_rows = binding.bound_rows;
        let section_rows = sections::bind_rows(findings, rows, &mut bound_rows, context)?;
        for (finding, bound) in findings.iter().zip(&mut bound_rows) {
            bound.fit = None;
            bound.rows.retain(|_| finding.rows().next().is_none());
        }
        let is_for_file =
            |row: &Row| matches!(row.scope, Scope::WholeFile { .. } | Scope::Waiver(_));
        let fallback = rows.iter().copied().find(|&row| is_for_file(&context.rows()[row]));
        store_in_findings(findings, bound_rows, fallback, context)
            .into_iter()
            .for_each(|row| used[row] = true);
        for (finding, row) in findings.iter_mut().zip(section_rows) {
            finding.section_row =
                finding.section_row.or(row.map(|it| SectionRow { is_current: false, ..it }));
        }
    }
    Ok(())
}

/// Handles sentences that moved to another file. If a finding has no row, looks in all files for an unused row with the
/// same upstream text. That row counts only as an old reason, which the user must review.
fn follow_sentences(findings: &mut [Finding], used: &mut [bool], context: BindContext<'_>) {
    let unbound_rows = context.rows().iter().enumerate().filter(|&(index, _)| !used[index]);
    let unbound_rows = unbound_rows.filter_map(|(index, row)| Some((index, row.key()?)));
    let unbound_rows =
        unbound_rows.filter(|(_, key)| key.kind.has_place() && !key.upstream.is_empty());
    let by_text = HashMap::from_iter(unbound_rows.map(|(index, key)| (key.upstream, index)));
    if by_text.is_empty() {
        return;
    }
    for finding in
        findings.iter_mut().filter(|it| it.kind.has_place() && it.rows().next().is_none())
    {
        let [upstream, _] = finding.texts();
        if let Some(&row) = by_text.get(upstream) {
            finding.was = Some(reopen(row, context));
            used[row] = true;
        }
    }
}

fn reopen(index: usize, context: BindContext<'_>) -> Arc<Reopened> {
    let row = &context.rows()[index];
    let [kind, upstream, port] = row.cells().map(str::to_owned);
    let file = row.file.clone();
    let place = row.place().cloned();
    let reason = row.reason.clone();
    Arc::new(Reopened {
        row: index,
        line: row.line,
        file,
        kind,
        upstream,
        port,
        place,
        diff: None,
        reason,
    })
}

/// Sets the status and reason of `finding` from its rows. If there are several rows, each covers only a part of the
/// text, so the worst status wins. For example, one `backlog` row puts an otherwise explained finding in the backlog.
fn set_status(finding: &mut Finding, context: BindContext<'_>, refs: &mut Checker<'_>) {
    if finding.row.is_none() {
        if finding.was.is_none() && context.snapshot.config.gate.allow.contains(&finding.kind) {
            finding.status = Status::Waived;
        }
        return;
    }
    let statuses = finding.rows().map(|index| (status(&context.rows()[index], refs), index));
    let Some(((status, fault), index)) = statuses.min() else { return };
    if let Some(other) = finding.other_rows.iter_mut().find(|other| **other == index) {
        *other = finding.row.replace(index).unwrap_or(index);
    }
    let Row { line, reason, .. } = &context.rows()[index];
    finding.reason = (!reason.text.is_empty()).then(|| reason.text.clone());
    finding.refs = reason.refs.clone();
    finding.status = status;
    if let Some(fault) = fault {
        let before = finding.note.take().map_or_else(String::new, |note| note + "; ");
        finding.note = Some(format!("{before}the row on line {line} does not count: {fault}"));
    }
}

/// Returns the status that `row` gives its finding. If that is `Unexplained`, also says why, for example that the
/// reason is only `TODO`.
fn status(row: &Row, refs: &mut Checker<'_>) -> (Status, Option<String>) {
    let Reason { text, refs: kept } = &row.reason;
    match refs.check(&row.reason) {
        Err(fault) => (Status::Unexplained, Some(fault)),
        Ok(()) if is_placeholder(text) => {
            // When a sync marks a row as in conflict, it moves the old reason to the `ref` column. Show that column.
            let kept = kept.as_ref().map(|refs| format!(" ({refs})")).unwrap_or_default();
            (
                Status::Unexplained,
                Some(if row.reason.is_in_conflict() {
                    format!("a sync left it in conflict{kept}")
                } else {
                    format!("it has no reason yet{kept}")
                }),
            )
        }
        Ok(()) if row.is_waiver() => (Status::Waived, None),
        Ok(()) if is_backlog(text) => (Status::Backlog, None),
        Ok(()) => (Status::Explained, None),
    }
}

/// Builds the `stale` finding for a `row` that matches nothing. `path` is the decisions file. If another row records
/// the same finding and is in use, `duplicate` is that row's line number.
fn stale(path: &Arc<str>, row: &Row, duplicate: Option<usize>) -> Finding {
    let [kind, upstream, port] = row.cells();
    let place = Location::new(path, row.line, row_in_short([&row.file, kind, upstream, port]));
    let note = duplicate
        .map(|line| format!("this row matches nothing but what the row on line {line} explains"));
    Finding::in_port(Kind::Stale, place, note.unwrap_or("this row matches nothing".to_owned()))
}

/// Joins a row's file, kind, upstream text and port text with ` | ` for display, leaving out empty ones.
pub fn row_in_short(cells: [&str; 4]) -> String {
    Vec::from_iter(cells.into_iter().filter(|cell| !cell.is_empty())).join(" | ")
}
