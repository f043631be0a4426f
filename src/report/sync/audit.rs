//! Renders the port audit: the Markdown report of one sync, meant to be published.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use foldhash::HashMap;

use super::answers::{OPEN, gate_line};
use super::wording::{counts, range, sides};
use crate::audit::Finding;
use crate::merge::{Change, State, Upgrade};
use crate::model::path::Glob;
use crate::model::visible::show;
use crate::model::{Commit, counted, number};
use crate::report::display::escape::{cell, escaped, marked_up};
use crate::report::display::terminal::{clipped, shell_quoted, shell_word};
use crate::report::forge::Forge;
use crate::report::passage::notes;
use crate::report::score::view::CAVEAT;

/// The byte budget for a GitHub job summary, which holds 1 MiB. This leaves room for the job's other output.
pub const JOB_SUMMARY: usize = 900_000;

/// The most reasons to list for one commit in a sync report.
const REASONS_SHOWN: usize = 3;

/// A sync report groups the skipped changes by file and reason. It quotes at most this many from each group.
const SKIPPED_SHOWN: usize = 3;

/// When a sync report quotes a change, it cuts each of upstream's and the port's texts to this many characters.
const LONGEST_TEXT: usize = 300;

/// Renders the Markdown report of a sync. It lists upstream's commits, the old and new release, the conflicts, the
/// skipped changes and the changed files, among other things.
///
/// The report is cut short where it would exceed `budget` bytes.
pub fn audit(sync: &Upgrade, applied: bool, budget: usize) -> String {
    let mut text = format!("# Port audit: {}\n\n", escaped(&range(sync)));
    text.extend(sync.origin.iter().map(|origin| format!("Upstream is {}. ", escaped(origin))));
    let _ = writeln!(text, "{}.", counts(sync));
    text.extend(sync.gate.map(|gate| format!("\n{}\n", gate_line(gate))));
    let sections = [
        commits(sync),
        releases(sync, applied),
        conflicts(sync),
        lints(sync),
        uncovered(sync),
        skipped(sync),
        by_word(sync),
        left_out(sync),
        retired(sync),
        files(sync),
    ];
    for section in sections {
        if text.len() + section.len() > budget {
            let room = section.floor_char_boundary(budget.saturating_sub(text.len()));
            text += &section[..section[..room].rfind('\n').map_or(0, |newline| newline + 1)];
            text += "\nThe rest does not fit here. The audit that `sync --apply` saves is whole.\n";
            break;
        }
        text += &section;
    }
    text + &format!("\n{CAVEAT} So does this audit.\n")
}

/// Renders the table of upstream's commits. It has one line for each pull request, and one for each commit outside a
/// pull request.
fn commits(sync: &Upgrade) -> String {
    let mut by_commit = HashMap::<_, Vec<_>>::default();
    for change in &sync.changes {
        change.authors.iter().for_each(|commit| by_commit.entry(commit).or_default().push(change));
    }
    let mut rows = Vec::<(&Commit, Vec<&Change>)>::new();
    let mut of_request = HashMap::default();
    for commit in &sync.commits {
        let nth = commit
            .pull_request
            .map_or(rows.len(), |number| *of_request.entry(number).or_insert(rows.len()));
        rows.extend((nth == rows.len()).then(|| (commit, Vec::new())));
        rows[nth].1.extend(by_commit.get(&commit.id).into_iter().flatten());
    }
    for (_, changes) in &mut rows {
        changes.sort_by_key(|change| change.id);
        changes.dedup_by_key(|change| change.id);
    }
    let forge = sync.origin.as_deref().and_then(Forge::of);
    let row = |(commit, changes): (&Commit, Vec<&Change>)| {
        let name = commit
            .pull_request
            .map_or(format!("`{:.7}`", commit.id), |number| format!("`#{number}`"));
        let name = forge
            .as_ref()
            .map_or(name.clone(), |forge| format!("[{name}]({})", forge.change(commit)));
        let title = commit.merge.as_ref().map_or(&commit.subject, |(_, title)| title);
        format!("| {name} | {} | {} | {} |\n", cell(title), verdict(&changes), reasons(&changes))
    };
    let rows: String = rows.into_iter().map(row).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("\n| Commit | Subject | Verdict | Reason |\n|---|---|---|---|\n{rows}")
    }
}

