//! A passage: laid out among its neighbours, and then as text, Markdown or JSON.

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
