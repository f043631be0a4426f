//! The tree of one file: its blocks, its sentences, and the parent of each sentence.

pub mod block;
pub mod enclosures;
pub mod nodes;
pub mod offsets;
pub mod parents;
pub mod record;
pub mod sentence;
