//! Renames, learned from what the reworded pairs swap again and again.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::evidence::{Ported, Use};
use super::narrowing::narrowed;
use super::suggestion::{Kept, Rule, Suggestion};
use super::swaps::{Sighting, Swaps, is_function_word, swaps_in};
use crate::align::Renames;
use crate::audit::{Audit, Finding, Snapshot};
use crate::formats::config::{Rename, Term};
use crate::formats::decisions::Reason;
use crate::model::Kind;
use crate::text::operative::Operative;

/// Only this many of the commonest swaps are weighed against all of upstream.
const MOST_WEIGHED: usize = 300;

/// What it takes to believe a swap: in how many pairs and files it is seen, and in what percentage
/// of the places where upstream has the word.
struct Threshold {
    pairs: usize,
    files: usize,
    percent: usize,
}

const FOR_A_NAME: Threshold = Threshold { pairs: 2, files: 1, percent: 20 };
const FOR_EVERYDAY_WORDS: Threshold = Threshold { pairs: 8, files: 3, percent: 50 };

/// A prefix becomes a pattern when it is swapped in this many different identifiers.
const LEAST_IDENTIFIERS: usize = 4;

/// The renames that the pairs of `audit` bear out, each with an example. What they clear is
/// for an audit with them to count.
pub fn renames(
    snapshot: &Snapshot,
    audit: &Audit,
    ported: &[Ported],
    reason: Option<&Reason>,
) -> Vec<Suggestion> {
    let is_pair =
        |finding: &&Finding| finding.kind.family() == Kind::Reworded && !finding.is_label();
    let pairs: Vec<_> = audit.findings.iter().filter(is_pair).collect();
    let mut swaps = Swaps::new();
    let seen: Vec<_> = pairs.par_iter().flat_map_iter(|finding| swaps_in(finding)).collect();
    seen.into_iter().for_each(|(swap, sighting)| swaps.entry(swap).or_default().push(sighting));
    let mut candidates = patterns(&mut swaps);
    candidates.extend(sigils(&swaps));
    candidates.extend(swaps.iter().filter_map(|(&swap, sightings)| literal(swap, sightings)));
    candidates.retain(|candidate| {
        snapshot
            .config
            .rename
            .iter()
            .all(|known| known.from.to_string() != candidate.from.to_string())
    });
    candidates.sort_by_key(|candidate| std::cmp::Reverse(candidate.pairs));
    candidates.truncate(MOST_WEIGHED);
    let believed = consistent(candidates, ported).into_par_iter().filter_map(|candidate| {
        let rule = Rename::new(candidate.from, candidate.to);
        let uses = ported.iter().flat_map(|file| file.uses(&rule)).collect();
        let (mut rule, kept) = narrowed(rule, uses)?;
        let (from, to, pairs) = (&rule.from, &rule.to, candidate.pairs);
        let observed = format!("backlog: the port has `{to}` for `{from}` in {pairs} places.");
        rule.reason = reason.map_or(observed, |reason| reason.text.to_string());
        Some((rule, kept))
    });

    // One word, one new name: a sync could not choose between two.
    let mut rules = snapshot.config.rename.clone();
    let mut taken = BTreeSet::new();
    let mut kept_places = Vec::new();
    for (rule, kept) in believed.collect::<Vec<_>>() {
        let from = rule.from.to_string();
        if Renames::for_paths(&rules, &[""]).explain(&from, &rule.to).is_none()
            && taken.insert(from)
        {
            rules.push(rule);
            kept_places.push(Vec::from_iter(kept.iter().map(kept_place)));
        }
    }
    let explain = |finding: &&Finding| {
        let [upstream, port] = finding.texts();
        Renames::for_paths(&rules, &[&finding.file]).explain(upstream, port).unwrap_or_default()
    };
    let used: Vec<_> = pairs.par_iter().map(explain).collect();
    let mut cleared = vec![Vec::new(); rules.len()];
    for (finding, used) in pairs.iter().zip(used) {
        used.into_iter().for_each(|rule| cleared[rule].push(*finding));
    }
    let new = rules.into_iter().zip(cleared).skip(snapshot.config.rename.len());
    let suggestions = new.zip(kept_places).filter_map(|((rule, cleared), kept)| {
        let example = cleared.iter().min_by_key(|finding| finding.texts()[0].len().abs_diff(60))?;
        let (place, example) =
            ((example.file.clone(), example.line), example.texts().map(str::to_owned));
        Some(Suggestion { rule: Rule::Rename(rule), clears: cleared.len(), place, example, kept })
    });
    suggestions.collect()
}

fn kept_place(it: &Use<'_>) -> Kept {
    Kept {
        place: (it.place.0.clone(), it.place.1),
        term: it.term.to_owned(),
        sentence: it.sentence.to_owned(),
    }
}

struct Proposal {
    from: Term,
    to: String,
    pairs: usize,
    percent: usize,
}

/// The candidates that are swapped in enough of the places where upstream has their word.
fn consistent(candidates: Vec<Proposal>, ported: &[Ported]) -> Vec<Proposal> {
    /// All candidates search so many files while those are in the cache.
    const BATCH: usize = 32;
    let uses = Vec::from_iter(candidates.iter().map(|_| AtomicUsize::new(0)));
    let stands = |it: &Proposal, uses: &AtomicUsize| {
        uses.load(Ordering::Relaxed) <= it.pairs * 100 / it.percent
    };
    ported
        .par_chunks(BATCH)
        .map(|files| String::from_iter(files.iter().map(|it| &*it.text)))
        .for_each(|text| {
            for (candidate, uses) in
                candidates.iter().zip(&uses).filter(|(it, uses)| stands(it, uses))
            {
                uses.fetch_add(candidate.from.find(&text).count(), Ordering::Relaxed);
            }
        });
    candidates.into_iter().zip(&uses).filter(|(it, uses)| stands(it, uses)).map(|it| it.0).collect()
}

