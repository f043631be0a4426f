//! The lints: checks for faults in the port, such as broken links. Their findings can be given reasons, just as
//! differences from upstream can.

mod all;
mod anchors;
mod conflict_markers;
mod forbid;
mod links;
mod port_file;
mod require;
mod skills;
mod steps;
mod targets;

pub use all::{Linted, Lints, check_keys};
pub use links::link_target;
pub use targets::Question;

use self::port_file::FileLint;

/// The lints that a key under `[lint]` turns on, and that need nothing but one file.
pub const FILE_LINTS: &[FileLint] =
    &[FileLint { key: "conflict-markers", check: conflict_markers::check }];
