//! The reasons file of the Pi port: `file`, `sentence-prefix`, `reason`, `decision-ref`.

use super::reason::Reason;
use crate::model::{Error, Result, path};

const COLUMNS: [&str; 4] = ["file", "sentence-prefix", "reason", "decision-ref"];

/// A reason for the port sentence that starts with `prefix`.
#[derive(Debug)]
pub struct Imported {
    /// Its line in the file.
    pub line: usize,
    /// The port's file.
    pub file: String,
    /// The start of the sentence as typed, markup included.
    pub prefix: String,
    /// Why.
    pub reason: Reason,
}

/// Reads the file, which is tab-separated with no quoting. `path` is for messages.
///
/// # Errors
/// When it has no such header.
pub fn parse(path: &str, text: &str) -> Result<Vec<Imported>> {
    let text = text.replace("\r\n", "\n");
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(b'\t').quoting(false).flexible(true).has_headers(false);
    // The reader skips empty lines without counting them, so lines are counted here.
    let numbers = text.split(['\n', '\r']).zip(1..).filter(|(line, _)| !line.is_empty());
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    let mut records = records.zip(numbers.map(|(_, number)| number));
    let header = records.find_map(|(record, _)| {
        let position =
            |name: &str| record.iter().position(|cell| cell.trim().eq_ignore_ascii_case(name));
        let positions = COLUMNS.map(position);
        positions[..3].iter().all(Option::is_some).then_some(positions)
    });
    let expected = || Error::in_file(path, format!("expected the header {}", COLUMNS.join(", ")));
    let header = header.ok_or_else(expected)?;
    let is_row = |record: &csv::StringRecord| {
        !record.as_slice().trim().is_empty() && !record.as_slice().starts_with('#')
    };
    let rows = records.filter(|(record, _)| is_row(record)).map(|(record, line)| {
        let [file, prefix, reason, refs] =
            header.map(|at| at.and_then(|at| record.get(at)).unwrap_or_default());
        let reason = Reason::new(reason, Some(refs));
        Imported { line, file: path::typed(file.trim()), prefix: prefix.trim().to_owned(), reason }
    });
    Ok(rows.collect())
}
