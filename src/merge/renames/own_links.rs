//! Points the port's remaining links at the headings that `fix` has renamed.
//!
//! A link that upstream has too is updated with the renames. This finds the others, such as links that the port added.

use std::sync::Arc;

use foldhash::HashMap;

use super::fix::{Fix, written};
use super::renamer::{Renamer, SentenceUsage};
use super::usage::RenameUsage;
use crate::align::{ChangedAnchors, FileLinks, Instance, Links, Page, Renames};
use crate::audit::Snapshot;
use crate::formats::config::{Map, Maps};
use crate::merge::markdown::segments::Segments;
use crate::merge::writes::Write;
use crate::model::{File, Result, path, with_line_feeds};
use crate::text::Loader;

/// Finds the links that `writes` have broken by renaming a heading, and the writes that mend them. `snapshot` has
/// `writes` applied. Only the files whose paths are `wanted` are changed.
pub fn mend(
    snapshot: &Snapshot,
    writes: &[Write],
    wanted: impl Fn(&str) -> bool + Sync,
) -> Result<(Vec<Fix>, Vec<Write>)> {
    let loader = &snapshot.loader;
    let renamed = loader.pass(writes, |_, write| renamed_anchors(write, loader))?;
    let renamed = HashMap::from_iter(renamed.into_iter().flatten());
    if renamed.is_empty() {
        return Ok(Default::default());
    }
    let links = within_port(snapshot, renamed);
    let usage = &RenameUsage::default();
    let files = snapshot.port.iter().filter(|it| path::is_markdown(&it.path) && wanted(&it.path));
    let files = Vec::from_iter(files);
    let results = loader.pass(&files, |_, file| {
        let path = &file.path;
        let links = FileLinks { links: &links, upstream: path.clone(), port: path.clone() };
        let Some(own) = file.text()?.filter(|it| it.contains('#') && links.changes_any(it)) else {
            return Ok(None);
        };
        let loaded = loader.load(file)?;
        let renamer = Renamer { renames: Renames::default().with_links(Some(links)), usage };
        let source = with_line_feeds(&own);
        let segments = Segments::new(loaded.document(), &source);
        let edits = (0..segments.len()).filter_map(|at| {
            let text = segments.text_or_markup(at);
            let is_anchor = |it: &Instance<'_>| text[..it.range.start].ends_with('#');
            let typed =
                renamer.renamed_segment(&segments, at, &SentenceUsage::default(), is_anchor);
            (typed != segments.source_text(at..at + 1)).then(|| (segments.span(at..at + 1), typed))
        });
        written(file, &own, &Vec::from_iter(edits), &[]).map(Some)
    })?;
    let (fixes, writes): (Vec<_>, Vec<_>) = results.into_iter().flatten().unzip();
    Ok((fixes.into_iter().flatten().collect(), writes.into_iter().flatten().collect()))
}

/// Returns the path that `write` changes, with the old and the new anchor of each heading whose old one is gone.
fn renamed_anchors(write: &Write, loader: &Loader) -> Result<Option<(Arc<str>, ChangedAnchors)>> {
    let (Some(before), Some(after)) = (&write.before, &write.after) else { return Ok(None) };
    let before = loader.load(before)?;
    let after = loader.load_reusing(after, Some(&before))?;
    let [old, new] = [&before, &after].map(|it| it.document().heading_anchors());
    let existing = after.document().anchors();
    let pairs = old.into_iter().zip(new).map(|((_, old), (_, new))| (old, new));
    let gone = Vec::from_iter(pairs.filter(|(old, _)| !existing.contains(old)));
    Ok((!gone.is_empty()).then(|| (after.path.clone(), gone)))
}

/// Builds a lookup in which each file of the port is its own counterpart, and only the `renamed` anchors change.
fn within_port(snapshot: &Snapshot, renamed: HashMap<Arc<str>, ChangedAnchors>) -> Links {
    let page = |file: &File| Page { upstream: Some(file.clone()), port: Some(file.clone()) };
    let to_itself = |map: &Map| Map {
        upstream: map.port.clone(),
        upstream_url: map.port_url.clone(),
        ..map.clone()
    };
    let maps = Maps(snapshot.config.map.0.iter().map(to_itself).collect());
    let anchors = move |file: &File, _: &File| renamed.get(&file.path).cloned().unwrap_or_default();
    Links::new(snapshot.port.iter().map(page).collect(), &maps, &[], Arc::new(anchors))
}
