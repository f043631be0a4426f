//! The commands, and the one place that picks the exit code.

use std::num::NonZero;
use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, Parser, Subcommand};

use super::accept::AcceptFlags;
use super::console::{Console, Outcome};
use super::diff::DiffFlags;
use super::fix::FixFlags;
use super::init::InitFlags;
use super::pin::PinFlags;
use super::report::ReportFlags;
use super::resolve::ResolveFlags;
use super::score::ScoreFlags;
use super::sentences::SentencesFlags;
use super::suggest::SuggestFlags;
use super::sync::SyncFlags;
use crate::model::{Error, Result};

/// Measures how much of upstream a Markdown port carries, and fails on drift that has no reason.
#[derive(Parser)]
#[command(name = "pstack-parity", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Run as if started in this folder
    #[arg(short = 'C', global = true, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    #[arg(help_heading = "Options of every command")]
    folder: Option<String>,
    /// How many threads to use [default: one per core]
    #[arg(long, global = true, value_name = "N", help_heading = "Options of every command")]
    threads: Option<NonZero<u8>>,
    /// When to use colour
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        help_heading = "Options of every command"
    )]
    #[arg(num_args = 0..=1, default_missing_value = "always")]
    color: ColorChoice,
    /// Print results and errors only: no progress, no advice
    #[arg(long, short, global = true, help_heading = "Options of every command")]
    quiet: bool,
}

const AFTER_HELP: &str =
    "Exit codes: 0 passed; 1 unexplained drift, or under the floor; 2 could not run.";

#[derive(Subcommand)]
enum Command {
    Score(ScoreFlags),
    Diff(DiffFlags),
    Sentences(SentencesFlags),
    Init(InitFlags),
    Suggest(SuggestFlags),
    Fix(FixFlags),
    Accept(AcceptFlags),
    Pin(PinFlags),
    Sync(SyncFlags),
    Resolve(ResolveFlags),
    Report(ReportFlags),
    Completions(Completions),
}

/// Runs the command line of this process.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let console = Console::new(cli.color, cli.quiet);
    match execute(cli, &console) {
        Ok(Outcome::Passed) => ExitCode::SUCCESS,
        Ok(Outcome::Failed) => ExitCode::from(1),
        Err(error) => {
            console.error(&error);
            ExitCode::from(2)
        }
    }
}

fn execute(cli: Cli, console: &Console) -> Result<Outcome> {
    if let Some(folder) = &cli.folder {
        std::env::set_current_dir(folder).map_err(|error| Error::in_file(folder, error))?;
    }
    // Rayon takes 0 to mean one thread per core.
    let threads = cli.threads.map_or(0, |threads| threads.get().into());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread();
    pool.build_global()
        .map_err(|error| Error::new(format_args!("cannot start threads: {error}")))?;
    match cli.command {
        Command::Score(command) => command.run(console),
        Command::Diff(command) => command.run(console),
        Command::Sentences(command) => command.run(console),
        Command::Init(command) => command.run(console),
        Command::Suggest(command) => command.run(console),
        Command::Fix(command) => command.run(console),
        Command::Accept(command) => command.run(console),
        Command::Pin(command) => command.run(console),
        Command::Sync(command) => command.run(console),
        Command::Resolve(command) => command.run(console),
        Command::Report(command) => command.run(console),
        Command::Completions(command) => command.run(console),
    }
}

/// Print completions for a shell
#[derive(clap::Args)]
struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    fn run(self, console: &Console) -> Result<Outcome> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "pstack-parity", &mut script);
        console.emit(script)?;
        Ok(Outcome::Passed)
    }
}
