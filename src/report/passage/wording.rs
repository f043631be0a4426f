//! What every form of a passage says in the same words.

use std::borrow::Cow;
use std::collections::BTreeSet;

use crate::audit::{Finding, Passage};
use crate::model::{Flag, Kind, Status, number};
use crate::report::display::terminal::clipped;

/// A text in a brief passage is cut to this many characters.
pub const BRIEF: usize = 160;

pub fn cut(text: &str, brief: bool) -> Cow<'_, str> {
    clipped(text, if brief { BRIEF } else { usize::MAX })
}

/// `altered (number)` for one finding, and `2 dropped, 1 altered (number)` for several.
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

/// What stands before the reason of a passage, and that reason with its refs.
pub fn reason(passage: &Passage<'_>, brief: bool) -> Option<(String, String)> {
    let first = Some(passage.first()).filter(|first| !first.is_open())?;
    let is_shared = |own: &&Finding| own.reason == first.reason;
    let reason = match first.reason.as_deref() {
        _ if !passage.findings.iter().all(is_shared) => "backlog",
        reason => reason.unwrap_or("allowed by the gate"),
    };
    let refs = BTreeSet::from_iter(passage.findings.iter().filter_map(|it| it.refs.as_deref()));
    let refs = String::from_iter(refs.iter().map(|refs| format!(" ({})", cut(refs, brief))));
    // The reason of a backlog finding starts with its status.
    let status =
        if first.status == Status::Backlog { String::new() } else { format!("{}: ", first.status) };
    Some((status, cut(reason, brief).into_owned() + &refs))
}

/// What happened, where the two sides of `finding` do not show it.
pub fn notes(finding: &Finding) -> Vec<String> {
    let has_moved = finding.kind == Kind::Moved
        || finding.was.as_ref().is_some_and(|was| {
            was.place.is_some() && was.place != finding.place && !was.is_section()
        });
    let place = if has_moved { finding.place.as_ref() } else { None };
    let place = place.map(|place| format!("it is now {place}"));
    finding.note.iter().cloned().chain(place).collect()
}
