//! The `pin` command: its flags and its messages.

use super::console::{Console, Outcome, current_folder};
use crate::commands;
use crate::commands::pin::check::{Checked, LockState};
use crate::commands::pin::{PinRequest, Pinned};
use crate::formats::lock;
use crate::formats::paths::{CONFIG, LOCK};
use crate::model::visible::show;
use crate::model::{Error, Result, counted};
use crate::report::display::terminal::{listed, shell_word};
use crate::report::{base, left_out};
use crate::store::{Source, Workspace};

/// Vendor an upstream and lock it; with no arguments, restore all from the lock
#[derive(clap::Args)]
pub struct PinFlags {
    /// A git URL, a local repository or a plain folder
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    source: Option<String>,
    /// The upstream's name, as in upstream/NAME [default: the source's name]
    #[arg(long, requires = "source", value_parser = name)]
    name: Option<String>,
    /// A tag, branch or commit [default: HEAD]
    #[arg(long, requires = "source")]
    rev: Option<String>,
    /// The folder of the source to take
    #[arg(long, requires = "source", value_name = "DIR")]
    subdir: Option<String>,
    /// Find and pin the commit and folder that this port was made from; search up to --rev
    #[arg(long, requires = "source", value_name = "PORT", value_hint = clap::ValueHint::DirPath)]
    find_base: Option<String>,
    /// Fetch each locked commit, and fail if the lock or the copy differs from it
    #[arg(long, conflicts_with = "source")]
    check: bool,
}

fn name(typed: &str) -> Result<String, &'static str> {
    let rule = "a name is letters, digits, `.`, `_` and `-`, and starts with a letter or a digit";
    lock::is_valid_name(typed).then(|| typed.to_owned()).ok_or(rule)
}

impl PinFlags {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let here = current_folder()?;
        let found = Workspace::above(&here, CONFIG).or_else(|| Workspace::above(&here, LOCK));
        let workspace = found.unwrap_or_else(|| Workspace::at(&here));
        if self.check {
            return check(&workspace, console);
        }
        let message = match &self.source {
            Some(source) => {
                let rev = self.rev.as_deref();
                let subdir = self.subdir.as_deref();
                let source = Source { origin: &workspace.origin(&here, source), rev, subdir };
                let port = self.find_base.as_ref().map(|port| workspace.path_from(&here, port));
                let request =
                    PinRequest { source, name: self.name.as_deref(), port: port.as_deref() };
                let pinned = workspace.carry_out(|| commands::pin::vendor(&workspace, &request))?;
                pinned.base.iter().try_for_each(|base| console.print(&base::text(base)))?;
                summary(&pinned, port.as_deref(), workspace.has(CONFIG))
            }
            None => match &workspace.carry_out(|| commands::pin::restore(&workspace))?[..] {
                [] => NOTHING_TO_RESTORE.to_owned(),
                folders => folders.iter().map(|folder| format!("Restored {folder}.\n")).collect(),
            },
        };
        console.tell(&message)?;
        Ok(Outcome::Passed)
    }
}

const NOTHING_TO_RESTORE: &str = "Every upstream is as it was pinned, says the lock. \
    To check the lock itself: pstack-parity pin --check\n";

fn check(workspace: &Workspace, console: &Console) -> Result<Outcome> {
    let all = commands::pin::check::run(workspace)?;
    let differs = all.iter().any(Checked::differs);
    let mut unreachable = Vec::new();
    for Checked { name, lock, edited } in all {
        let state = match lock {
            LockState::Matches(commit) => {
                format!("the lock matches commit {commit:.12} of its origin")
            }
            LockState::Differs(parts) => format!(
                "the lock differs from its commit in {}; pin that commit again",
                listed(&parts)
            ),
            LockState::NotThere(error) => format!("the lock names what is not there: {error}"),
            LockState::NoCommit => {
                "it is from a plain folder, so only its copy can be checked".to_owned()
            }
            LockState::Unreachable(error) => {
                unreachable.push(Err::<(), _>(error));
                "the lock was not checked, since its origin cannot be reached".to_owned()
            }
        };
        console.print(&format!("{name}: {state}.\n"))?;
        if !edited.is_empty() {
            let remedy = "restore it with `pstack-parity pin`";
            let edited = listed(&edited);
            console.print(&format!(
                "{name}: the copy differs from the lock in {edited}; {remedy}.\n"
            ))?;
        }
    }
    if differs { Ok(Outcome::Failed) } else { Error::gather(unreachable).map(|_| Outcome::Passed) }
}

fn summary(
    Pinned { name, pin, submodules, private, .. }: &Pinned,
    port: Option<&str>,
    has_config: bool,
) -> String {
    let folder = lock::folder(name);
    let port = port.map_or("PORT".to_owned(), shell_word);
    let mut text = format!("Pinned {} in {folder}", counted(pin.files.len(), "file"));
    text.extend(pin.subdir.iter().map(|subdir| format!(", from the folder {}", show(subdir))));
    text.extend(pin.version.iter().map(|version| format!(", version {}", show(version))));
    text.extend(pin.commit.iter().map(|commit| format!(", commit {commit:.12}")));
    text += ".\n";
    text.extend(submodules.iter().map(|path| format!("Left out the submodule {}.\n", show(path))));
    text += &left_out::private(private);
    text.extend((!has_config).then(|| format!("Next: pstack-parity init {folder} {port}\n")));
    text
}
