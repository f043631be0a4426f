//! `parity/conflicts.toml`: what a sync left for a person.

mod conflict;
mod file;
mod format1;

pub use conflict::{Base, Conflict, Hunk, reverted};
pub use file::Conflicts;
