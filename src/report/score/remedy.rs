//! Suggests a command to run for each cause of the gate's failure.

use std::fmt::{self, Display, Formatter};

use foldhash::HashSet;

use super::view::View;
use crate::audit::{Audit, Failure, Finding, Passage};
use crate::formats::paths::CONFIG;
use crate::model::{Kind, counted};
use crate::report::display::terminal::shell_word;

/// A command that the user can run to get the gate to pass, with a few words of advice.
pub struct Remedy {
    /// What to do, such as "Remove the stale rows".
    pub advice: &'static str,
    pub command: String,
}

impl Display for Remedy {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.advice, self.command)
    }
}

pub fn of_passage(passage: &Passage<'_>, view: &View) -> Vec<Remedy> {
    of_finding(passage.worst(), || passage.name(), view)
}

/// Suggests commands that deal with `finding`. The `name` callback supplies the passage id to pass to `accept`.
fn of_finding(finding: &Finding, name: impl Fn() -> String, view: &View) -> Vec<Remedy> {
    let remedy = |advice, arguments: &str| Remedy { advice, command: view.command(arguments) };
    let renew = |advice| remedy(advice, &format!("accept {} --renew", finding.id));
    let first = match finding.kind {
        _ if view.trees.is_some() => remedy("To record reasons, start a workspace", "init"),
        Kind::UpstreamModified => remedy("Restore the pinned upstream", "pin"),
        Kind::Stale if &*finding.file == CONFIG => {
            remedy("Remove the dead renames", "accept --prune")
        }
        Kind::Stale => remedy("Remove the stale rows", "accept --prune"),
        _ if let Some(id) = finding.conflicts.first()
            && finding.was.is_none() =>
        {
            let settle = remedy("Settle the conflict", &format!("resolve {id}"));
            let keep = finding.old_reason().map(|_| renew("Or keep the old reason"));
            return std::iter::once(settle).chain(keep).collect();
        }
        _ if finding.was.is_some() && !finding.is_in_conflict() => {
            remedy("Where the old reason still holds", "accept --renew")
        }
        _ if finding.old_reason().is_some() => {
            renew("Port upstream's change, or keep the old reason")
        }
        _ => remedy(
            "Mend the port, or give a reason",
            &format!("accept {} --reason \"...\"", name()),
        ),
    };
    let is_own_file = finding.kind == Kind::FileAdded && finding.was.is_some();
    let waive = format!("accept {} --waive --reason \"...\"", shell_word(&finding.file));
    std::iter::once(first)
        .chain(is_own_file.then(|| remedy("To let the file change freely", &waive)))
        .collect()
}

/// Suggests commands for the causes of the gate's failure, without repeating any advice. `open` holds the passages that
/// have no reason, the most serious first.
pub fn of_audit(audit: &Audit, open: &[Passage<'_>], view: &View) -> Vec<Remedy> {
    let mut remedies = Vec::<Remedy>::new();
    for failure in audit.failures() {
        match failure {
            Failure::Unexplained(_) => {
                // Findings with the same `advice_key` get the same advice, so look only at the first finding with each
                // key.
                let mut seen = HashSet::default();
                let advice_key = |it: &Finding| {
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
                let distinct = all.filter(|(finding, _)| seen.insert(advice_key(finding)));
                let distinct = distinct.take(if view.trees.is_some() { 1 } else { usize::MAX });
                for remedy in
                    distinct.flat_map(|(finding, it)| of_finding(finding, || it.name(), view))
                {
                    if remedies.iter().all(|known| known.advice != remedy.advice) {
                        remedies.push(remedy);
                    }
                }
            }
            Failure::UnderFloor(_) => {
                let command = view.command("score") + " --only dropped,altered,file-dropped";
                remedies.push(Remedy { advice: "See what is not carried", command });
            }
            Failure::OverBacklog(_) => {
                let command = view.command("accept --backlog");
                remedies.push(Remedy { advice: "Review the backlog", command });
            }
        }
    }
    remedies
}

/// Removes the `stale` passages from `open`. They report rows and renames that match nothing. Returns a one-line
/// summary of those passages, such as `2 stale rows at …`, or `None` if there are none.
pub fn stale(open: &mut Vec<Passage<'_>>) -> Option<String> {
    let stale = open.extract_if(.., |it| it.first().kind == Kind::Stale).flat_map(|it| it.findings);
    let stale = Vec::from_iter(stale);
    let places = stale.chunk_by(|a, b| a.file == b.file).map(|own| {
        let noun = if *own[0].file == *CONFIG { "dead rename" } else { "stale row" };
        let file = &own[0].file;
        let more = if own.len() > 1 { " and below" } else { "" };
        format!("{} at {file}:{}{more}", counted(own.len(), noun), own[0].line)
    });
    (!stale.is_empty()).then(|| Vec::from_iter(places).join("; "))
}
