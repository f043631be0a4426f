//! `completions`.

use clap::CommandFactory;
use pstack_parity::Result;

use super::{Cli, Console, Outcome};

/// Print completions for a shell
#[derive(clap::Args)]
pub struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "pstack-parity", &mut script);
        console.emit(&String::from_utf8_lossy(&script))?;
        Ok(Outcome::Passed)
    }
}
