//! The ways in which a hunk could be cut from the new source and put into the port's.

use std::ops::Range;

use super::hunk::{Hunk, Splice};
use super::layout::{Layout, Layouts};
use super::renames::in_source;
use super::words;
use crate::merge::versions::Merge;
use crate::model::with_line_ends_of;
use crate::text::Role;

/// Where the glue between two sentences can be cut.
#[derive(Clone, Copy, PartialEq)]
enum Cut {
    Start,
    EndOfLine,
    BlankLine,
    StartOfLine,
    End,
}

const CUTS: [Cut; 5] = [Cut::StartOfLine, Cut::EndOfLine, Cut::BlankLine, Cut::Start, Cut::End];

impl Cut {
    fn at(self, layout: &Layout<'_>, position: usize) -> Option<usize> {
        let range = layout.glue(position);
        let glue = &layout.source[range.clone()];
        let at_top = (range.start == 0).then_some(0);
        let offset = match self {
            Self::Start => Some(0),
            Self::EndOfLine => glue.find('\n'),
            Self::BlankLine => glue.find("\n\n"),
            Self::StartOfLine => glue.rfind('\n').map(|newline| newline + 1).or(at_top),
            Self::End => Some(glue.len()),
        };
        offset.map(|offset| range.start + offset)
    }
}

/// Least intrusive first: changed words alone; then whole sentences; then with more and more glue.
pub fn candidates<'a>(
    hunk: &'a Hunk,
    merge: &'a Merge<'a>,
    layouts: &'a Layouts<'a>,
) -> impl Iterator<Item = Vec<Splice>> {
    let Layouts { new, port, .. } = layouts;
    let is_replacement = !hunk.port.is_empty() && !hunk.new.is_empty();
    let mut cuts: Vec<_> = CUTS.iter().flat_map(|&left| CUTS.map(|right| (left, right))).collect();
    // A new block goes with the break before it, and a new line needs no more than its own end.
    let (layout, run) = if hunk.new.is_empty() { (port, &hunk.port) } else { (new, &hunk.new) };
    let is_break = |position| layout.source[layout.glue(position)].contains("\n\n");
    let starts_block = is_break(run.start);
    let ends_block = is_break(run.end) || hunk.port.end == port.sentences.len();
    let likeliest = match (is_replacement, starts_block && !ends_block) {
        (true, _) => (Cut::End, Cut::Start),
        (false, true) => (Cut::StartOfLine, Cut::StartOfLine),
        (false, false) => (Cut::EndOfLine, Cut::EndOfLine),
    };
    cuts.sort_by_key(|&(left, right)| ((left, right) != likeliest, left != right));

    let whole = cuts.into_iter().filter_map(move |(left, right)| {
        let range = left.at(port, hunk.port.start)?..right.at(port, hunk.port.end)?;
        // A removal that cuts alike on both sides needs nothing of the new text.
        let from = if hunk.new.is_empty() && left == right {
            0..0
        } else {
            left.at(new, hunk.new.start)?..right.at(new, hunk.new.end)?
        };
        (range.start <= range.end && from.start <= from.end)
            .then(|| vec![Splice { range, text: restyled(from, hunk, merge, layouts) }])
    });
    let by_word = hunk.old.as_ref().and_then(|old| words::merged(old, hunk, merge, layouts));
    by_word
        .into_iter()
        .chain(whole)
        .map(|splices| [splices, definitions(hunk, merge, layouts)].concat())
}

/// New source in the port's manner: with its renames, its bullets and its heading levels.
fn restyled(from: Range<usize>, hunk: &Hunk, merge: &Merge<'_>, layouts: &Layouts<'_>) -> String {
    let new = &layouts.new;
    let mut text = new.source[from.clone()].to_owned();
    let last = new.sentences.len().min(hunk.new.end + 1);
    for &sentence in new.sentences[hunk.new.start.min(last)..last].iter().rev() {
        let Some(marker) = new
            .marker(sentence)
            .filter(|marker| from.start <= marker.start && marker.end <= from.end)
        else {
            continue;
        };
        let own = match (&new.source[marker.clone()], sentence.role()) {
            (hashes, Role::Heading) if hashes.starts_with('#') => Some(
                "#".repeat(
                    sentence
                        .level()
                        .saturating_add_signed(layouts.heading_shift(hunk.port.start, merge))
                        .into(),
                ),
            ),
            (upstream, _) => layouts.item_marker(upstream, hunk.port.start, merge),
        };
        if let Some(own) = own {
            text.replace_range(marker.start - from.start..marker.end - from.start, &own);
        }
    }
    in_source(&merge.renames, &text).into_owned()
}

