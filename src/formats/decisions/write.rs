//! Adds and removes rows of the decisions file, and leaves every other byte of it alone.

use std::borrow::Cow;
use std::collections::BTreeSet;

use foldhash::HashSet;

use super::file::{COLUMNS, Decisions, Header, REF, WHERE};
use super::place::Place;
use super::reason::Reason;
use super::row::{Row, Scope};
use crate::formats::table::cell::{self, Holds};
use crate::formats::table::records::{Records, first_line, quoted_if_needed};
use crate::model::visible::show;
use crate::model::with_line_ends_of;

impl Decisions {
    /// Returns the text of a decisions file with a header and no rows.
    pub fn blank() -> String {
        COLUMNS.join("\t") + "\n"
    }

    /// Returns the text of the decisions file, without the rows at the indices `removed` and with the rows `added`. New
    /// rows are inserted in sorted order, so that two git branches seldom touch the same line.
    pub(crate) fn edited(&self, removed: &HashSet<usize>, mut added: Vec<Row>) -> String {
        let Some(header) = &self.header else {
            let text = with_line_end(self.text.clone(), "\n") + &Self::blank();
            let blank = Self::parse("", text).expect("comments and a header are a valid file");
            return blank.edited(removed, added);
        };
        let header_line = &self.text[header.span.clone()];
        let names = first_line(header_line).0;
        let newline =
            Some(&header_line[names.len()..]).filter(|end| !end.is_empty()).unwrap_or("\n");

        let mut header = header.clone();
        let mut text = self.text[..header.span.start].to_owned() + names;
        let optional_columns = [
            (REF, added.iter().any(|row| row.reason.refs.is_some())),
            (WHERE, added.iter().any(|row| row.place().is_some())),
        ];
        for (column, is_needed) in optional_columns {
            if is_needed && header.positions[column].is_none() {
                text.extend([char::from(header.delimiter).to_string(), COLUMNS[column].to_owned()]);
                header.positions[column] = Some(header.width);
                header.width += 1;
            }
        }
        text.push_str(newline);

        added.sort_by(|a, b| order(a).cmp(&order(b)));
        let mut added = added.iter().peekable();
        let mut done = header.span.end;
        for (index, (row, span)) in self.rows.iter().zip(&self.spans).enumerate() {
            // A comment belongs to the row below it, so insert new rows above the comment, not between it and its row.
            let earlier = std::iter::from_fn(|| added.next_if(|new| order(new) < order(row)));
            text.push_str(&self.lines(earlier, &header, newline));
            let end = if removed.contains(&index) { span.start } else { span.end };
            text.push_str(&self.text[done..end]);
            done = span.end;
        }
        text.push_str(&self.text[done..]);
        match added.peek() {
            Some(_) => with_line_end(text, newline) + &self.lines(added, &header, newline),
            None => text,
        }
    }

    /// Appends a comment `# Retired by CAUSE: REASON` to the decisions file's `text` for each reason of `rows`, so that
    /// the reasons outlive the rows. Reasons that say only `backlog`, `TODO` or the like are skipped.
    pub fn with_retired(text: &str, cause: &str, rows: &[&Row]) -> String {
        let reasons = rows.iter().map(|row| &row.reason).filter(|reason| !reason.is_bare());
        let comments: BTreeSet<_> = reasons
            .map(|Reason { text, refs }| {
                let refs = refs.as_ref().map(|refs| format!(" ({refs})")).unwrap_or_default();
                format!("# Retired by {cause}: {}{}\n", show(text), show(&refs))
            })
            .collect();
        let comments = String::from_iter(comments);
        let line_end = if comments.is_empty() || text.ends_with(['\n', '\r']) { "" } else { "\n" };
        text.to_owned() + &with_line_ends_of(text, &[line_end, &comments].concat())
    }

    fn lines<'a>(
        &self,
        rows: impl Iterator<Item = &'a Row>,
        header: &Header,
        newline: &str,
    ) -> String {
        let delimiter = char::from(header.delimiter);
        let line = |row: &Row| {
            let mut record = self.cells_on_line(row.line, header);
            for (position, cell) in header.positions.iter().zip(cells(row)) {
                if let &Some(position) = position {
                    record[position] = cell.into_owned();
                }
            }
            let record = record.iter().map(|cell| quoted_if_needed(cell, delimiter));
            record.collect::<Vec<_>>().join(delimiter.encode_utf8(&mut [0; 4])) + newline
        };
        rows.map(line).collect()
    }

    /// Returns the cells of the row on `line`, or empty cells if that line has no row. The caller fills in a
    /// replacement row on top of these cells, so that any columns added by the user keep their values.
    fn cells_on_line(&self, line: usize, header: &Header) -> Vec<String> {
        let old = self.rows.binary_search_by_key(&line, |row| row.line).ok().and_then(|index| {
            Records::new(&self.text[self.spans[index].clone()], (0, 1), header.delimiter, |_| false)
                .next()
        });
        let mut cells: Vec<_> =
            old.into_iter().flat_map(|old| old.cells).map(Cow::into_owned).collect();
        cells.resize(header.width, String::new());
        cells
    }
}

fn with_line_end(text: String, newline: &str) -> String {
    if text.is_empty() || text.ends_with(['\n', '\r']) { text } else { text + newline }
}

/// Returns the key by which rows are sorted in the file. A row that covers a whole section sorts by its heading, so
/// that it does not move when the section's digests change.
fn order(row: &Row) -> (&str, [&str; 3]) {
    let [kind, upstream, _] = row.cells();
    match &row.scope {
        Scope::Section { name: Some(name), .. } => (&row.file, [kind, name.as_str(), upstream]),
        _ => (&row.file, row.cells()),
    }
}

fn cells(row: &Row) -> [Cow<'_, str>; COLUMNS.len()] {
    let [kind, upstream, port] = row.cells();
    let mut file = cell::write(&row.file, Holds::Path);
    let mut upstream = cell::write(upstream, Holds::Text);
    let mut port = cell::write(port, Holds::Text);
    if let Scope::Waiver(waiver) = &row.scope {
        if waiver.glob.is_some() {
            // A glob that starts with `#`, `=` or the like needs escaping. The usual `'` in front would turn the glob
            // into a literal path, so put `./` in front instead.
            let prefix =
                if cell::write(&row.file, Holds::Words).starts_with('\'') && row.file != "*" {
                    "./"
                } else {
                    ""
                };
            file = format!("{prefix}{}", show(&row.file)).into();
        }
        upstream = waiver.upstream.as_ref().map_or("*".into(), |_| upstream);
        port = waiver.port.as_ref().map_or("*".into(), |_| port);
    }
    let refs = row.reason.refs.as_deref().unwrap_or_default();
    [
        file,
        kind.into(),
        upstream,
        port,
        cell::write(&row.reason.text, Holds::Words),
        cell::write(refs, Holds::Words),
        cell::write(row.place().map_or("", Place::as_str), Holds::Words),
    ]
}
