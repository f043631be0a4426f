//! The conflicts that wait for an answer.

use std::collections::BTreeSet;

use foldhash::HashSet;

use crate::audit::{Audit, Finding, Snapshot, Target};
use crate::commands::saved_audits::SavedAudits;
use crate::formats::conflicts::Conflicts;
use crate::formats::decisions::{Reason, is_placeholder};
use crate::formats::paths::EVIDENCE;
use crate::merge::{OpenConflict, RenameUsage, Resolver, text_of};
use crate::model::{File, Result};
use crate::report::evidence::is_sync_audit;
use crate::report::sync::answers::has_kept;
use crate::store::Workspace;

/// The conflicts of a workspace, as they stand.
pub struct Waiting {
    pub(super) snapshot: Snapshot,
    pub(super) audit: Audit,
    pub(super) usage: RenameUsage,
    pub(super) stored: Conflicts,
    pub(super) audits: SavedAudits,
    /// Whether the config has the lint of links on.
    pub(super) checks_links: bool,
    /// Those that still wait, at the lines that they are on now.
    pub conflicts: Vec<OpenConflict>,
}

impl Waiting {
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let mut snapshot = workspace.load_to_write()?;
        // An answer is told of each link that it breaks, whether or not the gate would mind.
        let checks_links = std::mem::replace(&mut snapshot.config.lint.links, true);
        let (audit, usage) = RenameUsage::audit(&snapshot)?;
        let stored = workspace.conflicts(&audit)?;
        let waiting: HashSet<_> = audit.findings.iter().flat_map(|it| &it.conflicts).collect();
        let all = stored.all.iter().filter(|it| waiting.contains(&it.id)).collect();
        let mut conflicts = Resolver { snapshot: &snapshot, usage: &usage }.open(all)?;
        // One that was settled by hand closes, unless a row waits for no other.
        let taken: HashSet<_> = conflicts.iter().filter(|it| it.is_taken).map(|it| it.id).collect();
        let alone =
            audit.findings.iter().filter(|it| it.conflicts.iter().all(|id| taken.contains(id)));
        let needed: HashSet<_> = alone.flat_map(|it| &it.conflicts).collect();
        conflicts.retain(|it| !it.is_taken || needed.contains(&it.id));
        let audits = SavedAudits::of(&stored.all, workspace)?;
        Ok(Self { snapshot, audit, usage, stored, audits, checks_links, conflicts })
    }

    pub(super) fn resolver(&self) -> Resolver<'_> {
        Resolver { snapshot: &self.snapshot, usage: &self.usage }
    }

    /// How many findings have a row that waits for a reason, and no conflict to show for it.
    pub fn without_texts(&self) -> usize {
        let known: HashSet<_> = self.conflicts.iter().map(|it| it.id).collect();
        let waits = |it: &&Finding| {
            it.row.is_some()
                && is_placeholder(it.reason.as_deref().unwrap_or_default())
                && it.is_open()
                && !it.conflicts.iter().copied().any(|id| known.contains(&id))
        };
        self.audit.findings.iter().filter(waits).count()
    }

    /// The paths of the open conflicts at which an earlier answer has kept the port's side.
    pub fn kept_before(&self, workspace: &Workspace) -> Result<BTreeSet<&str>> {
        let mut kept = BTreeSet::new();
        let files = BTreeSet::from_iter(self.conflicts.iter().map(|it| &*it.stored.file));
        let is_earlier = |path: &&String| {
            is_sync_audit(path) && self.conflicts.iter().all(|it| it.audit.as_ref() != Some(path))
        };
        for path in workspace.paths_in(EVIDENCE)?.iter().filter(is_earlier) {
            let audit = workspace.text(path)?.unwrap_or_default();
            kept.extend(files.iter().filter(|file| has_kept(&audit, file)));
        }
        Ok(kept)
    }

    /// Whether `conflict` is in a section that is mostly rewritten, and that has no row of its own yet.
    pub fn suits_section_row(&self, conflict: &OpenConflict) -> bool {
        let finding = self.audit.findings.iter().find(|it| it.conflicts.contains(&conflict.id));
        finding.is_some_and(|it| {
            it.section_row.is_none() && self.audit.rewritten_sections().contains(&it.section())
        })
    }

    /// The text of a port file with LF line ends; empty if it has none.
    pub fn text(&self, path: &str) -> Result<String> {
        text_of(self.snapshot.port.get(path))
    }

    /// The conflicts that `targets` name; all, if there are none.
    pub fn named(&self, targets: &[Target]) -> Vec<&OpenConflict> {
        let is_named = |it: &&OpenConflict| {
            targets.is_empty() || targets.iter().any(|target| names(target, it))
        };
        self.conflicts.iter().filter(is_named).collect()
    }

    /// The reason that the port had for differing where `conflict` is.
    pub fn old_reason(&self, conflict: &OpenConflict) -> Option<Reason> {
        let findings = self
            .audit
            .findings
            .iter()
            .filter(|it| it.conflicts.iter().copied().any(|id| id == conflict.id));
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

pub fn names(target: &Target, conflict: &OpenConflict) -> bool {
    target
        .names(conflict.id, [(&*conflict.file, conflict.line), (&conflict.upstream, 0)].into_iter())
}
