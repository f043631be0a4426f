//! `sync`: for a terminal, as JSON, and as a port audit to publish.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;

use super::json;
use super::markdown::{self, cell, escaped};
use super::terminal::{FAINT, GREEN, RED, STRONG, YELLOW, marked, painted};
use super::view::CAVEAT;
use crate::merge::{Change, ChangeKind, State, Upgrade};
use crate::model::visible::show;
use crate::model::{counted, number, path};

/// `3 changes: 1 conflict, 2 ready, …`.
fn counts(sync: &Upgrade) -> String {
    let each = State::ALL.iter().map(|&state| format!("{} {state}", number(sync.count(state))));
    format!("{}: {}", counted(sync.changes.len(), "change"), each.collect::<Vec<_>>().join(", "))
}

fn range(sync: &Upgrade) -> String {
    format!("{} {} to {}", sync.name, sync.from.label(), sync.to.label())
}

/// For a file that was renamed, its two paths; else the two texts.
fn sides(change: &Change) -> [&str; 2] {
    match (change.kind, &change.old, &change.new) {
        (ChangeKind::FileRenamed, Some(old), Some(new)) => [&old.path, &new.path],
        _ => [change.texts()[0], change.texts()[1]],
    }
}

/// Every change, conflicts last so that they stay on the screen; once `applied`, only those.
pub fn text(sync: &Upgrade, applied: bool) -> String {
    let shown = if applied { &State::ALL[..1] } else { State::ALL };
    let changes = shown
        .iter()
        .rev()
        .flat_map(|&state| sync.changes.iter().filter(move |change| change.state == state));
    let mut text: String = changes.map(entry).collect();
    let margin = if text.is_empty() { "" } else { "\n" };
    let _ = writeln!(text, "{margin}{}\n{}", painted(STRONG, show(&range(sync))), counts(sync));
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
    let mut entry = format!(
        "{} {} {place} {}\n",
        painted(style, change.state),
        change.kind,
        painted(FAINT, change.id)
    );
    let mut add =
        |label: &str, text: &str| _ = writeln!(entry, "  {} {text}", painted(FAINT, label));
    if change.state == State::Conflict && change.texts() != [""; 3] {
        for (label, text) in ["old: ", "new: ", "port:"].into_iter().zip(change.texts()) {
            add(
                label,
                &if text.is_empty() {
                    painted(FAINT, "(nothing)")
                } else {
                    show(text).into_owned()
                },
            );
        }
    } else if let [old, new] = sides(change)
        && [old, new] != ["", ""]
    {
        add("~", &marked(old, new, true));
    }
    if let Some(note) = change.note {
        add("=", note);
    }
    if let Some(reason) = &change.reason {
        add("reason:", &show(reason));
    }
    entry
}

/// All of it, with the counts.
pub fn json(sync: &Upgrade, applied: bool) -> String {
    #[derive(Serialize)]
    struct Whole<'a> {
        schema: u32,
        applied: bool,
        summary: BTreeMap<&'static str, usize>,
        #[serde(flatten)]
        sync: &'a Upgrade,
    }
    let states = State::ALL.iter().map(|&state| (state.name(), sync.count(state)));
    let summary = states.chain([("changes", sync.changes.len())]).collect();
    json::to_string(&Whole { schema: json::SCHEMA, applied, summary, sync })
}

/// The port audit: the range, the counts, each file's changes and commits, and what was left out.
pub fn audit(sync: &Upgrade, applied: bool) -> String {
    let mut text = format!("# Port audit: {}\n\n", escaped(&range(sync)));
    text.extend(sync.origin.iter().map(|origin| format!("Upstream is {}. ", escaped(origin))));
    let _ = writeln!(text, "{}.\n", counts(sync));
    text += "| Release | Version | Commit | SHA-256 of the files |\n|---|---|---|---|\n";
    for (name, release) in [("from", &sync.from), ("to", &sync.to)] {
        let [version, commit] = [&release.version, &release.commit]
            .map(|text| cell(text.as_deref().unwrap_or_default()));
        let _ = writeln!(text, "| {name} | {version} | {commit} | `{}` |", release.sha256);
    }
    let ready = if applied {
        "was written into the port"
    } else {
        "applies to the port, and is not written yet"
    };
    let _ = write!(
        text,
        "\nA `ready` change {ready}. A `taken` one was there already. A `skipped` one was declined, for the reason \
         given. A `conflict` touches text that the port changed too, and waits for a person.\n"
    );
    text.extend(
        sync.changes.chunk_by(|a, b| a.file == b.file).map(|changes| file_section(changes, sync)),
    );
    text + &left_out(sync)
}

fn file_section(changes: &[Change], sync: &Upgrade) -> String {
    let mut text = format!("\n## {}\n\n", escaped(&changes[0].file));
    let places = [&changes[0].old, &changes[0].new].into_iter().flatten();
    let paths: Vec<_> = places.filter_map(|place| path::below(&sync.folder, &place.path)).collect();
    let commits = sync
        .commits
        .iter()
        .filter(|commit| commit.files.iter().any(|file| paths.contains(&&**file)));
    let commits: String =
        commits.map(|commit| format!("- `{:.7}` {}\n", commit.id, cell(&commit.subject))).collect();
    text.extend((!commits.is_empty()).then(|| commits + "\n"));
    text += "| State | Change | What | Reason |\n|---|---|---|---|\n";
    for change in changes {
        let ([old, new], port) = (sides(change), change.texts()[2]);
        let own = (change.state == State::Conflict && !port.is_empty())
            .then(|| format!("<br>*The port:* {}", cell(port)));
        let why: Vec<_> =
            change.note.into_iter().chain(change.reason.as_deref()).map(cell).collect();
        let what = markdown::marked(old, new) + &own.unwrap_or_default();
        let _ = writeln!(
            text,
            "| {} | {} `{}` | {what} | {} |",
            change.state,
            change.kind,
            change.id,
            why.join("<br>")
        );
    }
    text
}

fn left_out(sync: &Upgrade) -> String {
    let mut reasons = BTreeMap::<_, usize>::new();
    for change in sync.changes.iter().filter(|change| change.state == State::Skipped) {
        *reasons.entry(change.reason.as_deref().unwrap_or_default()).or_default() += 1;
    }
    let skipped = reasons.iter().map(|(reason, &count)| {
        format!("- {} skipped: {}\n", counted(count, "change"), escaped(reason))
    });
    let conflicts = Some(sync.count(State::Conflict)).filter(|&count| count > 0);
    let conflicts = conflicts.map(|count| {
        format!("- {} in conflict, where the port's text is as it was.\n", counted(count, "change"))
    });
    let submodules =
        sync.submodules.iter().map(|path| format!("- The submodule {}.\n", escaped(path)));
    let list: String = skipped.chain(conflicts).chain(submodules).collect();
    format!(
        "\n## Left out\n\n{list}- Changes of formatting alone.\n\n{CAVEAT} So does this audit.\n"
    )
}
