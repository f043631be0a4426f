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
    /// The upstream and port paths given to `score UPSTREAM PORT`. `None` if the config names the folders.
    pub trees: Option<[String; 2]>,
}

impl View {
    pub(in crate::report) fn shows(&self, finding: &Finding) -> bool {
        self.only.is_empty() || self.only.contains(&finding.kind)
    }

    /// Returns the command line for the subcommand `verb`, followed by any upstream and port paths that this run was
    /// given. For example, `pstack-parity diff up port`.
    pub(in crate::report) fn command(&self, verb: &str) -> String {
        let trees =
            self.trees.iter().flatten().map(|path| format!(" {}", terminal::shell_word(path)));
        format!("pstack-parity {verb}{}", trees.collect::<String>())
    }
}

/// The result of comparing the port with upstream, together with the input files. Reports read the text around each
/// passage from those files.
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

    /// Groups the findings for which `wanted` is true into passages, and returns the most serious passages first.
    pub(in crate::report) fn worst_of(
        &self,
        wanted: impl Fn(&Finding) -> bool + Sync,
    ) -> Vec<Passage<'_>> {
        let mut passages = Passage::all(&self.audit.findings, wanted);
        worst_first(&mut passages);
        passages
    }
}
