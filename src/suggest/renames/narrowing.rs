//! Narrows a candidate rename to the phrases, kinds of text and folder in which the port really makes it.

use std::collections::BTreeMap;

use super::evidence::{Outcome, Use};
use super::swaps::is_function_word;
use crate::formats::config::{Rename, Sites, Term};
use crate::model::path;
use crate::text::Site;

/// The port agrees with a rule only if it makes the rename at least this many times for each time it keeps the term.
const MADE_FOR_EACH_KEPT: usize = 4;

/// The most phrases that a suggested rule lists under `keep`.
const MAX_KEPT_PHRASES: usize = 8;

/// How often the port has each [`Outcome`].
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
        // If the port never keeps the old term, some rule is needed, so a third of the places is enough for this one.
        let is_usual = self.made >= self.other || self.kept == 0 && 2 * self.made >= self.other;
        self.made > 0 && self.made >= MADE_FOR_EACH_KEPT * self.kept && is_usual
    }
}

/// Limits `rule` to where the port follows it, and removes from `uses` the places that it then does not cover.
pub fn narrow(rule: &mut Rename, uses: &mut Vec<Use<'_>>) {
    skip_unrenamed_languages(uses);
    keep_exceptions(rule, uses);
    narrow_to_sites(rule, uses);
    if let Some(phrase) = only_phrase(rule, uses) {
        rule.to = phrase.replacen(&rule.from.to_string(), &rule.to, 1);
        rule.from = Term::Literal(phrase.to_owned());
        uses.retain(|it| it.phrases.contains(&Some(phrase)));
    }
    // Prefer a list of kept phrases. Limit the rule to a folder only if such a list is not enough.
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

/// Removes the uses in code blocks of the languages in which the port mostly keeps the term.
/// The rule need not list those languages, because `sync` detects them itself.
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

/// For a rule that matches several terms, adds to `keep` the common terms that the port does not rename.
/// Examples are `kit.conf` among `kit.call` and `kit.log`, or the lower-case form of a name.
fn keep_exceptions(rule: &mut Rename, uses: &mut Vec<Use<'_>>) {
    let mut terms = BTreeMap::<_, Tally>::new();
    uses.iter().for_each(|it| terms.entry(it.term).or_default().count(it));
    if terms.len() == 1 {
        return;
    }
    // Leave rare exceptions to the later steps, which may explain them all at once, say by a folder.
    let is_exception = |it: &Tally| {
        /// A common exception occurs more than once, and in more than one of this many uses.
        const ONE_IN: usize = 50;
        let is_common = ONE_IN * (it.kept + it.other) > uses.len().max(ONE_IN);
        is_common && if rule.has_forms() { !it.agrees() } else { it.made == 0 }
    };
    let exceptions = terms.into_iter().filter(|(_, it)| is_exception(it));
    let exceptions = Vec::from_iter(exceptions.map(|it| it.0).take(MAX_KEPT_PHRASES));
    uses.retain(|it| !exceptions.contains(&it.term));
    rule.keep.extend(exceptions.into_iter().map(str::to_owned));
}

/// Leaves out the kinds of text in which the port mostly does not make the rename.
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

/// Limits `rule` to the deepest folder that holds all the places where the port makes the rename.
/// Returns false if those are all in one file, or if the limit would exclude no use.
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

/// A phrase that covers every place where the port renames the term, and excludes some where it keeps it.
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

/// Adds to `keep` the commonest phrases in which the port keeps the term and never renames it.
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
