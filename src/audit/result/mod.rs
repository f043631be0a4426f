//! The result of an audit: the findings, the counts, and what became of each file.

pub mod audit;
pub mod counts;
pub mod file_map;
