//! What has changed between two audits.

pub mod change;
pub mod loosened;
