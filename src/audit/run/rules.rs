//! What each rule of the config did in this run.

use std::cell::LazyCell;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashSet;
use rayon::prelude::*;
use serde::Serialize;

use crate::align::FilePair;
use crate::audit::compare::Renamed;
use crate::audit::findings::finding::{Finding, Location};
use crate::audit::snapshot::Snapshot;
use crate::formats::config::{Config, Exclude, Maps, Rename, TermFilter};
use crate::formats::decisions::{Reason, Row, is_backlog};
use crate::formats::paths::CONFIG;
use crate::model::path::Glob;
use crate::model::{Digest, File, Kind, Result, Status, Tree, counted, path};
use crate::text::Document;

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
    /// The files that it excludes, upstream and in the port.
    pub paths: Vec<String>,
    /// How many upstream sentences it excludes.
    pub sentences: usize,
}

impl ExcludeUse {
    /// Its globs, as one text.
    pub fn globs(&self) -> String {
        Glob::list(&self.rule.files)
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
    /// Its reason and refs.
    #[serde(flatten)]
    pub reason: Reason,
    /// How many findings it lets pass.
    pub waives: usize,
    /// Its index among the rows.
    #[serde(skip)]
    pub row: usize,
    /// What it covers, in words.
    #[serde(skip)]
    pub words: String,
}

/// Tracks which renames are live, meaning that their `from` occurs upstream. All threads update it as they go.
pub struct LiveRenames<'a> {
    rules: &'a [Rename],
    maps: &'a Maps,
    term_filter: TermFilter,
    is_live: Vec<AtomicBool>,
}

impl<'a> LiveRenames<'a> {
    pub fn new(Config { rename: rules, map: maps, .. }: &'a Config) -> Self {
        Self {
            rules,
            maps,
            term_filter: TermFilter::new(rules.iter().flat_map(Rename::terms)),
            is_live: rules.iter().map(|_| AtomicBool::new(false)).collect(),
        }
    }

    /// Notes the renames whose `from` is in `upstream`, the document of `pair`.
    pub fn note(&self, pair: &FilePair, upstream: &Document) {
        for (index, rule) in self.rules.iter().enumerate().filter(|(_, it)| it.is_for_paths()) {
            if !self.is_noted(index) && self.renames_path(rule, pair) {
                self.is_live[index].store(true, Ordering::Relaxed);
            }
        }
        if self.rules.is_empty() || !self.term_filter.may_hold_any(upstream) {
            return;
        }
        for (index, rule) in pair.renames(self.rules).rules() {
            if !self.is_noted(index) && rule.is_in(upstream) {
                self.is_live[index].store(true, Ordering::Relaxed);
            }
        }
    }

    fn renames_path(&self, rule: &Rename, pair: &FilePair) -> bool {
        pair.upstream_path().is_some_and(|path| {
            self.maps.renamed_destination(path, std::slice::from_ref(rule))
                != self.maps.destination(path)
        })
    }

    fn is_noted(&self, index: usize) -> bool {
        self.is_live[index].load(Ordering::Relaxed)
    }

    /// Finishes the search for live renames in an audit that reused results, and so did not read all `pairs`.
    ///
    /// It reads upstream files until every rule is found. A rule that was dead in the `earlier` audit is not searched
    /// for, since it cannot be in a file that has not changed.
    pub fn search<'r>(
        &self,
        snapshot: &Snapshot,
        pairs: &[FilePair],
        renamed: impl Iterator<Item = &'r Renamed>,
        earlier: &[RenameUse],
    ) -> Result<()> {
        let in_use: HashSet<_> = renamed.flat_map(|pair| &pair.rules).collect();
        let was_dead = |index: usize| earlier.get(index).is_some_and(|it| it.is_dead);
        let open = Vec::from_iter(
            (0..self.rules.len()).filter(|it| !in_use.contains(it) && !was_dead(*it)),
        );
        pairs.par_iter().try_for_each(|pair| {
            if let Some(file) = &pair.upstream
                && !open.iter().all(|&index| self.is_noted(index))
            {
                self.note(pair, snapshot.loader.load(file)?.document());
            }
            Ok(())
        })
    }

    /// How many sentences each rename explains, and whether it is dead. Before a rename counts as dead, the files of
    /// `upstream` that are not Markdown are searched too, since a script may have its term.
    pub fn uses(self, renamed: &[Renamed], upstream: &Tree) -> Vec<RenameUse> {
        let is_in_script = |rule: &Rename| {
            let scripts =
                upstream.iter().filter(|it| rule.is_for_text() && !path::is_markdown(&it.path));
            let mut texts = scripts.filter_map(|it| it.text().ok().flatten());
            texts.any(|text| rule.terms().any(|term| term.find(&text).next().is_some()))
        };
        let mut counts = vec![0; self.rules.len()];
        renamed.iter().flat_map(|pair| &pair.rules).for_each(|&rule| counts[rule] += 1);
        let rules = self.rules.iter().zip(counts).zip(self.is_live);
        rules
            .map(|((rule, explains), is_live)| RenameUse {
                rule: rule.clone(),
                explains,
                is_dead: explains == 0 && !is_live.into_inner() && !is_in_script(rule),
            })
            .collect()
    }
}

