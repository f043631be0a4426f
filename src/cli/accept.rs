//! `accept`.

use super::console::{Console, Outcome};
use super::{review, score};
use crate::audit::{Selection, Target};
use crate::commands;
use crate::commands::accept::{AcceptRequest, Accepted, RowShape};
use crate::formats::decisions::Reason;
use crate::formats::paths::CONFIG;
use crate::model::visible::show;
use crate::model::{Error, Kind, Result, counted};

/// Record reasons; one by one on a terminal, when given none
#[derive(clap::Args)]
pub struct AcceptFlags {
    /// Findings, by id, by file, folder or glob, or by lines such as a.md:12-20
    #[arg(value_name = "ID|PATH[:LINES]")]
    targets: Vec<Target>,
    /// Why the port differs; `backlog` for what nobody has reviewed yet
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    /// Where to read more; path:12-20 and log.tsv#ID must resolve
    #[arg(long = "ref", value_name = "REF", requires = "reason")]
    refs: Vec<String>,
    /// Every unexplained finding
    #[arg(long, conflicts_with = "targets")]
    all: bool,
    /// Only findings of this kind
    #[arg(long, value_delimiter = ',', value_parser = score::explicable)]
    kind: Vec<Kind>,
    /// Findings in the backlog too
    #[arg(long)]
    backlog: bool,
    /// One row for each file as it stands, which ends when either side changes
    #[arg(long, requires = "reason")]
    whole_file: bool,
    /// A waiver, which also lets later differences pass
    #[arg(long, requires = "reason", conflicts_with = "whole_file")]
    waive: bool,
    /// Give reopened findings their old reasons, and complete rows that lack a place or a digest
    #[arg(long)]
    renew: bool,
    /// Remove stale rows and dead renames
    #[arg(long)]
    prune: bool,
}

impl AcceptFlags {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let workspace = console.workspace()?;
        let selects = self.all || self.backlog || !self.targets.is_empty() || !self.kind.is_empty();
        let selection =
            Selection { targets: self.targets, kinds: self.kind, backlog: self.backlog };
        let reason = self.reason.map(|text| Reason::new(&text, Some(&self.refs.join("; "))));
        let shape = match (self.whole_file, self.waive) {
            (true, _) => RowShape::WholeFile,
            (_, true) => RowShape::Waiver,
            _ => RowShape::Exact,
        };
        let tidies = self.renew || self.prune;
        if reason.is_some() && !selects && (tidies || shape != RowShape::Exact) {
            return Err(Error::new(
                "say which findings the reason is for: an id, a path, --kind or --all",
            ));
        }
        if !(tidies || selects && reason.is_some()) {
            return review::run(&workspace, &selection, reason, console);
        }
        let request =
            AcceptRequest { selection, reason, shape, renew: self.renew, prune: self.prune };
        let accepted = workspace.carry_out(|| commands::accept::run(&workspace, &request))?;
        console.tell(&summary(&accepted))?;
        Ok(Outcome::Passed)
    }
}

fn summary(Accepted { path, rows, renames_explained, renames_removed }: &Accepted) -> String {
    let path = show(path);
    let mut text = match (rows.added, rows.removed) {
        (0, 0) => String::new(),
        (added, 0) => format!("Added {} to {path}.\n", counted(added, "row")),
        (0, removed) => format!("Removed {} from {path}.\n", counted(removed, "row")),
        (added, removed) => {
            format!("Added {} to {path}, and removed {removed}.\n", counted(added, "row"))
        }
    };
    if rows.updated > 0 {
        text += &format!("Brought {} of {path} up to date.\n", counted(rows.updated, "row"));
    }
    if *renames_explained > 0 {
        text +=
            &format!("Gave the reason to {} in {CONFIG}.\n", counted(*renames_explained, "rename"));
    }
    text.extend(
        renames_removed
            .iter()
            .map(|rule| format!("Removed the rename {} from {CONFIG}.\n", show(rule))),
    );
    if text.is_empty() { "Nothing to record.\n".to_owned() } else { text }
}
