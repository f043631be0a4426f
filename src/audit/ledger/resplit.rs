//! Keeps the rows of added or dropped text valid when that text is split into sentences differently.
//!
//! Inserting or removing a paragraph break can cut one sentence in two, or join several. That is only formatting, so
//! the rows still apply.

use std::collections::BTreeMap;

use super::file_binding::{BoundRows, FileBinding};
use crate::audit::compare::{is_name_of, may_continue_text};
use crate::audit::findings::finding::{Finding, Fit};
use crate::formats::decisions::{Clause, Key, Place};
use crate::model::{Flag, Kind};
use crate::text::flow::after_part;

/// One match covers at most this many rows, and at most this many findings.
const MAX_PARTS: usize = 6;

/// A row's text may be only the start of a sentence, so rows are looked up by each prefix of the sentence. This is the
/// length of the longest prefix to try, in bytes.
const LONGEST_PART: usize = 1000;

/// If many rows have the same text, at most this many of them are tried, so that a line repeated many times stays
/// cheap.
const MAX_ROWS_TRIED: usize = 1000;

/// The added or dropped text that a row records, split into its prefix (`> ` for a quote, `<!-- ` for a comment) and
/// its words.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RowText<'a> {
    prefix: &'a str,
    words: &'a str,
}

/// Maps a text to the rows that record it. Each row is given as its index and its place.
type RowsByText<'a> = BTreeMap<RowText<'a>, Vec<(usize, Option<&'a Place>)>>;

fn row_text<'a>(key: &Key<'a>) -> RowText<'a> {
    let text = if key.kind == Kind::Added { key.port } else { key.upstream };
    let words = text.trim_start_matches("> ");
    let inside = words.strip_prefix("<!-- ").and_then(|rest| rest.strip_suffix(" -->"));
    RowText {
        prefix: &text[..text.len() - words.len() + inside.map_or(0, |_| "<!-- ".len())],
        words: inside.unwrap_or(words),
    }
}

/// Matches rows to findings that have the same text, but split into sentences differently. For example, one row can
/// cover two consecutive findings. Looks only at added or dropped text that has no row yet.
pub fn bind_rows(binding: &mut FileBinding<'_>) {
    for kind in [Kind::Added, Kind::Dropped] {
        let mut unbound_rows = RowsByText::new();
        for (row, key) in binding.unbound_rows.iter().filter(|(_, key)| key.kind == kind) {
            unbound_rows.entry(row_text(key)).or_default().push((*row, key.place));
        }
        // Code is left out, since a line break there is more than formatting.
        let open: Vec<_> = binding
            .unbound_findings()
            .filter(|(_, it)| it.kind == kind && !it.flags.contains(&Flag::Code))
            .collect();
        let sentence = |finding: &Finding| {
            finding.port.as_ref().or(finding.upstream.as_ref()).map(|it| it.sentences.start)
        };
        for mut run in
            open.chunk_by(|(_, a), (_, b)| sentence(a).map(|index| index + 1) == sentence(b))
        {
            let mut follows_resplit = false;
            while !run.is_empty() {
                let keys: Vec<_> =
                    run.iter().take(MAX_PARTS).map(|(_, finding)| finding.key()).collect();
                let covered = match_rows(&keys, &unbound_rows);
                let Some((count, parts)) = covered.filter(|(_, parts)| {
                    parts.is_sorted_by(|a, b| b.may_follow(a))
                        && (follows_resplit || parts[0].has_predecessor_of(&keys[0]))
                }) else {
                    follows_resplit = false;
                    run = &run[1..];
                    continue;
                };
                let is_complete = parts.iter().all(|part| part.place.is_some());
                let fit = Some(if is_complete { Fit::Outdated } else { Fit::Incomplete });
                let bound = BoundRows { rows: parts.iter().map(|part| part.row).collect(), fit };
                run[..count].iter().for_each(|&(nth, _)| binding.bound_rows[nth] = bound.clone());
                parts.iter().for_each(|part| {
                    unbound_rows.entry(part.text).or_default().retain(|&(row, _)| row != part.row);
                });
                run = &run[count..];
                follows_resplit = true;
            }
        }
    }
    binding.forget_bound_rows();
}

