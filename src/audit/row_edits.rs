//! Rows to add to the decisions file, and rows to remove.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::compare::row_digest;
use super::finding::Finding;
use super::run::Audit;
use super::snapshot::Snapshot;
use crate::align::FilePair;
use crate::formats::decisions::{Reason, Row, Scope};
use crate::model::{File, Id, Kind, Plan, Result};

pub struct RowEdits<'a> {
    snapshot: &'a Snapshot,
    /// The pairs of files, from which whole-file rows get their digests.
    pairs: &'a [FilePair],
    added: Vec<Row>,
    /// By index.
    removed: HashSet<usize>,
    /// The whole-file rows to add, by path.
    whole_files: BTreeMap<String, Reason>,
    /// The line of the whole-file row that each file has had.
    whole_file_lines: HashMap<&'a str, usize>,
}

impl<'a> RowEdits<'a> {
    pub fn new(snapshot: &'a Snapshot, audit: &'a Audit) -> Self {
        let rows = snapshot.decisions.rows().iter();
        let is_whole = |row: &&Row| matches!(row.scope, Scope::WholeFile { .. });
        Self {
            snapshot,
            pairs: &audit.pairs,
            added: Vec::new(),
            removed: HashSet::default(),
            whole_files: BTreeMap::new(),
            whole_file_lines: rows.filter(is_whole).map(|row| (&*row.file, row.line)).collect(),
        }
    }

    pub fn row(&self, index: usize) -> &'a Row {
        &self.snapshot.decisions.rows()[index]
    }

    pub fn add(&mut self, row: Row) {
        self.added.push(row);
    }

    pub fn remove(&mut self, index: usize) {
        self.removed.insert(index);
    }

    pub fn is_removed(&self, index: usize) -> bool {
        self.removed.contains(&index)
    }

    /// Removes the exact row that `finding` has, or had.
    pub fn release(&mut self, finding: &Finding) -> Option<&'a Row> {
        let own = finding.row.or(finding.was.as_ref().map(|was| was.row));
        let own = own.filter(|&row| matches!(self.row(row).scope, Scope::Finding { .. }))?;
        self.removed.insert(own);
        Some(self.row(own))
    }

    /// Gives `finding` an exact row, in place of the one that it has or had.
    pub fn explain(&mut self, finding: &Finding, reason: &Reason) {
        let is_there =
            |row: &Row| matches!(row.scope, Scope::Finding { .. }) && row.reason == *reason;
        if !finding.row.is_some_and(|row| is_there(self.row(row))) {
            let line = self.release(finding).map_or(0, |old| old.line);
            self.add(Row { line, ..finding.to_row(reason.clone()) });
        }
    }

    /// Covers the file of `finding` with one row, in place of the whole-file row that it has or had.
    pub fn explain_file(&mut self, finding: &Finding, reason: &Reason) {
        let own = finding.row.or(finding.was.as_ref().map(|was| was.row));
        self.removed.extend(own.filter(|&row| !matches!(self.row(row).scope, Scope::Waiver(_))));
        self.cover_file(&finding.file, reason);
    }

    /// Adds the whole-file row for `path`, once.
    pub fn cover_file(&mut self, path: &str, reason: &Reason) {
        self.whole_files.entry(path.to_owned()).or_insert_with(|| reason.clone());
    }

    /// Gives `finding` the reason of the row that it had, in a row of the same shape.
    pub fn renew(&mut self, finding: &Finding) {
        let Some(reason) = finding.old_reason() else { return };
        match finding.was.as_ref().map(|was| &self.row(was.row).scope) {
            Some(Scope::WholeFile { .. }) => self.explain_file(finding, &reason),
            _ => self.explain(finding, &reason),
        }
    }

    /// After a change that the tool made itself: removes the rows that it has made needless, and
    /// moves each row whose finding now goes by another path, or moved otherwise, to that finding.
    /// Returns the findings that have lost a row or are new, less those already `answered`.
    /// `renamed` has the new path of each port file that has moved.
    pub fn carry_over<'f>(
        &mut self,
        before: &Audit,
        after: &'f Audit,
        answered: &HashSet<Id>,
        renamed: &HashMap<&str, &str>,
    ) -> Vec<&'f Finding> {
        let held: HashSet<_> = before
            .findings
            .iter()
            .filter(|f| f.kind != Kind::Stale)
            .filter_map(|f| f.row)
            .collect();
        let holding: HashSet<_> =
            after.findings.iter().filter(|f| f.kind != Kind::Stale).filter_map(|f| f.row).collect();
        self.removed.extend(held.difference(&holding));

        let identity = |finding: &Finding| {
            // A missing file's path in the port changes with the maps; its path upstream does not.
            let path = if finding.kind == Kind::FileDropped {
                finding.location().0
            } else {
                &finding.file
            };
            let path = renamed.get(path).unwrap_or(&path).to_string();
            (finding.kind.family(), path, finding.texts().map(str::to_owned))
        };
        let mut lost = HashMap::<_, Vec<_>>::default();
        for finding in &before.findings {
            let loses_row = finding.row.is_some_and(|row| !holding.contains(&row));
            if loses_row || finding.is_open() && finding.row.is_none() {
                lost.entry(identity(finding)).or_default().push(finding.row);
            }
        }
        let mut fresh = Vec::new();
        for finding in after
            .findings
            .iter()
            .filter(|f| f.kind.is_explicable() && f.row.is_none() && !answered.contains(&f.id))
        {
            match lost
                .get_mut(&identity(finding))
                .and_then(Vec::pop)
                .map(|row| row.map(|row| self.row(row)))
            {
                Some(None) => {}
                Some(Some(row @ Row { scope: Scope::Finding { .. }, .. }))
                    if finding.kind != Kind::FileChanged =>
                {
                    self.add(Row { line: row.line, ..finding.to_row(row.reason.clone()) });
                }
                _ => fresh.push(finding),
            }
        }
        fresh
    }

    /// How many rows are added and removed.
    pub fn counts(&self) -> (usize, usize) {
        (self.added.len() + self.whole_files.len(), self.removed.len())
    }

    /// The text of the decisions file with these edits.
    pub fn text(mut self) -> Result<String> {
        let whole_files = Vec::from_iter(&self.whole_files);
        let rows = self
            .snapshot
            .loader
            .pass(&whole_files, |_, (path, reason)| self.whole_file_row(path, reason))?;
        self.added.extend(rows);
        Ok(self.snapshot.decisions.edited(&self.removed, self.added))
    }

    fn whole_file_row(&self, path: &str, reason: &Reason) -> Result<Row> {
        let load = |file: &Option<File>| {
            file.as_ref().map(|file| self.snapshot.loader.load(file)).transpose()
        };
        let from = &self.pairs[self.pairs.partition_point(|pair| pair.path() < path)..];
        let mut cells = Default::default();
        for pair in from.iter().take_while(|pair| pair.path() == path) {
            let (upstream, port) = (load(&pair.upstream)?, load(&pair.port)?);
            row_digest::append(&mut cells, row_digest::cells([upstream.as_ref(), port.as_ref()]));
        }
        let ([upstream, port], line) =
            (cells, self.whole_file_lines.get(path).copied().unwrap_or(0));
        let scope = Scope::WholeFile { upstream, port };
        Ok(Row { line, file: path.to_owned(), scope, reason: reason.clone() })
    }

    pub fn add_to(self, plan: &mut Plan) -> Result<()> {
        let Snapshot { config, decisions, .. } = self.snapshot;
        if self.counts() != (0, 0) {
            plan.update(&config.decisions, Some(decisions.text()), self.text()?);
        }
        Ok(())
    }
}
