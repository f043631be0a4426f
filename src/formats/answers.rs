//! The table that `accept --from` reads: `id`, `reason` and `ref`.

use std::borrow::Cow;

use super::decisions::Reason;
use super::table::cell::{self, Holds};
use super::table::records::{Cells, DELIMITERS, Records};
use crate::model::{Error, Id, PassageId, Result};

/// One row of it.
#[derive(Debug)]
pub struct TableRow {
    pub line: usize,
    /// That of a finding or a passage, as typed.
    pub id: String,
    pub reason: Reason,
}

/// The position of the `id`, `reason` and `ref` cells, and how many cells a row may have.
struct Columns([Option<usize>; 3], usize);

fn is_id(cell: &str) -> bool {
    Id::parse(cell.trim()).is_some() || PassageId::parse(cell.trim()).is_some()
}

/// Each row, or why it cannot be read. With no header, the columns are in the order above.
///
/// # Errors
/// When `text` is no such table. `path` is for messages.
pub fn parse(path: &str, text: &str) -> Result<Vec<Result<TableRow>>> {
    let tables = DELIMITERS.into_iter().filter_map(|delimiter| {
        let starts_row =
            move |line: &str| line.split(char::from(delimiter)).next().is_some_and(is_id);
        let records = Vec::from_iter(Records::new(text, (0, 1), delimiter, starts_row));
        let (start, columns) =
            records.iter().enumerate().find_map(|(nth, record)| match header(record) {
                Some(columns) => Some((nth + 1, columns)),
                None if record.cells.len() > 1 && is_id(&record.cells[0]) => {
                    Some((nth, Columns([0, 1, 2].map(Some), 3)))
                }
                None => None,
            })?;
        Some((start, columns, records, delimiter))
    });
    let Some((start, columns, records, delimiter)) = tables.min_by_key(|table| table.0) else {
        return Err(Error::in_file(
            path,
            "expected a table with the columns id, reason and ref, split by tabs",
        ));
    };
    let is_name = |cell: &Cow<'_, str>| cell.trim().eq_ignore_ascii_case("id");
    if let Some(above) =
        records[..start].last().filter(|it| header(it).is_none() && it.cells.iter().any(is_name))
    {
        return Err(Error::on_line(path, above.line, "the header has no `reason` column"));
    }
    let is_row = |record: &&Cells<'_>| {
        // A table may be in Markdown, or in a code block.
        let is_filled =
            record.cells.iter().any(|cell| !cell.trim_matches([' ', '\t', '-', ':']).is_empty());
        is_filled
            && !record.cells[0].trim_start().starts_with(['#', '`'])
            && header(record).is_none()
    };
    let row = |record: &Cells<'_>| {
        // In `ID,Ours, for now` the second comma is the reason's own.
        let is_spaced = |at: usize| {
            record.cells.get(at).is_some_and(|it| it.starts_with(' ') && it.trim() != "")
        };
        let is_cut = delimiter != b'\t'
            && columns.0[1].is_some_and(|at| !is_spaced(at) && is_spaced(at + 1));
        if is_cut || record.cells.iter().skip(columns.1).any(|cell| !cell.trim().is_empty()) {
            let cause = format!(
                "too many cells; put quotes around one that holds a {:?}",
                char::from(delimiter)
            );
            return Err(Error::on_line(path, record.line, cause));
        }
        let [id, reason, refs] = columns.0.map(|at| {
            cell::read(
                at.and_then(|at| record.cells.get(at)).map_or("", |it| it.trim()),
                Holds::Words,
            )
            .0
        });
        Ok(TableRow {
            line: record.line,
            id: id.into_owned(),
            reason: Reason::new(&reason, Some(&refs)),
        })
    };
    Ok(records[start..].iter().filter(is_row).map(row).collect())
}

fn header(record: &Cells<'_>) -> Option<Columns> {
    let position = |name: &str| {
        record
            .cells
            .iter()
            .position(|cell| cell.trim().trim_start_matches(['#', ' ']).eq_ignore_ascii_case(name))
    };
    let [id, reason, refs] = ["id", "reason", "ref"].map(position);
    id.and(reason).map(|_| Columns([id, reason, refs], record.cells.len()))
}
