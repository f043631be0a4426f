//! The reasons that the port has given for differing from upstream's files and sentences.

use foldhash::{HashMap, HashSet};

use super::declined::Declined;
use crate::audit::{Audit, Finding, Snapshot};
use crate::formats::decisions::{Key, Reason, Row, Scope, Waiver, is_placeholder};
use crate::model::{Kind, Status};

pub struct GivenReasons<'a> {
    /// The findings that have a reason, by upstream path and sentence index (`None` for the whole file).
    findings: HashMap<(&'a str, Option<usize>), &'a Finding>,
    waivers: Vec<(&'a Row, &'a Waiver)>,
    /// The upstream files that the port has dropped with a reason, wholly or in part.
    with_drops: HashSet<&'a str>,
    audit: &'a Audit,
    /// Sentences that the port left out on purpose, and that upstream has since removed from their files. Upstream may
    /// have moved them elsewhere, so the sync watches for them.
    pub declined: Declined,
}

/// The recorded reasons why one file of the port changes or drops upstream's sentences. The default has none.
#[derive(Default)]
pub struct Reasons<'a> {
    given: Option<&'a GivenReasons<'a>>,
    upstream: &'a str,
    /// The sentences that a waiver lets the port drop in this file, each with its reason.
    waived: HashMap<&'a str, &'a Reason>,
}

impl<'a> GivenReasons<'a> {
    pub fn new(snapshot: &'a Snapshot, audit: &'a Audit) -> Self {
        let mut findings = HashMap::<_, &Finding>::default();
        for finding in audit.findings.iter().filter(|it| !it.is_open() || it.is_in_conflict()) {
            let Some(place) = &finding.upstream else { continue };
            if finding.kind.is_wording() {
                findings.extend(
                    place.sentences.clone().map(|index| ((&*place.path, Some(index)), finding)),
                );
            } else if matches!(finding.kind, Kind::FileDropped | Kind::FileChanged) {
                findings.insert((&*place.path, None), finding);
            }
        }
        let waivers = snapshot.decisions.rows().iter().filter_map(|row| match &row.scope {
            Scope::Waiver(waiver) if !is_placeholder(&row.reason.text) => Some((row, &**waiver)),
            _ => None,
        });
        let with_drops =
            findings.iter().filter(|it| is_drop(it.1)).map(|((path, _), _)| *path).collect();
        Self {
            findings,
            with_drops,
            waivers: waivers.collect(),
            audit,
            declined: Declined::default(),
        }
    }

    /// Returns the recorded reason why the port changed or dropped the upstream file at `path`. If `sentence` is given,
    /// returns the reason for the sentence with that index instead.
    ///
    /// A difference that passes only because its kind is allowed, as with `--allow`, has no reason.
    pub fn get(&self, path: &str, sentence: Option<usize>) -> Option<Reason> {
        let finding = self.findings.get(&(path, sentence))?;
        if finding.is_in_conflict() {
            return finding.old_reason();
        }
        Some(Reason { text: finding.reason.clone()?, refs: finding.refs.clone() })
    }

    /// Whether the port has dropped the upstream file at `path`, or any of it, with a reason.
    pub fn has_declined_in(&self, path: &str) -> bool {
        self.with_drops.contains(path)
    }

    pub fn has_declined(&self, path: &str, sentence: usize) -> bool {
        let mut findings =
            [Some(sentence), None].into_iter().filter_map(|it| self.findings.get(&(path, it)));
        findings.any(|it| is_drop(it))
    }

    fn waivers_at(&self, file: &str, kind: Kind) -> impl Iterator<Item = (&'a Row, &'a Waiver)> {
        self.waivers.iter().copied().filter(move |(row, waiver)| {
            let upstream = waiver.upstream.as_deref().unwrap_or_default();
            waiver.fits(&row.file, Key { file, kind, upstream, port: "", place: None })
        })
    }

    /// Returns the reason of a waiver that lets the port omit the file at path `file`, whatever its content.
    pub fn of_path(&self, file: &str) -> Option<Reason> {
        let mut waivers = self.waivers_at(file, Kind::FileDropped);
        waivers.find(|it| it.1.upstream.is_none()).map(|(row, _)| row.reason.clone())
    }

    /// If a waiver covers every difference in this port file, returns the waiver's reason. A sync does not merge such a
    /// file.
    ///
    /// There is one exception. If the waiver's path is a glob and the file also has ordinary rows, the file is merged.
    pub fn of_waived_file(&self, file: &str) -> Option<Reason> {
        let findings = &self.audit.findings;
        let here = findings[findings.partition_point(|it| *it.file < *file)..].iter();
        let mut here = here.take_while(|it| *it.file == *file);
        let has_rows = here.any(|it| {
            it.kind.is_difference() && matches!(it.status, Status::Explained | Status::Backlog)
        });
        let is_own = |waiver: &Waiver| {
            waiver.upstream.is_none()
                && waiver.kind.is_none_or(|kind| kind == Kind::FileChanged)
                && !(waiver.glob.is_some() && has_rows)
        };
        self.waivers_at(file, Kind::FileChanged)
            .find(|it| is_own(it.1))
            .map(|(row, _)| row.reason.clone())
    }

    pub fn in_file(&'a self, upstream: &'a str, port: &str) -> Reasons<'a> {
        Reasons { given: Some(self), upstream, ..self.in_new_file(port) }
    }

    /// Returns the reasons for dropping sentences from a file that is about to be created at the path `port`. Only
    /// waivers can give such reasons, since the file has no findings yet.
    pub fn in_new_file(&'a self, port: &str) -> Reasons<'a> {
        let waivers = self.waivers_at(port, Kind::Dropped);
        let waived =
            waivers.filter_map(|(row, waiver)| Some((waiver.upstream.as_deref()?, &row.reason)));
        Reasons { waived: waived.collect(), ..Reasons::default() }
    }
}

impl Reasons<'_> {
    /// Returns the port's reason for changing or dropping the sentence with this index in the old upstream file.
    pub fn of(&self, sentence: usize) -> Option<Reason> {
        self.given?.get(self.upstream, Some(sentence))
    }

    /// Returns the reason of a waiver that lets the port drop the sentence `text` anywhere in this file.
    pub fn of_waived(&self, text: &str) -> Option<Reason> {
        self.waived.get(text).copied().cloned()
    }

    pub fn is_declined(&self, text: &str) -> bool {
        self.given.is_some_and(|given| given.declined.contains(text))
    }

    pub fn waives_any(&self) -> bool {
        !self.waived.is_empty()
    }
}

fn is_drop(finding: &Finding) -> bool {
    matches!(finding.kind, Kind::Dropped | Kind::FileDropped) && finding.reason.is_some()
}