fn verdict(changes: &[&Change]) -> String {
    let count =
        |&state: &State| (state, changes.iter().filter(|change| change.state == state).count());
    let counts = Vec::from_iter(State::ALL.iter().map(count).filter(|&(_, count)| count > 0));
    match counts[..] {
        [] => "nothing of it is left to take".to_owned(),
        [(state, _)] => state.to_string(),
        _ => Vec::from_iter(
            counts.iter().map(|&(state, count)| format!("{} {state}", number(count))),
        )
        .join(", "),
    }
}

fn reasons(changes: &[&Change]) -> String {
    let reasons = changes
        .iter()
        .flat_map(|change| change.note.as_deref().into_iter().chain(change.reason.as_deref()));
    let reasons = BTreeSet::from_iter(reasons);
    let more = (reasons.len() > REASONS_SHOWN)
        .then(|| format!("and {} more", reasons.len() - REASONS_SHOWN));
    Vec::from_iter(reasons.into_iter().take(REASONS_SHOWN).map(cell).chain(more)).join("<br>")
}

fn releases(sync: &Upgrade, applied: bool) -> String {
    let mut text =
        "\n| Release | Version | Commit | SHA-256 of the files |\n|---|---|---|---|\n".to_owned();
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
    format!(
        "{text}\nA `ready` change {ready}. A `taken` one was there already. A `skipped` one was declined, for the reason \
         given. A `conflict` touches text that the port changed too, and waits for a person.\n\n\
         To make this sync again, from the commit before it:\n\n{}",
        command(sync)
    )
}

/// Returns a Markdown section with a heading, or an empty string if there are no `lines`.
fn section(title: &str, lines: impl Iterator<Item = String>) -> String {
    let lines: String = lines.collect();
    if lines.is_empty() { lines } else { format!("\n## {title}\n\n{lines}") }
}

fn lints(sync: &Upgrade) -> String {
    let line = |it: &Finding| {
        format!(
            "- {} in {}:{}: {}\n",
            it.kind,
            escaped(&it.file),
            it.line,
            cell(&notes(it).join("; "))
        )
    };
    section("Lints that fail afterwards", sync.lints.iter().map(line))
}

/// Returns the command that repeats this sync, as a code block. A sync from a local folder is shown as `--to DIR`,
/// because the folder's path may be private.
fn command(sync: &Upgrade) -> String {
    let to = sync.to.commit.as_deref().unwrap_or("DIR");
    let flags = String::from_iter(sync.flags.iter().map(|it| format!(" {}", shell_quoted(it))));
    format!(
        "    pstack-parity sync --to {to} --name {}{} --apply\n",
        shell_word(&sync.name),
        show(&flags)
    )
}

/// Returns a Markdown section that holds one table, or an empty string if there are no `rows`.
fn table(title: &str, columns: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut rows = rows.map(|cells| format!("| {} |\n", cells.join(" | "))).peekable();
    let header = rows
        .peek()
        .map(|_| format!("| {} |\n{}|\n", columns.join(" | "), "|---".repeat(columns.len())));
    section(title, header.into_iter().chain(rows))
}

/// Renders upstream's change as a word diff for a table cell. The cell also shows the port's text if the change is a
/// conflict, or if the change was merged word by word into the port's text.
fn change_cell(change: &Change) -> String {
    let [old, new] = sides(change).map(|text| clipped(text, LONGEST_TEXT));
    let [_, _, port] = change.texts();
    let port = clipped(port, LONGEST_TEXT);
    let has_own = (change.state == State::Conflict || change.is_merged_by_word) && !port.is_empty();
    let own = has_own.then(|| format!("<br>*The port:* {}", cell(&port)));
    format!("{} {}{}", change.kind, marked_up(&old, &new), own.unwrap_or_default())
}

