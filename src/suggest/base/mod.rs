//! Finds the commit of upstream that a port was made from.

mod folder;
mod likeness;
mod search;
mod trees;
mod votes;

pub use folder::folder;
pub use likeness::{Likeness, PortIndex};
pub use search::{Base, Confidence, search};
