//! The command that mends each failure.

use super::terminal::shell_word;
use super::view::View;
use crate::audit::{Audit, Failure, Finding};
use crate::formats::paths::CONFIG;
use crate::model::Kind;

/// What to do, and the command that does it.
pub type Remedy = (&'static str, String);

pub fn of_finding(finding: &Finding, view: &View) -> Vec<Remedy> {
    let remedy = match finding.kind {
        _ if view.trees.is_some() => ("To record reasons, start a workspace", view.command("init")),
        Kind::UpstreamModified => ("Restore the pinned upstream", view.command("pin")),
        Kind::Stale if &*finding.file == CONFIG => {
            ("Remove the dead renames", view.command("accept --prune"))
        }
        Kind::Stale => ("Remove the stale rows", view.command("accept --prune")),
        _ if let Some(id) = finding.conflicts().next()
            && finding.was.is_none() =>
        {
            let keep = finding.old_reason().map(|_| {
                ("Or keep the old reason", view.command(&format!("accept {} --renew", finding.id)))
            });
            return std::iter::once((
                "Settle the conflict",
                view.command(&format!("resolve {id}")),
            ))
            .chain(keep)
            .collect();
        }
        _ if finding.was.is_some() && finding.conflicts().next().is_none() => {
            ("Where the old reason still holds", view.command("accept --renew"))
        }
        _ if finding.old_reason().is_some() => (
            "Port upstream's change, or keep the old reason",
            view.command(&format!("accept {} --renew", finding.id)),
        ),
        _ => (
            "Mend the port, or give a reason",
            view.command(&format!("accept {} --reason \"...\"", finding.id)),
        ),
    };
    let is_own_file = finding.kind == Kind::FileAdded && finding.was.is_some();
    let waive = format!("accept {} --waive --reason \"...\"", shell_word(&finding.file));
    std::iter::once(remedy)
        .chain(is_own_file.then(|| ("To let the file change freely", view.command(&waive))))
        .collect()
}

/// One remedy for each sort of failure.
pub fn of_audit(audit: &Audit, view: &View) -> Vec<Remedy> {
    let mut remedies = Vec::<Remedy>::new();
    for failure in audit.failures() {
        match failure {
            Failure::Unexplained(_) => {
                let open = audit.findings.iter().filter(|finding| finding.is_open());
                let open = open.take(if view.trees.is_some() { 1 } else { usize::MAX });
                for remedy in open.flat_map(|finding| of_finding(finding, view)) {
                    if remedies.iter().all(|known| known.0 != remedy.0) {
                        remedies.push(remedy);
                    }
                }
            }
            Failure::UnderFloor(_) => {
                remedies.push((
                    "See what is not carried",
                    view.command("score") + " --only dropped,altered,file-dropped",
                ));
            }
            Failure::OverBacklog(_) => {
                remedies.push(("Review the backlog", view.command("accept --backlog")));
            }
        }
    }
    remedies
}
