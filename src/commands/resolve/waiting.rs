//! The conflicts that wait for an answer.

use foldhash::HashSet;

use crate::audit::{Audit, Finding, Snapshot, Target};
use crate::formats::conflicts::{Conflict, Conflicts, Take};
use crate::formats::decisions::Reason;
use crate::merge::{Habits, splice};
use crate::model::{File, Result, with_line_feeds};
use crate::store::Workspace;

/// The conflicts of a workspace, as they stand.
pub struct Waiting {
    pub(super) snapshot: Snapshot,
    pub(super) audit: Audit,
    pub(super) habits: Habits,
    pub(super) stored: Conflicts,
    /// Those that still wait, at the lines that they are on now.
    pub conflicts: Vec<Conflict>,
}

impl Waiting {
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let (snapshot, stored) = (workspace.load_to_write()?, workspace.conflicts()?);
        let (audit, habits) = Habits::audit(&snapshot)?;
        let waiting: HashSet<_> = audit.findings.iter().flat_map(Finding::conflicts).collect();
        let mut open = Self { snapshot, audit, habits, stored, conflicts: Vec::new() };
        let mut all = Vec::from_iter(open.stored.all.iter().filter(|it| waiting.contains(&it.id)));
        all.sort_by_key(|conflict| &conflict.file);
        for conflicts in all.chunk_by(|a, b| a.file == b.file) {
            let text = open.text(&conflicts[0].file)?;
            let noter = splice::Noter::new(&text);
            for &conflict in conflicts.iter().filter(|it| !splice::is_taken(it, &text)) {
                let line =
                    splice::locate(conflict, &text).map_or(conflict.line, |at| noter.line(&at));
                open.conflicts.push(Conflict { line, ..conflict.clone() });
            }
        }
        Ok(open)
    }

    /// The text of a port file with LF line ends; empty if it has none.
    pub fn text(&self, path: &str) -> Result<String> {
        let text = self.snapshot.port.get(path).map(File::text).transpose()?.flatten();
        Ok(with_line_feeds(&text.unwrap_or_default()).into_owned())
    }

    /// The conflicts that `targets` name; all, if there are none.
    pub fn named(&self, targets: &[Target]) -> Vec<&Conflict> {
        let is_named =
            |it: &&Conflict| targets.is_empty() || targets.iter().any(|target| names(target, it));
        self.conflicts.iter().filter(is_named).collect()
    }

    /// The reason that the port had for differing where `conflict` is.
    pub fn old_reason(&self, conflict: &Conflict) -> Option<Reason> {
        let findings =
            self.audit.findings.iter().filter(|it| it.conflicts().any(|id| id == conflict.id));
        findings.filter_map(Finding::old_reason).next()
    }

    /// The files of upstream that the port lacks and `target` names, each with its path in the port.
    pub(super) fn dropped(&self, target: &Target) -> Vec<(&File, &str)> {
        let lacking = self.audit.pairs.iter().filter(|pair| pair.port.is_none());
        let files =
            lacking.filter_map(|pair| pair.upstream.as_ref().zip(pair.destination.as_deref()));
        let is_named = |file: &File, path: &str| {
            let findings = self.audit.findings.iter();
            target.lines.is_none() && (target.path.matches(&file.path) || target.path.matches(path))
                || target.id.is_some()
                    && findings.filter(|it| Some(it.id) == target.id).any(|it| *it.file == *path)
        };
        files.filter(|(file, path)| is_named(file, path)).collect()
    }
}

pub fn names(target: &Target, conflict: &Conflict) -> bool {
    let upstream = if let Take::File(path) = &conflict.take { Some((&**path, 1)) } else { None };
    target.names(conflict.id, std::iter::once((&*conflict.file, conflict.line)).chain(upstream))
}
