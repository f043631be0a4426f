//! The lines that a workspace needs in its `.gitattributes` and `.gitignore` files.

use super::paths::{PARITY, UPSTREAM_ATTRIBUTES, UPSTREAM_IGNORES};
use crate::model::{path, with_line_ends_of};

/// A line, with the comment above it.
pub struct GitRule {
    why: &'static str,
    pattern: String,
    attributes: &'static str,
}

/// The text of `parity/.gitattributes`, with git told to keep the rows of both sides when it merges
/// the file at `decisions`. That file is left alone if it lies outside `parity/`.
pub fn with_union(text: Option<String>, decisions: &str) -> Option<String> {
    let is_plain = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c));
    let Some(name) = path::below(PARITY, decisions).filter(is_plain) else { return text };
    let why = "Branches that each add rows merge with no conflict.";
    Some(with_rule(text, &GitRule { why, pattern: format!("/{name}"), attributes: " merge=union" }))
}

/// What keeps the port's own rules off the upstream called `name`, and the file for each. Neither
/// names its folder itself, so that can still be ignored as a whole.
pub fn for_upstream(name: &str) -> [(&'static str, GitRule); 2] {
    let ignore = GitRule {
        why: "Every pinned file is committed.",
        pattern: format!("!/{name}/**"),
        attributes: "",
    };
    let attributes = GitRule {
        why: "Pinned files are committed byte for byte.",
        pattern: format!("/{name}/**"),
        attributes: " -text -filter -ident -working-tree-encoding",
    };
    [(UPSTREAM_IGNORES, ignore), (UPSTREAM_ATTRIBUTES, attributes)]
}

/// `text` with `rule` at its end, unless the user has a line for that pattern.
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
