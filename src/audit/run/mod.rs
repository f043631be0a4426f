//! Runs an audit from start to end, and reruns it cheaply after a change.

pub mod auditor;
pub mod memory;
pub mod pinned;
pub mod rules;
