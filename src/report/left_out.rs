//! What a command says of files that git would not commit.

use super::display::terminal::{listed, shell_word};
use crate::model::counted;

/// For the files of a plain folder that were not pinned.
pub fn private(paths: &[String]) -> String {
    if paths.is_empty() {
        return String::new();
    }
    format!("Left out what git ignores or does not track: {}.\n", listed(paths))
}

/// For the files that were just written into the port, and that git ignores.
pub fn ignored(paths: &[String]) -> String {
    if paths.is_empty() {
        return String::new();
    }
    let words = Vec::from_iter(paths.iter().map(|path| shell_word(path))).join(" ");
    format!(
        "Git ignores {}. What no clone will have counts as dropped.\n\
         To carry it, change the rule, or run: git add --force -- {words}\n",
        counted(paths.len(), "new file")
    )
}
