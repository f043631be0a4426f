//! The findings that are left after a sync because a change was not made.

use foldhash::HashMap;

use super::change::{Change, ChangeKind, State};
use crate::audit::{Audit, Finding, Location};
use crate::model::{Kind, Status};

type By<'a, Key> = HashMap<Key, Vec<&'a Finding>>;

#[derive(Default)]
pub struct Left<'a> {
    /// By the path of either side.
    in_file: By<'a, &'a str>,
    /// By upstream's path and the index of each of its sentences.
    on_sentence: By<'a, (&'a str, usize)>,
    /// By the port's path and text: the port's sentences have new indices by now.
    with_text: By<'a, (&'a str, &'a str)>,
    /// The moves that have no row, by upstream's path.
    moves: By<'a, &'a str>,
}

impl<'a> Left<'a> {
    pub fn new(after: &'a Audit) -> Self {
        let mut left = Self::default();
        for finding in after.findings.iter().filter(|finding| finding.kind.is_difference()) {
            if let Some(place) = &finding.upstream {
                left.in_file.entry(&place.path).or_default().push(finding);
                for index in place.sentences.clone() {
                    left.on_sentence.entry((&place.path, index)).or_default().push(finding);
                }
                if finding.kind == Kind::Moved && finding.row.is_none() {
                    left.moves.entry(&place.path).or_default().push(finding);
                }
            }
            if let Some(place) = &finding.port {
                left.in_file.entry(&place.path).or_default().push(finding);
                if finding.kind.is_wording() && !has_own_row(finding) {
                    left.with_text.entry((&place.path, &place.text)).or_default().push(finding);
                }
            }
        }
        left
    }

    /// The findings that exist because `change` was not made.
    pub fn by(&mut self, change: &'a Change) -> Vec<&'a Finding> {
        let [new, port] = [&change.new, &change.port].map(Option::as_ref);
        let in_file = |place: Option<&'a Location>| {
            place.and_then(|place| self.in_file.get(&*place.path)).into_iter().flatten().copied()
        };
        let among = |kinds: &'static [Kind]| |finding: &&Finding| kinds.contains(&finding.kind);
        match change.kind {
            ChangeKind::FileAdded | ChangeKind::FileChanged => in_file(new).collect(),
            ChangeKind::FileMode => in_file(new).filter(among(&[Kind::FileMode])).collect(),
            ChangeKind::FileRemoved => {
                let is_conflict = change.state == State::Conflict;
                in_file(port).filter(|finding| is_conflict || !has_own_row(finding)).collect()
            }
            ChangeKind::FileRenamed => {
                let added = in_file(port).filter(among(&[Kind::FileAdded]));
                let others = in_file(new).filter(among(&[Kind::FileMoved, Kind::FileDropped]));
                others.chain(added.filter(|finding| !has_own_row(finding))).collect()
            }
            _ => self.by_sentences(change),
        }
    }

    fn by_sentences(&mut self, change: &'a Change) -> Vec<&'a Finding> {
        let mut findings = Vec::new();
        if let Some(new) = &change.new {
            let on = |index| self.on_sentence.get(&(&*new.path, index));
            findings.extend(new.sentences.clone().filter_map(on).flatten());
            // The diff may take either of two runs that changed places for the one that moved.
            if change.kind == ChangeKind::Moved {
                findings.extend(take_all(self.moves.get_mut(&*new.path)));
            }
        }
        if let Some(port) = &change.port {
            for text in std::iter::once(&port.text).chain(&change.port_sentences) {
                findings.extend(take_all(self.with_text.get_mut(&(&*port.path, &**text))));
            }
        }
        findings
    }
}

/// Each finding needs answering once. One stays, to show later changes that they have left a mark.
fn take_all<'a>(findings: Option<&mut Vec<&'a Finding>>) -> Vec<&'a Finding> {
    findings.map_or_else(Vec::new, |findings| std::mem::replace(findings, vec![findings[0]]))
}

fn has_own_row(finding: &Finding) -> bool {
    finding.row.is_some() && finding.status != Status::Waived
}
