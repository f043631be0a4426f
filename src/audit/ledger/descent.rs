//! A row that no longer fits and the finding that took its place are one problem, not two.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::holding::subject;
use super::needless::letters;
use super::sheet::Sheet;
use crate::audit::findings::finding::{Finding, Location};
use crate::audit::findings::position::{LineStart, MoveEnds};
use crate::formats::decisions::{Key, format1};
use crate::model::{Flag, Kind, Result};
use crate::text::{Block, Document, Sentence};

/// A row is compared by characters with at most this many findings of its file.
const MOST_COMPARED: usize = 64;

/// How many of their pairs of letters two texts must share to be taken for an edit.
const LEAST_ALIKE: f64 = 0.5;

/// Ties open findings to the spare rows that they descend from, as reopened: by the same texts, by
/// one side that is unchanged, by the nearest text, by a text that holds another, and last by the
/// text around them.
pub fn tie(sheet: &mut Sheet<'_>) -> Result<()> {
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
    let open: Vec<_> = sheet.open().collect();
    let rows = sheet.spare.clone();
    by_side(sheet, &open);
    by_likeness(sheet);
    by_part(sheet, &open, &rows);
    by_run(sheet);
    by_any_text(sheet, &rows);
    by_surroundings(sheet, &rows)?;
    by_other_code(sheet);
    sheet.forget_tied();
    Ok(())
}

fn sides<'a>(key: &Key<'a>) -> [&'a str; 2] {
    let (_, texts) = subject(key);
    texts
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

/// A row with no place was typed, and a template's tag is a sentence or part of one by how it is
/// wrapped. So such a row may hold several sentences, or part of one.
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
    for &(nth, finding) in open.iter().filter(|(_, it)| it.kind.has_place()).take(MOST_COMPARED) {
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
                let [_, _, port] = sheet.ground.rows()[row].cells();
                last = format1::moved_sentences(port).map(|count| (path, start + count, row));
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
    let open =
        Vec::from_iter(sheet.open().filter(|(_, it)| it.kind.has_place()).take(MOST_COMPARED));
    let rows = rows.iter().filter(|(_, key)| key.kind.has_place() && !open.is_empty());
    let rows =
        Vec::from_iter(rows.map(|(row, key)| (*row, key, [key.upstream, key.port].map(letters))));
    for (nth, finding) in open {
        let [own_upstream, own_port] = finding.texts().map(letters);
        let last = letters(if finding.kind == Kind::Moved { finding.cells()[1] } else { "" });
        let row = rows.iter().find(|(_, key, [upstream, port])| {
            // The second text of a move is its last sentence upstream.
            let side = if key.kind == Kind::Moved { &own_upstream } else { &own_port };
            is_part(&own_upstream, upstream) || is_part(side, port) || is_part(&last, upstream)
        });
        sheet.ties[nth].rows.extend(row.map(|(row, ..)| *row));
    }
}

/// Whether the letters `a` and `b` are the same, or one is a telling part of the other.
fn is_part(a: &str, b: &str) -> bool {
    const TELLING: usize = 16;
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    !short.is_empty() && (short == long || short.len() >= TELLING && long.contains(short))
}

/// A move or a heading is a finding because of the text around it. So each descends from any of the
/// `rows` that is about a sentence which it has crossed, or which is under the same heading.
fn by_surroundings(sheet: &mut Sheet<'_>, rows: &[(usize, Key<'_>)]) -> Result<()> {
    let open = sheet
        .open()
        .filter(|(_, it)| it.kind == Kind::Moved || it.kind.has_place() && is_heading(it));
    let open = Vec::from_iter(open.take(MOST_COMPARED));
    if open.is_empty() {
        return Ok(());
    }
    let rows = rows.iter().rev().filter(|(_, key)| key.kind.has_place());
    let texts = rows.flat_map(|(row, key)| [key.upstream, key.port].map(|it| (letters(it), *row)));
    let by_text: HashMap<_, _> = texts.filter(|(text, _)| !text.is_empty()).collect();
    let files = sheet.ground.load(&sheet.findings[0].file)?;
    for (nth, finding) in open {
        let sides = [&finding.upstream, &finding.port].into_iter().flatten();
        let mut sentences = sides.flat_map(|side| {
            let file = files.iter().flatten().flatten().find(|file| file.path == side.path);
            file.into_iter().flat_map(|it| surroundings(finding, side, it.document()))
        });
        let row = sentences.find_map(|sentence| by_text.get(&letters(sentence.text())));
        sheet.ties[nth].rows.extend(row);
    }
    Ok(())
}

/// The sentences around one `side` of `finding`: what it has crossed, and its section. That of a
/// heading which has moved is the one above its own.
fn surroundings<'a>(
    finding: &Finding,
    side: &Location,
    document: &'a Document,
) -> impl Iterator<Item = Sentence<'a>> + use<'a> {
    let own = document.sentence(side.sentences.start);
    let (crossed, heading) = match finding.move_ends.as_deref() {
        Some(MoveEnds { from: (path, from), to }) => {
            let crossed = to.start.min(*from)..to.end.max(*from);
            (if *path == side.path { crossed } else { 0..0 }, own.parent().unwrap_or(own).heading())
        }
        None => (0..0, own.heading()),
    };
    let section = heading.and_then(|it| it.block().parent()).map_or(0..0, Block::sentences);
    document.run(crossed).chain(document.run(section))
}

/// The language of a fence says nothing by itself, so it descends from the row of other code under
/// the same heading.
fn by_other_code(sheet: &mut Sheet<'_>) {
    let code =
        sheet.findings.iter().zip(&sheet.ties).filter(|(it, _)| it.flags.contains(&Flag::Code));
    let rows = code.rev().filter_map(|(it, tie)| Some((it.position.section, *tie.rows.first()?)));
    let rows = HashMap::from_iter(rows);
    for (nth, label) in Vec::from_iter(sheet.open().filter(|(_, it)| it.is_label())) {
        sheet.ties[nth].rows.extend(rows.get(&label.position.section));
    }
}

fn is_heading(finding: &Finding) -> bool {
    let mut sides = finding.upstream.iter().chain(&finding.port);
    sides.all(|side| matches!(side.opening, LineStart::Heading(_)))
}

fn likeness(a: [&str; 2], b: [&str; 2]) -> f64 {
    /// Only the start of each text is compared, which bounds the cost of a very long sentence.
    const COMPARED_BYTES: usize = 200;
    let start = |text: &'_ str| text[..text.floor_char_boundary(COMPARED_BYTES)].to_owned();
    let side = |side: usize| match (a[side], b[side]) {
        ("", _) | (_, "") => 0.0,
        // Words put at the end of a short sentence leave it the same sentence.
        (a, b) if b.starts_with(a.trim_end_matches(['.', '!', '?'])) => 1.0,
        (a, b) => strsim::sorensen_dice(&start(a), &start(b)),
    };
    side(0).max(side(1))
}
