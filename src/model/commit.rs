//! What a sync says of upstream's history.

use std::collections::BTreeMap;

use serde::Serialize;

/// A commit of upstream.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Commit {
    /// Its full name.
    pub id: String,
    /// The first line of its message.
    pub subject: String,
    /// The files that it touches, by their paths inside the upstream.
    pub files: Vec<String>,
    /// The number of the pull request that brought it.
    pub pull_request: Option<u32>,
    /// The commit that merged that, and its title.
    #[serde(skip)]
    pub merge: Option<(String, String)>,
    /// The text before and after it, of each of its files that another commit touches too.
    #[serde(skip)]
    pub texts: BTreeMap<String, [String; 2]>,
}

impl Commit {
    /// Whether `typed` is the start of its id or of its merge's, or `#` and its pull request.
    pub fn is_named(&self, typed: &str) -> bool {
        /// As in git.
        const SHORTEST: usize = 4;
        let mut ids = std::iter::once(&self.id).chain(self.merge.as_ref().map(|merge| &merge.0));
        match typed.strip_prefix('#') {
            Some(number) => self.pull_request.is_some() && number.parse().ok() == self.pull_request,
            None => {
                typed.len() >= SHORTEST && ids.any(|id| id.starts_with(&typed.to_ascii_lowercase()))
            }
        }
    }
}

/// A commit of a history, by what it did to its first parent.
#[derive(Debug, Clone, Default)]
pub struct Revision {
    pub id: String,
    pub parents: Vec<String>,
    /// As `2026-01-31`.
    pub date: String,
    pub subject: String,
    pub message: String,
    pub files: Vec<FileChange>,
}

/// A path that a commit changed, with git's names for its content before and after. Where there
/// was no regular file, there is no name.
#[derive(Debug, Clone)]
pub struct FileChange {
    pub path: String,
    pub old: Option<String>,
    pub new: Option<String>,
}
