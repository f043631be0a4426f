//! The interactive form of `accept`: shows one passage at a time, and asks the user for its reason.

use super::console::{Console, Outcome};
use super::keys::{can_ask, read_key, read_reason};
use crate::audit::{Passage, Selection};
use crate::commands::accept::{AcceptSession, AnswerScope, Review};
use crate::formats::decisions::Reason;
use crate::model::visible::show;
use crate::model::{Error, Result, counted, number};
use crate::report::display::terminal::{FAINT, clipped, painted};
use crate::report::passage::{self, Length, Reading};
use crate::store::Workspace;

/// How many earlier reasons the user can pick from: one for each of the keys 1 to 9.
const MOST_PICKS: usize = 9;

/// The one-line prompt shows up to two reasons, and cuts each to this many characters.
const LONGEST_IN_PROMPT: usize = 24;
/// A reason is cut to this many characters in the numbered list of earlier reasons, where each has its own line.
const LONGEST_IN_LIST: usize = 110;

enum Reply {
    Give(Reason, AnswerScope),
    Split,
    Skip,
    Undo,
    Quit,
}

pub fn run(
    workspace: &Workspace,
    selection: &Selection,
    given: Option<Reason>,
    console: &Console,
) -> Result<Outcome> {
    let session = AcceptSession::open(workspace)?;
    let mut review = Review::new(&session, selection, given)?;
    if review.next().is_some() && !can_ask() {
        let waiting = counted(review.findings_left(), "finding");
        return Err(Error::new(format_args!(
            "there is no terminal to ask on about {waiting}; give --reason TEXT with an id, a path, --kind or --all"
        )));
    }
    while let Some(passage) = review.next() {
        let (nth, all) = review.progress();
        let count = painted(FAINT, format_args!("{} of {}", number(nth), number(all)));
        let readings =
            Reading::all(std::slice::from_ref(passage), (&session.snapshot, &session.audit), 1)?;
        console.print(&format!("\n{count}  {}", passage::text(&readings[0], Length::Bounded)))?;
        match ask(&review, passage, console)? {
            Reply::Give(reason, scope) => review.give(&reason, scope),
            Reply::Split => review.split(),
            Reply::Skip => review.skip(),
            Reply::Undo => review.undo(),
            Reply::Quit => break,
        }
        // Each answer is written at once, so that an interruption loses none.
        workspace.carry_out(|| Ok(((), review.plan()?)))?;
    }
    console
        .tell(&format!("Gave reasons to {}.\n", counted(review.findings_answered(), "finding")))?;
    Ok(Outcome::Passed)
}

fn ask(review: &Review<'_>, passage: &Passage<'_>, console: &Console) -> Result<Reply> {
    let used = review.reasons_used();
    let old = passage.findings.iter().find_map(|it| it.old_reason());
    let offer = |key: &str, reason: Option<&Reason>| {
        reason
            .map(|reason| {
                format!("{key} \"{}\"  ", show(&clipped(&reason.text, LONGEST_IN_PROMPT)))
            })
            .unwrap_or_default()
    };
    let key_if = |is_offered: bool, key: &'static str| if is_offered { key } else { "" };
    let last = review.last_reason();
    let mut scope = AnswerScope::Passage;
    let suits_section = review.suits_section_row();
    let reasons = format!(
        "[r]eason  {}{}{}[b]acklog  ",
        offer("[l]ast", last),
        offer("[o]ld", old.as_ref()),
        key_if(!used.is_empty(), "[p]ick  ")
    );
    let can_split = passage.findings.len() > 1;
    let rest = review.passages_left_in_file();
    loop {
        console.print(&match scope {
            AnswerScope::File => format!(
                "For the {} left in this file: {reasons}[f] back\n",
                counted(rest, "passage")
            ),
            AnswerScope::Section => {
                format!("For this whole section, in one row: {reasons}[w] back\n")
            }
            AnswerScope::Passage => {
                let steps = [
                    key_if(can_split, "[x] split  "),
                    key_if(suits_section, "[w]hole section  "),
                    key_if(rest > 1, "[f]ile  "),
                    "[s]kip  ",
                    key_if(review.can_undo(), "[z] undo  "),
                ];
                format!("{reasons}{}[q]uit\n", steps.concat())
            }
        })?;
        let reason = match read_key()? {
            'r' => {
                console.print("Reason (empty to go back): ")?;
                read_reason()?
            }
            'l' => last.cloned(),
            'o' => old.clone(),
            'p' if !used.is_empty() => pick(&used[..used.len().min(MOST_PICKS)], console)?,
            'b' => Some(Reason::new("backlog", None)),
            key @ ('f' | 'w') if key == 'f' || suits_section => {
                let wider = if key == 'f' { AnswerScope::File } else { AnswerScope::Section };
                scope = if scope == wider { AnswerScope::Passage } else { wider };
                None
            }
            'x' if can_split && scope == AnswerScope::Passage => return Ok(Reply::Split),
            's' if scope == AnswerScope::Passage => return Ok(Reply::Skip),
            'z' if review.can_undo() => return Ok(Reply::Undo),
            'q' => return Ok(Reply::Quit),
            _ => None,
        };
        if let Some(reason) = reason {
            return Ok(Reply::Give(reason, scope));
        }
    }
}

fn pick(reasons: &[Reason], console: &Console) -> Result<Option<Reason>> {
    let lines = reasons
        .iter()
        .zip(1..)
        .map(|(it, key)| format!("  [{key}] {}\n", show(&clipped(&it.text, LONGEST_IN_LIST))));
    console.print(&(String::from_iter(lines) + "Which? Any other key goes back.\n"))?;
    let nth = read_key()?.to_digit(10).and_then(|digit| digit.checked_sub(1));
    Ok(nth.and_then(|nth| reasons.get(nth as usize)).cloned())
}
