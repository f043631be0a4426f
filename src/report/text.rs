//! `score`, on one screen.

use std::fmt::Write;

use super::entry::entry;
use super::terminal::{FAINT, GREEN, RED, STRONG, clipped, painted};
use super::view::{CAVEAT, View};
use super::{headline, remedy};
use crate::audit::{Audit, FileEntry};
use crate::model::visible::show;
use crate::model::{Kind, number};

const FILES_SHOWN: usize = 4;
const FINDINGS_SHOWN: usize = 5;

/// The totals, the files that drift most, the first unexplained findings, and what to do next.
pub fn render(audit: &Audit, view: &View) -> String {
    let sections = [
        totals(audit),
        if view.files { file_map(audit) } else { most_drifted(audit) },
        findings(audit, view),
        result(audit, view),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n")
}

fn totals(audit: &Audit) -> String {
    let summary = &audit.summary;
    let percent = painted(STRONG, summary.sentences.percent());
    let lines =
        [headline::carried(summary), headline::verdicts(summary), headline::statuses(summary)];
    let mut text = format!("{percent} {}\n", lines.join("\n"));
    text.extend(headline::left_out(audit, false).iter().map(|line| format!("{}\n", show(line))));
    text
}

fn percent(file: &FileEntry) -> String {
    if file.sentences.upstream() == 0 {
        "-".to_owned()
    } else {
        file.sentences.percent().to_string()
    }
}

fn most_drifted(audit: &Audit) -> String {
    let rows = audit.most_drifted().into_iter().take(FILES_SHOWN).map(|file| {
        let (drift, disposition) = (number(file.sentences.drift()), file.disposition);
        format!("{drift:>6}  {:>7}  {disposition:<8}  {}\n", percent(file), show(file.path()))
    });
    match rows.collect::<String>() {
        rows if rows.is_empty() || audit.files.len() == 1 => String::new(),
        rows => format!("{}\n{rows}", painted(FAINT, " drift  carried  files that drift most")),
    }
}

fn file_map(audit: &Audit) -> String {
    let mut text = painted(FAINT, "          carried  upstream      port          file") + "\n";
    for file in &audit.files {
        let [upstream, port] = [file.upstream_sha256, file.port_sha256]
            .map(|digest| digest.map_or("-".into(), String::from));
        let path = match file.upstream.as_deref() {
            Some(upstream) if upstream != file.path() => format!("{upstream} -> {}", file.path()),
            _ => file.path().to_owned(),
        };
        let _ = write!(
            text,
            "{:<8}  {:>7}  {upstream:<12.12}  {port:<12.12}  {}",
            file.disposition,
            percent(file),
            show(&path)
        );
        if let Some(reason) = &file.reason {
            let excluded = if file.excluded { "excluded: " } else { "" };
            let _ = write!(
                text,
                "  {}",
                painted(FAINT, format_args!("({excluded}{})", show(&clipped(reason, 200))))
            );
        }
        text.push('\n');
    }
    text.extend(
        audit
            .exclusions
            .iter()
            .flat_map(|used| &used.paths)
            .filter(|path| {
                audit
                    .files
                    .binary_search_by_key(&(false, Some(&***path)), |file| {
                        (file.upstream.is_none(), file.upstream.as_deref())
                    })
                    .is_err()
            })
            .map(|path| format!("excluded  {}\n", show(path))),
    );
    text.extend(audit.ignored.paths.iter().map(|path| format!("ignored   {}\n", show(path))));
    text
}

fn findings(audit: &Audit, view: &View) -> String {
    // Whoever names kinds wants to see them all, with or without a reason.
    if !view.only.is_empty() {
        return audit
            .findings
            .iter()
            .filter(|finding| view.shows(finding))
            .map(|finding| entry(finding, true))
            .collect();
    }
    let mut open: Vec<_> = audit.findings.iter().filter(|finding| finding.is_open()).collect();
    // A modified upstream makes every other finding suspect.
    open.sort_by_key(|finding| finding.kind != Kind::UpstreamModified);
    let mut text: String =
        open.iter().take(FINDINGS_SHOWN).map(|finding| entry(finding, true)).collect();
    if open.len() > FINDINGS_SHOWN {
        let command =
            view.command("diff") + if view.trees.is_some() { "" } else { " --unexplained" };
        let _ = writeln!(text, "and {} more: {command}", number(open.len() - FINDINGS_SHOWN));
    }
    text
}

fn result(audit: &Audit, view: &View) -> String {
    let result = if audit.passed() {
        painted(GREEN.bold(), "Passed:")
    } else {
        painted(RED.bold(), "Failed:")
    };
    let mut text = format!("{result} {}. {}\n", headline::gate(audit), painted(FAINT, CAVEAT));
    text.extend(
        remedy::of_audit(audit, view).iter().map(|(what, command)| format!("{what}: {command}\n")),
    );
    text
}
