//! Narrows a candidate rename to the phrases, kinds of text and folder in which the port really makes it.

use std::collections::BTreeMap;

use super::evidence::{Outcome, Use};
use super::swaps::is_function_word;
use crate::formats::config::{Rename, Sites, Term};
use crate::model::path;
use crate::text::Site;

/// To be suggested, a rename must be made at least this many times as often as the old term is kept.
const MADE_FOR_EACH_KEPT: usize = 4;

/// The most phrases that a suggested rename lists under `keep`, its list of exceptions.
const MAX_KEPT_PHRASES: usize = 8;

/// Counts how often the port has a rename's new term (`made`), its old term (`kept`), or neither (`other`).
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub made: usize,
    pub kept: usize,
    pub other: usize,
}

impl Tally {
    pub fn of<'a>(uses: impl IntoIterator<Item = &'a Use<'a>>) -> Self {
        let mut tally = Self::default();
        uses.into_iter().for_each(|it| tally.count(it));
        tally
    }

    fn count(&mut self, it: &Use<'_>) {
        match it.outcome {
            Outcome::Made => self.made += 1,
            Outcome::Kept => self.kept += 1,
            Outcome::Other => self.other += 1,
        }
    }

    pub fn agrees(self) -> bool {
        // The port must use the new term at least as often as all other replacements together.
        // Half as often is enough if the port never keeps the old term, because then some rule is clearly needed.
        let is_usual = self.made >= self.other || self.kept == 0 && 2 * self.made >= self.other;
        self.made > 0 && self.made >= MADE_FOR_EACH_KEPT * self.kept && is_usual
    }
}

/// Limits `rule` to the phrases, kinds of text and folder in which the port makes the rename.
/// Also removes from `uses` the matches that the narrowed rule does not cover.
pub fn narrow(rule: &mut Rename, uses: &mut Vec<Use<'_>>) {
    skip_unrenamed_languages(uses);
    keep_exceptions(rule, uses);
    narrow_to_sites(rule, uses);
    if let Some(phrase) = only_phrase(rule, uses) {
        rule.to = phrase.replacen(&rule.from.to_string(), &rule.to, 1);
        rule.from = Term::Literal(phrase.to_owned());
        uses.retain(|it| it.phrases.contains(&Some(phrase)));
    }
    // Prefer to list exceptions under the rule's `keep`. Limit the rule to a folder only if that is not enough.
    let mut trial_rule = rule.clone();
    let mut trial_uses = uses.clone();
    keep_phrases(&mut trial_rule, &mut trial_uses);
    if !Tally::of(&trial_uses).agrees() && narrow_to_folder(rule, uses) {
        keep_phrases(rule, uses);
    } else {
        *rule = trial_rule;
        *uses = trial_uses;
    }
}

/// Removes from `uses` the occurrences in code blocks of any language in which the port mostly keeps the old term.
/// The rename rule need not list those languages, because `sync` detects them itself.
fn skip_unrenamed_languages(uses: &mut Vec<Use<'_>>) {
    let mut languages = BTreeMap::<_, Tally>::new();
    for it in uses.iter() {
        it.language().into_iter().for_each(|name| languages.entry(name).or_default().count(it));
    }
    if languages.values().any(|it| it.agrees()) {
        uses.retain(|it| {
            it.language().is_none_or(|name| languages[name].made >= languages[name].kept)
        });
    }
}

/// Adds exceptions (`keep`) to a rule that matches several terms.
/// For example, the port renames `kit.call` and `kit.log` but never `kit.conf`. Then `kit.conf` becomes an exception.
fn keep_exceptions(rule: &mut Rename, uses: &mut Vec<Use<'_>>) {
    let mut terms = BTreeMap::<_, Tally>::new();
    uses.iter().for_each(|it| terms.entry(it.term).or_default().count(it));
    if terms.len() == 1 {
        return;
    }
    // Skip rare terms. A later step may exclude them all at once, such as by limiting the rule to a folder.
    let is_exception = |it: &Tally| {
        /// A term becomes an exception only if the port fails to rename it in at least two places. Those places must
        /// also be more than `1 / ONE_IN` of all the rule's matches.
        const ONE_IN: usize = 50;
        let is_common = ONE_IN * (it.kept + it.other) > uses.len().max(ONE_IN);
        is_common && if rule.has_forms() { !it.agrees() } else { it.made == 0 }
    };
    let exceptions = terms.into_iter().filter(|(_, it)| is_exception(it));
    let exceptions = Vec::from_iter(exceptions.map(|it| it.0).take(MAX_KEPT_PHRASES));
    uses.retain(|it| !exceptions.contains(&it.term));
    rule.keep.extend(exceptions.into_iter().map(str::to_owned));
}

