//! Splits a delimited table into records.
//!
//! A standard CSV reader takes a hand-typed `"` for the start of a quoted cell, and swallows the rows after it.
//! Here a `"` starts a quoted cell only where a spreadsheet could have written one.

use std::borrow::Cow;
use std::ops::Range;

use crate::model::quoted;

/// The characters that may separate the cells of a table.
pub const DELIMITERS: [u8; 4] = [b'\t', b',', b';', b'|'];

/// The maximum number of line breaks in a quoted cell. If no `"` closes the cell within that limit, the opening `"` is
/// taken as plain text.
const MAX_QUOTED_LINES: usize = 50;

pub struct Cells<'a> {
    pub line: usize,
    /// The bytes of the record in the text, including its line end.
    pub span: Range<usize>,
    pub cells: Vec<Cow<'a, str>>,
}

pub struct Records<'a, F> {
    text: &'a str,
    delimiter: u8,
    at: usize,
    line: usize,
    /// Tells whether a line looks like the start of a new record. A quoted cell may not run on into such a line.
    is_row: F,
}

impl<'a, F: Fn(&str) -> bool> Records<'a, F> {
    /// Creates an iterator over the records of `text`. `start` is the byte offset to begin at, and its line number.
    pub fn new(text: &'a str, start: (usize, usize), delimiter: u8, is_row: F) -> Self {
        let (at, line) = start;
        Self { text, delimiter, at, line, is_row }
    }

    fn ends_cell(&self, at: usize) -> bool {
        self.text
            .as_bytes()
            .get(at)
            .is_none_or(|&byte| matches!(byte, b'\r' | b'\n') || byte == self.delimiter)
    }

    /// Reads the quoted cell at byte `start`. Returns its value, the offset after its closing quote, and the number of
    /// line breaks in the cell. `None` if the opening `"` is just text.
    fn quoted(&self, start: usize) -> Option<(Cow<'a, str>, usize, usize)> {
        let bytes = self.text.as_bytes();
        let mut at = start + 1;
        let mut lines = 0;
        loop {
            at += memchr::memchr2(b'"', b'\n', &bytes[at..])? + 1;
            if bytes[at - 1] == b'\n' {
                lines += 1;
                if lines > MAX_QUOTED_LINES || (self.is_row)(first_line(&self.text[at..]).0) {
                    return None;
                }
            } else if bytes.get(at) == Some(&b'"') {
                at += 1;
            } else {
                let inside = &self.text[start + 1..at - 1];
                let cell = if inside.contains('"') {
                    inside.replace("\"\"", "\"").into()
                } else {
                    inside.into()
                };
                return self.ends_cell(at).then_some((cell, at, lines));
            }
        }
    }
}

/// Quotes `cell` if a spreadsheet would, with one exception. In a tab-separated file, a `"` calls for quoting only if
/// it starts the cell, because `cut` and `awk` do not understand quoting.
pub fn quoted_if_needed(cell: &str, delimiter: char) -> Cow<'_, str> {
    let has_quote = if delimiter == '\t' { cell.starts_with('"') } else { cell.contains('"') };
    if has_quote || cell.contains([delimiter, '\r', '\n']) {
        quoted(cell).into()
    } else {
        cell.into()
    }
}

/// Returns the first line of `text`, and the line's length in bytes including its line end: LF, CRLF or CR.
pub fn first_line(text: &str) -> (&str, usize) {
    let end = memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len());
    (&text[..end], text.len().min(end + 1 + usize::from(text[end..].starts_with("\r\n"))))
}

impl<'a, F: Fn(&str) -> bool> Iterator for Records<'a, F> {
    type Item = Cells<'a>;

    fn next(&mut self) -> Option<Cells<'a>> {
        let start = self.at;
        let line = self.line;
        let bytes = self.text.as_bytes();
        bytes.get(start)?;
        let mut cells = Vec::with_capacity(6);
        loop {
            let rest = &bytes[self.at..];
            let margin = rest.iter().take_while(|&&byte| byte == b' ').count();
            let quoted = (rest.get(margin) == Some(&b'"')).then(|| self.quoted(self.at + margin));
            let (cell, end, lines) = quoted.flatten().unwrap_or_else(|| {
                let length =
                    memchr::memchr3(self.delimiter, b'\n', b'\r', rest).unwrap_or(rest.len());
                (self.text[self.at..self.at + length].into(), self.at + length, 0)
            });
            cells.push(cell);
            self.line += lines;
            if bytes.get(end) != Some(&self.delimiter) {
                let (_, line_end_length) = first_line(&self.text[end..]);
                self.at = end + line_end_length;
                self.line += 1;
                return Some(Cells { line, span: start..self.at, cells });
            }
            self.at = end + 1;
        }
    }
}
