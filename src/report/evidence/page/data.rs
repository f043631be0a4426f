//! The data of the page: each file, with its text and all that is marked in it.
//! `script/types.d.ts` says what the script makes of it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::keys::Keys;
use super::marking::{Marked, Marking};
use super::paragraphs::{Paragraph, paragraphs};
use super::shown::{Shown, embedded};
use crate::audit::{FileEntry, Finding, Passage};
use crate::model::{Kind, Result, Verdict};
use crate::report::evidence::address::encoded;
use crate::report::evidence::facts::{Evidence, Upstream};
use crate::report::forge::Forge;
use crate::text::sentences_of;

/// The page holds the whole text of files with this many sentences in all, those that drift most
/// first. Of the others it holds the headings, and the paragraphs in which something is marked.
pub const WHOLE_SENTENCES: usize = 50_000;

/// A file of the audit, or one that only has findings, as the decisions file may.
#[derive(Default)]
struct Subject<'a> {
    path: &'a str,
    entry: Option<&'a FileEntry>,
    marked: Vec<Marked<'a>>,
    /// The moves that start in it.
    departures: Vec<&'a Finding>,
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
    markings: Vec<Marking<'a>>,
    text: Vec<Paragraph<'a>>,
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
    let subjects = subjects(evidence);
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
fn subjects<'a>(evidence: &'a Evidence<'_>) -> Vec<Subject<'a>> {
    let audit = evidence.audit;
    let of_entry = |entry| {
        let path = evidence.path_of(entry);
        (path, Subject { path, entry: Some(entry), ..Subject::default() })
    };
    let mut subjects = BTreeMap::from_iter(audit.files.iter().map(of_entry));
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
            subject.marked.push(Marked::Finding(finding, id));
            if let Some(origin) =
                finding.journey.as_ref().and_then(|it| subjects.get_mut(&*it.from.0))
            {
                origin.departures.push(finding);
            }
        }
    }
    for pair in &audit.renamed {
        subjects.entry(&pair.port.path).and_modify(|it| it.marked.push(Marked::Renamed(pair)));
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
    let (Subject { path, entry, marked, departures, is_abridged }, snapshot) =
        (subject, evidence.snapshot);
    let upstream = entry.and_then(|it| it.upstream.as_deref());
    let has_sentences =
        |it: &Marked<'_>| it.sides().iter().flatten().any(|side| !side.text.is_empty());
    // Of a file that the port lacks, upstream's text is shown. An excluded one is in neither tree.
    let file = match entry.map(|it| it.port.as_deref()) {
        _ if *is_abridged && !marked.iter().any(has_sentences) => None,
        Some(Some(port)) => snapshot.port.get(port),
        Some(None) => upstream.and_then(|path| snapshot.upstream.get(path)),
        None => None,
    };
    let file = file.map(|file| snapshot.loader.load(file)).transpose()?;
    let counts = entry.map(|it| it.sentences).unwrap_or_default();
    let markings = marked.iter().map(|&it| Marking::new(it, upstream, keys, snapshot));
    let departures = if entry.is_some_and(|it| it.port.is_some()) && file.is_some() {
        &departures[..]
    } else {
        &[]
    };
    Ok(embedded(&FileView {
        path: Shown::new(*path),
        upstream: upstream.map(Shown::new),
        disposition: entry
            .map_or("other", |it| if it.excluded { "excluded" } else { it.disposition.name() }),
        counts: std::array::from_fn(|nth| {
            Verdict::ALL.get(nth).map_or(counts.added, |&it| counts.of(it))
        }),
        rule: entry.and_then(|entry| keys.exclusion(entry)),
        abridged: *is_abridged,
        markings: markings.collect::<Result<_>>()?,
        text: paragraphs(sentences_of(file.as_ref()), marked, departures, !is_abridged),
    }))
}
