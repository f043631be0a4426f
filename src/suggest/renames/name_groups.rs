//! Builds one rename rule for a group of names that all get the same prefix or the same new leading symbol.
//! For example, `/plan` and `/ship` become `$plan` and `$ship`.
//!
//! Each name is checked separately, so the rule lists only the names that the port really renames.

use std::collections::{BTreeMap, BTreeSet};

use regex::escape;

use super::evidence::multi_line_pattern;
use super::swaps::{Swaps, first_token};
use crate::formats::config::{Rename, Sites};
use crate::text::words;

/// The fewest names that the port must give the same prefix, such as `kit-`, for one rule to cover them all.
const MIN_PREFIXED_NAMES: usize = 3;

/// A change that the port makes to several names alike, such as `/plan` to `$plan` and `/ship` to `$ship`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct NameGroup {
    /// The text before each name upstream, such as `/`. It may be empty.
    from: String,
    /// The text before each name in the port, such as `$` or `kit-`.
    to: String,
    /// The text that follows each name on both sides, such as ` skill`. It may be empty.
    after: String,
}

#[derive(Clone)]
pub struct GroupMember {
    pub group: NameGroup,
    pub name: String,
}

impl NameGroup {
    /// Returns a rule that makes this change to each of `names`. For the name `plan`, it skips longer names such as
    /// `plan-b`. If the names start with a symbol, as in `/plan`, it also skips paths such as `docs/plan`.
    ///
    /// Returns `None` if the names are too long to fit in one regex.
    pub fn rule<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Option<Rename> {
        let from = escape(&self.from);
        let names = any_of(names);
        let after = escape(&self.after);
        let to = self.to.replace('$', "$$");
        let (pattern, to) = if from.is_empty() {
            let pattern = format!(r"(^|[^\w-])({names}){after}(?<not>-\w)?");
            (pattern, format!("${{1}}{to}${{2}}{}", self.after))
        } else {
            (format!(r#"(^|[\s(\["]){from}({names})(?<not>[-/.]\w)?"#), format!("${{1}}{to}${{2}}"))
        };
        let mut rule = Rename::new(multi_line_pattern(&pattern)?, to);
        // Links and HTTP routes such as `GET /plan` also start with a slash, and must stay as they are.
        if self.from == "/" {
            rule.sites = vec![Sites::Prose, Sites::Code];
            rule.keep =
                ["GET", "POST", "PUT", "PATCH", "DELETE"].map(|it| format!("{it} /")).into();
        }
        Some(rule)
    }
}

impl GroupMember {
    /// Whether `term`, a text that the group's rule matched, is this member's name and not another name of the group.
    /// For the name `plan` in a group of `/` commands, `term` may be `/plan`, or have one more mark first: `(/plan`.
    pub fn is_name_in(&self, term: &str) -> bool {
        let NameGroup { from, after, .. } = &self.group;
        let parts = [after, &self.name, from];
        let before =
            parts.into_iter().try_fold(term, |rest, part| rest.strip_suffix(part.as_str()));
        before.is_some_and(|it| it.chars().count() <= 1 && !it.starts_with(words::joins))
    }
}

/// Returns a regex that matches any of `names`.
pub fn any_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    // Reverse order puts `plan-b` before `plan`, so that the pattern tries the longer name first.
    let names = BTreeSet::from_iter(names).into_iter().rev();
    Vec::from_iter(names.map(|name| escape(name).replace(r"\-", "-"))).join("|")
}

/// Finds the replacements that only add a prefix. `plan` to `kit-plan` gives `("kit-", ("plan", "kit-plan"))`.
/// A prefix counts only if the port adds it to at least `MIN_PREFIXED_NAMES` names.
fn prefixed<'a>(
    swaps: &Swaps<'a>,
) -> impl Iterator<Item = (&'a str, (&'a str, &'a str))> + use<'a> {
    let mut by_prefix = BTreeMap::<_, Vec<_>>::new();
    for &(from, to) in swaps.keys().filter(|(from, _)| from.starts_with(char::is_alphabetic)) {
        let is_prefix = |it: &&str| it.ends_with(['-', ':', '_', '.']) && !to.contains(' ');
        if let Some(prefix) = to.strip_suffix(from).filter(is_prefix) {
            by_prefix.entry(prefix).or_default().push((from, to));
        }
    }
    let common = by_prefix.into_iter().filter(|(_, swaps)| swaps.len() >= MIN_PREFIXED_NAMES);
    common.flat_map(|(prefix, swaps)| swaps.into_iter().map(move |swap| (prefix, swap)))
}

/// Finds the names that the port changes in the same way as other names, such as by adding the prefix `kit-`.
/// Returns each change with its names, and how often the change was seen for each name.
pub fn groups(swaps: &Swaps<'_>) -> BTreeMap<NameGroup, BTreeMap<String, usize>> {
    let mut all = BTreeMap::<NameGroup, BTreeMap<_, _>>::new();
    let mut add = |from: &str, to: &str, name: &str, after: &str| {
        let group = NameGroup { from: from.into(), to: to.into(), after: after.into() };
        *all.entry(group).or_default().entry(name.to_owned()).or_default() += 1;
    };
    for (prefix, swap @ (name, _)) in prefixed(swaps) {
        for sighting in &swaps[&swap] {
            add("", prefix, name, "");
            // A word such as `plan` may be a name only in `/plan` or in "plan skill", so try those forms too.
            if let Some(sign) = sighting.before.chars().next_back().filter(|c| "/$@".contains(*c)) {
                add(&sign.to_string(), &format!("{sign}{prefix}"), name, "");
            }
            let next = sighting.after.strip_prefix(' ').map(first_token);
            if let Some(next) =
                next.filter(|it| it.len() > 3 && it.chars().all(char::is_alphabetic))
            {
                add("", prefix, name, &format!(" {next}"));
            }
        }
    }
    let is_sign = |text: &str| matches!(text, "/" | "$" | "@" | "#" | "!" | "%" | ":");
    for (&(from, to), sightings) in
        swaps.iter().filter(|((from, to), _)| is_sign(from) && is_sign(to))
    {
        let names = sightings.iter().map(|it| first_token(it.after));
        names.filter(|it| it.starts_with(char::is_alphabetic)).for_each(|it| add(from, to, it, ""));
    }
    all.retain(|group, names| {
        names.len() > if group.after.is_empty() { 1 } else { MIN_PREFIXED_NAMES }
    });
    all
}

/// Returns rules that add a prefix to a field's value, such as `name: plan` to `name: kit-plan`.
/// Each rule is `(regex, replacement, times seen)`. The regex also matches values that upstream adds later.
pub fn fields(swaps: &Swaps<'_>) -> Vec<(String, String, usize)> {
    let mut seen = BTreeMap::<_, usize>::new();
    for (prefix, swap) in prefixed(swaps) {
        let values = swaps[&swap].iter().filter(|it| it.after.is_empty());
        let keys = values.filter_map(|it| it.before.strip_suffix(": "));
        keys.filter(|it| !it.contains(' '))
            .for_each(|it| *seen.entry((it, prefix)).or_default() += 1);
    }
    let common = seen.into_iter().filter(|(_, seen)| *seen >= MIN_PREFIXED_NAMES);
    let rule = |((key, prefix), seen): ((&str, &str), usize)| {
        let start = format!("{key}: {prefix}").replace('$', "$$");
        (format!(r"^{}: ([\w-]+)$", escape(key)), format!("{start}${{1}}"), seen)
    };
    common.map(rule).collect()
}
