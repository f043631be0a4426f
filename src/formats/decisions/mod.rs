//! `parity/decisions.tsv`: the reasons for findings. It is read as editors and spreadsheets save it, and edited
//! in place.

mod file;
pub mod format1;
pub mod import;
pub mod markers;
pub mod place;
mod read;
mod reason;
mod row;
mod write;

pub use file::Decisions;
pub use place::Clause;
pub(crate) use place::Place;
pub use reason::{Reason, Ref, is_backlog, is_placeholder};
pub use row::{Key, Row, SECTION, Scope, Waiver};
