//! Parses the table of reasons that `accept --from` reads. Its columns are `id`, `reason` and `ref`.

use std::borrow::Cow;

use super::decisions::Reason;
use super::table::cell::{self, Holds};
use super::table::records::{Cells, DELIMITERS, Records};
use crate::model::{Error, Id, PassageId, Result};

/// One line of the table that `accept --from` reads. It gives a reason for a finding or a passage.
#[derive(Debug)]
pub struct TableRow {
    pub line: usize,
    /// The id of a finding or a passage, as typed.
    pub id: String,
    pub reason: Reason,
}

/// The index of the `id`, `reason` and `ref` cells in each line of the table.
struct Columns {
    id: usize,
    reason: usize,
    refs: Option<usize>,
    /// How many cells a row may have.
    width: usize,
}

fn is_id(cell: &str) -> bool {
    Id::parse(cell.trim()).is_some() || PassageId::parse(cell.trim()).is_some()
}

/// Parses the table into rows, with an error for each bad row. With no header, the columns are `id`, `reason`, `ref`.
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
                    Some((nth, Columns { id: 0, reason: 1, refs: Some(2), width: 3 }))
                }
                None => None,
            })?;
        Some((start, columns, records, delimiter))
    });
    let Some((start, columns, records, delimiter)) = tables.min_by_key(|(start, ..)| *start) else {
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
        // Skip blank rows, comments and headers, and the `|---|` line or code fence of a table pasted from Markdown.
        let is_filled =
            record.cells.iter().any(|cell| !cell.trim_matches([' ', '\t', '-', ':']).is_empty());
        is_filled
            && !record.cells[0].trim_start().starts_with(['#', '`'])
            && header(record).is_none()
    };
    let row = |record: &Cells<'_>| {
        // Detect a reason that was split at an unquoted comma, as in the line `ID,Ours, for now`. There, the cell after
        // the reason (` for now`) starts with a space, while the reason's own cell (`Ours`) does not.
        let is_spaced = |at: usize| {
            record.cells.get(at).is_some_and(|it| it.starts_with(' ') && it.trim() != "")
        };
        let is_reason_split =
            delimiter != b'\t' && !is_spaced(columns.reason) && is_spaced(columns.reason + 1);
        if is_reason_split
            || record.cells.iter().skip(columns.width).any(|cell| !cell.trim().is_empty())
        {
            let cause = format!(
                "too many cells; put quotes around one that holds a {:?}",
                char::from(delimiter)
            );
            return Err(Error::on_line(path, record.line, cause));
        }
        let [id, reason, refs] = [Some(columns.id), Some(columns.reason), columns.refs].map(|at| {
            let typed = at.and_then(|at| record.cells.get(at)).map_or("", |it| it.trim());
            let (value, _) = cell::read(typed, Holds::Words);
            value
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
    Some(Columns { id: id?, reason: reason?, refs, width: record.cells.len() })
}
