//! The command line: one thin file per command, and one place that picks the exit code.

mod accept;
mod completions;
mod console;
mod diff;
mod init;
mod pin;
mod report;
mod review;
mod score;
mod sentences;
mod suggest;
mod sync;
mod trees;

use std::num::NonZero;
use std::process::ExitCode;

use clap::{ColorChoice, Parser, Subcommand};
use pstack_parity::{Error, Result};

use self::console::Console;

/// Measures how much of upstream a Markdown port carries, and fails on drift that has no reason.
#[derive(Parser)]
#[command(name = "pstack-parity", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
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
    Score(score::Score),
    Diff(diff::Diff),
    Sentences(sentences::Sentences),
    Init(init::Init),
    Suggest(suggest::Suggest),
    Accept(accept::Accept),
    Pin(pin::Pin),
    Sync(sync::Sync),
    Report(report::Report),
    Completions(completions::Completions),
}

/// How a command that could run ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Passed,
    Failed,
}

impl Outcome {
    fn passed_if(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
}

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
        Command::Accept(command) => command.run(console),
        Command::Pin(command) => command.run(console),
        Command::Sync(command) => command.run(console),
        Command::Report(command) => command.run(console),
        Command::Completions(command) => command.run(console),
    }
}

fn current_folder() -> Result<std::path::PathBuf> {
    std::env::current_dir()
        .map_err(|error| Error::new(format_args!("cannot tell the current folder: {error}")))
}

/// The workspace around the current folder.
fn workspace() -> Result<pstack_parity::workspace::Workspace> {
    pstack_parity::workspace::Workspace::find(&current_folder()?)
}
