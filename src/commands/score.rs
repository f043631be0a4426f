//! `score` and `diff`: the audit that both show.

use crate::align::lines;
use crate::audit::compare::row_digest;
use crate::audit::{Audit, Detail, Reopened, Snapshot};
use crate::model::{File, Kind, Percent, Result, with_line_feeds};
use crate::store::Workspace;
use crate::text::Loader;

use std::sync::Arc;

/// Git is asked about at most this many reopened files, since each costs two processes.
const MOST_LOOKED_UP: usize = 20;

/// What to audit, and how this run's gate differs from the config's.
#[derive(Default)]
pub struct ScoreRequest {
    /// Two paths to compare, in place of the workspace.
    pub trees: Option<[String; 2]>,
    pub floor: Option<Percent>,
    pub allow: Vec<Kind>,
    pub detail: Detail,
}

pub fn run(workspace: &Workspace, request: ScoreRequest) -> Result<(Snapshot, Audit)> {
    let mut snapshot = match &request.trees {
        Some([upstream, port]) => workspace.load_trees(upstream, port)?,
        None => workspace.load()?,
    };
    let gate = &mut snapshot.config.gate;
    gate.floor = request.floor.or(gate.floor);
    gate.allow.extend(request.allow);
    let mut audit = Audit::with(&snapshot, request.detail)?;
    let reopened =
        audit.findings.iter_mut().filter(|it| it.kind == Kind::FileAdded && it.was.is_some());
    for finding in reopened.take(MOST_LOOKED_UP) {
        if let (Some(was), Some(file)) = (&mut finding.was, snapshot.port.get(&finding.file)) {
            Arc::make_mut(was).diff = changes_since(was, file, workspace, &snapshot.loader);
        }
    }
    Ok((snapshot, audit))
}

/// What changed in an added file since its row was written, if git has the text of that time.
fn changes_since(
    row: &Reopened,
    file: &File,
    workspace: &Workspace,
    loader: &Loader,
) -> Option<String> {
    let digest = row.port.split(' ').next()?;
    let is_meant = |old: &File| loader.load(old).is_ok_and(|old| row_digest::of(&old) == digest);
    let old = workspace.earlier_versions(&row.file).ok()?.into_iter().find(is_meant)?;
    Some(lines::unified(
        &with_line_feeds(&old.text().ok()??),
        &with_line_feeds(&file.text().ok()??),
    ))
    .filter(|diff| !diff.is_empty())
}
