//! Measures the time and memory of whole processes.

use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

pub const BINARY: &str = env!("CARGO_BIN_EXE_pstack-parity");

/// Wall time and peak memory. For several runs, the median time and the highest peak.
#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
}

pub fn command(program: impl AsRef<std::ffi::OsStr>, arguments: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null());
    command
}

/// Runs `command` once and measures it.
///
/// Exit code 1 is accepted, because git and `score` both return it for trees that differ.
pub fn once(command: &mut Command) -> Cost {
    let start = Instant::now();
    let used = command.spawn().and_then(Wait4::wait4).expect("the command starts");
    assert!(matches!(used.status.code(), Some(0 | 1)), "{command:?} ended with {}", used.status);
    Cost { seconds: start.elapsed().as_secs_f64(), megabytes: used.rusage.maxrss as f64 / 1e6 }
}

/// A command to time.
pub struct Runner {
    pub name: &'static str,
    /// An untimed command that runs first. By default the timed command itself runs first, to warm
    /// the caches that other commands have evicted.
    before: Option<Command>,
    command: Command,
}

impl Runner {
    pub fn new(name: &'static str, command: Command) -> Self {
        Self { name, before: None, command }
    }

    /// Sets the untimed command that runs before each timed run.
    pub fn after(self, before: Command) -> Self {
        Self { before: Some(before), ..self }
    }

    fn run(&mut self) -> Cost {
        once(self.before.as_mut().unwrap_or(&mut self.command));
        once(&mut self.command)
    }
}

/// Measures each runner `rounds` times. They take turns, so that a busy moment slows them all alike.
pub fn side_by_side(runners: &mut [Runner], rounds: usize) -> Vec<Cost> {
    let runs: Vec<Vec<_>> =
        (0..rounds).map(|_| runners.iter_mut().map(Runner::run).collect()).collect();
    let summary = |nth: usize| {
        let mut costs: Vec<Cost> = runs.iter().map(|round| round[nth]).collect();
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let megabytes = costs.iter().map(|cost| cost.megabytes).fold(0.0, f64::max);
        Cost { seconds: costs[costs.len() / 2].seconds, megabytes }
    };
    (0..runners.len()).map(summary).collect()
}
