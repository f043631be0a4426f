//! The part of a README between `<!-- parity:begin -->` and `<!-- parity:end -->`. `report` writes a
//! sentence with the score there, and comparisons ignore it.

use std::ops::Range;

use foldhash::HashSet;

use super::document::Document;
use super::tree::record::Medium;
use crate::model::{Digest, Error, Result};

const BEGIN: &str = "<!-- parity:begin -->";
const END: &str = "<!-- parity:end -->";

/// Finds the first `<!-- parity:end -->` that follows a `<!-- parity:begin -->`. Returns the byte range
/// between that end marker and the nearest begin marker before it.
fn block(text: &str) -> Option<Range<usize>> {
    let document = text.contains(BEGIN).then(|| Document::parse(text).ok())??;
    // A marker counts only if it is a real HTML comment, and not quoted in code. Parsing turns CRLF into LF, so offsets
    // in `document` may differ from those in `text`. Markers are therefore matched by their order: the nth in `text` is
    // the nth in `document`.
    let comments = document.sentences().filter(|s| s.container().medium == Medium::Comment);
    let starts: HashSet<_> = comments.map(|comment| comment.span().start).collect();
    let live = |marker: &'static str| {
        let found = text.match_indices(marker).zip(document.source().match_indices(marker));
        found.filter(|(_, (at, _))| starts.contains(at)).map(|((at, _), _)| at)
    };
    let first = live(BEGIN).next()?;
    let end = live(END).find(|&end| end > first)?;
    Some(live(BEGIN).take_while(|&start| start < end).last()? + BEGIN.len()..end)
}

/// Whether `text` has a `<!-- parity:begin -->` comment with a `<!-- parity:end -->` comment after it.
pub fn is_in(text: &str) -> bool {
    block(text).is_some()
}

/// Replaces whatever is between `<!-- parity:begin -->` and `<!-- parity:end -->` in `text` with `sentence`.
///
/// # Errors
/// When `text` lacks the markers. The error names `path`.
pub fn filled(path: &str, text: &str, sentence: &str) -> Result<String> {
    let block = block(text).ok_or_else(|| {
        Error::in_file(path, format!("needs {BEGIN} and {END} around its headline"))
    })?;
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let starts_line = text[..block.start - BEGIN.len()]
        .lines()
        .next_back()
        .is_none_or(|line| line.trim().is_empty())
        || text[..block.start - BEGIN.len()].ends_with('\n');
    // Markdown is not rendered on a line that starts with a comment, so the sentence needs its own line.
    let margin = if starts_line { newline } else { "" };
    Ok([&text[..block.start], margin, sentence, margin, &text[block.end..]].concat())
}

/// Replaces everything from `<!-- parity:begin -->` through `<!-- parity:end -->` with spaces, keeping line
/// ends. Returns that text, and a hash of the text outside the markers. `None` if there are no markers.
///
/// This way the score between the markers is never compared, and all other text keeps its offset.
pub fn left_out(text: &str) -> Option<(String, Digest)> {
    let inside = block(text)?;
    let before = &text[..inside.start - BEGIN.len()];
    let after = &text[inside.end + END.len()..];
    let blank = |byte: u8| if byte == b'\n' { '\n' } else { ' ' };
    let blanks: String = text[before.len()..text.len() - after.len()].bytes().map(blank).collect();
    Some(([before, &blanks, after].concat(), Digest::of([before, after].concat())))
}
