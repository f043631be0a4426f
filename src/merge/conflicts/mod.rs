//! Handles the conflicts that a sync leaves to the user: their rows, their current texts, and their answers.
//!
//! An answer is applied by running the same merge again, starting from the old upstream text of the conflict.

mod answer;
pub mod findings;
mod in_text;
pub mod rows;
mod shown;
pub mod successor;
mod typed;
pub mod whole_file;

pub use answer::{Answer, Answered, Resolver, Warning};
pub use shown::OpenConflict;
