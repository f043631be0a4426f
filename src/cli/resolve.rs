//! The `resolve` command: its flags, and the list of open conflicts.

use super::console::{Console, ListFormat, Outcome, read_input};
use super::keys::can_ask;
use super::resolve_interactive;
use crate::audit::Target;
use crate::commands::resolve::{self, ResolveRequest, ResolveSession, Resolved};
use crate::formats::decisions::Reason;
use crate::merge::Answer;
use crate::model::{Error, Result, counted};
use crate::report::sync::conflicts;
use crate::store::Workspace;

/// Settle the conflicts that a sync left
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("answer").args(["take", "text"]).conflicts_with("format"))]
pub struct ResolveFlags {
    /// The conflicts to settle, or dropped upstream files to copy into the port [default: all conflicts]
    #[arg(value_name = "ID|PATH")]
    targets: Vec<Target>,
    /// Whose text to use
    #[arg(long, value_name = "SIDE")]
    take: Option<Side>,
    /// Put the text of this file in place of the port's; `-` is standard input
    #[arg(long, value_name = "FILE", requires = "targets")]
    text: Option<String>,
    /// Why the port still differs [default: the reason that it had]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    /// With --take port: make these paths the port's own, and never ask about them again
    #[arg(long, requires_all = ["take", "targets"])]
    always: bool,
    /// Give the section of each conflict one row, as `accept --whole-section` does
    #[arg(long, requires = "answer", conflicts_with = "always")]
    whole_section: bool,
    /// List the conflicts in this format, and ask nothing
    #[arg(long)]
    format: Option<ListFormat>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Side {
    /// Upstream's new text, with the port's renames
    Upstream,
    /// The port's text, as it is
    Port,
    /// The proposed word-by-word merge of both texts
    Merged,
}

impl ResolveFlags {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let workspace = console.workspace()?;
        let reason = self.reason.as_ref().map(|it| Reason::new(it, None));
        let answer = match (self.take, &self.text) {
            (Some(Side::Upstream), _) => Answer::Upstream,
            (Some(Side::Port), _) => Answer::Port,
            (Some(Side::Merged), _) => Answer::Merged,
            (_, Some(file)) => Answer::Text(read_input(file)?),
            _ if self.format.is_none() && can_ask() => {
                return resolve_interactive::run(
                    &workspace,
                    &self.targets,
                    reason.as_ref(),
                    console,
                );
            }
            _ => return self.list(&workspace, console),
        };
        if self.always && (answer != Answer::Port || self.targets.iter().any(|it| it.id.is_some()))
        {
            return Err(Error::new("--always goes with paths and --take port"));
        }
        let request = ResolveRequest {
            targets: &self.targets,
            answer,
            reason: reason.as_ref(),
            always: self.always,
            whole_section: self.whole_section,
        };
        let Resolved { settled, brought, open, warnings } =
            workspace.carry_out(|| resolve::run(&ResolveSession::load(&workspace)?, &request))?;
        console.print(&conflicts::warnings(&warnings))?;
        let brought = if brought > 0 {
            format!(", and brought in {}", counted(brought, "file"))
        } else {
            String::new()
        };
        console.tell(&format!(
            "Settled {}{brought}. {}",
            counted(settled, "conflict"),
            resolve_interactive::open_count_message(open)
        ))?;
        Ok(Outcome::Passed)
    }

    fn list(&self, workspace: &Workspace, console: &Console) -> Result<Outcome> {
        let session = &ResolveSession::load(workspace)?;
        let named = session.named(&self.targets);
        if self.format == Some(ListFormat::Json) {
            return console.emit(conflicts::json(&named)).map(|()| Outcome::Passed);
        }
        console.print(&conflicts::list(&named))?;
        console.tell(&resolve_interactive::open_count_message(session.conflicts.len()))?;
        if let count @ 1.. = session.count_waiting_without_conflict() {
            console.tell(&format!(
                "{} a row with no reason, and no stored texts. See them with `pstack-parity diff --unexplained`, then edit the port, or give a reason with `pstack-parity accept`.\n",
                counted(count, "finding") + if count == 1 { " has" } else { " have" }
            ))?;
        }
        session
            .kept_before(workspace)?
            .into_iter()
            .try_for_each(|path| console.tell(&resolve_interactive::always_hint(path)))?;
        if let Some(first) = named.first() {
            console.tell(&format!("To settle one: pstack-parity resolve {} --take upstream, --take port or --text FILE\n", first.id))?;
            if session.suits_section_row(first) {
                console.tell("Its section is mostly rewritten. Add --whole-section to give all of that one row.\n")?;
            }
        }
        Ok(Outcome::Passed)
    }
}
