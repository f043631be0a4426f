//! Renders results as text, JSON, Markdown, the HTML page and charts.

pub mod base;
pub mod display;
pub mod evidence;
pub mod fixes;
mod forge;
pub mod json;
pub mod left_out;
pub mod passage;
pub mod score;
pub mod suggestions;
pub mod sync;

pub use score::view::{Scored, View};