fn literal((from, to): (&str, &str), sightings: &[Sighting<'_>]) -> Option<Proposal> {
    let names_something = |text: &str| {
        text.contains(char::is_alphanumeric)
            && !text.contains([',', '`'])
            && !text.split(' ').all(is_function_word)
    };
    let is_name = |text: &str| {
        let mid_sentence = sightings.iter().any(|sighting| !sighting.starts_sentence);
        let inner_capital = text.chars().skip(1).any(char::is_uppercase);
        inner_capital
            || mid_sentence && text.starts_with(char::is_uppercase)
            || text.contains(|c: char| c.is_ascii_digit() || "_./:@-".contains(c))
    };
    // A sign that always stands by the swap is part of it: `.cursor/`, `/how`, `redis>`.
    let sign = |side: usize| {
        let first = sightings[0].around[side].filter(|sign| "/>$=".contains(*sign));
        let is_constant = sightings.iter().all(|sighting| sighting.around[side] == first);
        if is_constant { String::from_iter(first) } else { String::new() }
    };
    let [from_text, to_text] = [from, to].map(|text| format!("{}{text}{}", sign(0), sign(1)));
    let threshold = if is_name(&from_text) && !from.eq_ignore_ascii_case(to) {
        FOR_A_NAME
    } else {
        FOR_EVERYDAY_WORDS
    };
    let files: BTreeSet<_> = sightings.iter().map(|sighting| sighting.file).collect();
    let is_sound = Operative::of(from) == Operative::of(to)
        && !changes_version(from, to)
        && from.contains(char::is_alphabetic)
        && names_something(from)
        && names_something(to);
    (is_sound && sightings.len() >= threshold.pairs && files.len() >= threshold.files).then(|| {
        Proposal {
            from: Term::Literal(from_text),
            to: to_text,
            pairs: sightings.len(),
            percent: threshold.percent,
        }
    })
}

/// Whether some word differs only by its digits, as `v1.0` from `v1.6`, or `-O2` from `-O3`.
fn changes_version(from: &str, to: &str) -> bool {
    let letters = |word: &str| word.replace(|c: char| c.is_ascii_digit() || c == '.', "");
    let has_digits = |word: &&str| word.contains(|c: char| c.is_ascii_digit());
    let is_changed = |old: &str| {
        to.split(' ').filter(has_digits).any(|new| old != new && letters(old) == letters(new))
    };
    from.split(' ').filter(has_digits).any(is_changed)
}

/// One pattern for each sign that is swapped before several names, as in `/plan` to `$plan`.
fn sigils(swaps: &Swaps<'_>) -> Vec<Proposal> {
    let is_sign = |text: &str| matches!(text, "/" | "$" | "@" | "#" | "!" | "%" | ":");
    let of_signs = swaps.iter().filter(|((from, to), _)| is_sign(from) && is_sign(to));
    let proposals = of_signs.filter_map(|(&(from, to), sightings)| {
        let names = sightings
            .iter()
            .filter_map(|it| it.next)
            .filter(|it| it.starts_with(char::is_alphabetic));
        let mut names = Vec::from_iter(BTreeSet::from_iter(names));
        // The longer of two that start alike must be tried first.
        names.reverse();
        let names = Vec::from_iter(names.into_iter().map(|name| name.replace('.', r"\.")));
        let pattern =
            format!(r#"(^|[\s(\["]){}({})(?<not>[-/.]\w)?"#, regex::escape(from), names.join("|"));
        let from = Term::Pattern(regex::Regex::new(&pattern).ok().filter(|_| names.len() > 1)?);
        let to = format!("${{1}}{}${{2}}", to.replace('$', "$$"));
        Some(Proposal { from, to, pairs: sightings.len(), percent: FOR_A_NAME.percent })
    });
    proposals.collect()
}

/// Takes out the swaps that only change how identifiers start, as `OldClient` to `NewClient` does,
/// and gives one pattern for each such start.
fn patterns(swaps: &mut Swaps<'_>) -> Vec<Proposal> {
    let mut by_start = BTreeMap::<_, Vec<_>>::new();
    let is_identifier =
        |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    for &(from, to) in swaps.keys().filter(|(from, to)| is_identifier(from) && is_identifier(to)) {
        let shared = from.bytes().rev().zip(to.bytes().rev()).take_while(|(a, b)| a == b).count();
        let starts_part = |&at: &usize| {
            let (before, next) = (from.as_bytes()[at - 1], from.as_bytes()[at]);
            next == b'_' || next.is_ascii_uppercase() && before.is_ascii_lowercase()
        };
        let cut = ((from.len() - shared).max(1)..from.len()).find(starts_part);
        if let Some(rest) = cut.map(|cut| from.len() - cut).filter(|&rest| rest < to.len()) {
            by_start
                .entry((&from[..from.len() - rest], &to[..to.len() - rest]))
                .or_default()
                .push((from, to));
        }
    }
    let common =
        by_start.into_iter().filter(|(_, identifiers)| identifiers.len() >= LEAST_IDENTIFIERS);
    common
        .filter_map(|((from, to), identifiers)| {
            let from =
                Term::Pattern(regex::Regex::new(&format!("{from}([A-Z_][A-Za-z0-9_]*)")).ok()?);
            let pairs = identifiers
                .iter()
                .filter_map(|swap| swaps.remove(swap))
                .map(|sightings| sightings.len())
                .sum();
            Some(Proposal { from, to: format!("{to}${{1}}"), pairs, percent: FOR_A_NAME.percent })
        })
        .collect()
}
