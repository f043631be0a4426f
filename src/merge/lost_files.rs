//! Finds the files that an edit moves or removes, although a Markdown file of the port still imports, includes or
//! names them. Ordinary links are left to the lint for broken links.

use std::sync::Arc;

use foldhash::HashSet;

use super::across::Held;
use super::cause::Cause;
use super::change::{Change, ChangeKind, MergeDecision};
use super::writes::Write;
use crate::align::links::address::page;
use crate::audit::{Audit, Snapshot};
use crate::model::{Result, Tree, path};

/// A name in a Markdown file that no longer leads to a file.
pub struct LostFile {
    /// The Markdown file, and the line of the name in it.
    pub file: Arc<str>,
    pub line: usize,
    pub name: String,
    /// The former path of the file whose move or removal is the cause. That may be the Markdown file itself.
    cause: Arc<str>,
}

/// Finds the names that `writes` leave without their file. `port` is the port before the writes. `next` is the
/// workspace after them, and `audit` is its audit.
pub fn lost_files(
    writes: &[Write],
    port: &Tree,
    (next, audit): (&Snapshot, &Audit),
) -> Result<Vec<LostFile>> {
    let leaving = writes.iter().filter_map(|it| Some((&it.gone()?.path, it.new_path())));
    let leaving = Vec::from_iter(leaving);
    if leaving.is_empty() {
        return Ok(Vec::new());
    }
    let lost = next.loader.pass(&audit.pairs, |_, pair| {
        let Some(file) = pair.port.as_ref().filter(|it| path::is_markdown(&it.path)) else {
            return Ok(Vec::new());
        };
        let text = file.text()?.unwrap_or_default();
        let moved_from = leaving.iter().find(|(_, to)| *to == Some(&file.path)).map(|it| it.0);
        let names = named_files(&text)
            .filter(|(_, name)| next.port.get(&beside(&file.path, name)).is_none());
        let mut lost = Vec::from_iter(names.filter_map(|(line, name)| {
            let was = beside(moved_from.unwrap_or(&file.path), name);
            let is_meant = |path: &str| may_mean(name, &was, path);
            let gone = leaving.iter().map(|it| it.0).find(|path| is_meant(path));
            let gone = gone.filter(|_| !next.port.iter().any(|it| is_meant(&it.path)));
            let cause = gone.or(moved_from.filter(|_| port.get(&was).is_some()))?.clone();
            Some(LostFile { file: file.path.clone(), line, name: name.to_owned(), cause })
        }));
        // A name that leads nowhere in upstream's own file is not the edit's fault.
        if let Some(upstream) = pair.upstream.as_ref().filter(|_| !lost.is_empty()) {
            let theirs = upstream.text()?.unwrap_or_default();
            let theirs = HashSet::from_iter(named_files(&theirs).map(|(_, name)| name));
            let leads_somewhere = |name: &str| {
                let target = beside(&upstream.path, name);
                next.upstream.iter().any(|it| may_mean(name, &target, &it.path))
            };
            lost.retain(|it| !theirs.contains(&*it.name) || leads_somewhere(&it.name));
        }
        Ok(lost)
    })?;
    Ok(lost.into_iter().flatten().collect())
}

/// Finds the `changes` to blame for the `lost` files.
pub fn with_lost_files(changes: &[Change], lost: &[LostFile]) -> Held {
    let is_leaving =
        |it: &&Change| matches!(it.kind, ChangeKind::FileRemoved | ChangeKind::FileRenamed);
    let leaving = Vec::from_iter(changes.iter().filter(|it| it.is_ready()).filter(is_leaving));
    let held = lost.iter().filter_map(|lost| {
        let change = leaving.iter().find(|it| it.file == lost.cause)?;
        Some((change.id, MergeDecision::breaking(Cause::NameGone, &lost.name)))
    });
    held.collect()
}

/// Returns the path that `name` stands for, if it starts from the folder of `file`.
fn beside(file: &str, name: &str) -> String {
    path::tidy(&path::join(path::split(file).0, name))
}

/// Whether `name`, which stands for `target` from its own folder, may mean the file at `path`.
///
/// A site may serve `a.md` as `./a`. And an include may start from another folder, so `parts/a.md` also matches any
/// path that ends in `/parts/a.md`.
fn may_mean(name: &str, target: &str, path: &str) -> bool {
    path == target
        || page(path) == target
        || path.strip_suffix(name).is_some_and(|folder| folder.ends_with('/'))
}

/// Returns the words of `text` that refer to files, each with its line number. These are the words that start with
/// `./`, and those that look like file names on a line with an import, an include or a template tag.
fn named_files(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).flat_map(|(number, line)| {
        let includes = line.starts_with("import ")
            || line.starts_with("--8<--")
            || line.contains('{') && ["include", "{{", "{%"].iter().any(|it| line.contains(it));
        let words = (includes || line.contains("./"))
            .then(|| line.split([' ', '"', '\'', '`', '*', ',', '(', ')', '}', ':', ';', '#']));
        let words = words.into_iter().flatten().map(|word| word.trim_end_matches('.'));
        let has_extension = |word: &str| path::split(word).1.contains('.');
        let names = words.filter(move |it| it.starts_with("./") || includes && has_extension(it));
        names.map(move |name| (number, name))
    })
}
