//! Checks of the port alone. Their findings take reasons like any other.

mod all;
mod anchors;
mod conflict_markers;
mod forbid;
mod links;
mod require;
mod skills;
mod steps;
mod targets;

pub use all::{Linted, Lints};
pub use links::link_target;
pub use targets::Question;
