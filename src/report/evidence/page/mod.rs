//! `index.html`: one file that works offline.
//!
//! The overview, the rules and the history are HTML, which `maud` escapes. Files, findings and
//! reasons are too many for that. They are data, from which the script builds the view that the
//! address names; it sets text, and never markup.

mod assets;
mod data;
mod frame;
mod history;
mod keys;
mod marking;
mod overview;
mod paragraphs;
mod rules;
mod shown;

pub use frame::render;
