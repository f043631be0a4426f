//! The files that a workspace stores: text to values, and back.

pub mod answers;
pub mod attributes;
pub mod config;
pub mod conflicts;
pub mod decisions;
pub mod history;
pub mod lock;
pub mod paths;
pub mod table;
mod toml_file;
