//! Merges a new upstream into the port.
//!
//! A Markdown file goes through these steps, a module each: its three `versions` are cut into
//! `pieces` and joined by `bonds`; those make a list of each `region`, which gets its `standing`;
//! `harm` finds more conflicts, and `growth` holds back what depends on a conflict; the `draft` orders what is left; `gaps` types it;
//! and the `guard` splits the result again. The `summary` says what was done, and what is `stored` of
//! each conflict. Other text merges by `lines`.

mod cause;
mod change;
mod conflicts;
mod files;
mod laws;
mod lines;
mod markdown;
mod reasons;
mod release;
mod renames;
mod writes;

pub use change::{Change, ChangeKind, State};
pub use conflicts::rows::settle;
pub use conflicts::splice;
pub use files::context::Context;
pub use files::history::Skip;
pub use files::neighbours::is_free;
pub use release::{Release, Upgrade};
pub use renames::fix::{Fix, fixes};
pub use renames::renamer::Habits;
pub use writes::{Write, write_into};
