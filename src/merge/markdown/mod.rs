//! Merges one Markdown file.

pub mod bonds;
pub mod draft;
pub mod extent;
pub mod gaps;
pub mod merge;
pub mod pieces;
pub mod region;
pub mod standing;
pub mod steps;
pub mod stored;
pub mod summary;
pub mod ties;
pub mod versions;
pub mod words;
