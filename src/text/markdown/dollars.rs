//! Dollar signs that start no math.

use crate::text::words::joins;

/// Stands for a `$` that starts no math.
pub const DOLLAR: &str = "\u{1}";

/// The dollar signs that the parser would take for the start of math, and GitHub would not: there,
/// math is no part of a word and holds no backtick.
pub fn non_math_dollars(text: &str) -> Vec<usize> {
    let (mut signs, mut found) =
        (memchr::memchr_iter(b'$', text.as_bytes()).peekable(), Vec::new());
    while let Some((open, &close)) = signs.next().zip(signs.peek()) {
        let (before, inside, after) = (&text[..open], &text[open + 1..close], &text[close + 1..]);
        let would_pair =
            !inside.is_empty() && inside.trim().len() == inside.len() && !inside.contains("\n\n");
        if !would_pair || before.ends_with(['\\', '$']) || inside.ends_with('\\') {
            continue;
        }
        if before.ends_with(joins)
            || after.starts_with(joins)
            || inside.trim_matches('`').contains('`')
            || inside.starts_with('`') != inside.ends_with('`')
        {
            found.push(open);
        } else {
            signs.next();
        }
    }
    if !found.is_empty() && text.contains(DOLLAR) { Vec::new() } else { found }
}
