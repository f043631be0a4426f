//! The tables of files, reasons and rules.

use maud::{Markup, html};

use super::paged::paged;
use crate::audit::{Audit, FileEntry, Finding};
use crate::model::number;
use crate::model::visible::show;
use crate::report::headline;
use crate::report::reasons::reason_of;

/// A column's name, and whether it holds numbers.
type Column = (&'static str, bool);

/// Each row is one line, and each cell says what it is, for a screen too narrow for a header.
fn table(label: &str, columns: &[Column], rows: impl Iterator<Item = Vec<Markup>>) -> Markup {
    let row = |cells: Vec<Markup>| {
        html! { tr { @for (cell, &(name, numeric)) in cells.iter().zip(columns) { td.n[numeric] data-name=(name) { (cell) } } } }
    };
    let (shown, after) = paged(rows.map(|cells| row(cells).into_string()).collect());
    html! { div.table {
        table aria-label=(label) {
            thead { tr { @for &(name, numeric) in columns { th.n[numeric] scope="col" { button type="button" { (name) } } } } }
            tbody.entries { (shown) }
        }
        (after)
    } }
}

fn text(text: &str) -> Markup {
    html! { (show(text)) }
}

fn code(text: &str) -> Markup {
    html! { code { (show(text)) } }
}

fn count(count: usize) -> Markup {
    html! { (number(count)) }
}

/// A count of findings that leads to them.
fn link(findings: usize, filter: &str, value: &str) -> Markup {
    html! { @if findings == 0 { "0" } @else { a href="#findings" data-filter=(filter) data-value=(show(value)) { (number(findings)) } } }
}

pub fn files(audit: &Audit) -> Markup {
    let mut files: Vec<_> = audit.files.iter().collect();
    files.sort_by_key(|file| std::cmp::Reverse((file.sentences.drift(), file.findings)));
    let row = |file: &FileEntry| {
        let counts = &file.sentences;
        let is_moved = file.port.is_some() && file.port.as_deref() != file.destination.as_deref();
        let origin = if is_moved { file.upstream.as_deref() } else { None };
        vec![
            html! { (code(file.path())) @if let Some(origin) = origin { small { " was " (show(origin)) } } },
            html! { (file.disposition) @if file.excluded { " (excluded)" } },
            html! { @if counts.upstream() > 0 { (counts.percent()) } },
            count(counts.upstream()),
            count(counts.drift()),
            link(file.findings, "path", file.path()),
            text(file.reason.as_deref().unwrap_or_default()),
        ]
    };
    let columns = [
        ("File", false),
        ("Disposition", false),
        ("Carried", true),
        ("Sentences", true),
        ("Drift", true),
        ("Findings", true),
        ("Reason", false),
    ];
    html! { section #files { h2 { "Files" } (table("Files", &columns, files.into_iter().map(row))) } }
}

pub fn reasons(groups: &[Vec<&Finding>]) -> Markup {
    let row = |(nth, group): (usize, &Vec<&Finding>)| {
        let mut kinds: Vec<_> = group.iter().map(|finding| finding.kind).collect();
        kinds.sort();
        kinds.dedup();
        vec![
            text(reason_of(group[0])),
            html! { span.tag.(group[0].status) { (group[0].status) } },
            text(&kinds.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", ")),
            count(group.chunk_by(|a, b| a.file == b.file).count()),
            link(group.len(), "reason", &nth.to_string()),
        ]
    };
    let columns = [
        ("Reason", false),
        ("Status", false),
        ("Kinds", false),
        ("Files", true),
        ("Findings", true),
    ];
    html! { section #reasons {
        h2 { "Reasons" }
        @if groups.is_empty() { p.empty { "Nothing needs one." } } @else { (table("Reasons", &columns, groups.iter().enumerate().map(row))) }
    } }
}

pub fn rules(audit: &Audit) -> Markup {
    let renames = audit.renames.iter().map(|used| {
        let files = used.rule.files.iter().map(|glob| format!(" in {glob}")).collect::<String>();
        let from = html! { (code(&used.rule.from.to_string())) small { (show(&files)) } };
        vec![from, code(&used.rule.to), count(used.explains), text(&used.rule.reason)]
    });
    let waivers = audit.waivers.iter().map(|used| {
        vec![
            code(&used.file),
            text(&used.kind),
            text(&used.upstream),
            text(&used.port),
            count(used.waives),
            text(&used.reason.text),
        ]
    });
    let exclusions = audit.exclusions.iter().map(|used| {
        vec![
            code(&used.globs()),
            count(used.paths.len()),
            count(used.sentences),
            text(&used.rule.reason),
        ]
    });
    let allowed: Vec<_> = audit.gate.allow.iter().map(|kind| kind.name()).collect();
    html! { section #rules {
        h2 { "Rules" }
        h3 { "Renames" }
        @if audit.renames.is_empty() { p.empty { "None are declared." } } @else {
            (table("Renames", &[("Upstream", false), ("Port", false), ("Sentences", true), ("Reason", false)], renames))
        }
        h3 { "Waived" }
        @if !allowed.is_empty() { p { "These kinds pass with no reason: " (allowed.join(", ")) "." } }
        @if !audit.waivers.is_empty() {
            (table("Waivers", &[("Files", false), ("Kind", false), ("Upstream", false), ("Port", false), ("Findings", true), ("Reason", false)], waivers))
        } @else if allowed.is_empty() { p.empty { "Nothing is waived." } }
        h3 { "Excluded" }
        @for line in headline::left_out(audit, true) { p { (show(&line)) "." } }
        @if audit.exclusions.is_empty() { p.empty { "Nothing is excluded." } } @else {
            (table("Exclusions", &[("Pattern", false), ("Files", true), ("Sentences", true), ("Reason", false)], exclusions))
        }
    } }
}
