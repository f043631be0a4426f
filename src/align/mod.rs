//! Files, then sentences, to pairs.
//!
//! Each step sees only what the cheaper steps before it left unpaired. No step can hide a
//! difference: a pair is either the same text or a finding, and so is what stays unpaired.

mod across;
mod alignment;
mod bag;
mod blocks;
mod exact;
mod files;
mod fuzzy;
mod index;
pub mod lines;
pub mod links;
mod matching;
mod order;
mod pair;
mod parentage;
mod rename;
mod rewritten;
mod rows;
pub mod sequence;
mod similarity;
mod stream;

pub use across::Leftovers;
pub use alignment::Alignment;
pub use exact::is_stray;
pub use files::FilePair;
pub use links::{ChangedAnchors, FileLinks, Links, Page};
pub use pair::{Pair, Placement, Run};
pub use parentage::Parentage;
pub use rename::{Instance, Renames};
pub use rewritten::Rewritten;
pub use similarity::Similarity;
pub use stream::{Aligner, Earlier, Streamed};
