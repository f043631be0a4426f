//! Suggests rename rules for paths, from the files that were paired by content because their paths did not match.

use std::collections::{BTreeMap, BTreeSet};

use regex::{Regex, escape};

use super::renames::{differing_part, is_sound};
use super::suggestion::{Rule, Suggestion};
use crate::align::FilePair;
use crate::formats::config::{Config, Rename, Sites, Term};
use crate::model::path;

/// A path rename is suggested only if it explains at least this many file or folder names.
/// Fewer moves are left to `[[map]]` entries.
const MIN_NAMES: usize = 3;

/// A path rename may give some files the wrong path. For each of those, it must give this many files the right one.
const RIGHT_PER_WRONG: usize = 4;

/// Suggests path renames that explain moved files: a prefix on every name in a folder, or one word for another.
pub fn path_renames(config: &Config, files: &[FilePair]) -> Vec<Suggestion> {
    let mut names = BTreeMap::<_, BTreeSet<_>>::new();
    for pair in files.iter().filter(|it| it.is_moved()) {
        let Some(planned) = &pair.destination else { continue };
        if let Some((rule, name)) = rule_for(planned, pair.path()) {
            names.entry(rule).or_default().insert(name);
        }
    }
    let mut candidates =
        Vec::from_iter(names.into_iter().filter(|(_, names)| names.len() >= MIN_NAMES));
    candidates.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));

    let mut rules = config.rename.clone();
    let mut learned = Vec::new();
    for ((from, to), _) in candidates {
        let from = match Regex::new(&from) {
            Ok(pattern) if from.starts_with('^') => Term::Pattern(pattern),
            _ => Term::Literal(from),
        };
        rules.push(Rename::new(from, to).only_in(Sites::Paths));
        let mut right = Vec::new();
        let mut wrong = 0;
        for pair in files.iter().filter(|it| it.port.is_some()) {
            let Some(upstream) = pair.upstream_path() else { continue };
            let before = config.map.renamed_destination(upstream, &rules[..rules.len() - 1]);
            let after = config.map.renamed_destination(upstream, &rules);
            match (before.as_deref() == Some(pair.path()), after.as_deref() == Some(pair.path())) {
                (false, true) => right.push(pair),
                (true, false) => wrong += 1,
                _ => {}
            }
        }
        // A sync will also name new files by this rule, so the port must have followed it nearly everywhere.
        if right.len() >= MIN_NAMES.max(RIGHT_PER_WRONG * wrong) {
            let rule = Rule::Rename(rules[rules.len() - 1].clone());
            learned.push(Suggestion::of_moves(rule, right.len(), right[0]));
        } else {
            rules.pop();
        }
    }
    learned
}

/// Derives a rename from the first name that differs between a file's expected (`planned`) and `actual` port paths.
/// Returns `((old term, new term), old name)`. An old term that starts with `^` is a regex.
/// For `old-cli/a.md` and `new-cli/a.md`, the result is `(("old", "new"), "old-cli")`.
fn rule_for<'a>(planned: &'a str, actual: &str) -> Option<((String, String), &'a str)> {
    let names = planned.split('/').zip(actual.split('/'));
    let (depth, (old, new)) = names.enumerate().find(|(_, (old, new))| old != new)?;
    let folder = String::from_iter(planned.split_inclusive('/').take(depth));
    let is_folder = path::below(&format!("{folder}{old}"), planned) != Some("");
    let rule = match new.split_once(old) {
        Some((prefix, suffix)) if is_folder || suffix.is_empty() => {
            let (slash, end) = if is_folder { ("/", "/") } else { ("", "$") };
            let [start, suffix] =
                [&format!("{folder}{prefix}"), suffix].map(|it| it.replace('$', "$$"));
            let folder = escape(&folder).replace(r"\-", "-");
            (format!("^{folder}([^/]+){end}"), format!("{start}${{1}}{suffix}{slash}"))
        }
        _ => {
            let (word, new_word, _) = differing_part(old, new);
            is_sound(word, new_word).then(|| (word.to_owned(), new_word.to_owned()))?
        }
    };
    Some((rule, old))
}
