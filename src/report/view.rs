//! What every format of an audit shares.

use super::terminal;
use crate::audit::Finding;
use crate::model::Kind;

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
    pub(super) fn shows(&self, finding: &Finding) -> bool {
        self.only.is_empty() || self.only.contains(&finding.kind)
    }

    /// The command that runs `verb` on what this run compared.
    pub(super) fn command(&self, verb: &str) -> String {
        let trees =
            self.trees.iter().flatten().map(|path| format!(" {}", terminal::shell_word(path)));
        format!("pstack-parity {verb}{}", trees.collect::<String>())
    }
}
