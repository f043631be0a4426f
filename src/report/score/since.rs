//! `--since`: what a change did, on one screen.

use std::fmt::Write;

use super::reasons::{by_reason, reason_of};
use crate::audit::{Audit, Since};
use crate::model::visible::show;
use crate::model::{Kind, counted, number};
use crate::report::display::escape::{cell, escaped, marked_up};
use crate::report::display::terminal::{FAINT, STRONG, clipped, painted};

/// Each list has at most this many lines before the details.
const MOST_LINES: usize = 6;

/// `98.04% carried, up from 97.50% at 3fe2823`.
pub fn trend(since: &Since, audit: &Audit) -> String {
    let (now, commit) = (audit.summary.sentences.percent(), &since.commit);
    match since.summary.map(|summary| summary.sentences.percent()) {
        Some(then) if then.value() == now.value() => format!("{now} carried, as at {commit:.7}"),
        Some(then) if then < now => format!("{now} carried, up from {then} at {commit:.7}"),
        Some(then) => format!("{now} carried, down from {then} at {commit:.7}"),
        None => format!("{now} carried"),
    }
}

/// How many findings have come and gone.
pub fn counts(since: &Since) -> String {
    if let Some(cause) = &since.unknown_for {
        return format!("At {:.7} {cause}, so every finding is new.", since.commit);
    }
    let counts = [
        (since.new.len(), counted(since.new.len(), "new finding")),
        (since.gone.len(), format!("{} gone ({})", number(since.gone.len()), kinds_gone(since))),
        (since.explained, format!("{} given a reason", counted(since.explained, "older finding"))),
    ];
    match Vec::from_iter(counts.into_iter().filter(|it| it.0 > 0).map(|it| it.1)) {
        counts if counts.is_empty() => "No finding is new, and none is gone.".to_owned(),
        counts => counts.join("; ") + ".",
    }
}

fn kinds_gone(since: &Since) -> String {
    let count = |kind: Kind| since.gone.iter().filter(|it| it.kind == kind).count();
    let kinds = Kind::ALL.iter().filter(|&&kind| count(kind) > 0);
    Vec::from_iter(kinds.map(|&kind| format!("{} {kind}", number(count(kind))))).join(", ")
}

/// The lists of a summary, each with its title. A line is a figure and some words.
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
    for (title, lines) in lists(since, audit).iter().filter(|list| !list.1.is_empty()) {
        let _ = writeln!(text, "\n{}", painted(FAINT, format_args!("{title}:")));
        // What loosens the gate is shown nowhere else, so none of it is left out.
        let shown =
            if lines[0][0].is_empty() { lines } else { &lines[..lines.len().min(MOST_LINES)] };
        let width = shown.iter().map(|line| line[0].len()).max().unwrap_or(0);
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

/// The summary, and what goes into its details: the rest of each list, and what is gone.
pub fn markdown(since: &Since, audit: &Audit) -> (String, Vec<(String, Vec<String>)>) {
    let (mut text, mut details) = (format!("{}\n", escaped(&counts(since))), Vec::new());
    let item = |[figure, words]: &[String; 2]| match &**figure {
        "" => format!("- {}\n", cell(words)),
        _ => format!("- **{figure}**: {}\n", cell(words)),
    };
    for (title, lines) in lists(since, audit).iter().filter(|list| !list.1.is_empty()) {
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
