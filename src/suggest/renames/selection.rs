//! Chooses which possible rename rules to suggest. The rule that fits the port best goes first. Each further rule must
//! explain replacements that the rules before it do not.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::candidates::{Candidate, MAX_WEIGHED};
use super::evidence::{Outcome, Ported, Use, multi_line_pattern};
use super::name_groups::GroupMember;
use super::narrowing::{Tally, narrow};
use crate::align::{FileLinks, Links};
use crate::formats::config::{Rename, Term};
use crate::model::overlap;

/// A rename rule that the port follows consistently enough for it to be suggested.
pub struct Chosen<'a> {
    pub rule: Rename,
    member: Option<GroupMember>,
    /// How often the port has made this rename, not counting replacements that another rule already explains.
    pub made: usize,
    pub kept: Vec<Use<'a>>,
}

/// A range of upstream's text that is already accounted for. It is either a match of a rename rule (from the config, or
/// a suggestion chosen earlier), or the destination of a link whose target has a counterpart in the port.
struct Claim {
    range: Range<usize>,
    /// Whether a suggested regex rule covers this range. A literal rule for the same bytes would take precedence.
    is_pattern: bool,
    /// Whether the port really has the new term of the rule that covers this range. Always true for a link.
    is_made: bool,
}

/// For each upstream path, the ranges of text that a rename rule or a link already covers, keyed by their end.
#[derive(Default)]
struct Claims<'a>(HashMap<&'a str, BTreeMap<usize, Claim>>);

impl<'a> Claims<'a> {
    fn at(&self, it: &Use<'_>) -> Option<&Claim> {
        let (_, next) = self.0.get(&*it.file.upstream)?.range(it.range.start + 1..).next()?;
        overlap(&next.range, &it.range).then_some(next)
    }

    fn add(&mut self, file: &'a Ported, claim: Claim) {
        let claims = self.0.entry(&file.upstream).or_default();
        while let Some((&end, _)) = claims
            .range(claim.range.start + 1..)
            .next()
            .filter(|it| overlap(&it.1.range, &claim.range))
        {
            claims.remove(&end);
        }
        claims.insert(claim.range.end, claim);
    }

    fn add_uses(&mut self, uses: &[Use<'a>], is_pattern: bool) {
        for it in uses {
            let is_made = it.outcome == Outcome::Made;
            self.add(it.file, Claim { range: it.range.clone(), is_pattern, is_made });
        }
    }

    /// Returns the matches (`uses`) of `rule` that other rules do not already account for.
    /// For example, once a rule for `kit-cli` is chosen, the `kit` in `kit-cli` is no evidence for a rule for `kit`.
    fn left_for(&self, rule: &Rename, uses: &[Use<'a>]) -> Vec<Use<'a>> {
        let order =
            |range: &Range<usize>, is_pattern| (range.start, Reverse(range.end), is_pattern);
        let left = |it: &Use<'a>| {
            let Some(claim) = self.at(it) else { return Some(it.clone()) };
            let wins = order(&it.range, is_pattern(rule)) < order(&claim.range, claim.is_pattern);
            match it.outcome {
                _ if !wins => None,
                _ if !claim.is_made => Some(it.clone()),
                Outcome::Made => None,
                // The rule of `claim` already produces the port's text here, and `rule` would override it with the
                // wrong text. So count this match against `rule`, as if the port had kept the old term.
                _ => Some(Use { outcome: Outcome::Kept, ..it.clone() }),
            }
        };
        uses.iter().filter_map(left).collect()
    }
}

fn is_pattern(rule: &Rename) -> bool {
    matches!(rule.from, Term::Pattern(_))
}

/// Chooses the `candidates` whose rename the port makes consistently.
/// Replacements that the `known` rules or links to moved files already explain do not count as evidence.
pub fn choose<'a>(
    mut candidates: Vec<Candidate>,
    ported: &'a [Ported],
    known: &[Rename],
    links: &Links,
) -> Vec<Chosen<'a>> {
    candidates.sort_by_key(|it| Reverse(it.seen));
    candidates.truncate(MAX_WEIGHED);
    let mut weighed = with_uses(drop_unlikely(candidates, ported), ported);
    let mut claims = Claims::default();
    for rule in known.iter().filter(|it| it.is_for_text()) {
        let mut rule = rule.clone();
        if let Term::Pattern(pattern) = &rule.from {
            rule.from = multi_line_pattern(pattern.as_str()).unwrap_or(rule.from);
        }
        claims.add_uses(&uses_of(&rule, ported), false);
    }
    let in_links = weighed.iter().flat_map(|it| &it.0).filter(|it| it.site.is_link());
    let files = HashMap::from_iter(in_links.map(|it| (&it.file.upstream, it.file)));
    let followed = Vec::from_iter(files.into_values()).into_par_iter().map(|file| {
        let links = FileLinks { links, upstream: file.upstream.clone(), port: file.port.clone() };
        (file, links.respelled(&file.text))
    });
    for (file, links) in followed.collect::<Vec<_>>() {
        for (range, _) in links {
            claims.add(file, Claim { range, is_pattern: false, is_made: true });
        }
    }

