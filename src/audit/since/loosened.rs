//! Finds changes that make the gate easier to pass, such as a new waiver or a lower minimum score. They cause no
//! finding, so they would otherwise go unnoticed.

use foldhash::HashSet;

use crate::audit::snapshot::Snapshot;
use crate::formats::config::{Config, Forbid, Forbidden, Gate, Lint, Map, Rename, Require};
use crate::formats::lock::Lock;
use crate::model::path::Glob;
use crate::model::quoted;

/// Describes each change from `old` to `new` that makes the gate easier to pass.
pub fn between(old: &Snapshot, new: &Snapshot) -> Vec<String> {
    let before = &old.config;
    let after = &new.config;
    let mut changes = gate(&before.gate, &after.gate);
    changes.extend(lints(&before.lint, &after.lint));
    changes.extend(pins(&old.lock, &new.lock));
    let mut gained = |what: &str, [from, to]: [Vec<(String, String)>; 2]| {
        let known: HashSet<_> = from.into_iter().map(|(rule, _)| rule).collect();
        let gained = to.into_iter().filter(|(rule, _)| !known.contains(rule));
        changes.extend(gained.map(|(rule, reason)| format!("{what} {rule}{reason}")));
    };
    gained("New waiver of", [old, new].map(waivers));
    gained("New exclusion of", [before, after].map(exclusions));
    gained("New rename of", [before, after].map(renames));
    gained("No longer forbidden:", [after, before].map(forbidden));
    gained("No longer required:", [after, before].map(required));
    gained("No longer mapped:", [after, before].map(maps));
    if let Some(readme) = &after.report.readme
        && before.report.readme.as_ref() != Some(readme)
    {
        changes.push(format!("The headline block of {readme} is no longer compared"));
    }
    changes
}

fn gate(old: &Gate, new: &Gate) -> Vec<String> {
    let floor = match (old.floor, new.floor) {
        (Some(old), None) => Some(format!("The floor of {old} is gone")),
        (Some(old), Some(new)) if new < old => Some(format!("The floor fell from {old} to {new}")),
        _ => None,
    };
    let backlog = match (old.max_backlog, new.max_backlog) {
        (Some(old), None) => Some(format!("max-backlog = {old} is gone")),
        (Some(old), Some(new)) if new > old => {
            Some(format!("max-backlog rose from {old} to {new}"))
        }
        _ => None,
    };
    let allowed = new.allow.iter().filter(|kind| !old.allow.contains(kind));
    let allowed = allowed.map(|kind| format!("allow lets {kind} pass with no reason"));
    floor.into_iter().chain(backlog).chain(allowed).collect()
}

fn lints(old: &Lint, new: &Lint) -> impl Iterator<Item = String> {
    let kept = new.checks();
    let lost = old.checks().into_iter().filter(move |check| !kept.contains(check));
    let allowed = new.skills_allow.iter().filter(|it| old.skills && !old.skills_allow.contains(it));
    lost.map(|check| format!("The lint of {check} is off"))
        .chain(allowed.map(|it| format!("Skills may have {it}")))
}

fn pins(old: &Lock, new: &Lock) -> impl Iterator<Item = String> {
    old.0.iter().filter_map(|(name, old)| {
        let Some(new) = new.0.get(name) else { return Some(format!("{name} is no longer pinned")) };
        let from = old.release();
        let to = new.release();
        let commits = old.commit.as_ref().zip(new.commit.as_ref()).filter(|(old, new)| old != new);
        let moved = match commits {
            _ if old.files == new.files && old.origin == new.origin => return None,
            _ if from != to => format!("The pin of {name} moved from {from} to {to}"),
            Some((old, new)) => format!("The pin of {name} moved from {old:.7} to {new:.7}"),
            None if old.files == new.files => format!("The pin of {name} has the same files"),
            None => format!("The pin of {name} has other files, and is still {to}"),
        };
        let origin = new.public_origin().unwrap_or("a local folder");
        let has_origin = old.public_origin() == new.public_origin();
        (old.files != new.files || !has_origin).then(|| {
            if has_origin { moved } else { format!("{moved}; its origin is now {origin}") }
        })
    })
}

fn within(files: &[Glob]) -> String {
    if files.is_empty() { String::new() } else { format!(" in {}", Glob::list(files)) }
}

fn waivers(snapshot: &Snapshot) -> Vec<(String, String)> {
    let waivers = snapshot
        .decisions
        .rows()
        .iter()
        .filter_map(|row| Some((row.waiver_in_words()?, format!(": {}", row.reason.text))));
    waivers.collect()
}

fn exclusions(config: &Config) -> Vec<(String, String)> {
    let globs = config.exclude.iter().flat_map(|rule| rule.files.iter().map(move |it| (it, rule)));
    globs.map(|(glob, rule)| (glob.to_string(), format!(": {}", rule.reason))).collect()
}

fn renames(config: &Config) -> Vec<(String, String)> {
    let words = |rule: &Rename| {
        let sites =
            String::from_iter(rule.sites.iter().map(|it| format!(" in {it:?}").to_lowercase()));
        let forms = if rule.has_forms() { " in all forms" } else { "" };
        let kept = String::from_iter(rule.keep.iter().map(|it| format!(" but for \"{it}\"")));
        let files = within(&rule.files);
        (format!("{rule}{forms}{files}{sites}{kept}"), format!(": {}", rule.reason))
    };
    config.rename.iter().map(words).collect()
}

fn forbidden(config: &Config) -> Vec<(String, String)> {
    let words = |rule: &Forbid| match &rule.what {
        Forbidden::Term(term) => {
            let unless = rule.unless.iter().map(|it| format!(" unless {}", it.0));
            format!("{term}{}{}", within(&rule.files), String::from_iter(unless))
        }
        Forbidden::CopiesOf(folder) => format!("copies of {folder}{}", within(&rule.files)),
    };
    config.forbid.iter().map(|rule| (words(rule), String::new())).collect()
}

fn required(config: &Config) -> Vec<(String, String)> {
    let words = |rule: &Require| {
        let files = match rule.count {
            Some(count) => format!("{count} of {}", Glob::list(&rule.files)),
            None => Glob::list(&rule.files),
        };
        let texts = rule
            .text
            .iter()
            .map(String::as_str)
            .chain(rule.pattern.iter().map(|it| it.0.as_str()))
            .map(|text| format!("{}{}", quoted(text), within(&rule.files)));
        Vec::from_iter(texts.chain([files]))
    };
    config.require.iter().flat_map(words).map(|words| (words, String::new())).collect()
}

fn maps(config: &Config) -> Vec<(String, String)> {
    let words = |map: &Map| (format!("{} to {}", map.upstream, map.port), String::new());
    config.map.0.iter().map(words).collect()
}
