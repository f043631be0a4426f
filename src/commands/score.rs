//! `score` and `diff`: the audit that both show.

use crate::audit::{Audit, Snapshot};
use crate::model::{Kind, Percent, Result};
use crate::store::Workspace;

/// What to audit, and how this run's gate differs from the config's.
#[derive(Default)]
pub struct ScoreRequest {
    /// Two paths to compare, in place of the workspace.
    pub trees: Option<[String; 2]>,
    pub floor: Option<Percent>,
    pub allow: Vec<Kind>,
}

pub fn run(workspace: &Workspace, request: ScoreRequest) -> Result<(Snapshot, Audit)> {
    let mut snapshot = match &request.trees {
        Some([upstream, port]) => workspace.load_trees(upstream, port)?,
        None => workspace.load()?,
    };
    let gate = &mut snapshot.config.gate;
    gate.floor = request.floor.or(gate.floor);
    gate.allow.extend(request.allow);
    let audit = Audit::new(&snapshot)?;
    Ok((snapshot, audit))
}
