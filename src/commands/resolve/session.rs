//! Loads the open conflicts of a workspace, for `resolve`.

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

/// A workspace that has been loaded and audited, with its open conflicts.
pub struct ResolveSession {
    pub(super) snapshot: Snapshot,
    pub(super) audit: Audit,
    pub(super) usage: RenameUsage,
    pub(super) stored: Conflicts,
    pub(super) audits: SavedAudits,
    /// Whether the user's config turns the link lint on. In `snapshot` it is always on.
    pub(super) checks_links: bool,
    /// The conflicts that still need an answer, with their current line numbers.
    pub conflicts: Vec<OpenConflict>,
}

impl ResolveSession {
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let mut snapshot = workspace.load_to_write()?;
        // Always check links, so that `resolve` can warn about each link that an answer breaks.
        let checks_links = std::mem::replace(&mut snapshot.config.lint.links, true);
        let (audit, usage) = RenameUsage::audit(&snapshot)?;
        let stored = workspace.conflicts(&audit)?;
        let waiting: HashSet<_> = audit.findings.iter().flat_map(|it| &it.conflicts).collect();
        let all = stored.all.iter().filter(|it| waiting.contains(&it.id)).collect();
        let mut conflicts = Resolver { snapshot: &snapshot, usage: &usage }.open(all)?;
        // Drop a conflict whose upstream text the user has copied in by hand, unless some finding waits only for such
        // conflicts: its row still needs an answer.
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

    /// Counts the open findings whose row has a placeholder reason, but names no open conflict.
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

    /// The files with open conflicts in which the user chose the port's side in an earlier sync.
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

    /// The text of the port file at `path`, with LF line endings. Empty if there is no text at that path.
    pub fn text(&self, path: &str) -> Result<String> {
        text_of(self.snapshot.port.get(path))
    }

    /// The conflicts that match `targets`, or all of them if `targets` is empty.
    pub fn named(&self, targets: &[Target]) -> Vec<&OpenConflict> {
        let is_named = |it: &&OpenConflict| {
            targets.is_empty() || targets.iter().any(|target| target_matches(target, it))
        };
        self.conflicts.iter().filter(is_named).collect()
    }

    /// The reason that the port's text at `conflict` had before the sync.
    pub fn old_reason(&self, conflict: &OpenConflict) -> Option<Reason> {
        let findings = self
            .audit
            .findings
            .iter()
            .filter(|it| it.conflicts.iter().copied().any(|id| id == conflict.id));
        findings.filter_map(Finding::old_reason).next()
    }

    /// The upstream files that match `target` and are missing from the port, each with the path it would have there.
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

pub fn target_matches(target: &Target, conflict: &OpenConflict) -> bool {
    target
        .names(conflict.id, [(&*conflict.file, conflict.line), (&conflict.upstream, 0)].into_iter())
}
