//! Where a conflict is in a file: noted by the sync, and found again after any number of edits.

use std::ops::Range;

use super::pieces::Pieces;
use super::steps;
use crate::formats::conflicts::{Conflict, Take};
use crate::model::spliced;
use crate::text::Document;

/// This many bytes on each side tell a conflict from the same words elsewhere in its file.
const CONTEXT: usize = 80;

/// Notes the conflicts of one merged text.
pub struct Noter<'a> {
    text: &'a str,
    newlines: Vec<usize>,
}

impl<'a> Noter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, newlines: memchr::memchr_iter(b'\n', text.as_bytes()).collect() }
    }

    /// The conflict over these `bytes`, which become `taken` if upstream's side is taken.
    pub fn conflict(&self, bytes: Range<usize>, [old, new]: [&str; 2], taken: &str) -> Conflict {
        let (text, port) = (self.text, &self.text[bytes.clone()]);
        let before =
            &text[text.floor_char_boundary(bytes.start.saturating_sub(CONTEXT))..bytes.start];
        let after = &text[bytes.end..text.ceil_char_boundary(bytes.end + CONTEXT)];
        let first = first_sign(text, &bytes);
        Conflict {
            line: 1 + self.newlines.partition_point(|&at| at < first),
            old: old.to_owned(),
            new: new.to_owned(),
            port: port.to_owned(),
            take: Take::Text {
                text: taken.to_owned(),
                before: before.to_owned(),
                after: after.to_owned(),
            },
            ..Conflict::default()
        }
    }
}

fn first_sign(text: &str, bytes: &Range<usize>) -> usize {
    (bytes.end - text[bytes.clone()].trim_start().len()).min(text.len().saturating_sub(1))
}

/// The line on which these `bytes` start, blank ones aside.
pub fn line_of(text: &str, bytes: &Range<usize>) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..first_sign(text, bytes)]).count()
}

/// The bytes of `text` that `conflict` is about, unless the port's side of it is gone.
pub fn locate(conflict: &Conflict, text: &str) -> Option<Range<usize>> {
    let Take::Text { before, after, .. } = &conflict.take else { return None };
    find(&conflict.port, [before, after], conflict.line, text).map(|found| found.1)
}

/// Whether someone has put upstream's side of `conflict` in `text` by hand.
pub fn is_taken(conflict: &Conflict, text: &str) -> bool {
    let Take::Text { text: taken, before, after } = &conflict.take else { return false };
    let fit = |side: &str| {
        find(side, [before, after], conflict.line, text).map(|(fit, at)| fit + at.len())
    };
    let own = fit(&conflict.port);
    fit(taken) > own && (own.is_none() || taken.contains(&conflict.port) || !taken.is_empty())
}

/// The place of `wanted` with the most of its context, and how much that is.
fn find(
    wanted: &str,
    [before, after]: [&str; 2],
    line: usize,
    text: &str,
) -> Option<(usize, Range<usize>)> {
    /// An empty text is everywhere, so it needs this much of its context.
    const LEAST: usize = 16;
    let shared = |a: &mut dyn Iterator<Item = u8>, b: &mut dyn Iterator<Item = u8>| {
        a.zip(b).take_while(|(a, b)| a == b).count()
    };
    let fit = |at: usize| {
        shared(&mut text[..at].bytes().rev(), &mut before.bytes().rev())
            + shared(&mut text[at + wanted.len()..].bytes(), &mut after.bytes())
    };
    let expected: usize =
        text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let least = if wanted.is_empty() { LEAST.min(before.len() + after.len()) } else { 0 };
    let places = text.match_indices(wanted).map(|(at, _)| (fit(at), at)).filter(|it| it.0 >= least);
    let (fit, at) =
        places.max_by_key(|&(fit, at)| (fit, std::cmp::Reverse(at.abs_diff(expected))))?;
    Some((fit, at..at + wanted.len()))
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
