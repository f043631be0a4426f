//! `score --format markdown`: a job summary or a pull request comment.

use std::fmt::Write;

use super::entry::notes;
use super::marks::{Stretch, marks};
use super::terminal::clipped;
use super::view::{CAVEAT, View};
use super::{headline, remedy};
use crate::audit::{Audit, FileEntry, Finding};
use crate::model::visible::show;
use crate::model::{Kind, counted, number};

/// A pull request comment holds 65,536 characters. This leaves room for all but the tables.
const TABLE_BUDGET: usize = 56_000;

/// A text in a table is cut to this many characters.
const LONGEST_TEXT: usize = 400;

const FILES_SHOWN: usize = 10;

/// Users' text as Markdown that shows that text, and does nothing else: no markup, no link, no
/// mention, and no end to a table's cell. It must not start a line.
pub fn escaped(text: &str) -> String {
    let text = show(text);
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let rest = &text[at + c.len_utf8()..];
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '@' | '#' if rest.starts_with(char::is_alphanumeric) => {
                _ = write!(escaped, "<span>{c}</span>");
            }
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            ':' if rest.starts_with('/') => escaped.push_str("\\:"),
            '.' if escaped.ends_with("www") => escaped.push_str("\\."),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Like [`escaped`], cut to a length that suits a table.
pub fn cell(text: &str) -> String {
    escaped(&clipped(text, LONGEST_TEXT))
}

/// A pair with its changed words struck out and underlined.
pub fn marked(upstream: &str, port: &str) -> String {
    let (upstream, port) = (clipped(upstream, LONGEST_TEXT), clipped(port, LONGEST_TEXT));
    let wrapped = |tag: &str, text: &str| {
        if text.is_empty() { String::new() } else { format!("<{tag}>{}</{tag}>", escaped(text)) }
    };
    let each = marks(&upstream, &port).into_iter().map(|mark| match mark {
        Stretch::Same(text) => escaped(text),
        Stretch::Changed(before, after) => wrapped("del", before) + &wrapped("ins", after),
    });
    each.collect()
}

/// The result, the unexplained findings and the files that drift most.
pub fn render(audit: &Audit, view: &View) -> String {
    let summary = &audit.summary;
    let mut text = format!(
        "## Parity {}: {}\n\n**{}** {}. {CAVEAT}\n\n- {}\n- {}\n",
        if audit.passed() { "passed" } else { "failed" },
        headline::gate(audit),
        summary.sentences.percent(),
        headline::carried(summary),
        headline::verdicts(summary),
        headline::statuses(summary),
    );
    text.extend(headline::left_out(audit, false).iter().map(|line| format!("- {}\n", cell(line))));
    for (what, command) in remedy::of_audit(audit, view) {
        let _ = write!(text, "\n{what}:\n\n    {}\n", clipped(&command, LONGEST_TEXT));
    }
    let mut budget = TABLE_BUDGET;
    let listed =
        |finding: &&Finding| view.shows(finding) && (finding.is_open() || !view.only.is_empty());
    let findings: Vec<_> = audit.findings.iter().filter(listed).collect();
    let header = "| Finding | Where | What |\n|---|---|---|";
    let command = view.command("diff");
    text +=
        &table(header, findings.iter().map(|finding| finding_row(finding)), &mut budget, &command);
    let files = if view.files { audit.files.iter().collect() } else { audit.most_drifted() };
    let files = &files[..files.len().min(if view.files { usize::MAX } else { FILES_SHOWN })];
    let command = view.command("score") + " --files";
    text + &table(FILE_HEADER, files.iter().map(|file| file_row(file)), &mut budget, &command)
}

/// As many rows as the budget holds, and a line that says how many more there are.
fn table(
    header: &str,
    rows: impl ExactSizeIterator<Item = String>,
    budget: &mut usize,
    command: &str,
) -> String {
    let total = rows.len();
    let fitting = rows
        .map_while(|row| budget.checked_sub(row.len()).map(|left| *budget = left).map(|()| row));
    let shown: Vec<_> = fitting.collect();
    let mut text =
        if shown.is_empty() { String::new() } else { format!("\n{header}\n{}", shown.concat()) };
    if shown.len() < total {
        let _ = write!(
            text,
            "\nTo see {} more:\n\n    {}\n",
            counted(total - shown.len(), "row"),
            clipped(command, LONGEST_TEXT)
        );
    }
    text
}

fn finding_row(finding: &Finding) -> String {
    let ([upstream, port], (path, line)) = (finding.texts(), finding.location());
    let text = if finding.kind.is_wording() { marked(upstream, port) } else { cell(port) };
    let note = Some(cell(&notes(finding).join("; ")));
    let was = finding.was.as_ref().map(|was| {
        let before = Kind::named(&was.kind)
            .filter(|kind| kind.is_wording())
            .map(|_| marked(&was.upstream, &was.port) + "<br>");
        format!("*Old row:* {}*Old reason:* {}", before.unwrap_or_default(), cell(&was.reason.text))
    });
    let reason = finding.reason.as_deref().map(|reason| format!("*Reason:* {}", cell(reason)));
    let what: Vec<_> = [Some(text), note, was, reason]
        .into_iter()
        .flatten()
        .filter(|part| !part.is_empty())
        .collect();
    let flags: String = finding.flags.iter().map(|flag| format!(", {flag}")).collect();
    format!(
        "| **{}**{flags} `{}` | {}:{line} | {} |\n",
        finding.kind,
        finding.id,
        cell(path),
        what.join("<br>")
    )
}

pub(super) const FILE_HEADER: &str =
    "| File | Disposition | Carried | Drift | Reason |\n|---|---|--:|--:|---|";

pub(super) fn file_row(file: &FileEntry) -> String {
    let carried = if file.sentences.upstream() == 0 {
        String::new()
    } else {
        file.sentences.percent().to_string()
    };
    let (drift, reason) =
        (number(file.sentences.drift()), cell(file.reason.as_deref().unwrap_or_default()));
    format!("| {} | {} | {carried} | {drift} | {reason} |\n", cell(file.path()), file.disposition)
}
