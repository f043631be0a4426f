//! `score`.

use pstack_parity::audit::{Kind, Percent};
use pstack_parity::report::{View, github, json, markdown, text};
use pstack_parity::workspace::Workspace;
use pstack_parity::{Audit, Result};

use super::trees::Trees;
use super::{Console, Outcome};

/// Measure the port, and fail on drift that has no reason
#[derive(clap::Args)]
pub struct Score {
    #[command(flatten)]
    trees: Trees,
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: Format,
    /// Fail when less than this percentage is carried
    #[arg(long, value_name = "PCT")]
    floor: Option<Percent>,
    /// List every file, with its digests, disposition and reason
    #[arg(long)]
    files: bool,
    /// Show only findings of this kind; the exit code stays the same
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    only: Vec<Kind>,
    /// Let findings of this kind pass without a reason
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = explicable)]
    allow: Vec<Kind>,
    /// Exit 0 even when the gate fails
    #[arg(long)]
    exit_zero: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// One screen
    Text,
    /// The whole audit
    Json,
    /// A job summary or a pull request comment
    Markdown,
    /// Annotations for GitHub Actions
    Github,
}

pub fn explicable(name: &str) -> Result<Kind, String> {
    name.parse::<Kind>()?.explicable()
}

impl Score {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let (workspace, mut snapshot) = self.trees.load(console)?;
        let gate = &mut snapshot.config.gate;
        gate.floor = self.floor.or(gate.floor);
        gate.allow.extend(self.allow);
        let audit = Audit::new(&snapshot)?;
        let view = View { only: self.only, files: self.files, trees: self.trees.given() };
        match self.format {
            Format::Text => console.print(&text::render(&audit, &view)),
            Format::Json => console.emit(&json::render(&audit, &view)),
            Format::Markdown => console.print(&markdown::render(&audit, &view)),
            Format::Github => console.emit(&github::render(
                &audit,
                &view,
                &in_checkout(&workspace).unwrap_or_default(),
            )),
        }?;
        let outcome = Outcome::passed_if(audit.passed() || self.exit_zero);
        // The process is about to end, and freeing a manual's sentences one by one takes a while.
        std::mem::forget((audit, snapshot));
        Ok(outcome)
    }
}

/// The workspace's path inside the repository that holds it.
fn in_checkout(workspace: &Workspace) -> Option<String> {
    let root = workspace.root().canonicalize().ok()?;
    let checkout = Workspace::above(&root, ".git")?;
    Some(root.strip_prefix(checkout.root()).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}
