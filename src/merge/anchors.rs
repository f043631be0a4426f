//! Finds the changes that would lead one of the port's own links to another heading.
//!
//! A second "Install" heading has the anchor `#install-1`. So if upstream adds or removes an earlier heading of that
//! name, a link to `#install` still works, but no longer leads where its author meant.

use foldhash::{HashMap, HashSet};

use super::across::Held;
use super::cause::Cause;
use super::change::{Change, MergeDecision};
use super::writes::Write;
use crate::align::{Alignment, FilePair};
use crate::audit::{Audit, Finding, Snapshot, link_target};
use crate::model::{File, Kind, Result};
use crate::text::{Loader, sentences_of};

/// Finds the `changes` that give the anchor of one of the port's own links to another heading. `next` is the workspace
/// with `writes` applied, and `audit` is its audit.
pub fn with_misled_links(
    changes: &[Change],
    writes: &[Write],
    (next, audit): (&Snapshot, &Audit),
) -> Result<Held> {
    let linked = own_links(next, audit)?;
    let edits = writes.iter().filter_map(|it| it.before.as_ref().zip(it.after.as_ref()));
    let edits = Vec::from_iter(edits.filter(|(_, after)| linked.contains_key(&*after.path)));
    let held = next.loader.pass(&edits, |_, &(before, after)| {
        let mut held = Held::new();
        let mut misleading = reassigned(before, after, &next.loader)?;
        misleading.retain(|(anchor, _)| linked[&*after.path].contains(anchor));
        let in_file = changes.iter().filter(|it| it.is_ready() && it.path_after_sync == after.path);
        for (anchor, heading) in misleading {
            let has_heading = |text: &&str| text.eq_ignore_ascii_case(&heading);
            let mut blamed =
                Vec::from_iter(in_file.clone().filter(|it| it.texts().iter().any(has_heading)));
            // A section that moved is one change, whose text is more than its heading.
            if blamed.is_empty() {
                blamed.extend(in_file.clone());
            }
            let conflict = MergeDecision::breaking(Cause::NameGone, &format!("#{anchor}"));
            held.extend(blamed.into_iter().map(|it| (it.id, conflict.clone())));
        }
        Ok(held)
    })?;
    Ok(held.concat())
}

/// Returns the anchors that the port links to in its own text, by the path of the linked file. Its own text is that of
/// the files and sentences which it added or reworded.
fn own_links(snapshot: &Snapshot, audit: &Audit) -> Result<HashMap<String, HashSet<String>>> {
    let has_anchor = |it: &Finding| it.port.as_ref().is_some_and(|it| it.text.contains('#'));
    let own = audit.findings.iter();
    let own = Vec::from_iter(
        own.filter(|it| it.kind == Kind::FileAdded || it.kind.is_wording() && has_anchor(it)),
    );
    let by_file = Vec::from_iter(own.chunk_by(|a, b| a.file == b.file));
    let links = snapshot.loader.pass(&by_file, |_, findings| {
        let path = &findings[0].file;
        let port = snapshot.port.get(path).map(|it| snapshot.loader.load(it)).transpose()?;
        let is_added = findings.iter().any(|it| it.kind == Kind::FileAdded);
        let sentences = HashSet::from_iter(findings.iter().flat_map(|it| it.port_sentences()));
        let links = sentences_of(port.as_ref()).links().into_iter();
        let links = links.filter(|it| is_added || sentences.contains(&it.sentence.index()));
        let targets = links.filter_map(|it| link_target(path, it.destination));
        Ok(Vec::from_iter(targets.map(|(path, anchor)| (path, anchor.to_owned()))))
    })?;
    let mut by_path = HashMap::<_, HashSet<_>>::default();
    for (path, anchor) in links.into_iter().flatten().filter(|(_, anchor)| !anchor.is_empty()) {
        by_path.entry(path).or_default().insert(anchor);
    }
    Ok(by_path)
}

/// Returns each anchor that belongs to another heading `after` an edit than `before` it, with the text of the heading
/// that had it.
fn reassigned(before: &File, after: &File, loader: &Loader) -> Result<Vec<(String, String)>> {
    let before = loader.load(before)?;
    let after = loader.load_reusing(after, Some(&before))?;
    let files = FilePair::of(&before, &after);
    let pairs = Alignment::of(&files, [&before, &after], &[]).pairs;
    let partners =
        HashMap::from_iter(pairs.iter().map(|it| (it.upstream.start(), it.port.start())));
    let paired = HashSet::from_iter(partners.values().copied());
    let owners = after.document().heading_anchors().into_iter();
    let owners = HashMap::from_iter(owners.map(|(heading, anchor)| (anchor, heading)));
    let mut anchors = before.document().heading_anchors();
    // If neither heading has a partner, upstream has rewritten the section, and the link still fits.
    anchors.retain(|(heading, anchor)| match (partners.get(heading), owners.get(anchor)) {
        (Some(partner), Some(owner)) => partner != owner,
        (None, Some(owner)) => paired.contains(owner),
        (_, None) => false,
    });
    let text = |heading: usize| before.document().sentence(heading).text().to_owned();
    Ok(Vec::from_iter(anchors.into_iter().map(|(heading, anchor)| (anchor, text(heading)))))
}