/// Limits `rule` to the kinds of text in which the port makes the rename, and filters `uses` to match.
/// For example, the port may rename a term in prose but keep it in code spans, code blocks and links.
fn narrow_to_sites(rule: &mut Rename, uses: &mut Vec<Use<'_>>) {
    let kinds = [Sites::Prose, Sites::Spans, Sites::Blocks, Sites::Links];
    let tallies = kinds.map(|kind| (kind, Tally::of(uses.iter().filter(|it| kind.has(it.site)))));
    let is_refused = |it: &Tally| 2 * it.kept > it.made || it.other > it.made.max(1);
    let taken = tallies.iter().filter(|(_, it)| !is_refused(it) && it.made > 0);
    let mut sites = Vec::from_iter(taken.map(|it| it.0));
    if sites.is_empty() || !tallies.iter().any(|(_, it)| is_refused(it)) {
        return;
    }
    if let Some(at) = sites.windows(2).position(|it| it == [Sites::Spans, Sites::Blocks]) {
        sites.splice(at..at + 2, [Sites::Code]);
    }
    rule.sites = sites;
    uses.retain(|it| rule.applies_at(it.site));
}

/// Limits `rule` to the deepest folder that holds all the files in which the port makes the rename.
/// Changes nothing and returns false if there is only one such file, or if all `uses` are in that folder anyway.
fn narrow_to_folder(rule: &mut Rename, uses: &mut Vec<Use<'_>>) -> bool {
    let made = uses.iter().filter(|it| it.outcome == Outcome::Made).map(|it| &*it.file.port);
    let Some((first, last)) = made.clone().min().zip(made.max()).filter(|it| it.0 != it.1) else {
        return false;
    };
    let folder = path::folders(first).rfind(|folder| path::holds(folder, last)).unwrap_or(".");
    let is_inside = |it: &Use<'_>| path::holds(folder, &it.file.port);
    let Some(glob) = folder.parse().ok().filter(|_| !uses.iter().all(is_inside)) else {
        return false;
    };
    rule.files = vec![glob];
    uses.retain(is_inside);
    true
}

fn by_phrase<'a>(uses: &[Use<'a>]) -> BTreeMap<&'a str, Tally> {
    let mut all = BTreeMap::<_, Tally>::new();
    for it in uses {
        for phrase in it.phrases.into_iter().flatten() {
            all.entry(phrase).or_default().count(it);
        }
    }
    all
}

/// Finds a two-word phrase that covers all of the port's renames, and fits better than the old term alone.
/// For example, returns "Task tool" if the port renames "Task" only in that phrase, and keeps "Task" elsewhere.
fn only_phrase<'a>(rule: &Rename, uses: &[Use<'a>]) -> Option<&'a str> {
    let all = Tally::of(uses);
    if !matches!(rule.from, Term::Literal(_)) || rule.has_forms() || all.kept == 0 {
        return None;
    }
    let has_all = |(_, tally): &(&str, Tally)| tally.made == all.made && tally.kept < all.kept;
    by_phrase(uses)
        .into_iter()
        .filter(has_all)
        .min_by_key(|(_, tally)| tally.kept)
        .map(|(phrase, _)| phrase)
}

/// Adds phrases that the port never renames to the rule's exceptions (`keep`), such as "starter kit" for `kit`.
/// A phrase qualifies if the port has left it unchanged at least twice. Once is enough in a code span, where a wrong
/// rename would break something.
fn keep_phrases(rule: &mut Rename, uses: &mut Vec<Use<'_>>) {
    let in_code = uses.iter().filter(|it| it.outcome == Outcome::Kept && it.site == Site::CodeSpan);
    let in_code = foldhash::HashSet::from_iter(in_code.flat_map(|it| it.phrases).flatten());
    let is_worth = |phrase: &str, kept: usize| kept > 1 || kept == 1 && in_code.contains(phrase);
    let mut phrases = Vec::from_iter(by_phrase(uses).into_iter().filter(|(phrase, tally)| {
        tally.made == 0 && is_worth(phrase, tally.kept) && !phrase.split(' ').any(is_function_word)
    }));
    phrases.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.kept));
    // Give up if the port usually keeps the term. New upstream text would keep needing more exceptions.
    let all = Tally::of(&*uses);
    if all.kept > all.made {
        return;
    }
    for (phrase, _) in phrases {
        let has_phrase = |it: &Use<'_>| it.phrases.contains(&Some(phrase));
        let left = Tally::of(uses.iter().filter(|it| has_phrase(it)));
        if rule.keep.len() < MAX_KEPT_PHRASES && is_worth(phrase, left.kept) {
            rule.keep.push(phrase.to_owned());
            uses.retain(|it| !has_phrase(it));
        }
    }
}
