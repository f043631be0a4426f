//! Tables that a template's statement cuts through. Some branch leaves their rows with no header,
//! and then every bar and space shows, so such a table is read as it is typed.

use std::ops::Range;

use super::masks::without_indent;
use crate::text::split::syntax::{Edge, Template};

/// The lines around the one at `start` that are rows or tags, from the first row to the last.
pub fn rows_around(text: &str, start: usize) -> Range<usize> {
    let belongs = |line: &&str| content(line).starts_with(['|', '{']);
    let (mut first, mut at) = (start, start);
    for line in text[..start].split_inclusive('\n').rev().take_while(belongs) {
        at -= line.len();
        first = if content(line).starts_with('|') { at } else { first };
    }
    let (mut end, mut at) = (start, start);
    // A row may leave out its first bar.
    let goes_on = |line: &&str| belongs(line) || line.contains('|');
    for line in text[start..].split_inclusive('\n').take_while(goes_on) {
        end = if content(line).starts_with('{') { end } else { at + line.trim_end().len() };
        at += line.len();
    }
    first..end
}

/// Whether a tag parts the header from its delimiters, or ends a statement that began above `rows`.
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
            // A statement such as `set` needs no end.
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
