//! The laws that reach beyond one file, judged by the audit of the merged port.
//!
//! *Same differences*: the port differs from the new upstream just as it did from the old, apart
//! from conflicts and what was skipped. *Names*: no link leads nowhere that led somewhere.

use foldhash::{HashMap, HashSet};

use super::cause::Cause;
use super::change::{Change, ChangeKind, Standing};
use super::conflicts::findings::nearest;
use super::writes::Write;
use crate::audit::{Audit, Finding, link_target};
use crate::model::{Id, Kind, path};
use crate::text::words;

/// Changes that are to be held back, each with its conflict.
pub type Held = Vec<(Id, Standing)>;

/// The changes that would put a second file at one path.
pub fn at_taken_paths(changes: &[Change], writes: &[Write]) -> Held {
    let mut counts = HashMap::<_, usize>::default();
    writes
        .iter()
        .filter_map(Write::new_path)
        .for_each(|path| *counts.entry(path.to_lowercase()).or_default() += 1);
    let is_arrival = |it: &&Change| {
        it.is_ready() && matches!(it.kind, ChangeKind::FileAdded | ChangeKind::FileRenamed)
    };
    let doubled = changes
        .iter()
        .filter(is_arrival)
        .filter(|it| counts.get(&it.left_in.to_lowercase()) > Some(&1));
    doubled.map(|it| (it.id, Standing::conflict(Cause::PathTaken, None))).collect()
}

/// Those of the `unforeseen` differences that are in files which were green `before`.
pub fn in_green_files<'a>(mut unforeseen: Vec<&'a Finding>, before: &Audit) -> Vec<&'a Finding> {
    let open = before
        .findings
        .iter()
        .filter(|it| it.is_open() && it.kind.is_difference() && !it.is_in_conflict());
    let red: HashSet<_> = open.map(|it| &*it.file).collect();
    unforeseen.retain(|it| !red.contains(&*it.file));
    unforeseen
}

/// The changes that are to blame for `unforeseen` differences.
pub fn with_new_differences(changes: &[Change], unforeseen: &[&Finding]) -> Held {
    let blamed = unforeseen.iter().filter_map(|finding| {
        let change = &changes
            [nearest(changes, finding, |it| it.is_ready() && it.kind != ChangeKind::FileAdded)?];
        let text = finding.texts().into_iter().find(|it| !it.is_empty());
        Some((change.id, Standing::breaking(Cause::NewDifference, text.unwrap_or(&finding.file))))
    });
    blamed.collect()
}

/// The changes that write a link which leads nowhere, or that take away what one led to.
pub fn with_broken_links(changes: &[Change], before: &Audit, after: &Audit) -> Held {
    let mut held = Held::new();
    let ready = Vec::from_iter(changes.iter().filter(|it| it.is_ready()));
    for link in after.opened_since(before).filter(|it| it.kind == Kind::BrokenLink) {
        let [_, destination] = link.texts();
        let Some((target, anchor)) = link_target(&link.file, destination) else { continue };
        let takes_away = |it: &&&Change| match it.kind {
            ChangeKind::FileRemoved | ChangeKind::FileRenamed => path::holds(&target, &it.file),
            _ => {
                *it.left_in == *target
                    && !anchor.is_empty()
                    && it.port_texts.iter().any(|text| has_anchor(text, anchor))
            }
        };
        let writes = |it: &&&Change| {
            let [old, new, _] = it.texts().map(|text| text.contains(destination));
            it.left_in == link.file && (it.kind == ChangeKind::FileAdded || new && !old)
        };
        let mut blamed = Vec::from_iter(ready.iter().filter(writes));
        if blamed.is_empty() {
            blamed.extend(ready.iter().filter(takes_away));
        }
        held.extend(
            blamed.into_iter().map(|it| (it.id, Standing::breaking(Cause::NameGone, destination))),
        );
    }
    held
}

/// Whether `anchor` has the words of `heading`, or is named in it.
fn has_anchor(heading: &str, anchor: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c| !words::is_letter_or_digit(c), "");
    letters(heading) == letters(anchor)
        || ["#", "\""].iter().any(|sign| heading.contains(&format!("{sign}{anchor}")))
}
