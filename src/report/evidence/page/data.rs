//! The JSON embedded in the page: each file, with its text, findings and renamed sentences.
//!
//! `script/types.d.ts` describes the same data for the script.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::blocks::{Block, BlockBuilder};
use super::keys::Keys;
use super::marking::Marking;
use super::shown::{Shown, embedded};
use crate::audit::{FileEntry, Finding, Passage, Snapshot};
use crate::model::{Kind, PassageId, Result, Verdict};
use crate::report::evidence::address::encoded;
use crate::report::evidence::bars;
use crate::report::evidence::facts::{Evidence, Upstream};
use crate::report::forge::Forge;
use crate::report::passage::layout::{self, Marked};
use crate::text::{Document, sentences_of};

/// The limit on the total number of sentences in the files that the HTML page shows in full.
///
/// The files that differ most from upstream are included first. A file that does not fit is abridged: it keeps only its
/// headings, and the paragraphs with a finding, a rename or a move.
pub const WHOLE_SENTENCES: usize = 50_000;

/// What is known about one file of the HTML page before its text is loaded, such as its findings.
#[derive(Default)]
struct PageFile<'a> {
    path: &'a str,
    /// The result of comparing the file. `None` for a file that has findings but is not compared, such as the decisions
    /// file.
    entry: Option<&'a FileEntry>,
    marked: Vec<Marked<'a>>,
    /// For each finding in `marked`, the id of its passage. `None` if the passage has no other finding.
    passages: Vec<Option<PassageId>>,
    /// The label of the bar that counts this file in the verdicts chart. Set only for a bar such as "5 other folders".
    /// No single path covers the files of such a bar, so the page finds them by this label.
    bar: Option<&'a str>,
    /// The findings about this file's moved or changed upstream sentences, including those that went to another file.
    outgoing: Vec<&'a Finding>,
    is_abridged: bool,
}

/// The JSON for one file, which the HTML page's script reads.
#[derive(Serialize)]
struct FileView<'a> {
    path: Shown<'a>,
    upstream: Option<Shown<'a>>,
    disposition: &'static str,
    /// The number of sentences with each verdict, followed by the number of added sentences.
    counts: [usize; 6],
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<usize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    abridged: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    bar: Option<Shown<'a>>,
    markings: Vec<Marking<'a>>,
    text: Vec<Block>,
}

/// How to build the URL of a line of an upstream file on its hosting site, such as GitHub.
///
/// The URL is `{before}{path}{after}{line}`, where `path` is relative to `folder`.
#[derive(Serialize)]
struct SourceLinks<'a> {
    folder: Shown<'a>,
    before: String,
    after: String,
}

/// Returns the JSON to embed in the HTML page, as strings to concatenate. Also returns the number of files that were
/// abridged to keep the page small.
pub fn json(evidence: &Evidence<'_>, keys: &Keys<'_>) -> Result<(Vec<String>, usize)> {
    let bars = bars::of(evidence).0;
    let page_files = page_files(evidence, &bars);
    let files = evidence.snapshot.loader.pass(&page_files, |nth, page_file| {
        Ok(file_view(page_file, evidence, keys)?
            + if nth + 1 < page_files.len() { ",\n" } else { "]}" })
    })?;
    let sources = Vec::from_iter(evidence.upstreams.iter().filter_map(source_links));
    let start = format!(
        "{{\"keys\":{},\"sources\":{},\"whole\":{WHOLE_SENTENCES},\"files\":[\n",
        embedded(keys),
        embedded(&sources)
    );
    let abridged = page_files.iter().filter(|page_file| page_file.is_abridged).count();
    Ok((std::iter::once(start).chain(files).collect(), abridged))
}

fn source_links<'a>(upstream: &'a Upstream<'_>) -> Option<SourceLinks<'a>> {
    let [before, after] = Forge::of(upstream.origin?)?.source(&encoded(upstream.commit?));
    let subdir = upstream.subdir.map(|subdir| encoded(subdir) + "/").unwrap_or_default();
    Some(SourceLinks { folder: Shown::new(&upstream.folder), before: before + &subdir, after })
}

