//! The counts of sentences and findings that an audit reports.

use serde::{Serialize, Serializer};

use crate::audit::findings::finding::{Finding, Fit};
use crate::model::{Percent, Status, Verdict};

/// The number of upstream sentences with each verdict, and the number of port sentences.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Counts {
    verdicts: [usize; 5],
    /// The number of sentences in the port.
    pub port: usize,
    /// The number of port sentences that are paired with no upstream sentence.
    pub added: usize,
    /// The number of dropped sentences whose block the port has rewritten in other words.
    pub rewritten: usize,
}

impl Counts {
    /// Returns the number of upstream sentences with this `verdict`.
    pub fn of(&self, verdict: Verdict) -> usize {
        self.verdicts[verdict as usize]
    }

    pub(in crate::audit) fn count(&mut self, verdict: Verdict, sentences: usize) {
        self.verdicts[verdict as usize] += sentences;
    }

    /// Returns the number of upstream sentences.
    pub fn upstream(&self) -> usize {
        self.verdicts.iter().sum()
    }

    /// Returns the number of upstream sentences that are verbatim, renamed or reworded.
    pub fn carried(&self) -> usize {
        self.of(Verdict::Verbatim) + self.of(Verdict::Renamed) + self.of(Verdict::Reworded)
    }

    /// Returns the percentage of upstream sentences that are carried.
    pub fn percent(&self) -> Percent {
        Percent::of(self.carried(), self.upstream())
    }

    /// Whether at least a tenth of upstream's sentences are in rewritten blocks and count as dropped. The carried
    /// percentage then understates how much of the content the port has.
    pub(crate) fn is_largely_rewritten(&self) -> bool {
        self.rewritten > 0 && 10 * self.rewritten >= self.upstream()
    }

    /// Returns the number of sentences that need a reason: those that are reworded, altered, dropped or added.
    pub fn drift(&self) -> usize {
        self.upstream() - self.of(Verdict::Verbatim) - self.of(Verdict::Renamed) + self.added
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        Verdict::ALL.iter().for_each(|&verdict| self.count(verdict, other.of(verdict)));
        self.port += other.port;
        self.added += other.added;
        self.rewritten += other.rewritten;
    }
}

impl Serialize for Counts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("upstream", &self.upstream())?;
        map.serialize_entry("port", &self.port)?;
        map.serialize_entry("carried", &self.carried())?;
        map.serialize_entry("carried_percent", &(self.upstream() > 0).then(|| self.percent()))?;
        for &verdict in Verdict::ALL {
            map.serialize_entry(verdict.name(), &self.of(verdict))?;
        }
        map.serialize_entry("rewritten", &self.rewritten)?;
        map.serialize_entry("added", &self.added)?;
        map.end()
    }
}

/// The totals of an audit.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Summary {
    /// The sentence counts of all compared files, added up.
    #[serde(flatten)]
    pub sentences: Counts,
    /// The number of upstream sentences in files that an `[[exclude]]` covers. No other count includes them.
    pub excluded: usize,
    /// The number of findings, whatever their status.
    pub findings: usize,
    /// The number of findings that a row explains.
    pub explained: usize,
    /// The number of findings whose reason is `backlog`: they are recorded, but nobody has reviewed them.
    pub backlog: usize,
    /// The number of findings that pass because of a waiver, or because the config's `allow` lists their kind.
    pub waived: usize,
    /// The number of findings that have no reason, and so fail the run.
    pub unexplained: usize,
    /// How many rows match a finding but are incomplete, because they lack its place or the hash of its file or
    /// section. `accept --renew` fills those in.
    pub incomplete_rows: usize,
}

impl Summary {
    pub(in crate::audit) fn new(sentences: Counts, excluded: usize, findings: &[Finding]) -> Self {
        let mut counts = [0; 4];
        let mut incomplete = foldhash::HashSet::default();
        for finding in findings {
            counts[finding.status as usize] += 1;
            if finding.fit == Fit::Incomplete {
                incomplete.extend(finding.rows());
            }
        }
        Self {
            incomplete_rows: incomplete.len(),
            sentences,
            excluded,
            findings: findings.len(),
            explained: counts[Status::Explained as usize],
            backlog: counts[Status::Backlog as usize],
            waived: counts[Status::Waived as usize],
            unexplained: counts[Status::Unexplained as usize],
        }
    }

    /// Returns the number of findings with this `status`.
    pub fn of(&self, status: Status) -> usize {
        match status {
            Status::Unexplained => self.unexplained,
            Status::Backlog => self.backlog,
            Status::Waived => self.waived,
            Status::Explained => self.explained,
        }
    }
}
