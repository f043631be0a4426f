//! `init --import`: binds the prefixes of the Pi port's reasons file to findings.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;

use crate::audit::{Audit, Detail, Finding, RowEdits, Snapshot};
use crate::formats::decisions::import::Imported;
use crate::model::{Kind, Result};
use crate::text::{Document, canonical};

/// What an import will do.
#[derive(Debug)]
pub struct Import {
    /// The new text of the decisions file, if it changes.
    pub decisions: Option<String>,
    /// How many rows there are.
    pub rows: usize,
    /// How many findings get a reason.
    pub explained: usize,
    /// The rows that bind to nothing, each with the cause.
    pub unbound: Vec<(Imported, &'static str)>,
}

/// Makes a row for each finding whose port sentence a prefix starts, or runs into.
///
/// # Errors
/// When the trees cannot be audited.
pub fn bind(snapshot: &Snapshot, rows: Vec<Imported>) -> Result<Import> {
    let (audit, count) = (Audit::with(snapshot, Detail::Places)?, rows.len());
    let (mut by_file, mut unbound) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    for row in rows {
        match port_file(snapshot, &row.file) {
            Some(index) => by_file.entry(index).or_default().push(row),
            None => unbound.push((row, "the port has no such file, or several")),
        }
    }
    let (mut edits, mut taken) = (RowEdits::new(snapshot, &audit), HashSet::default());
    for (index, mut rows) in by_file {
        let file = snapshot.loader.load(&snapshot.port[index])?;
        let bare_text = BareText::new(file.document());
        let own =
            &audit.findings[audit.findings.partition_point(|finding| finding.file < file.path)..];
        let own: Vec<_> = own.iter().take_while(|finding| finding.file == file.path).collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.prefix.len()));
        let places: Vec<_> = rows.iter().map(|row| bare_text.find(&row.prefix)).collect();
        // Each row first takes one place of its own; then it covers the repeats that none took.
        for repeats in [false, true] {
            for (row, places) in rows.iter().zip(&places) {
                for place in places {
                    let free =
                        own.iter().filter(|f| is_at(f, place) && f.is_open() && f.row.is_none());
                    let free: Vec<_> = free.filter(|finding| taken.insert(finding.id)).collect();
                    free.iter().for_each(|finding| edits.explain(finding, &row.reason));
                    if !repeats && !free.is_empty() {
                        break;
                    }
                }
            }
        }
        for (row, places) in rows.into_iter().zip(places) {
            if places.is_empty() {
                unbound.push((row, "no sentence of the file starts so"));
            } else if !places.iter().any(|place| own.iter().any(|finding| is_at(finding, place))) {
                unbound.push((row, "the sentence is carried, and needs no reason"));
            }
        }
    }
    unbound.sort_by_key(|(row, _)| row.line);
    Ok(Import { decisions: edits.finish()?.text, rows: count, explained: taken.len(), unbound })
}

/// The path may start at the root, or at a mapped folder.
fn port_file(snapshot: &Snapshot, name: &str) -> Option<usize> {
    let exact = snapshot.port.binary_search_by(|file| (*file.path).cmp(name)).ok();
    exact.or_else(|| {
        let ending = format!("/{name}");
        let mut found =
            (0..snapshot.port.len()).filter(|&index| snapshot.port[index].path.ends_with(&ending));
        match (found.next(), found.next()) {
            (only, None) => only,
            _ => None,
        }
    })
}

fn is_at(finding: &Finding, sentences: &Range<usize>) -> bool {
    let overlaps = |own: &Range<usize>| own.start < sentences.end && sentences.start < own.end;
    finding.kind == Kind::FileAdded
        || finding.kind.is_wording()
            && finding.port.as_ref().is_some_and(|place| overlaps(&place.sentences))
}

/// A file's sentences as typed, without the spaces and marks that two splitters disagree on.
struct BareText {
    text: String,
    starts: Vec<usize>,
}

fn bare(text: &str) -> String {
    canonical(text).replace([' ', '*', '_', '`', '>', '|', '#', '\\', '-', '"'], "")
}

impl BareText {
    fn new(document: &Document) -> Self {
        let (mut text, mut starts) = (String::new(), Vec::new());
        for sentence in document.sentences() {
            starts.push(text.len());
            text += &bare(document.source().get(sentence.span()).unwrap_or(sentence.text()));
        }
        Self { text, starts }
    }

    /// The sentences at each place where `prefix` stands. Places where a sentence starts come first.
    fn find(&self, prefix: &str) -> Vec<Range<usize>> {
        let prefix = bare(prefix);
        if prefix.is_empty() {
            return Vec::new();
        }
        let found = self.text.match_indices(&prefix).map(|(at, _)| at);
        let (at_start, inside): (Vec<_>, Vec<_>) =
            found.partition(|at| self.starts.binary_search(at).is_ok());
        let sentences = |at: usize| {
            self.starts.partition_point(|&start| start <= at) - 1
                ..self.starts.partition_point(|&start| start < at + prefix.len())
        };
        if at_start.is_empty() { inside } else { at_start }.into_iter().map(sentences).collect()
    }
}
