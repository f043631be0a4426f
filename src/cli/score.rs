//! The `score` command: its flags, and the choice of output format.

use super::console::{Console, Outcome};
use super::trees::Trees;
use crate::audit::Detail;
use crate::commands;
use crate::commands::score::ScoreRequest;
use crate::model::{Kind, Percent, Result};
use crate::report::score::github;
use crate::report::score::markdown;
use crate::report::score::text;
use crate::report::{View, json};

/// Measure the port, and fail on drift that has no reason
#[derive(clap::Args)]
pub struct ScoreFlags {
    #[command(flatten)]
    trees: Trees,
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: ScoreFormat,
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
    /// Leave out the files that git does not track
    #[arg(long, conflicts_with = "upstream")]
    tracked: bool,
    /// Exit 0 even when the gate fails
    #[arg(long)]
    exit_zero: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ScoreFormat {
    /// One screen
    Text,
    /// The whole audit
    Json,
    /// A job summary or a pull request comment
    Markdown,
    /// Annotations for GitHub Actions
    Github,
}

/// Parses a kind of finding, and refuses the kinds that no reason can excuse.
pub fn explicable(name: &str) -> Result<Kind, String> {
    name.parse::<Kind>()?.explicable()
}

impl ScoreFlags {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let workspace = self.trees.workspace(console)?;
        let is_whole = self.files || matches!(self.format, ScoreFormat::Json);
        let detail = if is_whole { Detail::Digests } else { Detail::Findings };
        let request = ScoreRequest {
            floor: self.floor,
            allow: self.allow,
            is_tracked_only: self.tracked,
            ..self.trees.request(detail)
        };
        let scored = commands::score::run(&workspace, request)?;
        let view = View { only: self.only, files: self.files, trees: self.trees.given() };
        match self.format {
            ScoreFormat::Text => console.print(&text::render(&scored, &view)?),
            ScoreFormat::Json => {
                console.emit(json::render(&scored.audit, scored.since.as_ref(), &view))
            }
            ScoreFormat::Markdown => console.print(&markdown::render(&scored, &view)?),
            ScoreFormat::Github => {
                let root = workspace.path_in_checkout().unwrap_or_default();
                console.emit(github::render(&scored, &view, &root)?)
            }
        }?;
        let outcome = Outcome::passed_if(scored.audit.passed() || self.exit_zero);
        // The process is about to end, so skip freeing the findings one by one, which is slow for a large port.
        std::mem::forget(scored);
        Ok(outcome)
    }
}