impl Layouts<'_> {
    /// What the port has near `position` where upstream has a marker like `upstream`.
    fn item_marker(&self, upstream: &str, position: usize, merge: &Merge<'_>) -> Option<String> {
        const REACH: usize = 20;
        const NUMBERED: [char; 2] = ['.', ')'];
        let (before, after) = self.port.sentences.split_at(position);
        let mut near = before.iter().rev().take(REACH).chain(after.iter().take(REACH));
        let own = near.find_map(|&own| {
            let was = merge.old.document().sentence(merge.origins[own.index()]?.0);
            let (was, own) = (self.old.marker(was)?, self.port.marker(own)?);
            let own = Some(&self.port.source[own]).filter(|own| !own.starts_with('#'));
            own.filter(|_| self.old.source[was].chars().last() == upstream.chars().last())
        })?;
        let number = upstream.strip_suffix(NUMBERED).filter(|_| own.ends_with(NUMBERED));
        Some(number.map_or(own.to_owned(), |number| format!("{number}{}", &own[own.len() - 1..])))
    }

    /// How many levels lower than upstream the port has the heading above `position`.
    pub(super) fn heading_shift(&self, position: usize, merge: &Merge<'_>) -> i8 {
        let before = position.checked_sub(1).map(|before| self.port.sentences[before]);
        let shift = std::iter::successors(before, |sentence| sentence.parent()).find_map(|own| {
            let upstream = merge.old.document().sentence(merge.origins[own.index()]?.0);
            (own.level() > 0 && upstream.level() > 0)
                .then(|| own.level() as i8 - upstream.level() as i8)
        });
        shift.unwrap_or(0)
    }
}

/// The link definitions that the new sentences need, where the port lacks them or has the old ones.
fn definitions(hunk: &Hunk, merge: &Merge<'_>, layouts: &Layouts<'_>) -> Vec<Splice> {
    let Layouts { old, new, port } = layouts;
    let used = &new.source[new.span(&hunk.new)];
    let labels = used.split('[').skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
    let splice = |label: &str| {
        let text = &new.source[new.definition(label)?];
        let renamed = in_source(&merge.renames, text);
        let Some(range) = port.definition(label) else {
            return Some(appended(port.source, &renamed));
        };
        let has_changed = old.definition(label).is_none_or(|was| old.source[was] != *text);
        has_changed.then(|| Splice { range, text: renamed.into_owned() })
    };
    labels.filter_map(splice).collect()
}

/// `line` as a block of its own at the end of `source`.
pub fn appended(source: &str, line: &str) -> Splice {
    let margin = if source.ends_with('\n') { "\n" } else { "\n\n" };
    Splice { range: source.len()..source.len(), text: format!("{margin}{line}\n") }
}

/// `own` with the splices made and every other byte as it was, unless they overlap.
pub fn apply(own: &str, mut splices: Vec<&Splice>) -> Option<String> {
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    // Several hunks may ask for one definition.
    let mut seen = foldhash::HashSet::default();
    splices.retain(|splice| seen.insert((&splice.range, &splice.text)));
    let returns: Vec<_> =
        own.match_indices("\r\n").zip(0..).map(|((at, _), earlier)| at - earlier).collect();
    let line_end = own.find(['\r', '\n']).map_or("", |at| &own[at..]);
    let raw = |offset: usize| offset + returns.partition_point(|&at| at < offset);
    let (mut text, mut done) = (String::with_capacity(own.len()), 0);
    for splice in splices {
        text.extend([
            own.get(done..raw(splice.range.start))?,
            &with_line_ends_of(line_end, &splice.text),
        ]);
        done = raw(splice.range.end);
    }
    Some(text + own.get(done..)?)
}
