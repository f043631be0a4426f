//! `score --format github`: annotations on the port's lines.

use super::entry::notes;
use super::terminal::{clipped, defused, marked};
use super::view::{CAVEAT, View};
use super::{headline, remedy};
use crate::audit::{Audit, Finding};
use crate::model::visible::show;
use crate::model::{Kind, number, path};

/// GitHub shows ten annotations of each level per step. One is kept for the result.
const MOST_FINDINGS: usize = 9;

/// An annotation holds 4,096 characters, and an escape takes three.
const LONGEST_LINE: usize = 240;

/// `root` is the workspace's path in the repository, which annotations are relative to.
pub fn render(audit: &Audit, view: &View, root: &str) -> String {
    let open: Vec<_> =
        audit.findings.iter().filter(|finding| finding.is_open() && view.shows(finding)).collect();
    let mut commands: String =
        open.iter().take(MOST_FINDINGS).map(|finding| annotation(finding, view, root)).collect();

    let summary = &audit.summary;
    let mut lines = vec![format!(
        "{} {}; {}. {CAVEAT}",
        summary.sentences.percent(),
        headline::carried(summary),
        headline::gate(audit)
    )];
    lines.extend(headline::left_out(audit, false).iter().map(|line| show(line).into_owned()));
    if open.len() > MOST_FINDINGS {
        lines.push(format!(
            "{} more are not annotated: {}",
            number(open.len() - MOST_FINDINGS),
            view.command("diff")
        ));
    }
    lines.extend(
        remedy::of_audit(audit, view).iter().map(|(what, command)| format!("{what}: {command}")),
    );
    let (level, title) =
        if audit.passed() { ("notice", "Parity passed") } else { ("error", "Parity failed") };
    commands += &format!("::{level} title={title}::{}\n", message(&lines));
    commands
}

fn annotation(finding: &Finding, view: &View, root: &str) -> String {
    let [upstream, port] = finding.texts();
    let text = if finding.kind.is_wording() {
        anstream::adapter::strip_str(&marked(upstream, port, true)).to_string()
    } else {
        show(port).into_owned()
    };
    let note = Some(show(&notes(finding).join("; ")).into_owned());
    let was = finding.was.as_ref().map(|was| format!("Old reason: {}", show(&was.reason.text)));
    let remedies = remedy::of_finding(finding, view)
        .into_iter()
        .map(|(what, command)| format!("{what}: {command}"));
    let lines: Vec<_> = [Some(text), note, was].into_iter().flatten().chain(remedies).collect();

    let (file, line) = if finding.kind == Kind::FileDropped {
        finding.location()
    } else {
        (&*finding.file, finding.line)
    };
    let file = path::tidy(&path::join(if file.starts_with('/') { "." } else { root }, file));
    let flags: String = finding.flags.iter().map(|flag| format!(", {flag}")).collect();
    let title = format!("Parity: {}{flags}", finding.kind);
    format!(
        "::error file={},line={line},title={}::{}\n",
        property(&show(&file)),
        property(&title),
        message(&lines)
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
