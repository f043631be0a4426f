//! What a sync leaves to a person: the rows that wait, what each conflict looks like now, and what
//! an answer writes. An answer is the same merge again, from the base of the conflict.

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
