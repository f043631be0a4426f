//! Walks the parser's events and hands their text to the builder.

mod blocks;
mod body;
mod inline;
mod masks;
mod references;
mod walker;

pub use blocks::OPTIONS;
pub use body::{split, split_like};
pub use masks::masked;
pub use walker::Dialect;
