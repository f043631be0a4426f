//! Pairs upstream's files with the port's, and then the sentences in each pair of files.
//!
//! Each step sees only the sentences that the cheaper steps before it left unpaired. A wrong pairing cannot
//! hide a difference: every pair whose texts differ is reported, and so is every unpaired sentence.

mod across;
mod alignment;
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
mod partners;
mod rename;
mod repeats;
mod rewritten;
mod rows;
mod saved;
mod search;
pub mod sequence;
mod similarity;
mod stream;
mod tags;
mod word_ids;

pub use alignment::Alignment;
pub use exact::is_generic;
pub use files::FilePair;
pub use links::{Anchors, ChangedAnchors, FileLinks, Links, Page};
pub use pair::{Pair, Placement, Run};
pub use parentage::Parentage;
pub use rename::{Instance, Renames};
pub use rewritten::Rewritten;
pub use similarity::Similarity;
pub use stream::{Aligner, Earlier, Streamed};
