//! Prints the unresolved conflicts for the `resolve` command, for a terminal or as JSON.

use serde::Serialize;

use crate::align::lines;
use crate::merge::{OpenConflict, Warning};
use crate::model::Id;
use crate::model::visible::show;
use crate::report::display::terminal::{
    FAINT, GREEN, RED, STRONG, YELLOW, clipped, marked, painted,
};
use crate::report::json;

/// The most lines to show of each diff when conflicts are listed in a terminal. The JSON output has the full texts.
const LINES_LISTED: usize = 20;

/// How many lines of the port the interactive `resolve` shows before and after a conflict.
const CONTEXT: usize = 3;

pub fn json(conflicts: &[&OpenConflict]) -> String {
    #[derive(Serialize)]
    struct ConflictJson<'a> {
        id: Id,
        file: &'a str,
        line: usize,
        old: &'a str,
        new: &'a str,
        port: &'a str,
        merged: Option<&'a str>,
        note: Option<&'a str>,
    }
    let listed =
        conflicts.iter().map(|OpenConflict { stored, line, old, new, port, merged, .. }| {
            let merged = merged.as_deref();
            let note = stored.note.as_deref();
            ConflictJson {
                id: stored.id,
                file: &stored.file,
                line: *line,
                old,
                new,
                port,
                merged,
                note,
            }
        });
    json::to_string(&Vec::from_iter(listed))
}

pub fn list(conflicts: &[&OpenConflict]) -> String {
    conflicts.iter().map(|it| title(it) + &sides(it, LINES_LISTED) + "\n").collect()
}

/// Shows one conflict with the lines around it. `text` is the content of its file in the port.
pub fn in_context(conflict: &OpenConflict, text: &str) -> String {
    if !conflict.is_in_text() {
        return title(conflict) + &sides(conflict, LINES_LISTED);
    }
    let numbered = |first: usize, count: usize| -> String {
        let lines = (1..).zip(text.lines()).skip(first).take(count);
        lines
            .map(|(number, line)| {
                painted(FAINT, format_args!("{number:>6}  {}", show(line))) + "\n"
            })
            .collect()
    };
    let above = conflict.line.saturating_sub(1);
    let length = conflict.port.trim().lines().count();
    let is_whole = text.lines().nth(above).is_some_and(|line| conflict.port.contains(line.trim()));
    let shown = above + usize::from(!is_whole || length == 0);
    let before = numbered(above.saturating_sub(CONTEXT), shown - above.saturating_sub(CONTEXT));
    title(conflict)
        + &before
        + &sides(conflict, usize::MAX)
        + &numbered(above + length.max(1), CONTEXT)
}

/// Lists the problems, such as a broken link, that the user's answer to a conflict causes. A sync would refuse to make
/// such an edit by itself. Here the user chose the edit, so it is made, with a warning.
pub fn warnings(all: &[Warning]) -> String {
    let line = |alike: &[Warning]| {
        let Warning { file, line, subject, effect } = &alike[0];
        let more = if alike.len() > 1 {
            format!(", like {} more", alike.len() - 1)
        } else {
            String::new()
        };
        let subject = clipped(subject, 100);
        format!(
            "{} {}:{line}: \"{}\" {effect}{more}\n",
            painted(YELLOW, "note"),
            show(file),
            show(&subject)
        )
    };
    let lines = all.chunk_by(|a, b| a.file == b.file && a.effect == b.effect).map(line);
    let remedy =
        "Look at these. Where one is right, `pstack-parity score` says how to keep its reason.\n";
    lines.chain((!all.is_empty()).then(|| remedy.to_owned())).collect()
}

fn title(OpenConflict { stored, line, .. }: &OpenConflict) -> String {
    let place = painted(STRONG, format_args!("{}:{line}", show(&stored.file)));
    let note =
        stored.note.as_ref().map(|note| format!("  {} {}\n", painted(FAINT, "="), show(note)));
    format!(
        "{} {place} {}\n{}",
        painted(RED, "conflict"),
        painted(FAINT, stored.id),
        note.unwrap_or_default()
    )
}

