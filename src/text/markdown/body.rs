//! Splits the text below the front matter into sentences. Parts that a similar file also has can be copied
//! from that file instead of parsed.

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::HashMap;
use memchr::memmem;
use pulldown_cmark::Parser;

use super::blocks::OPTIONS;
use super::masker::masked;
use super::mdx_fences::with_closing_fences_aligned;
use super::references::expansion_upper_bound;
use super::walker::{MIN_EXPANSION_BUDGET, Origin, Walker};
use crate::text::split::builder::Builder;
use crate::text::split::definitions::Definitions;
use crate::text::split::limits::{MAX_EXPANSION, OverLimit};
use crate::text::split::margin::after_marker;
use crate::text::split::syntax::{self, Dialect};
use crate::text::tree::record::DocumentData;

/// How many chunks (groups of top-level blocks) of a similar file [`split_reusing`] tries first, starting after the
/// last chunk that matched. If that fails more than this many times in a row, it searches all chunks, using a hash
/// table.
const NEARBY_CHUNKS: usize = 6;

/// Splits `source` into sentences and adds them to `builder`. Starts at byte `body`, where the front matter ends.
pub fn split(
    source: &str,
    body: usize,
    dialect: Dialect,
    builder: &mut Builder,
) -> Result<(), OverLimit> {
    let mut definitions = Definitions::default();
    let first = builder.records.len();
    walk(source, body..source.len(), None, dialect, builder, &mut definitions)?;
    builder.add_checkpoint(source.len());
    if must_parse_whole(&source[body..]) {
        builder.gather_footnotes(first);
        definitions.add_unused(builder);
        builder.checkpoints.clear();
    }
    Ok(())
}

/// Gives the same result as [`split`], but faster: sentences of text that is also in `similar` are copied,
/// not parsed.
///
/// Text is matched in chunks: groups of top-level blocks that parse the same in any file. Returns `None` if
/// copying is not possible. `builder` may then be half filled, and must be discarded.
pub fn split_reusing(
    source: &str,
    body: usize,
    similar: &DocumentData,
    dialect: Dialect,
    builder: &mut Builder,
) -> Option<()> {
    let chunks = similar
        .checkpoints
        .len()
        .checked_sub(1)
        .filter(|&count| count > 0 && !must_parse_whole(&source[body..]))?;
    let bytes = |nth: usize| {
        &similar.source[similar.checkpoints[nth].source..similar.checkpoints[nth + 1].source]
    };
    let by_first_line = LazyCell::new(|| {
        HashMap::from_iter((0..chunks).rev().map(|nth| (first_line(bytes(nth)), nth)))
    });
    // Whether `source[at..]` starts with the `nth` chunk of `similar`. False if indented text or a list item follows,
    // because that could extend the chunk's last block.
    let chunk_is_at = |nth: usize, at: usize| {
        let rest = if nth < chunks { source[at..].strip_prefix(bytes(nth)) } else { None };
        rest.is_some_and(|rest| {
            rest.is_empty() == (nth + 1 == chunks)
                && !rest.starts_with([' ', '\t', '\n'])
                && after_marker(rest).is_none()
        })
    };
    let blank = memmem::Finder::new("\n\n");
    let mut done = body;
    let mut at = body;
    let mut next = 0;
    let mut misses = 0;
    let mut definitions = Definitions::default();
    loop {
        let near = (next..next + NEARBY_CHUNKS).find(|&nth| chunk_is_at(nth, at));
        misses = if near.is_some() { 0 } else { misses + 1 };
        let found = near.or_else(|| {
            // Building `by_first_line` costs more than parsing a few chunks, so wait for more misses.
            if misses <= NEARBY_CHUNKS {
                return None;
            }
            by_first_line
                .get(first_line(&source[at..]))
                .copied()
                .filter(|&nth| chunk_is_at(nth, at))
        });
        if let Some(nth) = found {
            // Parse the text since the last match. Include the first line of the matching chunk, to check
            // that a new block starts there. Give up if an earlier block, such as an unclosed code fence,
            // runs on into the chunk.
            let with_line = done..at + first_line(bytes(nth)).len();
            if done < at
                && !walk(source, with_line, Some(at - done), dialect, builder, &mut definitions)
                    .ok()?
            {
                return None;
            }
            builder.add_checkpoint(at);
            builder.copy(similar, [similar.checkpoints[nth], similar.checkpoints[nth + 1]], at);
            at += bytes(nth).len();
            next = nth + 1;
            done = at;
        } else if let Some(gap) = blank.find(&source.as_bytes()[at..]) {
            at = source.len() - source[at + gap..].trim_start_matches('\n').len();
        } else {
            walk(source, done..source.len(), None, dialect, builder, &mut definitions).ok()?;
            builder.add_checkpoint(source.len());
            return Some(());
        }
    }
}

/// Whether `text` may have a link definition, a footnote or a template tag, which can affect distant text.
fn must_parse_whole(text: &str) -> bool {
    memmem::find(text.as_bytes(), b"]:").is_some() || syntax::may_affect_distant_lines(text)
}

fn first_line(text: &str) -> &str {
    &text[..memchr::memchr(b'\n', text.as_bytes()).map_or(text.len(), |newline| newline + 1)]
}

fn walk(
    source: &str,
    range: Range<usize>,
    stop: Option<usize>,
    dialect: Dialect,
    builder: &mut Builder,
    definitions: &mut Definitions,
) -> Result<bool, OverLimit> {
    let text = &source[range.clone()];
    let (parsed, masks) = masked(text, dialect);
    let parsed = with_closing_fences_aligned(parsed, dialect)?;
    let parser = Parser::new_ext(&parsed, OPTIONS);
    let needed = expansion_upper_bound(text, parser.reference_definitions());
    let origin = Origin::File { body: range.start, length: text.len() };
    if needed < text.len().max(MIN_EXPANSION_BUDGET) {
        return Walker::new(text, masks, origin, dialect, builder, definitions).walk(parser, stop);
    }
    // The parser stops resolving reference links once their URLs add up to the length of its input. Pad the
    // input with spaces to raise that limit.
    let [text, parsed] =
        [text, &parsed].map(|it| format!("{it}\n{}", " ".repeat(needed.min(MAX_EXPANSION))));
    Walker::new(&text, masks, origin, dialect, builder, definitions)
        .walk(Parser::new_ext(&parsed, OPTIONS), stop)
}