/// An upstream file that an `[[exclude]]` keeps out.
pub struct Excluded<'a> {
    pub file: &'a File,
    pub digest: Digest,
    pub sentences: usize,
}

impl<'a> Excluded<'a> {
    pub fn of(file: &'a File, snapshot: &Snapshot) -> Result<Self> {
        // A file may be excluded precisely because it cannot be parsed, so that is no error here.
        let sentences = snapshot.loader.load(file).map_or(0, |file| file.document().len());
        Ok(Self { file, digest: file.fingerprint()?.digest, sentences })
    }
}

/// A finding for each rename that matches nothing upstream, is in conflict, or has `backlog` as its reason.
pub fn rename_findings(uses: &[RenameUse], config: &Config) -> Vec<Finding> {
    let lines = LazyCell::new(|| config.lines_of("rename"));
    let finding = |(index, RenameUse { rule, explains, is_dead }): (usize, &RenameUse)| {
        let location = || {
            Location::new(
                &CONFIG.into(),
                lines.as_slice().get(index).map_or(1, |&line| line),
                rule.to_string(),
            )
        };
        if *is_dead {
            return Some(Finding::in_port(
                Kind::Stale,
                location(),
                "what this rename replaces is nowhere upstream",
            ));
        }
        if let Some(conflict) = rule.conflict() {
            let finding =
                Finding::in_port(Kind::Rename, location(), "a sync has asked about this rename");
            return Some(Finding { conflicts: [conflict].into(), ..finding });
        }
        is_backlog(&rule.reason).then(|| {
            let note = format!("this rename passes {}", counted(*explains, "sentence"));
            let status = Status::Backlog;
            let reason = Some(rule.reason.as_str().into());
            Finding { status, reason, ..Finding::in_port(Kind::Rename, location(), note) }
        })
    };
    uses.iter().enumerate().filter_map(finding).collect()
}

pub fn exclusions(snapshot: &Snapshot, excluded: &[Excluded<'_>]) -> Vec<ExcludeUse> {
    let rules = snapshot.config.exclude.iter();
    let mut uses: Vec<_> = rules
        .map(|rule| ExcludeUse { rule: rule.clone(), paths: Vec::new(), sentences: 0 })
        .collect();
    let upstream = excluded.iter().map(|excluded| (&*excluded.file.path, excluded.sentences));
    for (path, sentences) in
        upstream.chain(snapshot.excluded_port.iter().map(|file| (&*file.path, 0)))
    {
        if let Some(used) = uses.iter_mut().find(|used| used.rule.covers(path)) {
            used.paths.push(path.to_owned());
            used.sentences += sentences;
        }
    }
    uses
}

pub fn waivers(rows: &[Row], findings: &[Finding]) -> Vec<WaiverUse> {
    let mut covered = vec![0; rows.len()];
    findings
        .iter()
        .filter(|f| !f.is_open())
        .filter_map(|f| f.row)
        .for_each(|row| covered[row] += 1);
    let waiver = |(index, (row, waives)): (usize, (&Row, usize))| {
        let words = row.waiver_in_words()?;
        let [kind, upstream, port] = row.cells().map(str::to_owned);
        let file = row.file.clone();
        let reason = row.reason.clone();
        Some(WaiverUse { file, kind, upstream, port, reason, waives, row: index, words })
    };
    rows.iter().zip(covered).enumerate().filter_map(waiver).collect()
}
