//! `accept` on a terminal: one finding at a time, by single keys.

use std::io::{self, IsTerminal};

use super::console::{Console, Outcome};
use crate::audit::{Audit, Detail, Finding, Selection};
use crate::commands;
use crate::commands::accept::AcceptRequest;
use crate::formats::decisions::{Reason, is_placeholder};
use crate::model::visible::show;
use crate::model::{Error, Result, counted};
use crate::report::entry;
use crate::report::terminal::{FAINT, clipped, painted};
use crate::store::Workspace;
use console::{Key, Term};

enum Reply {
    Give(Reason),
    Skip,
    Quit,
}

pub fn run(
    workspace: &Workspace,
    selection: &Selection,
    mut last: Option<Reason>,
    console: &Console,
) -> Result<Outcome> {
    let audit = Audit::with(&workspace.load()?, Detail::Places)?;
    let findings = selection.of(&audit)?;
    let can_ask = io::stdin().is_terminal() && io::stdout().is_terminal();
    if !findings.is_empty() && !can_ask {
        let waiting = counted(findings.len(), "finding");
        return Err(Error::new(format_args!(
            "there is no terminal to ask on about {waiting}; give --reason TEXT with an id, a path, --kind or --all"
        )));
    }
    let mut recorded = 0;
    for (nth, finding) in findings.iter().enumerate() {
        let count = painted(FAINT, format_args!("{} of {}", nth + 1, findings.len()));
        console.print(&format!("\n{count}  {}", entry(finding, false)))?;
        let reason = match ask(finding, last.as_ref(), console)? {
            Reply::Give(reason) => last.insert(reason).clone(),
            Reply::Skip => continue,
            Reply::Quit => break,
        };
        // Each answer is written at once, so that an interruption loses none.
        let targets = vec![finding.id.to_string().parse().map_err(Error::new)?];
        let selection = Selection { targets, ..Selection::default() };
        let request = AcceptRequest { selection, reason: Some(reason), ..AcceptRequest::default() };
        workspace.carry_out(|| commands::accept::run(workspace, &request))?;
        recorded += 1;
    }
    console.tell(&format!("Recorded {}.\n", counted(recorded, "reason")))?;
    Ok(Outcome::Passed)
}

fn ask(finding: &Finding, last: Option<&Reason>, console: &Console) -> Result<Reply> {
    let (terminal, unreadable) = (Term::stdout(), |error| Error::in_file("the terminal", error));
    let old = finding.old_reason();
    let offer = |key: &str, reason: Option<&Reason>| {
        reason.map_or_else(String::new, |reason| {
            format!("{key} \"{}\"  ", show(&clipped(&reason.text, 24)))
        })
    };
    loop {
        console.print(&format!(
            "[r]eason  {}{}[b]acklog  [s]kip  [q]uit\n",
            offer("[l]ast", last),
            offer("[o]ld", old.as_ref())
        ))?;
        let reason = match terminal.read_key_raw().map_err(unreadable)? {
            Key::Char('r') => {
                console.print("Reason (empty to go back): ")?;
                let text = terminal.read_line().map_err(unreadable)?;
                if is_placeholder(&text) {
                    console.print("A reason must say why.\n")?;
                }
                (!is_placeholder(&text)).then(|| Reason::new(&text, None))
            }
            Key::Char('l') => last.cloned(),
            Key::Char('o') => old.clone(),
            Key::Char('b') => Some(Reason::new("backlog", None)),
            Key::Char('s') => return Ok(Reply::Skip),
            Key::Char('q' | '\u{4}') | Key::Escape | Key::CtrlC => return Ok(Reply::Quit),
            _ => None,
        };
        if let Some(reason) = reason {
            return Ok(Reply::Give(reason));
        }
    }
}
