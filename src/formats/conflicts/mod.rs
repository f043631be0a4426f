//! `parity/conflicts.toml`: the changes that a sync could not merge, and left for a person to resolve.

mod conflict;
mod file;
mod format1;

pub use conflict::{Base, Conflict, Hunk, reverted};
pub use file::Conflicts;
