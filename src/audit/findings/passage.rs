//! Groups neighbouring findings under one heading into passages, which a person reads and answers as one.

use std::hash::Hash;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::finding::Finding;
use super::position::{LineStart, Section};
use crate::model::{Flag, Id, Kind, PassageId, Status};

/// Two findings are neighbours across at most this many other sentences, or lines for lints.
const LARGEST_GAP: usize = 4;

/// About how many characters a passage may take on a screen.
const LARGEST_PASSAGE: usize = 3000;
/// Each line break, and each sentence between two findings, counts as this many characters.
const LINE_WIDTH: usize = 80;

/// Findings of one file that have one status and one reason, in the order in which they are read.
#[derive(Debug, Clone)]
pub struct Passage<'a> {
    /// Never empty.
    pub findings: Vec<&'a Finding>,
}

/// How urgently a finding needs attention. The most urgent variant comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// A modified upstream makes every other finding suspect.
    UpstreamModified,
    Conflict,
    Reversal,
    Number,
    Lint,
    Loss,
    Change,
    Addition,
    Stale,
}

impl Finding {
    pub(crate) fn urgency(&self) -> Urgency {
        let has = |flag| self.flags.contains(&flag);
        match self.kind {
            Kind::UpstreamModified => Urgency::UpstreamModified,
            _ if self.is_in_conflict() => Urgency::Conflict,
            _ if has(Flag::Negation) || has(Flag::Obligation) => Urgency::Reversal,
            _ if has(Flag::Number) => Urgency::Number,
            Kind::Stale => Urgency::Stale,
            Kind::Altered | Kind::Dropped | Kind::FileDropped | Kind::FileChanged => Urgency::Loss,
            Kind::Added | Kind::FileAdded if self.was.is_none() => Urgency::Addition,
            kind if kind.is_difference() || kind == Kind::Rename => Urgency::Change,
            _ => Urgency::Lint,
        }
    }

    /// The indices of the port's sentences that this finding is about. For dropped text, an empty range at the position
    /// where it would be.
    pub(crate) fn port_sentences(&self) -> Range<usize> {
        let at = self.position.at as usize;
        self.port.as_ref().map_or(at..at, |it| it.sentences.clone())
    }
}

impl<'a> Passage<'a> {
    /// Groups the `findings` that are `wanted` into passages, sorted by file and line.
    ///
    /// Neighbours are grouped before their reasons are looked at, so answering one passage changes no other's id.
    pub fn all(findings: &'a [Finding], wanted: impl Fn(&Finding) -> bool + Sync) -> Vec<Self> {
        let of_file = |findings: &'a [Finding]| {
            let mut passages = Vec::new();
            let stretches =
                if findings.iter().any(&wanted) { stretches(findings) } else { Vec::new() };
            for alike in stretches.into_iter().flat_map(|stretch| grouped(stretch, answer)) {
                let runs = alike.split(|finding| !wanted(finding)).filter(|run| !run.is_empty());
                passages.extend(runs.map(|run| Self { findings: run.to_vec() }));
            }
            passages.sort_by_key(|it| (!it.first().kind.is_about_file(), it.line()));
            passages
        };
        findings.par_chunk_by(|a, b| a.file == b.file).flat_map_iter(of_file).collect()
    }

    /// Finds the passages with these `ids`. A filter may have shown the user only a part of a passage, under the id of
    /// that part, so every run of findings within each passage is tried.
    pub fn named(findings: &'a [Finding], ids: &HashSet<PassageId>) -> HashMap<PassageId, Self> {
        let mut named = HashMap::default();
        let all = if ids.is_empty() { Vec::new() } else { Self::all(findings, |_| true) };
        for Self { findings } in all.iter().filter(|it| it.first().kind != Kind::Stale) {
            for start in 0..findings.len() {
                let mut id = PassageId::default();
                for end in start..findings.len() {
                    id = id.and(findings[end].id);
                    if ids.contains(&id) {
                        named.insert(id, Self { findings: findings[start..=end].to_vec() });
                    }
                }
            }
        }
        named
    }

    pub fn id(&self) -> PassageId {
        self.findings.iter().fold(PassageId::default(), |id, finding| id.and(finding.id))
    }

    /// The id to type on the command line: that of the passage, or of its finding if it has only one.
    pub fn name(&self) -> String {
        match self.findings[..] {
            [only] => only.id.to_string(),
            _ => self.id().to_string(),
        }
    }

    pub fn first(&self) -> &'a Finding {
        self.findings[0]
    }

    pub fn worst(&self) -> &'a Finding {
        self.findings.iter().copied().min_by_key(|it| it.urgency()).unwrap_or(self.first())
    }

    /// The port's line at which it starts, or would.
    pub fn line(&self) -> usize {
        let own = self.findings.iter().filter(|it| it.port.is_some()).map(|it| it.line);
        own.min().unwrap_or(self.first().line)
    }

    /// Each of its findings as a passage of its own.
    pub fn split(&self) -> Vec<Self> {
        self.findings.iter().map(|&finding| Self { findings: vec![finding] }).collect()
    }
}

