//! Parses the decisions file. Skips blank lines, comments and repeated headers, and reports each invalid row.

use std::borrow::Cow;

use foldhash::HashMap;

use super::file::{COLUMNS, Decisions, FILE, Header, KIND, PORT, REASON, REF, UPSTREAM, WHERE};
use super::place::Place;
use super::reason::Reason;
use super::row::{Row, SECTION, Scope, Waiver};
use super::{format1, markers};
use crate::formats::table::cell::{self, Holds};
use crate::formats::table::records::{Cells, DELIMITERS, Records, first_line};
use crate::model::path::{self, Glob};
use crate::model::{Error, Kind, Result};

/// How many of `COLUMNS` the header must have: all from `file` to `reason`.
const REQUIRED_COLUMNS: usize = REASON + 1;

/// How many of `COLUMNS` a row must have cells for: all from `file` to `port`. An editor may have trimmed the empty
/// cells after those.
const REQUIRED_CELLS: usize = PORT + 1;

/// A line with at least this many known column names is taken for the header, even if it lacks a required column.
const MIN_NAMES_IN_HEADER: usize = 3;

impl Decisions {
    /// Reads the text of a decisions file. `path` is for messages.
    ///
    /// # Errors
    /// When the header or any row cannot be read for certain. The error gives the line and the cause for each bad row.
    pub fn parse(path: &str, text: String) -> Result<Self> {
        if let Some(line) = markers::first(&text) {
            let remedy = "keep the rows of both sides with `pstack-parity accept --keep-both`";
            return Err(Error::on_line(
                path,
                line,
                format!("a merge left conflict markers here; {remedy}"),
            ));
        }
        let Some((header, line)) = find_header(path, &text)? else {
            return Ok(Self { text, ..Self::default() });
        };
        let delimiter = header.delimiter;
        let start = (header.span.end, line + 1);
        let records = Records::new(&text, start, delimiter, |line| looks_like_row(line, delimiter));
        let mut spans = Vec::new();
        let mut globs = HashMap::default();
        let rows = Error::gather(records.filter(is_row).map(|record| {
            spans.push(record.span.clone());
            row(&record, &header, &mut globs)
                .map_err(|cause| Error::on_line(path, record.line, cause))
        }))?;
        Ok(Self { text, header: Some(header), rows, spans })
    }
}

fn column(cell: &str) -> Option<usize> {
    let name = cell.trim().trim_start_matches(['#', ' ', '\u{FEFF}']);
    COLUMNS.iter().position(|column| column.eq_ignore_ascii_case(name))
}

fn looks_like_row(line: &str, delimiter: u8) -> bool {
    let mut cells = line.split(char::from(delimiter)).map(|cell| cell.trim_matches([' ', '"']));
    cells.clone().count() >= REQUIRED_CELLS && cells.any(|cell| kind_cell(cell).is_ok())
}

fn is_comment(line: &str) -> bool {
    line.trim_start_matches([' ', '"']).starts_with('#')
}

/// Whether `record` is a row, and not a blank line, a comment or a repeated header.
fn is_row(record: &Cells<'_>) -> bool {
    let mut filled = record.cells.iter().map(|cell| cell.trim()).filter(|cell| !cell.is_empty());
    !is_comment(&record.cells[0])
        && filled.clone().next().is_some()
        && (filled.clone().any(|cell| kind_cell(cell).is_ok())
            || filled.by_ref().filter_map(column).count() < REQUIRED_COLUMNS)
}

/// Finds the header of the decisions file, and its line number. Other text, such as a title, may come before the
/// header, but no row may.
fn find_header(path: &str, text: &str) -> Result<Option<(Header, usize)>> {
    let mut at = 0;
    let mut number = 0;
    let mut first_text = None;
    while at < text.len() {
        let (line, length) = first_line(&text[at..]);
        let span = at..at + length;
        at = span.end;
        number += 1;
        for delimiter in DELIMITERS {
            let cells = Records::new(line, (0, 0), delimiter, |_| true).next().map(|r| r.cells);
            let columns: Vec<_> = cells.iter().flatten().map(|cell| column(cell)).collect();
            let known = columns.iter().flatten().count();
            if known >= REQUIRED_COLUMNS || known >= MIN_NAMES_IN_HEADER && !is_comment(line) {
                let header = header(&columns, delimiter, span);
                return header
                    .map(|h| Some((h, number)))
                    .map_err(|e| Error::on_line(path, number, e));
            }
            if !is_comment(line) && looks_like_row(line, delimiter) {
                return Err(no_header(path, number));
            }
        }
        if !is_comment(line) && line.contains(char::is_alphanumeric) {
            first_text.get_or_insert(number);
        }
    }
    first_text.map_or(Ok(None), |line| Err(no_header(path, line)))
}

fn no_header(path: &str, line: usize) -> Error {
    let columns = COLUMNS.join(", ");
    Error::on_line(
        path,
        line,
        format!("expected a header above this line: {columns}, split by tabs"),
    )
}

