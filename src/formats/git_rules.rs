//! The lines that a workspace needs in its `.gitattributes` and `.gitignore` files.

use super::paths::{PARITY, UPSTREAM_ATTRIBUTES, UPSTREAM_IGNORES};
use crate::model::{path, with_line_ends_of};

/// One line of a `.gitignore` or `.gitattributes` file, with the comment that goes above it.
pub struct GitRule {
    why: &'static str,
    pattern: String,
    attributes: &'static str,
}

/// Adds a `merge=union` line for the decisions file, so that a git merge keeps the rows of both branches. `text` is the
/// content of `parity/.gitattributes`. Adds nothing if the decisions file is outside `parity/`, or has unusual
/// characters in its name.
pub fn with_union(text: Option<String>, decisions: &str) -> Option<String> {
    let is_plain = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c));
    let Some(name) = path::below(PARITY, decisions).filter(is_plain) else { return text };
    let why = "Branches that each add rows merge with no conflict.";
    Some(with_rule(text, &GitRule { why, pattern: format!("/{name}"), attributes: " merge=union" }))
}

/// Returns a `.gitignore` line and a `.gitattributes` line, each with the path of the file it goes in. They make git
/// commit every file in `upstream/NAME/` byte for byte, whatever the port's own git settings say.
/// The patterns match only the folder's contents, so a user can still ignore the folder as a whole.
pub fn for_upstream(name: &str) -> [(&'static str, GitRule); 2] {
    let ignore = GitRule {
        why: "Every pinned file is committed.",
        pattern: format!("!/{name}/**"),
        attributes: "",
    };
    let attributes = GitRule {
        why: "Pinned files are committed byte for byte.",
        pattern: format!("/{name}/**"),
        // `!` resets an attribute. Git also accepts `-working-tree-encoding`, but `cargo package` refuses that.
        attributes: " -text -filter -ident !working-tree-encoding",
    };
    [(UPSTREAM_IGNORES, ignore), (UPSTREAM_ATTRIBUTES, attributes)]
}

/// Appends the given rule to `text`, a `.gitignore` or `.gitattributes` file, unless a line has that pattern already.
pub fn with_rule(text: Option<String>, GitRule { why, pattern, attributes }: &GitRule) -> String {
    let text = text.unwrap_or_default();
    let is_set = |line: &str| {
        line.split_whitespace()
            .next()
            .is_some_and(|it| it.trim_start_matches('/') == pattern.trim_start_matches('/'))
    };
    if text.lines().any(is_set) {
        return text;
    }
    let line_end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let why = if text.contains(why) { String::new() } else { format!("# {why}\n") };
    text.clone() + &with_line_ends_of(&text, &format!("{line_end}{why}{pattern}{attributes}\n"))
}