fn reason_cell(change: &Change) -> String {
    let all = [change.note.as_deref(), change.reason.as_deref(), change.refs.as_deref()];
    Vec::from_iter(all.into_iter().flatten().map(cell)).join("<br>")
}

fn conflicts(sync: &Upgrade) -> String {
    let rows = sync.changes.iter().filter(|it| it.state == State::Conflict).map(|change| {
        vec![
            format!("`{}`", change.id),
            cell(&change.file),
            change_cell(change),
            reason_cell(change),
            OPEN.to_owned(),
        ]
    });
    table("Conflicts", &["Id", "File", "Change", "Reason", "Answer"], rows)
}

/// Renders the table of the upstream changes that the sync skipped, grouped by file and reason.
fn skipped(sync: &Upgrade) -> String {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for change in sync.changes.iter().filter(|change| change.state == State::Skipped) {
        groups.entry((&change.file, reason_cell(change))).or_default().push(change);
    }
    let rows = groups.into_iter().map(|((file, reason), all)| {
        let more = (all.len() > SKIPPED_SHOWN)
            .then(|| format!("and {} more", number(all.len() - SKIPPED_SHOWN)));
        let shown = all.into_iter().take(SKIPPED_SHOWN).map(change_cell).chain(more);
        vec![cell(file), Vec::from_iter(shown).join("<br>"), reason]
    });
    table("Skipped", &["File", "Changes", "Reason"], rows)
}

fn uncovered(sync: &Upgrade) -> String {
    let rows = sync
        .uncovered
        .iter()
        .map(|it| vec![cell(&it.term), cell(&format!("{}:{}", it.file, it.line)), cell(&it.text)]);
    table("Terms that the port has always replaced", &["Term", "Place", "New text"], rows)
}

fn by_word(sync: &Upgrade) -> String {
    let rows = sync
        .changes
        .iter()
        .filter(|it| it.is_merged_by_word)
        .map(|it| vec![cell(&it.file), change_cell(it)]);
    table("Merged with the port's own words", &["File", "Change"], rows)
}

fn left_out(sync: &Upgrade) -> String {
    let exclusions = sync.exclusions.iter().map(|rule| {
        format!("- Excluded, {}: {}\n", escaped(&Glob::list(&rule.files)), escaped(&rule.reason))
    });
    let submodules =
        sync.submodules.iter().map(|path| format!("- The submodule {}.\n", escaped(path)));
    section("Left out", exclusions.chain(submodules))
}

fn retired(sync: &Upgrade) -> String {
    let mut reasons = BTreeMap::<_, usize>::new();
    for row in &sync.retired {
        *reasons.entry((&row.file, &row.reason.text, &row.reason.refs)).or_default() += 1;
    }
    let lines = reasons.into_iter().map(|((file, reason, refs), count)| {
        let refs = refs.as_ref().map(|refs| format!(" ({})", escaped(refs))).unwrap_or_default();
        format!("- {} of {}: {}{refs}\n", counted(count, "row"), escaped(file), escaped(reason))
    });
    let renames = sync.retired_renames.iter().map(|rule| {
        format!("- The rename {}: {}\n", escaped(&rule.to_string()), escaped(&rule.reason))
    });
    section("Reasons that are no longer needed", lines.chain(renames))
}

fn files(sync: &Upgrade) -> String {
    let rows = sync.changes.chunk_by(|a, b| a.file == b.file).map(|changes| {
        let changes = Vec::from_iter(changes);
        let whole = changes.iter().filter(|it| it.texts() == [""; 3]).map(|it| it.kind.name());
        vec![cell(&changes[0].file), verdict(&changes), Vec::from_iter(whole).join(", ")]
    });
    table("Files", &["File", "Changes", "As a whole"], rows)
}
