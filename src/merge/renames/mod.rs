//! Makes the port's renames.

pub mod fix;
pub mod renamer;
