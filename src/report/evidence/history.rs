//! `history.tsv`: one row for each release of upstream. A run rewrites its own row, and no other.

use std::ops::Range;

use super::{HISTORY, Upstream};
use crate::audit::{Percent, Status, Summary, Verdict};
use crate::decisions::cell::{self, Holds};
use crate::decisions::records::{Record, Records, quoted_if_needed};
use crate::{Error, Result};

pub struct History {
    text: String,
    delimiter: u8,
    columns: Vec<String>,
    rows: Vec<Row>,
}

struct Row {
    label: String,
    percent: Percent,
    span: Range<usize>,
}

const LABEL: &str = "label";
const PERCENT: &str = "carried_percent";

fn cells(
    label: &str,
    summary: &Summary,
    upstreams: &[Upstream<'_>],
) -> Vec<(&'static str, String)> {
    let counts = &summary.sentences;
    let commits: Vec<_> = upstreams.iter().filter_map(|upstream| upstream.commit).collect();
    let mut cells = vec![
        (LABEL, cell::write(label, Holds::Words).into_owned()),
        (PERCENT, format!("{:.2}", counts.percent().value())),
        ("upstream", counts.upstream().to_string()),
        ("carried", counts.carried().to_string()),
    ];
    cells.extend(
        Verdict::ALL.iter().map(|&verdict| (verdict.name(), counts.of(verdict).to_string())),
    );
    cells.extend([("added", counts.added.to_string()), ("excluded", summary.excluded.to_string())]);
    cells.extend(Status::ALL.iter().map(|&status| (status.name(), summary.of(status).to_string())));
    cells.push(("commit", cell::write(&commits.join(" "), Holds::Words).into_owned()));
    cells
}

impl History {
    pub fn parse(text: Option<&str>) -> Result<Self> {
        let blank = || {
            cells("", &Summary::default(), &[])
                .iter()
                .map(|cell| cell.0)
                .collect::<Vec<_>>()
                .join("\t")
                + "\n"
        };
        let text = text.filter(|text| !text.trim().is_empty()).map_or_else(blank, |text| {
            text.to_owned() + if text.ends_with('\n') { "" } else { "\n" }
        });
        let names = |record: &Record<'_>| {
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
        let is_row = |record: &Record<'_>| {
            !record.cells[0].starts_with('#')
                && record.cells.iter().any(|cell| !cell.trim().is_empty())
        };
        let rows = Error::gather(records.filter(is_row).map(|record| {
            let get = |column: usize| record.cells.get(column).map_or("", |cell| cell.trim());
            let percent = get(percent)
                .replace(',', ".")
                .parse()
                .map_err(|cause| Error::on_line(HISTORY, record.line, cause))?;
            Ok(Row {
                label: cell::read(get(label), Holds::Words).0.into_owned(),
                percent,
                span: record.span,
            })
        }))?;
        Ok(Self { text, delimiter, columns, rows })
    }

    pub fn record(&mut self, label: &str, summary: &Summary, upstreams: &[Upstream<'_>]) {
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        let own = self.rows.iter().position(|row| row.label == label);
        let span = own.map_or(self.text.len()..self.text.len(), |own| self.rows[own].span.clone());
        let old = Records::new(&self.text[span.clone()], (0, 1), self.delimiter, |_| true)
            .next()
            .map(|record| record.cells);
        let (cells, delimiter) = (cells(label, summary, upstreams), char::from(self.delimiter));
        // A column that someone added keeps what they wrote in it.
        let line = self.columns.iter().enumerate().map(|(position, column)| {
            let theirs = old.as_ref().and_then(|cells| cells.get(position)).map_or("", |cell| cell);
            let cell = cells.iter().find(|cell| cell.0 == column).map_or(theirs, |cell| &cell.1);
            quoted_if_needed(cell, delimiter)
        });
        let line = line.collect::<Vec<_>>().join(&delimiter.to_string()) + newline;
        self.text.replace_range(span.clone(), &line);
        let row = Row { label: label.to_owned(), percent: summary.sentences.percent(), span };
        match own {
            Some(own) => self.rows[own] = row,
            None => self.rows.push(row),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The label and the carried percentage of each row.
    pub fn points(&self) -> Vec<(&str, Percent)> {
        self.rows.iter().map(|row| (&*row.label, row.percent)).collect()
    }
}
