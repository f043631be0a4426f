//! Adjusts the loaded files according to git's index: which are symbolic links, and which are untracked.

use foldhash::HashSet;

use super::git::Repository;
use super::vendored;
use super::workspace::Workspace;
use crate::audit::Snapshot;
use crate::formats::lock;
use crate::model::{File, Mode, Result, Tree, composed, path};

impl Workspace {
    /// Returns the relative path from the workspace's root to the top of its git repository, such as `../..`.
    pub(super) fn top(&self) -> String {
        path::relative(&self.path_in_checkout().unwrap_or_default(), ".")
    }

    /// Returns the port's files, with each file that git's index lists as a symbolic link marked as one. This is needed
    /// because git may check out a link as a plain file. Running git is slow, so the index is read only if the lock, a
    /// row or git's config mentions symbolic links.
    pub(super) fn with_links(
        &self,
        port: Tree,
        Snapshot { lock, decisions, .. }: &Snapshot,
    ) -> Tree {
        let config =
            || Self::above(&self.root.canonicalize().ok()?, ".git")?.text(".git/config").ok()?;
        let has_sign =
            lock.0.values().flat_map(|pin| pin.files.values()).any(|it| it.mode == Mode::Link)
                || decisions
                    .rows()
                    .iter()
                    .any(|row| matches!(row.cells(), [_, _, port] if port.ends_with(" link")))
                || config().is_some_and(|config| config.contains("symlinks"));
        let listing = has_sign.then(|| {
            Repository::local(&self.root).run(&["ls-files", "-z", "--stage", "--", &self.top()])
        });
        let Some(Ok(listing)) = listing else { return port };
        let links =
            listing.split('\0').filter_map(|entry| entry.strip_prefix("120000 ")?.split_once('\t'));
        let links: HashSet<_> = links.map(|(_, path)| composed(path)).collect();
        let relink = |file: &File| {
            if links.contains(&*file.path) { vendored::as_link(file) } else { file.clone() }
        };
        port.iter().map(relink).collect()
    }

    /// Removes untracked files from the snapshot, since a commit would not have them. Keeps the upstream files that are
    /// in the lock, since the `pin` command can restore them, and all files of an unpinned upstream. In a commit hook,
    /// instead reloads the whole snapshot from the files that are being committed.
    ///
    /// # Errors
    /// When the workspace is in no repository.
    pub(crate) fn forget_untracked(&self, snapshot: &mut Snapshot) -> Result<()> {
        let committing = Repository::committing(&self.root);
        if let Some(repository) = &committing
            && let Some(staged) = self.load_at(&repository.run(&["write-tree"])?, snapshot)?
        {
            *snapshot = Snapshot { unpinned: std::mem::take(&mut snapshot.unpinned), ..staged };
            return Ok(());
        }
        let others = committing.unwrap_or_else(|| Repository::local(&self.root)).run(&[
            "ls-files",
            "-z",
            "--others",
            "--directory",
            "--",
            &self.top(),
        ])?;
        let others: HashSet<_> = others.split_terminator('\0').map(path::typed).collect();
        let is_untracked =
            |path: &str| path::folders(path).chain([path]).any(|it| others.contains(it));
        let is_extra = |path: &str| {
            let mut pins = snapshot.lock.0.iter();
            pins.any(|(name, pin)| {
                path::below(&lock::folder(name), path).is_some_and(|it| !pin.files.contains_key(it))
            })
        };
        snapshot.upstream =
            snapshot.upstream.replacing(|path| is_extra(path) && is_untracked(path), []);
        snapshot.port = snapshot.port.replacing(is_untracked, []);
        Ok(())
    }
}
