//! Finds the commit of upstream that a port was made from.

mod folder;
mod likeness;
mod search;

pub use folder::folder;
pub use likeness::PortIndex;
pub use search::{Base, Confidence, search};
