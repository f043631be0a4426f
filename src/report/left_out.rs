//! What a command says of files that git would not commit.

use crate::model::number;
use crate::model::visible::show;

/// A line names this many paths.
const MOST_NAMED: usize = 10;

/// For the files of a plain folder that were not pinned.
pub fn private(paths: &[String]) -> String {
    if paths.is_empty() {
        return String::new();
    }
    format!("Left out what git ignores or does not track: {}.\n", listed(paths))
}

fn listed(paths: &[String]) -> String {
    let mut names = Vec::from_iter(paths.iter().take(MOST_NAMED).map(|it| show(it).into_owned()));
    if paths.len() > MOST_NAMED {
        names.push(format!("and {} more", number(paths.len() - MOST_NAMED)));
    }
    names.join(", ")
}
