//! Renders `evidence/README.md`, a short summary of the audit to read on GitHub.

use std::fmt::Write;

use super::facts::{Evidence, SIGNATURE};
use crate::model::number;
use crate::report::display::escape::cell;
use crate::report::score::headline;
use crate::report::score::markdown::{FILE_HEADER, file_row};
use crate::report::score::reasons::{by_reason, reason_of};

/// The most rows in each table of `evidence/README.md`. The HTML page has the rest.
const MOST_ROWS: usize = 10;

pub fn render(evidence: &Evidence<'_>) -> String {
    let audit = evidence.audit;
    let mut text = format!(
        "<!-- {SIGNATURE}. -->\n# Parity with upstream\n\n[![The carried percentage](badge.svg)](index.html)\n\n{}\n\n- {}\n- {}\n{}\n\
         [index.html](index.html) shows each file with its findings and their reasons. [parity.json](parity.json) has the same for programs.\n\n\
         ![Verdicts by folder](verdicts.svg) ![Files that drift most](drift.svg)\n\n![Carried over time](history.svg)\n",
        evidence.headline(),
        headline::verdicts(&audit.summary),
        headline::statuses(&audit.summary),
        String::from_iter(
            headline::left_out(audit, true).iter().map(|line| format!("- {}\n", cell(line)))
        ),
    );
    let reasons = by_reason(&audit.findings).into_iter().map(|group| {
        row(&[number(group.len()), group[0].status.to_string(), cell(reason_of(group[0]))])
    });
    text += &table("Reasons", "| Findings | Status | Reason |\n|--:|---|---|", reasons.collect());
    text += &table(
        "Files that drift most",
        FILE_HEADER,
        audit.most_drifted().into_iter().map(file_row).collect(),
    );
    let renames = audit.renames.iter().enumerate().map(|(index, used)| {
        let [from, to] = evidence.example(index).unwrap_or(["(a pattern)".into(), String::new()]);
        row(&[cell(&from), cell(&to), number(used.explains), cell(&used.rule.reason)])
    });
    text += &table(
        "Renames",
        "| Upstream | Port | Sentences | Reason |\n|---|---|--:|---|",
        renames.collect(),
    );
    let waivers = audit
        .waivers
        .iter()
        .map(|used| row(&[cell(&used.words), number(used.waives), cell(&used.reason.text)]));
    text += &table("Waived", "| What | Findings | Reason |\n|---|--:|---|", waivers.collect());
    let exclusions = audit
        .exclusions
        .iter()
        .map(|used| row(&[cell(&used.globs()), number(used.sentences), cell(&used.rule.reason)]));
    text + &table(
        "Excluded",
        "| Files | Upstream sentences | Reason |\n|---|--:|---|",
        exclusions.collect(),
    )
}

fn row(cells: &[String]) -> String {
    format!("| {} |\n", cells.join(" | "))
}

fn table(title: &str, header: &str, mut rows: Vec<String>) -> String {
    let rest = rows.split_off(rows.len().min(MOST_ROWS));
    let mut text = if rows.is_empty() {
        String::new()
    } else {
        format!("\n## {title}\n\n{header}\n{}", rows.concat())
    };
    if !rest.is_empty() {
        let _ = writeln!(text, "\n[index.html](index.html) has {} more.", number(rest.len()));
    }
    text
}
