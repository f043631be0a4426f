//! A passage for a terminal.

use super::reading::{Reading, Sign};
use super::wording::{self, notes};
use crate::audit::Finding;
use crate::model::visible::show;
use crate::model::{Kind, counted, quoted};
use crate::report::display::terminal::{
    FAINT, GREEN, RED, STRONG, YELLOW, clipped, marked, painted, shell_word,
};

/// A brief passage has this many lines that differ.
const BRIEF_LINES: usize = 4;

/// A diff of a whole file is cut to this many lines, unless that file is asked for.
const DIFF_LINES: usize = 70;

/// How much of a passage to show.
#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    /// A few lines, each cut short.
    Brief,
    /// At most about two screens.
    Bounded,
    Whole,
}

/// A line that names it, its lines, and its reason.
pub fn text(reading: &Reading<'_>, length: Length) -> String {
    let (passage, brief) = (reading.passage, length == Length::Brief);
    let first = passage.first();
    let (path, line) =
        if passage.findings.len() == 1 { first.location() } else { (&*first.file, passage.line()) };
    let kinds =
        painted(if first.is_open() { YELLOW } else { FAINT }, wording::kinds(&passage.findings));
    let place = painted(STRONG, format_args!("{}:{line}", show(path)));
    let under = match &*reading.section {
        "" => String::new(),
        section => format!(" under {}", quoted(&show(&clipped(section, 60)))),
    };
    let mut text = format!("{kinds} {place} {}\n", painted(FAINT, passage.name() + &under));
    let reason = wording::reason(passage, brief)
        .map(|(status, reason)| format!("{}{}", painted(FAINT, status), show(&reason)));
    for line in lines_as_text(reading, length).into_iter().chain(reason) {
        text.extend(["  ", &line, "\n"]);
    }
    text
}

/// The lines of a passage, with their colours.
pub fn lines_as_text(reading: &Reading<'_>, length: Length) -> Vec<String> {
    let (brief, is_alone) = (length == Length::Brief, reading.passage.findings.len() == 1);
    let (lines, left_out) = reading.shortened(if brief { BRIEF_LINES } else { usize::MAX - 2 });
    let mut shown = Vec::new();
    for line in lines {
        let (text, marker) = (wording::cut(&line.text, brief), line.marker());
        let text = text.replace('\t', "    ");
        let text = show(&text);
        let text = match line.sign {
            Sign::Same => painted(FAINT, format_args!("  {marker}{text}")),
            Sign::Old => painted(RED, format_args!("- {marker}{text}")),
            Sign::New => painted(GREEN, format_args!("+ {marker}{text}")),
            Sign::Pair => {
                format!("~ {marker}{}", marked(line.findings[0].texts()[0], &line.text, brief))
            }
            Sign::Other if text.is_empty() => String::new(),
            Sign::Other => format!("| {marker}{text}"),
        };
        let label = match line.findings[..] {
            [only] if !is_alone && matches!(line.sign, Sign::Pair | Sign::Other) => {
                let margin = if text.is_empty() { "" } else { "  " };
                painted(FAINT, format_args!("{margin}[{} {}]", wording::kinds(&[only]), only.id))
            }
            _ => String::new(),
        };
        shown.extend(Some(text + &label).filter(|text| !text.is_empty()));
        line.findings.iter().for_each(|finding| shown.extend(remarks(finding, reading, length)));
    }
    shown.extend(reading.diff.iter().flat_map(|diff| diff_lines(diff, reading, length)));
    shown.extend(
        (left_out > 0).then(|| {
            painted(FAINT, format_args!("  and {} here", counted(left_out, "more finding")))
        }),
    );
    shown
}

/// What the texts of `finding` do not show: its notes, and the row that it had.
fn remarks(finding: &Finding, reading: &Reading<'_>, length: Length) -> Vec<String> {
    let brief = length == Length::Brief;
    let clip = |text: &str| show(&wording::cut(text, brief)).into_owned();
    let mut lines = Vec::from_iter(notes(finding).iter().map(|note| format!("= {}", clip(note))));
    let Some(was) = &finding.was else { return lines };
    lines.extend(was.diff.iter().flat_map(|diff| diff_lines(diff, reading, length)));
    // One row for a whole file reopens all that differs there, and is told once.
    let is_told = |it: &&&Finding| it.was.as_ref().is_some_and(|own| own.row == was.row);
    if reading.passage.findings.iter().rfind(is_told).is_some_and(|last| last.id != finding.id) {
        return lines;
    }
    let before = match &was.place {
        _ if was.file != *finding.file => format!("it is about {}", clip(&was.file)),
        _ if Kind::named(&was.kind).is_some_and(Kind::is_wording)
            && [&*was.upstream, &was.port] != finding.texts() =>
        {
            match (&*was.upstream, &*was.port) {
                (old, "") => painted(RED, format_args!("- {}", clip(old))),
                ("", new) => painted(GREEN, format_args!("+ {}", clip(new))),
                (old, new) => format!("~ {}", marked(old, new, brief)),
            }
        }
        _ if was.is_section() => "its section has changed here since".to_owned(),
        Some(place) => format!("it was {}", clip(place.as_str())),
        None => "the file has changed since".to_owned(),
    };
    lines.push(format!("{} {before}", painted(FAINT, format_args!("old row, line {}:", was.line))));
    lines.push(format!("{} {}", painted(FAINT, "old reason:"), clip(&was.reason.text)));
    lines
}

fn diff_lines(diff: &str, reading: &Reading<'_>, length: Length) -> Vec<String> {
    let (most, width) = match length {
        Length::Brief => (2 * BRIEF_LINES + 2, wording::BRIEF),
        Length::Bounded => (DIFF_LINES, 2 * wording::BRIEF),
        Length::Whole => (usize::MAX, usize::MAX),
    };
    let lines = diff.lines().take(most).map(|line| {
        let style = match line.as_bytes().first() {
            Some(b'+') => GREEN,
            Some(b'-') => RED,
            _ => FAINT,
        };
        painted(style, show(&clipped(&line.replace('\t', "    "), width)))
    });
    let rest = (diff.lines().count() > most).then(|| {
        let (count, file) =
            (diff.lines().count() - most, shell_word(&reading.passage.first().file));
        painted(FAINT, format_args!("  and {}: diff --file {file}", counted(count, "more line")))
    });
    lines.chain(rest).collect()
}
