//! Finds the rows that still apply: those that have the texts of a finding, and whose place is still true.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::file_binding::{BindContext, BoundRows, FileBinding};
use crate::audit::compare::{Placer, UnrecordedEdits, brief, row_digest};
use crate::audit::findings::finding::{Finding, Fit};
use crate::formats::decisions::{Clause, Key, Place, format1, is_backlog, is_placeholder};
use crate::model::side::{PORT, UPSTREAM};
use crate::model::{Kind, Result};
use crate::text::{canonical, canonical_destination};

/// If a sentence is repeated, a row's place is checked against at most this many of the copies.
const MOST_COPIES: usize = 64;

/// The place of a line of code records the blank lines around it, which a nearby edit can change. If a new finding is
/// at most this many lines away, it is taken to be that edit, and the code's row stays valid.
const NEAR_LINES: usize = 3;

/// Returns the kind and the texts of `key`, without its place and digests. These identify what a row is about, even if
/// the sentence has moved or the file has changed.
pub fn subject<'a>(key: &Key<'a>) -> (Kind, [&'a str; 2]) {
    let texts = match key.kind {
        Kind::Added => ["", key.port],
        Kind::Moved | Kind::Dropped => [key.upstream, ""],
        kind if kind.is_about_file() => ["", ""],
        _ => [key.upstream, key.port],
    };
    (key.kind, texts)
}

/// Matches each row to a finding with exactly the same file, kind, texts and place. If a sentence is repeated, each
/// copy needs its own row.
pub fn by_key(binding: &mut FileBinding<'_>) {
    // Findings with the same key form a linked list through `next`, which saves a `Vec` for each key.
    let mut first = HashMap::with_capacity_and_hasher(binding.findings.len(), Default::default());
    let mut next = vec![None; binding.findings.len()];
    binding
        .unbound_findings()
        .rev()
        .for_each(|(nth, it)| next[nth] = first.insert(it.key(), Some(nth)).flatten());
    binding.unbound_rows.retain(|(row, key)| {
        let Some(first) = first.get_mut(key) else { return true };
        let Some(nth) = *first else { return true };
        (*first, binding.bound_rows[nth]) =
            (next[nth], BoundRows { rows: vec![*row], fit: Some(Fit::Exact) });
        false
    });
    prefer_reviewed(binding);
}

/// A git merge can leave two rows for the same finding. If one says `backlog` and the other has a real reason, gives
/// the finding the real reason.
fn prefer_reviewed(
    FileBinding { context, findings, bound_rows, unbound_rows }: &mut FileBinding<'_>,
) {
    let is_in_backlog = |row: usize| is_backlog(&context.rows()[row].reason.text);
    let is_reviewed =
        |row: usize| !is_in_backlog(row) && !is_placeholder(&context.rows()[row].reason.text);
    let duplicates = unbound_rows.iter_mut().filter(|(row, _)| is_reviewed(*row));
    let mut duplicates: HashMap<_, _> = duplicates.map(|(row, key)| (*key, row)).collect();
    for (finding, bound) in findings.iter().zip(bound_rows) {
        if !duplicates.is_empty()
            && let Some(own) = bound.rows.first_mut().filter(|own| is_in_backlog(**own))
            && let Some(duplicate) = duplicates.remove(&finding.key())
        {
            std::mem::swap(own, duplicate);
        }
    }
}

/// Matches each remaining row to a finding with the same kind and texts. The row's place and digests must still be
/// true, or be left out.
pub fn by_subject(binding: &mut FileBinding<'_>) -> Result<()> {
    let mut open = HashMap::<_, VecDeque<usize>>::default();
    for (nth, finding) in binding.unbound_findings() {
        let (kind, texts) = subject(&finding.key());
        open.entry((kind, texts.map(str::to_owned))).or_default().push_back(nth);
    }
    let mut claims = Vec::new();
    let mut unclaimed = Vec::new();
    for &(row, key) in &binding.unbound_rows {
        let (kind, texts) = subject(&key);
        // A row with no place was typed by hand, so also try its text with quotes and spaces normalised. Never do that
        // for code, where every space counts.
        let may_respell = |nth: &usize| {
            let place = binding.findings[*nth].place.as_ref();
            key.place.is_none() && place.is_none_or(|place| place.get(Clause::As) != Some("code"))
        };
        let is_open = |it @ (_, spelling): &(Kind, [String; 2])| {
            open.get(it)
                .is_some_and(|all| *spelling == texts || all.front().is_some_and(may_respell))
        };
        match spellings(texts).map(|texts| (kind, texts)).find(is_open) {
            Some(subject) => claims.push((row, key, subject)),
            None => unclaimed.push(key),
        }
    }
    let claimed: HashSet<_> = claims.iter().map(|(_, _, subject)| subject).collect();
    let new_findings =
        open.iter().filter(|(subject, _)| !claimed.contains(subject)).flat_map(|(_, all)| all);
    let new_findings: Vec<_> = new_findings.map(|&nth| &binding.findings[nth]).collect();
    let changes = Changes::new(&new_findings, &unclaimed);

    // If a sentence is repeated, the rows that have a place are matched first. A row with no place then gets one of the
    // remaining copies.
    claims.sort_by_key(|(_, key, _)| key.is_incomplete());
    let path = &*binding.findings[0].file;
    let pair = binding.context.pairs_at(path).iter().find(|pair| pair.port.is_some());
    let alignment = match pair {
        Some(pair) if claims.iter().any(|(_, key, _)| key.place.is_some()) => {
            Some(binding.context.snapshot.aligner().align(pair, binding.context.pairs)?)
        }
        _ => None,
    };
    let placer = alignment.as_ref().map(Placer::new);
    for (row, key, subject) in claims {
        let copies = open.entry(subject).or_default();
        for (at, &nth) in copies.iter().enumerate().take(MOST_COPIES) {
            let finding = &binding.findings[nth];
            let fit = match (finding.kind, key.place) {
                (Kind::FileAdded | Kind::FileChanged, _) => {
                    digests_fit([key.upstream, key.port], binding.context, path)?
                }
                (Kind::FileMoved, _) => {
                    ["", finding.cells()[UPSTREAM]].contains(&key.upstream).then_some(Fit::Exact)
                }
                (kind, None) => Some(if kind.has_place() { Fit::Incomplete } else { Fit::Exact }),
                (_, Some(recorded)) => {
                    changes.place_still_holds(key, finding, placer.as_ref()).then(|| {
                        if changes.lacks_order(recorded, finding, placer.as_ref()) {
                            Fit::Incomplete
                        } else {
                            Fit::Outdated
                        }
                    })
                }
            };
            if fit.is_some() {
                binding.bound_rows[nth] = BoundRows { rows: vec![row], fit };
                copies.remove(at);
                break;
            }
        }
    }
    binding.forget_bound_rows();
    Ok(())
}

/// Returns the `texts` of a row as they are, then other spellings to try. A row typed by hand may have curly quotes or
/// extra spaces, or may encode a link's destination differently. Its outer quotes may also have been stripped as CSV
/// quoting.
fn spellings(texts: [&str; 2]) -> impl Iterator<Item = [String; 2]> {
    let respelled = std::iter::once_with(move || {
        let [upstream, port] = texts.map(|text| {
            let text = canonical(text);
            let mut parts = text.split("](");
            let first = parts.next().unwrap_or_default().to_owned();
            parts.fold(first, |text, part| {
                let (destination, rest) =
                    part.split_at(part.find([' ', ')']).unwrap_or(part.len()));
                text + "](" + &canonical_destination(destination) + rest
            })
        });
        let [quoted_upstream, quoted_port] = [&upstream, &port].map(|text| format!("\"{text}\""));
        [
            [&upstream, &port],
            [&quoted_upstream, &port],
            [&upstream, &quoted_port],
            [&quoted_upstream, &quoted_port],
        ]
        .map(|texts| texts.map(String::clone))
    });
    std::iter::once(texts.map(str::to_owned)).chain(respelled.flatten())
}

/// Compares a row's upstream and port digests (`cells`) with the files at `path`. Returns `None` if a digest differs.
/// Returns `Incomplete` if a digest is missing, or has the format of version 0.1.0.
pub fn digests_fit(cells: [&str; 2], context: BindContext<'_>, path: &str) -> Result<Option<Fit>> {
    let pairs = context.load(path)?;
    let has_modes =
        pairs.iter().filter_map(|[_, port]| port.as_ref()).any(|it| it.mode().is_some());
    let fit = |side: usize, now: String| {
        let cell = cells[side].trim().to_ascii_lowercase();
        if cell == now || !has_modes && cell.strip_suffix(row_digest::EXECUTABLE) == Some(&now) {
            return Some(Fit::Exact);
        }
        let files = pairs.iter().filter_map(|pair| pair[side].as_ref());
        (cell.is_empty() || format1::is_digest_of(&cell, files)).then_some(Fit::Incomplete)
    };
    let [upstream, port] = row_digest::cells(&pairs);
    Ok(fit(UPSTREAM, upstream).zip(fit(PORT, port)).map(|(upstream, port)| upstream.max(port)))
}

/// What has changed in a file since its rows were written.
struct Changes<'a> {
    edits: UnrecordedEdits<'a>,
    /// The sorted line numbers of the added, dropped, reworded or altered sentences whose text is in no row.
    lines: Vec<usize>,
    /// The parents, such as headings, under which text has changed. If a row's text matches no finding, the `under`
    /// part of its place is added to this set.
    parents: HashSet<Option<&'a str>>,
}

