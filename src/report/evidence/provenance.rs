//! Finds the port's name, and the reports of its past syncs.

use std::collections::BTreeMap;

use crate::audit::Snapshot;
use crate::formats::manifest;
use crate::formats::paths::EVIDENCE;
use crate::model::{Tree, path};
use crate::text::{Document, Role};

/// Finds a name for the port. It tries the config, the port's plugin manifest, the title of the port's README and the
/// name of the port's folder, in that order.
pub fn port_name(snapshot: &Snapshot) -> Option<String> {
    let Snapshot { config, port, .. } = snapshot;
    let root = config.map.0.iter().map(|map| &*map.port).min_by_key(|port| port.len())?;
    let files = port
        .iter()
        .filter(|file| manifest::may_be_at(&file.path) || file.path.ends_with("README.md"));
    let files: Tree =
        files.filter_map(|file| Some(file.at(path::below(root, &file.path)?.to_owned()))).collect();
    let readme = || title(&files.get("README.md")?.text().ok()??);
    let folder = || (root != ".").then(|| path::split(root).1.to_owned());
    config
        .report
        .name
        .clone()
        .or_else(|| manifest::field(&files, "name"))
        .or_else(readme)
        .or_else(folder)
}

/// Returns the text of the heading that `markdown` starts with, unless the heading has markup such as a link.
fn title(markdown: &str) -> Option<String> {
    let document = Document::parse(markdown).ok()?;
    let first = document.sentences().find(|it| !it.is_unordered())?;
    // A heading that contains a badge or a link is not usable as a name.
    let is_name = first.role() == Role::Heading && first.live().next().is_none();
    is_name.then(|| document.joined(document.block_of(first)).into_owned())
}

/// A report that `sync --apply` saved in `evidence/`.
pub struct SyncAudit<'a> {
    /// The report's file name, without its folder.
    pub name: &'a str,
    pub title: String,
    /// The digests of upstream's files before (`from`) and after (`to`) the sync.
    from: Option<&'a str>,
    to: Option<&'a str>,
}

pub fn is_sync_audit(path: &str) -> bool {
    let (folder, name) = path::split(path);
    folder == EVIDENCE && name.starts_with("sync-") && name.ends_with(".md")
}

/// Returns the sync reports among `files`, oldest first.
///
/// The reports have no dates, so they are chained by release: a sync from 1.1 to 1.2 follows the sync from 1.0 to 1.1.
pub fn sync_audits(files: &BTreeMap<String, String>) -> Vec<SyncAudit<'_>> {
    let audits = files.iter().filter(|(path, _)| is_sync_audit(path));
    let mut left = Vec::from_iter(audits.map(|(path, text)| SyncAudit::read(path, text)));
    let mut ordered = Vec::<SyncAudit<'_>>::new();
    while !left.is_empty() {
        let next = ordered.last().and_then(|last| left.iter().position(|it| it.follows(last)));
        let first = || left.iter().position(|it| !left.iter().any(|other| it.follows(other)));
        ordered.push(left.remove(next.or_else(first).unwrap_or(0)));
    }
    ordered
}

impl<'a> SyncAudit<'a> {
    fn read(path: &'a str, text: &'a str) -> Self {
        let name = path::split(path).1;
        let title = text.lines().next().and_then(title);
        let title = title.as_deref().and_then(|it| it.strip_prefix("Port audit: ")).unwrap_or(name);
        let [from, to] = ["| from |", "| to |"]
            .map(|row| text.lines().find(|line| line.starts_with(row))?.rsplit('`').nth(1));
        Self { name, title: title.to_owned(), from, to }
    }

    fn follows(&self, other: &Self) -> bool {
        self.from.is_some() && self.from == other.to && self.name != other.name
    }
}
