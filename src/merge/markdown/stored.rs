//! What is stored of a conflict: its three texts as typed, and upstream's side ready to be put in.

use std::ops::Range;

use super::draft::{Draft, Part};
use super::extent::Extent;
use super::gaps;
use super::merge::{Merge, Merged};
use super::pieces::Pieces;
use super::versions::Versions;
use crate::formats::conflicts::Conflict;
use crate::merge::conflicts::splice::Noter;

/// Upstream's side of a conflict is set among this many parts on each side.
const NEIGHBOURS: usize = 32;

pub fn conflict(
    extent: &Extent,
    (merge, merged): (&Merge<'_>, &Merged),
    draft: &Draft<'_>,
    noter: &Noter<'_>,
) -> Conflict {
    let (Versions { old, new, .. }, regions) = (merge.versions, &merge.regions);
    let own = Cut::of(&merged.text, &merged.spans, extent.parts.clone());
    let (text, spans, taken) = with_upstreams_side(extent, merge, draft);
    let taken = Cut::of(&text, &spans, taken);
    let sides =
        [(old, extent.hull(regions, |it| &it.old)), (new, extent.hull(regions, |it| &it.new))];
    let is_in_a_block = |(all, run): &(&Pieces<'_>, Range<usize>)| {
        !run.is_empty() && run.end <= all.block(run.start).end && all.code(run.start).is_none()
    };
    let is_inline = sides.iter().all(is_in_a_block)
        && (own.lead, own.trail) == (taken.lead, taken.trail)
        && !extent.parts.is_empty();
    let (start, end) =
        if is_inline { (own.lead.len(), own.trail.len()) } else { own.shared_lines(&taken) };
    let typed = sides.map(|(all, run)| if is_inline { all.typed(run) } else { all.lines(run) });
    let bytes = own.bytes.start + start..own.bytes.end - end;
    noter.conflict(bytes, typed, &text[taken.bytes.start + start..taken.bytes.end - end])
}

/// A text like the merged one around `extent`, with upstream's side in its place; the spans of its
/// parts; and which of those are upstream's.
fn with_upstreams_side(
    extent: &Extent,
    merge: &Merge<'_>,
    draft: &Draft<'_>,
) -> (String, Vec<Range<usize>>, Range<usize>) {
    let all = &draft.parts;
    let regions = || extent.regions.iter().map(|&nth| (&merge.regions[nth], &draft.places[nth]));
    let texts = Vec::from_iter(regions().map(|(region, _)| region.upstreams_text(merge.versions)));
    let mut parts = all[extent.parts.start.saturating_sub(NEIGHBOURS)..extent.parts.start].to_vec();
    let (first, mut kept_until) = (parts.len(), None);
    for ((region, place), text) in regions().zip(&texts) {
        // What the port did where upstream did nothing is not in question.
        if !region.is_in_question(merge.versions) {
            let own = kept_until.and_then(|end| all.get(end..place.start)).unwrap_or_default();
            parts.extend(
                own.iter().filter(|it| it.region.is_none()).chain(&all[place.clone()]).cloned(),
            );
            kept_until = Some(place.end);
            continue;
        }
        kept_until = None;
        let is_changed = !region.old.is_empty() && !region.port.is_empty();
        let [old, port] =
            [&region.old, &region.port].map(|run| if is_changed { run.clone() } else { 0..0 });
        parts.extend((!region.new.is_empty()).then(|| Part {
            text,
            old,
            new: region.new.clone(),
            port,
            region: None,
        }));
    }
    let taken = first..parts.len();
    parts.extend(all[extent.parts.end..].iter().take(NEIGHBOURS).cloned());
    // What was held back only for the conflict's sake gets upstream's gaps with it.
    for part in &mut parts {
        if let Some(region) = part.region.map(|nth| &merge.regions[nth]).filter(|it| it.is_idle()) {
            (part.old, part.new) = (region.old.clone(), region.new.clone());
        }
    }
    let (text, spans) =
        gaps::typed(&parts, [&merge.versions.old, &merge.versions.new, &merge.versions.port]);
    (text, spans, taken)
}

/// Some parts of a text, with the gaps before and after them. With no part, those are one gap.
struct Cut<'a> {
    bytes: Range<usize>,
    lead: &'a str,
    trail: &'a str,
}

impl<'a> Cut<'a> {
    fn of(text: &'a str, spans: &[Range<usize>], parts: Range<usize>) -> Self {
        let start = parts.start.checked_sub(1).map_or(0, |before| spans[before].end);
        let end = spans.get(parts.end).map_or(text.len(), |after| after.start);
        let inside = &spans[parts];
        let lead = &text[start..inside.first().map_or(end, |first| first.start)];
        Self {
            bytes: start..end,
            lead,
            trail: &text[inside.last().map_or(start, |last| last.end)..end],
        }
    }

    /// How many bytes both start and end with, in whole lines where they have any.
    fn shared_lines(&self, other: &Cut<'_>) -> (usize, usize) {
        let same = self.lead.chars().zip(other.lead.chars()).take_while(|(a, b)| a == b);
        let lead = &self.lead[..same.map(|(c, _)| c.len_utf8()).sum()];
        let start = match lead.rfind('\n') {
            Some(newline) => newline + 1,
            None if self.bytes.start == 0 => 0,
            None => lead.len(),
        };
        let same =
            self.trail.chars().rev().zip(other.trail.chars().rev()).take_while(|(a, b)| a == b);
        let room = self.bytes.len().min(other.bytes.len()) - start;
        let length: usize = same.map(|(c, _)| c.len_utf8()).sum();
        let trail =
            &self.trail[self.trail.ceil_char_boundary(self.trail.len() - length.min(room))..];
        (start, trail.find('\n').map_or(trail.len(), |newline| trail.len() - newline - 1))
    }
}
