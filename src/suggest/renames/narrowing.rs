//! Narrows a rename until the port agrees with it.

use std::collections::BTreeMap;

use super::evidence::{Outcome, Use};
use super::swaps::is_function_word;
use crate::formats::config::{Rename, Sites, Term};
use crate::model::path;
use crate::text::Site;

/// The port agrees with a rule if it keeps the term at most once for so many times that it makes it.
const MADE_FOR_EACH_KEPT: usize = 4;

/// A rule keeps at most so many phrases.
const MOST_PHRASES: usize = 8;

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
        // Where the port never keeps a term, its commonest word for that is better than none.
        let is_usual = self.made >= self.other || self.kept == 0 && 2 * self.made >= self.other;
        self.made > 0 && self.made >= MADE_FOR_EACH_KEPT * self.kept && is_usual
    }
}

/// Limits `rule` to what the port bears out, and takes the places that it no longer reaches out of
/// its `uses`.
pub fn narrow(rule: &mut Rename, uses: &mut Vec<Use<'_>>) {
    pass_over_languages(uses);
    keep_exceptions(rule, uses);
    narrow_to_sites(rule, uses);
    if let Some(phrase) = only_phrase(rule, uses) {
        rule.to = phrase.replacen(&rule.from.to_string(), &rule.to, 1);
        rule.from = Term::Literal(phrase.to_owned());
        uses.retain(|it| it.phrases.contains(&Some(phrase)));
    }
    let mut kept = (rule.clone(), uses.clone());
    keep_phrases(&mut kept.0, &mut kept.1);
    if !Tally::of(&kept.1).agrees() && narrow_to_folder(rule, uses) {
        keep_phrases(rule, uses);
    } else {
        (*rule, *uses) = kept;
    }
}

/// Takes out the uses in the languages in which the port mostly keeps the term. The rule need not say
/// so, since `sync` sees that for itself.
fn pass_over_languages(uses: &mut Vec<Use<'_>>) {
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

/// Keeps the commonest of the terms of one rule that the port does not agree with: `kit.conf`, say,
/// among `kit.call` and `kit.log`, or a name's lower case.
fn keep_exceptions(rule: &mut Rename, uses: &mut Vec<Use<'_>>) {
    let mut terms = BTreeMap::<_, Tally>::new();
    uses.iter().for_each(|it| terms.entry(it.term).or_default().count(it));
    if terms.len() == 1 {
        return;
    }
    // Rare ones are left to the steps that follow, which may find one cause for them all.
    let is_exception = |it: &Tally| {
        let is_common = 50 * (it.kept + it.other) > uses.len().max(50);
        is_common && if rule.has_forms() { !it.agrees() } else { it.made == 0 }
    };
    let exceptions = terms.into_iter().filter(|(_, it)| is_exception(it));
    let exceptions = Vec::from_iter(exceptions.map(|it| it.0).take(MOST_PHRASES));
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

/// Limits `rule` to the one folder in which the port makes it, if it has that in several files.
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

/// The one phrase in which the port replaces a term that it keeps elsewhere.
fn only_phrase<'a>(rule: &Rename, uses: &[Use<'a>]) -> Option<&'a str> {
    let all = Tally::of(uses);
    if !matches!(rule.from, Term::Literal(_)) || rule.has_forms() || all.kept == 0 {
        return None;
    }
    let has_all = |it: &(&str, Tally)| it.1.made == all.made && it.1.kept < all.kept;
    by_phrase(uses).into_iter().filter(has_all).min_by_key(|it| it.1.kept).map(|it| it.0)
}

/// Keeps the phrases in which the port most often keeps the term, and never makes the rename. Once
/// is enough in a code span, where a wrong word breaks something.
fn keep_phrases(rule: &mut Rename, uses: &mut Vec<Use<'_>>) {
    let in_code = uses.iter().filter(|it| it.outcome == Outcome::Kept && it.site == Site::CodeSpan);
    let in_code = foldhash::HashSet::from_iter(in_code.flat_map(|it| it.phrases).flatten());
    let is_worth = |phrase: &str, kept: usize| kept > 1 || kept == 1 && in_code.contains(phrase);
    let mut phrases = Vec::from_iter(by_phrase(uses).into_iter().filter(|(phrase, tally)| {
        tally.made == 0 && is_worth(phrase, tally.kept) && !phrase.split(' ').any(is_function_word)
    }));
    phrases.sort_by_key(|(_, tally)| std::cmp::Reverse(tally.kept));
    // A word that the port keeps more often than not is kept in phrases that nobody has seen yet.
    let all = Tally::of(&*uses);
    if all.kept > all.made {
        return;
    }
    for (phrase, _) in phrases {
        let has_phrase = |it: &Use<'_>| it.phrases.contains(&Some(phrase));
        let left = Tally::of(uses.iter().filter(|it| has_phrase(it)));
        if rule.keep.len() < MOST_PHRASES && is_worth(phrase, left.kept) {
            rule.keep.push(phrase.to_owned());
            uses.retain(|it| !has_phrase(it));
        }
    }
}
