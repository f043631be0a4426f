//! `report`.

use pstack_parity::report::counted;
use pstack_parity::report::evidence::{self, Existing, OWNED, PAGE};
use pstack_parity::text::visible::show;
use pstack_parity::workspace::Workspace;
use pstack_parity::{Result, Snapshot};

use super::{Console, Outcome};

/// Write evidence/: a page, charts, a badge, the audit as JSON, and a history
#[derive(clap::Args)]
pub struct Report {
    /// Write nothing, and fail if any file is out of date or was edited
    #[arg(long)]
    check: bool,
    /// The name of this run's row in the history [default: the pinned version]
    #[arg(long, value_parser = clap::builder::NonEmptyStringValueParser::new(), allow_hyphen_values = true)]
    label: Option<String>,
}

impl Report {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let workspace = super::workspace()?;
        let writer = (!self.check).then(|| workspace.writer()).transpose()?;
        let mut snapshot = workspace.load(console)?;
        let (existing, label) = (existing(&workspace, &snapshot)?, self.label.as_deref());
        let Some(writer) = writer else {
            let outdated = evidence::check(&mut snapshot, &existing, label)?;
            let state =
                |path: &String| if existing.contains_key(path) { "out of date" } else { "missing" };
            console.print(
                &outdated
                    .iter()
                    .map(|path| format!("{}: {}\n", state(path), show(path)))
                    .collect::<String>(),
            )?;
            console.tell(if outdated.is_empty() {
                "The evidence is current.\n"
            } else {
                "Write it again: pstack-parity report\n"
            })?;
            return Ok(Outcome::passed_if(outdated.is_empty()));
        };
        let plan = evidence::plan(&mut snapshot, &existing, label)?;
        writer.apply(&plan)?;
        let done = if plan.is_empty() {
            "The evidence is current".to_owned()
        } else {
            format!("Wrote {}", counted(plan.0.len(), "file"))
        };
        console.tell(&format!("{done}. Open {PAGE}\n"))?;
        Ok(Outcome::Passed)
    }
}

fn existing(workspace: &Workspace, snapshot: &Snapshot) -> Result<Existing> {
    let paths = OWNED.into_iter().chain(snapshot.config.report.readme.as_deref());
    paths
        .filter_map(|path| {
            Some(workspace.text(path).transpose()?.map(|text| (path.to_owned(), text)))
        })
        .collect()
}
