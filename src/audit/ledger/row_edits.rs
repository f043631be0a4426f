//! Collects the rows to add to the decisions file, and the rows to remove. When a reason is replaced, the old one is
//! kept in the new row's `ref` column, unless the user asks to discard it.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::private;
use super::{BindContext, needless};
use crate::audit::compare::row_digest;
use crate::audit::findings::finding::{Finding, Fit, SectionRow};
use crate::audit::findings::position::Section;
use crate::audit::result::audit::Audit;
use crate::audit::snapshot::Snapshot;
use crate::formats::config::Rename;
use crate::formats::conflicts::Conflict;
use crate::formats::decisions::{Decisions, Reason, Row, Scope};
use crate::model::{Id, Kind, Plan, Result};

pub struct RowEdits<'a> {
    context: BindContext<'a>,
    findings: &'a [Finding],
    added: Vec<Row>,
    /// The rows to add that each cover a whole file, by path. The value is the line of the row to replace (0 if none),
    /// and the reason.
    whole_files: BTreeMap<&'a str, (usize, Reason)>,
    /// The rows to add that each cover a whole section, by path and section. The value is the line of the row to
    /// replace (0 if none), and the reason.
    sections: BTreeMap<(&'a str, Section), (usize, Reason)>,
    /// The findings whose new reason is the same as that of their `section` row. Normally the `section` row is updated
    /// to cover them. But if other changed findings in the section still await review, each deferred finding gets its
    /// own row.
    deferred: Vec<(&'a Finding, Reason)>,
    /// The indices of the rows to remove, even if a finding still uses them.
    removed: HashSet<usize>,
    /// The findings that get a new row. Their old rows are removed, unless other findings still use them.
    answered: HashSet<Id>,
    /// How many of the new rows merely bring an old row up to date.
    updated: usize,
}

/// The decisions file after the edits, and how many rows were added, removed and updated.
#[derive(Debug, Default)]
pub struct EditedRows {
    /// The new text of the decisions file. `None` if nothing changes.
    pub text: Option<String>,
    pub added: usize,
    pub removed: usize,
    pub updated: usize,
    /// The ids of the conflicts that a row or a rename still refers to after the edits. These remain unresolved.
    pub conflicts: HashSet<Id>,
}

impl<'a> RowEdits<'a> {
    pub fn new(snapshot: &'a Snapshot, audit: &'a Audit) -> Self {
        Self {
            context: BindContext { snapshot, pairs: &audit.pairs },
            findings: &audit.findings,
            added: Vec::new(),
            whole_files: BTreeMap::new(),
            sections: BTreeMap::new(),
            deferred: Vec::new(),
            removed: HashSet::default(),
            answered: HashSet::default(),
            updated: 0,
        }
    }

    pub fn row(&self, index: usize) -> &'a Row {
        &self.context.rows()[index]
    }

    pub fn add(&mut self, row: Row) {
        self.added.push(row);
    }

    pub fn remove(&mut self, index: usize) {
        self.removed.insert(index);
    }

    /// Removes the rows that match no finding. If such a row duplicates one that is in use, as after a git merge, its
    /// reason is kept in the `ref` column of the row in use.
    pub fn prune(&mut self) {
        let stale =
            self.findings.iter().filter(|it| it.kind == Kind::Stale).filter_map(|it| it.row);
        let mut duplicates = HashMap::<_, Vec<_>>::default();
        for index in stale {
            self.remove(index);
            let row = self.row(index);
            row.key()
                .into_iter()
                .for_each(|key| duplicates.entry(key).or_default().push(&row.reason));
        }
        for finding in self.findings.iter().filter(|it| it.kind != Kind::Stale) {
            if let Some(own) = finding.row.map(|row| self.row(row))
                && let Some(others) = own.key().and_then(|key| duplicates.remove(&key))
            {
                self.overrule(
                    finding,
                    others.into_iter().fold(own.reason.clone(), |it, old| it.with_earlier(old)),
                );
            }
        }
    }

    /// Removes and returns the rows that match no finding although the port still has their text. Only rows whose
    /// `stale` finding passes `wanted` are considered.
    pub fn retire_needless(&mut self, wanted: impl Fn(&Finding) -> bool) -> Result<Vec<&'a Row>> {
        let stale = self.findings.iter().filter(|it| it.kind == Kind::Stale && wanted(it));
        let rows = stale.filter_map(|it| it.row).map(|index| (index, self.row(index)));
        let needless = needless::among(rows.collect(), self.context)?;
        self.removed.extend(needless.iter().map(|(index, _)| index));
        Ok(needless.into_iter().map(|(_, row)| row).collect())
    }

    pub fn is_answered(&self, finding: &Finding) -> bool {
        self.answered.contains(&finding.id)
    }

    /// Returns the indices of the rows to replace when `finding` gets a new row. A `section` row is never included. A
    /// waiver or a row for the whole file is included only if it has stopped applying.
    fn own_rows(&self, finding: &'a Finding) -> impl Iterator<Item = usize> + use<'a> {
        let rows = self.context.rows();
        let own =
            finding.rows().filter(move |&row| finding.section_row.is_none_or(|it| it.row != row));
        own.filter(move |&row| finding.was.is_some() || rows[row].key().is_some())
    }

    /// Marks the rows of `finding` for removal. Returns a copy of `reason` that keeps the old reasons in its
    /// references.
    pub fn release(&mut self, finding: &'a Finding, reason: &Reason) -> Reason {
        self.answered.insert(finding.id);
        self.own_rows(finding)
            .fold(reason.clone(), |reason, row| reason.with_earlier(&self.row(row).reason))
    }

    /// Replaces the rows of `finding` with one new row that gives `reason`. The `ref` column keeps the old reasons.
    pub fn explain(&mut self, finding: &'a Finding, reason: &Reason) {
        let reason = self
            .own_rows(finding)
            .fold(reason.clone(), |it, row| it.with_earlier(&self.row(row).reason));
        self.overrule(finding, reason);
    }

    /// Gives `finding` a row of its own, and discards its old reason.
    pub fn overrule(&mut self, finding: &'a Finding, reason: Reason) {
        let old = self.own_rows(finding).next().map(|row| self.row(row));
        let is_there = finding.was.is_none()
            && finding.fit == Fit::Exact
            && old.is_some_and(|old| old.reason == reason);
        if is_there || !self.answered.insert(finding.id) {
            return;
        }
        if finding.section_row.is_some_and(|it| self.row(it.row).reason == reason) {
            self.deferred.push((finding, reason));
        } else {
            self.add(Row { line: old.map_or(0, |old| old.line), ..finding.to_row(reason) });
        }
    }

    /// Covers the whole section of `finding` with one row, which replaces the finding's old rows.
    pub fn explain_section(&mut self, finding: &'a Finding, reason: &Reason) {
        let key = finding.section();
        let so_far =
            self.sections.remove(&key).map_or(reason.clone(), |(_, it)| it.with_earlier(reason));
        let reason = self.release(finding, &so_far);
        let old = finding.section_row.map(|it| self.row(it.row));
        self.removed.extend(finding.section_row.map(|it| it.row));
        let reason = old.map_or(reason.clone(), |old| reason.with_earlier(&old.reason));
        self.sections.insert(key, (old.map_or(0, |old| old.line), reason));
    }

    /// Updates the `section` rows. Such a row gives one reason for a whole section. When the section's text changes,
    /// the row goes out of date and some of its findings need another review. Once all of those have a reason, the row
    /// is updated. A new or updated `section` row replaces the rows in its section that only repeat its reason.
    fn finish_sections(&mut self) {
        let reopened = self.findings.iter().filter(|it| it.was.is_some() && !self.is_answered(it));
        let waiting: HashSet<_> = reopened.filter_map(|it| Some(it.section_row?.row)).collect();
        for finding in self.findings.iter().filter(|it| self.answered.contains(&it.id)) {
            let Some(SectionRow { row, is_current: false }) = finding.section_row else { continue };
            if !waiting.contains(&row)
                && !self.sections.contains_key(&finding.section())
                && self.removed.insert(row)
            {
                let Row { line, reason, .. } = self.row(row);
                self.sections.insert(finding.section(), (*line, reason.clone()));
                self.updated += 1;
            }
        }
        for (finding, reason) in std::mem::take(&mut self.deferred) {
            if finding.section_row.is_some_and(|it| waiting.contains(&it.row)) {
                self.add(finding.to_row(reason));
            }
        }
        for finding in
            self.findings.iter().filter(|it| !self.sections.is_empty() && it.kind.has_place())
        {
            let section = self.sections.get(&finding.section());
            let says_the_same =
                |row: usize| section.is_some_and(|(_, reason)| *reason == self.row(row).reason);
            if section.is_some() && self.own_rows(finding).all(says_the_same) {
                self.answered.insert(finding.id);
            }
        }
    }

    /// Builds the rows to add that each cover a whole section, with the section's current name and digests.
    fn section_rows(&self) -> Result<Vec<Row>> {
        let of_file = |_, findings: &&[Finding]| {
            let file = &*findings[0].file;
            let rows = self.context.sections(findings)?.into_iter().filter_map(|state| {
                let (line, reason) = self.sections.get(&(file, state.section))?.clone();
                let [upstream, port] = state.cells;
                let scope = Scope::Section { upstream, port, name: Some(state.name) };
                Some(Row { line, file: file.to_owned(), scope, reason })
            });
            Ok(Vec::from_iter(rows))
        };
        let paths: HashSet<_> = self.sections.keys().map(|&(path, _)| path).collect();
        let files = self.findings.chunk_by(|a, b| a.file == b.file);
        let files = Vec::from_iter(files.filter(|findings| paths.contains(&*findings[0].file)));
        Ok(self.context.snapshot.loader.pass(&files, of_file)?.concat())
    }

    /// Covers the whole file of `finding` with one row, which replaces the finding's old rows.
    pub fn explain_file(&mut self, finding: &'a Finding, reason: &Reason) {
        let whole =
            finding.rows().find(|&row| matches!(self.row(row).scope, Scope::WholeFile { .. }));
        let (line, so_far) = self.whole_files.remove(&*finding.file).unwrap_or((0, reason.clone()));
        let mut reason = self.release(finding, &so_far);
        if let Some(row) = whole {
            self.removed.insert(row);
            reason = reason.with_earlier(&self.row(row).reason);
        }
        self.whole_files
            .insert(&finding.file, (whole.map_or(line, |row| self.row(row).line), reason));
    }

    /// Gives `finding` its old reason again, if it had one. A waiver stays a waiver, and a row for the whole file still
    /// covers the whole file.
    pub fn renew(&mut self, finding: &'a Finding) {
        if let Some(reason) = finding.old_reason() {
            self.rewrite(finding, &reason);
        }
    }

    /// Rewrites the row of `finding` with the current texts and place, and keeps its reason. Does so only if
    /// `finding.fit` equals `fit`, such as `Fit::Outdated`, and no other edit has given the finding a new row.
    pub fn update(&mut self, finding: &'a Finding, fit: Fit) {
        if let Some(row) = finding.row
            && (finding.fit == fit && !self.is_answered(finding))
        {
            let count = |it: &Self| it.added.len() + it.whole_files.len() + it.sections.len();
            let before = count(self);
            self.rewrite(finding, &self.row(row).reason);
            self.updated += count(self) - before;
        }
    }

    fn rewrite(&mut self, finding: &'a Finding, reason: &Reason) {
        match finding.rows().next().map(|row| (row, self.row(row))) {
            Some((_, Row { scope: Scope::WholeFile { .. }, .. })) => {
                self.explain_file(finding, reason);
            }
            Some((_, Row { scope: Scope::Section { .. }, .. })) if finding.was.is_none() => {
                self.explain_section(finding, reason);
            }
            Some((row, waiver)) if waiver.is_waiver() => {
                self.answered.insert(finding.id);
                if self.removed.insert(row) {
                    self.add(Row { file: finding.file.to_string(), ..waiver.clone() });
                }
            }
            _ => self.explain(finding, reason),
        }
    }

    /// Updates the rows after this tool has made an edit. `before` is the audit from before the edit.
    ///
    /// If the edit changed a finding, `still_holds` decides whether the old reason still applies. If so, the row is
    /// rewritten with that reason. If the edit left a row without a finding, the row is removed and returned.
    pub fn follow(
        &mut self,
        before: &Audit,
        still_holds: impl Fn(&Finding, &Row) -> bool,
    ) -> Vec<&'a Row> {
        let holding =
            before.findings.iter().filter(|it| it.kind != Kind::Stale && it.row.is_some());
        let mut held: HashSet<_> = holding.flat_map(Finding::rows).collect();
        // `held` is for rows that fully applied before the edit. Take out any `section` row that applied to only some
        // of its findings.
        before
            .findings
            .iter()
            .filter_map(|it| it.was.as_ref())
            .for_each(|was| _ = held.remove(&was.row));
        let in_use: HashSet<_> = before
            .findings
            .iter()
            .filter(|it| it.kind != Kind::Stale)
            .flat_map(|it| it.rows().chain(it.section_row.map(|it| it.row)))
            .collect();
        let mut retired = Vec::new();
        for finding in self.findings {
            let Some(index) = finding.rows().next() else { continue };
            if finding.kind == Kind::Stale && in_use.contains(&index) {
                self.remove(index);
                retired.push(self.row(index));
            } else if finding.was.is_some()
                && held.contains(&index)
                && !self.is_answered(finding)
                && still_holds(finding, self.row(index))
            {
                self.rewrite(finding, &self.row(index).reason);
            }
        }
        retired
    }

    /// Removes the rows that are marked as in conflict but match no finding. Returns them, each with the reason that it
    /// had before the conflict.
    pub fn retire_closed_conflicts(&mut self) -> Vec<Row> {
        let in_use: HashSet<_> = self.findings.iter().flat_map(Finding::rows).collect();
        let rows = self.context.rows().iter().enumerate();
        rows.filter(|(index, row)| row.reason.is_in_conflict() && !in_use.contains(index))
            .filter(|&(index, _)| self.removed.insert(index))
            .filter_map(|(_, row)| Some(Row { reason: row.reason.restored()?, ..row.clone() }))
            .collect()
    }

    /// Applies the edits, and returns the new decisions file.
    ///
    /// Also updates the rows whose place is out of date because a neighbouring sentence changed. An outdated row
    /// applies only as long as the neighbour's change is unrecorded, and these edits may record it.
    pub fn finish(mut self) -> Result<EditedRows> {
        self.findings.iter().for_each(|finding| self.update(finding, Fit::Outdated));
        self.finish_sections();
        let mut users = HashMap::<_, Vec<_>>::default();
        for finding in self.findings.iter().filter(|finding| finding.kind != Kind::Stale) {
            self.own_rows(finding).for_each(|row| users.entry(row).or_default().push(finding));
        }
        // Several findings can share a row. If one of them gets a new row, give the others their own rows too.
        let is_left = |all: &&Vec<&Finding>| all.iter().any(|finding| self.is_answered(finding));
        let mut sharing: Vec<_> = users.values().filter(is_left).flatten().copied().collect();
        sharing.sort_by_key(|finding| (&finding.file, finding.line));
        sharing.into_iter().for_each(|finding| self.update(finding, finding.fit));
        let unused =
            users.iter().filter(|(_, all)| all.iter().all(|it| self.answered.contains(&it.id)));
        self.removed.extend(unused.map(|(&row, _)| row));

        let closed = self.retire_closed_conflicts();

        self.added.extend(self.section_rows()?);
        self.check_private()?;
        let snapshot = self.context.snapshot;
        let whole_files = Vec::from_iter(self.whole_files);
        self.added.extend(snapshot.loader.pass(&whole_files, |_, (path, (line, reason))| {
            let [upstream, port] = row_digest::cells(&self.context.load(path)?);
            let scope = Scope::WholeFile { upstream, port };
            Ok(Row { line: *line, file: (*path).to_owned(), scope, reason: reason.clone() })
        })?);
        let added = self.added.len() - self.updated;
        let removed = self.removed.len().saturating_sub(self.updated);
        let changes = !self.added.is_empty() || !self.removed.is_empty();
        let kept = self
            .context
            .rows()
            .iter()
            .enumerate()
            .filter(|(index, _)| !self.removed.contains(index));
        let of_rows =
            kept.map(|(_, row)| row).chain(&self.added).flat_map(|row| row.reason.conflicts());
        let conflicts =
            of_rows.chain(snapshot.config.rename.iter().filter_map(Rename::conflict)).collect();
        let text = changes.then(|| snapshot.decisions.edited(&self.removed, self.added));
        let rows = EditedRows { text, added, removed, updated: self.updated, conflicts };
        Ok(rows.with_retired_reasons(&Vec::from_iter(&closed), "the end of a conflict"))
    }

    /// Fails if a new row would quote a file that git does not track.
    fn check_private(&self) -> Result<()> {
        let exact = self.added.iter().filter_map(Row::key).filter(|it| !it.kind.is_about_file());
        // A waiver that quotes a text may have a glob for its path, so check the files of the findings that it covers.
        let waives_text = self.added.iter().any(|row| {
            matches!(&row.scope, Scope::Waiver(it) if it.upstream.is_some() || it.port.is_some())
        });
        let waived = self.findings.iter().filter(|it| waives_text && self.is_answered(it));
        // A row for a whole section quotes the section's heading, so its file must be checked too.
        let sections = self.sections.keys().map(|&(path, _)| path);
        let paths =
            exact.map(|key| key.file).chain(sections).chain(waived.map(|finding| &*finding.file));
        private::check(self.context, self.findings, paths, &self.context.snapshot.config.decisions)
    }
}

impl EditedRows {
    /// Keeps the reasons of the removed `rows` as comments at the end of the file. `cause` says why they were removed.
    pub fn with_retired_reasons(self, rows: &[&Row], cause: &str) -> Self {
        Self { text: self.text.map(|text| Decisions::with_retired(&text, cause, rows)), ..self }
    }

    /// Returns those of `conflicts` that are unresolved: a row or a rename still refers to them.
    pub fn still_open(&self, conflicts: impl Iterator<Item = Conflict>) -> Vec<Conflict> {
        conflicts.filter(|conflict| self.conflicts.contains(&conflict.id)).collect()
    }

    pub fn add_to(&mut self, plan: &mut Plan, Snapshot { config, decisions, .. }: &Snapshot) {
        if let Some(text) = self.text.take() {
            plan.update(&config.decisions, Some(decisions.text()), text);
        }
    }
}
