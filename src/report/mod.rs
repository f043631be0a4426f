//! Every format renders the one [`Audit`](crate::Audit), and returns text.

pub mod diff;
mod entry;
pub mod evidence;
pub mod github;
pub mod headline;
pub mod json;
pub mod markdown;
pub mod marks;
mod remedy;
pub mod suggestions;
pub mod sync;
pub mod terminal;
pub mod text;

pub use entry::entry;

use crate::audit::{Finding, Kind};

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
    fn shows(&self, finding: &Finding) -> bool {
        self.only.is_empty() || self.only.contains(&finding.kind)
    }

    /// The command that runs `verb` on what this run compared.
    fn command(&self, verb: &str) -> String {
        let trees =
            self.trees.iter().flatten().map(|path| format!(" {}", terminal::shell_word(path)));
        format!("pstack-parity {verb}{}", trees.collect::<String>())
    }
}

/// `4933` as `4,933`.
pub fn number(count: usize) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", number(count / 1000), count % 1000),
    }
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}
