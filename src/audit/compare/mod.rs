//! What differs between the two files of a pair.

mod differences;
mod moves;
pub mod reach;
pub mod row_digest;
mod verdict;

pub use differences::{Differences, Renamed};
pub use verdict::is_plain;
