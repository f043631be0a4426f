//! The sentences that sum up an audit.

use super::numbers::{counted, number};
use crate::audit::{Audit, Failure, Summary};
use crate::model::{Status, Verdict};

/// `carried: 197 of 200 upstream sentences`, to follow the percentage.
pub fn carried(summary: &Summary) -> String {
    let (carried, all) = (
        number(summary.sentences.carried()),
        counted(summary.sentences.upstream(), "upstream sentence"),
    );
    match summary.excluded {
        0 => format!("carried: {carried} of {all}"),
        excluded => format!("carried: {carried} of {all}, with {} more excluded", number(excluded)),
    }
}

/// `180 verbatim, 10 renamed, …; 5 added`.
pub fn verdicts(summary: &Summary) -> String {
    let each = Verdict::ALL
        .iter()
        .map(|&verdict| format!("{} {verdict}", number(summary.sentences.of(verdict))));
    format!("{}; {} added", each.collect::<Vec<_>>().join(", "), number(summary.sentences.added))
}

/// `15 findings: 1 unexplained, …`.
pub fn statuses(summary: &Summary) -> String {
    let each = Status::ALL.iter().map(|&status| format!("{} {status}", number(summary.of(status))));
    match summary.findings {
        0 => "no findings".to_owned(),
        findings => {
            format!("{}: {}", counted(findings, "finding"), each.collect::<Vec<_>>().join(", "))
        }
    }
}

/// Why the gate is red, or that it is green.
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
