//! Colours, and users' text made safe for a terminal or a CI log.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use anstyle::{AnsiColor, Style};

use super::marks::{Stretch, marks};
use crate::model::number;
use crate::model::visible::show;

/// For what matters most.
pub const STRONG: Style = Style::new().bold();
/// For what matters least.
pub const FAINT: Style = Style::new().dimmed();
/// For failures, and for what upstream had.
pub const RED: Style = AnsiColor::Red.on_default();
/// For success, and for what the port has.
pub const GREEN: Style = AnsiColor::Green.on_default();
/// For what needs a look.
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

/// `text` in a style. The stream takes the styles out again where there is no colour.
pub fn painted(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// `text`, cut to about `most` characters.
pub fn clipped(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// The first few of `names`, and how many more there are.
pub fn listed(names: &[String]) -> String {
    const MOST_NAMED: usize = 10;
    let mut shown = Vec::from_iter(names.iter().take(MOST_NAMED).map(|name| show(name)));
    if names.len() > MOST_NAMED {
        shown.push(format!("and {} more", number(names.len() - MOST_NAMED)).into());
    }
    shown.join(", ")
}

/// A pair on one line, as `[-upstream-]{+port+}`. A `brief` one leaves out most of what is the same.
pub fn marked(upstream: &str, port: &str, brief: bool) -> String {
    const CONTEXT: usize = 30;
    const BRIEF_LINE: usize = 160;
    let (all, mut line, mut shown) = (marks(upstream, port), String::new(), 0);
    for (nth, mark) in all.iter().enumerate() {
        if brief && shown > BRIEF_LINE {
            return line + "…";
        }
        match *mark {
            Stretch::Same(text) if brief && text.chars().count() > 2 * CONTEXT => {
                let head = &text[..text.floor_char_boundary(if nth == 0 { 0 } else { CONTEXT })];
                let tail = &text[text.ceil_char_boundary(
                    text.len() - if nth + 1 == all.len() { 0 } else { CONTEXT },
                )..];
                let _ = write!(line, "{}…{}", show(head), show(tail));
                shown += head.len() + tail.len();
            }
            Stretch::Same(text) => {
                line.push_str(&show(text));
                shown += text.len();
            }
            Stretch::Changed(before, after) => {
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

/// `text` as one word of a shell command.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._/-:@+,".contains(c);
    let text = if text.starts_with('-') { format!("./{text}") } else { text.to_owned() };
    if !text.is_empty() && text.chars().all(is_plain) {
        text
    } else {
        format!("'{}'", show(&text).replace('\'', "'\\''"))
    }
}

/// Output in which nothing reads as a command to GitHub's runner, which obeys `::name::` at the
/// start of a line and `##[` anywhere.
pub fn defused(output: &str) -> Cow<'_, str> {
    if !output.contains("##[") && !output.contains("::") {
        return output.into();
    }
    let line = |line: &str| {
        let line = line.replace("##[", "##<U+005B>");
        let is_command = line.contains("::")
            && is_workflow_command(&anstream::adapter::strip_str(&line).to_string());
        if is_command { line.replacen(':', "<U+003A>", 1) } else { line }
    };
    output.split_inclusive('\n').map(line).collect()
}

/// Whether the runner would obey `line`. It passes over `:::note` and `::std::vector`.
fn is_workflow_command(line: &str) -> bool {
    /// The names of all other commands have a hyphen.
    const ONE_WORD: [&str; 7] =
        ["debug", "echo", "endgroup", "error", "group", "notice", "warning"];
    let command = line.trim_start().strip_prefix("::").and_then(|rest| rest.split_once("::"));
    let name = command.and_then(|(command, _)| command.split_whitespace().next());
    name.is_some_and(|name| {
        name.starts_with(char::is_alphabetic)
            && (name.contains('-') || ONE_WORD.iter().any(|it| name.eq_ignore_ascii_case(it)))
    })
}
