//! `pin`.

use std::path::Path;

use pstack_parity::config::CONFIG;
use pstack_parity::edit::pin;
use pstack_parity::lock::{self, LOCK};
use pstack_parity::plan::Plan;
use pstack_parity::report::counted;
use pstack_parity::text::visible::show;
use pstack_parity::workspace::{Source, Workspace};
use pstack_parity::{Error, Result};

use super::{Console, Outcome};

/// Vendor an upstream and lock it; with no arguments, restore all from the lock
#[derive(clap::Args)]
pub struct Pin {
    /// A git URL, a local repository or a plain folder
    #[arg(requires = "name", value_hint = clap::ValueHint::AnyPath)]
    source: Option<String>,
    /// Its name, and so its folder: upstream/NAME
    #[arg(long, requires = "source", value_parser = name)]
    name: Option<String>,
    /// A tag, branch or commit [default: HEAD]
    #[arg(long, requires = "source")]
    rev: Option<String>,
    /// The folder of the source to take
    #[arg(long, requires = "source", value_name = "DIR")]
    subdir: Option<String>,
}

fn name(typed: &str) -> Result<String, &'static str> {
    let rule = "a name is letters, digits, `.`, `_` and `-`, and starts with a letter or a digit";
    lock::is_valid_name(typed).then(|| typed.to_owned()).ok_or(rule)
}

/// A source as the lock records it: a relative path starts at the root.
pub fn origin(workspace: &Workspace, here: &Path, typed: &str) -> String {
    let is_relative = Path::new(typed).is_relative() && here.join(typed).is_dir();
    if is_relative { workspace.path_from(here, typed) } else { typed.to_owned() }
}

impl Pin {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let here = super::current_folder()?;
        let found = Workspace::above(&here, CONFIG).or_else(|| Workspace::above(&here, LOCK));
        let workspace = found.unwrap_or_else(|| Workspace::at(&here));
        let writer = workspace.writer()?;
        let (plan, told) = match self.source.as_deref().zip(self.name.as_deref()) {
            Some((source, name)) => {
                let (origin, rev, subdir) = (
                    origin(&workspace, &here, source),
                    self.rev.as_deref(),
                    self.subdir.as_deref(),
                );
                vendor(&workspace, name, Source { origin: &origin, rev, subdir, since: None })?
            }
            None => restore(&workspace)?,
        };
        writer.apply(&plan)?;
        console.tell(&told)?;
        Ok(Outcome::Passed)
    }
}

fn vendor(workspace: &Workspace, name: &str, source: Source<'_>) -> Result<(Plan, String)> {
    let (mut lock, vendored) = (workspace.lock()?, workspace.vendored(name)?);
    let fetched = workspace.fetch(source)?;
    let left_out: String = fetched
        .submodules
        .iter()
        .map(|path| format!("Left out the submodule {}.\n", show(path)))
        .collect();
    let plan = pin::plan(&mut lock, name, fetched, vendored.as_deref())?;
    let (pin, folder) = (&lock.0[name], lock::folder(name));
    let version = pin
        .version
        .as_ref()
        .map(|version| format!(", version {}", show(version)))
        .unwrap_or_default();
    let commit =
        pin.commit.as_ref().map(|commit| format!(", commit {commit:.12}")).unwrap_or_default();
    let next = if workspace.has(CONFIG) {
        String::new()
    } else {
        format!("Next: pstack-parity init {folder} PORT\n")
    };
    Ok((
        plan,
        format!(
            "Pinned {} in {folder}{version}{commit}.\n{left_out}{next}",
            counted(pin.files.len(), "file")
        ),
    ))
}

fn restore(workspace: &Workspace) -> Result<(Plan, String)> {
    let (lock, mut plan) = (workspace.lock()?, Plan::default());
    if lock.0.is_empty() {
        return Err(Error::in_file(
            LOCK,
            "nothing is pinned; start with `pstack-parity pin SOURCE --name NAME`",
        ));
    }
    for (name, pin) in &lock.0 {
        if !workspace.vendored(name)?.is_some_and(|files| pin::is_intact(pin, &files)) {
            let source = Source {
                origin: &pin.origin,
                rev: pin.commit.as_deref(),
                subdir: pin.subdir.as_deref(),
                since: None,
            };
            plan.0.push(pin::restore(name, pin, workspace.fetch(source)?)?);
        }
    }
    let restored: String = plan.paths().map(|folder| format!("Restored {folder}.\n")).collect();
    let told =
        if plan.is_empty() { "Every upstream is as it was pinned.\n".to_owned() } else { restored };
    Ok((plan, told))
}
