//! What every form of a sync's report says in the same words.

use crate::merge::{Change, ChangeKind, State, Upgrade};
use crate::model::{counted, number};

/// `3 changes: 1 conflict, 2 ready, …`.
pub fn counts(sync: &Upgrade) -> String {
    let each = State::ALL.iter().map(|&state| format!("{} {state}", number(sync.count(state))));
    format!("{}: {}", counted(sync.changes.len(), "change"), each.collect::<Vec<_>>().join(", "))
}

pub fn range(sync: &Upgrade) -> String {
    format!("{} {} to {}", sync.name, sync.from.label(), sync.to.label())
}

/// For a file that was renamed, its two paths; else the two texts.
pub fn sides(change: &Change) -> [&str; 2] {
    match (change.kind, &change.old, &change.new) {
        (ChangeKind::FileRenamed, Some(old), Some(new)) => [&old.path, &new.path],
        _ => [change.texts()[0], change.texts()[1]],
    }
}
