//! The `report` command: its flags and its messages.

use super::console::{Console, Outcome};
use crate::commands;
use crate::commands::report::Outdated;
use crate::model::visible::show;
use crate::model::{Result, counted};
use crate::report::evidence::PAGE;

/// Write evidence/: a page, charts, a badge, the audit as JSON, and a history
#[derive(clap::Args)]
pub struct ReportFlags {
    /// Write nothing, and fail if any file is out of date or was edited
    #[arg(long)]
    check: bool,
    /// The name of this run's row in the history [default: the pinned version]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new(), allow_hyphen_values = true)]
    label: Option<String>,
}

impl ReportFlags {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let workspace = console.workspace()?;
        let label = self.label.as_deref();
        if self.check {
            let outdated = commands::report::check(&workspace, label)?;
            let line = |file: &Outdated| {
                let state = if file.is_missing { "missing" } else { "out of date" };
                format!("{state}: {}\n", show(&file.path))
            };
            console.print(&outdated.iter().map(line).collect::<String>())?;
            console.tell(if outdated.is_empty() {
                "The evidence is current.\n"
            } else {
                "Write it again: pstack-parity report\n"
            })?;
            return Ok(Outcome::passed_if(outdated.is_empty()));
        }
        let writer = workspace.writer()?;
        let plan = commands::report::write(&workspace, label)?;
        writer.apply(&plan)?;
        let done = if plan.is_empty() {
            "The evidence is current".to_owned()
        } else {
            format!("Wrote {}", counted(plan.edits.len(), "file"))
        };
        console.tell(&format!("{done}. Open {PAGE}\n"))?;
        Ok(Outcome::Passed)
    }
}
