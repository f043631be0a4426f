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

/// A reference in a Markdown file, such as `./setup.sh`, whose target an edit has put out of reach.
pub struct LostFile {
    /// The Markdown file that holds the reference. `name` is the reference as written, and `line` is its line.
    pub file: Arc<str>,
    pub line: usize,
    pub name: String,
    /// The old path of the file that was moved or removed: either the target, or the Markdown file itself.
    cause: Arc<str>,
}

/// Finds the file references that are broken by `writes`. `port` is the port before the writes. `next` is the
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
        let names =
            named_files(&text).filter(|it| next.port.get(&beside(&file.path, it.text)).is_none());
        let mut lost = Vec::from_iter(names.filter_map(|name| {
            let was = beside(moved_from.unwrap_or(&file.path), name.text);
            let gone = leaving.iter().map(|it| it.0).find(|path| name.may_mean(&was, path));
            let gone = gone.filter(|_| !next.port.iter().any(|it| name.may_mean(&was, &it.path)));
            let cause = gone.or(moved_from.filter(|_| port.get(&was).is_some()))?.clone();
            Some((name, cause))
        }));
        // A name that leads nowhere in upstream's own file is not the edit's fault.
        if let Some(upstream) = pair.upstream.as_ref().filter(|_| !lost.is_empty()) {
            let theirs = upstream.text()?.unwrap_or_default();
            let theirs = HashSet::from_iter(named_files(&theirs).map(|it| it.text));
            let leads_somewhere = |name: &Name<'_>| {
                let target = beside(&upstream.path, name.text);
                next.upstream.iter().any(|it| name.may_mean(&target, &it.path))
            };
            lost.retain(|(name, _)| !theirs.contains(name.text) || leads_somewhere(name));
        }
        Ok(Vec::from_iter(lost.into_iter().map(|(Name { text, line, .. }, cause)| LostFile {
            file: file.path.clone(),
            line,
            name: text.to_owned(),
            cause,
        })))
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

/// Resolves `name` relative to the folder of `file`: `./b.md` in `docs/a.md` gives `docs/b.md`.
fn beside(file: &str, name: &str) -> String {
    path::tidy(&path::join(path::split(file).0, name))
}

/// A word that may refer to a file.
struct Name<'a> {
    text: &'a str,
    line: usize,
    is_link: bool,
}

impl Name<'_> {
    /// Whether this name may mean the file at `path`. `target` is the name as resolved by `beside`.
    ///
    /// A site may serve `a.md` under the link `./a`. And an include may start from another folder, so `parts/a.md` also
    /// matches any path that ends in `/parts/a.md`.
    fn may_mean(&self, target: &str, path: &str) -> bool {
        path == target
            || self.is_link && page(path) == target
            || path.strip_suffix(self.text).is_some_and(|folder| folder.ends_with('/'))
    }
}

/// Returns the words of `text` that start with `./`, and those that look like file names in an import, an include or a
/// template tag.
fn named_files(text: &str) -> impl Iterator<Item = Name<'_>> {
    (1..).zip(text.lines()).flat_map(|(number, line)| {
        let is_import = line.starts_with("import ") || line.starts_with("--8<--");
        let in_braces = || line.split_once('{')?.1.rsplit_once('}').map(|it| it.0);
        let is_tag = |it: &&str| it.starts_with(['{', '%']) || it.contains("include");
        let statement = if is_import { Some(line) } else { in_braces().filter(is_tag) };
        let has_extension = |word: &&str| path::split(word).1.contains('.');
        let included = statement.into_iter().flat_map(words).filter(has_extension);
        let relative = line.contains("./").then(|| words(line)).into_iter().flatten();
        let names = included
            .filter(|it| !it.starts_with("./"))
            .chain(relative.filter(|it| it.starts_with("./")));
        names.map(move |text| Name {
            text,
            line: number,
            is_link: line.contains(&format!("]({text}")),
        })
    })
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split([' ', '"', '\'', '`', '*', ',', '(', ')', '}', ':', ';', '#']);
    words.map(|word| word.trim_end_matches('.'))
}
