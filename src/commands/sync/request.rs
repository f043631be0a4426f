//! What `sync` is asked to do.

use std::path::Path;

use crate::audit::Target;
use crate::formats::decisions::Reason;

/// What to sync.
pub struct SyncRequest<'a> {
    /// A folder, or a revision of the pinned origin.
    pub to: &'a str,
    /// The folder in which `to` was typed.
    pub here: &'a Path,
    /// The folder of the origin to take, if that is not the pinned one.
    pub subdir: Option<&'a str>,
    /// Which upstream, when there are several.
    pub name: Option<&'a str>,
    /// The changes to decline, and why.
    pub skip: Option<(&'a [Target], &'a Reason)>,
    /// Whether to go on with a tree that does not look like the next release.
    pub force: bool,
    /// Whether to plan `--apply`, or only to look.
    pub applies: bool,
}

impl SyncRequest<'_> {
    /// The arguments that decide the result, besides `--to` and `--name`.
    pub fn flags(&self) -> Vec<String> {
        let subdir = self.subdir.into_iter().flat_map(|it| ["--subdir", it]).map(str::to_owned);
        let skip = self.skip.into_iter().flat_map(|(targets, reason)| {
            let targets = targets.iter().map(Target::to_string);
            std::iter::once("--skip".to_owned())
                .chain(targets)
                .chain([format!("--reason={}", reason.text)])
        });
        subdir.chain(self.force.then(|| "--force".to_owned())).chain(skip).collect()
    }
}
