//! Walks the parser's events and hands their text to the builder.

mod blocks;
mod body;
mod inline;
mod masks;
mod references;
mod walker;

pub use body::{split, split_like};
pub use walker::Dialect;
