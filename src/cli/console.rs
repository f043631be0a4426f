//! Standard output for results; standard error for progress, advice and errors.

use std::io::{self, Write};
use std::time::Duration;

use anstream::AutoStream;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use pstack_parity::report::terminal::{RED, defused, painted};
use pstack_parity::workspace::Progress;
use pstack_parity::{Error, Result};

/// Work that is done sooner than this shows no bar.
const LONG_WORK: Duration = Duration::from_millis(400);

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

    /// A result for people.
    pub fn print(&self, text: &str) -> Result<()> {
        self.bar.finish_and_clear();
        let mut stream =
            AutoStream::new(Vec::new(), AutoStream::new(io::stdout(), self.color).current_choice());
        written(stream.write_all(defused(text).as_bytes()))?;
        written(io::stdout().write_all(&stream.into_inner()).and_then(|()| io::stdout().flush()))
    }

    /// A result for programs, which its format has made safe.
    pub fn emit(&self, text: &str) -> Result<()> {
        self.bar.finish_and_clear();
        written(io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()))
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

impl Progress for Console {
    fn start(&self, files: usize) {
        self.bar.reset();
        self.bar.set_length(files as u64);
        if let Ok(style) = ProgressStyle::with_template("reading {wide_bar} {pos}/{len} files") {
            self.bar.set_style(style);
        }
    }

    fn advance(&self, files: usize) {
        /// Asking the clock for every file would make the threads wait for each other.
        const STRIDE: u64 = 64;
        self.bar.inc(files as u64);
        if !self.quiet
            && self.bar.position() % STRIDE < 2
            && self.bar.elapsed() > LONG_WORK
            && self.bar.is_hidden()
        {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}
