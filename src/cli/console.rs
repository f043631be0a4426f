//! Prints what commands have to say: results and advice to standard output, progress and errors to standard error.

use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anstream::AutoStream;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::model::visible::show;
use crate::model::{Error, Progress, Result, decode};
use crate::report::display::terminal::{RED, defused, painted};
use crate::store::{Workspace, read_text};

/// The progress bar appears only after this long, so that quick runs show none.
const LONG_WORK: Duration = Duration::from_millis(400);

/// The result of a command that ran without an error. `Failed` becomes exit code 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
}

impl Outcome {
    pub fn passed_if(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }
}

pub fn current_folder() -> Result<PathBuf> {
    std::env::current_dir()
        .map_err(|error| Error::new(format_args!("cannot tell the current folder: {error}")))
}

/// Where a command prints, with the user's choice of `--color` and `--quiet`.
pub struct Console {
    color: anstream::ColorChoice,
    quiet: bool,
    bar: ProgressBar,
}

impl Console {
    pub fn new(color: clap::ColorChoice, quiet: bool) -> Self {
        let color = match color {
            clap::ColorChoice::Auto => anstream::ColorChoice::Auto,
            clap::ColorChoice::Always => anstream::ColorChoice::Always,
            clap::ColorChoice::Never => anstream::ColorChoice::Never,
        };
        Self { color, quiet, bar: ProgressBar::hidden() }
    }

    /// The workspace that contains the current folder.
    pub fn workspace(&self) -> Result<Workspace> {
        Ok(self.workspace_at(Workspace::find(&current_folder()?)?.root()))
    }

    /// The workspace at `root`. On a terminal, slow work in it shows a progress bar.
    pub fn workspace_at(&self, root: impl Into<PathBuf>) -> Workspace {
        let workspace = Workspace::at(root);
        if self.quiet || !io::stderr().is_terminal() {
            return workspace;
        }
        workspace.with_progress(Arc::new(ProgressMeter {
            bar: self.bar.clone(),
            started: Instant::now(),
        }))
    }

    /// Prints a result for people to read, in colour if that is on. Anything that GitHub Actions would obey as a
    /// command, such as `::error::`, is escaped.
    pub fn print(&self, text: &str) -> Result<()> {
        let mut stream =
            AutoStream::new(Vec::new(), AutoStream::new(io::stdout(), self.color).current_choice());
        written(stream.write_all(defused(text).as_bytes()))?;
        self.emit(stream.into_inner())
    }

    /// Prints a result for programs, byte for byte. The caller must have escaped any user text in it.
    pub fn emit(&self, text: impl AsRef<[u8]>) -> Result<()> {
        self.bar.finish_and_clear();
        written(io::stdout().write_all(text.as_ref()).and_then(|()| io::stdout().flush()))
    }

    /// Prints text that comes from the user's files, such as a patch. A pipe or file gets the exact bytes. On a
    /// terminal, control characters are made visible.
    pub fn emit_text(&self, text: &str) -> Result<()> {
        if !io::stdout().is_terminal() {
            return self.emit(text);
        }
        let line = |line: &str| Vec::from_iter(line.split('\t').map(show)).join("\t") + "\n";
        self.print(&String::from_iter(text.lines().map(line)))
    }

    /// Prints a status message or advice on what to do next, unless `--quiet` is set.
    pub fn tell(&self, text: &str) -> Result<()> {
        if self.quiet { Ok(()) } else { self.print(text) }
    }

    pub fn error(&self, error: &Error) {
        self.bar.finish_and_clear();
        let lines = error
            .problems()
            .map(|problem| format!("{} {problem}\n", painted(RED.bold(), "error:")));
        // If standard error is closed too, only the exit code can report the failure.
        let _ = AutoStream::new(io::stderr(), self.color)
            .write_all(defused(&lines.collect::<String>()).as_bytes());
    }
}

/// Turns a failed write into an error, but ignores a closed pipe, as in `pstack-parity diff | head`.
fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::in_file("standard output", error))
        }
        _ => Ok(()),
    }
}

/// Reports progress on a bar, which stays hidden until the work has taken [`LONG_WORK`].
#[derive(Debug)]
struct ProgressMeter {
    bar: ProgressBar,
    started: Instant,
}

impl Progress for ProgressMeter {
    fn start(&self, files: usize) {
        self.bar.reset();
        self.bar.set_length(files as u64);
        if let Ok(style) = ProgressStyle::with_template("reading {wide_bar} {pos}/{len} files") {
            self.bar.set_style(style);
        }
    }

    fn advance(&self) {
        /// The clock is read once per this many files. Reading it for every file would make the threads wait for each
        /// other.
        const FILES_PER_CLOCK_CHECK: u64 = 64;
        self.bar.inc(1);
        if self.bar.position().is_multiple_of(FILES_PER_CLOCK_CHECK)
            && self.started.elapsed() > LONG_WORK
            && self.bar.is_hidden()
        {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}

/// How to print a list.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum ListFormat {
    Text,
    Json,
}

/// Reads the file at `path` as text, or standard input if `path` is `-`.
pub fn read_input(path: &str) -> Result<String> {
    if path != "-" {
        return read_text(Path::new(path), path);
    }
    let mut bytes = Vec::new();
    let name = input_name(path);
    io::stdin().read_to_end(&mut bytes).map_err(|error| Error::in_file(name, error))?;
    Ok(decode(&bytes, name)?.into_owned())
}

pub fn input_name(path: &str) -> &str {
    if path == "-" { "standard input" } else { path }
}
