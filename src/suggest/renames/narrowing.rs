//! Narrows a rename until the port agrees with it.

use std::collections::BTreeMap;

use super::evidence::Use;
use crate::formats::config::{Rename, Sites, Term};
use crate::text::Site;

/// The port agrees with a rule if it keeps the term at most once for so many times that it makes it.
const MADE_FOR_EACH_KEPT: usize = 4;

/// A rule keeps at most so many phrases.
const MOST_PHRASES: usize = 8;

/// How often the port has made a rename, and how often it has kept the term.
#[derive(Clone, Copy, Default)]
struct Tally {
    made: usize,
    kept: usize,
}

impl Tally {
    fn of<'a>(uses: impl Iterator<Item = &'a Use<'a>>) -> Self {
        let mut tally = Self::default();
        uses.for_each(|it| tally.count(it));
        tally
    }

    fn count(&mut self, it: &Use<'_>) {
        *if it.is_made { &mut self.made } else { &mut self.kept } += 1;
    }

    fn agrees(self) -> bool {
        self.made > 0 && self.made >= MADE_FOR_EACH_KEPT * self.kept
    }
}

/// `rule`, for no more than the port bears out by its `uses`; with the places where that still keeps
/// the term. `None` if too little is left.
pub fn narrowed<'a>(mut rule: Rename, mut uses: Vec<Use<'a>>) -> Option<(Rename, Vec<Use<'a>>)> {
    narrow_to_sites(&mut rule, &mut uses);
    if let Some(phrase) = only_phrase(&rule, &uses) {
        rule.to = phrase.replacen(&rule.from.to_string(), &rule.to, 1);
        rule.from = Term::Literal(phrase.to_owned());
        uses.retain(|it| it.phrases.contains(&Some(phrase)));
    }
    while rule.keep.len() < MOST_PHRASES
        && let Some(phrase) = most_kept_phrase(&uses)
    {
        rule.keep.push(phrase.to_owned());
        uses.retain(|it| !it.phrases.contains(&Some(phrase)));
    }
    let agrees = Tally::of(uses.iter()).agrees();
    uses.retain(|it| !it.is_made);
    agrees.then_some((rule, uses))
}

/// Leaves out the kinds of text in which the port mostly keeps the term.
fn narrow_to_sites(rule: &mut Rename, uses: &mut Vec<Use<'_>>) {
    let kinds = [Sites::Prose, Sites::Code, Sites::Links];
    let tally = |kind: Sites| Tally::of(uses.iter().filter(|it| kind.has(it.site)));
    let is_refused = |kind: &Sites| tally(*kind).kept > tally(*kind).made;
    if kinds.iter().any(is_refused)
        && !kinds.iter().all(|it| is_refused(it) || tally(*it).made == 0)
    {
        rule.sites =
            kinds.into_iter().filter(|&it| !is_refused(&it) && tally(it).made > 0).collect();
        uses.retain(|it| rule.applies_at(it.site));
    }
}

fn by_phrase<'a>(uses: &[Use<'a>]) -> BTreeMap<&'a str, Tally> {
    let mut all = BTreeMap::<_, Tally>::new();
    for it in uses {
        it.phrases
            .into_iter()
            .flatten()
            .for_each(|phrase| all.entry(phrase).or_default().count(it));
    }
    all
}

/// The one phrase in which the port replaces a term that it keeps elsewhere.
fn only_phrase<'a>(rule: &Rename, uses: &[Use<'a>]) -> Option<&'a str> {
    let all = Tally::of(uses.iter());
    let has_all = |it: &(&str, Tally)| it.1.made == all.made && it.1.kept < all.kept;
    let phrases = by_phrase(uses).into_iter().filter(has_all);
    let phrase = phrases.min_by_key(|it| it.1.kept).map(|it| it.0);
    phrase.filter(|_| matches!(rule.from, Term::Literal(_)))
}

/// The phrase in which the port most often keeps the term, and never makes the rename. Once is
/// enough in code, where a wrong word breaks something.
fn most_kept_phrase<'a>(uses: &[Use<'a>]) -> Option<&'a str> {
    let in_code = uses.iter().filter(|it| !it.is_made && it.site == Site::CodeSpan);
    let in_code = foldhash::HashSet::from_iter(in_code.flat_map(|it| it.phrases).flatten());
    let is_name = |phrase: &str| !phrase.split(' ').any(super::swaps::is_function_word);
    let phrases = by_phrase(uses).into_iter().filter(|(phrase, tally)| {
        tally.made == 0 && (tally.kept > 1 || in_code.contains(phrase)) && is_name(phrase)
    });
    phrases.rev().max_by_key(|it| it.1.kept).map(|it| it.0)
}
