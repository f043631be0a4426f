//! Finds the differences between an upstream file and its port, and works out the place of each difference.

mod differences;
mod files;
mod moves;
mod names;
mod placer;
pub mod row_digest;
pub mod sections;
mod setting;
mod verdict;

pub use differences::{Differences, Renamed};
pub use names::{brief, is_name_of, without_count};
pub use placer::{Placer, UnrecordedEdits};
pub use setting::may_continue_text;
pub use verdict::is_plain;
