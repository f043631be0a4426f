//! The inputs that every output format of `score` and `diff` shares.

use crate::audit::{Audit, Finding, Passage, Since, Snapshot, worst_first};
use crate::model::{Kind, Result};
use crate::report::display::terminal;
use crate::report::passage::Reading;

/// The disclaimer that every report includes.
pub const CAVEAT: &str = "The score measures wording, not behaviour.";

/// The display options of `score`. They never change whether it passes.
#[derive(Debug, Clone, Default)]
pub struct View {
    /// Show only findings of these kinds. Empty means all kinds.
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

    /// A command line that runs `verb` on the same trees as this run, such as `pstack-parity diff up port`.
    pub(in crate::report) fn command(&self, verb: &str) -> String {
        let trees =
            self.trees.iter().flatten().map(|path| format!(" {}", terminal::shell_word(path)));
        format!("pstack-parity {verb}{}", trees.collect::<String>())
    }
}

/// An audit, with the snapshot from which the text around its passages is read.
pub struct Scored {
    pub snapshot: Snapshot,
    pub audit: Audit,
    pub since: Option<Since>,
}

impl Scored {
    /// Whether `finding` has appeared since the `--since` commit. Without `--since`, every finding is new.
    pub fn is_new(&self, finding: &Finding) -> bool {
        self.since.as_ref().is_none_or(|since| since.new.contains(&finding.id))
    }

    /// Lays out `passages` for display, with `context` sentences before and after each.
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
