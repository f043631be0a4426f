//! Makes the port's renames.

pub mod fix;
pub mod habits;
pub mod renamer;
