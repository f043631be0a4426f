//! Prints a passage as coloured text for a terminal.

use super::reading::{Reading, Sign};
use super::wording::{self, notes};
use crate::audit::Finding;
use crate::model::visible::show;
use crate::model::{Kind, counted, quoted};
use crate::report::display::terminal::{
    FAINT, GREEN, RED, STRONG, YELLOW, clipped, marked, painted, shell_word,
};

/// How many changed lines of a passage are shown in its short form, which `score` prints.
const BRIEF_LINES: usize = 4;

/// The unified diff of a file that is not Markdown is cut to this many lines. `diff --file` shows it whole.
const DIFF_LINES: usize = 70;

/// How much of a passage to show.
#[derive(Clone, Copy, PartialEq)]
pub enum Length {
    /// A few lines, each cut short.
    Brief,
    /// Every line of the passage. If the file is not Markdown, its unified diff is cut to about two screens.
    Bounded,
    /// Everything, with nothing cut.
    Whole,
}

/// Formats a passage as a title line, its indented lines, and its reason.
pub fn text(reading: &Reading<'_>, length: Length) -> String {
    let passage = reading.passage;
    let brief = length == Length::Brief;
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

/// Returns the coloured lines of a passage, without its title and its reason.
pub fn lines_as_text(reading: &Reading<'_>, length: Length) -> Vec<String> {
    let brief = length == Length::Brief;
    let has_one_finding = reading.passage.findings.len() == 1;
    let (lines, left_out) = reading.shortened(if brief { BRIEF_LINES } else { usize::MAX - 2 });
    let mut shown = Vec::new();
    for line in lines {
        let marker = line.marker();
        let text = wording::cut(&line.text, brief).replace('\t', "    ");
        let text = show(&text);
        let text = match line.sign {
            Sign::Same => painted(FAINT, format_args!("  {marker}{text}")),
            Sign::Old => painted(RED, format_args!("- {marker}{text}")),
            Sign::New => painted(GREEN, format_args!("+ {marker}{text}")),
            Sign::Pair => {
                let [upstream, _] = line.findings[0].texts();
                format!("~ {marker}{}", marked(upstream, &line.text, brief))
            }
            Sign::Other if text.is_empty() => String::new(),
            Sign::Other => format!("| {marker}{text}"),
        };
        let label = match line.findings[..] {
            [only] if !has_one_finding && matches!(line.sign, Sign::Pair | Sign::Other) => {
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

/// Returns the lines to print below `finding`: its notes, and its outdated row if it has one. A row of the decisions
/// file is outdated if an edit has stopped it from matching its finding.
fn remarks(finding: &Finding, reading: &Reading<'_>, length: Length) -> Vec<String> {
    let brief = length == Length::Brief;
    let clip = |text: &str| show(&wording::cut(text, brief)).into_owned();
    let mut lines = Vec::from_iter(notes(finding).iter().map(|note| format!("= {}", clip(note))));
    let Some(was) = &finding.was else { return lines };
    lines.extend(was.diff.iter().flat_map(|diff| diff_lines(diff, reading, length)));
    // Many findings can share one outdated row, such as a row for a whole file. Print the row once, below the last of
    // those findings.
    let has_same_row = |it: &&&Finding| it.was.as_ref().is_some_and(|other| other.row == was.row);
    if reading.passage.findings.iter().rfind(has_same_row).is_some_and(|last| last.id != finding.id)
    {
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

/// Colours a unified diff and cuts it to fit `length`, with a hint on how to see the rest.
fn diff_lines(diff: &str, reading: &Reading<'_>, length: Length) -> Vec<String> {
    let (max_lines, width) = match length {
        Length::Brief => (2 * BRIEF_LINES + 2, wording::BRIEF_CHARS),
        Length::Bounded => (DIFF_LINES, 2 * wording::BRIEF_CHARS),
        Length::Whole => (usize::MAX, usize::MAX),
    };
    let lines = diff.lines().take(max_lines).map(|line| {
        let style = match line.as_bytes().first() {
            Some(b'+') => GREEN,
            Some(b'-') => RED,
            _ => FAINT,
        };
        painted(style, show(&clipped(&line.replace('\t', "    "), width)))
    });
    let rest = (diff.lines().count() > max_lines).then(|| {
        let count = diff.lines().count() - max_lines;
        let file = shell_word(&reading.passage.first().file);
        painted(FAINT, format_args!("  and {}: diff --file {file}", counted(count, "more line")))
    });
    lines.chain(rest).collect()
}
