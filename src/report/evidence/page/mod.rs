//! Builds `index.html`, the evidence page: a single file that works offline.
//!
//! The Overview, Rules and History tabs are written as HTML, with `maud` escaping the text. The files, findings and
//! reasons are too many for that, so they are embedded as JSON. The page's script builds the view that the URL asks
//! for, and inserts the data only as text, never as markup.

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
