//! Combines the conflicts about the files of a new upstream folder into one conflict about the folder.

use foldhash::HashMap;

use super::changes::SyncedUpstream;
use super::context::Context;
use crate::audit::{Location, Snapshot};
use crate::merge::cause::Cause;
use crate::merge::change::{Change, ChangeKind, MergeDecision};
use crate::model::{Ids, path};

impl Context<'_> {
    /// Reports a new folder as one conflict if all of its files are in conflict, so that the user answers once.
    pub fn by_new_folder(
        &self,
        changes: Vec<Change>,
        upstream: &SyncedUpstream<'_>,
        next: &Snapshot,
    ) -> Vec<Change> {
        let mut folders = HashMap::<_, Vec<_>>::default();
        let mut all = Vec::new();
        for change in changes {
            let is_asked = change.kind == ChangeKind::FileAdded
                && matches!(
                    change.cause,
                    Some(Cause::Neighbours | Cause::NoMap | Cause::Rewritten)
                );
            let is_new = |folder: &&str| {
                path::below(upstream.folder, folder).is_some()
                    && upstream.old.below(folder).next().is_none()
            };
            let folder = path::folders(&change.upstream).filter(|_| is_asked).find(is_new);
            match folder.map(str::to_owned) {
                Some(folder) => folders.entry(folder).or_default().push(change),
                None => all.push(change),
            }
        }
        for (folder, mut files) in folders {
            // Report each file separately if the folder has only one, or if some of its files are not in conflict.
            if files.len() == 1 || files.len() < next.upstream.below(&folder).count() {
                all.append(&mut files);
                continue;
            }
            // Find the folder's path in the port. The trailing slash lets a `[[map]]` for `skills/NAME/` match it.
            let file = next.config.destination(&format!("{folder}/"));
            let file = file.map_or_else(|| folder.clone(), |it| path::tidy(&it));
            let mut change = Change {
                id: Ids::with_capacity(1).next(&[&file, ChangeKind::FileAdded.name(), "", ""]),
                new: Some(Location::of_file(&folder.as_str().into())),
                path_after_sync: file.as_str().into(),
                file: file.into(),
                upstream: folder.into(),
                authors: files.iter().flat_map(|it| it.authors.clone()).collect(),
                ..files.swap_remove(0)
            };
            if let Some(skip) = self.skip.filter(|skip| skip.names(&change, &[])) {
                change.set(MergeDecision::Skipped(skip.reason.clone()));
            }
            all.push(change);
        }
        all
    }
}
