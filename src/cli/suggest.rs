//! The `suggest` command: prints suggested rules and rows, and saves them if `--write` is given.

use super::console::{Console, Outcome};
use crate::commands;
use crate::formats::decisions::Reason;
use crate::model::Result;
use crate::report::suggestions;

/// Learn renames, folder maps and repeated findings from the two trees
#[derive(clap::Args)]
pub struct SuggestFlags {
    /// Add the rules to the config, and the rows to the decisions file
    #[arg(long)]
    write: bool,
    /// The reason for all of them [default: backlog]
    #[arg(long, value_name = "TEXT", requires = "write", allow_hyphen_values = true)]
    reason: Option<String>,
}

impl SuggestFlags {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let workspace = console.workspace()?;
        let writer = self.write.then(|| workspace.writer()).transpose()?;
        let reason = self.reason.map(|text| Reason::new(&text, None));
        let (suggested, plan) = commands::suggest::run(&workspace, reason.as_ref(), self.write)?;
        writer.iter().try_for_each(|writer| writer.apply(&plan))?;
        console.print(&suggestions::render(&suggested))?;
        console.tell(&suggestions::outcome(&suggested, self.write))?;
        Ok(Outcome::Passed)
    }
}
