//! Updates the anchors of the port's own links after `fix` has renamed the headings that they point at.
//!
//! If upstream has the same link, `fix` has already updated it along with the renames. This module updates the other
//! links, such as those that the port added.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use regex::Regex;

use super::edits::Edits;
use crate::align::links::address::{PORT, Target, page};
use crate::audit::Snapshot;
use crate::merge::markdown::segments::Segments;
use crate::merge::writes::Write;
use crate::model::{File, Result, path, spliced, with_line_feeds};
use crate::text::{Loader, canonical_destination};

/// Maps the old anchor of each renamed heading in one file to its new anchor.
type NewAnchors = HashMap<String, String>;

/// Returns the edits that mend the links which `writes` have broken. `snapshot` has `writes` applied.
pub fn mend(snapshot: &Snapshot, writes: &[Write]) -> Result<Edits> {
    let loader = &snapshot.loader;
    let renamed = loader.pass(writes, |_, write| new_anchors(write, loader))?;
    let renamed = Vec::from_iter(renamed.into_iter().flatten());
    if renamed.is_empty() {
        return Ok(Edits::default());
    }
    let by_page = HashMap::from_iter(renamed.iter().map(|(path, anchors)| (page(path), anchors)));
    let earlier = writes.iter().filter_map(|it| it.before.as_ref());
    let earlier = HashMap::from_iter(earlier.map(|file| (&file.path, file)));
    let files = Vec::from_iter(snapshot.port.iter().filter(|it| path::is_markdown(&it.path)));
    let edits = loader.pass(&files, |_, file| {
        let new_anchor = |source: &str, link: &Link| {
            let address = source[link.address.clone()].split('?').next()?;
            let target = Target::of(address, &file.path, &snapshot.config.map, PORT)?;
            let old = canonical_destination(&source[link.anchor.clone()]);
            by_page.get(page(&target.path))?.get(&*old).cloned()
        };
        in_file(file, earlier.get(&file.path).copied(), loader, new_anchor)
    })?;
    Ok(edits.into_iter().collect())
}

/// Returns the path of the file that `write` edits, and the file's changed anchors. `None` if no anchor changes.
fn new_anchors(write: &Write, loader: &Loader) -> Result<Option<(Arc<str>, NewAnchors)>> {
    let (Some(before), Some(after)) = (&write.before, &write.after) else { return Ok(None) };
    let before = loader.load(before)?;
    let after = loader.load_reusing(after, Some(&before))?;
    let [old, new] = [&before, &after].map(|it| it.document().heading_anchors());
    let pairs = old.into_iter().zip(new).map(|((_, old), (_, new))| (old, new));
    let changed = NewAnchors::from_iter(pairs.filter(|(old, new)| old != new));
    Ok((!changed.is_empty()).then(|| (after.path.clone(), changed)))
}

/// Gives each link of `file` the anchor that `new_anchor` returns for it, if any. `earlier` is the file before `fix`,
/// if `fix` has changed it.
fn in_file(
    file: &File,
    earlier: Option<&File>,
    loader: &Loader,
    new_anchor: impl Fn(&str, &Link) -> Option<String>,
) -> Result<Edits> {
    let own = file.text()?.unwrap_or_default();
    let source = with_line_feeds(&own);
    let earlier = earlier.map(File::text).transpose()?.flatten();
    let earlier = earlier.as_deref().unwrap_or(&source);
    // Renames never add or remove a link, so the links before and after `fix` pair up in order. Skip a link whose
    // anchor has changed, because `fix` has already updated it.
    let links = Link::all(&source).zip(Link::all(earlier));
    let links =
        links.filter(|(now, then)| source[now.anchor.clone()] == earlier[then.anchor.clone()]);
    let mut anchors =
        links.filter_map(|(it, _)| Some((it.anchor.clone(), new_anchor(&source, &it)?))).peekable();
    if anchors.peek().is_none() {
        return Ok(Edits::default());
    }
    let loaded = loader.load(file)?;
    let segments = Segments::new(loaded.document(), &source);
    let anchors = Vec::from_iter(anchors.map(|it| (segments.at_byte(it.0.start), it)));
    let edits = anchors.chunk_by(|a, b| a.0 == b.0).filter_map(|in_segment| {
        let at = Some(in_segment[0].0)
            .filter(|&at| at < segments.len() && segments.code(at).is_none())?;
        let span = segments.span(at..at + 1);
        let is_in_code_span =
            |bytes: &Range<usize>| source[span.start..bytes.start].matches('`').count() % 2 == 1;
        let edits = in_segment.iter().map(|(_, edit)| edit).filter(|(bytes, _)| {
            span.start <= bytes.start && bytes.end <= span.end && !is_in_code_span(bytes)
        });
        let edits =
            edits.map(|(bytes, new)| (bytes.start - span.start..bytes.end - span.start, new));
        let typed = spliced(&source[span.clone()], edits);
        (typed != source[span.clone()]).then_some((span, typed))
    });
    Edits::of(file, &own, &Vec::from_iter(edits), &[])
}

/// A link with an anchor, such as `guide.md#setup`, as the byte ranges of the parts before and after the `#`.
struct Link {
    address: Range<usize>,
    anchor: Range<usize>,
}

impl Link {
    /// Finds what looks like a link in Markdown `source`: after `](`, `]:` or `href=`, or a URL by itself.
    fn all(source: &str) -> impl Iterator<Item = Self> {
        static LINK: LazyLock<Regex> = LazyLock::new(|| {
            let start = r#"\]\(\s*<?|\]: *<?|href=["']"#;
            let sign = r#"[^\s#<>"'()\]|]"#;
            let address = format!(r"(?:(?:{start})({sign}*)|(https?://{sign}*))");
            Regex::new(&format!(r"{address}#([\w%-]+)")).expect("valid")
        });
        LINK.captures_iter(source).filter_map(|found| {
            let address = found.get(1).or(found.get(2))?.range();
            Some(Self { address, anchor: found.get(3)?.range() })
        })
    }
}
