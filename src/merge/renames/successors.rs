//! Detects when upstream replaces a term that the port renames, as when a model gets a new name.
//!
//! The new term is the *successor*. It causes one conflict, however often it occurs. Until the user answers, a
//! temporary rule renames the successor to the word that the port already uses.

use std::collections::BTreeMap;

use super::usage::RenameUsage;
use crate::align::{Alignment, FilePair, Renames};
use crate::audit::{Location, Snapshot};
use crate::formats::config::{Config, Rename, Term, TermFilter};
use crate::formats::conflicts::{Base, Conflict};
use crate::formats::decisions::Reason;
use crate::formats::paths::CONFIG;
use crate::merge::cause::Cause;
use crate::merge::change::{Change, ChangeKind, MergeDecision};
use crate::model::{File, Ids, Result, Tree, path};
use crate::suggest::swaps_in;
use crate::text::operative::Operative;

/// A term that upstream now uses instead of the `from` term of a rename rule.
pub struct Successor {
    /// The index of the rule.
    pub rule: usize,
    pub term: String,
    /// The first occurrence of the term in the new upstream.
    first: Location,
    /// In how many places the term has replaced the old one.
    places: usize,
}

/// Finds the terms that the `new` upstream uses in place of terms that the port renames. `old_to_new` returns the files
/// of the `old` upstream, paired with their new versions.
///
/// Also adds a rule to `usage.superseded` if upstream has replaced the rule's term even once.
pub fn successors(
    [old, new]: [&Snapshot; 2],
    old_to_new: impl FnOnce() -> Vec<FilePair>,
    usage: &mut RenameUsage,
) -> Result<Vec<Successor>> {
    let rules = &old.config.rename;
    let is_candidate =
        |&index: &usize| matches!(rules[index].from, Term::Literal(_)) && usage.has_made(index);
    let candidates = Vec::from_iter((0..rules.len()).filter(is_candidate));
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    let term_filter = TermFilter::new(candidates.iter().map(|&index| &rules[index].from));
    let seen = old.loader.pass(&old_to_new(), |_, pair| {
        let files = pair.upstream.as_ref().zip(pair.port.as_ref());
        let Some((before, after)) = files.filter(|(it, _)| path::is_markdown(&it.path)) else {
            return Ok(Vec::new());
        };
        if before.fingerprint()?.has_content_of(after.fingerprint()?) {
            return Ok(Vec::new());
        }
        let before = old.loader.load(before)?;
        if !term_filter.may_hold_any(before.document()) {
            return Ok(Vec::new());
        }
        let after = old.loader.load_reusing(after, Some(&before))?;
        Ok(replaced_in(&Alignment::of(pair, [&before, &after], &[]), rules, &candidates))
    })?;

    let mut by_term = BTreeMap::<_, Successor>::new();
    for it in seen.into_iter().flatten() {
        usage.superseded.insert(it.rule);
        by_term.entry(it.term.clone()).and_modify(|known| known.places += 1).or_insert(it);
    }
    let all_rules = Renames::of_all(rules);
    let mut found = Vec::new();
    for it in by_term.into_values().filter(|it| all_rules.edits(&it.term).is_empty()) {
        // If the old term is gone from upstream, it was replaced. Otherwise the swap may be just a rewording, so ask
        // for more evidence: upstream made the swap more than once, and never used the new term before.
        let is_gone = !has(&new.upstream, &rules[it.rule].from)?;
        if is_gone || it.places > 1 && !has(&old.upstream, &Term::Literal(it.term.clone()))? {
            found.push(it);
        }
    }
    Ok(found)
}

/// Finds each spot where upstream replaced the term of a rename rule, or a part of that term, with a different word.
/// Only the `rules` whose indices are in `candidates` are considered.
fn replaced_in(
    old_to_new: &Alignment<'_>,
    rules: &[Rename],
    candidates: &[usize],
) -> Vec<Successor> {
    let Some(new) = &old_to_new.port else { return Vec::new() };
    let (old, _) = old_to_new.documents();
    let mut found = Vec::new();
    for pair in old_to_new.pairs.iter().filter(|it| it.similarity.is_some()) {
        let before = old.joined(pair.upstream.range());
        let after = new.document().joined(pair.port.range());
        let places = candidates
            .iter()
            .flat_map(|&rule| rules[rule].from.find(&before).map(move |it| (rule, it)));
        for (rule, place) in places {
            for ((from, to), sighting) in swaps_in(&before, &after) {
                let swapped = sighting.before.len()..sighting.before.len() + from.len();
                let is_inside = place.start <= swapped.start && swapped.end <= place.end;
                if !is_inside || from.is_empty() || to.contains(' ') {
                    continue;
                }
                let term =
                    [&before[place.start..swapped.start], to, &before[swapped.end..place.end]]
                        .concat();
                let is_name = term != rules[rule].to
                    && term.contains(char::is_alphabetic)
                    && Operative::of(&term)
                        .has_same_negations_and_obligations(&Operative::of(&rules[rule].to));
                let first = Location::of_sentence(new, new.document().sentence(pair.port.start()));
                found.extend(is_name.then_some(Successor { rule, term, first, places: 1 }));
            }
        }
    }
    found
}

/// Whether a Markdown file of `tree` has `term` in its source.
fn has(tree: &Tree, term: &Term) -> Result<bool> {
    let has_term =
        |file: &File| Ok(file.markdown()?.is_some_and(|it| term.find(&it.source).next().is_some()));
    tree.iter().map(has_term).find(|it| !matches!(it, Ok(false))).unwrap_or(Ok(false))
}

impl Successor {
    /// Returns a conflict that asks the user what the port calls this new term. Also returns a temporary rename rule,
    /// which applies until the user answers.
    ///
    /// The conflict inherits the reason of the old term's rule. If that rule is itself temporary, because an earlier
    /// sync's question is still unanswered, the reason comes from that earlier conflict in `stored`.
    pub fn question(&self, config: &Config, stored: &[Conflict]) -> (Change, Rename) {
        let old_rule = &config.rename[self.rule];
        let line = config.lines_of("rename").get(self.rule).copied().unwrap_or(1);
        let old_term = old_rule.from.to_string();
        let with_text = |text: &str| Some(Location::new(&self.first.path, self.first.line, text));
        let own = Some(Location::new(&CONFIG.into(), line, old_rule.to.as_str()));
        let reason = match stored.iter().find(|it| Some(it.id) == old_rule.conflict()) {
            Some(Conflict { base: Base::Term { reason, .. }, .. }) => reason.as_deref(),
            _ => Some(old_rule.reason.as_str()),
        };
        let reason = reason.map(|it| Reason::new(it, None)).filter(|it| !it.is_in_conflict());
        let decision = MergeDecision::conflict(Cause::Successor, reason.clone());
        let places = [with_text(&old_term), with_text(&self.term), own];
        let change = Change {
            id: Ids::with_capacity(1).next(&[CONFIG, &old_term, &self.term]),
            upstream: self.first.path.clone(),
            base: Some(Base::Term {
                old: old_term,
                new: self.term.clone(),
                reason: reason.map(|it| it.text.to_string()),
            }),
            ..Change::new(ChangeKind::Changed, CONFIG, places, decision)
        };
        let mut rule = old_rule.for_term(&self.term);
        rule.reason = Reason::of_conflicts(&[change.id]).text.to_string();
        (change, rule)
    }
}
