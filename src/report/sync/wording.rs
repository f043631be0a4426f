//! Phrases that the text and Markdown reports of a sync share.

use crate::merge::{Change, ChangeKind, State, Upgrade};
use crate::model::{counted, number};

/// Counts the changes of `sync` by state, as in `3 changes: 1 conflict, 2 ready, …`.
pub fn counts(sync: &Upgrade) -> String {
    let each = State::ALL.iter().map(|&state| format!("{} {state}", number(sync.count(state))));
    format!("{}: {}", counted(sync.changes.len(), "change"), each.collect::<Vec<_>>().join(", "))
}

pub fn range(sync: &Upgrade) -> String {
    format!("{} {} to {}", sync.name, sync.from.label(), sync.to.label())
}

/// Returns upstream's old and new text for `change`, or the old and new path if it renames a file.
pub fn sides(change: &Change) -> [&str; 2] {
    match (change.kind, &change.old, &change.new) {
        (ChangeKind::FileRenamed, Some(old), Some(new)) => [&old.path, &new.path],
        _ => {
            let [old, new, _] = change.texts();
            [old, new]
        }
    }
}
