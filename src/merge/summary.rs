//! The regions of a merged file, as the changes that a person reads: one for each sentence that
//! upstream touched, and one for each conflict.

use std::ops::Range;
use std::sync::Arc;

use super::change::{Change, ChangeKind, Standing};
use super::draft::{Draft, Part};
use super::markdown::{Merge, Merged};
use super::pieces::Pieces;
use super::region::Region;
use super::splice::Noter;
use super::versions::Versions;
use super::{gaps, growth};
use crate::audit::Location;
use crate::formats::conflicts::Conflict;

/// Upstream's side of a conflict is set among this many parts on each side.
const NEIGHBOURS: usize = 32;

struct Summary<'a> {
    versions: &'a Versions<'a>,
    regions: &'a [Region],
    draft: Draft<'a>,
    merged: &'a Merged,
    paths: [&'a Arc<str>; 3],
}

/// `paths` are those of the old, the new and the port's file.
pub fn changes(merge: &Merge<'_>, merged: &Merged, paths: [&Arc<str>; 3]) -> Vec<Change> {
    let (versions, regions) = (merge.versions, &merge.regions[..]);
    let summary =
        Summary { versions, regions, draft: Draft::new(regions, versions), merged, paths };
    let (mut changes, noter) = (Vec::new(), Noter::new(&merged.text));
    // Where the last conflict ends, and where the last other change does.
    let (mut held, mut told) = (0, 0);
    for (nth, region) in regions.iter().enumerate() {
        let is_arrival = region.twin.is_some() && region.old.is_empty();
        if region.standing.is_conflict() {
            if nth >= held {
                let (run, parts) = summary.extent(nth);
                held = run.end;
                changes.extend(summary.conflict(run, parts, &noter));
            }
        } else if nth >= told && region.kind.is_some() && !is_arrival {
            told = nth
                + 1
                + regions[nth..].windows(2).take_while(|it| move_together(&it[0], &it[1])).count();
            let places = &summary.draft.places;
            changes.push(summary.change(nth..told, places[nth].start..places[told - 1].end));
        }
    }
    with_moves_whole(changes, regions)
}

/// A conflict that is only the place where moved text would arrive joins the one that it leaves.
fn with_moves_whole(mut changes: Vec<Change>, regions: &[Region]) -> Vec<Change> {
    let is_arrival = |it: &Change| it.conflict.is_some() && it.old.is_none() && it.port.is_none();
    let mut sources = vec![None; regions.len()];
    for (nth, change) in
        changes.iter().enumerate().filter(|(_, it)| it.conflict.is_some() && !is_arrival(it))
    {
        sources[change.regions.clone()].fill(Some(nth));
    }
    let mut has_joined = vec![false; changes.len()];
    for nth in 0..changes.len() {
        let source = regions[changes[nth].regions.clone()].iter().find_map(|it| sources[it.twin?]);
        if let Some(Ok([source, arrival])) =
            source.map(|source| changes.get_disjoint_mut([source, nth]))
            && is_arrival(arrival)
            && let Some((conflict, place)) = source.conflict.as_mut().zip(arrival.conflict.take())
        {
            source.new = source.new.take().or(arrival.new.take());
            source.sentences[0].append(&mut arrival.sentences[0]);
            conflict.arrivals.push(place);
            has_joined[nth] = true;
        }
    }
    changes.into_iter().zip(has_joined).filter(|it| !it.1).map(|it| it.0).collect()
}

fn move_together(a: &Region, b: &Region) -> bool {
    [a.kind, b.kind] == [Some(ChangeKind::Moved); 2]
        && a.twin.map(|twin| twin + 1) == b.twin
        && a.standing.state() == b.standing.state()
}

/// From the start of the first run that is not empty to the end of the last.
fn hull<'a>(runs: impl Iterator<Item = &'a Range<usize>>) -> Range<usize> {
    let runs = runs.filter(|run| !run.is_empty()).cloned();
    runs.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
}

