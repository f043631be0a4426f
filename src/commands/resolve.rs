//! `resolve`: settles the conflicts that a sync has stored.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::audit::ledger::refs;
use crate::audit::{Audit, EditedRows, Finding, RowEdits, Snapshot, Target};
use crate::formats::conflicts::{Conflict, Conflicts, Take};
use crate::formats::decisions::{Clause, Decisions, Place, Reason, Row};
use crate::merge::{self, Context, Write, splice};
use crate::model::{
    Error, File, Id, Plan, Result, path, spliced, with_line_ends_of, with_line_feeds,
};
use crate::store::Workspace;
use crate::text::Loader;

/// What is to stand in the port.
#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    Upstream,
    Port,
    Text(String),
}

pub struct ResolveRequest<'a> {
    /// With none, every open conflict.
    pub targets: &'a [Target],
    pub answer: Answer,
    /// Why the port still differs, if it does. By default, for the reason that it had.
    pub reason: Option<&'a Reason>,
}

/// What `resolve` will do.
pub struct Resolved {
    pub settled: usize,
    /// The dropped files that it brings in.
    pub brought: usize,
    pub open: usize,
}

/// The conflicts of a workspace, as they stand.
pub struct Open {
    snapshot: Snapshot,
    audit: Audit,
    stored: Conflicts,
    /// Those that still wait, at the lines that they are on now.
    pub conflicts: Vec<Conflict>,
}

impl Open {
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let (snapshot, stored) = (workspace.load()?, workspace.conflicts()?);
        let audit = Audit::new(&snapshot)?;
        let waiting: HashSet<_> = audit.findings.iter().flat_map(Finding::conflicts).collect();
        let mut open = Self { snapshot, audit, stored, conflicts: Vec::new() };
        let mut all = Vec::from_iter(open.stored.all.iter().filter(|it| waiting.contains(&it.id)));
        all.sort_by_key(|conflict| &conflict.file);
        for conflicts in all.chunk_by(|a, b| a.file == b.file) {
            let text = open.text(&conflicts[0].file)?;
            let noter = splice::Noter::new(&text);
            for &conflict in conflicts.iter().filter(|it| !splice::is_taken(it, &text)) {
                let line =
                    splice::locate(conflict, &text).map_or(conflict.line, |at| noter.line(&at));
                open.conflicts.push(Conflict { line, ..conflict.clone() });
            }
        }
        Ok(open)
    }

    /// The text of a port file with LF line ends; empty if it has none.
    pub fn text(&self, path: &str) -> Result<String> {
        let text = self.snapshot.port.get(path).map(File::text).transpose()?.flatten();
        Ok(with_line_feeds(&text.unwrap_or_default()).into_owned())
    }

    /// The conflicts that `targets` name; all, if there are none.
    pub fn named(&self, targets: &[Target]) -> Vec<&Conflict> {
        let is_named =
            |it: &&Conflict| targets.is_empty() || targets.iter().any(|target| names(target, it));
        self.conflicts.iter().filter(is_named).collect()
    }

    /// The reason that the port had for differing where `conflict` is.
    pub fn old_reason(&self, conflict: &Conflict) -> Option<Reason> {
        let findings =
            self.audit.findings.iter().filter(|it| it.conflicts().any(|id| id == conflict.id));
        findings.filter_map(Finding::old_reason).next()
    }

    /// The files of upstream that the port lacks and `target` names, each with its path in the port.
    fn dropped(&self, target: &Target) -> Vec<(&File, &str)> {
        let lacking = self.audit.pairs.iter().filter(|pair| pair.port.is_none());
        let files =
            lacking.filter_map(|pair| pair.upstream.as_ref().zip(pair.destination.as_deref()));
        let is_named = |file: &File, path: &str| {
            let findings = self.audit.findings.iter();
            target.lines.is_none() && (target.path.matches(&file.path) || target.path.matches(path))
                || target.id.is_some()
                    && findings.filter(|it| Some(it.id) == target.id).any(|it| *it.file == *path)
        };
        files.filter(|(file, path)| is_named(file, path)).collect()
    }
}

