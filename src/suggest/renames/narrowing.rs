//! Narrows a candidate rename to the phrases, kinds of text and folder in which the port really makes it.

use std::collections::BTreeMap;

use super::evidence::{Outcome, Use};
use super::swaps::is_function_word;
use crate::formats::config::{Rename, Sites, Term};
use crate::model::path;
use crate::text::Site;

/// A rename is suggested only if the port has the new term at least this many times for each time it keeps the old one.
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
        // The new term must be at least as common as other replacements. If the port never keeps the old term, some
        // rule is clearly needed, so half as common is enough.
        let is_usual = self.made >= self.other || self.kept == 0 && 2 * self.made >= self.other;
        self.made > 0 && self.made >= MADE_FOR_EACH_KEPT * self.kept && is_usual
    }
}

/// Limits `rule` to the phrases, kinds of text and folder in which the port makes the rename.
/// `uses` are the occurrences of the rule's old term. Those that the rule then does not cover are removed.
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

/// If `rule` matches several terms, adds the frequent ones that the port does not rename to its exceptions (`keep`).
/// Examples are `kit.conf` when `kit.call` and `kit.log` are renamed, or the lower-case form of a name.
fn keep_exceptions(rule: &mut Rename, uses: &mut Vec<Use<'_>>) {
    let mut terms = BTreeMap::<_, Tally>::new();
    uses.iter().for_each(|it| terms.entry(it.term).or_default().count(it));
    if terms.len() == 1 {
        return;
    }
    // Skip rare terms. A later step may exclude them all at once, such as by limiting the rule to a folder.
    let is_exception = |it: &Tally| {
        /// A term is listed as an exception only if the port leaves it unrenamed more than once, and in more than one
        /// in this many of the rule's matches.
        const ONE_IN: usize = 50;
        let is_common = ONE_IN * (it.kept + it.other) > uses.len().max(ONE_IN);
        is_common && if rule.has_forms() { !it.agrees() } else { it.made == 0 }
    };
    let exceptions = terms.into_iter().filter(|(_, it)| is_exception(it));
    let exceptions = Vec::from_iter(exceptions.map(|it| it.0).take(MAX_KEPT_PHRASES));
    uses.retain(|it| !exceptions.contains(&it.term));
    rule.keep.extend(exceptions.into_iter().map(str::to_owned));
}

/// Stops `rule` from applying to the kinds of text (prose, code spans, code blocks, links) in which the port often does
/// not make the rename. Removes the occurrences in those kinds from `uses`.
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

/// Finds a phrase, made of the rule's old term and a neighbouring word, that would be a better term for the rule.
/// The phrase must occur wherever the port makes the rename, and not everywhere that the port keeps the term.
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

/// Adds to the rule's exceptions (`keep`) the commonest phrases in which the port keeps the term and never renames it.
/// A phrase must occur twice, or once in a code span, where a wrong word would break something.
fn keep_phrases(rule: &mut Rename, uses: &mut Vec<Use<'_>>) {
    let in_code = uses.iter().filter(|it| it.outcome == Outcome::Kept && it.site == Site::CodeSpan);
    let in_code = foldhash::HashSet::from_iter(in_code.flat_map(|it| it.phrases).flatten());
    let is_worth = |phrase: &str, kept: usize| kept > 1 || kept == 1 && in_code.contains(phrase);
    let mut phrases = Vec::from_iter(by_phrase(uses).into_iter().filter(|(phrase, tally)| {
        tally.made == 0 && is_worth(phrase, tally.kept) && !phrase.split(' ').any(is_function_word)
    }));
    phrases.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.kept));
    // If the port keeps the term more often than it renames it, no list of phrases would cover future text.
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
