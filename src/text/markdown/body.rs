//! The body of a file: parsed whole, or only where it differs from a file that is already split.

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::HashMap;
use memchr::memmem;
use pulldown_cmark::Parser;

use super::blocks::OPTIONS;
use super::masker::{after_marker, masked};
use super::references::fuel_needed;
use super::walker::{LEAST_FUEL, Walker, Whereabouts};
use crate::text::split::builder::Builder;
use crate::text::split::definitions::Definitions;
use crate::text::split::limits::{MAX_EXPANSION, OverLimit};
use crate::text::split::syntax::{self, Dialect};
use crate::text::tree::record::Sentences;

/// A stretch is looked for among this many after the last one that was found.
const NEAR: usize = 6;

/// Splits `source` from byte `body` on.
pub fn split(
    source: &str,
    body: usize,
    dialect: Dialect,
    builder: &mut Builder,
) -> Result<(), OverLimit> {
    let mut definitions = Definitions::default();
    let first = builder.records.len();
    walk(source, body..source.len(), None, dialect, (builder, &mut definitions))?;
    builder.note_seam(source.len());
    if is_one_piece(&source[body..]) {
        builder.gather_footnotes(first);
        definitions.add_unused(builder);
        builder.seams.clear();
    }
    Ok(())
}

/// The same result, from the sentences of `like` wherever the two have a stretch in common. A port
/// and its upstream share most. `None` if that does not work out; `builder` is then spoilt.
pub fn split_like(
    source: &str,
    body: usize,
    like: &Sentences,
    dialect: Dialect,
    builder: &mut Builder,
) -> Option<()> {
    let stretches = like
        .seams
        .len()
        .checked_sub(1)
        .filter(|&count| count > 0 && !is_one_piece(&source[body..]))?;
    let bytes = |nth: usize| &like.source[like.seams[nth].source..like.seams[nth + 1].source];
    let by_first_line = LazyCell::new(|| {
        HashMap::from_iter((0..stretches).rev().map(|nth| (first_line(bytes(nth)), nth)))
    });
    // What follows a stretch must close it, as what followed it in `like` did.
    let stands_at = |nth: usize, at: usize| {
        let rest = if nth < stretches { source[at..].strip_prefix(bytes(nth)) } else { None };
        rest.is_some_and(|rest| {
            rest.is_empty() == (nth + 1 == stretches)
                && !rest.starts_with([' ', '\t', '\n'])
                && after_marker(rest).is_none()
        })
    };
    let blank = memmem::Finder::new("\n\n");
    let (mut done, mut at, mut next, mut misses) = (body, body, 0, 0);
    let mut definitions = Definitions::default();
    loop {
        let near = (next..next + NEAR).find(|&nth| stands_at(nth, at));
        misses = if near.is_some() { 0 } else { misses + 1 };
        let found = near.or_else(|| {
            // A few stretches that were changed are parsed sooner than all are put in a table.
            if misses <= NEAR {
                return None;
            }
            by_first_line.get(first_line(&source[at..])).copied().filter(|&nth| stands_at(nth, at))
        });
        if let Some(nth) = found {
            // With the stretch's first line, the parser shows whether all before it is closed.
            let with_line = done..at + first_line(bytes(nth)).len();
            if done < at
                && !walk(source, with_line, Some(at - done), dialect, (builder, &mut definitions))
                    .ok()?
            {
                return None;
            }
            builder.note_seam(at);
            builder.copy(like, [like.seams[nth], like.seams[nth + 1]], at);
            (at, next) = (at + bytes(nth).len(), nth + 1);
            done = at;
        } else if let Some(gap) = blank.find(&source.as_bytes()[at..]) {
            at = source.len() - source[at + gap..].trim_start_matches('\n').len();
        } else {
            walk(source, done..source.len(), None, dialect, (builder, &mut definitions)).ok()?;
            builder.note_seam(source.len());
            return Some(());
        }
    }
}

/// Whether `text` must be parsed whole. A link definition, a footnote and some tags act far away.
fn is_one_piece(text: &str) -> bool {
    memmem::find(text.as_bytes(), b"]:").is_some() || syntax::may_reach_far(text)
}

fn first_line(text: &str) -> &str {
    &text[..memchr::memchr(b'\n', text.as_bytes()).map_or(text.len(), |newline| newline + 1)]
}

fn walk(
    source: &str,
    range: Range<usize>,
    stop: Option<usize>,
    dialect: Dialect,
    (builder, definitions): (&mut Builder, &mut Definitions),
) -> Result<bool, OverLimit> {
    let text = &source[range.clone()];
    let (parsed, masks) = masked(text, dialect);
    let parser = Parser::new_ext(&parsed, OPTIONS);
    let needed = fuel_needed(text, parser.reference_definitions());
    let origin = (Whereabouts::File { body: range.start, length: text.len() }, dialect);
    if needed < text.len().max(LEAST_FUEL) {
        return Walker::new((text, masks), origin, builder, definitions).walk(parser, stop);
    }
    // Blank padding buys the fuel.
    let [text, parsed] =
        [text, &parsed].map(|it| format!("{it}\n{}", " ".repeat(needed.min(MAX_EXPANSION))));
    Walker::new((&text, masks), origin, builder, definitions)
        .walk(Parser::new_ext(&parsed, OPTIONS), stop)
}
