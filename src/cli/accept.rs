//! `accept`.

use pstack_parity::audit::Kind;
use pstack_parity::config::CONFIG;
use pstack_parity::decisions::Reason;
use pstack_parity::edit::accept::{Accepted, Request, Selection, Shape, Target, plan};
use pstack_parity::report::counted;
use pstack_parity::text::visible::show;
use pstack_parity::workspace::Workspace;
use pstack_parity::{Error, Result};

use super::{Console, Outcome, review};

/// Record reasons; one by one on a terminal, when given none
#[derive(clap::Args)]
pub struct Accept {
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
    #[arg(long, value_delimiter = ',', value_parser = super::score::explicable)]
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
    /// Give reopened findings their old reasons
    #[arg(long)]
    renew: bool,
    /// Remove stale rows and dead renames
    #[arg(long)]
    prune: bool,
}

impl Accept {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let workspace = super::workspace()?;
        let selects = self.all || self.backlog || !self.targets.is_empty() || !self.kind.is_empty();
        let selection =
            Selection { targets: self.targets, kinds: self.kind, backlog: self.backlog };
        let reason = self.reason.map(|text| Reason::new(&text, Some(&self.refs.join("; "))));
        let shape = match (self.whole_file, self.waive) {
            (true, _) => Shape::WholeFile,
            (_, true) => Shape::Waiver,
            _ => Shape::Exact,
        };
        let tidies = self.renew || self.prune;
        if reason.is_some() && !selects && (tidies || shape != Shape::Exact) {
            return Err(Error::new(
                "say which findings the reason is for: an id, a path, --kind or --all",
            ));
        }
        if !(tidies || selects && reason.is_some()) {
            return review::run(&workspace, &selection, reason, console);
        }
        let request = Request { selection, reason, shape, renew: self.renew, prune: self.prune };
        let (accepted, path) = write(&workspace, &request, console)?;
        console.tell(&summary(&accepted, &path))?;
        Ok(Outcome::Passed)
    }
}

/// Reads and writes under one lock, so that two runs at once lose no row. Also gives the path of
/// the decisions file.
pub fn write(
    workspace: &Workspace,
    request: &Request,
    console: &Console,
) -> Result<(Accepted, String)> {
    let writer = workspace.writer()?;
    let snapshot = workspace.clone().expecting(request.reason.clone()).load(console)?;
    let accepted = plan(&snapshot, request)?;
    writer.apply(&accepted.plan)?;
    Ok((accepted, snapshot.config.decisions))
}

fn summary(accepted: &Accepted, path: &str) -> String {
    let rows = match (accepted.added, accepted.removed) {
        (0, 0) if accepted.plan.is_empty() => "Nothing to record.\n".to_owned(),
        (0, 0) => String::new(),
        (added, 0) => format!("Added {} to {}.\n", counted(added, "row"), show(path)),
        (0, removed) => format!("Removed {} from {}.\n", counted(removed, "row"), show(path)),
        (added, removed) => {
            format!("Added {} to {}, and removed {removed}.\n", counted(added, "row"), show(path))
        }
    };
    let renames = accepted
        .renames_removed
        .iter()
        .map(|rule| format!("Removed the rename {} from {CONFIG}.\n", show(rule)));
    rows + &renames.collect::<String>()
}