/// Groups the findings and renamed sentences by file, sorted by path. Also picks the files to abridge, so that the page
/// stays small (see [`WHOLE_SENTENCES`]).
fn page_files<'a>(evidence: &'a Evidence<'_>, bars: &'a [bars::Group<'_>]) -> Vec<PageFile<'a>> {
    let audit = evidence.audit;
    let of_entry = |entry| {
        let path = evidence.path_of(entry);
        (path, PageFile { path, entry: Some(entry), ..PageFile::default() })
    };
    let mut page_files = BTreeMap::from_iter(audit.files.iter().map(of_entry));
    let by_upstream =
        audit.files.iter().filter_map(|it| Some((it.upstream.as_deref()?, evidence.path_of(it))));
    let by_upstream = BTreeMap::from_iter(by_upstream);
    for passage in Passage::all(&audit.findings, |_| true) {
        let id = (passage.findings.len() > 1).then(|| passage.id());
        for finding in passage.findings {
            let alias = if finding.kind == Kind::FileDropped {
                evidence.aliases.get(finding.location().0)
            } else {
                None
            };
            let path = alias.map_or(&*finding.file, String::as_str);
            let page_file =
                page_files.entry(path).or_insert_with(|| PageFile { path, ..PageFile::default() });
            page_file.marked.push(Marked::Finding(finding));
            page_file.passages.push(id);
            let is_pair = finding.kind == Kind::Moved || finding.kind.is_wording();
            let from = finding.upstream.as_ref().filter(|_| is_pair && finding.port.is_some());
            if let Some(origin) =
                from.and_then(|it| page_files.get_mut(by_upstream.get(&*it.path)?))
            {
                origin.outgoing.push(finding);
            }
        }
    }
    for pair in &audit.renamed {
        page_files.entry(&pair.port.path).and_modify(|it| it.marked.push(Marked::Renamed(pair)));
    }

    for bar in bars.iter().filter(|it| it.is_listed_by_name) {
        for &file in &bar.files {
            page_files.entry(evidence.path_of(file)).and_modify(|it| it.bar = Some(&bar.label));
        }
    }

    let mut page_files = Vec::from_iter(page_files.into_values());
    let mut by_drift =
        Vec::from_iter(page_files.iter_mut().filter_map(|it| Some((it.entry?.sentences, it))));
    by_drift.sort_by_key(|(counts, page_file)| Reverse((counts.drift(), page_file.marked.len())));
    let mut room = WHOLE_SENTENCES;
    for (counts, page_file) in by_drift {
        let sentences = if counts.port > 0 { counts.port } else { counts.upstream() };
        page_file.is_abridged = sentences > room;
        room -= if page_file.is_abridged { 0 } else { sentences };
    }
    page_files
}

fn file_view(page_file: &PageFile<'_>, evidence: &Evidence<'_>, keys: &Keys<'_>) -> Result<String> {
    let PageFile { path, entry, marked, passages, .. } = page_file;
    let upstream = entry.and_then(|it| it.upstream.as_deref());
    let counts = entry.map(|it| it.sentences).unwrap_or_default();
    let markings = marked.iter().enumerate().map(|(nth, &it)| {
        Marking::new(it, passages.get(nth).copied().flatten(), upstream, keys, evidence.snapshot)
    });
    Ok(embedded(&FileView {
        path: Shown::new(*path),
        upstream: upstream.map(Shown::new),
        disposition: entry
            .map_or("other", |it| if it.excluded { "excluded" } else { it.disposition.name() }),
        counts: std::array::from_fn(|nth| {
            Verdict::ALL.get(nth).map_or(counts.added, |&it| counts.of(it))
        }),
        rule: entry.and_then(|entry| keys.exclusion(entry)),
        abridged: page_file.is_abridged,
        bar: page_file.bar.map(Shown::new),
        markings: markings.collect::<Result<_>>()?,
        text: text(page_file, evidence.snapshot)?,
    }))
}

/// Loads upstream's and the port's version of a file, and interleaves their text as blocks for the HTML page.
fn text(page_file: &PageFile<'_>, snapshot: &Snapshot) -> Result<Vec<Block>> {
    let PageFile { marked, outgoing, is_abridged, .. } = page_file;
    let has_sentences = |it: &Marked<'_>| {
        it.upstream().into_iter().chain(it.port()).any(|side| !side.sentences.is_empty())
    };
    let has_text = !is_abridged || !outgoing.is_empty() || marked.iter().any(has_sentences);
    // A file that the config excludes is in neither `snapshot.upstream` nor `snapshot.port`, so it has no text to load.
    let entry = page_file.entry.filter(|it| has_text && !it.excluded);
    let port = entry.and_then(|it| snapshot.port.get(it.port.as_deref()?));
    let port = port.map(|file| snapshot.loader.load(file)).transpose()?;
    let upstream = entry.and_then(|it| snapshot.upstream.get(it.upstream.as_deref()?));
    let upstream =
        upstream.map(|it| snapshot.loader.load_reusing(it, port.as_ref())).transpose()?;
    let documents = [&upstream, &port].map(|it| sentences_of(it.as_ref()));
    let pairs = entry.map_or(&[][..], |it| &it.pairs);
    let entries = layout::entries(pairs, documents.map(Document::len), marked);
    let is_paired = upstream.is_some() && port.is_some();
    Ok(BlockBuilder::new(documents, marked, outgoing, pairs, is_paired)
        .build(&entries, !is_abridged))
}
