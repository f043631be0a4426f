//! `parity/.gitattributes`, by which branches that add rows merge.

use super::paths::PARITY;
use crate::model::{path, with_line_ends_of};

/// `text` with git told to keep the rows of both sides when it merges the file at `decisions`.
/// What the user has set for that file stays, and so does a file that lies outside `parity/`.
pub fn with_union(text: Option<String>, decisions: &str) -> Option<String> {
    let is_plain = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c));
    let Some(name) = path::below(PARITY, decisions).filter(is_plain) else { return text };
    let text = text.unwrap_or_default();
    let is_set = |line: &str| {
        line.split_whitespace().next().is_some_and(|it| it.trim_start_matches('/') == name)
    };
    if text.lines().any(is_set) {
        return Some(text);
    }
    let line_end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let lines = format!(
        "{line_end}# Branches that each add rows merge with no conflict.\n/{name} merge=union\n"
    );
    Some(text.clone() + &with_line_ends_of(&text, &lines))
}
