//! A row that no longer fits and the finding that took its place are one problem, not two.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::holding::subject;
use super::needless::letters;
use super::sheet::{Sheet, Tie};
use crate::audit::finding::Finding;
use crate::audit::spot::Opening;
use crate::formats::decisions::{Key, format1};
use crate::model::Kind;

/// A row is compared by characters with at most this many findings of its file.
const MOST_COMPARED: usize = 64;

/// How many of their pairs of letters two texts must share to be taken for an edit.
const LEAST_ALIKE: f64 = 0.5;

/// Ties open findings to the spare rows that they descend from, as reopened: by the same texts, by
/// one side that is unchanged, by the nearest text, and last by a text that holds another.
pub fn tie(sheet: &mut Sheet<'_>) {
    let mut by_subject = HashMap::<_, VecDeque<_>>::default();
    sheet
        .open()
        .for_each(|(nth, it)| by_subject.entry(subject(&it.key())).or_default().push_back(nth));
    for (row, key) in &sheet.spare {
        if let Some(nth) = by_subject.get_mut(&subject(key)).and_then(VecDeque::pop_front) {
            sheet.ties[nth].rows.push(*row);
        }
    }
    sheet.forget_tied();
    let (open, rows): (Vec<_>, _) = (sheet.open().collect(), sheet.spare.clone());
    by_side(sheet, &open);
    by_likeness(sheet);
    by_part(sheet, &open, &rows);
    by_run(sheet);
    by_any_text(sheet, &rows);
    by_moved_text(sheet);
    by_body(sheet);
    sheet.forget_tied();
}

fn sides<'a>(key: &Key<'a>) -> [&'a str; 2] {
    subject(key).1
}

/// An edit can turn any finding about a sentence's words into any other.
fn group(kind: Kind) -> Kind {
    if kind.is_wording() { Kind::Reworded } else { kind }
}

/// A pair that has come apart gives its row to both halves, and two that have paired give both rows.
fn by_side<'a>(sheet: &mut Sheet<'a>, open: &[(usize, &'a Finding)]) {
    for side in 0..2 {
        let mut by_text = HashMap::<_, VecDeque<_>>::default();
        for &(nth, finding) in open {
            by_text
                .entry((group(finding.kind), sides(&finding.key())[side]))
                .or_default()
                .push_back(nth);
        }
        for (row, key) in sheet.spare.iter().filter(|(_, key)| !sides(key)[side].is_empty()) {
            let same =
                by_text.get_mut(&(group(key.kind), sides(key)[side])).and_then(VecDeque::pop_front);
            if let Some(nth) = same.filter(|&nth| !sheet.ties[nth].rows.contains(row)) {
                sheet.ties[nth].rows.push(*row);
            }
        }
    }
    sheet.forget_tied();
}

fn by_likeness(sheet: &mut Sheet<'_>) {
    let mut left: VecDeque<_> = sheet.open().collect();
    for (row, key) in &sheet.spare {
        let comparable = left.iter().take(MOST_COMPARED).enumerate();
        let comparable =
            comparable.filter(|(_, (_, finding))| group(finding.kind) == group(key.kind));
        let scored =
            comparable.map(|(at, (_, finding))| (likeness(sides(key), sides(&finding.key())), at));
        let best =
            scored.filter(|(score, _)| *score >= LEAST_ALIKE).max_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((nth, _)) = best.and_then(|(_, at)| left.remove(at)) {
            sheet.ties[nth].rows.push(*row);
        }
    }
    sheet.forget_tied();
}

/// A row with no place was typed, and one with a template's tag may be of a release that split
/// sentences otherwise. So it may hold several of today's sentences, or part of one.
fn by_part(sheet: &mut Sheet<'_>, open: &[(usize, &Finding)], rows: &[(usize, Key<'_>)]) {
    let spare: HashSet<_> = sheet.spare.iter().map(|(row, _)| *row).collect();
    let has_tag =
        |key: &Key<'_>| sides(key).iter().any(|it| it.contains('{') || it.contains(":::"));
    let rows = rows
        .iter()
        .filter(|(_, key)| key.kind.has_place() && (key.place.is_none() || has_tag(key)));
    let holds = |whole: [&str; 2], part: [&str; 2]| {
        let words = part.map(|text| text.trim_start_matches("> "));
        (0..2).any(|side| words[side].len() > 2 && whole[side].contains(words[side]))
    };
    for &(nth, finding) in open.iter().filter(|it| it.1.kind.has_place()).take(MOST_COMPARED) {
        for (row, key) in rows.clone().take(MOST_COMPARED) {
            let is_wanted = sheet.ties[nth].rows.is_empty() || spare.contains(row);
            if is_wanted
                && group(key.kind) == group(finding.kind)
                && (holds(sides(key), finding.texts()) || holds(finding.texts(), sides(key)))
            {
                sheet.ties[nth].rows.push(*row);
            }
        }
    }
}

/// A move that was recorded as one run may be several today, each with a place of its own.
fn by_run(sheet: &mut Sheet<'_>) {
    let moves =
        sheet.findings.iter().enumerate().filter(|(_, finding)| finding.kind == Kind::Moved);
    let mut moves: Vec<_> = moves
        .filter_map(|(nth, it)| {
            it.upstream.as_ref().map(|from| (&from.path, from.sentences.start, nth))
        })
        .collect();
    moves.sort();
    let mut last = None;
    for (path, start, nth) in moves {
        match (sheet.ties[nth].rows.first(), last) {
            (Some(&row), _) => {
                last = format1::moved_sentences(sheet.ground.rows()[row].cells()[2])
                    .map(|count| (path, start + count, row));
            }
            (None, Some((from, end, row))) if from == path && start <= end => {
                sheet.ties[nth].rows.push(row);
            }
            (None, _) => {}
        }
    }
}

/// Text that was paired or cut otherwise may be another kind of finding now, such as a move. It
/// descends from any of the `rows` that had it, or a part of it.
fn by_any_text(sheet: &mut Sheet<'_>, rows: &[(usize, Key<'_>)]) {
    let open = Vec::from_iter(sheet.open().filter(|it| it.1.kind.has_place()).take(MOST_COMPARED));
    let rows = rows.iter().filter(|(_, key)| key.kind.has_place() && !open.is_empty());
    let rows =
        Vec::from_iter(rows.map(|(row, key)| (*row, key, [key.upstream, key.port].map(letters))));
    for (nth, finding) in open {
        let own = finding.texts().map(letters);
        let last = letters(if finding.kind == Kind::Moved { finding.cells()[1] } else { "" });
        let row = rows.iter().find(|(_, key, [upstream, port])| {
            // The second text of a move is its last sentence upstream.
            let side = if key.kind == Kind::Moved { &own[0] } else { &own[1] };
            is_part(&own[0], upstream) || is_part(side, port) || is_part(&last, upstream)
        });
        sheet.ties[nth].rows.extend(row.map(|it| it.0));
    }
}