/// One of the rows whose texts, joined together, make up the text of one or more consecutive findings.
struct Fragment<'a> {
    row: usize,
    text: RowText<'a>,
    place: Option<&'a Place>,
}

impl Fragment<'_> {
    fn behind(&self) -> Option<&str> {
        self.place?.get(Clause::Behind)
    }

    /// Whether this row can come right after `other`. The `behind` part of its place must quote the text of `other`. A
    /// row with no `behind` part can follow any row.
    fn may_follow(&self, other: &Self) -> bool {
        self.behind().is_none_or(|name| is_name_of(name, other.text.words))
    }

    /// Whether this row and `finding` follow the same added sentence, according to the `behind` parts of their places.
    /// True if the row has no `behind` part.
    fn has_predecessor_of(&self, finding: &Key<'_>) -> bool {
        self.behind()
            .is_none_or(|name| finding.place.and_then(|it| it.get(Clause::Behind)) == Some(name))
    }
}

/// Finds rows that together have the same text as the first few findings. `keys` describes consecutive findings.
/// Returns the number of findings covered, and the rows.
fn match_rows<'a>(
    keys: &[Key<'a>],
    unbound_rows: &RowsByText<'a>,
) -> Option<(usize, Vec<Fragment<'a>>)> {
    const MUST_AGREE: [Clause; 3] = [Clause::Under, Clause::As, Clause::After];
    let RowText { prefix, words: mut rest } = row_text(&keys[0]);
    let mut count = 1;
    let mut parts = Vec::<Fragment<'a>>::new();
    while !rest.is_empty() && parts.len() < MAX_PARTS {
        let cuts = (1..=rest.len().min(LONGEST_PART))
            .rev()
            .filter(|&end| rest.is_char_boundary(end) && after_part(rest, &rest[..end]).is_some());
        let shorter = cuts
            .filter_map(|end| unbound_rows.get_key_value(&RowText { prefix, words: &rest[..end] }));
        let longer = unbound_rows.range(RowText { prefix, words: rest }..).take(MAX_PARTS);
        let longer = longer
            .filter(|(text, _)| text.prefix == prefix && after_part(text.words, rest).is_some());
        let here = keys[count - 1].place?;
        let part = shorter.chain(longer).find_map(|(&text, rows)| {
            let fits = |&&(row, place): &&(usize, Option<&Place>)| {
                parts.iter().all(|part| part.row != row)
                    && place.is_none_or(|place| place.agrees(here, &MUST_AGREE))
                    && (parts.is_empty() || place.is_none_or(may_continue_text))
            };
            rows.iter().take(MAX_ROWS_TRIED).find(fits).map(|&(row, place)| Fragment {
                row,
                text,
                place,
            })
        })?;
        // The row's text may be longer than this finding's, and continue in the next findings.
        let mut ahead = part.text.words;
        while let Some(after) = after_part(ahead, rest).filter(|after| !after.is_empty()) {
            let next = keys.get(count).filter(|next| row_text(next).prefix == prefix)?;
            if part
                .place
                .zip(next.place)
                .is_some_and(|(a, b)| !a.agrees(b, &MUST_AGREE) || !may_continue_text(b))
            {
                return None;
            }
            ahead = after;
            rest = row_text(next).words;
            count += 1;
        }
        rest = after_part(rest, ahead)?;
        parts.push(part);
    }
    let ends_alike = parts
        .last()?
        .place
        .zip(keys[count - 1].place)
        .is_none_or(|(a, b)| a.agrees(b, &[Clause::Over]));
    (rest.is_empty() && count + parts.len() > 2 && ends_alike).then_some((count, parts))
}
