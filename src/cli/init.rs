//! `init`.

use std::fmt::Write;
use std::path::Path;

use super::console::{Console, Outcome, current_folder};
use crate::commands;
use crate::commands::init::{Import, InitRequest, Started, hosts};
use crate::formats::decisions::import;
use crate::model::visible::show;
use crate::model::{Error, Result, counted};
use crate::report::headline;
use crate::report::terminal::{clipped, shell_word};
use crate::store::read_text;

/// Start a workspace in the current folder
#[derive(clap::Args)]
pub struct InitFlags {
    /// The upstream folder or file
    #[arg(requires = "port", required_unless_present_any = ["preset", "import"], value_hint = clap::ValueHint::AnyPath)]
    upstream: Option<String>,
    /// The port's folder or file
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    port: Option<String>,
    /// Copy in the renames, forbidden terms and lints of a host
    #[arg(long, value_name = "HOST", value_parser = clap::builder::PossibleValuesParser::new(hosts()))]
    preset: Option<String>,
    /// Take reasons from a file in the Pi port's format
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    import: Option<String>,
    /// Where to keep the reasons [default: parity/decisions.tsv]
    #[arg(long, value_name = "FILE", requires = "upstream", value_hint = clap::ValueHint::FilePath)]
    decisions: Option<String>,
}

impl InitFlags {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let preset = self.preset.as_deref().map(str::parse).transpose().map_err(Error::new)?;
        let read = |path: &str| import::parse(path, &read_text(Path::new(path), path)?);
        let imported = self.import.as_deref().map(read).transpose()?;
        let trees = self.upstream.zip(self.port).map(Into::into);
        let workspace = if trees.is_some() {
            console.workspace_at(current_folder()?)
        } else {
            console.workspace()?
        };
        let request = InitRequest { trees, preset, imported, decisions: self.decisions };
        let started = workspace.carry_out(|| commands::init::run(&workspace, request))?;

        console.tell(&match &started.written[..] {
            [] => "The workspace is there already.\n".to_owned(),
            paths => format!("Wrote {}.\n", show(&paths.join(" and "))),
        })?;
        if let Some((import, path)) = started.import.as_ref().zip(self.import) {
            console.print(&imported_rows(import, &path))?;
        }
        console.tell(&next_steps(&started))?;
        Ok(Outcome::Passed)
    }
}

/// How many rows of the file at `path` were bound, and which were not.
fn imported_rows(import: &Import, path: &str) -> String {
    let (rows, findings) = (counted(import.rows, "row"), counted(import.explained, "finding"));
    let mut text =
        format!("Bound {} of {rows} to {findings}.\n", import.rows - import.unbound.len());
    for (row, cause) in &import.unbound {
        let place =
            format!("{path}:{}: {cause}: {}: {}", row.line, row.file, clipped(&row.prefix, 60));
        let _ = writeln!(text, "not bound: {}", show(&place));
    }
    text
}

fn next_steps(Started { summary, own_files, .. }: &Started) -> String {
    let mut text = format!(
        "{} {}\n{}\n\nNext:\n",
        summary.sentences.percent(),
        headline::carried(summary),
        headline::statuses(summary)
    );
    let mut step =
        |why: &str, command: &str| _ = write!(text, "  # {why}\n  pstack-parity {command}\n");
    let own: Vec<_> = own_files.iter().map(|path| shell_word(path)).collect();
    if !own.is_empty() {
        step(
            "let the port's own files change freely",
            &format!("accept {} --waive --reason \"The port's own.\"", own.join(" ")),
        );
    }
    if summary.unexplained > 0 {
        step("see which rules would clear many findings at once; --write takes them", "suggest");
        step(
            "put the rest in the backlog, so that only new drift fails",
            "accept --all --reason backlog",
        );
    }
    step("the gate, for CI", "score");
    text
}