/// Whether the letters `a` and `b` are the same, or one is a telling part of the other.
fn is_part(a: &str, b: &str) -> bool {
    const TELLING: usize = 16;
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    !short.is_empty() && (short == long || short.len() >= TELLING && long.contains(short))
}

/// A move descends from a row that has reopened within it. Or else from a move that is gone, since
/// either of two runs that changed places may count as the one that moved. Or else from a heading
/// that has found a partner, and so has become the parent of what it stands over.
fn by_moved_text(sheet: &mut Sheet<'_>) {
    sheet.forget_tied();
    let gone = sheet.spare.iter().find(|(_, key)| key.kind == Kind::Moved).map(|&(row, _)| row);
    let is_newly_paired = |(it, tie): &(&Finding, &Tie)| {
        let key = tie.rows.first().and_then(|&row| sheet.ground.rows()[row].key());
        let was_alone = key.is_some_and(|key| matches!(key.kind, Kind::Added | Kind::Dropped));
        was_alone && it.upstream.is_some() && it.port.is_some() && is_heading(it)
    };
    let heading = sheet.findings.iter().zip(&sheet.ties).find(is_newly_paired);
    let gone = gone.or(heading.map(|(_, tie)| tie.rows[0]));
    let moves = sheet.open().filter_map(|(nth, it)| Some((nth, &it.journey.as_ref()?.to)));
    for (nth, run) in Vec::from_iter(moves.take(MOST_COMPARED)) {
        let reopened = sheet.findings.iter().zip(&sheet.ties).filter(|(_, tie)| tie.fit.is_none());
        let mut inside =
            reopened.filter(|(it, _)| it.port.is_some() && run.contains(&it.extent().start));
        let row = inside.find_map(|(_, tie)| tie.rows.first().copied());
        sheet.ties[nth].rows.extend(row.or(gone));
    }
}

/// Two equal languages or headings that have come apart, because their blocks went different ways,
/// descend from the row of the nearest finding.
fn by_body(sheet: &mut Sheet<'_>) {
    let heads = sheet.open().filter(|(_, it)| it.is_label() || is_heading(it));
    let heads = Vec::from_iter(heads.take(MOST_COMPARED));
    for &(nth, head) in &heads {
        let [upstream, port] = head.texts();
        let has_twin = |side: usize, text: &str| {
            let mut others = sheet.findings.iter().take(MOST_COMPARED);
            !text.is_empty() && others.any(|other| other.texts()[side] == text)
        };
        if has_twin(1, upstream) || has_twin(0, port) {
            let mut nearest = sheet.ties[nth..].iter().chain(sheet.ties[..nth].iter().rev());
            let row = nearest.find_map(|tie| tie.rows.first().copied());
            sheet.ties[nth].rows.extend(row);
        }
    }
}

fn is_heading(finding: &Finding) -> bool {
    let mut sides = finding.upstream.iter().chain(&finding.port);
    sides.all(|side| matches!(side.opening, Opening::Heading(_)))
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
