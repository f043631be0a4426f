//! Builds `index.html`, the evidence page: a single file that works offline.
//!
//! The overview, the rules and the history are written as HTML, which `maud` escapes. There are too
//! many files, findings and reasons for that, so those are embedded as JSON. The page's script
//! builds the view that the URL asks for, and inserts the data only as text, never as markup.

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
