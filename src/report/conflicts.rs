//! `resolve`: the open conflicts, for a terminal and as JSON.

use std::fmt::Write;

use anstyle::Style;
use serde::Serialize;

use super::json;
use super::terminal::{FAINT, GREEN, RED, STRONG, YELLOW, painted};
use crate::formats::conflicts::{Conflict, Take};
use crate::model::Id;
use crate::model::visible::show;

/// A list shows this many lines of each text. The JSON has all.
const LINES_LISTED: usize = 12;

/// How many lines of the port stand on each side of a conflict that is asked about.
const CONTEXT: usize = 3;

pub fn json(conflicts: &[&Conflict]) -> String {
    #[derive(Serialize)]
    struct ConflictJson<'a> {
        id: Id,
        file: &'a str,
        line: usize,
        old: &'a str,
        new: String,
        port: &'a str,
        note: Option<&'a str>,
    }
    let listed = conflicts.iter().map(
        |Conflict { id, file, line, old, new, port, note, arrivals, .. }| {
            let new = arrivals.iter().fold(new.clone(), |new, moved| new + &moved.new);
            ConflictJson { id: *id, file, line: *line, old, new, port, note: note.as_deref() }
        },
    );
    json::to_string(&Vec::from_iter(listed))
}

pub fn list(conflicts: &[&Conflict]) -> String {
    conflicts.iter().map(|it| title(it) + &texts(it, LINES_LISTED) + "\n").collect()
}

/// One conflict among the lines around it. `text` is that of its file.
pub fn in_context(conflict: &Conflict, text: &str) -> String {
    if !matches!(conflict.take, Take::Text { .. }) {
        return title(conflict) + &texts(conflict, LINES_LISTED);
    }
    let numbered = |first: usize, count: usize| -> String {
        let lines = (1..).zip(text.lines()).skip(first).take(count);
        lines
            .map(|(number, line)| {
                painted(FAINT, format_args!("{number:>6}  {}", show(line))) + "\n"
            })
            .collect()
    };
    let (above, length) = (conflict.line.saturating_sub(1), conflict.port.trim().lines().count());
    let is_whole = text.lines().nth(above).is_some_and(|line| conflict.port.contains(line.trim()));
    let shown = above + usize::from(!is_whole && length > 0);
    let before = numbered(above.saturating_sub(CONTEXT), shown - above.saturating_sub(CONTEXT));
    title(conflict) + &before + &texts(conflict, usize::MAX) + &numbered(above + length, CONTEXT)
}

fn title(Conflict { id, file, line, note, .. }: &Conflict) -> String {
    let place = painted(STRONG, format_args!("{}:{line}", show(file)));
    let note = note.as_ref().map(|note| format!("  {} {}\n", painted(FAINT, "="), show(note)));
    format!(
        "{} {place} {}\n{}",
        painted(RED, "conflict"),
        painted(FAINT, id),
        note.unwrap_or_default()
    )
}

fn texts(Conflict { old, new, port, arrivals, .. }: &Conflict, most: usize) -> String {
    let mut shown = String::new();
    let sides = [("old: ", old, Style::new()), ("new: ", new, GREEN), ("port:", port, YELLOW)];
    let sides = sides.map(|(label, text, style)| (label.to_owned(), text, style));
    let arrivals =
        arrivals.iter().map(|it| (format!("new, moved to line {}:", it.line), &it.new, GREEN));
    for (label, text, style) in sides.into_iter().chain(arrivals) {
        let lines = Vec::from_iter(text.trim_matches('\n').lines());
        let mut labels = std::iter::once(&*label).chain(std::iter::repeat(""));
        let mut push = |line: String| {
            _ = writeln!(
                shown,
                "  {} {line}",
                painted(FAINT, format_args!("{:5}", labels.next().unwrap_or_default()))
            );
        };
        lines.iter().take(most).for_each(|line| push(painted(style, show(line))));
        match lines.len() {
            0 => push(painted(FAINT, "(nothing)")),
            count if count > most => {
                push(painted(FAINT, format_args!("({} more lines)", count - most)));
            }
            _ => {}
        }
    }
    shown
}
