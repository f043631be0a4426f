//! Shows a passage, which is a group of neighbouring findings with one status and reason.
//!
//! [`layout`] puts the sentences of a pair of files in order. [`Reading`] turns a passage into
//! lines in that order, and the other modules print those lines as text, Markdown or JSON.

mod json;
pub mod layout;
mod markdown;
mod reading;
mod text;
mod wording;

pub use json::json;
pub use markdown::markdown;
pub use reading::{Reading, diff};
pub use text::{Length, lines_as_text, text};
pub use wording::{kinds, notes};
