//! Works out what the `suggest` command proposes from a port's findings: renames, `[[map]]` entries for moved folders,
//! site URLs, and groups of identical findings that can share a reason.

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
