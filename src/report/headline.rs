//! The sentences that sum up an audit, and the block of a README that holds the first of them.

use std::ops::Range;

use foldhash::HashSet;

use super::{counted, number};
use crate::audit::{Failure, Status, Summary, Verdict};
use crate::text::{Document, Medium};
use crate::{Audit, Error, File, Result};

const BEGIN: &str = "<!-- parity:begin -->";
const END: &str = "<!-- parity:end -->";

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

/// What lies between the first end marker and the nearest start marker before it.
fn block(text: &str) -> Option<Range<usize>> {
    let document = text.contains(BEGIN).then(|| Document::parse(text).ok())??;
    // A marker in code is a mention of it. Line ends shift offsets, and not the order of markers.
    let live = |marker: &'static str| {
        let comments = document.sentences().filter(|s| s.container().medium == Medium::Comment);
        let starts: HashSet<_> = comments.map(|comment| comment.span().start).collect();
        let found = text.match_indices(marker).zip(document.source().match_indices(marker));
        found.filter(move |(_, (at, _))| starts.contains(at)).map(|((at, _), _)| at)
    };
    let first = live(BEGIN).next()?;
    let end = live(END).find(|&end| end > first)?;
    Some(live(BEGIN).take_while(|&start| start < end).last()? + BEGIN.len()..end)
}

/// Whether `text` has both markers.
pub fn has_block(text: &str) -> bool {
    block(text).is_some()
}

/// `text` with `sentence` between its markers.
///
/// # Errors
/// When it has no markers. `path` is for the message.
pub fn with_block(path: &str, text: &str, sentence: &str) -> Result<String> {
    let block = block(text).ok_or_else(|| {
        Error::in_file(path, format!("needs {BEGIN} and {END} around its headline"))
    })?;
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let starts_line = text[..block.start - BEGIN.len()]
        .lines()
        .next_back()
        .is_none_or(|line| line.trim().is_empty())
        || text[..block.start - BEGIN.len()].ends_with('\n');
    // On a line that starts with a comment, Markdown renders nothing else.
    let margin = if starts_line { newline } else { "" };
    Ok([&text[..block.start], margin, sentence, margin, &text[block.end..]].concat())
}

/// The file as it is compared: its block is blank, so that writing the headline changes no result.
pub(crate) fn without_block(path: &str, text: &str) -> Result<File> {
    let Some(inside) = block(text) else { return File::new(path, text) };
    let (before, after) = (&text[..inside.start - BEGIN.len()], &text[inside.end + END.len()..]);
    let blank = |byte: u8| if matches!(byte, b'\r' | b'\n') { char::from(byte) } else { ' ' };
    let blanks: String = text[before.len()..text.len() - after.len()].bytes().map(blank).collect();
    let digest = File::new(path, [before, after].concat())?.digest;
    Ok(File { digest, ..File::new(path, [before, &blanks, after].concat())? })
}
