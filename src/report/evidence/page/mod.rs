//! Builds `index.html`, the evidence page: a single file that works offline.
//!
//! The Overview, Rules and History tabs are written as HTML, with `maud` escaping the text. There are too many files,
//! findings and reasons to write as HTML, so they are embedded as JSON. From that JSON, the page's script builds the
//! view that the URL asks for. It inserts the data only as text, never as markup.

mod assets;
mod blocks;
mod data;
mod frame;
mod history;
mod keys;
mod marking;
mod overview;
mod rules;
mod shapes;
mod shown;
mod styles;

pub use frame::render;
