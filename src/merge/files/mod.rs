//! Decides what becomes of each file.

pub mod changes;
pub mod content;
pub mod context;
pub mod folders;
pub mod history;
pub mod hosts;
pub mod neighbours;
