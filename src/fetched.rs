//! An upstream as `pin` and `sync` get it.

use serde::Serialize;

use crate::Blob;

/// An upstream, in memory.
#[derive(Debug, Default)]
pub struct Fetched {
    /// The origin, with no credentials.
    pub origin: String,
    /// The full commit, when the origin is a git repository.
    pub commit: Option<String>,
    /// The folder of the origin that was taken.
    pub subdir: Option<String>,
    /// Its files, by their paths from there.
    pub files: Vec<(String, Blob)>,
    /// The submodules in it, which are left out.
    pub submodules: Vec<String>,
    /// The commits after the pinned one, oldest first.
    pub commits: Vec<Commit>,
}

/// A commit of upstream.
#[derive(Debug, Clone, Serialize)]
pub struct Commit {
    /// Its full name.
    pub id: String,
    /// The first line of its message.
    pub subject: String,
    /// The files that it touches, by their paths inside the upstream.
    pub files: Vec<String>,
}
