//! What every format of an audit shares.

use crate::audit::{Audit, Finding, Passage, Since, Snapshot, worst_first};
use crate::model::{Kind, Result};
use crate::report::display::terminal;
use crate::report::passage::Reading;

/// The line that every report carries.
pub const CAVEAT: &str = "The score measures wording, not behaviour.";

/// What to show of an audit. It never changes the result.
#[derive(Debug, Clone, Default)]
pub struct View {
    /// Only findings of these kinds, unless empty.
    pub only: Vec<Kind>,
    /// Whether to list every file.
    pub files: bool,
    /// The two paths on the command line, when there is no workspace.
    pub trees: Option<[String; 2]>,
}

impl View {
    pub(in crate::report) fn shows(&self, finding: &Finding) -> bool {
        self.only.is_empty() || self.only.contains(&finding.kind)
    }

    /// The command that runs `verb` on what this run compared.
    pub(in crate::report) fn command(&self, verb: &str) -> String {
        let trees =
            self.trees.iter().flatten().map(|path| format!(" {}", terminal::shell_word(path)));
        format!("pstack-parity {verb}{}", trees.collect::<String>())
    }
}

/// An audit, with the files that give its passages their context.
pub struct Scored {
    pub snapshot: Snapshot,
    pub audit: Audit,
    pub since: Option<Since>,
}

impl Scored {
    /// Whether `finding` is one of those that the change brought; with no `--since`, all are.
    pub fn is_new(&self, finding: &Finding) -> bool {
        self.since.as_ref().is_none_or(|since| since.new.contains(&finding.id))
    }

    /// `passages` as lines, with so many sentences of `context` on each side.
    pub(in crate::report) fn read<'a>(
        &self,
        passages: &'a [Passage<'a>],
        context: usize,
    ) -> Result<Vec<Reading<'a>>> {
        Reading::all(passages, (&self.snapshot, &self.audit), context)
    }

    /// The passages of the `wanted` findings, the worst first.
    pub(in crate::report) fn worst_of(
        &self,
        wanted: impl Fn(&Finding) -> bool + Sync,
    ) -> Vec<Passage<'_>> {
        let mut passages = Passage::all(&self.audit.findings, wanted);
        worst_first(&mut passages);
        passages
    }
}
