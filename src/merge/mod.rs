//! Merges a new upstream into the port.
//!
//! | Stage | Job |
//! |---|---|
//! | [`files`] | what becomes of each file: added, removed, renamed, or merged |
//! | [`markdown`], [`lines`] | the merge of one file, by sentence or by line |
//! | [`renames`] | applying the rename rules to upstream's new text, and to the port for the `fix` command |
//! | [`laws`], [`across`], [`anchors`], [`lost_files`] | the checks. A change that fails one becomes a conflict |
//! | [`conflicts`] | recording conflicts in the decisions file, and applying the user's answers |
//!
//! [`sync`] runs these stages in that order.

mod across;
mod anchors;
mod cause;
mod change;
mod conflicts;
mod declined;
mod files;
mod laws;
mod lines;
mod lost_files;
mod markdown;
mod reasons;
mod release;
mod renames;
mod sync;
mod writes;

pub use anchors::{MisledLink, misled_links};
pub use cause::Cause;
pub use change::{Change, ChangeKind, State};
pub use conflicts::successor;
pub use conflicts::whole_file::{check_free, text_of};
pub use conflicts::{Answer, Answered, OpenConflict, Resolver, Warning};
pub use files::context::Context;
pub use files::history::Skip;
pub use files::neighbours::is_free;
pub use lost_files::lost_files;
pub use release::{Gate, Release, Upgrade};
pub use renames::edits::Fix;
pub use renames::fix::{Fixed, fixes};
pub use renames::successors::successors;
pub use renames::uncovered::{Uncovered, uncovered};
pub use renames::usage::RenameUsage;
pub use sync::{Merged, SyncInput, pair_release_files};
pub use writes::{Write, combine_writes, duplicate_target_path, write_into};
