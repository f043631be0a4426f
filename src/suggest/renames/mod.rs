//! Renames, learned from what the reworded pairs swap again and again.
//!
//! The `swaps` of the pairs give `candidates`. Each is held against the `evidence`, which is every
//! place where upstream has its term. `selection` takes the best, after `narrowing` each to where
//! the port agrees with it. `families` makes one rule of those that differ only by a name.

mod candidates;
mod evidence;
mod families;
mod meaning;
mod narrowing;
mod selection;
mod swaps;

use std::collections::BTreeMap;

use rayon::prelude::*;

pub use self::evidence::Ported;
use self::evidence::Use;
pub use self::meaning::is_sound;
use self::selection::Chosen;
pub use self::swaps::{differing_part, swaps_in};
use super::suggestion::{Kept, Rule, Suggestion};
use crate::align::Links;
use crate::audit::{Audit, Finding};
use crate::formats::config::{Rename, Term};
use crate::model::{Kind, spliced};

/// The texts of a reworded pair, in which the links that follow their targets no longer differ.
fn texts<'a>(finding: &'a Finding, links: &Links) -> Option<(String, &'a str)> {
    if finding.kind.row_kind() != Kind::Reworded || finding.is_label() {
        return None;
    }
    let (upstream, port) = finding.upstream.as_ref().zip(finding.port.as_ref())?;
    Some((spliced(&upstream.text, upstream.links_followed_by(port, links)), &port.text))
}

/// The renames that the pairs of `audit` bear out, besides the `known` ones. They have no reason yet,
/// and what they clear is for an audit with them to say.
pub fn renames(
    audit: &Audit,
    ported: &[Ported],
    known: &[Rename],
    links: &Links,
) -> Vec<Suggestion> {
    let pairs: Vec<_> = audit.findings.par_iter().filter_map(|it| texts(it, links)).collect();
    let swaps = swaps::of(pairs.par_iter().map(|(upstream, port)| (upstream.as_str(), *port)));
    let mut candidates = candidates::of(&swaps);
    let is_known =
        |rule: &Rename| known.iter().any(|it| it.from.to_string() == rule.from.to_string());
    for it in candidates.iter_mut().filter(|it| matches!(it.rule.from, Term::Literal(_))) {
        it.threshold = it.threshold.for_port(ported.len(), pairs.len());
    }
    candidates.retain(|it| it.seen >= it.threshold.places && !is_known(&it.rule));
    let mut chosen = selection::choose(candidates, ported, known, links);
    // Of two rules for the same bytes the first is made, and a literal is the more particular.
    chosen.sort_by_key(|it| matches!(it.rule.from, Term::Pattern(_)));

    let suggestion = |it: Chosen<'_>| Suggestion {
        kept: it.kept.iter().map(kept_place).collect(),
        made: it.made,
        ..Suggestion::new(Rule::Rename(it.rule))
    };
    chosen.into_iter().map(suggestion).collect()
}

/// The names for which the port has had other words more than once, be they always the same or not.
pub fn replaced_names(audit: &Audit) -> Vec<String> {
    let pairs: Vec<_> =
        audit.findings.par_iter().filter_map(|it| texts(it, &audit.links)).collect();
    let swaps = swaps::of(pairs.par_iter().map(|(upstream, port)| (upstream.as_str(), *port)));
    let mut by_word = BTreeMap::<_, Vec<_>>::new();
    for ((from, to), sightings) in swaps {
        let words = from.split(' ').map(swaps::first_token);
        for word in words.filter(|it| it.contains(char::is_alphabetic) && !to.contains(it)) {
            by_word.entry(word).or_default().extend(&sightings);
        }
    }
    by_word.retain(|word, sightings| sightings.len() > 1 && candidates::is_name(word, sightings));
    // Of two that start alike, a search must try the longer first.
    by_word.into_keys().rev().map(str::to_owned).collect()
}

fn kept_place(it: &Use<'_>) -> Kept {
    Kept {
        place: (it.file.port.clone(), it.line),
        term: it.term.to_owned(),
        sentence: it.sentence.to_owned(),
    }
}
