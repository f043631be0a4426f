//! What a sync says of upstream's history.

use serde::Serialize;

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
