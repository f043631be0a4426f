//! A stored conflict. It records its base: the older upstream text on which the port's text is still based.

use serde::{Deserialize, Serialize};

use crate::model::Id;

/// One or more changes of upstream that a sync could not merge, and that a person resolves together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conflict {
    pub id: Id,
    /// The port's path, or the path that a missing file or folder would have.
    pub file: String,
    /// The file or folder of the pinned upstream.
    pub upstream: String,
    /// Why the merge failed, if the old, new and port texts do not show that.
    pub note: Option<String>,
    /// The saved audit of the sync that made this conflict. The resolution is recorded there.
    pub audit: Option<String>,
    /// The port's text when the conflict was made. It is kept so that later edits are never overwritten.
    pub port: String,
    pub base: Base,
}

/// How the base, the older upstream on which the port is still based, differs from the pinned upstream.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Base {
    /// The file's text differs by these hunks, in ascending order.
    Text(Vec<Hunk>),
    /// The base lacks the file or folder.
    Nothing,
    /// The base has a different file, with this text if it is text. The pinned upstream may lack the file.
    File(String),
    /// The base has the file at another path. The string is the path to which the port's file would move.
    Path(String),
    /// The base says `old` where the pinned upstream says `new`. The port had renamed `old`, for this `reason`.
    Term { old: String, new: String, reason: Option<String> },
}

/// One difference from the base: at byte `at`, the pinned file has `new` and the base has `old`.
/// Bytes are counted with LF line ends.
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

/// Turns the `pinned` text back into the base by undoing the hunks of `conflicts`, which must all fit it.
pub fn reverted<'a>(pinned: &str, conflicts: impl IntoIterator<Item = &'a Conflict>) -> String {
    let mut hunks = Vec::from_iter(conflicts.into_iter().flat_map(Conflict::hunks));
    hunks.sort_by_key(|hunk| hunk.at);
    let mut text = String::new();
    let mut done = 0;
    // Hunks can overlap: if the port has their texts in two files, both include the whitespace between them.
    for Hunk { at, new, old } in hunks {
        text.extend([&pinned[done.min(*at)..*at], old]);
        done = done.max(at + new.len());
    }
    text + &pinned[done..]
}
