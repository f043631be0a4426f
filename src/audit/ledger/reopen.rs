//! A row that no longer fits and the finding that took its place are one problem, not two.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;

use crate::audit::finding::{Finding, Reopened};
use crate::formats::decisions::{Row, Scope};
use crate::model::Kind;

/// A row is compared by characters with at most this many findings of its file.
const MOST_COMPARED: usize = 64;

/// How many of their pairs of letters two texts must share to be taken for an edit.
const LEAST_ALIKE: f64 = 0.5;

/// Gives open findings the unused rows that they descend from, and marks those rows as used.
pub fn attach(findings: &mut [Finding], rows: &[Row], used: &mut [bool]) {
    let mut by_file = HashMap::<&str, Vec<usize>>::default();
    for (index, row) in rows.iter().enumerate().filter(|&(index, _)| !used[index]) {
        by_file.entry(&row.file).or_default().push(index);
    }
    for findings in findings.chunk_by_mut(|a, b| a.file == b.file) {
        let Some(unused) = by_file.get(&*findings[0].file) else { continue };
        let mut open: Vec<_> = findings
            .iter_mut()
            .filter(|f| f.is_open() && f.row.is_none() && f.kind.is_explicable())
            .collect();
        let exact = unused.iter().filter_map(|&index| match &rows[index].scope {
            Scope::Finding { kind, upstream, port } => {
                // What an added sentence stands above is no side of it.
                let upstream = if *kind == Kind::Added { "" } else { upstream };
                Some((index, group(*kind), [upstream, port]))
            }
            _ => None,
        });
        for (finding, row) in descendants(&open, &exact.collect::<Vec<_>>()) {
            (open[finding].was, used[row]) = (Some(reopened(rows, row)), true);
        }
        if let Some(&row) =
            unused.iter().find(|&&row| matches!(rows[row].scope, Scope::WholeFile { .. }))
        {
            let was = reopened(rows, row);
            for finding in open.iter_mut().filter(|f| f.was.is_none() && f.kind.is_content()) {
                (finding.was, used[row]) = (Some(was.clone()), true);
            }
        }
    }
}

fn reopened(rows: &[Row], index: usize) -> Arc<Reopened> {
    let row = &rows[index];
    let [kind, upstream, port] = row.cells().map(str::to_owned);
    Arc::new(Reopened {
        row: index,
        line: row.line,
        kind,
        upstream,
        port,
        reason: row.reason.clone(),
    })
}

/// An edit can turn any finding about a sentence's words into any other.
fn group(kind: Kind) -> Kind {
    if kind.is_wording() { Kind::Reworded } else { kind }
}

/// Pairs findings with rows: by a side that is unchanged, then by the nearest text.
fn descendants(open: &[&mut Finding], rows: &[(usize, Kind, [&str; 2])]) -> Vec<(usize, usize)> {
    let (mut pairs, mut rows) = (Vec::new(), rows.to_vec());
    let mut taken = vec![false; open.len()];
    for side in 0..2 {
        let mut by_text = HashMap::<_, VecDeque<_>>::default();
        for (index, finding) in open.iter().enumerate().filter(|&(index, _)| !taken[index]) {
            by_text
                .entry((group(finding.kind), finding.cells()[side]))
                .or_default()
                .push_back(index);
        }
        rows.retain(|&(row, kind, cells)| {
            if cells[side].is_empty() && !kind.is_about_file() {
                return true;
            }
            let same = by_text.get_mut(&(kind, cells[side]));
            let Some(finding) = same.and_then(VecDeque::pop_front) else { return true };
            taken[finding] = true;
            pairs.push((finding, row));
            false
        });
    }
    let mut left: VecDeque<_> = (0..open.len()).filter(|&index| !taken[index]).collect();
    for (row, kind, cells) in rows {
        let comparable = left
            .iter()
            .take(MOST_COMPARED)
            .enumerate()
            .filter(|(_, f)| group(open[**f].kind) == kind);
        let scored = comparable.map(|(at, &finding)| (likeness(cells, open[finding].cells()), at));
        let best =
            scored.filter(|(score, _)| *score >= LEAST_ALIKE).max_by(|a, b| a.0.total_cmp(&b.0));
        pairs.extend(best.and_then(|(_, at)| left.remove(at)).map(|finding| (finding, row)));
    }
    pairs
}

fn likeness(a: [&str; 2], b: [&str; 2]) -> f64 {
    let start = |text: &'_ str| text[..text.floor_char_boundary(200)].to_owned();
    let side = |side: usize| match (a[side], b[side]) {
        ("", _) | (_, "") => 0.0,
        // Words put at the end of a short sentence leave it the same sentence.
        (a, b) if b.starts_with(a.trim_end_matches(['.', '!', '?'])) => 1.0,
        (a, b) => strsim::sorensen_dice(&start(a), &start(b)),
    };
    side(0).max(side(1))
}
