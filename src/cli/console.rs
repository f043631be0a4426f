//! Standard output for results; standard error for progress, advice and errors.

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

/// Work that is done sooner than this shows no bar.
const LONG_WORK: Duration = Duration::from_millis(400);

/// How a command that could run ended.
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

    /// The workspace around the current folder.
    pub fn workspace(&self) -> Result<Workspace> {
        Ok(self.workspace_at(Workspace::find(&current_folder()?)?.root()))
    }

    /// The workspace at `root`. Long work in it shows a bar.
    pub fn workspace_at(&self, root: impl Into<PathBuf>) -> Workspace {
        let workspace = Workspace::at(root);
        if self.quiet || !io::stderr().is_terminal() {
            return workspace;
        }
        workspace.heard_by(Arc::new(Meter(self.bar.clone(), Instant::now())))
    }

    /// A result for people.
    pub fn print(&self, text: &str) -> Result<()> {
        let mut stream =
            AutoStream::new(Vec::new(), AutoStream::new(io::stdout(), self.color).current_choice());
        written(stream.write_all(defused(text).as_bytes()))?;
        self.emit(stream.into_inner())
    }

    /// A result for programs, which its format has made safe.
    pub fn emit(&self, text: impl AsRef<[u8]>) -> Result<()> {
        self.bar.finish_and_clear();
        written(io::stdout().write_all(text.as_ref()).and_then(|()| io::stdout().flush()))
    }

    /// A result with users' text in it as it is: exact for a program, and made safe for a terminal.
    pub fn emit_text(&self, text: &str) -> Result<()> {
        if !io::stdout().is_terminal() {
            return self.emit(text);
        }
        let line = |line: &str| Vec::from_iter(line.split('\t').map(show)).join("\t") + "\n";
        self.print(&String::from_iter(text.lines().map(line)))
    }

    /// What a writing command did, and what to do next.
    pub fn tell(&self, text: &str) -> Result<()> {
        if self.quiet { Ok(()) } else { self.print(text) }
    }

    pub fn error(&self, error: &Error) {
        self.bar.finish_and_clear();
        let lines = error
            .problems()
            .map(|problem| format!("{} {problem}\n", painted(RED.bold(), "error:")));
        // With standard error gone too, the exit code is all that is left to say it.
        let _ = AutoStream::new(io::stderr(), self.color)
            .write_all(defused(&lines.collect::<String>()).as_bytes());
    }
}

/// A reader that has seen enough is no error, and leaves the exit code as it is.
fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::in_file("standard output", error))
        }
        _ => Ok(()),
    }
}

/// The progress bar, and when the work began.
#[derive(Debug)]
struct Meter(ProgressBar, Instant);

impl Progress for Meter {
    fn start(&self, files: usize) {
        self.0.reset();
        self.0.set_length(files as u64);
        if let Ok(style) = ProgressStyle::with_template("reading {wide_bar} {pos}/{len} files") {
            self.0.set_style(style);
        }
    }

    fn advance(&self) {
        /// Asking the clock for every file would make the threads wait for each other.
        const STRIDE: u64 = 64;
        self.0.inc(1);
        if self.0.position().is_multiple_of(STRIDE)
            && self.1.elapsed() > LONG_WORK
            && self.0.is_hidden()
        {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}

/// How to print a list.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum ListFormat {
    Text,
    Json,
}

/// The text of the file at `path`, or with `-` that of standard input.
pub fn read_input(path: &str) -> Result<String> {
    if path != "-" {
        return read_text(Path::new(path), path);
    }
    let (mut bytes, name) = (Vec::new(), input_name(path));
    io::stdin().read_to_end(&mut bytes).map_err(|error| Error::in_file(name, error))?;
    Ok(decode(&bytes, name)?.into_owned())
}

pub fn input_name(path: &str) -> &str {
    if path == "-" { "standard input" } else { path }
}
