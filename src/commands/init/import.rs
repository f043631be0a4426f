//! `init --import`: imports reasons from a table whose rows each name a port sentence by its first words. The format
//! comes from the port of pstack to the Pi agent.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;

use crate::audit::ledger::refs::Checker;
use crate::audit::{Audit, Detail, Finding, RowEdits, Snapshot};
use crate::formats::decisions::import::Imported;
use crate::formats::decisions::{Reason, is_placeholder};
use crate::model::{Kind, Result, Status, overlap, path};
use crate::text::{Document, canonical};

/// The result of `init --import`, which reads reasons from another tool's table.
#[derive(Debug)]
pub struct Import {
    /// The new text of the decisions file, if it changes.
    pub decisions: Option<String>,
    /// How many rows the imported file has.
    pub rows: usize,
    /// How many findings the imported rows explain.
    pub explained: usize,
    /// The imported rows that explain no finding, each with a message that says why.
    pub uncounted: Vec<(Imported, String)>,
}

/// Turns imported `rows` into rows of the decisions file. Each imported row quotes the first words of a sentence in the
/// port, and its reason goes to the findings on that sentence.
///
/// `folder` is the folder of the imported file.
///
/// # Errors
/// When upstream and the port cannot be read or compared.
pub fn bind(snapshot: &Snapshot, mut rows: Vec<Imported>, folder: &str) -> Result<Import> {
    let audit = Audit::with(snapshot, Detail::Places)?;
    let count = rows.len();
    // A reason may cite a file by its bare name, as in `log.tsv#3`, meaning the one beside the imported file. Write the
    // full path if that name could be misread: if the decisions file is in another folder, or if the workspace's root
    // has a `log.tsv` too.
    let files: HashSet<_> = snapshot.listing().map(|file| &*file.path).collect();
    let has_moved = folder != path::split(&snapshot.config.decisions).0;
    let beside = |name: &str| {
        Some(path::join(folder, name))
            .filter(|path| files.contains(&**path) && (has_moved || files.contains(name)))
    };
    rows.iter_mut().for_each(|row| row.reason = row.reason.with_paths(beside));
    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    let mut uncounted = Vec::new();
    for row in rows {
        match port_file(snapshot, &row.file) {
            Some(index) => by_file.entry(index).or_default().push(row),
            None => uncounted.push((row, "the port has no such file, or several".to_owned())),
        }
    }
    let mut edits = RowEdits::new(snapshot, &audit);
    let mut checker = Checker::new(snapshot);
    let mut explained = 0;
    for (index, mut rows) in by_file {
        let file = snapshot.loader.load(&snapshot.port[index])?;
        let own =
            &audit.findings[audit.findings.partition_point(|finding| finding.file < file.path)..];
        let own = Vec::from_iter(own.iter().take_while(|finding| finding.file == file.path));
        rows.sort_by_key(|row| std::cmp::Reverse(row.prefix.len()));
        let stripped = StrippedText::new(file.document());
        let places = Vec::from_iter(rows.iter().map(|row| stripped.find(&row.prefix)));
        let problems =
            Vec::from_iter(rows.iter().map(|row| reason_problem(&row.reason, &mut checker)));
        let outcomes = match own.iter().find(|finding| finding.kind == Kind::FileAdded) {
            Some(added) => import_for_added_file(
                added,
                &rows,
                (&places, &problems),
                file.document(),
                &mut edits,
            ),
            None => import_for_sentences(&own, &rows, &places, &mut edits),
        };
        for (((row, places), outcome), problem) in
            rows.into_iter().zip(places).zip(outcomes).zip(problems)
        {
            match (outcome, problem) {
                _ if places.is_empty() => {
                    uncounted.push((row, "no sentence of the port's file starts so".to_owned()));
                }
                (Err(cause), _) => uncounted.push((row, cause.to_owned())),
                (_, Some(cause)) => uncounted.push((row, cause)),
                (Ok(findings), None) => explained += findings,
            }
        }
    }
    uncounted.sort_by_key(|(row, _)| row.line);
    Ok(Import { decisions: edits.finish()?.text, rows: count, explained, uncounted })
}

/// Returns a message if `reason` is a placeholder such as `TODO`, or cites a file or line that does not exist. Such a
/// reason is imported anyway, but it does not count as explaining its finding until the user corrects it.
fn reason_problem(reason: &Reason, checker: &mut Checker<'_>) -> Option<String> {
    if is_placeholder(&reason.text) {
        return Some("it gives no reason".to_owned());
    }
    checker
        .check(reason)
        .err()
        .map(|cause| format!("{cause}; its reason is kept, and counts once the ref is mended"))
}

