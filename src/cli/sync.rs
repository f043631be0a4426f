//! `sync`.

use std::collections::BTreeMap;

use pstack_parity::config::EVIDENCE;
use pstack_parity::decisions::Reason;
use pstack_parity::edit::accept::{Target, check_reason};
use pstack_parity::lock::Pin;
use pstack_parity::plan::Edit;
use pstack_parity::report::terminal::shell_word;
use pstack_parity::report::{self, counted};
use pstack_parity::sync::{self, Change, Request, State};
use pstack_parity::workspace::{Source, Workspace};
use pstack_parity::{Content, Error, Fetched, Result, path};

use super::{Console, Outcome};

/// Show what a new upstream release asks of the port, and take it
#[derive(clap::Args)]
pub struct Sync {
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
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Every change
    Text,
    /// The same, for programs
    Json,
    /// A port audit to publish
    Markdown,
}

impl Sync {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let workspace = super::workspace()?.keeping_sources();
        let writer = self.apply.then(|| workspace.writer()).transpose()?;
        let snapshot = workspace.load(console)?;
        let reason = self.reason.as_ref().map(|text| Reason::new(text, None));
        reason.iter().try_for_each(|reason| check_reason(reason, &snapshot))?;
        let folder = sync::folder(&snapshot, self.name.as_deref())?;
        let fetched = self.fetch(&workspace, snapshot.lock.0.get(path::split(&folder).1))?;
        let files = snapshot.port.iter().filter(|file| !matches!(file.content, Content::Link));
        let port_texts: BTreeMap<_, _> = files
            .filter_map(|file| Some((&*file.path, workspace.port_text(&file.path)?)))
            .collect();

        let skip = reason.as_ref().map(|reason| (&self.skip[..], reason));
        let (sync, mut plan) = sync::plan(
            &snapshot,
            Request {
                folder: &folder,
                fetched,
                port_texts: &port_texts,
                skip,
                applies: self.apply,
            },
        )?;
        let mut saved = None;
        if let Some(writer) = writer {
            if !sync.changes.is_empty() {
                plan.push(
                    saved.insert(audit_path(&workspace, &sync)).clone(),
                    Edit::Text(report::sync::audit(&sync, true)),
                );
            }
            writer.apply(&plan)?;
        }
        match self.format {
            Format::Text => console.print(&report::sync::text(&sync, self.apply)),
            Format::Json => console.emit(&report::sync::json(&sync, self.apply)),
            Format::Markdown => console.print(&report::sync::audit(&sync, self.apply)),
        }?;
        if self.format == Format::Text {
            console.tell(&self.next_step(&sync, saved))?;
        }
        Ok(Outcome::passed_if(self.apply || !sync.changes.iter().any(Change::is_pending)))
    }

    fn fetch(&self, workspace: &Workspace, pin: Option<&Pin>) -> Result<Fetched> {
        let here = super::current_folder()?;
        let (subdir, since) =
            pin.map_or((None, None), |pin| (pin.subdir.as_deref(), pin.commit.as_deref()));
        if here.join(&self.to).is_dir() {
            // The folder may be the whole origin, or just the part of it that is pinned.
            let subdir = subdir.filter(|subdir| here.join(&self.to).join(subdir).is_dir());
            return workspace.fetch(Source {
                origin: &super::pin::origin(workspace, &here, &self.to),
                rev: None,
                subdir,
                since,
            });
        }
        match pin.filter(|pin| pin.commit.is_some()) {
            Some(pin) => {
                workspace.fetch(Source { origin: &pin.origin, rev: Some(&self.to), subdir, since })
            }
            None => Err(Error::in_file(
                &self.to,
                "is not a folder, and only an upstream pinned from git has revisions",
            )),
        }
    }

    fn next_step(&self, sync: &sync::Sync, saved: Option<String>) -> String {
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

/// A name for the audit that no earlier one has.
fn audit_path(workspace: &Workspace, sync: &sync::Sync) -> String {
    let label = format!("sync {} {} to {}", sync.name, sync.from.label(), sync.to.label());
    let words = label
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
        .filter(|word| !word.is_empty());
    let stem = format!("{EVIDENCE}/{:.150}", words.collect::<Vec<_>>().join("-"));
    let numbered = (2..).map(|nth| format!("{stem}-{nth}.md"));
    std::iter::once(format!("{stem}.md"))
        .chain(numbered)
        .find(|path| !workspace.has(path))
        .unwrap_or_default()
}
