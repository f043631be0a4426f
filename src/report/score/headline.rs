//! The lines that sum up a run of `score`, shared by its output formats.

use std::fmt::Write;

use crate::audit::{Audit, Failure, Ignored, Summary};
use crate::model::{Status, Verdict, counted, number};

/// Returns the words that follow the score's percentage, such as `carried: 197 of 200 upstream sentences`.
pub fn carried(summary: &Summary) -> String {
    let carried = number(summary.sentences.carried());
    let all = counted(summary.sentences.upstream(), "upstream sentence");
    let mut text = format!("carried: {carried} of {all}");
    if summary.sentences.is_largely_rewritten() {
        let _ = write!(text, ", and {} more rewritten", number(summary.sentences.rewritten));
    }
    if summary.excluded > 0 {
        let _ = write!(text, ", with {} more excluded", number(summary.excluded));
    }
    text
}

/// Counts the sentences by verdict, as in `180 verbatim, 10 renamed, …, 7 dropped (3 rewritten); 5 added`.
pub fn verdicts(Summary { sentences, .. }: &Summary) -> String {
    let each =
        Verdict::ALL.iter().map(|&verdict| format!("{} {verdict}", number(sentences.of(verdict))));
    let rewritten = match sentences.rewritten {
        0 => String::new(),
        count => format!(" ({} rewritten)", number(count)),
    };
    format!("{}{rewritten}; {} added", each.collect::<Vec<_>>().join(", "), number(sentences.added))
}

/// Counts the findings by status, as in `15 findings: 1 unexplained, …`.
pub fn statuses(summary: &Summary) -> String {
    let each = Status::ALL.iter().map(|&status| format!("{} {status}", number(summary.of(status))));
    match summary.findings {
        0 => "no findings".to_owned(),
        findings => {
            format!("{}: {}", counted(findings, "finding"), each.collect::<Vec<_>>().join(", "))
        }
    }
}

/// Returns the causes of the gate's failure, or "no unexplained drift" if it passes.
pub fn gate(audit: &Audit) -> String {
    let summary = &audit.summary;
    let failures = audit.failures().into_iter().map(|failure| match failure {
        Failure::Unexplained(count) => counted(count, "unexplained finding"),
        Failure::UnderFloor(floor) => {
            format!("{} is under the floor of {floor}", summary.sentences.percent())
        }
        Failure::OverBacklog(most) => {
            format!("a backlog of {} is over max-backlog = {most}", summary.backlog)
        }
    });
    let failures: Vec<_> = failures.collect();
    if failures.is_empty() { "no unexplained drift".to_owned() } else { failures.join("; ") }
}

/// Returns lines that say what the run skipped or compared less strictly, such as files that git ignores.
///
/// Excluded upstream sentences are not listed, since [`carried`] counts them.
///
/// Set `published` for a report that will be committed. Such a report names git's ignore rules instead of the ignored
/// files, because those files differ between checkouts.
pub fn left_out(audit: &Audit, published: bool) -> Vec<String> {
    let mut lines: Vec<_> = audit
        .unpinned
        .iter()
        .map(|it| format!("{it} is not pinned, so edits to it go unseen"))
        .collect();
    let listed = audit.files.iter().filter(|file| file.excluded).count();
    let of_port = audit.exclusions.iter().map(|used| used.paths.len()).sum::<usize>() - listed;
    lines.extend(
        (of_port > 0)
            .then(|| format!("{} of the port left out by [[exclude]]", counted(of_port, "file"))),
    );
    let Ignored { paths, rules } = &audit.ignored;
    if published {
        lines.extend(rules.iter().map(|it| {
            format!("Files that git does not track are left out by {} in {}", it.pattern, it.file)
        }));
    } else if let Some(first) = paths.first() {
        lines.push(format!(
            "{} left out by git's ignore rules, such as {first}",
            counted(paths.len(), "path")
        ));
    }
    lines.extend((audit.summary.incomplete_rows > 0).then(|| {
        let rows = counted(audit.summary.incomplete_rows, "row");
        format!("{rows} with no place or digest, bound by the rest; `pstack-parity accept --renew` completes them")
    }));
    lines
}
