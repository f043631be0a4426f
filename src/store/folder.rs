//! Leaves private files out of an upstream that is pinned from a plain folder.
//!
//! Every pinned file gets committed with the port, and a plain folder has no commit that says which of its files are
//! public. So a file counts as private if git would ignore it, or does not track it.

use std::path::Path;

use foldhash::HashSet;

use super::ignores::Ignores;
use super::source::Fetched;
use super::untracked::Index;
use super::walk::Walk;
use super::workspace::Workspace;
use crate::formats::lock::{self, Pin};
use crate::formats::paths::UPSTREAM;
use crate::model::{Error, Result, path};

impl Workspace {
    /// Removes ignored and untracked files from an upstream that came from a plain folder, since they may be private.
    /// Files that the existing pin (`pinned`) lists are kept, just as git keeps a tracked file that an ignore rule
    /// matches. `name` is the name that the upstream will get.
    pub(crate) fn leave_out_private(
        &self,
        fetched: &mut Fetched,
        name: &str,
        pinned: Option<&Pin>,
    ) -> Result<()> {
        if fetched.commit.is_some() {
            return Ok(());
        }
        let origin = self.locate(&fetched.origin);
        let disk = origin.join(fetched.subdir.as_deref().unwrap_or("."));
        let hidden = Walk { ignores_from: Some(&origin), skips: &[] }.tree(&disk, ".").ignored;
        let hidden: HashSet<_> = hidden.into_iter().map(|(path, _)| path).collect();

        // If the source folder is inside the port's own repository, do not treat its untracked files as private. Users
        // often unpack a downloaded release of upstream into that repository, where git does not track the new files.
        let checkout =
            |folder: &Path| Self::above(&folder.canonicalize().ok()?, ".git").map(|it| it.root);
        let index =
            if checkout(&disk) == checkout(&self.root) { None } else { Index::of(&disk, ".")? };
        let index = index.filter(|index| !index.is_empty());

        let folder = lock::folder(name);
        let rules = Ignores::above(&self.root, ".", &self.root).entered(".", |it| self.has(it));
        let is_committed = ![UPSTREAM, &folder].iter().any(|it| rules.would_ignore(it, true));

        // Returns `None` if `file` is not private. Otherwise returns the path to report: the outermost ignored folder
        // that holds the file, or else the file itself. That way a folder with thousands of files is reported once.
        let private_part = |file: &str| -> Option<String> {
            let is_ours = |part: &str, is_dir: bool| {
                is_committed && rules.would_ignore(&path::join(&folder, part), is_dir)
            };
            let is_untracked = index.as_ref().is_some_and(|it| !it.tracked.contains(file));
            let part =
                path::folders(file).find(|part| hidden.contains(*part) || is_ours(part, true));
            let whole =
                (is_untracked || hidden.contains(file) || is_ours(file, false)).then_some(file);
            part.or(whole).map(str::to_owned)
        };
        let mut kept = Vec::new();
        for file in fetched.files.iter() {
            let is_pinned = pinned.is_some_and(|pin| pin.files.contains_key(&*file.path));
            match private_part(&file.path).filter(|_| !is_pinned) {
                Some(part) => fetched.private.push(part),
                None => kept.push(file.clone()),
            }
        }
        fetched.private.dedup();
        if kept.is_empty() {
            return Err(Error::in_file(&fetched.origin, "has only files that git would ignore"));
        }
        fetched.files = kept.into_iter().collect();
        Ok(())
    }
}
