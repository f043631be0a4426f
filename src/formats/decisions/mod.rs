//! `parity/decisions.tsv`: the reasons, read as people really save them and edited in place.

mod file;
pub mod import;
mod read;
mod row;
mod write;

pub use file::Decisions;
pub use row::{Reason, Ref, Row, Scope, Waiver, is_backlog, is_placeholder};
