//! Finds the old row of a finding that has been edited. This is called reopening the row.
//!
//! The user then sees one finding, with its old reason to review. Otherwise they would see a row that matches nothing,
//! and an unrelated new finding.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::file_binding::FileBinding;
use super::holding::subject;
use super::needless::letters;
use crate::audit::findings::finding::{Finding, Location};
use crate::audit::findings::position::{LineStart, MoveEnds};
use crate::formats::decisions::{Key, format1};
use crate::model::side::{PORT, UPSTREAM};
use crate::model::{Flag, Kind, Result};
use crate::text::flow::after_part;
use crate::text::split::margin::after_marker;
use crate::text::{Block, Document, Sentence};

/// The inexact searches for a finding's old row look at no more than this many findings or rows of a file, which bounds
/// their cost.
const MOST_COMPARED: usize = 64;

/// How similar two texts must be for one to count as an edit of the other. Similarity is the share of bigrams (pairs of
/// adjacent letters) that the texts have in common.
const LEAST_ALIKE: f64 = 0.5;

/// Matches the remaining rows to edited findings, so that the user can review the old reasons. Tries the surest
/// evidence first:
///
/// 1. Both texts are the same.
/// 2. One text is the same.
/// 3. A text is similar.
/// 4. One text contains the other.
/// 5. The row is about nearby text.
pub fn bind_rows(binding: &mut FileBinding<'_>) -> Result<()> {
    let mut by_subject = HashMap::<_, VecDeque<_>>::default();
    binding
        .unbound_findings()
        .for_each(|(nth, it)| by_subject.entry(subject(&it.key())).or_default().push_back(nth));
    for (row, key) in &binding.unbound_rows {
        if let Some(nth) = by_subject.get_mut(&subject(key)).and_then(VecDeque::pop_front) {
            binding.bound_rows[nth].rows.push(*row);
        }
    }
    binding.forget_bound_rows();
    let open: Vec<_> = binding.unbound_findings().collect();
    let rows = binding.unbound_rows.clone();
    by_unchanged_side(binding, &open);
    by_likeness(binding);
    by_containment(binding, &open, &rows);
    by_split_move(binding);
    by_any_text(binding, &rows);
    by_surroundings(binding, &rows)?;
    by_other_code(binding);
    binding.forget_bound_rows();
    Ok(())
}

fn subject_texts<'a>(key: &Key<'a>) -> [&'a str; 2] {
    let (_, texts) = subject(key);
    texts
}

/// Treats `dropped`, `reworded`, `altered` and `added` as one kind, since an edit can turn each into any other.
fn kind_group(kind: Kind) -> Kind {
    if kind.is_wording() { Kind::Reworded } else { kind }
}

