//! `score` and `diff`: the audit that both show.

use crate::align::lines;
use crate::audit::compare::row_digest;
use crate::audit::{Audit, Detail, Reopened, Since, Snapshot};
use crate::model::{File, Kind, Percent, Result, with_line_feeds};
use crate::report::Scored;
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
    /// Whether to leave out the files that git does not track.
    pub is_tracked_only: bool,
    /// A revision of the workspace to compare with.
    pub since: Option<String>,
}

pub fn run(workspace: &Workspace, request: ScoreRequest) -> Result<Scored> {
    let commit = request.since.map(|rev| workspace.commit(&rev)).transpose()?;
    let mut snapshot = match &request.trees {
        Some([upstream, port]) => workspace.load_trees(upstream, port)?,
        None => workspace.load()?,
    };
    if request.is_tracked_only {
        workspace.forget_untracked(&mut snapshot)?;
    }
    // What the flags add is no change of the workspace.
    let as_stored = snapshot.config.gate.clone();
    let gate = &mut snapshot.config.gate;
    gate.floor = request.floor.or(gate.floor);
    gate.allow.extend(request.allow);
    let past = commit.as_ref().map(|commit| workspace.load_at(commit, &snapshot));
    let (mut audit, past) = match past {
        Some(Ok(Some(old))) => {
            let (audit, _) = Audit::remembering(&snapshot, request.detail, |_| ())?;
            let before = audit.after(&old);
            (audit, before.map(|before| Some((old, before))))
        }
        other => (Audit::with(&snapshot, request.detail)?, other.transpose().map(|_| None)),
    };
    let reopened =
        audit.findings.iter_mut().filter(|it| it.kind == Kind::FileAdded && it.was.is_some());
    for finding in reopened.take(MOST_LOOKED_UP) {
        if let (Some(was), Some(file)) = (&mut finding.was, snapshot.port.get(&finding.file)) {
            Arc::make_mut(was).diff = changes_since(was, file, workspace, &snapshot.loader);
        }
    }
    snapshot.config.gate = as_stored;
    let since = commit.map(|commit| since(commit, past, (&snapshot, &audit)));
    Ok(Scored { snapshot, audit, since })
}

/// A change may be the very one that mends the workspace, so a broken past is no error.
fn since(
    commit: String,
    past: Result<Option<(Snapshot, Audit)>>,
    now: (&Snapshot, &Audit),
) -> Since {
    match past {
        Ok(Some((old, audit))) => Since::between(commit, [(&old, &audit), now]),
        Ok(None) => Since::unknown(commit, "there was no workspace yet".to_owned(), now.1),
        Err(error) => {
            let cause = String::from_iter(error.problems().take(1).map(|it| it.to_string()));
            Since::unknown(commit, format!("the workspace could not be audited ({cause})"), now.1)
        }
    }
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
