//! Counts what each rename, exclusion and waiver covered in this run, and reports renames that need attention.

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
    /// The `[[rename]]` rule, as the config gives it.
    #[serde(flatten)]
    pub rule: Rename,
    /// The number of sentences whose `renamed` verdict relies on this rule.
    pub explains: usize,
    /// Whether the rule is useless: the term that it replaces occurs in no upstream file that the rule applies to.
    #[serde(skip)]
    pub is_dead: bool,
}

/// An `[[exclude]]` rule, and the files that it keeps out of the comparison.
#[derive(Debug, Clone, Serialize)]
pub struct ExcludeUse {
    /// The `[[exclude]]` rule, as the config gives it.
    #[serde(flatten)]
    pub rule: Exclude,
    /// The files that it excludes, upstream and in the port.
    pub paths: Vec<String>,
    /// How many upstream sentences it excludes.
    pub sentences: usize,
}

impl ExcludeUse {
    /// Returns the rule's file globs, joined into one string for display.
    pub fn globs(&self) -> String {
        Glob::list(&self.rule.files)
    }
}

/// A waiver, and how many findings it lets pass.
#[derive(Debug, Clone, Serialize)]
pub struct WaiverUse {
    /// The path or glob of the files that the waiver covers.
    pub file: String,
    /// The kind of finding that the waiver covers, or `*` for any kind.
    pub kind: String,
    /// The upstream text that a finding must have to be covered, or `*` for any text.
    pub upstream: String,
    /// The port text that a finding must have to be covered, or `*` for any text.
    pub port: String,
    /// The waiver's reason, with the references that support it.
    #[serde(flatten)]
    pub reason: Reason,
    /// How many findings pass because of this waiver.
    pub waives: usize,
    /// The waiver's index among the rows of the decisions file.
    #[serde(skip)]
    pub row: usize,
    /// A description of the findings that the waiver covers, for reports.
    #[serde(skip)]
    pub words: String,
}

/// Tracks which renames are in use. A rename is in use if the term that it replaces occurs in upstream's text or paths.
/// All threads update this record while they compare files.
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

    /// Marks each rename that matches the upstream file of `pair`, in its path or in its text (`upstream`).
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

    /// Looks for the renames that have not matched yet, reading upstream files until each has matched or no file is
    /// left. An audit that reused earlier results needs this search, because that audit has not read every file.
    ///
    /// Skips the renames that matched nothing in the earlier audit (`known_dead`). They could only match in a changed
    /// file, and the changed files have been read already.
    pub fn search<'r>(
        &self,
        snapshot: &Snapshot,
        pairs: &[FilePair],
        renamed: impl Iterator<Item = &'r Renamed>,
        known_dead: impl Iterator<Item = usize>,
    ) -> Result<()> {
        let known: HashSet<_> =
            renamed.flat_map(|pair| &pair.rules).copied().chain(known_dead).collect();
        let open = Vec::from_iter((0..self.rules.len()).filter(|it| !known.contains(it)));
        pairs.par_iter().try_for_each(|pair| {
            if let Some(file) = &pair.upstream
                && !open.iter().all(|&index| self.is_noted(index))
            {
                self.note(pair, snapshot.loader.load(file)?.document());
            }
            Ok(())
        })
    }

    /// Returns how many sentences each rename explains, and whether the rename is dead. A dead rename matches nothing
    /// upstream, not even in scripts or other files that are not Markdown.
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

/// Returns a finding for each rename that matches nothing upstream, has an unresolved conflict, or has `backlog` as its
/// reason.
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
