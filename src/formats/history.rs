//! `evidence/history.tsv`: the score for each release of upstream, one per line. `report` adds or rewrites the line of
//! the current release, and leaves the others alone.

use std::ops::Range;

use super::paths::HISTORY;
use super::table::cell::{self, Holds};
use super::table::records::{Cells, Records, quoted_if_needed};
use crate::model::{Error, Percent, Result};

pub struct History {
    text: String,
    delimiter: u8,
    columns: Vec<String>,
    rows: Vec<HistoryRow>,
}

struct HistoryRow {
    label: String,
    percent: Percent,
    span: Range<usize>,
}

const LABEL: &str = "label";
const PERCENT: &str = "carried_percent";

impl History {
    /// Parses the `text` of `history.tsv`. If there is no text, starts an empty table whose columns are `label`,
    /// `carried_percent` and the names in `figures`.
    pub fn parse(text: Option<&str>, figures: &[&str]) -> Result<Self> {
        let blank = || {
            [LABEL, PERCENT].iter().chain(figures).copied().collect::<Vec<_>>().join("\t") + "\n"
        };
        let text = text.filter(|text| !text.trim().is_empty()).map_or_else(blank, |text| {
            text.to_owned() + if text.ends_with('\n') { "" } else { "\n" }
        });
        let names = |record: &Cells<'_>| {
            Vec::from_iter(record.cells.iter().map(|cell| cell.trim().to_lowercase()))
        };
        let header = [b'\t', b',', b';'].into_iter().find_map(|delimiter| {
            let mut records = Records::new(&text, (0, 1), delimiter, |_| true);
            let (columns, [label, percent]) = records.find_map(|record| {
                let position = |name| names(&record).iter().position(|column| column == name);
                Some((names(&record), [position(LABEL)?, position(PERCENT)?]))
            })?;
            Some((delimiter, columns, label, percent, records))
        });
        let Some((delimiter, columns, label, percent, records)) = header else {
            return Err(Error::in_file(
                HISTORY,
                "has no `label` and `carried_percent` columns, and so was not written by `report`; move it away",
            ));
        };
        let is_row = |record: &Cells<'_>| {
            !record.cells[0].starts_with('#')
                && record.cells.iter().any(|cell| !cell.trim().is_empty())
        };
        let rows = Error::gather(records.filter(is_row).map(|record| {
            let get = |column: usize| record.cells.get(column).map_or("", |cell| cell.trim());
            let percent = get(percent)
                .replace(',', ".")
                .parse()
                .map_err(|cause| Error::on_line(HISTORY, record.line, cause))?;
            Ok(HistoryRow {
                label: cell::read(get(label), Holds::Words).0.into_owned(),
                percent,
                span: record.span,
            })
        }))?;
        Ok(Self { text, delimiter, columns, rows })
    }

    /// Adds or replaces the line whose label is `label`. Each item of `figures` is a column's name and its value.
    pub fn record(&mut self, label: &str, percent: Percent, figures: &[(&str, String)]) {
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let own = self.rows.iter().position(|row| row.label == label);
        let span = own.map_or(self.text.len()..self.text.len(), |own| self.rows[own].span.clone());
        let old = Records::new(&self.text[span.clone()], (0, 1), self.delimiter, |_| true)
            .next()
            .map(|record| record.cells);
        let fixed = [(LABEL, label.to_owned()), (PERCENT, format!("{:.2}", percent.value()))];
        let cells = fixed.iter().chain(figures);
        let cells: Vec<_> =
            cells.map(|(name, value)| (name, cell::write(value, Holds::Words))).collect();
        let delimiter = char::from(self.delimiter);
        // Keep the existing values in any columns that the user added.
        let line = self.columns.iter().enumerate().map(|(position, column)| {
            let existing =
                old.as_ref().and_then(|cells| cells.get(position)).map_or("", |cell| cell);
            let cell = cells.iter().find(|cell| *cell.0 == column).map_or(existing, |cell| &cell.1);
            quoted_if_needed(cell, delimiter)
        });
        let line = line.collect::<Vec<_>>().join(&delimiter.to_string()) + newline;
        self.text.replace_range(span.clone(), &line);
        let row = HistoryRow { label: label.to_owned(), percent, span };
        match own {
            Some(own) => self.rows[own] = row,
            None => self.rows.push(row),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the label and the carried percentage of each recorded release, in the order of the file.
    pub fn points(&self) -> Vec<(&str, Percent)> {
        self.rows.iter().map(|row| (&*row.label, row.percent)).collect()
    }
}
