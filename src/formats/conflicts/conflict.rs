//! A conflict as it is stored between runs. It records its base text: the older upstream text that the port still
//! follows.

use serde::{Deserialize, Serialize};

use crate::model::Id;

/// One or more changes of upstream that a sync could not merge, and that a person resolves together.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Conflict {
    pub id: Id,
    /// The path of the port's file or folder. If the port lacks it, the path that it would have.
    pub file: String,
    /// The path of the corresponding file or folder in the pinned upstream.
    pub upstream: String,
    /// Why the merge failed, if that is not evident from the texts of the old upstream, the new upstream and the port.
    pub note: Option<String>,
    /// The path of the Markdown report that the sync saved when it made this conflict, such as
    /// `evidence/sync-kit-1.0-to-1.1.md`. The user's answer is recorded in that report.
    pub audit: Option<String>,
    /// The port's text when the conflict was made. `resolve` uses it to detect later edits, so that it never overwrites
    /// them.
    pub port: String,
    pub base: Base,
}

/// How a conflict's base differs from the pinned upstream. The base is the older version of upstream that the port
/// still follows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Base {
    /// The file's base text differs from its pinned text by these hunks, in ascending order.
    Text(Vec<Hunk>),
    /// The older upstream, which the port still follows, lacks the file or folder.
    Nothing,
    /// The whole file differs, or the pinned upstream lacks it. Holds the older upstream's text of the file, or an
    /// empty string for a binary file.
    File(String),
    /// Upstream has moved the file, and the port has not. The string is the path to which the port's file would move.
    Path(String),
    /// Upstream has replaced the term `old` by `new`. The port had a rename for `old`, with this `reason`.
    Term { old: String, new: String, reason: Option<String> },
}

/// One difference between a pinned upstream file and a conflict's base text: at byte `at`, the pinned file has `new`
/// and the base text has `old`. Bytes are counted with LF line ends.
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

    /// Whether this conflict still applies to the upstream text `pinned`: each hunk's `new` text is at its recorded
    /// byte.
    pub fn fits(&self, pinned: &str) -> bool {
        self.hunks()
            .iter()
            .all(|it| pinned.get(it.at..).is_some_and(|rest| rest.starts_with(&it.new)))
    }
}

/// Rebuilds the base text: starts from the pinned upstream text, and undoes each conflict's hunks. The caller must
/// check `Conflict::fits` for each conflict first.
pub fn reverted<'a>(pinned: &str, conflicts: impl IntoIterator<Item = &'a Conflict>) -> String {
    let mut hunks = Vec::from_iter(conflicts.into_iter().flat_map(Conflict::hunks));
    hunks.sort_by_key(|hunk| hunk.at);
    let mut text = String::new();
    let mut done = 0;
    // Hunks can overlap. Say that the port keeps two neighbouring upstream sentences in different files. Each sentence
    // then gets a hunk, and both hunks include the whitespace between the sentences.
    for Hunk { at, new, old } in hunks {
        text.extend([&pinned[done.min(*at)..*at], old]);
        done = done.max(at + new.len());
    }
    text + &pinned[done..]
}
