//! Colours output, and escapes a user's text so that it is safe to print to a terminal or a CI log.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};

use super::marks::{DiffPart, marks};
use crate::model::number;
use crate::model::visible::show;

/// The style of key facts, such as the score or a file's path.
pub const STRONG: Style = Style::new().bold();
/// The style of labels and secondary details.
pub const FAINT: Style = Style::new().dimmed();
/// The style of failures, and of upstream's side of a diff.
pub const RED: Style = AnsiColor::Red.on_default();
/// The style of success, and of the port's side of a diff.
pub const GREEN: Style = AnsiColor::Green.on_default();
/// The style of warnings.
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

/// Wraps `text` in the ANSI codes of `style`. The console strips them again when colour is off.
pub fn painted(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Cuts `text` to `most` characters, and appends `…` if anything was cut.
pub fn clipped(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// Joins the first few of `names` with commas, and says how many more there are.
pub fn listed(names: &[String]) -> String {
    const MOST_NAMED: usize = 10;
    let mut shown = Vec::from_iter(names.iter().take(MOST_NAMED).map(|name| show(name)));
    if names.len() > MOST_NAMED {
        shown.push(format!("and {} more", number(names.len() - MOST_NAMED)).into());
    }
    shown.join(", ")
}

/// Returns a word diff on one line, as in `Push to [-main-]{+trunk+}.` If `brief` is set, long parts are shortened.
pub fn marked(upstream: &str, port: &str, brief: bool) -> String {
    const CONTEXT: usize = 30;
    const BRIEF_LINE: usize = 160;
    let all = marks(upstream, port);
    let mut line = String::new();
    let mut shown = 0;
    for (nth, mark) in all.iter().enumerate() {
        if brief && shown > BRIEF_LINE {
            return line + "…";
        }
        match *mark {
            DiffPart::Same(text) if brief && text.chars().count() > 2 * CONTEXT => {
                let head = &text[..text.floor_char_boundary(if nth == 0 { 0 } else { CONTEXT })];
                let tail = &text[text.ceil_char_boundary(
                    text.len() - if nth + 1 == all.len() { 0 } else { CONTEXT },
                )..];
                let _ = write!(line, "{}…{}", show(head), show(tail));
                shown += head.len() + tail.len();
            }
            DiffPart::Same(text) => {
                line.push_str(&show(text));
                shown += text.len();
            }
            DiffPart::Changed(before, after) => {
                for (style, open, text, close) in
                    [(RED, "[-", before, "-]"), (GREEN, "{+", after, "+}")]
                {
                    let text = clipped(text, if brief { 2 * CONTEXT } else { usize::MAX });
                    if !text.is_empty() {
                        let _ = write!(line, "{style}{open}{}{close}{style:#}", show(&text));
                    }
                    shown += text.len();
                }
            }
        }
    }
    line
}

/// Quotes a path or a name as one shell argument. `-x` becomes `./-x`, so that it is not read as a flag.
pub fn shell_word(text: &str) -> String {
    if text.starts_with('-') { shell_quoted(&format!("./{text}")) } else { shell_quoted(text) }
}

/// Quotes `text` as one shell argument, if it needs quotes.
pub fn shell_quoted(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._/-:@+,".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", show(text).replace('\'', "'\\''"))
    }
}

/// Escapes anything in `output` that the GitHub Actions runner would obey as a command.
///
/// The runner obeys `::name::` at the start of a line, and `##[` anywhere.
pub fn defused(output: &str) -> Cow<'_, str> {
    if !output.contains("##[") && !output.contains("::") {
        return output.into();
    }
    let mut text = String::with_capacity(output.len());
    for line in output.replace("##[", "##<U+005B>").split_inclusive('\n') {
        let is_command = line.contains("::")
            && is_workflow_command(&anstream::adapter::strip_str(line).to_string());
        match line.split_once(':').filter(|_| is_command) {
            Some((before, after)) => text.extend([before, "<U+003A>", after]),
            None => text += line,
        }
    }
    text.into()
}

/// Whether the GitHub Actions runner would obey `line`. The runner ignores lines such as `:::note` and `::std::vector`.
fn is_workflow_command(line: &str) -> bool {
    /// The GitHub Actions workflow commands whose names have no hyphen. All others have one, like `add-mask`.
    const ONE_WORD: [&str; 7] =
        ["debug", "echo", "endgroup", "error", "group", "notice", "warning"];
    let command = line.trim_start().strip_prefix("::").and_then(|rest| rest.split_once("::"));
    let name = command.and_then(|(command, _)| command.split_whitespace().next());
    name.is_some_and(|name| {
        name.starts_with(char::is_alphabetic)
            && (name.contains('-') || ONE_WORD.iter().any(|it| name.eq_ignore_ascii_case(it)))
    })
}
