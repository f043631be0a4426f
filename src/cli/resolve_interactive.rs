//! The interactive form of `resolve`: shows one conflict at a time, and reads the user's choice as a key press.

use super::console::{Console, Outcome};
use super::keys::{read_key, read_reason};
use crate::audit::Target;
use crate::commands::resolve::{self, ResolveRequest, ResolveSession};
use crate::formats::decisions::Reason;
use crate::merge::{Answer, OpenConflict};
use crate::model::visible::show;
use crate::model::{Error, Result, counted};
use crate::report::display::terminal::{FAINT, painted, shell_word};
use crate::report::sync::conflicts;
use crate::store::{Workspace, edited};

/// Divides the temporary file in which the user edits a conflict. The text below this line goes into the port. The text
/// above it shows upstream's old and new version, and is discarded.
const SCISSORS: &str =
    "------------ >8 ------------ The text below this line goes into the port.\n";

enum Choice {
    Settle(Answer),
    Skip,
    Undo,
    Quit,
}

/// Says how many conflicts are still open.
pub fn open_count_message(open: usize) -> String {
    match open {
        0 => "No conflict is open.\n".to_owned(),
        1 => "1 conflict is open.\n".to_owned(),
        _ => format!("{} are open.\n", counted(open, "conflict")),
    }
}

/// Returns a hint that `resolve --always` stops the questions about the file at `path`. The hint is shown if the user
/// settled an earlier conflict in that file by keeping the port's text.
pub fn always_hint(path: &str) -> String {
    let command = format!("pstack-parity resolve {} --take port --always", shell_word(path));
    show(&format!("You kept {path} before. To never be asked about it again: {command}"))
        .into_owned()
        + "\n"
}

pub fn run(
    workspace: &Workspace,
    targets: &[Target],
    reason: Option<&Reason>,
    console: &Console,
) -> Result<Outcome> {
    let mut session = ResolveSession::load(workspace)?;
    let queue: Vec<_> = session.named(targets).iter().map(|conflict| conflict.id).collect();
    // `history` has one entry for each conflict that was answered or skipped. An entry holds the conflict's position in
    // `queue`, and the plan that undoes the answer (`None` for a skip).
    let mut history = Vec::new();
    let mut nth = 0;
    loop {
        let is_open = |id| session.conflicts.iter().find(|conflict| conflict.id == id);
        let next =
            queue.iter().enumerate().skip(nth).find_map(|(nth, &id)| Some((nth, is_open(id)?)));
        let Some((at, conflict)) = next else { break };
        let count = painted(FAINT, format_args!("{} of {}", at + 1, queue.len()));
        console.print(&format!(
            "\n{count}  {}",
            conflicts::in_context(conflict, &session.text(&conflict.file)?)
        ))?;
        if session.kept_before(workspace)?.contains(&*conflict.file) {
            console.print(&always_hint(&conflict.file))?;
        }
        let mut whole_section = session.suits_section_row(conflict).then_some(false);
        match ask(conflict, !history.is_empty(), &mut whole_section, console)? {
            Choice::Settle(answer) => {
                let is_asked = answer != Answer::Upstream && reason.is_none();
                let given = if is_asked {
                    ask_why(session.old_reason(conflict), console)?
                } else {
                    reason.cloned()
                };
                let targets = &[conflict.id.to_string().parse().map_err(Error::new)?];
                let request = ResolveRequest {
                    targets,
                    answer,
                    reason: given.as_ref(),
                    always: false,
                    whole_section: whole_section == Some(true),
                };
                // Each answer is written at once, so that an interruption loses none.
                match workspace.carry_out_undoably(|| resolve::run(&session, &request)) {
                    Ok((resolved, undo)) => {
                        console.print(&conflicts::warnings(&resolved.warnings))?;
                        history.push((at, Some(undo)));
                    }
                    Err(error) => console.error(&error),
                }
                nth = at;
            }
            Choice::Skip => {
                history.push((at, None));
                nth = at + 1;
                continue;
            }
            Choice::Undo => {
                let undo;
                (nth, undo) = history.pop().unwrap_or((at, None));
                undo.into_iter().try_for_each(|plan| workspace.carry_out(|| Ok(((), plan))))?;
            }
            Choice::Quit => break,
        }
        session = ResolveSession::load(workspace)?;
    }
    console.tell(&open_count_message(session.conflicts.len()))?;
    Ok(Outcome::Passed)
}

/// Asks the user what to do with `conflict`.
///
/// `whole_section` says whether to record one row for the conflict's whole section. The user toggles it with the key
/// `w`. Pass `None` to hide that choice.
fn ask(
    conflict: &OpenConflict,
    can_undo: bool,
    whole_section: &mut Option<bool>,
    console: &Console,
) -> Result<Choice> {
    loop {
        let undo = if can_undo { "[z] undo  " } else { "" };
        let merged = if conflict.merged.is_some() { "[m]erged  " } else { "" };
        let section = match whole_section {
            Some(true) => "[w]hole section: on  ",
            Some(false) => "[w]hole section: off  ",
            None => "",
        };
        console.print(&format!(
            "[u]pstream's  [p]ort's  {merged}[e]dit  {section}[s]kip  {undo}[q]uit\n"
        ))?;
        return Ok(match read_key()? {
            'u' => Choice::Settle(Answer::Upstream),
            'p' => Choice::Settle(Answer::Port),
            'm' if conflict.merged.is_some() => Choice::Settle(Answer::Merged),
            'e' => match edit(conflict) {
                Ok(text) => Choice::Settle(Answer::Text(text)),
                Err(error) => {
                    console.error(&error);
                    continue;
                }
            },
            'w' => {
                *whole_section = whole_section.map(|is_on| !is_on);
                continue;
            }
            's' => Choice::Skip,
            'z' if can_undo => Choice::Undo,
            'q' => Choice::Quit,
            _ => continue,
        });
    }
}

fn edit(OpenConflict { stored, old, new, port, .. }: &OpenConflict) -> Result<String> {
    let [old, new, port] = [old, new, port].map(|text| text.trim_matches('\n'));
    let start = if port.is_empty() { new } else { port };
    let text = edited(
        &stored.file,
        &format!("Upstream had:\n\n{old}\n\nUpstream has now:\n\n{new}\n\n{SCISSORS}{start}\n"),
    )?;
    let text = text.replace("\r\n", "\n");
    Ok(text.split_once(SCISSORS).map_or(&*text, |(_, below)| below).to_owned())
}

/// Asks the user why the port differs from upstream. If there is an `old` reason, prints it instead of asking. Returns
/// `None` if no new reason is given.
fn ask_why(old: Option<Reason>, console: &Console) -> Result<Option<Reason>> {
    if let Some(old) = old {
        return console.print(&format!("Keeping the reason: {}\n", show(&old.text))).map(|()| None);
    }
    console.print("Why does the port differ? ")?;
    read_reason()
}