    let mut chosen = Vec::new();
    // Make two passes: a rule that fails at first may fit the places that remain once other rules are chosen.
    for _ in 0..2 {
        weighed.par_sort_by_cached_key(|(uses, it)| {
            let fit =
                narrow_and_check(it, uses, &claims).map_or(0, |(_, uses)| fit(Tally::of(&uses)));
            (
                Reverse(fit),
                it.member.is_none(),
                it.rule.has_forms(),
                is_capitalised(it),
                Reverse(it.rule.to.len()),
            )
        });
        weighed.retain(|(uses, candidate)| {
            let Some((rule, mut uses)) = narrow_and_check(candidate, uses, &claims) else {
                return true;
            };
            claims.add_uses(&uses, is_pattern(&rule));
            let made = Tally::of(&uses).made;
            uses.retain(|it| it.outcome == Outcome::Kept);
            chosen.push(Chosen { rule, member: candidate.member.clone(), made, kept: uses });
            false
        });
    }
    merge_groups(chosen)
}

fn uses_of<'a>(rule: &Rename, ported: &'a [Ported]) -> Vec<Use<'a>> {
    let applies = |it: &&Ported| rule.applies_to(&it.port) || rule.applies_to(&it.upstream);
    ported.par_iter().filter(applies).flat_map_iter(|file| file.uses(rule)).collect()
}

/// Finds the matches of each candidate, and drops the candidates that those matches rule out.
fn with_uses(candidates: Vec<Candidate>, ported: &[Ported]) -> Vec<(Vec<Use<'_>>, Candidate)> {
    let groups = candidates.iter().filter_map(|it| Some((it.member.clone()?.group, &it.rule)));
    let of_group: BTreeMap<_, _> = BTreeMap::from_iter(groups)
        .into_par_iter()
        .map(|(group, rule)| (group, uses_of(rule, ported)))
        .collect();
    let weigh = |candidate: Candidate| {
        let Some(member) = &candidate.member else {
            let uses = uses_of(&candidate.rule, ported);
            return (!upstream_uses_new_term(&candidate, &uses, ported))
                .then_some((uses, candidate));
        };
        let own = of_group[&member.group].iter().filter(|it| member.is_name_in(it.term));
        let uses = Vec::from_iter(own.cloned());
        (uses.len() <= candidate.most_matches()).then_some((uses, candidate))
    };
    candidates.into_par_iter().filter_map(weigh).collect()
}

fn is_capitalised(it: &Candidate) -> bool {
    it.rule.to.starts_with(char::is_uppercase)
}

fn fit(Tally { made, kept, other }: Tally) -> usize {
    (2 * made).saturating_sub(kept + other)
}

/// Narrows the candidate's rule to where the port follows it. Returns the narrowed rule and its remaining matches.
/// Returns `None` if the port follows even the narrowed rule too rarely or too inconsistently.
fn narrow_and_check<'a>(
    candidate: &Candidate,
    uses: &[Use<'a>],
    claims: &Claims<'a>,
) -> Option<(Rename, Vec<Use<'a>>)> {
    let mut uses = claims.left_for(&candidate.rule, uses);
    let is_enough = |uses: &[Use<'_>]| {
        let made = uses.iter().filter(|it| it.outcome == Outcome::Made);
        let files = HashSet::from_iter(made.clone().map(|it| &it.file.upstream));
        made.count() >= candidate.threshold.places && files.len() >= candidate.threshold.files
    };
    if !is_enough(&uses) {
        return None;
    }
    let mut rule = candidate.rule.clone();
    narrow(&mut rule, &mut uses);
    let is_member_limited_to_folder = candidate.member.is_some() && !rule.files.is_empty();
    (!is_member_limited_to_folder && is_enough(&uses) && Tally::of(&uses).agrees())
        .then_some((rule, uses))
}

