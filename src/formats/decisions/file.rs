//! A decisions file, with the place of each row in its text.

use std::ops::Range;

use super::row::Row;

/// The columns, in the order of a new file.
pub const COLUMNS: [&str; 7] = ["file", "kind", "upstream", "port", "reason", "ref", "where"];

// The index of each column in `COLUMNS`.
pub const FILE: usize = 0;
pub const KIND: usize = 1;
pub const UPSTREAM: usize = 2;
pub const PORT: usize = 3;
pub const REASON: usize = 4;
pub const REF: usize = 5;
pub const WHERE: usize = 6;

/// A decisions file: its rows, and its text, so that an edit leaves all else as it was.
#[derive(Debug, Clone, Default)]
pub struct Decisions {
    pub(super) text: String,
    pub(super) header: Option<Header>,
    pub(super) rows: Vec<Row>,
    /// The byte range of each row in `text`.
    pub(super) spans: Vec<Range<usize>>,
}

#[derive(Debug, Clone)]
pub struct Header {
    pub(super) delimiter: u8,
    /// The position of each of [`COLUMNS`]; only `ref` and `where` may be missing.
    pub(super) positions: [Option<usize>; COLUMNS.len()],
    pub(super) width: usize,
    pub(super) span: Range<usize>,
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
