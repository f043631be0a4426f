//! Renames, folder maps, site addresses and repeated findings, learned from an audit.

pub mod base;
mod maps;
mod paths;
mod renames;
mod repeated;
mod suggestion;
mod urls;

pub use maps::maps;
pub use paths::path_renames;
pub use renames::{Ported, renames, replaced_names, swaps_in};
pub use repeated::repeated;
pub use suggestion::{Kept, Rule, Suggested, Suggestion};
pub use urls::urls;
