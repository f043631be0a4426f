//! Walks the parser's events and hands their text to the builder.

mod blocks;
mod inline;
mod references;
mod walker;

pub use blocks::split;
