//! Where a conflict is in a file: noted by the sync, and found again after any number of edits.

use std::cell::Cell;
use std::cmp::Reverse;
use std::ops::Range;

use memchr::memmem;

use crate::formats::conflicts::{Conflict, Take};
use crate::merge::markdown::pieces::Pieces;
use crate::merge::markdown::steps;
use crate::model::spliced;
use crate::text::Document;

/// This many bytes on each side tell a conflict from the same words elsewhere in its file.
const CONTEXT: usize = 80;

/// Past this much searching in one file, a conflict is later found by its context alone.
const SEARCHED_BYTES: usize = 256 << 20;

/// Notes the conflicts of one merged text.
pub struct Noter<'a> {
    text: &'a str,
    newlines: Vec<usize>,
    /// How many more times the whole text may be searched.
    searches: Cell<usize>,
}

impl<'a> Noter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            newlines: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
            searches: Cell::new(SEARCHED_BYTES / (text.len() + 1)),
        }
    }

    /// The line on which these `bytes` start, blank ones aside.
    pub fn line(&self, bytes: &Range<usize>) -> usize {
        let first = bytes.end - self.text[bytes.clone()].trim_start().len();
        1 + self.newlines.partition_point(|&at| at < first.min(self.text.len().saturating_sub(1)))
    }

    /// The conflict over these `bytes`, which become `taken` if upstream's side is taken.
    pub fn conflict(&self, bytes: Range<usize>, [old, new]: [&str; 2], taken: &str) -> Conflict {
        let (text, port) = (self.text, &self.text[bytes.clone()]);
        let before =
            &text[text.floor_char_boundary(bytes.start.saturating_sub(CONTEXT))..bytes.start];
        let after = &text[bytes.end..text.ceil_char_boundary(bytes.end + CONTEXT)];
        let [old, new, taken, before, after] = [old, new, taken, before, after].map(str::to_owned);
        let may_search = self.searches.replace(self.searches.get().saturating_sub(1)) > 0;
        let is_unique = may_search && memmem::find_iter(text.as_bytes(), port).nth(1).is_none();
        let take = Take::Text { text: taken, before, after, offset: bytes.start, is_unique };
        Conflict {
            line: self.line(&bytes),
            old,
            new,
            port: port.to_owned(),
            take,
            ..Conflict::default()
        }
    }
}

/// The bytes of `text` that `conflict` is about, unless the port's side of it is gone from there.
pub fn locate(conflict: &Conflict, text: &str) -> Option<Range<usize>> {
    let is_unique = matches!(conflict.take, Take::Text { is_unique: true, .. });
    let found = find(&conflict.port, conflict, text)?;
    (found.sides > 0 || is_unique).then_some(found.bytes)
}

/// Whether someone has put upstream's side of `conflict` in `text` by hand.
pub fn is_taken(conflict: &Conflict, text: &str) -> bool {
    let Take::Text { text: taken, .. } = &conflict.take else { return false };
    let is_there = |side: &str| find(side, conflict, text).is_some_and(|found| found.sides == 2);
    !is_there(&conflict.port) && is_there(taken)
}

struct Found {
    bytes: Range<usize>,
    /// On how many sides it has its context.
    sides: usize,
}

/// The place of `wanted`, as whole words, that has most of the context of `conflict`.
fn find(wanted: &str, conflict: &Conflict, text: &str) -> Option<Found> {
    /// A side has its context if this many bytes of that are there.
    const ENOUGH: usize = 12;
    let Take::Text { before, after, offset, .. } = &conflict.take else { return None };
    let side = |own: &mut dyn Iterator<Item = u8>,
                context: &mut dyn ExactSizeIterator<Item = u8>| {
        let (mut own, length) = (own.peekable(), context.len());
        let (is_end, is_space) =
            (own.peek().is_none(), own.peek().is_some_and(u8::is_ascii_whitespace));
        let shared = own.zip(context).take_while(|(a, b)| a == b).count();
        let has_context = if length == 0 { is_end } else { shared >= ENOUGH.min(length) };
        (shared > 0 || is_end || is_space).then_some((usize::from(has_context), shared))
    };
    let fit = |at: usize| {
        let left = side(&mut text.get(..at)?.bytes().rev(), &mut before.bytes().rev())?;
        let right = side(&mut text[at..].strip_prefix(wanted)?.bytes(), &mut after.bytes())?;
        let nearness = Reverse(at.abs_diff(*offset));
        Some(Likelihood { sides: left.0 + right.0, shared_bytes: left.1 + right.1, nearness, at })
    };
    let unmoved =
        fit(*offset).filter(|it| it.sides == 2 && it.shared_bytes == before.len() + after.len());
    let Likelihood { sides, at, .. } =
        unmoved.or_else(|| memmem::find_iter(text.as_bytes(), wanted).filter_map(fit).max())?;
    Some(Found { bytes: at..at + wanted.len(), sides })
}

/// How well the text `at` a byte fits a conflict. Each field outweighs those after it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Likelihood {
    /// On how many sides it has the conflict's context.
    sides: usize,
    shared_bytes: usize,
    nearness: Reverse<usize>,
    at: usize,
}

/// Whether the `later` conflict is about the text of the `earlier`, which upstream changed again.
pub fn supersedes(later: &Conflict, earlier: &Conflict) -> bool {
    let overlap = |a: &str, b: &str| {
        a.trim() == b.trim()
            || a.lines().map(str::trim).any(|line| !line.is_empty() && b.contains(line))
    };
    later.id == earlier.id
        || overlap(&earlier.new, &later.old) && overlap(&earlier.port, &later.port)
}

/// `typed` as it goes in for `conflict`: with the blank lines or the space that its region has.
pub fn fitted(conflict: &Conflict, typed: &str) -> String {
    let model = match &conflict.take {
        Take::Text { text, .. } if conflict.port.is_empty() => text,
        _ => &conflict.port,
    };
    let typed = typed.trim_matches('\n');
    if typed.is_empty() {
        return String::new();
    }
    let edges: &[char] = if model.contains('\n') { &['\n'] } else { &[' '] };
    let (start, end) =
        (model.len() - model.trim_start_matches(edges).len(), model.trim_end_matches(edges).len());
    [&model[..start], typed.trim_matches(edges), &model[end.max(start)..]].concat()
}

/// Markdown that was `before`, and is `after` now, with its steps in order again.
pub fn renumbered(before: &Document, after: &Document) -> String {
    let [before, after] = [before, after].map(|it| Pieces::new(it, it.source()));
    spliced(after.source, steps::renumbered(&after, &[&before]))
}
