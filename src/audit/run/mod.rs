//! One audit from start to end, and the next one after a change.

pub mod auditor;
pub mod memory;
pub mod pinned;
pub mod rules;
