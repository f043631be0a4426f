//! `init --copy`: starts a new port as a copy of upstream, with the config's renames applied.

use crate::audit::Snapshot;
use crate::merge::{self, Fix, RenameUsage};
use crate::model::path::is_markdown;
use crate::model::{Edit, Error, Plan, Premise, Result, Tree};
use crate::store::Workspace;

/// Copies upstream's files into the port of `snapshot`, makes the renames, and plans to write the copies.
///
/// # Errors
/// When the port is there already.
pub fn port(workspace: &Workspace, snapshot: &mut Snapshot) -> Result<(Vec<Fix>, Plan)> {
    let is_root = snapshot.config.map.0.iter().all(|map| map.port == ".");
    if let Some(file) = snapshot.port.iter().find(|file| !is_root || is_markdown(&file.path)) {
        return Err(Error::in_file(
            &file.path,
            "is there already, and --copy starts a new port; `fix` makes the renames in one that exists",
        ));
    }
    let mut copies = Vec::new();
    for file in snapshot.upstream.iter() {
        let Some(path) = snapshot.config.destination(&file.path) else { continue };
        if workspace.has(&path) || !merge::is_free(&path, None, snapshot) {
            return Err(Error::in_file(
                &path,
                "is in the way of upstream's file; copy into a folder of its own",
            ));
        }
        // Skip Git LFS pointers: the port's repository would not have the content that they point to.
        copies.extend(file.fingerprint()?.lfs_target.is_none().then(|| file.at(path)));
    }
    let copies = Tree::from_iter(copies);
    *snapshot = snapshot.with_port_files(copies.to_vec());
    let (audit, usage) = RenameUsage::audit_unfinished(snapshot)?;
    let merge::Fixed { fixes, writes, .. } = merge::fixes(snapshot, (&audit, &usage), |_| true)?;
    *snapshot =
        snapshot.with_port_files(writes.into_iter().filter_map(|write| write.after).collect());
    let mut plan = Plan::default();
    for file in snapshot.port.iter().filter(|file| copies.get(&file.path).is_some()) {
        plan.premises.push(Premise::Absent(file.path.to_string()));
        plan.push(&*file.path, Edit::Copy(file.clone()));
    }
    Ok((fixes, plan))
}
