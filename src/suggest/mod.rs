//! Renames, folder maps and repeated findings, learned from an audit.

pub mod base;
mod evidence;
mod maps;
mod narrowing;
mod renames;
mod repeated;
mod suggestion;
mod swaps;

pub use evidence::Ported;
pub use maps::maps;
pub use renames::renames;
pub use repeated::repeated;
pub use suggestion::{Kept, Rule, Suggested, Suggestion};
