//! Loads the conflicts that syncs have left open, for `resolve`.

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

/// Everything that `resolve` works from: the files of upstream and the port, their findings and the open conflicts.
pub struct ResolveSession {
    pub(super) snapshot: Snapshot,
    pub(super) audit: Audit,
    pub(super) usage: RenameUsage,
    pub(super) stored: Conflicts,
    pub(super) audits: SavedAudits,
    /// Whether the user's config turns on the lint for broken links. `snapshot.config` cannot tell, because `load`
    /// always turns that lint on.
    pub(super) checks_links: bool,
    /// The conflicts that are still to be resolved, with their current line numbers.
    pub conflicts: Vec<OpenConflict>,
}

impl ResolveSession {
    pub fn load(workspace: &Workspace) -> Result<Self> {
        let mut snapshot = workspace.load_to_write()?;
        // Check links even if the config does not, so that `resolve` can warn if resolving a conflict breaks one.
        let checks_links = std::mem::replace(&mut snapshot.config.lint.links, true);
        let (audit, usage) = RenameUsage::audit(&snapshot)?;
        let stored = workspace.conflicts(&audit)?;
        let waiting: HashSet<_> = audit.findings.iter().flat_map(|it| &it.conflicts).collect();
        let all = stored.all.iter().filter(|it| waiting.contains(&it.id)).collect();
        let mut conflicts = Resolver { snapshot: &snapshot, usage: &usage }.open(all)?;
        // Leave out the conflicts that the user settled by hand, by copying upstream's text into the port. But if all
        // the conflicts of a finding were settled that way, keep them listed: `resolve` can give a finding a reason
        // only through one of its conflicts.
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

    /// Counts the findings that wait for a reason but belong to no open conflict. Their rows have a placeholder such as
    /// `TODO`.
    pub fn count_waiting_without_conflict(&self) -> usize {
        let known: HashSet<_> = self.conflicts.iter().map(|it| it.id).collect();
        let waits = |it: &&Finding| {
            it.row.is_some()
                && is_placeholder(it.reason.as_deref().unwrap_or_default())
                && it.is_open()
                && !it.conflicts.iter().copied().any(|id| known.contains(&id))
        };
        self.audit.findings.iter().filter(waits).count()
    }

    /// Returns the files where the user chose to keep the port's text after an earlier sync, according to that sync's
    /// report. Only files with an open conflict are considered.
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

    /// Whether to offer one row for the whole section that `conflict` is in. That is so if the section is mostly
    /// rewritten, and has no such row yet.
    pub fn suits_section_row(&self, conflict: &OpenConflict) -> bool {
        let finding = self.audit.findings.iter().find(|it| it.conflicts.contains(&conflict.id));
        finding.is_some_and(|it| {
            it.section_row.is_none() && self.audit.rewritten_sections().contains(&it.section())
        })
    }

    /// Returns the text of the port file at `path`, with LF line endings. Empty if there is no text at that path.
    pub fn text(&self, path: &str) -> Result<String> {
        text_of(self.snapshot.port.get(path))
    }

    /// Returns the open conflicts that match the ids or paths in `targets`, or all of them if `targets` is empty.
    pub fn named(&self, targets: &[Target]) -> Vec<&OpenConflict> {
        let is_named = |it: &&OpenConflict| {
            targets.is_empty() || targets.iter().any(|target| target_matches(target, it))
        };
        self.conflicts.iter().filter(is_named).collect()
    }

    /// Returns the reason that was recorded for the port's text at `conflict`, before the sync made it a conflict.
    pub fn old_reason(&self, conflict: &OpenConflict) -> Option<Reason> {
        let findings = self
            .audit
            .findings
            .iter()
            .filter(|it| it.conflicts.iter().copied().any(|id| id == conflict.id));
        findings.filter_map(Finding::old_reason).next()
    }

    /// Returns the upstream files that the port lacks and that match `target`, a path or a finding's id. Each file
    /// comes with the path that it would have in the port.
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
