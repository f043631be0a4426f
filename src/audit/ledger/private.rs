//! Keeps private text out of files that are committed or published. Text is private if git does not track its file, or
//! if an `[[exclude]]` covers the file.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;

use super::bind::row_in_short;
use super::file_binding::BindContext;
use crate::align::FilePair;
use crate::audit::findings::finding::Finding;
use crate::audit::result::audit::Audit;
use crate::audit::snapshot::Snapshot;
use crate::formats::manifest;
use crate::model::{Error, File, Kind, Result, path};

/// The text that reports show in place of private text.
const LEFT_OUT: &str = "…";

/// Fails if a file at one of `paths` has text that git does not track, since that text would be written to `target`.
/// This is [`Audit::check_private`] for a caller that has no `Audit`.
pub(in crate::audit) fn check<'a>(
    context: BindContext<'_>,
    findings: &[Finding],
    paths: impl Iterator<Item = &'a str>,
    target: &str,
) -> Result<()> {
    let untracked = &context.snapshot.untracked;
    if untracked.paths.is_empty() {
        return Ok(());
    }
    let mut private = BTreeSet::new();
    for path in BTreeSet::from_iter(paths) {
        for pair in context.pairs_at(path) {
            private.extend(pair.upstream_path().filter(|&it| untracked.paths.contains(it)));
            if let Some(port) = pair.port.as_ref().filter(|it| untracked.paths.contains(&it.path))
                && has_own_text(port, findings)
                && !is_in_the_index(port, pair.upstream.as_ref(), context.snapshot)?
            {
                private.insert(&port.path);
            }
        }
    }
    let refusal = |path| {
        let remedy = "`git add` it, or have git ignore it, or [[exclude]] it";
        let cause = format!("git does not track it, and its text would go into {target}; {remedy}");
        Err::<(), _>(Error::in_file(path, cause))
    };
    Error::gather(private.into_iter().map(refusal)).map(drop)
}

/// Whether `findings` show that the file `port` has text which upstream lacks. A file that `sync` has just copied from
/// upstream has none.
fn has_own_text(port: &File, findings: &[Finding]) -> bool {
    let from = &findings[findings.partition_point(|it| it.file < port.path)..];
    from.iter().take_while(|it| it.file == port.path).any(|finding| {
        use Kind::{Added, Altered, FileAdded, FileChanged, Reworded};
        matches!(finding.kind, FileAdded | FileChanged | Added | Altered | Reworded)
    })
}

/// Whether the untracked file `port` has no private text, because its words are all in git's index, in upstream or in a
/// rename. That happens when `sync` moves a tracked file, and the new path is not yet added to git. This compares words
/// and not sentences, because the sync may have edited the file too.
fn is_in_the_index(port: &File, upstream: Option<&File>, snapshot: &Snapshot) -> Result<bool> {
    let indexed = &snapshot.untracked.indexed_words;
    if indexed.is_empty() {
        return Ok(false);
    }
    let mut public = upstream.map(|it| words(it, snapshot)).transpose()?.unwrap_or_default();
    public.extend(snapshot.config.rename.iter().flat_map(|rule| split(&rule.to)));
    Ok(words(port, snapshot)?.iter().all(|word| indexed.contains(word) || public.contains(word)))
}

/// Returns the set of words in `file`. For Markdown, the numbers of list items are left out, since a sync can renumber
/// them.
pub fn words(file: &File, snapshot: &Snapshot) -> Result<HashSet<String>> {
    let loaded = snapshot.loader.load(file)?;
    Ok(if loaded.is_markdown() {
        loaded.document().sentences().flat_map(|sentence| split(sentence.text())).collect()
    } else {
        split(&String::from_utf8_lossy(&file.blob()?.bytes)).collect()
    })
}

fn split(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned)
}

impl Audit {
    /// Fails if a file at one of `paths` has text that git does not track, and so may be private. `target` names the
    /// output that would quote the text, for the error message.
    pub(crate) fn check_private<'a>(
        &self,
        snapshot: &Snapshot,
        paths: impl Iterator<Item = &'a str>,
        target: &str,
    ) -> Result<()> {
        check(BindContext { snapshot, pairs: &self.pairs }, &self.findings, paths, target)
    }

    /// Fails if the files that `report` writes would quote text that git does not track, and that may be private.
    pub(crate) fn check_publishable(&self, snapshot: &Snapshot) -> Result<()> {
        // `report` quotes Markdown, plugin manifests and files that both sides have. Other files appear only by name
        // and digest.
        let is_quoted = |pair: &&FilePair| {
            let is_read = path::is_markdown(pair.path()) || manifest::may_be_at(pair.path());
            is_read || pair.upstream.is_some() && pair.port.is_some()
        };
        let lints = self.findings.iter().filter(|finding| !finding.kind.is_about_file());
        let paths = self.pairs.iter().filter(is_quoted).map(FilePair::path);
        self.check_private(snapshot, paths.chain(lints.map(|it| &*it.file)), "the evidence")
    }

    /// A row can quote a file that is not compared, for example if the file was excluded after the row was written.
    /// This function replaces such quotations with `…`, so that `report` does not publish them.
    pub(crate) fn forget_uncompared_text(&mut self, snapshot: &Snapshot) {
        let context = BindContext { snapshot, pairs: &self.pairs };
        let shown = |path: &str, [upstream, port]: [&str; 2]| {
            let pairs = context.pairs_at(path);
            let cell = |text: &str, is_compared: bool| {
                if is_compared || matches!(text, "" | "*") { text } else { LEFT_OUT }.to_owned()
            };
            [
                cell(upstream, pairs.iter().any(|pair| pair.upstream.is_some())),
                cell(port, pairs.iter().any(|pair| pair.port.is_some())),
            ]
        };
        for finding in &mut self.findings {
            if let (Kind::Stale, Some(index), Some(location)) =
                (finding.kind, finding.row, &mut finding.port)
            {
                let row = &context.rows()[index];
                let [kind, upstream, port] = row.cells();
                let [upstream, port] = shown(&row.file, [upstream, port]);
                location.text = row_in_short([&row.file, kind, &upstream, &port]);
            }
            if let Some(was) = &mut finding.was {
                let [upstream, port] = shown(&was.file, [&was.upstream, &was.port]);
                if upstream != was.upstream || port != was.port {
                    let was = Arc::make_mut(was);
                    was.upstream = upstream;
                    was.port = port;
                    was.place = None;
                }
            }
        }
        for waiver in self.waivers.iter_mut().filter(|waiver| waiver.waives == 0) {
            [waiver.upstream, waiver.port] = shown(&waiver.file, [&waiver.upstream, &waiver.port]);
            waiver.words = format!("nothing in {}", waiver.file);
        }
    }
}
