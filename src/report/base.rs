//! `pin --find-base`, for a terminal.

use super::terminal::{STRONG, clipped, painted};
use crate::model::visible::show;
use crate::model::{Percent, Revision, counted, number};
use crate::suggest::base::{Base, Confidence};

/// A list names this many commits.
const MOST_LISTED: usize = 20;

pub fn text(base: &Base) -> String {
    let named =
        |it: &Revision| format!("{:.12} {} {}", it.id, it.date, show(&clipped(&it.subject, 80)));
    let ([shared, all], [agreeing, against]) = (base.shared, base.votes);
    let mut text = format!(
        "The base is {}\nConfidence is {}: it has {} of the port word for word. {} for it, and {} against.\n",
        painted(STRONG, named(&base.revision)),
        base.confidence(),
        Percent::of(shared, all),
        counted(agreeing, "commit") + if agreeing == 1 { " speaks" } else { " speak" },
        number(against),
    );
    if base.confidence() == Confidence::Low {
        text += "Check it before you rely on it; --rev pins a commit of your choice.\n";
    }
    let mut list = |title: &str, lines: Vec<String>| {
        text.extend((!lines.is_empty()).then(|| format!("{title}:\n")));
        text.extend(lines.iter().take(MOST_LISTED).map(|line| format!("  {line}\n")));
        text.extend(
            (lines.len() > MOST_LISTED)
                .then(|| format!("  and {} more\n", number(lines.len() - MOST_LISTED))),
        );
    };
    list(
        "Later commits that tie with it, and are left for `sync`",
        base.ties.iter().map(named).collect(),
    );
    let taken = base
        .taken
        .iter()
        .map(|(it, count)| format!("{} ({})", named(it), counted(*count, "sentence")));
    list("Later changes that the port has already taken", taken.collect());
    text
}
