//! A finding, where it stands, and the passages and selections that are made of findings.

pub mod finding;
pub mod passage;
pub mod position;
pub mod selection;
