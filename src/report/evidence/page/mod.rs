//! `index.html`: one file that works offline.
//!
//! The overview, the rules and the history are HTML, which `maud` escapes. Files, findings and
//! reasons are too many for that. They are data, from which the script builds the view that the
//! address names; it sets text, and never markup.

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
