//! Phrases that the text, Markdown and JSON forms of a passage share.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::audit::{Finding, Passage};
use crate::model::{Flag, Kind, Status, number};
use crate::report::display::terminal::clipped;

/// The most characters to show of each text in the short form of a passage.
pub const BRIEF_CHARS: usize = 160;

/// Cuts `text` to [`BRIEF_CHARS`] characters if `brief` is set.
pub fn cut(text: &str, brief: bool) -> Cow<'_, str> {
    clipped(text, if brief { BRIEF_CHARS } else { usize::MAX })
}

/// Lists the kinds and flags of `findings`.
///
/// For example, `altered (number)` for one finding, or `2 dropped, 1 altered (number)` for several.
pub fn kinds(findings: &[&Finding]) -> String {
    let kinds = Kind::ALL.iter().filter_map(|&kind| {
        match findings.iter().filter(|finding| finding.kind == kind).count() {
            0 => None,
            _ if findings.len() == 1 => Some(kind.to_string()),
            count => Some(format!("{} {kind}", number(count))),
        }
    });
    let flags = Flag::ALL.iter().filter(|flag| findings.iter().any(|it| it.flags.contains(flag)));
    match (Vec::from_iter(kinds).join(", "), Vec::from_iter(flags.map(|flag| flag.name()))) {
        (kinds, flags) if flags.is_empty() => kinds,
        (kinds, flags) => format!("{kinds} ({})", flags.join(", ")),
    }
}

/// Returns two strings: the passage's status as a prefix, such as `explained: `, and its reason. Any references
/// recorded with the reason follow it in parentheses.
///
/// Returns `None` if the passage is unexplained.
pub fn reason(passage: &Passage<'_>, brief: bool) -> Option<(String, String)> {
    let first = Some(passage.first()).filter(|first| !first.is_open())?;
    let has_same_reason = |finding: &&Finding| finding.reason == first.reason;
    let reason = match first.reason.as_deref() {
        _ if !passage.findings.iter().all(has_same_reason) => "backlog",
        reason => reason.unwrap_or("allowed by the gate"),
    };
    let refs = BTreeSet::from_iter(passage.findings.iter().filter_map(|it| it.refs.as_deref()));
    let refs = String::from_iter(refs.iter().map(|refs| format!(" ({})", cut(refs, brief))));
    // A backlog reason already starts with "backlog", so it needs no prefix.
    let status =
        if first.status == Status::Backlog { String::new() } else { format!("{}: ", first.status) };
    Some((status, cut(reason, brief).into_owned() + &refs))
}

/// Returns the notes to show with `finding`: the note that it carries, if any, and its new place if it has moved.
pub fn notes(finding: &Finding) -> Vec<String> {
    let has_moved = finding.kind == Kind::Moved
        || finding.was.as_ref().is_some_and(|was| {
            was.place.is_some() && was.place != finding.place && !was.is_section()
        });
    let place = if has_moved { finding.place.as_ref() } else { None };
    let place = place.map(|place| format!("it is now {place}"));
    finding.note.iter().cloned().chain(place).collect()
}
