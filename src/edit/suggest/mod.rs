//! `suggest`: renames, folder maps and repeated findings, learned from the pairs.

mod maps;
mod renames;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

pub(super) use maps::maps;

use super::rows::RowEdits;
use super::toml_text;
use crate::audit::{Finding, Flag, Kind};
use crate::config::{CONFIG, Config, Map, Rename};
use crate::decisions::Reason;
use crate::plan::Plan;
use crate::text::words;
use crate::{Audit, Result, Snapshot};

/// A finding counts as repeated from this many occurrences.
const LEAST_REPEATS: usize = 3;

/// One way to clear findings.
#[derive(Debug)]
pub struct Suggestion {
    /// What to add.
    pub rule: Rule,
    /// How many findings it clears, alone or with other renames.
    pub clears: usize,
    /// Where one of them is: a path and a line.
    pub place: (Arc<str>, usize),
    /// That one's upstream and port texts, or paths.
    pub example: [String; 2],
}

/// What a [`Suggestion`] adds.
#[derive(Debug)]
pub enum Rule {
    /// A `[[rename]]`.
    Rename(Rename),
    /// A `[[map]]`.
    Map(Map),
    /// One row for each occurrence of a finding of this kind.
    Repeated(Kind),
}

/// All suggestions, and the edits that take them.
#[derive(Debug)]
pub struct Suggested {
    /// Those that clear most come first.
    pub suggestions: Vec<Suggestion>,
    /// What `--write` does.
    pub plan: Plan,
    /// How many rows it adds and removes.
    pub rows: (usize, usize),
}

/// Learns from `snapshot`, and leaves it with the suggested config.
///
/// With no `reason`, a rule says what was observed, and a row is backlog.
///
/// # Errors
/// When the trees cannot be audited.
pub fn plan(snapshot: &mut Snapshot, reason: Option<&Reason>) -> Result<Suggested> {
    let files = snapshot.align();
    let before = Audit::of_aligned(snapshot, &files)?;
    let mut suggestions = renames::learn(snapshot, &files, &before, reason);
    for (map, clears) in maps(snapshot, &files) {
        let moved = before.findings.iter().filter(|finding| finding.kind == Kind::FileMoved);
        let mut paths =
            moved.filter_map(|finding| Some((&finding.upstream.as_ref()?.path, &finding.file)));
        if let Some((from, to)) =
            paths.find(|(from, _)| crate::path::below(&map.upstream, from).is_some())
        {
            let (place, example) = ((to.clone(), 1), [from.to_string(), to.to_string()]);
            suggestions.push(Suggestion { rule: Rule::Map(map), clears, place, example });
        }
    }
    let tables = suggestions.iter().filter_map(|suggestion| match &suggestion.rule {
        Rule::Rename(rename) => Some(toml_text::table("rename", rename)),
        Rule::Map(map) => Some(toml_text::table("map", map)),
        Rule::Repeated(_) => None,
    });
    let old_config = snapshot.config_text.clone().unwrap_or_default();
    let config = toml_text::appended(&old_config, &tables.collect::<String>())?;
    snapshot.config = Config::parse(&config)?;
    snapshot.config_text = Some(config.clone());

    let files = snapshot.align();
    let after = Audit::of_aligned(snapshot, &files)?;
    let mut edits = RowEdits::new(snapshot);
    // No text has changed, so where a rename pairs sentences anew, their reasons still hold.
    for finding in edits.carry_over(&before, &after, &HashSet::default(), &HashMap::default()) {
        if finding.was.as_ref().is_some_and(|was| edits.is_removed(was.row)) {
            edits.renew(finding, &files);
        }
    }
    let is_untouched =
        |finding: &&Finding| finding.is_open() && finding.row.is_none() && finding.was.is_none();
    for group in repeated(after.findings.iter().filter(is_untouched)) {
        let reason = reason.cloned().unwrap_or_else(|| Reason::new("backlog: repeated", None));
        group.iter().for_each(|finding| edits.explain(finding, &reason));
        let (first, clears) = (group[0], group.len());
        let (place, example) = ((first.file.clone(), first.line), first.texts().map(str::to_owned));
        suggestions.push(Suggestion { rule: Rule::Repeated(first.kind), clears, place, example });
    }
    suggestions.sort_by_key(|suggestion| std::cmp::Reverse(suggestion.clears));

    let (mut plan, rows) = (Plan::default(), edits.counts());
    plan.update(CONFIG, Some(&old_config), config);
    edits.add_to(&mut plan);
    Ok(Suggested { suggestions, plan, rows })
}

/// Findings with the same texts. One that turns a sentence's meaning is for a person to see, and
/// so is a `}` or an `OK` in code, whose copies have nothing to do with each other.
fn repeated<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<Vec<&'a Finding>> {
    let is_plain = |finding: &&Finding| {
        finding.kind.is_wording()
            && !finding
                .flags
                .iter()
                .any(|flag| matches!(flag, Flag::Negation | Flag::Obligation | Flag::Number))
            && finding
                .texts()
                .iter()
                .any(|text| is_telling(text, finding.flags.contains(&Flag::Code)))
    };
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    findings
        .filter(is_plain)
        .for_each(|finding| groups.entry(finding.texts()).or_default().push(finding));
    groups.into_values().filter(|group| group.len() >= LEAST_REPEATS).collect()
}

fn is_telling(text: &str, is_code: bool) -> bool {
    const LEAST_WORDS_OF_CODE: usize = 4;
    let least = if is_code && !text.starts_with("```") { LEAST_WORDS_OF_CODE } else { 1 };
    words::ranges(text).count() >= least
}
