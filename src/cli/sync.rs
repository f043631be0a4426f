//! `sync`.

use super::console::{Console, Outcome, current_folder};
use crate::audit::Target;
use crate::commands::sync::{SyncRequest, Synced};
use crate::formats::decisions::Reason;
use crate::merge::{Change, State, Upgrade};
use crate::model::{Result, counted};
use crate::report::terminal::shell_word;
use crate::{commands, report};

/// Show what a new upstream release asks of the port, and take it
#[derive(clap::Args)]
pub struct SyncFlags {
    /// The new upstream: a folder, or a tag, branch or commit of the pinned origin
    #[arg(long, value_name = "DIR|REV", value_hint = clap::ValueHint::DirPath)]
    to: String,
    /// Which upstream, when there are several
    #[arg(long)]
    name: Option<String>,
    /// Write the ready changes into the port, and move the pin
    #[arg(long)]
    apply: bool,
    /// Decline a change, or all changes to a file or folder
    #[arg(long, value_name = "ID|PATH", requires = "reason", num_args = 1..)]
    skip: Vec<Target>,
    /// Why they are declined
    #[arg(long, value_name = "TEXT", requires = "skip", allow_hyphen_values = true)]
    reason: Option<String>,
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: SyncFormat,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum SyncFormat {
    /// Every change
    Text,
    /// The same, for programs
    Json,
    /// A port audit to publish
    Markdown,
}

impl SyncFlags {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let (workspace, here) = (console.workspace()?, current_folder()?);
        let writer = self.apply.then(|| workspace.writer()).transpose()?;
        let reason = self.reason.as_ref().map(|text| Reason::new(text, None));
        let request = SyncRequest {
            to: &self.to,
            here: &here,
            name: self.name.as_deref(),
            skip: reason.as_ref().map(|reason| (&self.skip[..], reason)),
            applies: self.apply,
        };
        let (Synced { upgrade: sync, saved }, plan) = commands::sync::run(&workspace, &request)?;
        writer.iter().try_for_each(|writer| writer.apply(&plan))?;
        match self.format {
            SyncFormat::Text => console.print(&report::sync::text(&sync, self.apply)),
            SyncFormat::Json => console.emit(&report::sync::json(&sync, self.apply)),
            SyncFormat::Markdown => console.print(&report::sync::audit(&sync, self.apply)),
        }?;
        if self.format == SyncFormat::Text {
            console.tell(&self.next_step(&sync, saved))?;
        }
        Ok(Outcome::passed_if(self.apply || !sync.changes.iter().any(Change::is_pending)))
    }

    fn next_step(&self, sync: &Upgrade, saved: Option<String>) -> String {
        let conflicts = sync.count(State::Conflict);
        match saved {
            Some(path) if conflicts > 0 => format!(
                "Moved the pin, and saved {path}.\nThe gate is red until {} ported or given a reason: pstack-parity diff --unexplained\n",
                counted(conflicts, "conflict") + if conflicts == 1 { " is" } else { " are" }
            ),
            Some(path) => format!("Moved the pin, and saved {path}.\nNext: pstack-parity score\n"),
            None if self.apply || sync.changes.is_empty() => String::new(),
            None => {
                let name = self
                    .name
                    .as_ref()
                    .map(|name| format!(" --name {}", shell_word(name)))
                    .unwrap_or_default();
                if self.skip.is_empty() {
                    format!(
                        "Nothing was written. To take it: pstack-parity sync --to {}{name} --apply\n",
                        shell_word(&self.to)
                    )
                } else {
                    "Nothing was written. To take it, and record what is skipped, add --apply.\n"
                        .to_owned()
                }
            }
        }
    }
}
