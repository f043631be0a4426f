//! The output of `sync`: as text for a terminal, as JSON, as a patch, and as a Markdown report to publish.

pub mod answers;
mod audit;
mod changes;
pub mod conflicts;
mod patch;
mod wording;

pub use audit::{JOB_SUMMARY, audit};
pub use changes::{json, text};
pub use patch::patch;
