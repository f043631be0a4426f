//! Values to text, JSON, Markdown, the page and charts.

pub mod conflicts;
pub mod diff;
mod entry;
pub mod evidence;
pub mod github;
pub mod headline;
pub mod json;
pub mod markdown;
pub mod marks;
mod remedy;
pub mod suggestions;
pub mod sync;
pub mod terminal;
pub mod text;
mod view;

pub use entry::entry;
pub use view::View;
