//! Renames, folder maps and repeated findings, learned from an audit.

pub mod base;
mod maps;
mod renames;
mod repeated;
mod suggestion;

pub use maps::maps;
pub use renames::{ported_text, renames};
pub use repeated::repeated;
pub use suggestion::{Rule, Suggested, Suggestion};
