//! `resolve`: settles the conflicts that a sync has stored.

mod request;
mod rows;
mod waiting;
mod writes;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

pub use self::request::{Answer, ResolveRequest};
use self::rows::rows;
pub use self::waiting::Waiting;
use self::waiting::names;
use self::writes::{check_free, write};
use crate::audit::ledger::refs;
use crate::formats::conflicts::Conflict;
use crate::merge::{self, Context, Write};
use crate::model::{Error, File, Plan, Result};

/// What `resolve` will do.
pub struct Resolved {
    pub settled: usize,
    /// The dropped files that it brings in.
    pub brought: usize,
    pub open: usize,
}

/// Plans the answer to the conflicts that `request` names.
///
/// # Errors
/// When a target names nothing, the port's side is no longer in its file, or a difference that
/// stays has no reason.
pub fn run(open: &Waiting, request: &ResolveRequest<'_>) -> Result<(Resolved, Plan)> {
    let Waiting { snapshot, audit: before, .. } = open;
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

    let context = Context::new(snapshot, before, &open.habits);
    let adopt = |file: &File, path: &str| context.adopted(file, path);
    let mut writes = Vec::new();
    chosen.sort_by_key(|conflict| &conflict.file);
    for conflicts in chosen.chunk_by(|a, b| a.file == b.file) {
        writes.extend(write(open, conflicts, &request.answer, adopt)?);
    }
    for (path, file) in &brought {
        check_free(path, snapshot)?;
        writes.push(Write::blob(None, path, adopt(file, path)?));
    }
    let mut next = snapshot.clone();
    let mut plan = merge::write_into(&mut next, &writes)?;
    let after = before.after(&next)?;

    let settled: HashSet<_> = chosen.iter().map(|conflict| conflict.id).collect();
    let mut rows = rows(open, (&next, &after), &settled, request)?;
    let left = rows
        .still_naming(&next, open.conflicts.iter().filter(|it| !settled.contains(&it.id)).cloned());
    let resolved = Resolved { settled: chosen.len(), brought: brought.len(), open: left.len() };
    rows.add_to(&mut plan, &next);
    open.stored.replace(left, &mut plan);
    Ok((resolved, plan))
}
