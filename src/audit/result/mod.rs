//! What an audit gives: the findings, the counts and the map of the files.

pub mod audit;
pub mod counts;
pub mod file_map;
