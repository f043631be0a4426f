//! `init`.

use std::fmt::Write;
use std::path::Path;

use pstack_parity::config::{CONFIG, Config, DECISIONS, Map};
use pstack_parity::decisions::Decisions;
use pstack_parity::decisions::import::{self, Imported};
use pstack_parity::edit::preset::{self, Preset};
use pstack_parity::edit::{self, init};
use pstack_parity::plan::Plan;
use pstack_parity::report::terminal::{clipped, shell_word};
use pstack_parity::report::{counted, headline};
use pstack_parity::text::visible::show;
use pstack_parity::workspace::{Workspace, read_text};
use pstack_parity::{Audit, Error, Result, Snapshot};

use super::{Console, Outcome};

/// Start a workspace in the current folder
#[derive(clap::Args)]
pub struct Init {
    /// The upstream folder or file
    #[arg(requires = "port", required_unless_present_any = ["preset", "import"], value_hint = clap::ValueHint::AnyPath)]
    upstream: Option<String>,
    /// The port's folder or file
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    port: Option<String>,
    /// Copy in the renames, forbidden terms and lints of a host
    #[arg(long, value_name = "HOST", value_parser = clap::builder::PossibleValuesParser::new(preset::hosts()))]
    preset: Option<String>,
    /// Take reasons from a file in the Pi port's format
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    import: Option<String>,
    /// Where to keep the reasons [default: parity/decisions.tsv]
    #[arg(long, value_name = "FILE", requires = "upstream", value_hint = clap::ValueHint::FilePath)]
    decisions: Option<String>,
}

impl Init {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let here = super::current_folder()?;
        let preset: Option<Preset> =
            self.preset.as_deref().map(str::parse).transpose().map_err(Error::new)?;
        let read = |path: &str| import::parse(path, &read_text(Path::new(path), path)?);
        let imported = self.import.as_deref().map(read).transpose()?;
        let workspace =
            if self.upstream.is_some() { Workspace::at(&here) } else { super::workspace()? };
        let workspace = match &imported {
            Some(rows) => {
                workspace.keeping_sources().expecting(rows.iter().map(|row| row.reason.clone()))
            }
            None => workspace,
        };
        let writer = workspace.writer()?;

        let old_config = workspace.text(CONFIG)?;
        let config = self.config(&workspace, old_config.as_deref(), preset.as_ref(), console)?;
        let mut snapshot = workspace.load_with(config.clone(), console)?;
        let path = snapshot.config.decisions.clone();
        let decisions = workspace.text(&path)?;
        let (mut plan, mut told) = (Plan::default(), String::new());
        let text = match imported {
            Some(rows) => import_into(
                &mut snapshot,
                rows,
                self.import.as_deref().unwrap_or_default(),
                &mut told,
            )?,
            None => None,
        };
        let audit = Audit::new(&snapshot)?;
        plan.update(CONFIG, old_config.as_deref(), config);
        if let Some(text) = text.or_else(|| decisions.is_none().then(Decisions::blank)) {
            plan.update(path, decisions.as_deref(), text);
        }
        writer.apply(&plan)?;

        let written: Vec<_> = plan.paths().map(show).collect();
        let wrote = if plan.is_empty() {
            "The workspace is there already.".to_owned()
        } else {
            format!("Wrote {}.", written.join(" and "))
        };
        console.tell(&format!("{wrote}\n"))?;
        console.print(&told)?;
        console.tell(&next_steps(&audit, &snapshot))?;
        Ok(Outcome::Passed)
    }

    /// The config to end with. One that is there is only ever added to.
    fn config(
        &self,
        workspace: &Workspace,
        old: Option<&str>,
        preset: Option<&Preset>,
        console: &Console,
    ) -> Result<String> {
        let from_root = |typed: &String| workspace.path_from(workspace.root(), typed);
        let map = self.upstream.as_ref().zip(self.port.as_ref());
        let map = map
            .map(|(upstream, port)| Map { upstream: from_root(upstream), port: from_root(port) });
        let decisions = self.decisions.as_ref().map(from_root);
        let Some(old) = old else {
            let (map, decisions) = (
                map.expect("a workspace without a config is started with two paths"),
                decisions.as_deref().unwrap_or(DECISIONS),
            );
            if let Some(missing) =
                [&map.upstream, &map.port].into_iter().find(|path| !workspace.has(path))
            {
                return Err(Error::in_file(missing, "there is no such file or folder"));
            }
            if workspace
                .text(decisions)?
                .is_some_and(|text| Decisions::parse(decisions, text).is_err())
            {
                let advice = "is not a decisions file, and is left as it is; name another with --decisions, such as `--decisions parity/reasons.tsv`";
                return Err(Error::in_file(decisions, advice));
            }
            return init::full_config(
                &workspace.load_with(init::first_config(&map, decisions), console)?,
                preset,
            );
        };
        let known = Config::parse(old)?;
        if map.is_some_and(|map| !known.map.0.contains(&map))
            || decisions.is_some_and(|path| path != known.decisions)
        {
            return Err(Error::in_file(
                CONFIG,
                "is there already, with other settings; edit it, or remove it first",
            ));
        }
        preset.map_or_else(
            || Ok(old.to_owned()),
            |preset| preset.added_to(old, &workspace.load(console)?),
        )
    }
}

/// Binds the rows, and returns the new text of the decisions file if any were bound.
fn import_into(
    snapshot: &mut Snapshot,
    rows: Vec<Imported>,
    path: &str,
    told: &mut String,
) -> Result<Option<String>> {
    let (count, import) = (rows.len(), edit::import::bind(snapshot, rows)?);
    let bound = count - import.unbound.len();
    let _ = writeln!(
        told,
        "Bound {bound} of {} to {}.",
        counted(count, "row"),
        counted(import.explained, "finding")
    );
    for (row, cause) in &import.unbound {
        let place =
            format!("{path}:{}: {cause}: {}: {}", row.line, row.file, clipped(&row.prefix, 60));
        let _ = writeln!(told, "not bound: {}", show(&place));
    }
    if let Some(text) = &import.decisions {
        snapshot.decisions = Decisions::parse(&snapshot.config.decisions, text.clone())?;
    }
    Ok(import.decisions)
}

fn next_steps(audit: &Audit, snapshot: &Snapshot) -> String {
    let summary = &audit.summary;
    let mut text = format!(
        "{} {}\n{}\n\nNext:\n",
        summary.sentences.percent(),
        headline::carried(summary),
        headline::statuses(summary)
    );
    let mut step =
        |why: &str, command: &str| _ = write!(text, "  # {why}\n  pstack-parity {command}\n");
    let own: Vec<_> =
        init::own_files(audit, snapshot).iter().map(|path| shell_word(path)).collect();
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
