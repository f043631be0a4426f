//! The data of the page: each file, with its text and all that is marked in it.
//! `script/types.d.ts` says what the script makes of it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::blocks::{Block, Blocks};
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

/// The page holds the whole text of files with this many sentences in all, those that drift most
/// first. Of the others it holds the headings, and the paragraphs in which something is marked.
pub const WHOLE_SENTENCES: usize = 50_000;

/// A file of the audit, or one that only has findings, as the decisions file may.
#[derive(Default)]
struct Subject<'a> {
    path: &'a str,
    entry: Option<&'a FileEntry>,
    marked: Vec<Marked<'a>>,
    /// For each of those, its passage, if that has other findings too.
    passages: Vec<Option<PassageId>>,
    /// The bar of the first chart that it counts for, if no folder has just that bar's files.
    bar: Option<&'a str>,
    /// The moves and the rewordings of its upstream text, in whichever file the port has that.
    outgoing: Vec<&'a Finding>,
    is_abridged: bool,
}

#[derive(Serialize)]
struct FileView<'a> {
    path: Shown<'a>,
    upstream: Option<Shown<'a>>,
    disposition: &'static str,
    /// Its sentences for each verdict, and then those that are added.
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

/// The folder of an upstream, and what stands around a path inside it in the address of a line.
#[derive(Serialize)]
struct SourceLinks<'a> {
    folder: Shown<'a>,
    before: String,
    after: String,
}

/// The data as JSON, in parts, and how many files are abridged.
pub fn json(evidence: &Evidence<'_>, keys: &Keys<'_>) -> Result<(Vec<String>, usize)> {
    let bars = bars::of(evidence).0;
    let subjects = subjects(evidence, &bars);
    let files = evidence.snapshot.loader.pass(&subjects, |nth, subject| {
        Ok(file_view(subject, evidence, keys)?
            + if nth + 1 < subjects.len() { ",\n" } else { "]}" })
    })?;
    let sources = Vec::from_iter(evidence.upstreams.iter().filter_map(source));
    let start = format!(
        "{{\"keys\":{},\"sources\":{},\"whole\":{WHOLE_SENTENCES},\"files\":[\n",
        embedded(keys),
        embedded(&sources)
    );
    let abridged = subjects.iter().filter(|subject| subject.is_abridged).count();
    Ok((std::iter::once(start).chain(files).collect(), abridged))
}

fn source<'a>(upstream: &'a Upstream<'_>) -> Option<SourceLinks<'a>> {
    let [before, after] = Forge::of(upstream.origin?)?.source(&encoded(upstream.commit?));
    let subdir = upstream.subdir.map(|subdir| encoded(subdir) + "/").unwrap_or_default();
    Some(SourceLinks { folder: Shown::new(&upstream.folder), before: before + &subdir, after })
}

/// Sorted by path.
fn subjects<'a>(evidence: &'a Evidence<'_>, bars: &'a [bars::Group<'_>]) -> Vec<Subject<'a>> {
    let audit = evidence.audit;
    let of_entry = |entry| {
        let path = evidence.path_of(entry);
        (path, Subject { path, entry: Some(entry), ..Subject::default() })
    };
    let mut subjects = BTreeMap::from_iter(audit.files.iter().map(of_entry));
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
            let subject =
                subjects.entry(path).or_insert_with(|| Subject { path, ..Subject::default() });
            subject.marked.push(Marked::Finding(finding));
            subject.passages.push(id);
            let is_pair = finding.kind == Kind::Moved || finding.kind.is_wording();
            let from = finding.upstream.as_ref().filter(|_| is_pair && finding.port.is_some());
            if let Some(origin) = from.and_then(|it| subjects.get_mut(by_upstream.get(&*it.path)?))
            {
                origin.outgoing.push(finding);
            }
        }
    }
    for pair in &audit.renamed {
        subjects.entry(&pair.port.path).and_modify(|it| it.marked.push(Marked::Renamed(pair)));
    }

    for bar in bars.iter().filter(|it| it.is_listed_by_name) {
        for &file in &bar.files {
            subjects.entry(evidence.path_of(file)).and_modify(|it| it.bar = Some(&bar.label));
        }
    }

    let mut subjects = Vec::from_iter(subjects.into_values());
    let mut by_drift =
        Vec::from_iter(subjects.iter_mut().filter_map(|it| Some((it.entry?.sentences, it))));
    by_drift.sort_by_key(|(counts, subject)| Reverse((counts.drift(), subject.marked.len())));
    let mut room = WHOLE_SENTENCES;
    for (counts, subject) in by_drift {
        let sentences = if counts.port > 0 { counts.port } else { counts.upstream() };
        subject.is_abridged = sentences > room;
        room -= if subject.is_abridged { 0 } else { sentences };
    }
    subjects
}

fn file_view(subject: &Subject<'_>, evidence: &Evidence<'_>, keys: &Keys<'_>) -> Result<String> {
    let Subject { path, entry, marked, passages, .. } = subject;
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
        abridged: subject.is_abridged,
        bar: subject.bar.map(Shown::new),
        markings: markings.collect::<Result<_>>()?,
        text: text(subject, evidence.snapshot)?,
    }))
}

fn text(subject: &Subject<'_>, snapshot: &Snapshot) -> Result<Vec<Block>> {
    let Subject { marked, outgoing, is_abridged, .. } = subject;
    let has_sentences = |it: &Marked<'_>| {
        it.upstream().into_iter().chain(it.port()).any(|side| !side.sentences.is_empty())
    };
    let has_text = !is_abridged || !outgoing.is_empty() || marked.iter().any(has_sentences);
    // An excluded file is in neither tree.
    let entry = subject.entry.filter(|it| has_text && !it.excluded);
    let port = entry.and_then(|it| snapshot.port.get(it.port.as_deref()?));
    let port = port.map(|file| snapshot.loader.load(file)).transpose()?;
    let upstream = entry.and_then(|it| snapshot.upstream.get(it.upstream.as_deref()?));
    let upstream =
        upstream.map(|it| snapshot.loader.load_reusing(it, port.as_ref())).transpose()?;
    let documents = [&upstream, &port].map(|it| sentences_of(it.as_ref()));
    let pairs = entry.map_or(&[][..], |it| &it.pairs);
    let steps = layout::steps(pairs, documents.map(Document::len), marked);
    let is_paired = upstream.is_some() && port.is_some();
    Ok(Blocks::new(documents, marked, outgoing, pairs, is_paired).of(&steps, !is_abridged))
}