fn names(target: &Target, conflict: &Conflict) -> bool {
    let upstream = if let Take::File(path) = &conflict.take { Some((&**path, 1)) } else { None };
    target.names(conflict.id, std::iter::once((&*conflict.file, conflict.line)).chain(upstream))
}

/// Plans the answer to the conflicts that `request` names.
///
/// # Errors
/// When a target names nothing, the port's side is no longer in its file, or a difference that
/// stays has no reason.
pub fn run(open: &Open, request: &ResolveRequest<'_>) -> Result<(Resolved, Plan)> {
    let Open { snapshot, audit: before, .. } = open;
    request.reason.iter().try_for_each(|reason| refs::check_reason(reason, snapshot))?;
    let (mut chosen, mut brought) = (open.named(request.targets), BTreeMap::new());
    for target in request
        .targets
        .iter()
        .filter(|it| !open.conflicts.iter().any(|conflict| names(it, conflict)))
    {
        match open.dropped(target) {
            files if !files.is_empty() && request.answer == Answer::Upstream => {
                brought.extend(files.into_iter().map(|(file, path)| (path, file)));
            }
            _ => {
                return Err(Error::new(format_args!(
                    "`{target}` names no open conflict; `pstack-parity resolve` lists them"
                )));
            }
        }
    }
    if let Answer::Text(_) = request.answer {
        if chosen.len() != 1 {
            return Err(Error::new("--text is for one conflict; give its id"));
        }
    } else {
        let by_id: HashMap<_, _> = open.conflicts.iter().map(|it| (it.id, it)).collect();
        let (mut seen, mut done) = (HashSet::from_iter(chosen.iter().map(|it| it.id)), 0);
        while let Some(Conflict { twins, .. }) = chosen.get(done).copied() {
            chosen
                .extend(twins.iter().filter(|id| seen.insert(**id)).filter_map(|id| by_id.get(id)));
            done += 1;
        }
    }

    let context = Context::new(snapshot, before)?;
    let mut writes = Vec::new();
    chosen.sort_by_key(|conflict| &conflict.file);
    for conflicts in chosen.chunk_by(|a, b| a.file == b.file) {
        writes.extend(write(open, conflicts, &request.answer, &context)?);
    }
    for (path, file) in &brought {
        check_free(path, snapshot)?;
        writes.push(Write::blob(None, path, context.adopted(file, path)?));
    }
    let mut next = snapshot.clone();
    let mut plan = merge::write_into(&mut next, &writes)?;
    let after = Audit::new(&next)?;

    let settled: HashSet<_> = chosen.iter().map(|conflict| conflict.id).collect();
    let mut rows = rows(open, (&next, &after), &settled, request)?;
    let left = rows
        .still_naming(&next, open.conflicts.iter().filter(|it| !settled.contains(&it.id)).cloned());
    let resolved = Resolved { settled: chosen.len(), brought: brought.len(), open: left.len() };
    rows.add_to(&mut plan, &next);
    open.stored.replace(left, &mut plan);
    Ok((resolved, plan))
}

/// The decisions file once the conflicts in `settled` have their answer.
fn rows(
    open: &Open,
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
    let rows = edits.finish()?;
    let text =
        rows.text.map(|text| Decisions::with_retired(&text, "resolve", &Vec::from_iter(&retired)));
    Ok(EditedRows { text, ..rows })
}

