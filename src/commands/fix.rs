//! `fix`: applies the config's renames wherever the port still has upstream's term.

use crate::audit::RowEdits;
use crate::merge::{self, Fix, Fixed, RenameUsage};
use crate::model::path::Glob;
use crate::model::{Error, Plan, Result};
use crate::store::Workspace;

/// Plans to apply the config's renames in the port files that match `paths`, or in every file if `paths` is empty.
///
/// Also returns a list of the renames found. A dry run returns the same list, with an empty plan.
///
/// # Errors
/// When a path names no file of the port.
pub fn run(workspace: &Workspace, paths: &[Glob], is_dry_run: bool) -> Result<(Vec<Fix>, Plan)> {
    let mut snapshot = if is_dry_run { workspace.load() } else { workspace.load_to_write() }?;
    if let Some(unmatched) =
        paths.iter().find(|it| !snapshot.port.iter().any(|file| it.matches(&file.path)))
    {
        return Err(Error::new(format_args!(
            "`{unmatched}` is no file of the port; paths start at the folder that holds `parity/`"
        )));
    }
    if is_dry_run {
        snapshot.config.turn_lints_off();
    }
    snapshot.skip_needless_lints();
    let (before, usage) = RenameUsage::audit_unfinished(&snapshot)?;
    let is_named = |path: &str| paths.is_empty() || paths.iter().any(|it| it.matches(path));
    let Fixed { fixes, writes, audit } = merge::fixes(&snapshot, (&before, &usage), is_named)?;
    if is_dry_run {
        return Ok((fixes, Plan::default()));
    }
    let mut next = snapshot.clone();
    let mut plan = merge::write_into(&mut next, &writes);
    if let Some(after) = audit.filter(|_| !next.decisions.rows().is_empty()) {
        let mut edits = RowEdits::new(&next, &after);
        // The only edits were the config's renames, so each row's reason is still true of the edited text.
        let retired = edits.follow(&before, |_, _| true);
        edits.finish()?.with_retired_reasons(&retired, "`fix`").add_to(&mut plan, &next);
    }
    Ok((fixes, plan))
}
