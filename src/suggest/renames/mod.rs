//! Suggests renames from the words that the port replaces again and again.
//!
//! 1. `swaps` finds the replaced words in each reworded sentence.
//! 2. `candidates` turns them into possible rules, and `name_groups` into rules that cover a list of names.
//! 3. `evidence` looks at what the port has wherever upstream has the term that a possible rule replaces.
//! 4. `narrowing` limits each possible rule to where the port follows it, and `selection` picks the best rules.

mod candidates;
mod evidence;
mod meaning;
mod name_groups;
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

/// Returns the upstream text and the port text of a reworded sentence. `None` for any other finding.
/// If the port changed a link only because the linked file moved, the upstream text is given the port's address too.
/// The changed link then does not look like a rename.
fn texts<'a>(finding: &'a Finding, links: &Links) -> Option<(String, &'a str)> {
    if finding.kind.row_kind() != Kind::Reworded || finding.is_label() {
        return None;
    }
    let (upstream, port) = finding.upstream.as_ref().zip(finding.port.as_ref())?;
    Some((spliced(&upstream.text, upstream.links_followed_by(port, links)), &port.text))
}

/// Suggests the renames that the reworded sentences in `audit` support, other than the `known` ones.
/// The rules have an empty reason. To count the findings that they explain, the caller must run an audit with them.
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
    // If two rules match the same bytes, the first wins. So put literals, which are more specific, before patterns.
    chosen.sort_by_key(|it| matches!(it.rule.from, Term::Pattern(_)));

    let suggestion = |it: Chosen<'_>| Suggestion {
        kept: it.kept.iter().map(kept_place).collect(),
        made: it.made,
        ..Suggestion::new(Rule::Rename(it.rule))
    };
    chosen.into_iter().map(suggestion).collect()
}

/// Returns the upstream words that look like names, such as a product's, and that the port has replaced more than once.
/// The replacement need not be the same each time.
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
    // Reverse order puts `kit-cli` before `kit`, so that a search tries the longer name first.
    by_word.into_keys().rev().map(str::to_owned).collect()
}

fn kept_place(it: &Use<'_>) -> Kept {
    Kept {
        place: (it.file.port.clone(), it.line),
        term: it.term.to_owned(),
        sentence: it.sentence.to_owned(),
    }
}
