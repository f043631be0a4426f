//! Finds tables that a template statement cuts through, as when `{% if %}` covers only the header.
//!
//! When that `if` is false, the rows have no header, and the page shows their `|` signs and spaces as plain
//! text. So such a table is compared as raw text.

use std::ops::Range;

use crate::text::split::margin::without_indent;
use crate::text::split::syntax::{Edge, Template};

/// Finds the table around the line at byte `start`, and returns the byte range from its first row to its
/// last. A line with a template tag does not end the table.
pub fn rows_around(text: &str, start: usize) -> Range<usize> {
    let belongs = |line: &&str| content(line).starts_with(['|', '{']);
    let mut first = start;
    let mut at = start;
    for line in text[..start].split_inclusive('\n').rev().take_while(belongs) {
        at -= line.len();
        first = if content(line).starts_with('|') { at } else { first };
    }
    let mut end = start;
    let mut at = start;
    // A row may leave out its first bar.
    let goes_on = |line: &&str| belongs(line) || line.contains('|');
    for line in text[start..].split_inclusive('\n').take_while(goes_on) {
        end = if content(line).starts_with('{') { end } else { at + line.trim_end().len() };
        at += line.len();
    }
    first..end
}

/// Whether a template tag among the table's `rows` can break the table. There are two cases:
///
/// - A tag stands between the header and the `|---|` row.
/// - A statement such as `{% if %}` opens above the table, and has its `else` or its end inside.
pub fn is_cut(rows: &str) -> bool {
    let mut open = Vec::new();
    for (nth, line) in rows.lines().map(content).enumerate() {
        let Some(template) = Template::at_start_of(line) else { continue };
        if !template.stands_alone(line) || !template.outputs_nothing(line) {
            continue;
        }
        match template.edge(line) {
            _ if nth == 1 => return true,
            Edge::Opens(name) => open.push(name),
            Edge::Branches if open.is_empty() => return true,
            Edge::Branches => {}
            // Close the matching statement, and forget those that opened after it. Some of them, such as `{% set %}`,
            // have no closing tag.
            Edge::Closes(name) => match open.iter().rposition(|it| *it == name) {
                Some(position) => open.truncate(position),
                None => return true,
            },
        }
    }
    false
}

fn content(line: &str) -> &str {
    without_indent(line, usize::MAX).trim_end()
}
