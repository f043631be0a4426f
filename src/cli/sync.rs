//! The `sync` command: its flags, its output format, and the next step that it suggests.

use super::console::{Console, Outcome, current_folder};
use crate::audit::Target;
use crate::commands::sync::{SyncRequest, Synced};
use crate::formats::decisions::Reason;
use crate::merge::{Change, Write};
use crate::model::{Error, Result, counted};
use crate::report::display::terminal::shell_word;
use crate::store::Workspace;
use crate::{commands, report};

/// Show the changes in a new upstream release, and merge them with --apply
#[derive(clap::Args)]
pub struct SyncFlags {
    /// The new upstream: a folder, or a tag, branch or commit of the pinned origin [default: the
    /// default branch of every pinned origin]
    #[arg(long, value_name = "DIR|REV", value_hint = clap::ValueHint::DirPath)]
    to: Option<String>,
    /// Which upstream, when there are several
    #[arg(long)]
    name: Option<String>,
    /// Write the ready changes into the port, and move the pin
    #[arg(long)]
    apply: bool,
    /// Print the edits of the port as a unified diff
    #[arg(long, conflicts_with = "format")]
    patch: bool,
    /// Use this folder of the new upstream, if upstream has moved its files
    #[arg(long, value_name = "DIR")]
    subdir: Option<String>,
    /// Allow a commit older than the pin, or a tree that lacks most pinned files
    #[arg(long)]
    force: bool,
    /// Decline a change, the changes to a file or folder, or those of a commit or pull request
    #[arg(long, value_name = "ID|PATH|COMMIT|#NUMBER", requires = "reason", num_args = 1..)]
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
        let workspace = console.workspace()?;
        let targets = match &self.to {
            Some(to) => vec![(self.name.clone(), to.clone())],
            None => commands::sync::default_targets(&workspace, self.name.as_deref())?,
        };
        if targets.len() > 1 && (!self.skip.is_empty() || self.subdir.is_some()) {
            return Err(Error::new(
                "--skip and --subdir are for one upstream; say which with --name",
            ));
        }
        let mut is_done = true;
        // Sync every upstream before reporting errors, so that an unreachable one does not hide the others' changes.
        let results = targets.iter().map(|(name, to)| {
            let name = name.as_deref().filter(|_| targets.len() > 1 || self.name.is_some());
            self.sync(&workspace, name, to, console).map(|done| is_done &= done)
        });
        Error::gather(results)?;
        Ok(Outcome::passed_if(is_done))
    }

    /// Syncs one upstream, and prints the result. Returns `true` if `--apply` was given, or if there is no change to
    /// apply and no conflict.
    fn sync(
        &self,
        workspace: &Workspace,
        name: Option<&str>,
        to: &str,
        console: &Console,
    ) -> Result<bool> {
        let here = current_folder()?;
        let writer = self.apply.then(|| workspace.writer()).transpose()?;
        let reason = self.reason.as_ref().map(|text| Reason::new(text, None));
        let request = SyncRequest {
            to,
            here: &here,
            subdir: self.subdir.as_deref(),
            force: self.force,
            name,
            skip: reason.as_ref().map(|reason| (&self.skip[..], reason)),
            applies: self.apply,
        };
        let (synced, plan) = commands::sync::run(workspace, &request)?;
        let sync = &synced.upgrade;
        let patch = self.patch.then(|| report::sync::patch(&synced.writes)).transpose()?;
        writer.iter().try_for_each(|writer| writer.apply(&plan))?;
        match self.format {
            _ if let Some(patch) = patch => console.emit_text(&patch),
            SyncFormat::Text => console.print(&report::sync::text(sync, self.apply)),
            SyncFormat::Json => console.emit(report::sync::json(sync, self.apply)),
            SyncFormat::Markdown => {
                console.print(&report::sync::audit(sync, self.apply, report::sync::JOB_SUMMARY))
            }
        }?;
        if self.format == SyncFormat::Text && !self.patch {
            console.print(&report::left_out::private(&synced.private))?;
            let new = synced.writes.iter().filter(|_| self.apply).filter_map(Write::new_path);
            console.print(&report::left_out::ignored(&workspace.ignored_among(new)?))?;
            console.tell(&self.next_step(&request, &synced))?;
        }
        Ok(self.apply || !sync.changes.iter().any(Change::is_pending))
    }

    fn next_step(
        &self,
        request: &SyncRequest<'_>,
        Synced { upgrade: sync, saved, open_conflicts, .. }: &Synced,
    ) -> String {
        let conflicts = *open_conflicts;
        match saved {
            Some(path) if conflicts > 0 => format!(
                "Moved the pin, and saved {path}.\nThe gate is red until {} settled: pstack-parity resolve\n",
                counted(conflicts, "conflict") + if conflicts == 1 { " is" } else { " are" }
            ),
            Some(path) => format!("Moved the pin, and saved {path}.\nNext: pstack-parity score\n"),
            None if self.apply || sync.changes.is_empty() => String::new(),
            None => {
                let options = [
                    ("to", self.to.as_deref()),
                    ("name", request.name),
                    ("subdir", request.subdir),
                ]
                .into_iter();
                let options = options
                    .filter_map(|(flag, value)| Some(format!(" --{flag} {}", shell_word(value?))));
                let options: String =
                    options.chain(self.force.then(|| " --force".to_owned())).collect();
                if self.skip.is_empty() {
                    format!(
                        "Nothing was written. To take it: pstack-parity sync{options} --apply\n"
                    )
                } else {
                    "Nothing was written. To take it, and record what is skipped, add --apply.\n"
                        .to_owned()
                }
            }
        }
    }
}
