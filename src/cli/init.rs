//! The `init` command: its flags, and the summary and next steps that it prints.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use super::console::{Console, Outcome, current_folder};
use crate::audit::{Audit, Counts};
use crate::commands;
use crate::commands::init::{Import, InitRequest, Initialized, hosts};
use crate::formats::decisions::import;
use crate::merge::Fix;
use crate::model::visible::show;
use crate::model::{Error, Result, counted};
use crate::report::display::terminal::{clipped, shell_word};
use crate::report::score::headline;
use crate::report::{fixes, left_out};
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
    /// Start the port as a copy of upstream, with the preset's renames made
    #[arg(long, requires = "upstream", conflicts_with = "import")]
    copy: bool,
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
        let here = current_folder()?;
        let imported =
            imported.zip(self.import.as_ref().map(|path| workspace.path_from(&here, path)));
        let request =
            InitRequest { trees, preset, imported, copies: self.copy, decisions: self.decisions };
        let mut initialized = workspace.carry_out(|| commands::init::run(&workspace, request))?;
        let ignored = initialized.ignored_copies(&workspace)?;

        console.tell(&match &initialized.written[..] {
            [] => "The workspace is there already.\n".to_owned(),
            paths => format!("Wrote {}.\n", show(&paths.join(" and "))),
        })?;
        if let Some((import, path)) = initialized.import.as_ref().zip(self.import) {
            console.print(&imported_rows(import, &path))?;
        }
        if let Some((files, fixes)) = &initialized.copied {
            console.tell(&copy_summary(files.len(), fixes, &initialized.audit))?;
        }
        console.print(&left_out::ignored(&ignored))?;
        console.tell(&next_steps(&initialized))?;
        Ok(Outcome::Passed)
    }
}

/// Says how many rows imported from `path` explain a finding, and why each other row does not.
fn imported_rows(import: &Import, path: &str) -> String {
    const LONGEST_PREFIX: usize = 60;
    let counting = import.rows - import.uncounted.len();
    let findings = counted(import.explained, "finding");
    let mut text =
        format!("{counting} of {} count, and explain {findings}.\n", counted(import.rows, "row"));
    for (row, cause) in &import.uncounted {
        let place = format!(
            "{path}:{}: {cause}: {}: {}",
            row.line,
            row.file,
            clipped(&row.prefix, LONGEST_PREFIX)
        );
        let _ = writeln!(text, "does not count: {}", show(&place));
    }
    text
}

/// Sums up `init --copy`: the files copied, the renames made, and the findings that are left for a person.
/// Findings with the same kind and note share one line.
fn copy_summary(files: usize, fixes: &[Fix], audit: &Audit) -> String {
    const MOST_GROUPS: usize = 20;
    let renames = fixes::counts(fixes).map(|counts| format!(", and made the renames in {counts}"));
    let mut text = format!("Copied {}{}.\n", counted(files, "file"), renames.unwrap_or_default());
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for finding in audit.findings.iter().filter(|it| it.is_open()) {
        groups.entry((finding.kind, &finding.note)).or_default().push(finding);
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|group| Reverse(group.len()));
    text.extend((!groups.is_empty()).then_some("Left for you:\n"));
    for group in groups.iter().take(MOST_GROUPS) {
        let first = group[0];
        let more = if group.len() > 1 { ", first" } else { "" };
        let line = format!(
            "{}: {} ({}{more} at {}:{})",
            first.kind,
            first.note.as_deref().unwrap_or_default(),
            group.len(),
            first.file,
            first.line
        );
        let _ = writeln!(text, "  {}", show(&line));
    }
    if groups.len() > MOST_GROUPS {
        let _ = writeln!(text, "  and {} more", groups.len() - MOST_GROUPS);
    }
    text.extend(
        fixes.iter().filter(|fix| !fix.is_made).map(|fix| fixes::text(std::slice::from_ref(fix))),
    );
    text
}

fn next_steps(Initialized { audit, own_files, copied, .. }: &Initialized) -> String {
    let summary = &audit.summary;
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
    if summary.unexplained > 0 && copied.is_some() {
        step("read what is left; mend it, or give reasons with `accept`", "diff --unexplained");
    } else if summary.unexplained > 0 && is_mostly_own_words(&summary.sentences) {
        step(
            "much of the port is in its own words, so give each section one row",
            "accept --all --whole-section --reason backlog",
        );
    } else if summary.unexplained > 0 {
        step("see which rules would clear many findings at once; --write takes them", "suggest");
        step(
            "put the rest in the backlog, so that only new drift fails",
            "accept --all --reason backlog",
        );
    }
    step("the gate, for CI", "score");
    text
}

/// Whether the port is mostly in its own words. A largely rewritten port, such as a translation, counts. So does a port
/// that rewrites some text, and adds more sentences than it carries from upstream.
fn is_mostly_own_words(counts: &Counts) -> bool {
    counts.is_largely_rewritten() || counts.rewritten > 0 && counts.added > counts.carried()
}