fn header(
    columns: &[Option<usize>],
    delimiter: u8,
    span: std::ops::Range<usize>,
) -> Result<Header, String> {
    let mut positions = [None; COLUMNS.len()];
    for (position, &column) in columns.iter().enumerate() {
        if let Some(column) = column
            && positions[column].replace(position).is_some()
        {
            return Err(format!("the header has two `{}` columns", COLUMNS[column]));
        }
    }
    match positions[..REQUIRED_COLUMNS].iter().position(Option::is_none) {
        Some(missing) => Err(format!("the header has no `{}` column", COLUMNS[missing])),
        None => Ok(Header { delimiter, positions, width: columns.len(), span }),
    }
}

enum KindCell {
    Any,
    WholeFile,
    Section,
    One(Kind),
}

fn kind_cell(cell: &str) -> Result<KindCell, ()> {
    match cell.trim() {
        "*" => Ok(KindCell::Any),
        name if name.eq_ignore_ascii_case("file") => Ok(KindCell::WholeFile),
        name if name.eq_ignore_ascii_case(SECTION) => Ok(KindCell::Section),
        name => Kind::named(name).map(KindCell::One).ok_or(()),
    }
}

fn row(
    record: &Cells<'_>,
    header: &Header,
    globs: &mut HashMap<String, Glob>,
) -> Result<Row, String> {
    let cells = &record.cells;
    let separator = if header.delimiter == b'\t' {
        "tab".into()
    } else {
        format!("`{}`", char::from(header.delimiter))
    };
    if cells.iter().skip(header.width).any(|cell| !cell.trim().is_empty()) {
        let found = cells.len();
        let width = header.width;
        return Err(format!(
            "{found} cells under a header of {width}; put quotes around a cell that holds a {separator}"
        ));
    }
    if header.positions[..REQUIRED_CELLS].iter().flatten().any(|&position| position >= cells.len())
    {
        return Err(format!(
            "too few cells; split them with a {separator}, or start a comment with `#`"
        ));
    }
    let get = |column: usize| {
        header.positions[column].and_then(|at| cells.get(at)).map_or("", |cell| cell)
    };
    let (file, is_literal) = cell::read(get(FILE).trim(), Holds::Path);
    if file.is_empty() {
        return Err("the `file` cell is empty".to_owned());
    }
    let file = if is_literal { file.into_owned() } else { path::typed(&file) };
    let kind = match kind_cell(get(KIND)) {
        Ok(KindCell::One(kind)) => KindCell::One(kind.explicable()?),
        Ok(other) => other,
        Err(()) => return Err(Kind::unknown(get(KIND).trim())),
    };
    let text = |column: usize| {
        let typed = get(column).trim_end_matches(' ');
        (typed.trim_start() != "*").then(|| cell::read(typed, Holds::Text).0.into_owned())
    };
    let free_text =
        |column: usize| -> Cow<'_, str> { cell::read(get(column).trim(), Holds::Words).0 };
    let place = Place::parse(&free_text(WHERE));
    let mut refs = free_text(REF);
    // A `where` cell that is not a place is a user's note. Move the note to the `ref` cell, so that it is not lost when
    // a place is written to `where`.
    if place.is_none() && !free_text(WHERE).is_empty() {
        refs =
            [&*refs, &free_text(WHERE)].join("; ").trim_start_matches([';', ' ']).to_owned().into();
    }
    // Braces are common in file names, so `{a,b}` in the `file` cell is normally literal. The braces count as a glob
    // only in a row that is a waiver already, because its `kind`, `upstream` or `port` cell is `*`.
    let is_waiver =
        matches!(kind, KindCell::Any) || text(UPSTREAM).is_none() || text(PORT).is_none();
    let is_glob = !is_literal && (Glob::is_pattern(&file) || is_waiver && Glob::has_choice(&file));
    let scope = match (kind, text(UPSTREAM), text(PORT)) {
        (KindCell::One(kind), Some(upstream), Some(port)) if !is_glob => Scope::Finding {
            kind,
            upstream,
            port,
            place: if kind.has_place() { place } else { None },
        },
        (KindCell::WholeFile, Some(upstream), Some(port)) if !is_glob => {
            Scope::WholeFile { upstream, port }
        }
        (KindCell::Section, Some(upstream), Some(port)) if !is_glob => {
            Scope::Section { upstream, port, name: place }
        }
        (KindCell::Section, ..) => {
            return Err(
                "the row of a section is for one file as it stands, and takes no `*`".to_owned()
            );
        }
        (kind, upstream, port) => {
            if is_glob && !globs.contains_key(&file) {
                globs.insert(file.clone(), file.parse()?);
            }
            let given = |text: Option<String>| text.filter(|text| !text.is_empty());
            Scope::Waiver(Box::new(Waiver {
                glob: if is_glob { globs.get(&file).cloned() } else { None },
                kind: if let KindCell::One(kind) = kind { Some(kind) } else { None },
                upstream: given(upstream),
                port: given(port),
            }))
        }
    };
    let reason = Reason::new(&free_text(REASON), Some(&refs));
    Ok(format1::migrated(Row { line: record.line, file, scope, reason }))
}
