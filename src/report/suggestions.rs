//! Prints, for a terminal, what the `suggest` command proposes, such as new renames.

use super::display::terminal::{FAINT, STRONG, clipped, marked, painted};
use crate::formats::config::Rename;
use crate::model::path::Glob;
use crate::model::visible::show;
use crate::model::{counted, number, quoted};
use crate::suggest::{Kept, Rule, Suggested};

/// Lists each suggestion, with one example and the number of findings that the suggestion would clear.
pub fn render(suggested: &Suggested) -> String {
    let entries = suggested.suggestions.iter().map(|suggestion| {
        let (what, rule) = match &suggestion.rule {
            Rule::Rename(rename) => ("rename", rename.to_string() + &limits(rename)),
            Rule::Map(map) => ("map", format!("{} -> {}", map.upstream, map.port)),
            Rule::Urls(_, map) => {
                let [from, to] = [&map.upstream_url, &map.port_url].map(Option::as_deref);
                ("links", format!("{} -> {}", from.unwrap_or("/"), to.unwrap_or("relative links")))
            }
            Rule::Repeated(kind) => ("repeated", kind.to_string()),
        };
        let [upstream, port] = &suggestion.example;
        let (path, line) = &suggestion.place;
        let place = painted(FAINT, format_args!("at {}:{line}", show(path)));
        let clears = number(suggestion.clears);
        let rule = painted(STRONG, show(&rule));
        format!("{clears:>6}  {what} {rule}\n        {place}  {}\n", marked(upstream, port, true))
            + &kept(&suggestion.kept)
    });
    match entries.collect::<String>() {
        entries if entries.is_empty() => entries,
        entries => format!("{}\n{entries}", painted(FAINT, "clears")),
    }
}

/// Describes where a rename applies, as in `, in prose, but not in "ROLE captain"`.
fn limits(rule @ Rename { sites, keep, files, .. }: &Rename) -> String {
    let forms = if rule.has_forms() { "all forms" } else { "" }.to_owned();
    let sites = Vec::from_iter(sites.iter().map(|it| it.name())).join(" and ");
    let keep = Vec::from_iter(keep.iter().map(|it| quoted(it))).join(", ");
    let parts = [
        (", in ", forms),
        (", in ", sites),
        (", below ", Glob::list(files)),
        (", but not in ", keep),
    ];
    parts
        .into_iter()
        .filter(|(_, list)| !list.is_empty())
        .map(|(start, list)| start.to_owned() + &list)
        .collect()
}

/// Lists the first few places where the port still uses the term that a suggested rename would replace.
fn kept(all: &[Kept]) -> String {
    const SHOWN: usize = 2;
    let line = |(nth, Kept { place: (path, line), term, sentence }): (usize, &Kept)| {
        let start =
            sentence.floor_char_boundary(sentence.find(term).unwrap_or(0).saturating_sub(30));
        let label = format!("kept ({} of {}) at {}:{line}", nth + 1, number(all.len()), show(path));
        let cut = if start > 0 { "…" } else { "" };
        format!(
            "        {}  {cut}{}\n",
            painted(FAINT, label),
            show(&clipped(&sentence[start..], 80))
        )
    };
    all.iter().enumerate().take(SHOWN).map(line).collect()
}

/// Returns the last line of `suggest`'s output. If `written` is set, it counts the rules and rows that were added.
/// Otherwise it gives the command that would add them.
pub fn outcome(suggested: &Suggested, written: bool) -> String {
    let is_rule = |rule: &Rule| !matches!(rule, Rule::Repeated(_));
    let rules = counted(
        suggested.suggestions.iter().filter(|suggestion| is_rule(&suggestion.rule)).count(),
        "rule",
    );
    let (added, removed) = suggested.rows;
    let added = counted(added, "row");
    let removed = counted(removed, "needless row");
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
