//! `diff`.

use super::console::{Console, Outcome};
use super::trees::Trees;
use crate::commands;
use crate::commands::score::ScoreRequest;
use crate::model::path::Glob;
use crate::model::{Error, Result};
use crate::report::diff::{Filter, render};

/// Show every difference, word by word, with its reason
#[derive(clap::Args)]
pub struct DiffFlags {
    #[command(flatten)]
    trees: Trees,
    /// Only the files that match, on either side; a path may leave out the mapped folder
    #[arg(long, value_name = "GLOB")]
    file: Vec<Glob>,
    /// Only the differences that have no reason
    #[arg(long)]
    unexplained: bool,
}

impl DiffFlags {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let request = ScoreRequest { trees: self.trees.given(), ..ScoreRequest::default() };
        let (snapshot, audit) = commands::score::run(&self.trees.workspace(console)?, request)?;
        let filter =
            Filter { files: self.file, unexplained: self.unexplained, maps: &snapshot.config.map };
        let mut paths = audit
            .files
            .iter()
            .flat_map(|file| file.upstream.as_deref().into_iter().chain([file.path()]));
        if !filter.covers(&mut paths)
            && !filter.covers(audit.findings.iter().map(|finding| &*finding.file))
        {
            return Err(Error::new("--file matches no compared file; `score --files` lists them"));
        }
        match render(&audit, &filter) {
            text if text.is_empty() && self.unexplained => {
                console.tell("Nothing is unexplained.\n")
            }
            text if text.is_empty() => console.tell("No differences.\n"),
            text => console.print(&text),
        }?;
        Ok(Outcome::Passed)
    }
}
