//! The working state while the findings of one file are matched to rows.

use crate::align::FilePair;
use crate::audit::compare::sections::{self, SectionState};
use crate::audit::findings::finding::{Finding, Fit};
use crate::audit::snapshot::Snapshot;
use crate::formats::decisions::{Key, Row};
use crate::model::{File, Result};
use crate::text::{LoadedFile, sentences_of};

/// The snapshot and its pairs of files, which are needed to match findings to rows.
#[derive(Clone, Copy)]
pub struct BindContext<'a> {
    pub snapshot: &'a Snapshot,
    /// Each upstream file with its port, sorted by path.
    pub pairs: &'a [FilePair],
}

impl<'a> BindContext<'a> {
    pub fn rows(self) -> &'a [Row] {
        self.snapshot.decisions.rows()
    }

    /// Returns the pairs of files whose port path is `path`. There are several if several upstream files map to it.
    pub fn pairs_at(self, path: &str) -> &'a [FilePair] {
        let from = &self.pairs[self.pairs.partition_point(|pair| pair.path() < path)..];
        &from[..from.partition_point(|pair| pair.path() == path)]
    }

    /// Groups `findings`, which must all be of one file, by section, and computes each section's name and digests.
    pub fn sections(self, findings: &[Finding]) -> Result<Vec<SectionState>> {
        let file = findings.first().and_then(|it| self.snapshot.port.get(&it.file));
        let port = file.map(|file| self.snapshot.loader.load(file)).transpose()?;
        Ok(sections::all(findings, sentences_of(port.as_ref())))
    }

    /// Loads the upstream file and the port file of each pair whose port path is `path`.
    pub fn load(self, path: &str) -> Result<Vec<[Option<LoadedFile>; 2]>> {
        let load =
            |file: &Option<File>| file.as_ref().map(|it| self.snapshot.loader.load(it)).transpose();
        self.pairs_at(path)
            .iter()
            .map(|pair| Ok([load(&pair.upstream)?, load(&pair.port)?]))
            .collect()
    }
}

/// The rows that were matched to one finding. They either still apply, or were written before the finding changed.
#[derive(Clone, Default)]
pub struct BoundRows {
    /// The indices of the rows in the decisions file. The row that gives the reason comes first.
    pub rows: Vec<usize>,
    /// How closely the rows match the finding. `None` if the finding has changed and the rows have stopped applying.
    pub fit: Option<Fit>,
}

pub struct FileBinding<'a> {
    pub context: BindContext<'a>,
    pub findings: &'a [Finding],
    /// The rows of each finding, in the order of `findings`.
    pub bound_rows: Vec<BoundRows>,
    /// The rows that are not matched yet, apart from waivers and rows for a whole section or file. Each entry is a
    /// row's index in the decisions file, with the file, kind, texts and place that the row records.
    pub unbound_rows: Vec<(usize, Key<'a>)>,
}

impl<'a> FileBinding<'a> {
    pub fn new(context: BindContext<'a>, findings: &'a [Finding], rows: &[usize]) -> Self {
        let unbound_rows =
            rows.iter().filter_map(|&row| Some((row, context.rows()[row].key()?))).collect();
        Self {
            context,
            findings,
            bound_rows: vec![BoundRows::default(); findings.len()],
            unbound_rows,
        }
    }

    /// Returns the findings that a row could explain and that have no row yet, each with its index.
    pub fn unbound_findings(
        &self,
    ) -> impl DoubleEndedIterator<Item = (usize, &'a Finding)> + Clone {
        let all = self.findings.iter().enumerate();
        all.filter(|&(nth, finding)| {
            finding.kind.is_explicable()
                && finding.rows().next().is_none()
                && self.bound_rows[nth].rows.is_empty()
        })
    }

    /// Removes from `unbound_rows` each row that has been matched to a finding.
    pub fn forget_bound_rows(&mut self) {
        let bound: foldhash::HashSet<_> =
            self.bound_rows.iter().flat_map(|bound| &bound.rows).collect();
        self.unbound_rows.retain(|(row, _)| !bound.contains(row));
    }
}
