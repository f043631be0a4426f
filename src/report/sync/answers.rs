//! Edits a saved sync report (`evidence/sync-*.md`) when one of its conflicts is closed.

use foldhash::HashMap;

use crate::formats::decisions::Reason;
use crate::merge::{Answer, Gate};
use crate::model::{Id, counted, whole_lines};
use crate::report::display::escape::cell;

/// The text in a sync report's "Answer" column for an unresolved conflict.
pub const OPEN: &str = "open";
const KEPT: &str = "kept the port's";
const GATE: &str = "**The gate** ";

pub fn gate_line(Gate { unexplained, is_green }: Gate) -> String {
    match (is_green, unexplained) {
        (true, _) => format!("{GATE}is green."),
        (_, 0) => format!("{GATE}is red, for its floor or its backlog."),
        _ => format!("{GATE}is red, with {}.", counted(unexplained, "unexplained finding")),
    }
}

/// How a conflict was closed.
pub enum Closing<'a> {
    Answer(&'a Answer, Option<&'a Reason>),
    /// The user edited the port or gave a reason with `accept`, and did not use the `resolve` command.
    ByEditOrAccept,
    /// A later sync has replaced or closed the conflict.
    LaterSync,
}

impl Closing<'_> {
    fn answer(&self) -> String {
        match self {
            Self::Answer(answer, reason) => {
                let side = match answer {
                    Answer::Upstream => "took upstream's",
                    Answer::Port => KEPT,
                    Answer::Merged => "merged by word",
                    Answer::Text(_) => "wrote a new text",
                };
                reason.map_or(side.to_owned(), |reason| format!("{side}: {}", cell(&reason.text)))
            }
            Self::ByEditOrAccept => "settled by an edit, or with `accept`".to_owned(),
            Self::LaterSync => "passed on to a later sync".to_owned(),
        }
    }
}

/// Returns the sync report (`audit`) with the "Answer" cell of each `closed` conflict filled in. A cell that already
/// has an answer is left alone.
pub fn with_answers(audit: &str, closed: &[(Id, Closing<'_>)]) -> String {
    let by_id = HashMap::from_iter(closed.iter().map(|(id, closing)| (id.to_string(), closing)));
    let end = format!("| {OPEN} |");
    edit_lines(audit, |line| {
        let (id, _) = line.strip_prefix("| `")?.split_once("` |")?;
        Some(format!("{}| {} |", line.strip_suffix(&end)?, by_id.get(id)?.answer()))
    })
}

/// Returns the sync report (`audit`) with its line about the gate updated. `None` means that the gate was not run.
pub fn with_gate(audit: &str, gate: Option<Gate>) -> String {
    let unknown = || format!("{GATE}was not run after the last answer.");
    edit_lines(audit, |line| line.starts_with(GATE).then(|| gate.map_or_else(unknown, gate_line)))
}

/// Whether the sync report (`audit`) has the answer "kept the port's" for any conflict in `file`.
pub fn has_kept(audit: &str, file: &str) -> bool {
    let [file, kept] = [format!("` | {} |", cell(file)), format!("| {KEPT}")];
    audit.lines().any(|line| line.contains(&file) && line.contains(&kept))
}

fn edit_lines(text: &str, edit: impl Fn(&str) -> Option<String>) -> String {
    String::from_iter(whole_lines(text).map(|line| {
        let (own, end) = line.split_at(line.trim_end().len());
        edit(own).map_or_else(|| line.to_owned(), |edited| edited + end)
    }))
}
