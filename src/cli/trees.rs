//! The arguments that `score` and `diff` share: compare the workspace, or the two paths `UPSTREAM PORT`.

use super::console::Console;
use crate::audit::Detail;
use crate::commands::score::ScoreRequest;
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
    /// Report what has changed since this commit of the workspace's repository
    #[arg(long, value_name = "REV", conflicts_with = "upstream")]
    since: Option<String>,
}

impl Trees {
    pub fn request(&self, detail: Detail) -> ScoreRequest {
        ScoreRequest {
            trees: self.given(),
            since: self.since.clone(),
            detail,
            ..ScoreRequest::default()
        }
    }

    pub fn given(&self) -> Option<[String; 2]> {
        Some([self.upstream.clone()?, self.port.clone()?])
    }

    pub fn workspace(&self, console: &Console) -> Result<Workspace> {
        if self.given().is_some() { Ok(console.workspace_at(".")) } else { console.workspace() }
    }
}
