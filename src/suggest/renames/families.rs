//! One rule for the names that all get one prefix, or one new sign: `/plan` and `/ship` to `$plan`
//! and `$ship`.
//!
//! Each name is weighed by itself, so the rule lists only those that the port bears out.

use std::collections::{BTreeMap, BTreeSet};

use regex::{Regex, escape};

use super::swaps::{Swaps, first_token};
use crate::formats::config::{Rename, Sites, Term};

/// So many names make a family of a prefix. Two are enough for a sign.
const LEAST_PREFIXED: usize = 3;

/// What the rules of one family have in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Family {
    /// What stands before each name upstream, and what in the port.
    from: String,
    to: String,
    /// What stands behind each name on both sides.
    after: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Member {
    pub family: Family,
    pub name: String,
}

impl Family {
    /// The rule for these `names`. It passes over a longer name, and a sign that is part of a path.
    pub fn rule<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Rename {
        let (from, names, after) = (escape(&self.from), any_of(names), escape(&self.after));
        let to = self.to.replace('$', "$$");
        let (pattern, to) = if from.is_empty() {
            let pattern = format!(r"(^|[^\w-])({names}){after}(?<not>-\w)?");
            (pattern, format!("${{1}}{to}${{2}}{}", self.after))
        } else {
            (format!(r#"(^|[\s(\["]){from}({names})(?<not>[-/.]\w)?"#), format!("${{1}}{to}${{2}}"))
        };
        let pattern = Regex::new(&pattern).expect("all parts are escaped");
        let mut rule = Rename::new(Term::Pattern(pattern), to);
        // A link or a route can start with a slash too.
        if self.from == "/" {
            rule.sites = vec![Sites::Prose, Sites::Code];
            rule.keep =
                ["GET", "POST", "PUT", "PATCH", "DELETE"].map(|it| format!("{it} /")).into();
        }
        rule
    }
}

impl Member {
    pub fn rule(&self) -> Rename {
        self.family.rule([&*self.name])
    }
}

/// A pattern for any of `names`.
pub fn any_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    // Of two that start alike, the longer must be tried first.
    let names = BTreeSet::from_iter(names).into_iter().rev();
    Vec::from_iter(names.map(|name| escape(name).replace(r"\-", "-"))).join("|")
}

/// The prefix that `to` puts before `from`, if it is one that at least three names get.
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
    let common = by_prefix.into_iter().filter(|(_, swaps)| swaps.len() >= LEAST_PREFIXED);
    common.flat_map(|(prefix, swaps)| swaps.into_iter().map(move |swap| (prefix, swap)))
}

/// Each name that may belong to a family, and in how many swaps it was seen so.
pub fn members(swaps: &Swaps<'_>) -> BTreeMap<Member, usize> {
    let mut all = BTreeMap::<Member, usize>::new();
    let mut add = |from: &str, to: &str, name: &str, after: &str| {
        let family = Family { from: from.into(), to: to.into(), after: after.into() };
        *all.entry(Member { family, name: name.into() }).or_default() += 1;
    };
    for (prefix, swap @ (name, _)) in prefixed(swaps) {
        for sighting in &swaps[&swap] {
            add("", prefix, name, "");
            // An everyday word is a name only behind a sign, or before a word such as "skill".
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
    for (&(from, to), sightings) in swaps.iter().filter(|it| is_sign(it.0.0) && is_sign(it.0.1)) {
        let names = sightings.iter().map(|it| first_token(it.after));
        names.filter(|it| it.starts_with(char::is_alphabetic)).for_each(|it| add(from, to, it, ""));
    }
    let mut sizes = BTreeMap::<Family, usize>::new();
    all.keys().for_each(|it| *sizes.entry(it.family.clone()).or_default() += 1);
    all.retain(|it, _| {
        sizes[&it.family] > if it.family.after.is_empty() { 1 } else { LEAST_PREFIXED }
    });
    all
}

/// For each field whose value gets a prefix, such as `name`: a pattern for any value, its `to`, and
/// how often it was seen. A new skill is in no list yet.
pub fn fields(swaps: &Swaps<'_>) -> Vec<(String, String, usize)> {
    let mut seen = BTreeMap::<_, usize>::new();
    for (prefix, swap) in prefixed(swaps) {
        let values = swaps[&swap].iter().filter(|it| it.after.is_empty());
        let keys = values.filter_map(|it| it.before.strip_suffix(": "));
        keys.filter(|it| !it.contains(' '))
            .for_each(|it| *seen.entry((it, prefix)).or_default() += 1);
    }
    let common = seen.into_iter().filter(|(_, seen)| *seen >= LEAST_PREFIXED);
    let rule = |((key, prefix), seen): ((&str, &str), usize)| {
        let start = format!("{key}: {prefix}").replace('$', "$$");
        (format!(r"^{}: ([\w-]+)$", escape(key)), format!("{start}${{1}}"), seen)
    };
    common.map(rule).collect()
}
