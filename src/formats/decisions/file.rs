//! A parsed decisions file, which remembers the byte range of each row in its text.

use std::ops::Range;

use super::row::Row;

/// The names of the columns of the decisions file, in the order that a new file has them.
pub const COLUMNS: [&str; 7] = ["file", "kind", "upstream", "port", "reason", "ref", "where"];

// The index of each column in `COLUMNS`.
pub const FILE: usize = 0;
pub const KIND: usize = 1;
pub const UPSTREAM: usize = 2;
pub const PORT: usize = 3;
pub const REASON: usize = 4;
pub const REF: usize = 5;
pub const WHERE: usize = 6;

/// A parsed decisions file. It keeps the original text beside the rows, so that an edit changes no other line.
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
    /// For each name in `COLUMNS`, the index of that column in the file. Only `ref` and `where` may be missing.
    pub(super) positions: [Option<usize>; COLUMNS.len()],
    pub(super) width: usize,
    pub(super) span: Range<usize>,
}

impl Decisions {
    /// Returns the rows, in the order of the file.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Returns the text of the decisions file, as it was parsed.
    pub fn text(&self) -> &str {
        &self.text
    }
}