impl<'a> Changes<'a> {
    fn new(new_findings: &[&'a Finding], unclaimed: &[Key<'a>]) -> Self {
        let added = new_findings
            .iter()
            .filter(|it| it.kind == Kind::Added)
            .filter_map(|it| it.port.as_ref());
        let dropped = unclaimed.iter().filter(|key| key.kind == Kind::Dropped);
        let gone = unclaimed.iter().filter(|key| key.kind == Kind::Added).map(|key| {
            (
                brief(key.port.trim_start_matches("> ")),
                key.place.and_then(|it| it.get(Clause::Behind)),
            )
        });
        let mut lines: Vec<_> =
            new_findings.iter().filter(|it| it.kind.is_wording()).map(|it| it.line).collect();
        lines.sort_unstable();
        Self {
            edits: UnrecordedEdits {
                searched: Default::default(),
                new: added.map(|location| location.sentences.start).collect(),
                restored: dropped.map(|key| key.upstream).collect(),
                gone: gone.collect(),
            },
            lines,
            parents: unclaimed
                .iter()
                .filter_map(|key| Some(key.place?.get(Clause::Under)))
                .collect(),
        }
    }

    /// Whether the row's place (`recorded`) lacks a `behind` part that it should have. That part quotes the previous
    /// added sentence, and a row without it counts as incomplete. Returns false if the previous added sentence is new,
    /// since the row could not have quoted it.
    fn lacks_order(
        &self,
        recorded: &Place,
        finding: &Finding,
        placer: Option<&Placer<'_>>,
    ) -> bool {
        let (Some(now), Some(port), Some(placer)) = (&finding.place, &finding.port, placer) else {
            return false;
        };
        recorded.get(Clause::Behind).is_none()
            && now.get(Clause::Behind).is_some()
            && recorded.agrees(now, &[Clause::After])
            && !placer.is_behind_new(port.sentences.start, &self.edits)
    }

    /// Whether a row's place (`key.place`) is still true of `finding`. Ignores differences that the file's other edits
    /// have caused.
    fn place_still_holds(
        &self,
        key: Key<'_>,
        finding: &Finding,
        placer: Option<&Placer<'_>>,
    ) -> bool {
        let Some((recorded, now)) = key.place.zip(finding.place.as_ref()) else { return false };
        let nearest =
            self.lines.get(self.lines.partition_point(|line| line + NEAR_LINES < finding.line));
        let has_edit_beside = nearest.is_some_and(|&line| line <= finding.line + NEAR_LINES)
            || self.parents.contains(&recorded.get(Clause::Under));
        let stands = match (finding.kind, placer.zip(finding.port.as_ref())) {
            (Kind::Moved, _) if key.port != finding.cells()[PORT] => false,
            (Kind::Added | Kind::Moved, Some((placer, port))) => {
                placer.place_still_holds(port.sentences.start, [recorded, now], &self.edits)
            }
            _ => recorded.agrees(now, &[Clause::Under, Clause::At, Clause::Over]),
        };
        stands
            && recorded.agrees(now, &[Clause::As, Clause::With])
            && (has_edit_beside || recorded.agrees(now, &[Clause::Past, Clause::Then]))
    }
}
