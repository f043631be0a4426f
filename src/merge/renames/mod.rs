//! Applies the config's rename rules, both to new upstream text in a sync and to the port's existing text in `fix`.

pub mod edits;
pub mod fix;
mod own_links;
pub mod renamer;
pub mod scripts;
pub mod successors;
pub mod uncovered;
pub mod usage;
