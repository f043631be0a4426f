//! Prints a passage as Markdown, for a CI job summary or a pull request comment.

use super::reading::{Line, Reading, Sign};
use super::wording::{self, notes};
use crate::audit::Finding;
use crate::model::visible::show;
use crate::model::{Kind, counted};
use crate::report::display::escape::{cell, escaped, marked_up};
use crate::report::display::terminal::clipped;

/// The most characters to show of each line of a passage.
const MAX_LINE_CHARS: usize = 1200;
/// The most lines to show of a unified diff.
const DIFF_LINES: usize = 60;

/// Formats a passage as a title line, followed by its lines in a block quote.
pub fn markdown(reading: &Reading<'_>) -> String {
    let passage = reading.passage;
    let first = passage.first();
    let under = match &*reading.section {
        "" => String::new(),
        section => format!(" under “{}”", cell(section)),
    };
    let kinds = wording::kinds(&passage.findings);
    let path = cell(&first.file);
    let title = format!("**{kinds}** in {path}:{}{under} `{}`", passage.line(), passage.name());
    let mut blocks = Vec::new();
    for lines in reading.lines.chunk_by(|a, b| is_code(a) && is_code(b)) {
        if is_code(&lines[0]) {
            blocks.push(fenced(lines.iter().map(|line| match line.sign {
                Sign::Old => format!("-{}", line.text),
                Sign::New => format!("+{}", line.text),
                _ => format!(" {}", line.text),
            })));
        } else {
            blocks.extend(prose(&lines[0]));
        }
        blocks.extend(lines.iter().flat_map(|line| &line.findings).flat_map(|it| remarks(it)));
    }
    blocks.extend(reading.diff.as_deref().map(diff));
    blocks.extend(
        wording::reason(passage, true).map(|(_, reason)| format!("*Reason:* {}", cell(&reason))),
    );
    let body = blocks.join("\n\n");
    format!("\n{title}\n\n{}", String::from_iter(body.lines().map(|line| format!("> {line}\n"))))
}

fn is_code(line: &Line<'_>) -> bool {
    line.line_start.is_code()
}

/// Formats a line that is not code.
///
/// The result starts with an HTML tag, so that a user's text cannot start a Markdown block.
fn prose(line: &Line<'_>) -> Option<String> {
    let marker = escaped(line.marker().trim_start());
    let text = escaped(&clipped(&line.text, MAX_LINE_CHARS));
    match line.sign {
        Sign::Same => Some(format!("<sub>{marker}{text}</sub>")),
        Sign::Old => Some(format!("<del>{marker}{text}</del>")),
        Sign::New => Some(format!("<ins>{marker}{text}</ins>")),
        Sign::Pair => {
            let [upstream, _] = line.findings[0].texts();
            Some(format!("<span>{marker}</span>{}", marked_up(upstream, &line.text)))
        }
        Sign::Other => (!text.is_empty()).then(|| format!("<span>{marker}{text}</span>")),
    }
}

/// Returns the paragraphs to print below `finding`: its notes, and its outdated row if it has one. A row of the
/// decisions file is outdated if an edit has stopped it from matching its finding.
fn remarks(finding: &Finding) -> Vec<String> {
    let mut remarks =
        Vec::from_iter(notes(finding).iter().map(|note| format!("*Note:* {}", cell(note))));
    if let Some(was) = &finding.was {
        remarks.extend(was.diff.as_deref().map(diff));
        let is_wording = Kind::named(&was.kind).is_some_and(Kind::is_wording);
        remarks.extend(
            is_wording.then(|| format!("*Old row:* {}", marked_up(&was.upstream, &was.port))),
        );
        remarks.push(format!("*Old reason:* {}", cell(&was.reason.text)));
    }
    remarks
}

fn diff(diff: &str) -> String {
    let rest = diff.lines().count().saturating_sub(DIFF_LINES);
    let rest = (rest > 0).then(|| format!("@@ and {} @@", counted(rest, "more line")));
    fenced(diff.lines().take(DIFF_LINES).map(str::to_owned).chain(rest))
}

/// Wraps `lines` in a `diff` code fence that is longer than any run of backticks in them.
fn fenced(lines: impl Iterator<Item = String>) -> String {
    let shown = |line: String| {
        show(&clipped(&line.replace('\t', "    "), MAX_LINE_CHARS)).into_owned() + "\n"
    };
    let code = String::from_iter(lines.map(shown));
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}diff\n{code}{fence}")
}