/// Sorts `passages`: the unexplained ones first, and then by urgency.
pub fn worst_first(passages: &mut [Passage<'_>]) {
    passages.sort_by_cached_key(|it| (!it.first().is_open(), it.worst().urgency()));
}

/// The status and the reason of `finding`. Findings share a passage only if both are equal.
fn answer(finding: &Finding) -> (Status, Option<&str>) {
    let has_reason = matches!(finding.status, Status::Explained | Status::Waived);
    (finding.status, if has_reason { finding.reason.as_deref() } else { None })
}

/// Groups `findings` by `key`, keeping their order within each group.
fn grouped<'a, K: Hash + Eq>(
    findings: impl IntoIterator<Item = &'a Finding>,
    key: impl Fn(&'a Finding) -> K,
) -> Vec<Vec<&'a Finding>> {
    let mut groups = Vec::<Vec<_>>::new();
    let mut positions = HashMap::default();
    for finding in findings {
        let own = key(finding);
        // Most findings belong to the newest group, so try that before the map.
        let last =
            groups.last().filter(|last| key(last[0]) == own).and(groups.len().checked_sub(1));
        let nth = last.unwrap_or_else(|| *positions.entry(own).or_insert(groups.len()));
        groups.extend((nth == groups.len()).then(Vec::new));
        groups[nth].push(finding);
    }
    groups
}

/// What findings must have in common to share a passage.
#[derive(PartialEq, Eq, Hash)]
enum Topic {
    Text(Section),
    File,
    Other(Kind),
    /// Each `[[rename]]` has its own reason, so each is a passage by itself.
    Rule(Id),
}

fn topic(finding: &Finding) -> Topic {
    match finding.kind {
        kind if kind.has_place() => Topic::Text(finding.position.section),
        kind if kind.is_difference() => Topic::File,
        Kind::Rename => Topic::Rule(finding.id),
        kind => Topic::Other(kind),
    }
}

/// Splits the findings of one file into runs of neighbours that fit on a screen, whatever their reasons.
fn stretches(findings: &[Finding]) -> Vec<Vec<&Finding>> {
    let mut stretches = Vec::new();
    for mut all in grouped(findings, topic) {
        let distance: fn(&Finding, &Finding) -> usize = match topic(all[0]) {
            Topic::Text(_) => {
                all.sort_by_key(|it| (it.position.at, it.port.is_some()));
                |a, b| b.port_sentences().start.saturating_sub(a.port_sentences().end)
            }
            Topic::Other(Kind::Stale) => |_, _| 0,
            _ => |a, b| b.line.abs_diff(a.line),
        };
        for mut near in all.chunk_by(|a, b| {
            distance(a, b) <= LARGEST_GAP || is_in_block_of(b, a) || shares_rewritten_block(b, a)
        }) {
            while !near.is_empty() {
                stretches.extend(
                    near.split_off(..first_passage_length(near, distance)).map(<[_]>::to_vec),
                );
            }
        }
    }
    stretches
}

/// Whether `label` is the language of the code block that `finding` is in.
fn is_in_block_of(finding: &Finding, label: &Finding) -> bool {
    label.is_label()
        && finding.port.is_some()
        && label.port.is_some()
        && finding.position.block == label.position.block
}

/// Whether two findings belong to the same rewritten block, on upstream's side or on the port's.
fn shares_rewritten_block(finding: &Finding, other: &Finding) -> bool {
    finding.position.counterpart.is_some()
        && finding.position.counterpart == other.position.counterpart
}

/// How many findings at the start of `near` fit into one passage. The cut is between paragraphs, if possible.
fn first_passage_length(near: &[&Finding], distance: fn(&Finding, &Finding) -> usize) -> usize {
    let sides = |nth: usize| [&near[nth].upstream, &near[nth].port].into_iter().flatten();
    let may_cut =
        |nth: usize| !near[nth - 1].is_label() && !shares_rewritten_block(near[nth], near[nth - 1]);
    let starts_block =
        |&nth: &usize| sides(nth).all(|it| it.line_start != LineStart::Inline) && may_cut(nth);
    let mut size = 0;
    let over = (0..near.len()).position(|nth| {
        let own = sides(nth)
            .map(|it| it.text.len() + LINE_WIDTH * usize::from(it.line_start != LineStart::Inline));
        size += own.sum::<usize>() + LINE_WIDTH * distance(near[nth.saturating_sub(1)], near[nth]);
        nth > 0 && size > LARGEST_PASSAGE && may_cut(nth)
    });
    over.map_or(near.len(), |over| (over.div_ceil(2)..=over).rfind(starts_block).unwrap_or(over))
}