/// For each imported row: how many findings get its reason, or a message that says why none does.
type Outcomes = Vec<Result<usize, &'static str>>;

/// Imports the rows about a file that both upstream and the port have.
///
/// `own` lists the file's findings. `places[i]` lists the ranges of sentences that match the quote in `rows[i]`.
fn import_for_sentences<'a>(
    own: &[&'a Finding],
    rows: &[Imported],
    places: &[Vec<Range<usize>>],
    edits: &mut RowEdits<'a>,
) -> Outcomes {
    let mut taken = HashSet::default();
    let mut counts = vec![0; rows.len()];
    // The words that a row quotes may occur several times in the file. The first pass gives each row one occurrence, so
    // that an earlier row cannot take them all. The second pass hands out the remaining occurrences.
    for repeats in [false, true] {
        for ((row, places), count) in rows.iter().zip(places).zip(&mut counts) {
            for place in places {
                let is_free = |it: &&&Finding| {
                    is_at(it, place)
                        && (wants_reason(it) || it.reason.as_ref() == Some(&row.reason.text))
                };
                let free =
                    Vec::from_iter(own.iter().filter(is_free).filter(|it| taken.insert(it.id)));
                free.iter()
                    .filter(|it| wants_reason(it))
                    .for_each(|it| edits.explain(it, &row.reason));
                *count += free.len();
                if !repeats && !free.is_empty() {
                    break;
                }
            }
        }
    }
    let outcome = |(count, places): (usize, &Vec<Range<usize>>)| match count {
        0 if places.iter().any(|place| own.iter().any(|it| is_at(it, place))) => {
            Err("the sentence has another reason already")
        }
        0 => Err("the sentence is carried, and needs no reason"),
        count => Ok(count),
    };
    counts.into_iter().zip(places).map(outcome).collect()
}

fn wants_reason(finding: &Finding) -> bool {
    finding.status == Status::Backlog || finding.is_open() && finding.row.is_none()
}

/// Imports the `rows` about a file that only the port has. The whole file is a single finding, `added`.
///
/// That finding is explained only if every sentence of the file has a valid imported row. Even if it stays unexplained,
/// its row in the decisions file keeps all the imported reasons.
fn import_for_added_file<'a>(
    added: &'a Finding,
    rows: &[Imported],
    (places, problems): (&[Vec<Range<usize>>], &[Option<String>]),
    document: &Document,
    edits: &mut RowEdits<'a>,
) -> Outcomes {
    let counting =
        || (0..rows.len()).filter(|&nth| problems[nth].is_none() && !places[nth].is_empty());
    let covered: HashSet<_> =
        counting().flat_map(|nth| places[nth].iter().cloned().flatten()).collect();
    let first = if covered.len() == document.len() {
        counting().min_by_key(|&nth| rows[nth].line)
    } else {
        None
    };
    let reason = first.map_or_else(Reason::default, |nth| rows[nth].reason.clone());
    if added.is_open() && added.row.is_none() || first.is_some() && wants_reason(added) {
        edits.explain(
            added,
            &rows.iter().fold(reason, |reason, row| reason.with_earlier(&row.reason)),
        );
    }
    let cause = "upstream has no such file, and one sentence's reason does not pass all of it; accept the file";
    (0..rows.len()).map(|nth| first.map(|first| usize::from(nth == first)).ok_or(cause)).collect()
}

/// Finds the index of the port file whose path is `name`, or else of the only file whose path ends in `/name`.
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
    finding.kind.is_wording()
        && finding.port.as_ref().is_some_and(|place| overlap(&place.sentences, sentences))
}

/// A file's text without spaces or Markdown punctuation. The words that an imported row quotes are looked up in this
/// text, because the tool that wrote the row may have split or formatted the sentences differently.
struct StrippedText {
    text: String,
    /// The offset in `text` at which each sentence starts.
    starts: Vec<usize>,
}

fn strip_markup(text: &str) -> String {
    canonical(text).replace([' ', '*', '_', '`', '>', '|', '#', '\\', '-', '"'], "")
}

impl StrippedText {
    fn new(document: &Document) -> Self {
        let mut text = String::new();
        let mut starts = Vec::new();
        for sentence in document.sentences() {
            starts.push(text.len());
            text +=
                &strip_markup(document.source().get(sentence.span()).unwrap_or(sentence.text()));
        }
        Self { text, starts }
    }

    /// Searches the text for `prefix`, and returns the range of sentences that each match overlaps.
    ///
    /// Prefers matches at the start of a sentence. If there are none, returns the matches inside sentences.
    fn find(&self, prefix: &str) -> Vec<Range<usize>> {
        let prefix = strip_markup(prefix);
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
