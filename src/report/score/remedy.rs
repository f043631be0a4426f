//! The command that mends each failure.

use foldhash::HashSet;

use super::view::View;
use crate::audit::{Audit, Failure, Finding, Passage};
use crate::formats::paths::CONFIG;
use crate::model::{Kind, counted};
use crate::report::display::terminal::shell_word;

/// What to do, and the command that does it.
pub type Remedy = (&'static str, String);

pub fn of_passage(passage: &Passage<'_>, view: &View) -> Vec<Remedy> {
    of_finding(passage.worst(), || passage.name(), view)
}

/// `name` is that of its passage.
fn of_finding(finding: &Finding, name: impl Fn() -> String, view: &View) -> Vec<Remedy> {
    let remedy = match finding.kind {
        _ if view.trees.is_some() => ("To record reasons, start a workspace", view.command("init")),
        Kind::UpstreamModified => ("Restore the pinned upstream", view.command("pin")),
        Kind::Stale if &*finding.file == CONFIG => {
            ("Remove the dead renames", view.command("accept --prune"))
        }
        Kind::Stale => ("Remove the stale rows", view.command("accept --prune")),
        _ if let Some(id) = finding.conflicts.first()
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
        _ if finding.was.is_some() && !finding.is_in_conflict() => {
            ("Where the old reason still holds", view.command("accept --renew"))
        }
        _ if finding.old_reason().is_some() => (
            "Port upstream's change, or keep the old reason",
            view.command(&format!("accept {} --renew", finding.id)),
        ),
        _ => (
            "Mend the port, or give a reason",
            view.command(&format!("accept {} --reason \"...\"", name())),
        ),
    };
    let is_own_file = finding.kind == Kind::FileAdded && finding.was.is_some();
    let waive = format!("accept {} --waive --reason \"...\"", shell_word(&finding.file));
    std::iter::once(remedy)
        .chain(is_own_file.then(|| ("To let the file change freely", view.command(&waive))))
        .collect()
}

/// One remedy for each sort of failure. `open` are the passages that fail, the worst first.
pub fn of_audit(audit: &Audit, open: &[Passage<'_>], view: &View) -> Vec<Remedy> {
    let mut remedies = Vec::<Remedy>::new();
    for failure in audit.failures() {
        match failure {
            Failure::Unexplained(_) => {
                // Findings that are alike in all this have the same sort of remedy.
                let mut seen = HashSet::default();
                let sort = |it: &Finding| {
                    (
                        it.kind,
                        it.was.is_some(),
                        it.refs.is_some(),
                        it.conflicts.len(),
                        &*it.file == CONFIG,
                    )
                };
                let all = open
                    .iter()
                    .flat_map(|it| it.findings.iter().map(move |&finding| (finding, it)));
                let sorts = all.filter(|(finding, _)| seen.insert(sort(finding)));
                let sorts = sorts.take(if view.trees.is_some() { 1 } else { usize::MAX });
                for remedy in
                    sorts.flat_map(|(finding, it)| of_finding(finding, || it.name(), view))
                {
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

/// The stale rows and dead renames among `open`, which are taken out of it, in one line.
pub fn stale(open: &mut Vec<Passage<'_>>) -> Option<String> {
    let stale = open.extract_if(.., |it| it.first().kind == Kind::Stale).flat_map(|it| it.findings);
    let stale = Vec::from_iter(stale);
    let places = stale.chunk_by(|a, b| a.file == b.file).map(|own| {
        let (noun, file) =
            (if *own[0].file == *CONFIG { "dead rename" } else { "stale row" }, &own[0].file);
        let more = if own.len() > 1 { " and below" } else { "" };
        format!("{} at {file}:{}{more}", counted(own.len(), noun), own[0].line)
    });
    (!stale.is_empty()).then(|| Vec::from_iter(places).join("; "))
}
