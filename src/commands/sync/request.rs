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
