//! Renders `score --format github`: GitHub Actions annotations, which show findings on the port's lines.

use super::headline;
use super::remedy;
use super::selected::Selected;
use super::since;
use super::view::{CAVEAT, Scored, View};
use crate::model::visible::show;
use crate::model::{Kind, Result, counted, path};
use crate::report::display::terminal::{clipped, defused};
use crate::report::passage::{self, Length, Reading};

/// The most passages to annotate. GitHub shows only ten error annotations per step, and the overall result needs one.
const MOST_PASSAGES: usize = 9;

/// The most lines of a passage in one annotation. With `LONGEST_LINE`, this keeps the annotation under GitHub's limit
/// of 4,096 characters, with room for suggested commands and escapes.
const MOST_LINES: usize = 10;
const LONGEST_LINE: usize = 240;

/// Renders the result as GitHub Actions annotations. `root` is the project's folder, relative to the top of the git
/// repository. GitHub expects paths relative to the repository, so `root` is put before each file's path.
pub fn render(scored: &Scored, view: &View, root: &str) -> Result<String> {
    let audit = &scored.audit;
    let Selected { passages: mut open, mut stale, remedies } = Selected::new(scored, view);
    if !view.only.is_empty() {
        // `--only` also selects passages that have a reason. Leave those out, because each annotation is an error.
        open = scored.worst_of(|finding| finding.is_open() && view.shows(finding));
        stale = remedy::stale(&mut open);
    }
    let readings = scored.read(&open[..open.len().min(MOST_PASSAGES)], 1)?;
    let mut commands: String = readings.iter().map(|it| annotation(it, view, root)).collect();
    let summary = &audit.summary;
    let mut lines = vec![format!(
        "{} {}; {}. {CAVEAT}",
        summary.sentences.percent(),
        headline::carried(summary),
        headline::gate(audit)
    )];
    lines.extend(headline::left_out(audit, false).iter().map(|line| show(line).into_owned()));
    if let Some(since) = &scored.since {
        lines.push(
            show(&format!("{}. {}", since::trend(since, audit), since::counts(since))).into_owned(),
        );
    }
    if open.len() > MOST_PASSAGES {
        let rest = counted(open.len() - MOST_PASSAGES, "more passage");
        lines.push(format!("Not annotated, {rest}: {}", view.command("diff")));
    }
    lines.extend(stale.map(|stale| show(&stale).into_owned()));
    lines.extend(remedies.iter().map(ToString::to_string));
    for change in scored.since.iter().flat_map(|since| &since.loosened).take(MOST_PASSAGES) {
        let change = message(&[show(change).into_owned()]);
        commands += &format!("::warning title=Parity%3A this may loosen the gate::{change}\n");
    }
    let (level, title) =
        if audit.passed() { ("notice", "Parity passed") } else { ("error", "Parity failed") };
    commands += &format!("::{level} title={title}::{}\n", message(&lines));
    Ok(commands)
}

fn annotation(reading: &Reading<'_>, view: &View, root: &str) -> String {
    let passage = reading.passage;
    let first = reading.passage.first();
    let lines = passage::lines_as_text(reading, Length::Brief);
    let lines =
        lines.iter().take(MOST_LINES).map(|line| anstream::adapter::strip_str(line).to_string());
    let remedies = remedy::of_passage(passage, view).into_iter().map(|remedy| remedy.to_string());
    let (file, line) = if first.kind == Kind::FileDropped {
        first.location()
    } else {
        (&*first.file, passage.line())
    };
    let file = path::tidy(&path::join(if file.starts_with('/') { "." } else { root }, file));
    let last = passage.findings.iter().map(|finding| finding.line).fold(line, usize::max);
    let end = if last > line { format!(",endLine={last}") } else { String::new() };
    format!(
        "::error file={},line={line}{end},title={}::{}\n",
        property(&show(&file)),
        property(&format!("Parity: {}", passage::kinds(&passage.findings))),
        message(&Vec::from_iter(lines.chain(remedies)))
    )
}

fn escaped(text: &str) -> String {
    defused(text).replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn message(lines: &[String]) -> String {
    let lines: Vec<_> = lines
        .iter()
        .filter(|line| !line.is_empty())
        .map(|line| clipped(line, LONGEST_LINE))
        .collect();
    escaped(&lines.join("\n"))
}

fn property(text: &str) -> String {
    escaped(text).replace(':', "%3A").replace(',', "%2C")
}
