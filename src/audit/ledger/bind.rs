//! Ties each finding to the most exact row that fits it.

use std::sync::Arc;

use foldhash::HashMap;

use super::{refs, reopen, resplit};
use crate::audit::finding::{Finding, Location};
use crate::audit::snapshot::Snapshot;
use crate::formats::decisions::{Row, Scope, Waiver, is_backlog, is_placeholder};
use crate::model::path::{self, is_markdown};
use crate::model::{Fingerprint, Kind, Status};
use crate::text::canonical;

/// What an exact row and its finding have in common.
type Key<'a> = (&'a str, Kind, [&'a str; 2]);

fn key<'a>(file: &'a str, kind: Kind, cells: [&'a str; 2]) -> Key<'a> {
    let by_path = matches!(kind, Kind::FileDropped | Kind::FileMoved | Kind::FileMode)
        || kind == Kind::FileAdded && !is_markdown(file);
    (file, kind.family(), if by_path { ["", ""] } else { cells })
}

/// What rows are held against, besides the findings.
pub struct Ground<'a> {
    pub snapshot: &'a Snapshot,
    /// The cells that a whole-file row would have now, for each path that has such a row.
    pub digests: HashMap<&'a str, [String; 2]>,
}

/// Gives each finding its status, and returns a `stale` finding for each row that fits none.
pub fn bind(findings: &mut [Finding], Ground { snapshot, digests }: &Ground<'_>) -> Vec<Finding> {
    let rows = snapshot.decisions.rows();
    let mut used = vec![false; rows.len()];
    let mut bound = exact_rows(findings, rows, &mut used);
    let mut refs = refs::Checker::new(snapshot);
    resplit::bind(findings, rows, &mut refs, &mut bound, &mut used);
    let whole_files = whole_file_rows(rows, digests);
    let waivers = Waivers::new(rows);

    for (finding, exact) in
        findings.iter_mut().zip(&mut bound).filter(|(f, _)| f.kind.is_explicable())
    {
        let whole_file =
            if finding.kind.is_content() { whole_files.get(&*finding.file).copied() } else { None };
        let waivers = waivers.fitting(finding);
        waivers.iter().chain(&whole_file).for_each(|&row| used[row] = true);
        finding.row = exact.or(whole_file).or(waivers.first().copied());
        match finding.row.map(|row| &rows[row]) {
            Some(row) => settle(finding, row, refs.check(&row.reason).err()),
            None if snapshot.config.gate.allow.contains(&finding.kind) => {
                finding.status = Status::Waived;
            }
            None => {}
        }
    }
    // Where modes are not compared, a row about one has not stopped being true.
    if snapshot.port.iter().all(|file| file.known().and_then(Fingerprint::executable).is_none()) {
        rows.iter()
            .zip(&mut used)
            .for_each(|(row, used)| *used |= row.cells()[0] == Kind::FileMode.name());
    }
    reopen::attach(findings, rows, &mut used);
    let path: Arc<str> = snapshot.config.decisions.as_str().into();
    let unused = rows.iter().enumerate().filter(|&(index, _)| !used[index]);
    unused.map(|(index, row)| Finding { row: Some(index), ..stale(&path, row) }).collect()
}

fn settle(finding: &mut Finding, row: &Row, broken_ref: Option<String>) {
    let reason = &row.reason.text;
    (finding.reason, finding.refs) =
        ((!reason.is_empty()).then(|| reason.clone()), row.reason.refs.clone());
    // A sync leaves the old reason of a conflict in its ref.
    let refs = row.reason.refs.iter().map(|refs| format!(" ({refs})"));
    let unanswered = || "it has no reason yet".to_owned() + &refs.collect::<String>();
    let fault = broken_ref.or_else(|| is_placeholder(reason).then(unanswered));
    finding.status = match (fault, &row.scope) {
        (Some(fault), _) => {
            let before = finding.note.take().map_or_else(String::new, |note| note + "; ");
            finding.note =
                Some(format!("{before}the row on line {} does not count: {fault}", row.line));
            Status::Unexplained
        }
        (None, Scope::Waiver(_)) => Status::Waived,
        (None, _) if is_backlog(reason) => Status::Backlog,
        (None, _) => Status::Explained,
    };
}

fn stale(path: &Arc<str>, row: &Row) -> Finding {
    let [kind, upstream, port] = row.cells();
    let text = [&row.file, kind, upstream, port].into_iter().filter(|cell| !cell.is_empty());
    let place = Location::new(path, row.line, text.collect::<Vec<_>>().join(" | "));
    Finding::in_port(Kind::Stale, place, "this row matches nothing")
}

/// For each finding, its own row. A row covers one occurrence.
fn exact_rows(findings: &[Finding], rows: &[Row], used: &mut [bool]) -> Vec<Option<usize>> {
    let mut bound = vec![None; findings.len()];
    if rows.is_empty() {
        return bound;
    }
    // Findings with one key form a chain, so that the map needs no list for each.
    let mut first = HashMap::with_capacity_and_hasher(findings.len(), Default::default());
    let mut next = vec![None; findings.len()];
    for (index, finding) in findings.iter().enumerate().rev() {
        next[index] =
            first.insert(key(&finding.file, finding.kind, finding.cells()), Some(index)).flatten();
    }
    let exact = || {
        rows.iter().enumerate().filter_map(|(index, row)| match &row.scope {
            Scope::Finding { kind, upstream, port } => {
                Some((index, &*row.file, *kind, [&**upstream, port]))
            }
            _ => None,
        })
    };
    let mut take = |first: Option<&mut Option<usize>>, row: usize| {
        let Some((finding, first)) = first.and_then(|first| Some(((*first)?, first))) else {
            return false;
        };
        (*first, bound[finding]) = (next[finding], Some(row));
        true
    };
    for (index, file, kind, cells) in exact() {
        used[index] = take(first.get_mut(&key(file, kind, cells)), index);
    }
    // A typed row may have curly quotes or extra spaces, or quotes that were read as quoting.
    let respelled: Vec<_> =
        exact().filter(|row| !used[row.0]).map(|row| (row, respellings(row.3))).collect();
    for ((index, file, kind, _), spellings) in &respelled {
        let mut spellings =
            spellings.iter().map(|[upstream, port]| key(file, *kind, [upstream, port]));
        used[*index] = spellings.any(|key| take(first.get_mut(&key), *index));
    }
    bound
}

fn respellings(cells: [&str; 2]) -> [[String; 2]; 4] {
    let [upstream, port] = cells.map(canonical);
    let quoted = |text: &str| format!("\"{text}\"");
    [
        [upstream.clone(), port.clone()],
        [quoted(&upstream), port.clone()],
        [upstream.clone(), quoted(&port)],
        [quoted(&upstream), quoted(&port)],
    ]
}

/// The whole-file rows whose digests still hold, by path.
fn whole_file_rows<'a>(
    rows: &'a [Row],
    digests: &HashMap<&str, [String; 2]>,
) -> HashMap<&'a str, usize> {
    let holds = |(index, row): (usize, &'a Row)| {
        let Scope::WholeFile { upstream, port } = &row.scope else { return None };
        let now = digests.get(&*row.file)?;
        (now[0].eq_ignore_ascii_case(upstream.trim()) && now[1].eq_ignore_ascii_case(port.trim()))
            .then_some((&*row.file, index))
    };
    rows.iter().enumerate().rev().filter_map(holds).collect()
}

