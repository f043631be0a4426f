//! Prints the base commit that `pin --find-base` has found, for a terminal.

use std::fmt::Write;

use super::display::terminal::{STRONG, clipped, painted};
use crate::model::visible::show;
use crate::model::{Percent, Revision, counted, number};
use crate::suggest::base::{Base, Confidence};

/// The most commits to name in each list that `pin --find-base` prints. The rest are only counted.
const MOST_LISTED: usize = 3;

pub fn text(base: &Base) -> String {
    let mut text = format!(
        "The base is {}\nConfidence is {}: it has {} of the port word for word, and differs in {}. {} for it, and {} against.\n",
        painted(STRONG, named(&base.revision)),
        base.confidence(),
        Percent::of(base.fit.shared, base.sentences),
        counted(base.fit.differences(base.sentences), "sentence"),
        counted(base.agreeing, "commit") + if base.agreeing == 1 { " speaks" } else { " speak" },
        number(base.disagreeing),
    );
    if let Some((rival, fit)) = &base.rival {
        let _ = writeln!(
            text,
            "Its best rival, {:.12} of {}, has {} and differs in {}.",
            rival.id,
            rival.date,
            Percent::of(fit.shared, base.sentences),
            number(fit.differences(base.sentences)),
        );
    }
    if base.is_shallow {
        text += "The source is a shallow clone, so an older base cannot be seen. Run `git fetch --unshallow` there, and pin again.\n";
    } else if base.confidence() == Confidence::Low {
        text += "Check it before you rely on it; --rev pins a commit of your choice.\n";
    }
    let ties = Vec::from_iter(base.ties.iter().map(named));
    text += &list("Later commits that tie with it, and are left for `sync`", &ties);

    let mut taken = Vec::from_iter(&base.taken);
    taken.sort_by_key(|(_, sentences)| std::cmp::Reverse(*sentences));
    let taken =
        taken.iter().map(|(it, count)| format!("{} ({})", named(it), counted(*count, "sentence")));
    text + &list("Later changes that the port has already taken", &Vec::from_iter(taken))
}

fn named(commit: &Revision) -> String {
    format!("{:.12} {} {}", commit.id, commit.date, show(&clipped(&commit.subject, 80)))
}

fn list(title: &str, lines: &[String]) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let mut text = format!("{title}:\n");
    text.extend(lines.iter().take(MOST_LISTED).map(|line| format!("  {line}\n")));
    if lines.len() > MOST_LISTED {
        let _ = writeln!(text, "  and {} more", number(lines.len() - MOST_LISTED));
    }
    text
}