/// Whether upstream already uses the candidate's new term at least as often as the old one.
/// For example, if upstream has both `build` and `deploy`, they are two commands, and swapping them is no rename.
fn upstream_uses_new_term(candidate: &Candidate, uses: &[Use<'_>], ported: &[Ported]) -> bool {
    let Rename { from: Term::Literal(from), to, .. } = &candidate.rule else { return false };
    let new = Term::Literal(to.clone());
    let is_part = from.to_lowercase().contains(&to.to_lowercase());
    let is_alone = |text: &str, at: &Range<usize>| {
        !text[at.end..].starts_with('-') && !text[..at.start].ends_with('-')
    };
    let texts = ported.iter().map(|it| &it.text);
    let mut own = texts.flat_map(|text| new.find(text).filter(move |at| is_alone(text, at)));
    !is_part && own.nth(uses.len().max(1) - 1).is_some()
}

/// Drops the candidates that the port follows too rarely, such as a word that upstream uses 500 times and the port
/// replaces twice.
/// This only counts occurrences, which is far cheaper than checking what the port has at each one.
/// Candidates in a group of names share one rule, so they all pass here. `with_uses` counts them name by name.
fn drop_unlikely(candidates: Vec<Candidate>, ported: &[Ported]) -> Vec<Candidate> {
    /// How many files are searched for all candidates in one go, while their text is in the processor's cache.
    const BATCH: usize = 32;
    let counts = Vec::from_iter(candidates.iter().map(|_| AtomicUsize::new(0)));
    let is_likely =
        |it: &Candidate, count: &AtomicUsize| count.load(Ordering::Relaxed) <= it.most_matches();
    let texts =
        ported.par_chunks(BATCH).map(|all| String::from_iter(all.iter().map(|it| &*it.text)));
    texts.for_each(|text| {
        for (it, count) in candidates
            .iter()
            .zip(&counts)
            .filter(|(it, count)| it.member.is_none() && is_likely(it, count))
        {
            // One match more than allowed is enough to drop the candidate, so stop counting there.
            let matches = it.rule.from.find(&text).take(it.most_matches() + 1);
            count.fetch_add(matches.count(), Ordering::Relaxed);
        }
    });
    let all = candidates.into_iter().zip(&counts);
    all.filter(|(it, count)| is_likely(it, count)).map(|it| it.0).collect()
}

/// Merges the rules that make the same change to different names, such as `/plan` to `$plan` and `/ship` to `$ship`.
/// Rules are merged only if they apply to the same kinds of text.
fn merge_groups(chosen: Vec<Chosen<'_>>) -> Vec<Chosen<'_>> {
    let mut all = Vec::<(Chosen<'_>, Vec<String>)>::new();
    for it in chosen {
        let name = it.member.as_ref().map(|member| member.name.clone());
        let is_sibling = |other: &Chosen<'_>| {
            let members = it.member.as_ref().zip(other.member.as_ref());
            members.is_some_and(|(a, b)| a.group == b.group) && it.rule.sites == other.rule.sites
        };
        match all.iter_mut().find(|(other, _)| is_sibling(other)) {
            Some((sibling, names)) => {
                names.extend(name);
                sibling.made += it.made;
                sibling.kept.extend(it.kept);
                let known = sibling.rule.keep.clone();
                sibling.rule.keep.extend(it.rule.keep.into_iter().filter(|it| !known.contains(it)));
            }
            None => all.push((it, Vec::from_iter(name))),
        }
    }
    for (Chosen { rule, member, .. }, names) in &mut all {
        let names = names.iter().map(String::as_str);
        if let Some(narrowed) = member.as_ref().and_then(|it| it.group.rule(names)) {
            rule.from = narrowed.from;
        }
    }
    all.into_iter().map(|it| it.0).collect()
}
