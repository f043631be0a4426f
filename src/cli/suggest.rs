//! `suggest`.

use pstack_parity::Result;
use pstack_parity::decisions::Reason;
use pstack_parity::edit::accept::check_reason;
use pstack_parity::edit::suggest::plan;
use pstack_parity::report::suggestions;

use super::{Console, Outcome};

/// Learn renames, folder maps and repeated findings from the two trees
#[derive(clap::Args)]
pub struct Suggest {
    /// Add the rules to the config, and the rows to the decisions file
    #[arg(long)]
    write: bool,
    /// The reason for all of them [default: rules say what was seen; rows are backlog]
    #[arg(long, value_name = "TEXT", requires = "write", allow_hyphen_values = true)]
    reason: Option<String>,
}

impl Suggest {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let workspace = super::workspace()?;
        let writer = self.write.then(|| workspace.writer()).transpose()?;
        let mut snapshot = workspace.load(console)?;
        let reason = self.reason.map(|text| Reason::new(&text, None));
        reason.iter().try_for_each(|reason| check_reason(reason, &snapshot))?;
        let suggested = plan(&mut snapshot, reason.as_ref())?;
        if let Some(writer) = &writer {
            writer.apply(&suggested.plan)?;
        }
        console.print(&suggestions::render(&suggested))?;
        console.tell(&suggestions::outcome(&suggested, self.write))?;
        Ok(Outcome::Passed)
    }
}
