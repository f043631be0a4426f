//! `suggest`: compares upstream with the port, and proposes ways to clear many findings at once: renames, mappings from
//! upstream's folders to the port's, and one shared reason for a finding that repeats.

use crate::align::links::address::{Target, UPSTREAM};
use crate::audit::ledger::refs;
use crate::audit::{Audit, Detail, Finding, RowEdits};
use crate::formats::config::{Config, Maps, edit};
use crate::formats::decisions::Reason;
use crate::formats::paths::CONFIG;
use crate::model::{Kind, Plan, Result, counted};
use crate::store::Workspace;
use crate::suggest::{self, Ported, Rule, Suggested, Suggestion};

/// Finds config rules and rows that would clear many findings at once, and plans to write all of them.
///
/// With no `reason`, the new renames and rows get the reason `backlog`, which means "not yet reviewed".
pub fn run(
    workspace: &Workspace,
    reason: Option<&Reason>,
    writes: bool,
) -> Result<(Suggested, Plan)> {
    let mut snapshot = if writes { workspace.load_to_write() } else { workspace.load() }?;
    reason.iter().try_for_each(|reason| refs::check_reason(reason, &snapshot))?;
    snapshot.skip_needless_lints();
    let (before, ported) = Audit::remembering(&snapshot, Detail::Places, Ported::of)?;
    let old_config = snapshot.config.clone();

    // Find the rules for paths and links first. A word that differs only inside a link is then covered by those rules,
    // and is not suggested as a rename.
    let mut suggestions = suggest::path_renames(&old_config, &before.pairs);
    snapshot.config = with_rules(&old_config, &mut suggestions, reason)?;
    suggestions.extend(suggest::maps(&snapshot, &snapshot.config.rename, &before.pairs));
    suggestions.extend(suggest::urls(&old_config.map, &before, &ported));
    snapshot.config = with_rules(&old_config, &mut suggestions, reason)?;
    let links = snapshot.aligner().links(&before.pairs);
    suggestions.extend(suggest::renames(&before, &ported, &old_config.rename, &links));
    drop(ported);
    if suggestions.iter().any(|it| !matches!(it.rule, Rule::Map(_))) {
        // A new rule copies words from the port into the config, which gets committed. So refuse if the words may come
        // from a private file, such as one that git does not track.
        let pairs = before.findings.iter().filter(|it| it.kind.row_kind() == Kind::Reworded);
        before.check_private(&snapshot, pairs.map(|it| &*it.file), CONFIG)?;
    }

    // Compare again with the suggested rules in the config, to count the findings that each rule clears. Drop the rules
    // that clear too few, and repeat until no rule is dropped.
    let mut latest = None;
    let after = loop {
        snapshot.config = with_rules(&old_config, &mut suggestions, reason)?;
        snapshot.skip_needless_lints();
        let after = latest.as_ref().unwrap_or(&before).after(&snapshot)?;
        record_cleared(&mut suggestions, &snapshot.config.map, &before, &after);
        if suggestions.extract_if(.., |it| !it.is_worthwhile()).count() == 0 {
            break after;
        }
        latest = Some(after);
    };
    drop(latest);
    let mut edits = RowEdits::new(&snapshot, &after);
    // With a new rename, sentences may be paired differently, so some rows stop matching. No text has changed, so the
    // reasons of those rows are still true and are kept.
    let retired = edits.follow(&before, |_, _| true);
    let is_untouched =
        |finding: &&Finding| finding.is_open() && finding.row.is_none() && finding.was.is_none();
    for group in suggest::repeated(after.findings.iter().filter(is_untouched)) {
        let reason = reason.cloned().unwrap_or_else(|| Reason::new("backlog: repeated", None));
        group.iter().for_each(|finding| edits.explain(finding, &reason));
        suggestions.push(Suggestion::of_repeated(&group));
    }
    suggestions.sort_by_key(|suggestion| std::cmp::Reverse(suggestion.clears));

    let mut plan = Plan::default();
    let mut rows = edits.finish()?.with_retired_reasons(&retired, "a rule of `suggest`");
    plan.update(CONFIG, Some(&old_config.text), snapshot.config.text.clone());
    rows.add_to(&mut plan, &snapshot);
    Ok((Suggested { suggestions, rows: (rows.added, rows.removed) }, plan))
}

/// Returns `config` with the rules of `suggestions` added. Each rename gets `reason`, or else a generated reason that
/// starts with `backlog`.
fn with_rules(
    config: &Config,
    suggestions: &mut [Suggestion],
    reason: Option<&Reason>,
) -> Result<Config> {
    let mut text = config.text.clone();
    let mut tables = String::new();
    for Suggestion { rule, made, .. } in suggestions {
        match rule {
            Rule::Rename(rename) => {
                let from = &rename.from;
                let to = &rename.to;
                let places = counted(*made, "place");
                let observed = || format!("backlog: the port has `{to}` for `{from}` in {places}.");
                rename.reason = reason.map_or_else(observed, |it| it.text.to_string());
                tables += &edit::table("rename", rename);
            }
            Rule::Map(map) => tables += &edit::table("map", map),
            Rule::Urls(nth, map) => {
                for (key, url) in [("upstream-url", &map.upstream_url), ("port-url", &map.port_url)]
                {
                    let values = Vec::from_iter(url.as_deref().map(|url| (*nth, url)));
                    text = edit::with_values(&text, ["map", key], &values)?;
                }
            }
            Rule::Repeated(_) => {}
        }
    }
    Config::parse(&edit::appended(&text, &tables)?)
}

/// Stores in each suggested rename or site URL how many differences it clears, and one example.
///
/// `before` is the comparison without the suggested rules, and `after` is the comparison with them.
fn record_cleared(suggestions: &mut [Suggestion], maps: &Maps, before: &Audit, after: &Audit) {
    let mut indices = before.renames.len()..;
    for suggestion in suggestions {
        match suggestion.rule {
            Rule::Rename(ref rename) => {
                if let Some(index) = indices.next().filter(|_| rename.is_for_text()) {
                    suggestion
                        .note_cleared(after.renamed.iter().filter(|it| it.rules.contains(&index)));
                }
            }
            Rule::Urls(nth, _) => {
                let is_on_site = |address: &str| {
                    let target = Target::of(address.trim_end_matches('#'), "", maps, UPSTREAM);
                    target.is_some_and(|it| it.site == Some(nth))
                };
                let cleared = Vec::from_iter(after.renamed.iter().filter(|it| {
                    let followed = it.upstream.links_followed_by(&it.port, &after.links);
                    followed.into_iter().any(|(range, _)| is_on_site(&it.upstream.text[range]))
                }));
                suggestion.note_cleared(cleared.into_iter());
            }
            Rule::Map(_) | Rule::Repeated(_) => {}
        }
    }
}
