//! The plain values that every other module shares.

mod commit;
mod digest;
mod error;
mod file;
mod id;
pub mod lfs;
mod line_ends;
mod numbers;
pub mod path;
mod percent;
mod plan;
mod progress;
mod quoting;
pub mod side;
pub mod three_way;
mod tree;
mod unicode;
pub mod visible;
mod vocabulary;

pub use commit::{Commit, FileChange, Revision};
pub use digest::Digest;
pub use error::{Error, Result, nearest};
pub use file::{Blob, File, Fingerprint, MAX_FILE_BYTES, Markdown, Mode, Opened, Storage};
pub use id::{Id, Ids, PassageId};
pub use line_ends::{LineNumbers, spliced, whole_lines, with_line_ends_of, with_line_feeds};
pub use numbers::{counted, number, overlap};
pub use percent::Percent;
pub use plan::{Edit, Plan, Premise};
pub use progress::Progress;
pub use quoting::{quoted, unquoted};
pub use tree::Tree;
pub use unicode::{composed, decode, encoded_like};
pub(crate) use vocabulary::vocabulary;
pub use vocabulary::{Disposition, Flag, Kind, Status, Verdict};
