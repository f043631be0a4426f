//! Renders the `--since` summary: how the score and the findings have changed since an earlier commit.

use std::fmt::Write;

use super::reasons::{by_reason, reason_of};
use crate::audit::{Audit, Since};
use crate::model::visible::show;
use crate::model::{Kind, counted, number};
use crate::report::display::escape::{cell, escaped, marked_up};
use crate::report::display::terminal::{FAINT, STRONG, clipped, painted};

/// Each list in the `--since` summary is cut to this many lines. In Markdown, the rest goes into a collapsed section.
/// The one exception is the list "May loosen the gate", which a terminal shows whole.
const MOST_LINES: usize = 6;

/// Describes the change in the score, as in `98.04% carried, up from 97.50% at 3fe2823`.
pub fn trend(since: &Since, audit: &Audit) -> String {
    let now = audit.summary.sentences.percent();
    let commit = &since.commit;
    match since.summary.map(|summary| summary.sentences.percent()) {
        Some(then) if then.value() == now.value() => format!("{now} carried, as at {commit:.7}"),
        Some(then) if then < now => format!("{now} carried, up from {then} at {commit:.7}"),
        Some(then) => format!("{now} carried, down from {then} at {commit:.7}"),
        None => format!("{now} carried"),
    }
}

/// Returns a sentence that counts the findings that are new, gone or newly explained since the `--since` commit.
pub fn counts(since: &Since) -> String {
    if let Some(cause) = &since.unknown_cause {
        return format!("At {:.7} {cause}, so every finding is new.", since.commit);
    }
    let counts = [
        (since.new.len(), counted(since.new.len(), "new finding")),
        (since.gone.len(), format!("{} gone ({})", number(since.gone.len()), kinds_gone(since))),
        (since.explained, format!("{} given a reason", counted(since.explained, "older finding"))),
    ];
    let nonzero = counts.into_iter().filter(|(count, _)| *count > 0).map(|(_, words)| words);
    match Vec::from_iter(nonzero) {
        counts if counts.is_empty() => "No finding is new, and none is gone.".to_owned(),
        counts => counts.join("; ") + ".",
    }
}

fn kinds_gone(since: &Since) -> String {
    let count = |kind: Kind| since.gone.iter().filter(|it| it.kind == kind).count();
    let kinds = Kind::ALL.iter().filter(|&&kind| count(kind) > 0);
    Vec::from_iter(kinds.map(|&kind| format!("{} {kind}", number(count(kind))))).join(", ")
}

/// Returns the three lists of the `--since` summary, each with its title: changes that may let more findings pass,
/// files whose score fell, and new findings.
///
/// Each item is a figure and a text, such as `["90% to 80%", "a.md"]`.
fn lists(since: &Since, audit: &Audit) -> [(&'static str, Vec<[String; 2]>); 3] {
    let loosened = since.loosened.iter().map(|change| [String::new(), change.clone()]);
    let fallen =
        since.fallen.iter().map(|it| [format!("{} to {}", it.from, it.to), it.file.clone()]);
    let new = by_reason(audit.findings.iter().filter(|it| since.new.contains(&it.id)));
    let new = new.into_iter().map(|group| {
        let files = match group.chunk_by(|a, b| a.file == b.file).count() {
            1 => group[0].file.to_string(),
            count => counted(count, "file"),
        };
        let count = format!("{} {}", number(group.len()), group[0].status);
        [count, format!("{} ({files})", clipped(reason_of(group[0]), 120))]
    });
    [
        ("May loosen the gate", loosened.collect()),
        ("Files of which less is carried", fallen.collect()),
        ("New findings, by reason", new.collect()),
    ]
}

pub fn text(since: &Since, audit: &Audit) -> String {
    let mut text = format!("{}\n{}\n", painted(STRONG, trend(since, audit)), show(&counts(since)));
    for (title, lines) in lists(since, audit).iter().filter(|(_, lines)| !lines.is_empty()) {
        let _ = writeln!(text, "\n{}", painted(FAINT, format_args!("{title}:")));
        // The list "May loosen the gate" is never cut: a reviewer must see every change that may let more findings
        // pass. Only that list has items with an empty figure, so an empty `first_figure` identifies it.
        let [first_figure, _] = &lines[0];
        let shown =
            if first_figure.is_empty() { lines } else { &lines[..lines.len().min(MOST_LINES)] };
        let width = shown.iter().map(|[figure, _]| figure.len()).max().unwrap_or(0);
        for [figure, words] in shown {
            let margin = if width > 0 { "  " } else { "" };
            let _ = writeln!(text, "  {figure:>width$}{margin}{}", show(&clipped(words, 200)));
        }
        if shown.len() < lines.len() {
            let _ = writeln!(text, "  and {} more", number(lines.len() - shown.len()));
        }
    }
    text
}

/// Renders the `--since` summary as Markdown.
///
/// Also returns the sections that the caller should show collapsed, each as a title and lines. They hold the overflow
/// of each long list, and the findings that have disappeared since the commit.
pub fn markdown(since: &Since, audit: &Audit) -> (String, Vec<(String, Vec<String>)>) {
    let mut text = format!("{}\n", escaped(&counts(since)));
    let mut details = Vec::new();
    let item = |[figure, words]: &[String; 2]| match &**figure {
        "" => format!("- {}\n", cell(words)),
        _ => format!("- **{figure}**: {}\n", cell(words)),
    };
    for (title, lines) in lists(since, audit).iter().filter(|(_, lines)| !lines.is_empty()) {
        let (shown, rest) = lines.split_at(lines.len().min(MOST_LINES));
        let _ = write!(text, "\n**{title}**\n\n{}", String::from_iter(shown.iter().map(item)));
        if !rest.is_empty() {
            let _ = writeln!(text, "- and {} more, below", number(rest.len()));
            details.push((
                format!("{title}: the other {}", number(rest.len())),
                rest.iter().map(item).collect(),
            ));
        }
    }
    let gone = since.gone.iter().map(|finding| {
        let [upstream, port] = finding.texts();
        let text = if finding.kind.is_wording() { marked_up(upstream, port) } else { cell(port) };
        format!("- **{}** in {} {text}\n", finding.kind, cell(&finding.file))
    });
    details.push((format!("{} gone", counted(since.gone.len(), "finding")), gone.collect()));
    (text, details)
}
