//! The `accept` command: its flags, and the summary that it prints.

use regex::Regex;

use super::console::{Console, Outcome, input_name, read_input};
use super::{review, score};
use crate::audit::{Selection, Target};
use crate::commands::accept::{self, AcceptRequest, Accepted, RowShape};
use crate::formats::decisions::Reason;
use crate::formats::paths::CONFIG;
use crate::model::visible::show;
use crate::model::{Error, Kind, Result, counted};

/// Record reasons; with no --reason, ask for them passage by passage on a terminal
#[derive(clap::Args)]
pub struct AcceptFlags {
    /// Which findings: a finding or passage id, a file, folder or glob, or lines such as a.md:12-20
    #[arg(value_name = "ID|PASSAGE|PATH[:LINES]")]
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
    /// Only findings whose upstream or port text matches
    #[arg(
        long = "match",
        value_name = "REGEX",
        conflicts_with = "waive",
        allow_hyphen_values = true
    )]
    pattern: Option<Regex>,
    /// Findings in the backlog too
    #[arg(long)]
    backlog: bool,
    /// One row for each whole file, valid until either side changes
    #[arg(long, requires = "reason")]
    whole_file: bool,
    /// One row for each section as it stands, for text that is rewritten or translated
    #[arg(long, requires = "reason", conflicts_with_all = ["whole_file", "waive"])]
    whole_section: bool,
    /// A waiver, which also lets later differences pass
    #[arg(long, requires = "reason", conflicts_with = "whole_file")]
    waive: bool,
    /// Give reopened findings their old reasons, and fill in missing places and digests
    #[arg(long)]
    renew: bool,
    /// Remove stale rows and dead renames
    #[arg(long)]
    prune: bool,
    /// Read reasons from a table with the columns id, reason and ref; `-` is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = SELECTING, conflicts_with = "reason")]
    from: Option<String>,
    /// Replace this reason with --reason, in every row and rule
    #[arg(long, value_name = "OLD", requires = "reason", conflicts_with_all = SELECTING, allow_hyphen_values = true)]
    reword: Option<String>,
    /// Take a merge's conflict markers out of the decisions file, and keep the rows of both sides
    #[arg(long, conflicts_with_all = SELECTING, conflicts_with_all = ["reason", "from"])]
    keep_both: bool,
}

/// The flags that select findings or say what rows to write for them. None of these can be combined with `--from`,
/// `--reword` or `--keep-both`.
const SELECTING: [&str; 10] = [
    "targets",
    "all",
    "kind",
    "pattern",
    "backlog",
    "whole_file",
    "whole_section",
    "waive",
    "renew",
    "prune",
];

impl AcceptFlags {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let workspace = console.workspace()?;
        let selects = self.all
            || self.backlog
            || !self.targets.is_empty()
            || !self.kind.is_empty()
            || self.pattern.is_some();
        let selection = Selection {
            targets: self.targets,
            kinds: self.kind,
            pattern: self.pattern,
            backlog: self.backlog,
        };
        let reason = self.reason.map(|text| Reason::new(&text, Some(&self.refs.join("; "))));
        if self.keep_both {
            console.tell(&match workspace.carry_out(|| accept::keep_both(&workspace))? {
                Some(path) => format!(
                    "Kept the rows of both sides in {}.\nNext: pstack-parity score\n",
                    show(&path)
                ),
                None => "The decisions file has no conflict markers.\n".to_owned(),
            })?;
            return Ok(Outcome::Passed);
        }
        let shape = match (self.whole_file, self.waive) {
            (true, _) => RowShape::WholeFile,
            (_, true) => RowShape::Waiver,
            _ if self.whole_section => RowShape::WholeSection,
            _ => RowShape::Exact,
        };
        let tidies = self.renew || self.prune;
        if reason.is_some() && !selects && (tidies || shape != RowShape::Exact) {
            return Err(Error::new(
                "say which findings the reason is for: an id, a path, --kind or --all",
            ));
        }
        let accepted = if let Some(path) = &self.from {
            let text = read_input(path)?;
            workspace.carry_out(|| accept::from_table(&workspace, input_name(path), &text))
        } else if let Some((old, new)) = self.reword.as_ref().zip(reason.as_ref()) {
            workspace.carry_out(|| accept::reword(&workspace, old, new))
        } else if tidies || selects && reason.is_some() {
            let request =
                AcceptRequest { selection, reason, shape, renew: self.renew, prune: self.prune };
            workspace.carry_out(|| accept::run(&workspace, &request))
        } else {
            return review::run(&workspace, &selection, reason, console);
        }?;
        console.tell(&summary(&accepted))?;
        Ok(Outcome::Passed)
    }
}

fn summary(
    Accepted { path, rows, rules_explained, renames_removed, left_in_backlog }: &Accepted,
) -> String {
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
    if *rules_explained > 0 {
        text += &format!("Gave the reason to {} in {CONFIG}.\n", counted(*rules_explained, "rule"));
    }
    text.extend(
        renames_removed
            .iter()
            .map(|rule| format!("Removed the rename {} from {CONFIG}.\n", show(rule))),
    );
    if text.is_empty() {
        text += "Nothing to record. To replace the reason of a finding, name its id.\n";
    }
    if *left_in_backlog > 0 {
        text += &format!(
            "To give it to {} in the backlog, add --backlog.\n",
            counted(*left_in_backlog, "finding")
        );
    }
    text
}
