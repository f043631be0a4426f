//! Walks the parser's events and hands their text to the builder.

mod blocks;
mod body;
mod cut_tables;
mod dollars;
mod inline;
mod masker;
mod masks;
mod references;
mod rows;
mod templates;
mod walker;

pub use blocks::OPTIONS;
pub use body::{split, split_reusing};
pub use masker::masked;
