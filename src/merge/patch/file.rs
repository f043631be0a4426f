//! The port file with the wanted changes made.

use std::collections::BTreeSet;

use super::layout::Layouts;
use super::patcher::{Patcher, Split, breaks_front_matter};
use super::renames::in_source;
use super::{hunk, tidy};
use crate::align::{Alignment, FilePair, Renames};
use crate::merge::versions::{Merge, links};
use crate::model::{File, with_line_ends_of};
use crate::text::{LoadedFile, Loader};

pub struct Patched {
    pub text: String,
    /// The changes that could not be made.
    pub failed: BTreeSet<usize>,
}

/// `text` is the port file with its own line ends. `takes_all` says that every change is wanted.
pub fn apply(
    merge: &Merge<'_>,
    is_wanted: impl Fn(usize) -> bool,
    takes_all: bool,
    text: &str,
    split: &Split<'_>,
) -> Patched {
    let layouts = Layouts::new(merge);
    let mut patcher =
        Patcher { merge, layouts: &layouts, text, split, chosen: Vec::new(), spent: 0 };
    let mut failed = BTreeSet::new();
    // A move is two hunks, and neither may stay without the other; so a failure starts all over.
    let steps = loop {
        let steps: Vec<_> = merge
            .steps
            .iter()
            .filter(|step| is_wanted(step.change) && !failed.contains(&step.change))
            .collect();
        match patcher.solve(&hunk::hunks(&steps, merge, &layouts)) {
            unsolved if unsolved.is_empty() => break steps,
            unsolved => failed.extend(unsolved),
        }
    };
    let patched =
        if steps.is_empty() { Some(text.to_owned()) } else { tidy::finish(&mut patcher, &steps) };
    let patched = patched.unwrap_or_else(|| {
        failed.extend(steps.iter().map(|step| step.change));
        text.to_owned()
    });
    // A port with not one byte of its own loses nothing by taking the new file whole.
    let old = merge.old.document().source();
    let is_copy = [old, &in_source(&merge.renames, old)].contains(&merge.port.document().source());
    if takes_all
        && is_copy
        && !split(&patched).is_some_and(|port| carries_all(merge.new, &port, &merge.renames))
    {
        let new = merge.new.document().source();
        let whole = renamed(new, merge.new, &merge.renames).unwrap_or_else(|| new.to_owned());
        return Patched { text: with_line_ends_of(text, &whole), failed: BTreeSet::new() };
    }
    Patched { text: patched, failed }
}

/// The text of `file` with the renames made, if they change it and leave its sentences whole.
pub fn renamed(text: &str, file: &LoadedFile, renames: &Renames<'_>) -> Option<String> {
    let renamed = Some(in_source(renames, text)).filter(|renamed| renamed != text)?;
    let result = Loader::default().load(&File::new(&file.path, &renamed).ok()?).ok()?;
    (carries_all(file, &result, renames) && !breaks_front_matter(&result, &[file]))
        .then(|| renamed.into_owned())
}

/// Whether `port` would have no finding against `upstream`.
fn carries_all(upstream: &LoadedFile, port: &LoadedFile, renames: &Renames<'_>) -> bool {
    let rules = renames.to_rules();
    let pair = FilePair::of(upstream, port);
    let file = Alignment::of(&pair, [upstream, port], &rules);
    file.added.is_empty()
        && links(&file, &rules)
            .iter()
            .all(|link| link.as_ref().is_some_and(|l| l.is_plain && l.is_in_order))
}