/// Matches a row to a finding that has the same upstream text, or the same port text.
///
/// An edit can split a `reworded` finding into a `dropped` and an `added` finding. Both then get the old row. An edit
/// can also join two such findings, and the joined finding gets both old rows.
fn by_unchanged_side<'a>(binding: &mut FileBinding<'a>, open: &[(usize, &'a Finding)]) {
    for side in [UPSTREAM, PORT] {
        let mut by_text = HashMap::<_, VecDeque<_>>::default();
        for &(nth, finding) in open {
            by_text
                .entry((kind_group(finding.kind), subject_texts(&finding.key())[side]))
                .or_default()
                .push_back(nth);
        }
        for (row, key) in
            binding.unbound_rows.iter().filter(|(_, key)| !subject_texts(key)[side].is_empty())
        {
            let same = by_text
                .get_mut(&(kind_group(key.kind), subject_texts(key)[side]))
                .and_then(VecDeque::pop_front);
            if let Some(nth) = same.filter(|&nth| !binding.bound_rows[nth].rows.contains(row)) {
                binding.bound_rows[nth].rows.push(*row);
            }
        }
    }
    binding.forget_bound_rows();
}

/// Matches each remaining row to the finding with the most similar text, if it is similar enough. Looks only at
/// findings that have no row.
fn by_likeness(binding: &mut FileBinding<'_>) {
    let mut left: VecDeque<_> = binding.unbound_findings().collect();
    for (row, key) in &binding.unbound_rows {
        let comparable = left.iter().take(MOST_COMPARED).enumerate();
        let comparable =
            comparable.filter(|(_, (_, finding))| kind_group(finding.kind) == kind_group(key.kind));
        let scored = comparable.map(|(at, (_, finding))| {
            (likeness(subject_texts(key), subject_texts(&finding.key())), at)
        });
        let best =
            scored.filter(|(score, _)| *score >= LEAST_ALIKE).max_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((nth, _)) = best.and_then(|(_, at)| left.remove(at)) {
            binding.bound_rows[nth].rows.push(*row);
        }
    }
    binding.forget_bound_rows();
}

/// Matches a row to a finding if the text of either contains the text of the other. Only two kinds of row are tried:
///
/// - A row with no place. It was typed by hand, and may cover several sentences.
/// - A row with a template tag. Rewrapping can make the tag a sentence of its own, or part of a longer one.
fn by_containment(
    binding: &mut FileBinding<'_>,
    open: &[(usize, &Finding)],
    rows: &[(usize, Key<'_>)],
) {
    let unbound_rows: HashSet<_> = binding.unbound_rows.iter().map(|(row, _)| *row).collect();
    let has_tag =
        |key: &Key<'_>| subject_texts(key).iter().any(|it| it.contains('{') || it.contains(":::"));
    let rows = rows
        .iter()
        .filter(|(_, key)| key.kind.has_place() && (key.place.is_none() || has_tag(key)));
    let holds = |whole: [&str; 2], part: [&str; 2]| {
        let words = part.map(|text| text.trim_start_matches("> "));
        whole.into_iter().zip(words).any(|(whole, words)| words.len() > 2 && whole.contains(words))
    };
    for &(nth, finding) in open.iter().filter(|(_, it)| it.kind.has_place()).take(MOST_COMPARED) {
        for (row, key) in rows.clone().take(MOST_COMPARED) {
            let is_wanted = binding.bound_rows[nth].rows.is_empty() || unbound_rows.contains(row);
            if is_wanted
                && kind_group(key.kind) == kind_group(finding.kind)
                && (holds(subject_texts(key), finding.texts())
                    || holds(finding.texts(), subject_texts(key)))
            {
                binding.bound_rows[nth].rows.push(*row);
            }
        }
    }
}

/// Handles a `moved` row written by version 0.1.0, which records a first sentence and a number of sentences. Those
/// sentences may give several `moved` findings. Each finding that starts among them gets that row.
fn by_split_move(binding: &mut FileBinding<'_>) {
    let moves =
        binding.findings.iter().enumerate().filter(|(_, finding)| finding.kind == Kind::Moved);
    let mut moves: Vec<_> = moves
        .filter_map(|(nth, it)| {
            it.upstream.as_ref().map(|from| (&from.path, from.sentences.start, nth))
        })
        .collect();
    moves.sort();
    let mut last = None;
    for (path, start, nth) in moves {
        match (binding.bound_rows[nth].rows.first(), last) {
            (Some(&row), _) => {
                let [_, _, port] = binding.context.rows()[row].cells();
                last = format1::moved_sentences(port).map(|count| (path, start + count, row));
            }
            (None, Some((from, end, row))) if from == path && start <= end => {
                binding.bound_rows[nth].rows.push(row);
            }
            (None, _) => {}
        }
    }
}

/// Matches a finding to any row that shares its text, in whole or in part. The kinds need not match: when sentences are
/// paired or split differently, the same text can turn up as another kind, such as a move.
fn by_any_text(binding: &mut FileBinding<'_>, rows: &[(usize, Key<'_>)]) {
    let open = Vec::from_iter(
        binding.unbound_findings().filter(|(_, it)| it.kind.has_place()).take(MOST_COMPARED),
    );
    let rows = rows.iter().filter(|(_, key)| key.kind.has_place() && !open.is_empty());
    let rows =
        Vec::from_iter(rows.map(|(row, key)| (*row, key, [key.upstream, key.port].map(letters))));
    for (nth, finding) in open {
        let [own_upstream, own_port] = finding.texts().map(letters);
        let last = letters(if finding.kind == Kind::Moved { finding.cells()[PORT] } else { "" });
        let row = rows.iter().find(|(_, key, [upstream, port])| {
            // In a `moved` row, the `port` column holds upstream text too: the last of the moved sentences.
            let side = if key.kind == Kind::Moved { &own_upstream } else { &own_port };
            // The row's text may have been split into several sentences. The first can be too short for `is_part`, such
            // as the term of a definition.
            let is_start =
                !own_port.is_empty() && after_part(key.port, finding.texts()[PORT]).is_some();
            let sides = [key.upstream, key.port].into_iter().zip(finding.texts());
            is_start
                || sides.into_iter().any(|(whole, part)| is_item_of_comment(part, whole))
                || is_part(&own_upstream, upstream)
                || is_part(side, port)
                || is_part(&last, upstream)
        });
        binding.bound_rows[nth].rows.extend(row.map(|(row, ..)| *row));
    }
}

/// Whether `part` is a list item that is commented out, and `whole` has that item among other text.
fn is_item_of_comment(part: &str, whole: &str) -> bool {
    let item = part.strip_prefix("<!-- ").and_then(|it| it.strip_suffix("-->"));
    item.is_some_and(|it| after_marker(it).is_some() && whole.contains(it))
}

/// Whether `a` and `b` are equal, or the longer contains the shorter. A very short part does not count, since it may
/// match by chance.
fn is_part(a: &str, b: &str) -> bool {
    const SHORTEST_PART: usize = 16;
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    !short.is_empty() && (short == long || short.len() >= SHORTEST_PART && long.contains(short))
}

/// Matches a finding about a move or a heading to the row of a nearby sentence, since editing that sentence may have
/// caused the finding. The sentence must be in the same section, or between the moved text's old and new positions.
fn by_surroundings(binding: &mut FileBinding<'_>, rows: &[(usize, Key<'_>)]) -> Result<()> {
    let open = binding
        .unbound_findings()
        .filter(|(_, it)| it.kind == Kind::Moved || it.kind.has_place() && is_heading(it));
    let open = Vec::from_iter(open.take(MOST_COMPARED));
    if open.is_empty() {
        return Ok(());
    }
    let rows = rows.iter().rev().filter(|(_, key)| key.kind.has_place());
    let texts = rows.flat_map(|(row, key)| [key.upstream, key.port].map(|it| (letters(it), *row)));
    let by_text: HashMap<_, _> = texts.filter(|(text, _)| !text.is_empty()).collect();
    let files = binding.context.load(&binding.findings[0].file)?;
    for (nth, finding) in open {
        let sides = [&finding.upstream, &finding.port].into_iter().flatten();
        let mut sentences = sides.flat_map(|side| {
            let file = files.iter().flatten().flatten().find(|file| file.path == side.path);
            file.into_iter().flat_map(|it| surroundings(finding, side, it.document()))
        });
        let row = sentences.find_map(|sentence| by_text.get(&letters(sentence.text())));
        binding.bound_rows[nth].rows.extend(row);
    }
    Ok(())
}