/// What `answer` makes of the file that `conflicts` are in.
fn write(
    open: &Open,
    conflicts: &[&Conflict],
    answer: &Answer,
    context: &Context<'_>,
) -> Result<Option<Write>> {
    let (snapshot, path) = (&open.snapshot, &*conflicts[0].file);
    let port = snapshot.port.get(path);
    let whole = conflicts.iter().find(|it| matches!(it.take, Take::File(_) | Take::Removal));
    let new_path = conflicts
        .iter()
        .find_map(|it| if let Take::Path(to) = &it.take { Some(&**to) } else { None });
    if *answer == Answer::Port {
        return Ok(None);
    } else if let Some(path) = new_path.or(port.is_none().then_some(path)) {
        check_free(path, snapshot)?;
    }
    if let (Some(whole), Answer::Upstream) = (whole, answer)
        && open.text(path)? != whole.port
    {
        return Err(edited(path, 1));
    }
    match (answer, whole.map(|it| &it.take), port) {
        (Answer::Text(_), ..) if new_path.is_some() => {
            Err(Error::in_file(path, "this conflict is about its name, and has no text"))
        }
        (Answer::Text(text), Some(_), Some(port)) => {
            Write::text(port, path, text.clone(), None).map(Some)
        }
        (Answer::Text(text), Some(_), None) => {
            Ok(Some(Write::blob(None, path, File::new(path, text)?.blob()?)))
        }
        (_, Some(Take::File(upstream)), _) => {
            let file = snapshot
                .upstream
                .get(upstream)
                .ok_or_else(|| Error::in_file(upstream, "is gone"))?;
            Ok(Some(Write::blob(port, path, context.adopted(file, path)?)))
        }
        (_, Some(_), _) => Ok(port.map(Write::removal)),
        (_, None, None) => Err(Error::in_file(path, "is gone since the sync")),
        (_, None, Some(port)) => {
            let text = with_answer(open, port, conflicts, answer)?;
            Write::text(port, new_path.unwrap_or(path), text, None).map(Some)
        }
    }
}

fn edited(path: &str, line: usize) -> Error {
    let remedy = "edit it further by hand, or keep it with --take port";
    Error::on_line(path, line, format!("the text in conflict was edited since the sync; {remedy}"))
}

fn with_answer(
    open: &Open,
    port: &File,
    conflicts: &[&Conflict],
    answer: &Answer,
) -> Result<String> {
    let (own, mut edits) = (open.text(&port.path)?, Vec::new());
    let arrivals =
        conflicts.iter().flat_map(|it| &it.arrivals).filter(|_| *answer == Answer::Upstream);
    for conflict in conflicts.iter().copied().chain(arrivals) {
        let Take::Text { text, .. } = &conflict.take else { continue };
        let text = if let Answer::Text(typed) = answer {
            splice::fitted(conflict, &with_line_feeds(typed))
        } else {
            text.clone()
        };
        edits.push((
            splice::locate(conflict, &own).ok_or_else(|| edited(&port.path, conflict.line))?,
            text,
        ));
    }
    edits.sort_by_key(|edit| (edit.0.start, edit.0.end));
    if !edits.is_sorted_by(|a, b| a.0.end <= b.0.start) {
        return Err(Error::in_file(
            &port.path,
            "two conflicts are about one text now; settle one at a time",
        ));
    }
    let mut text = spliced(&own, edits);
    if path::is_markdown(&port.path) {
        let load =
            |text: &str| File::new(&port.path, text).and_then(|it| Loader::default().load(&it));
        text = splice::renumbered(load(&own)?.document(), load(&text)?.document());
    }
    Ok(with_line_ends_of(&port.text()?.unwrap_or_default(), &text))
}

fn check_free(new: &str, snapshot: &Snapshot) -> Result<()> {
    let is_inside = |port: &str| {
        path::below(port, new).is_some_and(|rest| rest.is_empty() || path::is_confined(rest))
    };
    if snapshot.config.map.0.iter().any(|map| is_inside(&map.port))
        && merge::is_free(new, None, snapshot)
    {
        Ok(())
    } else {
        Err(Error::in_file(
            new,
            "is taken by something else, or is not in the port; clear that first",
        ))
    }
}
