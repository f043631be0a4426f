//! Merges a new upstream into the port.
//!
//! A Markdown file goes through these steps, a module each: its three `versions` are cut into
//! `pieces` and joined by `bonds`; those make a list of each `region`, which gets its `standing`;
//! `harm` finds more conflicts, and `growth` holds back what depends on a conflict; the `draft` orders what is left; `gaps` types it;
//! and the `guard` splits the result again. The `summary` says what was done, and what is `stored` of
//! each conflict. Other text merges by `lines`.

mod bonds;
mod change;
mod content;
mod context;
mod draft;
mod extent;
mod files;
mod fix;
mod gaps;
mod growth;
mod guard;
mod harm;
mod history;
mod lines;
mod markdown;
mod neighbours;
mod pieces;
mod reasons;
mod region;
mod release;
mod renames;
mod rows;
pub mod splice;
mod standing;
mod steps;
mod stored;
mod summary;
mod versions;
mod words;
mod writes;

pub use change::{Change, ChangeKind, State};
pub use context::Context;
pub use fix::{Fix, fixes};
pub use history::Skip;
pub use neighbours::is_free;
pub use release::{Release, Upgrade};
pub use renames::Habits;
pub use rows::settle;
pub use writes::{Write, write_into};
