//! The `diff` command: its flags, which choose the differences to print.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::console::{Console, ListFormat, Outcome};
use super::trees::Trees;
use crate::audit::Detail;
use crate::commands;
use crate::commands::score::ScoreRequest;
use crate::model::path::Glob;
use crate::model::{Error, Flag, Result, Status};
use crate::report::score::diff::{self, Filter};

/// Show every difference, passage by passage, with its reason
#[derive(clap::Args)]
pub struct DiffFlags {
    #[command(flatten)]
    trees: Trees,
    /// Only the files that match, on either side; a path may leave out the mapped folder
    #[arg(long, value_name = "GLOB")]
    file: Vec<Glob>,
    /// Only the findings with this status
    #[arg(long, value_delimiter = ',', value_parser = one_of(Status::ALL, Status::name))]
    status: Vec<Status>,
    /// The same as --status unexplained
    #[arg(long)]
    unexplained: bool,
    /// Only the findings with this flag
    #[arg(long, value_delimiter = ',', value_parser = one_of(Flag::ALL, Flag::name))]
    flag: Vec<Flag>,
    /// At most this many passages, the worst first
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// How many sentences to show on each side of a passage
    #[arg(long, value_name = "N", default_value = "1")]
    context: usize,
    /// How to print the passages
    #[arg(long, default_value = "text")]
    format: ListFormat,
}

/// A flag parser that accepts the `name` of any value in `all`, and lists those names in `--help`.
fn one_of<T: Copy + Send + Sync + 'static>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let named =
        move |typed: String| all.iter().copied().find(|&it| name(it) == typed).ok_or("unknown");
    PossibleValuesParser::new(all.iter().map(|&it| name(it))).try_map(named)
}

impl DiffFlags {
    pub fn run(mut self, console: &Console) -> Result<Outcome> {
        let scored = commands::score::run(
            &self.trees.workspace(console)?,
            ScoreRequest { shows_text: true, ..self.trees.request(Detail::Findings) },
        )?;
        self.status.extend(self.unexplained.then_some(Status::Unexplained));
        let audit = &scored.audit;
        let maps = &scored.snapshot.config.map;
        let filter = Filter {
            files: self.file,
            statuses: self.status,
            flags: self.flag,
            limit: self.limit,
            context: self.context,
            maps,
        };
        let paths = audit
            .files
            .iter()
            .flat_map(|file| file.upstream.as_deref().into_iter().chain([file.path()]));
        if !filter.covers(paths)
            && !filter.covers(audit.findings.iter().map(|finding| &*finding.file))
        {
            return Err(Error::new("--file matches no compared file; `score --files` lists them"));
        }
        if self.format == ListFormat::Json {
            console.emit(diff::json(&scored, &filter)?)?;
        } else {
            match (diff::text(&scored, &filter)?, &filter.statuses[..]) {
                (text, _) if !text.is_empty() => console.print(&text),
                _ if !filter.flags.is_empty() => console.tell("No such finding has that flag.\n"),
                (_, []) => console.tell("No differences.\n"),
                (_, statuses) => {
                    let names = Vec::from_iter(statuses.iter().map(|status| status.name()));
                    console.tell(&format!("Nothing is {}.\n", names.join(" or ")))
                }
            }?;
        }
        // The process is about to end, so skip freeing the findings one by one, which is slow for a large port.
        std::mem::forget(scored);
        Ok(Outcome::Passed)
    }
}
