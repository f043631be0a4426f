//! `accept --reword` and `accept --keep-both`: edit the recorded reasons without comparing the port with upstream.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::session::Accepted;
use crate::audit::ledger::refs;
use crate::audit::{EditedRows, Snapshot};
use crate::formats::config::{Config, edit};
use crate::formats::decisions::{Reason, Row, markers};
use crate::formats::paths::CONFIG;
use crate::model::{Error, Plan, Result, nearest};
use crate::store::Workspace;

/// Plans to replace the reason `old` with `new` in every row, and in every rename and exclusion of the config.
///
/// A row keeps its `ref` cell, which says where to read more, unless `new` has a `ref` of its own.
pub fn reword(workspace: &Workspace, old: &str, new: &Reason) -> Result<(Accepted, Plan)> {
    let snapshot = workspace.load()?;
    refs::check_reason(new, &snapshot)?;
    let Snapshot { config, decisions, .. } = &snapshot;
    let old = old.trim();
    let mut indices = HashSet::default();
    let mut rows = Vec::new();
    for (index, row) in
        decisions.rows().iter().enumerate().filter(|(_, row)| *row.reason.text == *old)
    {
        indices.insert(index);
        rows.push(Row { reason: row.reason.reworded(new), ..row.clone() });
    }
    let rules = [
        ("rename", Vec::from_iter(config.rename.iter().map(|rule| &*rule.reason))),
        ("exclude", Vec::from_iter(config.exclude.iter().map(|rule| &*rule.reason))),
    ];
    let mut text = config.text.clone();
    let mut rules_explained = 0;
    for (name, reasons) in &rules {
        let named = (0..reasons.len())
            .filter(|&nth| reasons[nth].trim() == old)
            .map(|nth| (nth, &*new.text));
        let named = Vec::from_iter(named);
        text = edit::with_values(&text, [name, "reason"], &named)?;
        rules_explained += named.len();
    }
    if rows.is_empty() && rules_explained == 0 {
        let known = decisions
            .rows()
            .iter()
            .map(|row| &*row.reason.text)
            .chain(rules.into_iter().flat_map(|(_, reasons)| reasons));
        let hint = nearest(old, BTreeSet::from_iter(known).into_iter().take(MOST_COMPARED));
        return Err(Error::new(format_args!("no row or rule has the reason `{old}`{hint}")));
    }
    let mut plan = Plan::default();
    let updated = rows.len();
    plan.update(CONFIG, Some(&config.text), text);
    if updated > 0 {
        plan.update(&config.decisions, Some(decisions.text()), decisions.edited(&indices, rows));
    }
    let path = config.decisions.clone();
    let rows = EditedRows { updated, ..EditedRows::default() };
    Ok((Accepted { path, rows, rules_explained, ..Accepted::default() }, plan))
}

/// If the reason given to `--reword` is not found, the error suggests a similar one. At most this many recorded reasons
/// are searched for that suggestion.
const MOST_COMPARED: usize = 2000;

/// Plans to remove git's conflict markers from the decisions file, keeping the rows of both sides.
///
/// Returns the file's path, or `None` if it has no markers.
pub fn keep_both(workspace: &Workspace) -> Result<(Option<String>, Plan)> {
    let path = Config::parse(&workspace.text(CONFIG)?.unwrap_or_default())?.decisions;
    let text = workspace.text(&path)?.unwrap_or_default();
    let mut plan = Plan::default();
    if markers::first(&text).is_none() {
        return Ok((None, plan));
    }
    plan.update(&path, Some(&text), markers::both_sides(&text));
    Ok((Some(path), plan))
}
