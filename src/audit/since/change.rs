//! What has changed from one audit of a workspace to a later one.

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::loosened;
use crate::audit::findings::finding::Finding;
use crate::audit::result::audit::Audit;
use crate::audit::result::counts::{Counts, Summary};
use crate::audit::result::file_map::FileEntry;
use crate::audit::snapshot::Snapshot;
use crate::model::{Id, Percent, Status};

/// How the audit of the workspace differs from the audit of an earlier commit, for `score --since`.
#[derive(Debug, Default)]
pub struct Since {
    /// The full hash of the earlier commit.
    pub commit: String,
    /// The total counts at the earlier commit. `None` if that commit could not be audited.
    pub summary: Option<Summary>,
    /// Why the earlier commit could not be audited, if `summary` is `None`.
    pub unknown_cause: Option<String>,
    /// The files whose carried share fell, the greatest loss first.
    pub fallen: Vec<Fall>,
    /// The ids of the findings that are new since the earlier commit. This includes a finding whose text was edited, so
    /// that its recorded reason no longer applies.
    pub new: HashSet<Id>,
    pub gone: Vec<Finding>,
    /// How many findings were unexplained or in the backlog at the earlier commit, and are explained in the later
    /// audit.
    pub explained: usize,
    /// A description of each change to the config, the waivers or the pinned upstreams that makes the gate easier to
    /// pass.
    pub loosened: Vec<String>,
}

/// A file whose carried share fell.
#[derive(Debug, Serialize)]
pub struct Fall {
    pub file: String,
    pub from: Percent,
    pub to: Percent,
    /// The rise in the number of upstream sentences that the port does not carry.
    #[serde(skip)]
    lost: isize,
}

impl Since {
    pub fn between(commit: String, [old, new]: [(&Snapshot, &Audit); 2]) -> Self {
        let (old_snapshot, before) = old;
        let (new_snapshot, after) = new;
        let known: HashMap<_, _> = before.findings.iter().map(|it| (it.id, it)).collect();
        let left: HashSet<_> = after.findings.iter().map(|it| it.id).collect();
        let is_new =
            |it: &&Finding| known.get(&it.id).is_none_or(|old| it.was.is_some() && !old.is_open());
        let has_reason = |it: &Finding| it.status == Status::Explained;
        let has_waited = |it: &Finding| matches!(it.status, Status::Unexplained | Status::Backlog);
        let explained =
            after.findings.iter().filter(|it| has_reason(it)).filter_map(|it| known.get(&it.id));
        Self {
            commit,
            summary: Some(before.summary),
            unknown_cause: None,
            fallen: fallen(before, after),
            new: after.findings.iter().filter(is_new).map(|it| it.id).collect(),
            gone: before.findings.iter().filter(|it| !left.contains(&it.id)).cloned().collect(),
            explained: explained.filter(|old| has_waited(old)).count(),
            loosened: loosened::between(old_snapshot, new_snapshot),
        }
    }

    /// Builds the result for a `commit` that cannot be audited because of `cause`. Every finding of `audit` counts as
    /// new.
    pub fn unknown(commit: String, cause: String, audit: &Audit) -> Self {
        let new = audit.findings.iter().map(|finding| finding.id).collect();
        Self { commit, unknown_cause: Some(cause), new, ..Self::default() }
    }
}

/// Returns the files whose carried percentage fell from `before` to `after`, the greatest loss first. Files are matched
/// by upstream path, which stays the same when the port renames a file.
fn fallen(before: &Audit, after: &Audit) -> Vec<Fall> {
    let counted = |file: &&FileEntry| file.sentences.upstream() > 0;
    let old: HashMap<_, _> =
        before.files.iter().filter(counted).map(|it| (&it.upstream, it.sentences)).collect();
    let lacking = |counts: Counts| (counts.upstream() - counts.carried()) as isize;
    let falls = after.files.iter().filter(counted).filter_map(|file| {
        let old = *old.get(&file.upstream)?;
        let new = file.sentences;
        let from = old.percent();
        let to = new.percent();
        let lost = lacking(new) - lacking(old);
        // The carried percentage also falls when upstream deletes text that the port carried. That is no loss by the
        // port, so report a file only if its number of uncarried sentences rose.
        (to < from && lost > 0).then(|| Fall { file: file.path().to_owned(), from, to, lost })
    });
    let mut falls = Vec::from_iter(falls);
    falls.sort_by_key(|fall| std::cmp::Reverse(fall.lost));
    falls
}
