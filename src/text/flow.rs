//! Compares text that two files divide into sentences differently, as when one adds a paragraph break.

use std::ops::Range;

use super::document::Document;
use super::tree::record::{Medium, Role};
use super::tree::sentence::Sentence;
use super::words::is_spaceless;

/// Joins sentences from the start of `a`, and from the start of `b`, until the two texts are equal. Returns
/// how many sentences each side needed: `(1, 2)` if `b` splits the first sentence of `a` in two.
pub fn same_start<'a>(
    mut a: impl Iterator<Item = Sentence<'a>>,
    mut b: impl Iterator<Item = Sentence<'a>>,
) -> Option<(usize, usize)> {
    // The indices of `a` and `b` in the arrays below.
    const A: usize = 0;
    const B: usize = 1;
    let mut last = [a.next()?, b.next()?];
    if last[A].container() != last[B].container() {
        return None;
    }
    let mut rest = last.map(Sentence::text);
    let mut counts = [1, 1];
    loop {
        let (short, long) = if rest[A].len() <= rest[B].len() { (A, B) } else { (B, A) };
        rest[long] = after_part(rest[long], rest[short])?;
        if rest[long].is_empty() {
            return Some(counts.into());
        }
        let next = if short == A { a.next()? } else { b.next()? };
        if !may_join(last[short], next) {
            return None;
        }
        last[short] = next;
        rest[short] = next.text();
        counts[short] += 1;
    }
}

/// Strips the prefix `part` from `text`, along with one space after it. Returns `None` if the prefix is
/// missing, or ends where no sentence could, as in the middle of a word.
pub fn after_part<'t>(text: &'t str, part: &str) -> Option<&'t str> {
    let after = text.strip_prefix(part)?;
    after.strip_prefix(' ').or((after.is_empty() || needs_no_space(part, after)).then_some(after))
}

/// Whether two texts can be joined with no space between them. That is safe at a tag and beside Chinese or
/// Japanese text. Elsewhere it could merge two words.
pub fn needs_no_space(before: &str, after: &str) -> bool {
    before.ends_with(|c| c == '>' || is_spaceless(c))
        || after.starts_with(|c| c == '<' || is_spaceless(c))
}

/// Whether the break between two neighbouring sentences is only formatting, so that they may be read as one.
pub fn may_join(first: Sentence<'_>, second: Sentence<'_>) -> bool {
    first.container() == second.container()
        && first.container().medium != Medium::Code
        && (first.depth() == 0 || second.depth() == first.depth())
        && (second.role() == Role::Body || !second.starts_block())
}

/// Whether two ranges of sentences differ only in formatting, if at all. Each comes with the document that
/// it indexes.
pub fn same_text(a: (&Document, Range<usize>), b: (&Document, Range<usize>)) -> bool {
    let (a, mut rest_a) = a;
    let (b, mut rest_b) = b;
    while let Some((count_a, count_b)) = same_start(a.run(rest_a.clone()), b.run(rest_b.clone())) {
        rest_a.start += count_a;
        rest_b.start += count_b;
    }
    rest_a.is_empty() && rest_b.is_empty()
}
