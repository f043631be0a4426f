//! Messages about files that git would not commit.

use super::display::terminal::{listed, shell_word};
use crate::model::counted;

/// Returns a message that these `paths` were not copied from upstream's folder, because git ignores or does not track
/// them. Empty if there are no paths.
pub fn private(paths: &[String]) -> String {
    if paths.is_empty() {
        return String::new();
    }
    format!("Left out what git ignores or does not track: {}.\n", listed(paths))
}

/// Returns a warning that git ignores these `paths`, which were just written into the port. Empty if there are none.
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
