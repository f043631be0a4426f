//! Makes the port's renames.

pub mod fix;
pub mod renamer;
pub mod scripts;
pub mod successors;
pub mod uncovered;
pub mod usage;
