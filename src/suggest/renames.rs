//! Renames, learned from what the reworded pairs swap again and again.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::suggestion::{Rule, Suggestion};
use crate::align::{Alignment, Renames, sequence};
use crate::audit::{Audit, Finding, Snapshot};
use crate::formats::config::{Rename, Term};
use crate::formats::decisions::Reason;
use crate::model::Kind;
use crate::text::operative::Operative;
use crate::text::{sentences_of, words};

/// A swap of more tokens than this is a rewording.
const LONGEST_SWAP: usize = 3;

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

/// Words that name nothing, so that putting them in a name's place is dropping the name.
const FUNCTION_WORDS: [&str; 16] = [
    "a", "an", "the", "this", "that", "it", "its", "your", "our", "of", "in", "on", "to", "for",
    "and", "or",
];

/// One place where a pair has `to` for `from`.
#[derive(Clone, Copy)]
struct Sighting<'a> {
    file: &'a str,
    /// The characters on either side of the swap, where both texts have the same.
    around: [Option<char>; 2],
    starts_sentence: bool,
}

type Swaps<'a> = BTreeMap<(&'a str, &'a str), Vec<Sighting<'a>>>;

/// The sentences of an upstream file that the port has too, one on each line.
pub fn ported_text(alignment: &Alignment<'_>) -> String {
    let upstream = sentences_of(alignment.port.as_ref().and(alignment.upstream.as_ref()));
    let mut text = String::with_capacity(upstream.all_text().len() + upstream.len());
    upstream.sentences().for_each(|sentence| text.extend([sentence.text(), "\n"]));
    text
}

/// The renames that the pairs of `audit` bear out, each with what it clears. `ported` has the
/// [text](ported_text) of each pair of files.
pub fn renames(
    snapshot: &Snapshot,
    audit: &Audit,
    ported: &[String],
    reason: Option<&Reason>,
) -> Vec<Suggestion> {
    let is_pair =
        |finding: &&Finding| finding.kind.family() == Kind::Reworded && !finding.is_label();
    let pairs: Vec<_> = audit.findings.iter().filter(is_pair).collect();
    let mut swaps = Swaps::new();
    let seen: Vec<_> = pairs.par_iter().flat_map_iter(|finding| swaps_in(finding)).collect();
    seen.into_iter().for_each(|(swap, sighting)| swaps.entry(swap).or_default().push(sighting));
    let mut candidates = patterns(&mut swaps);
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
    let believed = consistent(candidates, ported);

    // One word, one new name: a sync could not choose between two.
    let (mut rules, mut taken) = (snapshot.config.rename.clone(), BTreeSet::new());
    for candidate in
        believed.into_iter().filter(|candidate| taken.insert(candidate.from.to_string()))
    {
        let known = Renames::for_paths(&rules, &[""]);
        if known.explain(&candidate.from.to_string(), &candidate.to).is_some() {
            continue;
        }
        let observed = || {
            format!(
                "backlog: the port has `{}` for `{}` in {} places.",
                candidate.to, candidate.from, candidate.pairs
            )
        };
        let reason = reason.map_or_else(observed, |reason| reason.text.to_string());
        rules.push(Rename {
            sites: Vec::new(),
            from: candidate.from.clone(),
            to: candidate.to.clone(),
            reason,
            files: Vec::new(),
        });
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
    let suggestions = new.filter_map(|(rule, cleared)| {
        let example = cleared.iter().min_by_key(|finding| finding.texts()[0].len().abs_diff(60))?;
        let (place, example) =
            ((example.file.clone(), example.line), example.texts().map(str::to_owned));
        Some(Suggestion { rule: Rule::Rename(rule), clears: cleared.len(), place, example })
    });
    suggestions.collect()
}

/// Words with what binds them into a name, such as `claude-opus-4`, `.cursor` or `kit:deploy`,
/// and single signs.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let (mut tokens, mut at) = (Vec::<Range<usize>>::new(), 0);
    let mut in_name = false;
    for piece in words::pieces(text) {
        let range = at..at + piece.len();
        at = range.end;
        let word_follows = text[at..].starts_with(|c| words::joins(c) || c == '_');
        let binds = piece.starts_with(words::joins)
            || piece == "_"
            || word_follows && matches!(piece, "-" | "." | ":" | "@");
        match tokens.last_mut() {
            Some(last) if binds && in_name => last.end = range.end,
            _ if piece == " " => {}
            _ => tokens.push(range),
        }
        in_name = binds;
    }
    tokens
}

fn swaps_in(finding: &Finding) -> Vec<((&str, &str), Sighting<'_>)> {
    let mut swaps = Vec::new();
    let [upstream, port] = finding.texts();
    let (a, b) = (tokens(upstream), tokens(port));
    let common = sequence::common(
        a.iter().map(|at| &upstream[at.clone()]),
        b.iter().map(|at| &port[at.clone()]),
    );
    for (x, y) in sequence::between(&common, (a.len(), b.len())) {
        if [&x, &y].iter().all(|side| (1..=LONGEST_SWAP).contains(&side.len())) {
            let (from, to) =
                (a[x.start].start..a[x.end - 1].end, b[y.start].start..b[y.end - 1].end);
            let shared = |a: Option<char>, b: Option<char>| if a == b { a } else { None };
            let around = [
                shared(
                    upstream[..from.start].chars().next_back(),
                    port[..to.start].chars().next_back(),
                ),
                shared(upstream[from.end..].chars().next(), port[to.end..].chars().next()),
            ];
            let sighting = Sighting { file: &finding.file, around, starts_sentence: x.start == 0 };
            swaps.push(((&upstream[from], &port[to]), sighting));
        }
    }
    swaps
}

struct Proposal {
    from: Term,
    to: String,
    pairs: usize,
    percent: usize,
}

/// The candidates that are swapped in enough of the places where upstream has their word.
fn consistent(candidates: Vec<Proposal>, ported: &[String]) -> Vec<Proposal> {
    /// All candidates search so many files while those are in the cache.
    const BATCH: usize = 32;
    let uses = Vec::from_iter(candidates.iter().map(|_| AtomicUsize::new(0)));
    let stands = |it: &Proposal, uses: &AtomicUsize| {
        uses.load(Ordering::Relaxed) <= it.pairs * 100 / it.percent
    };
    ported.par_chunks(BATCH).map(<[_]>::concat).for_each(|text| {
        for (candidate, uses) in candidates.iter().zip(&uses).filter(|(it, uses)| stands(it, uses))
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
            && !text
                .split(' ')
                .all(|word| FUNCTION_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)))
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