impl Summary<'_> {
    /// The regions and the parts of the conflict that starts with the `first` region.
    fn extent(&self, first: usize) -> (Range<usize>, Range<usize>) {
        let (port, Draft { parts: all, places }) = (&self.versions.port, &self.draft);
        let (mut run, mut parts) = (first..first + 1, places[first].clone());
        // The pieces of the port whose fate hangs on the conflict.
        let mut reach = 0;
        loop {
            let last = &self.regions[run.end - 1];
            if !last.port.is_empty()
                && (last.new.is_empty() || growth::is_turned(last, self.versions))
            {
                reach = reach
                    .max(port.family(last.port.start).end.max(port.block(last.port.end - 1).end));
            }
            let hangs_on = |part: &&Part<'_>| part.region.is_none() && part.port.start < reach;
            parts.end += all[parts.end..].iter().take_while(hangs_on).count();
            let is_quiet =
                |nth: &usize| self.regions[*nth].kind.is_none() || !self.regions[*nth].is_ready();
            let mut rest = (run.end..self.regions.len()).take(NEIGHBOURS).take_while(is_quiet);
            let Some(next) = rest.find(|&nth| self.regions[nth].standing.is_conflict()) else {
                break;
            };
            let last = all[..parts.end].last().filter(|part| !part.port.is_empty());
            let block = last.map(|part| port.block(part.port.end - 1));
            let code = block.as_ref().and_then(|block| port.code(block.start));
            let is_bridge = |part: &Part<'_>| {
                let is_plain = part.region.is_some_and(|nth| self.regions[nth].is_plain);
                is_plain
                    && block.as_ref().is_some_and(|block| {
                        block.contains(&part.port.start) && part.port.end < block.end
                    })
                    || part.port.start < reach
                    || code.as_ref().is_some_and(|code| code.contains(&part.port.start))
            };
            let between = all.get(parts.end..places[next].start).unwrap_or_default();
            if places[next].start < parts.start || !between.iter().all(is_bridge) {
                break;
            }
            (run.end, parts.end) = (next + 1, parts.end.max(places[next].end));
        }
        (run, parts)
    }

    fn change(&self, run: Range<usize>, parts: Range<usize>) -> Change {
        let (Versions { old, new, port, .. }, regions) =
            (self.versions, &self.regions[run.clone()]);
        let told = regions
            .iter()
            .find(|it| it.kind.is_some() && it.standing.state() == regions[0].standing.state())
            .unwrap_or(&regions[0]);
        let twins =
            || regions.iter().filter_map(|it| it.twin).filter(|_| !told.standing.is_conflict());
        let news = regions.iter().chain(twins().map(|twin| &self.regions[twin])).map(|it| &it.new);
        let runs = [hull(regions.iter().map(|it| &it.old)), hull(news), {
            let held =
                self.draft.parts.get(parts.clone()).unwrap_or_default().iter().map(|it| &it.port);
            hull(regions.iter().map(|it| &it.port).chain(held))
        }];
        let places = [0, 1, 2]
            .map(|side| location([old, new, port][side], runs[side].clone(), self.paths[side]));
        let kind = match (told.kind, &places) {
            (Some(ChangeKind::Added | ChangeKind::Removed) | None, [Some(_), Some(_), _]) => {
                ChangeKind::Changed
            }
            (kind, _) => kind.unwrap_or(ChangeKind::Changed),
        };
        let parts = parts.chain(twins().flat_map(|twin| self.draft.places[twin].clone()));
        let mut change = Change::new(kind, self.paths[2], places, told.standing.clone());
        change.regions = run;
        change.is_blended = regions.iter().any(|it| it.is_blended && it.is_ready());
        change.sentences = [
            new.sentences(runs[1].clone()).map(|it| it.index()).collect(),
            parts.flat_map(|part| self.merged.sentences[part].iter().copied()).collect(),
        ];
        let told_new = told.twin.map_or(told, |twin| &self.regions[twin]);
        change.typed =
            [old.typed(told.old.clone()), new.typed(hull([&told.new, &told_new.new].into_iter()))]
                .map(str::to_owned);
        change
    }

    /// Nothing, if upstream changed no more than formatting here.
    fn conflict(
        &self,
        mut run: Range<usize>,
        mut parts: Range<usize>,
        noter: &Noter<'_>,
    ) -> Option<Change> {
        let places = &self.draft.places;
        self.regions[run.clone()].iter().find(|it| it.kind.is_some())?;
        let is_idle = |nth: usize| self.regions[nth].is_idle();
        while is_idle(run.start) {
            run.start += 1;
            parts.start = places[run.start].start;
        }
        while is_idle(run.end - 1) && places[run.end - 1].end == parts.end {
            run.end -= 1;
            parts.end = places[run.end - 1].end;
        }
        let mut change = self.change(run.clone(), parts.clone());
        change.conflict = Some(self.stored(run, parts, noter));
        Some(change)
    }

    fn stored(&self, run: Range<usize>, parts: Range<usize>, noter: &Noter<'_>) -> Conflict {
        let (Versions { old, new, .. }, regions) = (self.versions, &self.regions[run.clone()]);
        let own = Stretch::of(&self.merged.text, &self.merged.spans, parts.clone());
        let (text, spans, taken) = self.with_upstreams_side(run, parts.clone());
        let taken = Stretch::of(&text, &spans, taken);
        let sides = [
            (old, hull(regions.iter().map(|it| &it.old))),
            (new, hull(regions.iter().map(|it| &it.new))),
        ];
        let is_in_a_block = |(all, run): &(&Pieces<'_>, Range<usize>)| {
            !run.is_empty() && run.end <= all.block(run.start).end && all.code(run.start).is_none()
        };
        let is_inline = sides.iter().all(is_in_a_block)
            && (own.lead, own.trail) == (taken.lead, taken.trail)
            && !parts.is_empty();
        let (start, end) =
            if is_inline { (own.lead.len(), own.trail.len()) } else { own.shared_lines(&taken) };
        let typed = sides.map(|(all, run)| if is_inline { all.typed(run) } else { all.lines(run) });
        let bytes = own.bytes.start + start..own.bytes.end - end;
        noter.conflict(bytes, typed, &text[taken.bytes.start + start..taken.bytes.end - end])
    }

    /// A text like the merged one around `parts`, with upstream's side in their place; the spans of
    /// its parts; and which of those are upstream's.
    fn with_upstreams_side(
        &self,
        run: Range<usize>,
        parts: Range<usize>,
    ) -> (String, Vec<Range<usize>>, Range<usize>) {
        let (Versions { old, new, port, renamer, .. }, all) = (self.versions, &self.draft.parts);
        let (regions, places) = (&self.regions[run.clone()], &self.draft.places[run]);
        let texts = Vec::from_iter(regions.iter().map(|it| {
            let precedent = renamer.precedent(old, it.old.clone(), &port.text(it.port.clone()));
            renamer.typed(new, it.new.clone(), &precedent)
        }));
        let (mut taken, mut done) = (Vec::new(), None);
        for ((region, place), text) in regions.iter().zip(places).zip(&texts) {
            // What the port did where upstream did nothing is not in question.
            if region.is_idle() || matches!(region.standing, Standing::Skipped(_)) {
                taken.extend_from_slice(
                    all.get(done.unwrap_or(place.start)..place.end).unwrap_or_default(),
                );
                done = Some(place.end);
                continue;
            }
            done = None;
            let is_changed = !region.old.is_empty() && !region.port.is_empty();
            let [old, port] =
                [&region.old, &region.port].map(|run| if is_changed { run.clone() } else { 0..0 });
            taken.extend((!region.new.is_empty()).then(|| Part {
                text,
                old,
                new: region.new.clone(),
                port,
                region: None,
            }));
        }
        let count = taken.len();
        let before = &all[parts.start.saturating_sub(NEIGHBOURS)..parts.start];
        let after = all[parts.end..].iter().take(NEIGHBOURS).cloned();
        let (text, spans) = gaps::typed(
            &Vec::from_iter(before.iter().cloned().chain(taken).chain(after)),
            self.versions,
        );
        (text, spans, before.len()..before.len() + count)
    }
}

fn location(pieces: &Pieces<'_>, run: Range<usize>, path: &Arc<str>) -> Option<Location> {
    let first = pieces.sentences(run.clone()).next()?;
    Some(Location::new(path, first.line(), first.container().show(pieces.text(run).into())))
}

/// Some parts of a text, with the gaps before and after them. With no part, those are one gap.
struct Stretch<'a> {
    bytes: Range<usize>,
    lead: &'a str,
    trail: &'a str,
}

impl<'a> Stretch<'a> {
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
    fn shared_lines(&self, other: &Stretch<'_>) -> (usize, usize) {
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
