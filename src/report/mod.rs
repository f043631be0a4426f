//! Values to text, JSON, Markdown, the page and charts.

pub mod base;
pub mod conflicts;
pub mod diff;
mod escape;
pub mod evidence;
pub mod fixes;
mod forge;
pub mod github;
pub mod headline;
pub mod json;
mod layout;
pub mod left_out;
pub mod markdown;
pub mod marks;
pub mod passage;
pub mod reasons;
mod remedy;
mod selected;
mod since;
pub mod suggestions;
pub mod sync;
pub mod terminal;
pub mod text;
mod view;

pub use view::{Scored, View};
