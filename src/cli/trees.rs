//! The optional `UPSTREAM PORT` of `score` and `diff`.

use super::console::Console;
use crate::model::Result;
use crate::store::Workspace;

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

    pub fn workspace(&self, console: &Console) -> Result<Workspace> {
        if self.given().is_some() { Ok(console.workspace_at(".")) } else { console.workspace() }
    }
}
