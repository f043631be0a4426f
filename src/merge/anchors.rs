//! Finds the port's own links that would point at a different heading after an edit.
//!
//! A second "Install" heading has the anchor `#install-1`. So if upstream adds or removes an earlier heading of that
//! name, a link to `#install` still works, but no longer leads where its author meant.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::across::Held;
use super::cause::Cause;
use super::change::{Change, MergeDecision};
use super::writes::Write;
use crate::align::{Alignment, FilePair};
use crate::audit::{Audit, Finding, Snapshot, link_target};
use crate::model::{File, Kind, Result};
use crate::text::{Loader, Sentence, sentences_of, words};

/// A link to a heading, in text that the port added or reworded.
#[derive(Clone)]
pub struct OwnLink {
    pub file: Arc<str>,
    pub line: usize,
    /// The path of the linked file.
    target: String,
    pub anchor: String,
}

/// A link whose anchor belongs to another heading after an edit.
pub struct MisledLink {
    pub link: OwnLink,
    /// The text of the heading to blame. See `reassigned`.
    heading: String,
}

/// Finds the port's own links that point at a different heading after `writes`. `next` is the workspace with `writes`
/// applied, and `audit` is its audit.
pub fn misled_links(writes: &[Write], next: &Snapshot, audit: &Audit) -> Result<Vec<MisledLink>> {
    let mut by_target = HashMap::<_, Vec<_>>::default();
    for link in own_links(next, audit)? {
        by_target.entry(link.target.clone()).or_default().push(link);
    }
    let edits = writes.iter().filter_map(|it| it.before.as_ref().zip(it.after.as_ref()));
    let edits = Vec::from_iter(edits.filter(|(_, after)| by_target.contains_key(&*after.path)));
    let misled = next.loader.pass(&edits, |_, &(before, after)| {
        let headings = reassigned(before, after, &next.loader)?;
        let misled = by_target[&*after.path].iter().filter_map(|link| {
            Some(MisledLink { link: link.clone(), heading: headings.get(&link.anchor)?.clone() })
        });
        Ok(Vec::from_iter(misled))
    })?;
    Ok(misled.into_iter().flatten().collect())
}

/// Finds the `changes` to blame for the `misled` links.
pub fn with_misled_links(changes: &[Change], mut misled: Vec<MisledLink>) -> Held {
    let mut seen = HashSet::default();
    misled.retain(|it| seen.insert((it.link.target.clone(), it.link.anchor.clone())));
    let mut held = Held::new();
    for MisledLink { link, heading } in misled {
        let in_file =
            changes.iter().filter(|it| it.is_ready() && *it.path_after_sync == link.target);
        let has_heading = |text: &&str| text.eq_ignore_ascii_case(&heading);
        let mut blamed =
            Vec::from_iter(in_file.clone().filter(|it| it.texts().iter().any(has_heading)));
        // A moved section is a single change, whose text does not equal the heading. If no change matches the heading,
        // blame every ready change in the file.
        if blamed.is_empty() {
            blamed.extend(in_file);
        }
        let conflict = MergeDecision::breaking(Cause::NameGone, &format!("#{}", link.anchor));
        held.extend(blamed.into_iter().map(|it| (it.id, conflict.clone())));
    }
    held
}

fn own_links(snapshot: &Snapshot, audit: &Audit) -> Result<Vec<OwnLink>> {
    let has_anchor = |it: &Finding| it.port.as_ref().is_some_and(|it| it.text.contains('#'));
    let own = audit.findings.iter();
    let own = Vec::from_iter(
        own.filter(|it| it.kind == Kind::FileAdded || it.kind.is_wording() && has_anchor(it)),
    );
    let by_file = Vec::from_iter(own.chunk_by(|a, b| a.file == b.file));
    let links = snapshot.loader.pass(&by_file, |_, findings| {
        let file = &findings[0].file;
        let port = snapshot.port.get(file).map(|it| snapshot.loader.load(it)).transpose()?;
        let is_added = findings.iter().any(|it| it.kind == Kind::FileAdded);
        let sentences = HashSet::from_iter(findings.iter().flat_map(|it| it.port_sentences()));
        let links = sentences_of(port.as_ref()).links().into_iter();
        let links = links.filter(|it| is_added || sentences.contains(&it.sentence.index()));
        Ok(Vec::from_iter(links.filter_map(|it| {
            let (target, anchor) = link_target(file, it.destination)?;
            let line = it.sentence.line();
            Some(OwnLink { file: file.clone(), line, target, anchor: anchor.to_owned() })
        })))
    })?;
    Ok(links.into_iter().flatten().filter(|it| !it.anchor.is_empty()).collect())
}

/// Finds the anchors that an edit passes from one heading to another. `before` and `after` are the file's two versions.
///
/// Maps each anchor to the text of the heading to blame. That is the anchor's old heading, or the parent of that
/// heading if only the parent differs.
fn reassigned(before: &File, after: &File, loader: &Loader) -> Result<HashMap<String, String>> {
    let before = loader.load(before)?;
    let after = loader.load_reusing(after, Some(&before))?;
    let files = FilePair::of(&before, &after);
    let pairs = Alignment::of(&files, [&before, &after], &[]).pairs;
    let partners =
        HashMap::from_iter(pairs.iter().map(|it| (it.upstream.start(), it.port.start())));
    let paired = HashSet::from_iter(partners.values().copied());
    let [before, after] = [before.document(), after.document()];
    let owners = HashMap::from_iter(after.heading_anchors().into_iter().map(|it| (it.1, it.0)));
    let anchors = before.heading_anchors();
    let mut counts = HashMap::<_, usize>::default();
    for (heading, _) in &anchors {
        *counts.entry(before.sentence(*heading).text()).or_default() += 1;
    }
    // If a page has a single title, every other heading is under it, so the title cannot tell two headings apart.
    let has_one_title = before.sentences().filter(|it| it.level() == 1).count() == 1;
    let tells_apart = |parent: &Sentence<'_>| parent.level() > 1 || !has_one_title;
    let reassigned = anchors.into_iter().filter_map(|(heading, anchor)| {
        let was = before.sentence(heading);
        let is = after.sentence(*owners.get(&anchor)?);
        let changed = match partners.get(&heading) {
            // Headings with the same text are told apart by the heading above them, as in "Linux > Install".
            Some(&partner) if partner == is.index() => was.parent().filter(|parent| {
                counts[was.text()] > 1
                    && tells_apart(parent)
                    && !is.parent().is_some_and(|it| has_words_of(it, *parent))
            }),
            // If neither the anchor's old heading nor its new one is paired, upstream has rewritten the section, and
            // the link still fits.
            None if !paired.contains(&is.index()) => None,
            _ => Some(was),
        };
        changed.map(|it| (anchor, it.text().to_owned()))
    });
    Ok(reassigned.collect())
}

/// Whether `heading` has every word of `other`, in any letter case, as "On Linux" has for "Linux".
fn has_words_of(heading: Sentence<'_>, other: Sentence<'_>) -> bool {
    let words = |it: Sentence<'_>| {
        HashSet::from_iter(words::ranges(it.text()).map(|word| it.text()[word].to_lowercase()))
    };
    words(other).is_subset(&words(heading))
}
