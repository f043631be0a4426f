//! Decides what a sync does with each file: add it, remove it, move it or merge its content.

pub mod changes;
pub mod content;
pub mod context;
pub mod folders;
pub mod history;
pub mod hosts;
pub mod neighbours;
