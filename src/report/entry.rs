//! One finding, for a terminal.

use std::fmt::Write;

use super::terminal::{FAINT, GREEN, RED, STRONG, YELLOW, clipped, marked, painted};
use crate::audit::Finding;
use crate::model::visible::show;
use crate::model::{Kind, Status};

/// A sentence in a brief entry is cut to this many characters.
const BRIEF: usize = 160;

/// A brief entry shows this many lines of what changed in a file.
const BRIEF_DIFF: usize = 12;

/// What happened, where the two sides of `finding` do not show it.
pub fn notes(finding: &Finding) -> Vec<String> {
    let has_moved = finding.kind == Kind::Moved
        || finding
            .was
            .as_ref()
            .is_some_and(|was| was.place.is_some() && was.place != finding.place);
    let place = if has_moved { finding.place.as_ref() } else { None };
    let place = place.map(|place| format!("it is now {place}"));
    finding.note.iter().cloned().chain(place).collect()
}

/// A heading line, then the text with its changed words marked, then its reason.
pub fn entry(finding: &Finding, brief: bool) -> String {
    let (path, line) = finding.location();
    let flags: Vec<_> = finding.flags.iter().map(|flag| flag.name()).collect();
    let flags = if flags.is_empty() { String::new() } else { format!(" ({})", flags.join(", ")) };
    let kind = painted(if finding.is_open() { YELLOW } else { FAINT }, finding.kind);
    let place = painted(STRONG, format_args!("{}:{line}", show(path)));
    let mut entry = format!("{kind}{flags} {place} {}\n", painted(FAINT, finding.id));

    let clip =
        |text: &str| show(&clipped(text, if brief { BRIEF } else { usize::MAX })).into_owned();
    let text = |[upstream, port]: [&str; 2], kind: Option<Kind>| match kind {
        Some(Kind::Reworded | Kind::Altered) => format!("~ {}", marked(upstream, port, brief)),
        Some(Kind::Dropped) => painted(RED, format_args!("- {}", clip(upstream))),
        Some(Kind::Added) => painted(GREEN, format_args!("+ {}", clip(port))),
        _ => format!("| {}", clip(port)),
    };
    let mut add = |line: &str| _ = writeln!(entry, "  {line}");
    if finding.texts() != ["", ""] {
        add(&text(finding.texts(), Some(finding.kind)));
    }
    notes(finding).iter().for_each(|note| add(&format!("= {}", clip(note))));
    if let Some(was) = &finding.was {
        let diff = was.diff.iter().flat_map(|diff| diff.lines());
        for line in diff.take(if brief { BRIEF_DIFF } else { usize::MAX }) {
            add(&painted(
                if line.starts_with('+') {
                    GREEN
                } else if line.starts_with('-') {
                    RED
                } else {
                    FAINT
                },
                clip(line),
            ));
        }
        let kind = Kind::named(&was.kind).filter(|kind| kind.is_wording());
        let before = match &was.place {
            _ if was.file != *finding.file => format!("it is about {}", clip(&was.file)),
            _ if kind.is_some() && [&*was.upstream, &was.port] != finding.texts() => {
                text([&was.upstream, &was.port], kind)
            }
            Some(place) => format!("it was {}", clip(place.as_str())),
            None => "the file has changed since".to_owned(),
        };
        add(&format!("{} {before}", painted(FAINT, format_args!("old row, line {}:", was.line))));
        add(&format!("{} {}", painted(FAINT, "old reason:"), clip(&was.reason.text)));
    }
    if finding.status != Status::Unexplained {
        let reason = finding.reason.as_deref().unwrap_or("allowed by the gate");
        let refs =
            finding.refs.as_ref().map_or_else(String::new, |refs| format!(" ({})", clip(refs)));
        // The reason of a backlog finding starts with its status.
        let status = painted(FAINT, format_args!("{}: ", finding.status));
        let status = if finding.status == Status::Backlog { "" } else { &status };
        add(&format!("{status}{}{refs}", clip(reason)));
    }
    entry
}
