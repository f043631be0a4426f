//! `suggest`: renames, folder maps and repeated findings, learned from the pairs.

use crate::audit::ledger::refs;
use crate::audit::{Audit, Detail, Finding, RowEdits};
use crate::formats::config::{Config, edit};
use crate::formats::decisions::Reason;
use crate::formats::paths::CONFIG;
use crate::model::{Kind, Plan, Result, path};
use crate::store::Workspace;
use crate::suggest::{self, Ported, Rule, Suggested, Suggestion};

/// Learns from the workspace, and plans to take all that it learns.
///
/// With no `reason`, rules and rows are backlog.
pub fn run(
    workspace: &Workspace,
    reason: Option<&Reason>,
    writes: bool,
) -> Result<(Suggested, Plan)> {
    let mut snapshot = if writes { workspace.load_to_write() } else { workspace.load() }?;
    reason.iter().try_for_each(|reason| refs::check_reason(reason, &snapshot))?;
    snapshot.skip_needless_lints();
    let (before, ported) = Audit::remembering(&snapshot, Detail::Places, Ported::of)?;
    let mut suggestions = suggest::renames(&snapshot, &before, &ported, reason);
    drop(ported);
    if !suggestions.is_empty() {
        // A rename is made of words from the port's side of a pair.
        let pairs = before.findings.iter().filter(|it| it.kind.family() == Kind::Reworded);
        before.check_private(&snapshot, pairs.map(|it| &*it.file), CONFIG)?;
    }
    for (map, clears) in suggest::maps(&snapshot, &before.pairs) {
        let moved = before.findings.iter().filter(|finding| finding.kind == Kind::FileMoved);
        let mut paths =
            moved.filter_map(|finding| Some((&finding.upstream.as_ref()?.path, &finding.file)));
        if let Some((from, to)) = paths.find(|(from, _)| path::below(&map.upstream, from).is_some())
        {
            let (place, example) = ((to.clone(), 1), [from.to_string(), to.to_string()]);
            suggestions.push(Suggestion {
                rule: Rule::Map(map),
                clears,
                place,
                example,
                kept: Vec::new(),
            });
        }
    }
    let old_config = snapshot.config.text.clone();
    let known = snapshot.config.rename.len();
    // A rule is counted by an audit with it. One that clears nothing there goes, and the rest are counted again.
    let (config, after) = loop {
        let config =
            edit::appended(&old_config, &suggestions.iter().filter_map(table).collect::<String>())?;
        snapshot.config = Config::parse(&config)?;
        snapshot.skip_needless_lints();
        let after = before.after(&snapshot)?;
        let renames = suggestions.iter_mut().filter(|it| matches!(it.rule, Rule::Rename(_)));
        renames.zip(&after.renames[known..]).for_each(|(it, used)| it.clears = used.explains);
        if suggestions.extract_if(.., |it| it.clears == 0).count() == 0 {
            break (config, after);
        }
    };
    let mut edits = RowEdits::new(&snapshot, &after);
    // No text has changed, so where a rename pairs sentences anew, their reasons still hold.
    let retired = edits.follow(&before, |_, _| true);
    let is_untouched =
        |finding: &&Finding| finding.is_open() && finding.row.is_none() && finding.was.is_none();
    for group in suggest::repeated(after.findings.iter().filter(is_untouched)) {
        let reason = reason.cloned().unwrap_or_else(|| Reason::new("backlog: repeated", None));
        group.iter().for_each(|finding| edits.explain(finding, &reason));
        let (first, clears) = (group[0], group.len());
        let (place, example) = ((first.file.clone(), first.line), first.texts().map(str::to_owned));
        suggestions.push(Suggestion {
            rule: Rule::Repeated(first.kind),
            clears,
            place,
            example,
            kept: Vec::new(),
        });
    }
    suggestions.sort_by_key(|suggestion| std::cmp::Reverse(suggestion.clears));

    let (mut plan, mut rows) =
        (Plan::default(), edits.finish()?.retiring(&retired, "a rule of `suggest`"));
    plan.update(CONFIG, Some(&old_config), config);
    rows.add_to(&mut plan, &snapshot);
    Ok((Suggested { suggestions, rows: (rows.added, rows.removed) }, plan))
}

fn table(suggestion: &Suggestion) -> Option<String> {
    match &suggestion.rule {
        Rule::Rename(rename) => Some(edit::table("rename", rename)),
        Rule::Map(map) => Some(edit::table("map", map)),
        Rule::Repeated(_) => None,
    }
}
