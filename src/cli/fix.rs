//! The `fix` command: its flags and its messages.

use super::console::{Console, Outcome};
use crate::commands;
use crate::model::Result;
use crate::model::path::Glob;
use crate::report::fixes;

/// Apply the declared renames to the port's carried text
#[derive(clap::Args)]
pub struct FixFlags {
    /// Only in these files, folders or globs of the port
    #[arg(value_name = "PATH")]
    paths: Vec<Glob>,
    /// Write nothing, and fail if there is a rename to make
    #[arg(long)]
    check: bool,
}

impl FixFlags {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let workspace = console.workspace()?;
        let plan = || commands::fix::run(&workspace, &self.paths, self.check);
        let found = if self.check { plan()?.0 } else { workspace.carry_out(plan)? };
        let list = fixes::text(&found);
        let counts = fixes::counts(&found);
        if self.check { console.print(&list) } else { console.tell(&list) }?;
        console.tell(&match &counts {
            Some(counts) if self.check => {
                format!("To make the renames in {counts}, leave out --check.\n")
            }
            Some(counts) => format!("Made the renames in {counts}.\n"),
            None => "There is no rename to make.\n".to_owned(),
        })?;
        Ok(Outcome::passed_if(!self.check || counts.is_none()))
    }
}