fn sides(
    OpenConflict { old, new, port, merged, is_rewritten, .. }: &OpenConflict,
    most: usize,
) -> String {
    let proposal = merged.as_ref().map(|merged| {
        labelled("merged:", merged.lines().map(|it| show(it).into()).collect(), most)
    });
    two_diffs([old, new, port], *is_rewritten, most) + &proposal.unwrap_or_default()
}

/// Shows two diffs: what upstream changed (`old` to `new`), and what the port changed (`old` to `port`). Each is cut to
/// `most` lines.
///
/// If the port has the text in its own words (`is_rewritten`), the second diff would not help. The port's text is then
/// printed as it is, and the first diff compares whole paragraphs.
pub fn two_diffs([old, new, port]: [&str; 3], is_rewritten: bool, most: usize) -> String {
    if !is_rewritten {
        return labelled("upstream:", diff(old, new), most)
            + &labelled("port:", diff(old, port), most);
    }
    let own = port.lines().filter(|line| !line.trim().is_empty()).map(|line| show(line).into());
    let own = Vec::from_iter(own);
    let own = if own.is_empty() { vec!["(nothing yet)".to_owned()] } else { own };
    let mut change = diff(&unwrapped(old), &unwrapped(new));
    change.extend(change.is_empty().then(|| painted(FAINT, "(the same words, in another place)")));
    labelled("upstream:", change, most) + &labelled("port:", own, most)
}

/// Joins each paragraph or list item of `text` into one line, so that a diff ignores rewrapping.
///
/// Code and tables keep their lines.
fn unwrapped(text: &str) -> String {
    let mut all = String::new();
    let mut is_code = false;
    let mut follows_prose = false;
    for line in text.lines() {
        let words = line.trim_start_matches([' ', '>']);
        let is_fence = words.starts_with("```") || words.starts_with("~~~");
        let marker = words.split(' ').next().unwrap_or_default();
        let starts_block = !marker.contains(char::is_alphabetic)
            && marker.ends_with(['-', '*', '+', '.', ')', '|', '#']);
        let is_prose = !is_code && !is_fence && !words.is_empty();
        all.extend(if follows_prose && is_prose && !starts_block {
            [" ", words]
        } else {
            ["\n", line]
        });
        is_code ^= is_fence;
        follows_prose = is_prose;
    }
    all
}

/// Diffs `old` and `new` by line, for a terminal. A hunk with as many new lines as old ones is shown as word diffs.
fn diff(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.trim_matches('\n').lines()));
    let [before, after] =
        [&old, &new].map(|lines| String::from_iter(lines.iter().flat_map(|it| [it, "\n"])));
    let mut shown = Vec::new();
    for (removed, added) in lines::hunks(&before, &after) {
        let [removed, added] = [&old[removed], &new[added]]
            .map(|lines| Vec::from_iter(lines.iter().filter(|it| !it.trim().is_empty())));
        if removed.len() == added.len() {
            shown.extend(
                removed
                    .iter()
                    .zip(added)
                    .map(|(old, new)| format!("~ {}", marked(old, new, false))),
            );
        } else {
            shown.extend(removed.iter().map(|line| painted(RED, format_args!("- {}", show(line)))));
            shown.extend(added.iter().map(|line| painted(GREEN, format_args!("+ {}", show(line)))));
        }
    }
    shown
}

fn labelled(label: &str, mut lines: Vec<String>, most: usize) -> String {
    let more = lines.len().saturating_sub(most);
    lines.truncate(most);
    lines.extend((more > 0).then(|| painted(FAINT, format_args!("({more} more lines)"))));
    lines.extend(lines.is_empty().then(|| painted(FAINT, "(the same words)")));
    let labels = std::iter::once(label).chain(std::iter::repeat(""));
    labels
        .zip(lines)
        .map(|(label, line)| format!("  {} {line}\n", painted(FAINT, format_args!("{label:9}"))))
        .collect()
}
