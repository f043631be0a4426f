//! Messages about files that git would not commit.

use super::display::terminal::{listed, shell_word};
use crate::model::counted;

/// The message that lists the files of a plain folder that were left out of the pin.
pub fn private(paths: &[String]) -> String {
    if paths.is_empty() {
        return String::new();
    }
    format!("Left out what git ignores or does not track: {}.\n", listed(paths))
}

/// The warning that git ignores files that were just written into the port.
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
