//! Renders `score --format markdown`, for a CI job summary or a pull request comment.

use std::fmt::Write;

use super::headline;
use super::remedy::Remedy;
use super::selected::Selected;
use super::since;
use super::view::{CAVEAT, Scored, View};
use crate::audit::{Audit, FileEntry, Passage};
use crate::model::{Result, counted, number};
use crate::report::display::escape::cell;
use crate::report::display::terminal::clipped;
use crate::report::passage;

/// The most bytes of Markdown to write. This is well under the 65,536 characters that a pull request comment holds, to
/// leave room for notes such as "To see 3 more passages".
const BUDGET: usize = 58_000;

const LONGEST_COMMAND: usize = 400;
const DETAILS_SHOWN: usize = 40;

const FILES_SHOWN: usize = 10;

/// Renders the gate's result and the unexplained passages as Markdown. It also lists the files that differ most or,
/// with `--since`, what has changed since that commit.
pub fn render(scored: &Scored, view: &View) -> Result<String> {
    let audit = &scored.audit;
    let Selected { passages, stale, remedies } = Selected::new(scored, view);
    let result = format!(
        "Parity {}: {}",
        if audit.passed() { "passed" } else { "failed" },
        headline::gate(audit)
    );
    let (mut text, details) = match &scored.since {
        Some(since) => {
            let (summary, details) = since::markdown(since, audit);
            (
                format!("## {result}\n\n**{}.** {summary}\n{CAVEAT}\n", since::trend(since, audit)),
                details,
            )
        }
        None => (format!("## {result}\n\n{}", totals(audit)), Vec::new()),
    };
    for Remedy { advice, command } in remedies {
        let _ = write!(text, "\n{advice}:\n\n    {}\n", clipped(&command, LONGEST_COMMAND));
    }
    text.extend(stale.map(|stale| format!("\nThe workspace has {}.\n", cell(&stale))));
    let mut writer = BudgetedWriter { scored, view, budget: BUDGET.saturating_sub(text.len()) };
    text += &writer.passages(&passages)?;
    for (title, lines) in details.iter().filter(|(_, lines)| !lines.is_empty()) {
        let lines = writer.fitting(
            lines.iter().take(DETAILS_SHOWN).cloned(),
            lines.len(),
            "line",
            "score --format json",
        );
        text += &collapsed_section(title, &lines);
    }
    if scored.since.is_some() && view.only.is_empty() {
        let new = scored.worst_of(|finding| !finding.is_open() && scored.is_new(finding));
        if !new.is_empty() {
            text += &collapsed_section(
                &format!("{} that passed", counted(new.len(), "new passage")),
                &writer.passages(&new)?,
            );
        }
    }
    let files = match scored.since {
        _ if view.files => audit.files.iter().collect(),
        Some(_) => Vec::new(),
        None => audit.most_drifted().into_iter().take(FILES_SHOWN).collect(),
    };
    let rows = writer.fitting(
        files.iter().map(|file| file_row(file)),
        files.len(),
        "file",
        "score --files",
    );
    Ok(if rows.starts_with('|') { format!("{text}\n{FILE_HEADER}\n{rows}") } else { text + &rows })
}

fn totals(audit: &Audit) -> String {
    let summary = &audit.summary;
    let percent = summary.sentences.percent();
    let carried = headline::carried(summary);
    let lines = [headline::verdicts(summary), headline::statuses(summary)].into_iter();
    let lines = lines.chain(headline::left_out(audit, false).into_iter().map(|line| cell(&line)));
    format!(
        "**{percent}** {carried}. {CAVEAT}\n\n{}",
        String::from_iter(lines.map(|line| format!("- {line}\n")))
    )
}

fn collapsed_section(title: &str, body: &str) -> String {
    format!("\n<details><summary>{title}</summary>\n\n{body}\n</details>\n")
}

/// Renders parts of the Markdown output until the bytes left in `budget` run out.
struct BudgetedWriter<'a> {
    scored: &'a Scored,
    view: &'a View,
    budget: usize,
}

impl BudgetedWriter<'_> {
    fn passages(&mut self, passages: &[Passage<'_>]) -> Result<String> {
        /// A lower bound on the bytes of one rendered passage. It avoids loading passages that cannot fit.
        const SMALLEST: usize = 100;
        let readable = &passages[..passages.len().min(self.budget / SMALLEST)];
        let readings = self.scored.read(readable, 1)?;
        let since = self.scored.since.as_ref().map(|it| format!(" --since {:.12}", it.commit));
        let command = format!("diff{}", since.unwrap_or_default());
        Ok(self.fitting(
            readings.iter().map(passage::markdown),
            passages.len(),
            "passage",
            &command,
        ))
    }

    /// Joins as many parts as fit the budget. If some of the `total` parts are left out, tells the user to run
    /// `command` to see them.
    fn fitting(
        &mut self,
        parts: impl Iterator<Item = String>,
        total: usize,
        noun: &str,
        command: &str,
    ) -> String {
        let fits = |part: &String| {
            self.budget.checked_sub(part.len()).map(|left| self.budget = left).is_some()
        };
        let shown = Vec::from_iter(parts.take_while(fits));
        if shown.len() == total {
            return shown.concat();
        }
        let rest = counted(total - shown.len(), &format!("more {noun}"));
        let command = self.view.command(command);
        format!(
            "{}\nTo see {rest}:\n\n    {}\n",
            shown.concat(),
            clipped(&command, LONGEST_COMMAND)
        )
    }
}

pub(in crate::report) const FILE_HEADER: &str =
    "| File | Disposition | Carried | Drift | Reason |\n|---|---|--:|--:|---|";

pub(in crate::report) fn file_row(file: &FileEntry) -> String {
    let carried = if file.sentences.upstream() == 0 {
        String::new()
    } else {
        file.sentences.percent().to_string()
    };
    let drift = number(file.sentences.drift());
    let reason = cell(file.reason.as_deref().unwrap_or_default());
    format!("| {} | {} | {carried} | {drift} | {reason} |\n", cell(file.path()), file.disposition)
}
