//! Parses and writes the files that the tool keeps in a workspace, such as the config, the decisions and the lock.

pub mod answers;
pub mod config;
pub mod conflicts;
pub mod decisions;
pub mod git_rules;
pub mod history;
pub mod lock;
pub mod manifest;
pub mod merge_message;
pub mod paths;
pub mod table;
mod toml_file;
