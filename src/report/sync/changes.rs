//! Prints the upstream changes that a sync has found, for a terminal or as JSON.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;

use rayon::prelude::*;

use super::conflicts::two_diffs;
use super::wording::{counts, range, sides};
use crate::merge::{Cause, Change, State, Uncovered, Upgrade};
use crate::model::counted;
use crate::model::visible::show;
use crate::report::display::terminal::{
    FAINT, GREEN, RED, STRONG, YELLOW, clipped, marked, painted,
};
use crate::report::json;
use crate::report::passage::notes;

/// The most characters to show of each of a conflict's three texts. The `resolve` command shows them in full.
const LONGEST_TEXT: usize = 400;
const LINES_SHOWN: usize = 8;

/// Lists every change, with conflicts last so that they stay on the screen. If `applied`, lists only the conflicts.
pub fn text(sync: &Upgrade, applied: bool) -> String {
    let shown = if applied { &State::ALL[..1] } else { State::ALL };
    let changes = shown
        .iter()
        .rev()
        .flat_map(|&state| sync.changes.iter().filter(move |change| change.state == state));
    let mut text: String = Vec::from_iter(changes).into_par_iter().map(entry).collect();
    if !sync.lints.is_empty() {
        let _ = writeln!(text, "After the sync, {} will fail:", counted(sync.lints.len(), "lint"));
        text.extend(sync.lints.iter().map(|lint| {
            let line =
                format!("{} {}:{}: {}", lint.kind, lint.file, lint.line, notes(lint).join("; "));
            format!("  {}\n", show(&line))
        }));
    }
    if !sync.uncovered.is_empty() {
        text +=
            "New text has terms that the port has always replaced, and that no rename covers:\n";
        text.extend(sync.uncovered.iter().map(|Uncovered { term, file, line, text }| {
            format!("  {} at {}:{line}: {}\n", show(term), show(file), show(&clipped(text, 100)))
        }));
    }
    let margin = if text.is_empty() { "" } else { "\n" };
    let _ = writeln!(text, "{margin}{}\n{}", painted(STRONG, show(&range(sync))), counts(sync));
    let renames = sync.retired_renames.iter().map(ToString::to_string);
    text.extend(
        renames.map(|rule| format!("Upstream no longer needs the rename {}.\n", show(&rule))),
    );
    text.extend(
        sync.submodules.iter().map(|path| format!("Left out the submodule {}.\n", show(path))),
    );
    text
}

fn entry(change: &Change) -> String {
    let style = match change.state {
        State::Conflict => RED,
        State::Ready => GREEN,
        State::Skipped => YELLOW,
        State::Taken => FAINT,
    };
    let (path, line) = change.location();
    let place = painted(STRONG, format_args!("{}:{line}", show(path)));
    let commit =
        change.commit.as_ref().map(|commit| format!(" in {commit:.7}")).unwrap_or_default();
    let mut entry = format!(
        "{} {} {place} {}\n",
        painted(style, change.state),
        change.kind,
        painted(FAINT, format_args!("{}{commit}", change.id))
    );
    let is_in_text = change.state == State::Conflict && change.texts() != [""; 3];
    if is_in_text {
        let texts = change.texts().map(|text| clipped(text, LONGEST_TEXT));
        entry += &two_diffs(
            texts.each_ref().map(|it| &**it),
            change.cause == Some(Cause::Rewritten),
            LINES_SHOWN,
        );
    }
    let mut add =
        |label: &str, text: &str| _ = writeln!(entry, "  {} {text}", painted(FAINT, label));
    if let [old, new] = sides(change)
        && [old, new] != ["", ""]
        && !is_in_text
    {
        add("~", &marked(old, new, true));
    }
    if change.is_merged_by_word {
        let [_, _, port] = change.texts();
        add("= merged by word with:", &show(port));
    }
    if let Some(note) = &change.note {
        add("=", &show(note));
    }
    if let Some(reason) = &change.reason {
        add("reason:", &show(reason));
    }
    entry
}

/// Renders the whole sync as JSON, with a count of its changes by state, such as `conflict` or `skipped`.
pub fn json(sync: &Upgrade, applied: bool) -> String {
    #[derive(Serialize)]
    struct Printed<'a> {
        schema: u32,
        applied: bool,
        summary: BTreeMap<&'static str, usize>,
        #[serde(flatten)]
        sync: &'a Upgrade,
    }
    let states = State::ALL.iter().map(|&state| (state.name(), sync.count(state)));
    let summary = states.chain([("changes", sync.changes.len())]).collect();
    json::to_string(&Printed { schema: json::SCHEMA, applied, summary, sync })
}
