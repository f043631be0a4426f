//! The reasons that the port has given for differing from upstream's files and sentences.

use foldhash::HashMap;

use crate::audit::{Audit, Finding};
use crate::formats::decisions::Reason;
use crate::model::Kind;

pub struct Refusals<'a>(HashMap<(&'a str, Option<usize>), &'a Finding>);

impl<'a> Refusals<'a> {
    pub fn new(audit: &'a Audit) -> Self {
        let mut reasons = HashMap::default();
        for finding in audit.findings.iter().filter(|finding| !finding.is_open()) {
            let Some(place) = &finding.upstream else { continue };
            if finding.kind.is_wording() {
                reasons.extend(
                    place.sentences.clone().map(|index| ((&*place.path, Some(index)), finding)),
                );
            } else if matches!(finding.kind, Kind::FileDropped | Kind::FileChanged) {
                reasons.insert((&*place.path, None), finding);
            }
        }
        Self(reasons)
    }

    /// Why the upstream file at `path`, or this sentence of it, is not carried as it is.
    /// What the gate merely allows has no reason.
    pub fn get(&self, path: &str, sentence: Option<usize>) -> Option<Reason> {
        let finding = self.0.get(&(path, sentence))?;
        Some(Reason { text: finding.reason.clone()?, refs: finding.refs.clone() })
    }
}
