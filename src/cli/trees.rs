//! The optional `UPSTREAM PORT` of `score` and `diff`.

use pstack_parity::workspace::Workspace;
use pstack_parity::{Result, Snapshot};

use super::Console;

#[derive(clap::Args)]
pub struct Trees {
    /// The upstream folder or file. Without it, the workspace around here is used
    #[arg(requires = "port", value_hint = clap::ValueHint::AnyPath)]
    upstream: Option<String>,
    /// The port's folder or file
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    port: Option<String>,
}

impl Trees {
    pub fn given(&self) -> Option<[String; 2]> {
        Some([self.upstream.clone()?, self.port.clone()?])
    }

    pub fn load(&self, console: &Console) -> Result<(Workspace, Snapshot)> {
        let workspace =
            if self.given().is_some() { Workspace::at(".") } else { super::workspace()? };
        let snapshot = match self.given() {
            Some([upstream, port]) => workspace.load_trees(&upstream, &port, console)?,
            None => workspace.load(console)?,
        };
        Ok((workspace, snapshot))
    }
}
