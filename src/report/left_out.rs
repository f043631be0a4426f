//! What a command says of files that git would not commit.

use super::terminal::listed;

/// For the files of a plain folder that were not pinned.
pub fn private(paths: &[String]) -> String {
    if paths.is_empty() {
        return String::new();
    }
    format!("Left out what git ignores or does not track: {}.\n", listed(paths))
}
