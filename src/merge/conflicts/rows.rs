//! The decisions file after a sync.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use crate::audit::ledger::subject;
use crate::audit::{Audit, Finding, Location, Reopened, RowEdits, Snapshot};
use crate::formats::decisions::{Key, Reason, Row};
use crate::merge::change::{Change, ChangeKind, Standing, State};
use crate::model::{Id, Kind, Status};

/// Carries over the rows that still hold, and removes those that the sync settled, which it also
/// returns. What was skipped gets its reason. A conflict gets a row that names it and has no reason,
/// which no waiver and no `allow` can outrank.
pub fn settle<'a>(
    before: &Audit,
    (next, after): (&'a Snapshot, &'a Audit),
    changes: &mut [Change],
) -> (RowEdits<'a>, Vec<&'a Row>) {
    let (mut edits, findings) = (RowEdits::new(next, after), Findings::new(after));
    let mut waiting = BTreeMap::<Id, (&Finding, Vec<Id>, Reason)>::new();
    for change in changes.iter_mut().filter(|change| change.state == State::Conflict) {
        let mut left = findings.left_by(change);
        if left.iter().any(|finding| !has_own_row(finding)) {
            left.retain(|finding| !has_own_row(finding));
        }
        // With no finding, the port says what upstream says, and there is nothing to decide.
        if left.is_empty() {
            change.set(Standing::Taken);
            change.conflict = None;
        }
        for finding in left {
            waiting
                .entry(finding.id)
                .or_insert_with(|| (finding, Vec::new(), change.reason()))
                .1
                .push(change.id);
        }
    }
    for (finding, mut ids, reason) in waiting.into_values() {
        // A file that is not Markdown has one finding for all its conflicts, old and new.
        if finding.kind == Kind::FileChanged {
            ids.extend(finding.rows().flat_map(|row| edits.row(row).reason.conflicts()));
        }
        edits.explain(finding, &Reason::of_conflicts(&ids).keeping(&reason));
    }
    for change in changes.iter().filter(|change| change.state == State::Skipped) {
        let is_whole =
            |was: &Reopened| was.kind == "file" && was.reason.text == change.reason().text;
        let is_new = |it: &&Finding| it.row.is_none() && !it.was.as_deref().is_some_and(is_whole);
        for finding in findings.left_by(change).into_iter().filter(is_new) {
            edits.explain(finding, &change.reason());
        }
    }
    let blended = changes.iter().filter(|change| change.is_blended);
    let blended: HashSet<_> =
        blended.flat_map(|change| findings.left_by(change)).map(|it| it.id).collect();
    let retired = edits.follow(before, |finding, row| {
        // Text that the port has moved is still moved when upstream has reworded it.
        let is_same = |key: Key<'_>| {
            subject(&key) == subject(&finding.key()) || [key.kind, finding.kind] == [Kind::Moved; 2]
        };
        blended.contains(&finding.id) || row.key().is_none_or(is_same)
    });
    (edits, retired)
}

fn has_own_row(finding: &Finding) -> bool {
    finding.row.is_some() && !matches!(finding.status, Status::Waived | Status::Unexplained)
}

/// The differences that are left after a sync.
#[derive(Default)]
struct Findings<'a> {
    /// By the path of either side.
    in_file: HashMap<&'a str, Vec<&'a Finding>>,
    /// By the path of either side, and the index of each of its sentences.
    on_sentence: HashMap<(&'a str, usize), Vec<&'a Finding>>,
    /// By the port's path and text.
    on_text: HashMap<(&'a str, &'a str), Vec<&'a Finding>>,
}

impl<'a> Findings<'a> {
    fn new(after: &'a Audit) -> Self {
        let mut all = Self::default();
        for finding in after.findings.iter().filter(|finding| finding.kind.is_difference()) {
            all.on_text.entry((&finding.file, finding.texts()[1])).or_default().push(finding);
            for place in [&finding.upstream, &finding.port].into_iter().flatten() {
                all.in_file.entry(&place.path).or_default().push(finding);
                for index in place.sentences.clone() {
                    all.on_sentence.entry((&place.path, index)).or_default().push(finding);
                }
            }
        }
        all
    }

    /// The findings that exist because `change` was not made as upstream made it.
    fn left_by(&self, change: &Change) -> Vec<&'a Finding> {
        let paths = [change.new.as_ref().map_or("", |it: &Location| &it.path), &change.left_in];
        let [new, port] = paths.map(|path| self.in_file.get(path).into_iter().flatten().copied());
        let among = |kinds: &'static [Kind]| |finding: &&Finding| kinds.contains(&finding.kind);
        let mut left: Vec<_> = match change.kind {
            ChangeKind::FileAdded | ChangeKind::FileChanged => new.collect(),
            ChangeKind::FileMode => new.filter(among(&[Kind::FileMode])).collect(),
            ChangeKind::FileRemoved => port.collect(),
            ChangeKind::FileRenamed => new
                .chain(port)
                .filter(among(&[Kind::FileAdded, Kind::FileMoved, Kind::FileDropped]))
                .collect(),
            _ => {
                let in_new = change
                    .new_sentences
                    .iter()
                    .filter_map(|&at| self.on_sentence.get(&(paths[0], at)));
                let in_port = change
                    .port_texts
                    .iter()
                    .filter_map(|text| self.on_text.get(&(paths[1], &**text)));
                let mut left: Vec<_> = in_new.chain(in_port).flatten().copied().collect();
                // Either of two runs that changed places may count as the one that moved.
                if change.kind == ChangeKind::Moved && left.iter().all(|it| it.kind != Kind::Moved)
                {
                    left.extend(port.filter(|it| it.kind == Kind::Moved && !has_own_row(it)));
                }
                left
            }
        };
        left.sort_by_key(|finding| finding.id);
        left.dedup_by_key(|finding| finding.id);
        left
    }
}
