//! Groups neighbouring findings under one heading into passages, which a person reads and answers as one.

use std::hash::Hash;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::finding::Finding;
use super::position::{LineStart, Section};
use crate::model::{Flag, Id, Kind, PassageId, Status};

/// Two findings are neighbours if at most this many sentences lie between them. Two lint results are neighbours if
/// their line numbers differ by at most this much.
const LARGEST_GAP: usize = 4;

/// About how many characters a passage may take on a screen.
const LARGEST_PASSAGE: usize = 3000;
/// When the size of a passage on screen is estimated, each line break and each sentence between two findings counts as
/// this many characters.
const LINE_WIDTH: usize = 80;

/// Findings of one file that have one status and one reason, in the order in which they are read.
#[derive(Debug, Clone)]
pub struct Passage<'a> {
    /// The findings of the passage, in reading order. Never empty.
    pub findings: Vec<&'a Finding>,
}

/// How urgently a finding needs attention. The most urgent variant comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// The pinned copy of upstream was edited, so no other finding can be trusted.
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

    /// Returns the indices of the port's sentences that this finding is about. For dropped text, returns an empty range
    /// at the position where the port would have that text.
    pub(crate) fn port_sentences(&self) -> Range<usize> {
        let at = self.position.at as usize;
        self.port.as_ref().map_or(at..at, |it| it.sentences.clone())
    }
}

impl<'a> Passage<'a> {
    /// Groups `findings` into passages, sorted by file and line. Leaves out the findings that `wanted` rejects.
    ///
    /// A passage's id depends on its findings, and must not change when another passage gets a reason. So findings are
    /// grouped by distance first, and only then by reason.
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

    /// Finds the passages with these `ids`. A filtered listing may show only a part of a passage, and that part has an
    /// id of its own. So every range of consecutive findings within each passage is tried.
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

    /// Returns the id to type on the command line: the passage's id, or the finding's id if there is only one finding.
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

    /// Returns the line of the port at which this passage starts. If all of its text was dropped, returns the line at
    /// which the port would have that text.
    pub fn line(&self) -> usize {
        let own = self.findings.iter().filter(|it| it.port.is_some()).map(|it| it.line);
        own.min().unwrap_or(self.first().line)
    }

    /// Splits this passage into one passage for each finding.
    pub fn split(&self) -> Vec<Self> {
        self.findings.iter().map(|&finding| Self { findings: vec![finding] }).collect()
    }
}

/// Sorts `passages`: the unexplained ones first, and then by urgency.
pub fn worst_first(passages: &mut [Passage<'_>]) {
    passages.sort_by_cached_key(|it| (!it.first().is_open(), it.worst().urgency()));
}

/// Returns the status of `finding`, and its reason if the finding is explained or waived. Two findings can share a
/// passage only if this function returns the same for each.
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

/// Splits the findings of one file into groups, whatever their reasons. The findings of a group are near each other,
/// and few enough to fit on a screen.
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

/// Whether `finding` and `label` are in the same code block of the port, and `label` is a finding about that block's
/// language label, such as `sh`.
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

/// Returns how many findings from the start of `near` fit into one passage, which should fit on a screen. If possible,
/// the passage ends between two paragraphs.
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
