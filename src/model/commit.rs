//! The commits of upstream's history, as a sync reports them.

use std::collections::BTreeMap;

use serde::Serialize;

/// A commit of upstream.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Commit {
    /// The full commit hash.
    pub id: String,
    /// The first line of its message.
    pub subject: String,
    /// The files that the commit touches, as paths relative to upstream's folder.
    pub files: Vec<String>,
    /// The number of the pull request that brought the commit in.
    pub pull_request: Option<u32>,
    /// The hash of the commit that merged the pull request, and the pull request's title.
    #[serde(skip)]
    pub merge: Option<(String, String)>,
    /// The text of each file before and after this commit, by path. The texts are loaded only for files that more than
    /// one commit of the sync touches, and are normally empty for other files.
    #[serde(skip)]
    pub texts: BTreeMap<String, [String; 2]>,
}

impl Commit {
    /// Whether the user's input (`typed`) names this commit. The input may be a pull request such as `#12`, or the
    /// start of a hash. Both the commit's own hash and that of its merge commit count.
    pub fn is_named(&self, typed: &str) -> bool {
        /// The shortest abbreviated hash that git accepts.
        const SHORTEST: usize = 4;
        let mut ids = std::iter::once(&self.id).chain(self.merge.as_ref().map(|(id, _)| id));
        match typed.strip_prefix('#') {
            Some(number) => self.pull_request.is_some() && number.parse().ok() == self.pull_request,
            None => {
                typed.len() >= SHORTEST && ids.any(|id| id.starts_with(&typed.to_ascii_lowercase()))
            }
        }
    }
}

/// A commit in a history, with the files that it changed relative to its first parent.
#[derive(Debug, Clone, Default)]
pub struct Revision {
    pub id: String,
    pub parents: Vec<String>,
    /// The date of the commit, in the form `2026-01-31`.
    pub date: String,
    pub subject: String,
    pub message: String,
    pub files: Vec<FileChange>,
}

/// A path that a commit changed, with the git blob ids of its content before and after. An id is `None`
/// if the path was not a regular file at that time.
#[derive(Debug, Clone)]
pub struct FileChange {
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
}