/// Waivers by the folder or file that they name and the texts that they give.
struct Waivers<'a>(HashMap<WaiverKey<'a>, Vec<(usize, &'a Row, &'a Waiver)>>);

type WaiverKey<'a> = (&'a str, Option<&'a str>, Option<&'a str>);

impl<'a> Waivers<'a> {
    fn new(rows: &'a [Row]) -> Self {
        let mut waivers = HashMap::<_, Vec<_>>::default();
        for (index, row) in rows.iter().enumerate() {
            if let Scope::Waiver(waiver) = &row.scope {
                let base = waiver.glob.as_ref().map_or(&*row.file, path::Glob::base);
                let key = (base, waiver.upstream.as_deref(), waiver.port.as_deref());
                waivers.entry(key).or_default().push((index, row, &**waiver));
            }
        }
        Self(waivers)
    }

    /// The most exact first: by texts, then by path, then by kind.
    fn fitting(&self, finding: &Finding) -> Vec<usize> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let (file, [upstream, port]) = (&*finding.file, finding.cells());
        let folders = file.match_indices('/').map(|(slash, _)| &file[..slash]).chain([".", file]);
        let texts = [
            (Some(upstream), Some(port)),
            (Some(upstream), None),
            (None, Some(port)),
            (None, None),
        ];
        let keys =
            folders.flat_map(|folder| texts.map(|(upstream, port)| (folder, upstream, port)));
        let mut fitting: Vec<_> = keys
            .filter_map(|key| self.0.get(&key))
            .flatten()
            .filter(|(_, _, waiver)| waiver.glob.as_ref().is_none_or(|glob| glob.matches(file)))
            .filter(|(_, _, waiver)| {
                waiver.kind.is_none_or(|kind| kind.family() == finding.kind.family())
            })
            .collect();
        fitting.sort_by_key(|(index, row, waiver)| {
            let wild_texts = u8::from(waiver.upstream.is_none()) + u8::from(waiver.port.is_none());
            let named = waiver.glob.as_ref().map_or(row.file.len(), |glob| glob.base().len());
            (wild_texts, std::cmp::Reverse(named), waiver.kind.is_none(), *index)
        });
        fitting.into_iter().map(|waiver| waiver.0).collect()
    }
}
