//! `parity/decisions.tsv`: the reasons, read as people really save them and edited in place.

pub(crate) mod cell;
pub mod import;
mod read;
pub(crate) mod records;
mod row;
mod write;

use std::ops::Range;

pub use row::{Reason, Ref, Row, Scope, Waiver, is_backlog, is_placeholder};

/// The columns, in the order of a new file.
const COLUMNS: [&str; 6] = ["file", "kind", "upstream", "port", "reason", "ref"];

/// A decisions file: its rows, and its text, so that an edit leaves all else as it was.
#[derive(Debug, Clone, Default)]
pub struct Decisions {
    text: String,
    header: Option<Header>,
    rows: Vec<Row>,
    /// Where each row stands in the text.
    spans: Vec<Range<usize>>,
}

#[derive(Debug, Clone)]
struct Header {
    delimiter: u8,
    /// The position of each of [`COLUMNS`]; only `ref` may be missing.
    positions: [Option<usize>; 6],
    width: usize,
    span: Range<usize>,
}

impl Decisions {
    /// Its rows, in the order of the file.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The text that it was read from.
    pub fn text(&self) -> &str {
        &self.text
    }
}