/// Returns the sentences of `document` that are near `finding`. `side` is the finding's location in that document.
///
/// For a move, the sentences between the old and the new position come first. The sentences of the finding's section
/// follow. For a moved heading, that means the enclosing section, not the section that the heading starts.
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

/// A code block's language label, such as `sh`, is too short to match by its text. So a finding about a label gets the
/// row of any other finding about code in the same section.
fn by_other_code(binding: &mut FileBinding<'_>) {
    let code = binding
        .findings
        .iter()
        .zip(&binding.bound_rows)
        .filter(|(it, _)| it.flags.contains(&Flag::Code));
    let rows =
        code.rev().filter_map(|(it, bound)| Some((it.position.section, *bound.rows.first()?)));
    let rows = HashMap::from_iter(rows);
    for (nth, label) in Vec::from_iter(binding.unbound_findings().filter(|(_, it)| it.is_label())) {
        binding.bound_rows[nth].rows.extend(rows.get(&label.position.section));
    }
}

fn is_heading(finding: &Finding) -> bool {
    let mut sides = finding.upstream.iter().chain(&finding.port);
    sides.all(|side| matches!(side.line_start, LineStart::Heading(_)))
}

fn likeness(a: [&str; 2], b: [&str; 2]) -> f64 {
    /// Only the start of each text is compared, which bounds the cost of a very long sentence.
    const COMPARED_BYTES: usize = 200;
    let start = |text: &'_ str| text[..text.floor_char_boundary(COMPARED_BYTES)].to_owned();
    let side = |side: usize| match (a[side], b[side]) {
        ("", _) | (_, "") => 0.0,
        // Appending words to a short sentence would score low, though it is plainly an edit of that sentence.
        (a, b) if b.starts_with(a.trim_end_matches(['.', '!', '?'])) => 1.0,
        (a, b) => strsim::sorensen_dice(&start(a), &start(b)),
    };
    side(UPSTREAM).max(side(PORT))
}
