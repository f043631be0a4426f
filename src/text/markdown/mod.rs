//! Parses Markdown with `pulldown_cmark`, and turns the parser's events into blocks and sentences.

mod blocks;
mod body;
mod cut_tables;
mod dollars;
mod inline;
mod masker;
mod masks;
mod mdx_fences;
mod references;
mod rows;
mod templates;
mod walker;

pub use blocks::OPTIONS;
pub use body::{split, split_reusing};
pub use masker::masked;
