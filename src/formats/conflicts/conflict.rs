//! A conflict is stored as its base: the upstream text that the port still stands on.

use serde::{Deserialize, Serialize};

use crate::model::Id;

/// Changes of upstream that a person decides at once.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conflict {
    pub id: Id,
    /// The port's path, or the path that a missing file or folder would have.
    pub file: String,
    /// The file or folder of the pinned upstream.
    pub upstream: String,
    /// What is in the way, where the three texts do not show it.
    pub note: Option<String>,
    /// The saved audit of its sync, which gets the answer.
    pub audit: Option<String>,
    /// What the port had there. Text that was typed later is never overwritten.
    pub port: String,
    pub base: Base,
}

/// How the upstream that the port stands on differs from the pinned one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Base {
    /// By these hunks, which ascend.
    Text(Vec<Hunk>),
    /// It lacks the file or folder.
    Nothing,
    /// It has another file, with this text if it has any. The pinned upstream may have none.
    File(String),
    /// It has the file at another path. The port's file would go to this one.
    Path(String),
    /// It has the `old` term for the `new` one. The port renamed that, for this `reason`.
    Term { old: String, new: String, reason: Option<String> },
}

/// At a byte of the pinned file, with LF line ends: what is there, and what the base has for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hunk {
    pub at: usize,
    pub new: String,
    pub old: String,
}

impl Conflict {
    pub fn hunks(&self) -> &[Hunk] {
        if let Base::Text(hunks) = &self.base { hunks } else { &[] }
    }

    /// Whether `pinned` is the text that its hunks were made for.
    pub fn fits(&self, pinned: &str) -> bool {
        self.hunks()
            .iter()
            .all(|it| pinned.get(it.at..).is_some_and(|rest| rest.starts_with(&it.new)))
    }
}

/// The `pinned` text, which `conflicts` fit, with their bases in it.
pub fn reverted<'a>(pinned: &str, conflicts: impl IntoIterator<Item = &'a Conflict>) -> String {
    let mut hunks = Vec::from_iter(conflicts.into_iter().flat_map(Conflict::hunks));
    hunks.sort_by_key(|hunk| hunk.at);
    let mut text = String::new();
    let mut done = 0;
    // Two hunks share the space between them if the port has their texts in two files.
    for Hunk { at, new, old } in hunks {
        text.extend([&pinned[done.min(*at)..*at], old]);
        done = done.max(at + new.len());
    }
    text + &pinned[done..]
}
