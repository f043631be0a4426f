//! Checks the merged port as a whole, to find upstream changes that must become conflicts instead of being applied.
//!
//! Apart from conflicts and skipped changes, the port must differ from the new upstream exactly as it did from
//! the old one. And every link that worked before must still work.

use foldhash::{HashMap, HashSet};

use super::cause::Cause;
use super::change::{Change, ChangeKind, MergeDecision, State};
use super::conflicts::findings::nearest;
use super::writes::Write;
use crate::audit::{Audit, Finding, link_target};
use crate::model::{Disposition, Id, Kind, path};
use crate::text::words;

/// The ids of upstream changes that must not be applied, each with the conflict that it becomes.
pub type Held = Vec<(Id, MergeDecision)>;

/// Finds the changes that would put two files at the same path, by adding or moving them. Letter case is ignored.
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
        .filter(|it| counts.get(&it.path_after_sync.to_lowercase()) > Some(&1));
    doubled.map(|it| (it.id, MergeDecision::conflict(Cause::PathTaken, None))).collect()
}

/// Keeps only the unexpected differences (`unforeseen`) that are in green files.
///
/// A file is green if all its differences were explained before the sync. Conflicts do not count.
pub fn in_green_files<'a>(mut unforeseen: Vec<&'a Finding>, before: &Audit) -> Vec<&'a Finding> {
    let open = before
        .findings
        .iter()
        .filter(|it| it.is_open() && it.kind.is_difference() && !it.is_in_conflict());
    let red: HashSet<_> = open.map(|it| &*it.file).collect();
    unforeseen.retain(|it| !red.contains(&*it.file));
    unforeseen
}

/// Finds the changes to blame for `unforeseen`, the differences that a sync caused unexpectedly. For each difference,
/// that is the nearest change in the same file that has the given `state`.
pub fn with_new_differences(changes: &[Change], state: State, unforeseen: &[&Finding]) -> Held {
    let blamed = unforeseen.iter().filter_map(|finding| {
        let change = &changes[nearest(changes, finding, |it| {
            it.state == state && it.kind != ChangeKind::FileAdded
        })?];
        let text = finding.texts().into_iter().find(|it| !it.is_empty());
        Some((
            change.id,
            MergeDecision::breaking(Cause::NewDifference, text.unwrap_or(&finding.file)),
        ))
    });
    blamed.collect()
}

/// Finds the `changes` that add a broken link, or that remove or move the target of an existing link.
pub fn with_broken_links(changes: &[Change], before: &Audit, after: &Audit) -> Held {
    let mut held = Held::new();
    // Never turn the move of a mostly rewritten file into a conflict. Such a file is paired with upstream's by path
    // alone, so it would lose its partner if it stayed at the old path.
    let replaced = before.files.iter().filter(|it| it.disposition == Disposition::Replaced);
    let replaced: HashSet<_> = replaced.filter_map(|it| it.port.as_ref()).collect();
    let may_wait = |it: &Change| it.kind != ChangeKind::FileRenamed || !replaced.contains(&it.file);
    let ready = Vec::from_iter(changes.iter().filter(|it| it.is_ready() && may_wait(it)));
    for link in after.opened_since(before).filter(|it| it.kind == Kind::BrokenLink) {
        let [_, destination] = link.texts();
        let Some((target, anchor)) = link_target(&link.file, destination) else { continue };
        let takes_away = |it: &&&Change| match it.kind {
            ChangeKind::FileRemoved | ChangeKind::FileRenamed => path::holds(&target, &it.file),
            _ => {
                *it.path_after_sync == *target
                    && !anchor.is_empty()
                    && it.port_texts.iter().any(|text| has_anchor(text, anchor))
            }
        };
        let writes = |it: &&&Change| {
            let [old, new, _] = it.texts().map(|text| text.contains(destination));
            it.path_after_sync == link.file && (it.kind == ChangeKind::FileAdded || new && !old)
        };
        let mut blamed = Vec::from_iter(ready.iter().filter(writes));
        if blamed.is_empty() {
            blamed.extend(ready.iter().filter(takes_away));
        }
        if blamed.is_empty() {
            blamed.extend(ready.iter().filter(|it| moves_to(it, &link.file)));
        }
        held.extend(
            blamed
                .into_iter()
                .map(|it| (it.id, MergeDecision::breaking(Cause::NameGone, destination))),
        );
    }
    held
}

fn moves_to(change: &Change, path: &str) -> bool {
    change.kind == ChangeKind::FileRenamed && *change.path_after_sync == *path
}

/// Whether `heading` defines `anchor`, by its words or by an explicit id such as `{#anchor}`.
fn has_anchor(heading: &str, anchor: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c| !words::is_letter_or_digit(c), "");
    // The second heading "Install" has the anchor `install-1`.
    let unnumbered = anchor.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix('-');
    unnumbered.into_iter().chain([anchor]).any(|it| letters(heading) == letters(it))
        || ["#", "\""].iter().any(|sign| heading.contains(&format!("{sign}{anchor}")))
}
