//! `suggest`, for a terminal.

use super::terminal::{FAINT, STRONG, marked, painted};
use crate::model::visible::show;
use crate::model::{counted, number};
use crate::suggest::{Rule, Suggested};

/// Each suggestion, with how many findings it clears and one of them.
pub fn render(suggested: &Suggested) -> String {
    let entries = suggested.suggestions.iter().map(|suggestion| {
        let (what, rule) = match &suggestion.rule {
            Rule::Rename(rename) => ("rename", rename.to_string()),
            Rule::Map(map) => ("map", format!("{} -> {}", map.upstream, map.port)),
            Rule::Repeated(kind) => ("repeated", kind.to_string()),
        };
        let ([upstream, port], (path, line)) = (&suggestion.example, &suggestion.place);
        let place = painted(FAINT, format_args!("at {}:{line}", show(path)));
        let (clears, rule) = (number(suggestion.clears), painted(STRONG, show(&rule)));
        format!("{clears:>6}  {what} {rule}\n        {place}  {}\n", marked(upstream, port, true))
    });
    match entries.collect::<String>() {
        entries if entries.is_empty() => entries,
        entries => format!("{}\n{entries}", painted(FAINT, "clears")),
    }
}

/// What was `written`, or how to write it.
pub fn outcome(suggested: &Suggested, written: bool) -> String {
    let is_rule = |rule: &Rule| !matches!(rule, Rule::Repeated(_));
    let rules = counted(
        suggested.suggestions.iter().filter(|suggestion| is_rule(&suggestion.rule)).count(),
        "rule",
    );
    let (added, removed) =
        (counted(suggested.rows.0, "row"), counted(suggested.rows.1, "needless row"));
    match written {
        _ if suggested.suggestions.is_empty() => "Nothing to suggest.\n".to_owned(),
        true => format!(
            "\nAdded {rules} and {added}, and removed {removed}. Read them before you commit.\n"
        ),
        false => format!(
            "\nTo add {rules} and {added}: pstack-parity suggest --write --reason \"...\"\n"
        ),
    }
}
