//! Holds the files that `accept` edits, such as the decisions file and the config, and computes their new contents.

use crate::audit::{Audit, Detail, EditedRows, Finding, RowEdits, Snapshot};
use crate::commands::saved_audits::SavedAudits;
use crate::formats::config::edit;
use crate::formats::conflicts::Conflicts;
use crate::formats::decisions::Reason;
use crate::formats::git_rules;
use crate::formats::paths::{ATTRIBUTES, CONFIG, CONFLICTS};
use crate::model::side::PORT;
use crate::model::{Kind, Plan, Result};
use crate::report::sync::answers::Closing;
use crate::store::Workspace;

/// Everything that `accept` works from: the files of upstream and the port, their findings and the stored conflicts.
/// They are loaded once, however many reasons are then recorded.
pub struct AcceptSession {
    pub snapshot: Snapshot,
    pub audit: Audit,
    conflicts: Conflicts,
    audits: SavedAudits,
    attributes: Option<String>,
}

/// How much one new row of the decisions file covers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RowShape {
    /// One row for each finding.
    #[default]
    Exact,
    /// One row for all the findings in a section. It is valid until the section changes, upstream or in the port.
    WholeSection,
    /// One row for all the differences in a file's content. It is valid until the file changes, upstream or in the
    /// port.
    WholeFile,
    /// A row that also covers differences that appear later.
    Waiver,
}

/// A reason that the user gave for one finding, and the kind of row to record it in.
pub struct Answer<'a> {
    pub finding: &'a Finding,
    pub reason: Reason,
    pub shape: RowShape,
}

/// The contents of every file that `accept` may write, at one point in time.
#[derive(Debug, Clone, Default)]
pub struct FileContents {
    pub config: String,
    pub decisions: String,
    conflicts: Option<String>,
    audits: SavedAudits,
    attributes: Option<String>,
}

/// A summary of the edits that `accept` plans.
#[derive(Debug, Default)]
pub struct Accepted {
    /// The path of the decisions file.
    pub path: String,
    pub rows: EditedRows,
    /// How many renames or exclusions in the config get a new reason.
    pub rules_explained: usize,
    /// The rename rules that are removed because they no longer match anything.
    pub renames_removed: Vec<String>,
    /// How many selected findings were skipped because they are in the backlog. To give them a new reason, the user
    /// must pass `--backlog`, or name them by id or line.
    pub left_in_backlog: usize,
}

impl AcceptSession {
    pub fn open(workspace: &Workspace) -> Result<Self> {
        let snapshot = workspace.load_to_write()?;
        let audit = Audit::with(&snapshot, Detail::Places)?;
        let conflicts = workspace.conflicts(&audit)?;
        let attributes = workspace.text(ATTRIBUTES)?;
        let audits = SavedAudits::of(&conflicts.all, workspace)?;
        Ok(Self { audit, audits, snapshot, conflicts, attributes })
    }

    /// Returns the original contents of the files that `accept` may write, before any edit.
    pub fn texts(&self) -> FileContents {
        FileContents {
            config: self.snapshot.config.text.clone(),
            decisions: self.snapshot.decisions.text().to_owned(),
            conflicts: self.conflicts.text().map(str::to_owned),
            audits: self.audits.clone(),
            attributes: self.attributes.clone(),
        }
    }

    /// Gives each finding in `answers` its new reason. Returns a summary of the edits, and the new contents of the
    /// files that `accept` writes.
    pub fn answered(&self, answers: &[Answer<'_>]) -> Result<(Accepted, FileContents)> {
        let mut edits = RowEdits::new(&self.snapshot, &self.audit);
        let mut rules = Vec::new();
        for Answer { finding, reason, shape } in answers {
            match (finding.kind, shape) {
                (Kind::Rename, _) => rules.push((*finding, reason)),
                (_, RowShape::WholeSection) => edits.explain_section(finding, reason),
                _ => edits.overrule(finding, reason.clone()),
            }
        }
        self.after(edits, &rules)
    }

    /// Applies `edits` to the decisions file. Returns a summary, and the new contents of the files that `accept`
    /// writes.
    ///
    /// `rules` has the new reasons for findings of kind `Rename`. Such a finding stands for a rename in the config, so
    /// its reason goes into the config and not into a row.
    pub fn after(
        &self,
        edits: RowEdits<'_>,
        rules: &[(&Finding, &Reason)],
    ) -> Result<(Accepted, FileContents)> {
        let Self { snapshot, conflicts, .. } = self;
        let reasons = snapshot.config.rename.iter().enumerate().filter_map(|(index, rule)| {
            let (_, reason) =
                rules.iter().find(|(finding, _)| finding.texts()[PORT] == rule.to_string())?;
            Some((index, &*reason.text))
        });
        let reasons = Vec::from_iter(reasons);
        let mut rows = edits.finish()?;
        let mut texts = self.texts();
        texts.config = edit::with_values(&texts.config, ["rename", "reason"], &reasons)?;
        for (index, _) in &reasons {
            snapshot.config.rename[*index].conflict().map(|id| rows.conflicts.remove(&id));
        }
        texts.conflicts = conflicts.text_with(rows.still_open(conflicts.all.iter().cloned()));
        let closed = conflicts.all.iter().filter(|it| !rows.conflicts.contains(&it.id));
        texts.audits =
            self.audits.with_closed(closed.map(|it| (it, Closing::ByEditOrAccept)), None);
        if let Some(text) = rows.text.take() {
            texts.decisions = text;
            texts.attributes = git_rules::with_union(texts.attributes, &snapshot.config.decisions);
        }
        let path = snapshot.config.decisions.clone();
        Ok((Accepted { path, rows, rules_explained: reasons.len(), ..Accepted::default() }, texts))
    }

    /// Plans the writes that change the files from the contents `from` to the contents `to`.
    pub fn plan(&self, from: &FileContents, to: FileContents) -> Plan {
        let mut plan = Plan::default();
        plan.update(CONFIG, Some(&from.config), to.config);
        plan.replace(CONFLICTS, from.conflicts.as_deref(), to.conflicts);
        from.audits.replace(to.audits, &mut plan);
        plan.replace(ATTRIBUTES, from.attributes.as_deref(), to.attributes);
        plan.update(&self.snapshot.config.decisions, Some(&from.decisions), to.decisions);
        plan
    }
}
