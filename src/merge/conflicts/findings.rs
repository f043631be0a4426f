//! Attributes the findings that remain after a sync to the changes that caused them.

use foldhash::{HashMap, HashSet};

use crate::audit::{Audit, Finding};
use crate::merge::change::{Change, ChangeKind, State};
use crate::model::{Kind, Status, path};

/// The differences that remain after a sync, indexed for finding those that belong to one upstream change.
#[derive(Default)]
pub struct Findings<'a> {
    /// Findings by upstream's path and by the port's. A dropped file is also listed under each folder above it.
    in_file: HashMap<&'a str, Vec<&'a Finding>>,
    /// Findings by upstream's path and sentence index.
    on_sentence: HashMap<(&'a str, usize), Vec<&'a Finding>>,
    /// Findings by the port's path and sentence text.
    on_text: HashMap<(&'a str, &'a str), Vec<&'a Finding>>,
}

fn has_own_row(finding: &Finding) -> bool {
    finding.row.is_some() && !matches!(finding.status, Status::Waived | Status::Unexplained)
}

impl<'a> Findings<'a> {
    pub fn new(after: &'a Audit) -> Self {
        let mut all = Self::default();
        for finding in after.findings.iter().filter(|finding| finding.kind.is_difference()) {
            if let Some(port) = &finding.port {
                all.in_file.entry(&port.path).or_default().push(finding);
                all.on_text.entry((&port.path, &port.text)).or_default().push(finding);
            }
            let Some(upstream) = &finding.upstream else { continue };
            let folders =
                path::folders(&upstream.path).filter(|_| finding.kind == Kind::FileDropped);
            for path in folders.chain([&*upstream.path]) {
                all.in_file.entry(path).or_default().push(finding);
            }
            for index in upstream.sentences.clone() {
                all.on_sentence.entry((&upstream.path, index)).or_default().push(finding);
            }
        }
        all
    }

    /// Returns the findings about the text or the file that `change` affects.
    pub fn left_by(&self, change: &Change) -> Vec<&'a Finding> {
        let [new, port] = [&change.upstream, &change.path_after_sync]
            .map(|path| self.in_file.get(&**path).into_iter().flatten().copied());
        let among = |kinds: &'static [Kind]| |finding: &&Finding| kinds.contains(&finding.kind);
        let mut left: Vec<_> = match change.kind {
            // The port may already have a file at the path where upstream's new file would go. The two files are now
            // paired, so the findings in the port's file count too.
            ChangeKind::FileAdded => new.chain(port).collect(),
            ChangeKind::FileChanged => new.collect(),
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
                    .filter_map(|&at| self.on_sentence.get(&(&*change.upstream, at)));
                let in_port = change
                    .port_texts
                    .iter()
                    .filter_map(|text| self.on_text.get(&(&*change.path_after_sync, &**text)));
                // If upstream moved the file and the port's file has not followed, the two may be too different to be
                // paired. Upstream's file is then reported as dropped, so give that finding to the conflict.
                let unpaired = new.take(1).filter(among(&[Kind::FileDropped]));
                let unpaired = unpaired
                    .filter(|_| change.state == State::Conflict && port.clone().next().is_some());
                in_new.chain(in_port).flatten().copied().chain(unpaired).collect()
            }
        };
        left.sort_by_key(|finding| finding.id);
        left.dedup_by_key(|finding| finding.id);
        left
    }

    /// Assigns findings to the `changes` that were not applied, that is, the conflicts and the skipped changes.
    ///
    /// `opened` has the unexplained findings that appeared with the sync. Returns one list of findings per change, and
    /// the findings of `opened` that belong to no change.
    pub fn by_change(
        &self,
        changes: &[Change],
        mut opened: Vec<&'a Finding>,
    ) -> (Vec<Vec<&'a Finding>>, Vec<&'a Finding>) {
        let is_unwritten =
            |change: &Change| matches!(change.state, State::Conflict | State::Skipped);
        let left_by = |change: &Change| {
            let mut left = if is_unwritten(change) { self.left_by(change) } else { Vec::new() };
            if left.iter().any(|finding| !has_own_row(finding)) {
                left.retain(|finding| !has_own_row(finding));
            }
            left
        };
        let mut all = Vec::from_iter(changes.iter().map(left_by));
        let claimed: HashSet<_> = all.iter().flatten().map(|finding| finding.id).collect();
        // Leaving a change out can cause findings on nearby sentences, for example by making them count as moved. So
        // give each remaining finding to the nearest conflict or skipped change in its file.
        opened.retain(|finding| {
            !claimed.contains(&finding.id)
                && nearest(changes, finding, is_unwritten)
                    .map(|nth| all[nth].push(finding))
                    .is_none()
        });
        (all, opened)
    }
}

/// Returns the index of the `wanted` change that is nearest to `finding` in the same file. A conflict is chosen over
/// any other change, even a nearer one.
pub fn nearest(
    changes: &[Change],
    finding: &Finding,
    wanted: impl Fn(&Change) -> bool,
) -> Option<usize> {
    let upstream = finding.upstream.as_ref();
    let is_in_file = |it: &Change| {
        it.path_after_sync == finding.file || upstream.is_some_and(|from| from.path == it.upstream)
    };
    let distance = |it: &Change| match (it.new.as_ref().zip(upstream), &it.port) {
        (Some((new, upstream)), _) => new.line.abs_diff(upstream.line),
        (_, Some(port)) => port.line.abs_diff(finding.line),
        _ => it.location().1.abs_diff(finding.line),
    };
    let candidates = changes.iter().enumerate().filter(|(_, it)| wanted(it) && is_in_file(it));
    candidates.min_by_key(|(_, it)| (it.state != State::Conflict, distance(it))).map(|(nth, _)| nth)
}
