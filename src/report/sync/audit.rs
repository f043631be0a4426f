//! The port audit: a sync as Markdown, to publish.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use foldhash::HashMap;

use super::wording::{counts, range, sides};
use crate::audit::Finding;
use crate::merge::{Change, State, Upgrade};
use crate::model::{Commit, counted, number};
use crate::report::escape::{cell, escaped, marked_up};
use crate::report::forge::Forge;
use crate::report::passage::notes;
use crate::report::view::CAVEAT;

/// A job summary holds 1 MiB. This leaves room for what else a job writes there.
pub const JOB_SUMMARY: usize = 900_000;

/// A row of the commits gives at most this many reasons.
const REASONS_SHOWN: usize = 3;

/// The range, a row for each commit, each file's changes, and what was left out or retired.
/// It is cut short where it would pass `budget` bytes.
pub fn audit(sync: &Upgrade, applied: bool, budget: usize) -> String {
    let mut text = format!("# Port audit: {}\n\n", escaped(&range(sync)));
    text.extend(sync.origin.iter().map(|origin| format!("Upstream is {}. ", escaped(origin))));
    let _ = writeln!(text, "{}.", counts(sync));
    let files = sync.changes.chunk_by(|a, b| a.file == b.file).map(file_section);
    let sections =
        [commits(sync), releases(sync, applied), lints(sync), left_out(sync), retired(sync)];
    for section in sections.into_iter().chain(files) {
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

/// A row for each pull request, and for each commit that came without one.
fn commits(sync: &Upgrade) -> String {
    let mut by_commit = HashMap::<_, Vec<_>>::default();
    sync.changes
        .iter()
        .for_each(|change| by_commit.entry(change.commit.as_deref()).or_default().push(change));
    let mut rows = Vec::<(&Commit, Vec<&Change>)>::new();
    let mut of_request = HashMap::default();
    for commit in &sync.commits {
        let nth = commit
            .pull_request
            .map_or(rows.len(), |number| *of_request.entry(number).or_insert(rows.len()));
        rows.extend((nth == rows.len()).then(|| (commit, Vec::new())));
        rows[nth].1.extend(by_commit.get(&Some(&*commit.id)).into_iter().flatten());
    }
    let forge = sync.origin.as_deref().and_then(Forge::of);
    let row = |(commit, changes): (&Commit, Vec<&Change>)| {
        let name = commit
            .pull_request
            .map_or(format!("`{:.7}`", commit.id), |number| format!("`#{number}`"));
        let name = forge
            .as_ref()
            .map_or(name.clone(), |forge| format!("[{name}]({})", forge.change(commit)));
        let title = commit.merge.as_ref().map_or(&commit.subject, |merge| &merge.1);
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
    let counts = Vec::from_iter(State::ALL.iter().map(count).filter(|it| it.1 > 0));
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
         given. A `conflict` touches text that the port changed too, and waits for a person.\n"
    )
}

/// A section, unless it has no lines.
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
        format!("- {}, where the port's text is as it was.\n", counted(count, "conflict"))
    });
    let submodules =
        sync.submodules.iter().map(|path| format!("- The submodule {}.\n", escaped(path)));
    section("Left out", skipped.chain(conflicts).chain(submodules))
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

fn file_section(changes: &[Change]) -> String {
    let rows = changes.iter().map(|change| {
        let ([old, new], port) = (sides(change), change.texts()[2]);
        let has_own = change.state == State::Conflict || change.is_blended;
        let own = (has_own && !port.is_empty()).then(|| format!("<br>*The port:* {}", cell(port)));
        let why = change
            .note
            .as_deref()
            .into_iter()
            .chain(change.reason.as_deref())
            .chain(change.refs.as_deref());
        let (what, why) =
            (marked_up(old, new) + &own.unwrap_or_default(), Vec::from_iter(why.map(escaped)));
        let commit =
            change.commit.as_ref().map(|commit| format!(" in `{commit:.7}`")).unwrap_or_default();
        format!(
            "| {} | {} `{}`{commit} | {what} | {} |\n",
            change.state,
            change.kind,
            change.id,
            why.join("<br>")
        )
    });
    let header = "| State | Change | What | Reason |\n|---|---|---|---|\n".to_owned();
    section(&escaped(&changes[0].file), std::iter::once(header).chain(rows))
}
