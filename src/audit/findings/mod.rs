//! Defines a finding and its position, groups findings into passages, and selects them by command-line arguments.

pub mod finding;
pub mod passage;
pub mod position;
pub mod selection;
