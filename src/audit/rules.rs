//! What each rule of the config did in this run.

use rayon::prelude::*;
use serde::Serialize;

use super::{Finding, Kind, Place};
use crate::align::FilePair;
use crate::config::{CONFIG, Exclude, Rename, line_of};
use crate::decisions::{Reason, Scope};
use crate::{File, Snapshot};

/// A pair whose every difference is an instance of a rename.
#[derive(Debug, Clone)]
pub struct Renamed {
    /// Upstream's side.
    pub upstream: Place,
    /// The port's side.
    pub port: Place,
    /// The indices of the rules that explain it.
    pub rules: Vec<usize>,
}

/// A `[[rename]]`, and how many sentences it explains.
#[derive(Debug, Clone, Serialize)]
pub struct RenameUse {
    /// The rule.
    #[serde(flatten)]
    pub rule: Rename,
    /// The sentences that are `renamed` with its help.
    pub explains: usize,
    /// Whether its `from` is in no upstream file that it applies to.
    #[serde(skip)]
    pub is_dead: bool,
}

/// An `[[exclude]]`, and what it keeps out.
#[derive(Debug, Clone, Serialize)]
pub struct ExcludeUse {
    /// The rule.
    #[serde(flatten)]
    pub rule: Exclude,
    /// The files of either side.
    pub paths: Vec<String>,
    /// The upstream sentences.
    pub sentences: usize,
}

impl ExcludeUse {
    /// Its globs, as one text.
    pub fn globs(&self) -> String {
        self.rule.files.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
    }
}

/// A waiver, and how many findings it lets pass.
#[derive(Debug, Clone, Serialize)]
pub struct WaiverUse {
    /// Its path or glob.
    pub file: String,
    /// Its kind, or `*`.
    pub kind: String,
    /// Its upstream text, or `*`.
    pub upstream: String,
    /// Its port text, or `*`.
    pub port: String,
    /// Why.
    #[serde(flatten)]
    pub reason: Reason,
    /// The findings that it covers.
    pub waives: usize,
}

pub fn renames(snapshot: &Snapshot, renamed: &[Renamed], files: &[FilePair<'_>]) -> Vec<RenameUse> {
    let mut counts = vec![0; snapshot.config.rename.len()];
    renamed.iter().flat_map(|pair| &pair.rules).for_each(|&rule| counts[rule] += 1);
    let is_found = |rule: &Rename| {
        files.par_iter().any(|file| {
            let applies =
                |upstream: &&File| rule.applies_to(file.path()) || rule.applies_to(&upstream.path);
            file.upstream
                .filter(applies)
                .is_some_and(|upstream| rule.from.is_in(upstream.document()))
        })
    };
    let rules = snapshot.config.rename.iter().zip(counts);
    rules
        .map(|(rule, explains)| RenameUse {
            rule: rule.clone(),
            explains,
            is_dead: explains == 0 && !is_found(rule),
        })
        .collect()
}

pub fn stale_renames(uses: &[RenameUse], snapshot: &Snapshot) -> Vec<Finding> {
    let stale = |RenameUse { rule, .. }: &RenameUse| {
        let line =
            line_of(snapshot.config_text.as_deref().unwrap_or_default(), &rule.from.to_string());
        let place = Place::new(&CONFIG.into(), line, rule.to_string());
        Finding::in_port(Kind::Stale, place, "what this rename replaces is nowhere upstream")
    };
    uses.iter().filter(|used| used.is_dead).map(stale).collect()
}

pub fn exclusions(snapshot: &Snapshot) -> Vec<ExcludeUse> {
    let rules = snapshot.config.exclude.iter();
    let mut uses: Vec<_> = rules
        .map(|rule| ExcludeUse { rule: rule.clone(), paths: Vec::new(), sentences: 0 })
        .collect();
    let upstream = snapshot.excluded.iter().map(|file| (&*file.path, file.document().len()));
    for (path, sentences) in upstream.chain(snapshot.excluded_port.iter().map(|path| (&**path, 0)))
    {
        if let Some(used) = uses.iter_mut().find(|used| used.rule.covers(path)) {
            used.paths.push(path.to_owned());
            used.sentences += sentences;
        }
    }
    uses
}

pub fn waivers(snapshot: &Snapshot, findings: &[Finding]) -> Vec<WaiverUse> {
    let rows = snapshot.decisions.rows();
    let mut covered = vec![0; rows.len()];
    findings
        .iter()
        .filter(|f| !f.is_open())
        .filter_map(|f| f.row)
        .for_each(|row| covered[row] += 1);
    let waivers = rows.iter().zip(covered).filter(|(row, _)| matches!(row.scope, Scope::Waiver(_)));
    waivers
        .map(|(row, waives)| {
            let [kind, upstream, port] = row.cells().map(str::to_owned);
            WaiverUse {
                file: row.file.clone(),
                kind,
                upstream,
                port,
                reason: row.reason.clone(),
                waives,
            }
        })
        .collect()
}
