//! Imports reasons from the table format of another project, the port of the pstack plugin to the Pi agent. Its columns
//! are `file`, `sentence-prefix`, `reason` and `decision-ref`.

use std::borrow::Cow;

use super::reason::Reason;
use crate::formats::table::records::{Cells, DELIMITERS, Records};
use crate::model::{Error, Result, path, with_line_feeds};

const COLUMNS: [&str; 4] = ["file", "sentence-prefix", "reason", "decision-ref"];

/// A reason for the port sentence that starts with `prefix`.
#[derive(Debug)]
pub struct Imported {
    /// The line number in the imported file.
    pub line: usize,
    /// The path of the port's file that has the sentence.
    pub file: String,
    /// The start of the sentence as typed, markup included.
    pub prefix: String,
    /// Why the port differs.
    pub reason: Reason,
}

/// Parses the `text` of a table of reasons to import. `path` is for messages.
///
/// # Errors
/// When no line names the columns `file`, `sentence-prefix` and `reason`.
pub fn parse(path: &str, text: &str) -> Result<Vec<Imported>> {
    let text = with_line_feeds(text);
    let table = DELIMITERS.into_iter().find_map(|delimiter| {
        let mut records = records(&text, delimiter).into_iter();
        let header = records.find_map(|(_, cells)| {
            let position =
                |name: &str| cells.iter().position(|cell| cell.trim().eq_ignore_ascii_case(name));
            Some(COLUMNS.map(position)).filter(|all| all[..3].iter().all(Option::is_some))
        });
        Some((header?, records))
    });
    let expected = || Error::in_file(path, format!("expected the header {}", COLUMNS.join(", ")));
    let (header, records) = table.ok_or_else(expected)?;
    let is_row = |cells: &[Cow<'_, str>]| {
        cells.iter().any(|cell| !cell.trim().is_empty()) && !cells[0].starts_with('#')
    };
    let rows = records.filter(|(_, cells)| is_row(cells)).map(|(line, cells)| {
        let [file, prefix, reason, refs] =
            header.map(|at| at.and_then(|at| cells.get(at)).map_or("", |it| it.trim()));
        let reason = Reason::new(reason, Some(refs));
        Imported { line, file: path::typed(file), prefix: prefix.to_owned(), reason }
    });
    Ok(rows.collect())
}

/// Splits `text` into records, and returns the line number and the cells of each.
fn records<'a>(text: &'a str, delimiter: u8) -> Vec<(usize, Vec<Cow<'a, str>>)> {
    let records = Records::new(text, (0, 1), delimiter, |line| line.contains('\t'));
    let cells = |record: Cells<'a>| {
        // The script that writes this format never quotes cells. So if a parsed cell contains a tab, `Records` has
        // mistaken literal `"` characters for quoting, and has joined several cells. In that case, split the line at
        // every tab.
        let has_literal_quotes =
            delimiter == b'\t' && record.cells.iter().any(|cell| cell.contains('\t'));
        let typed = text[record.span].trim_end_matches('\n').split('\t').map(Cow::from);
        (record.line, if has_literal_quotes { typed.collect() } else { record.cells })
    };
    records.map(cells).collect()
}
