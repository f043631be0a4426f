//! Finds dollar signs that the parser would wrongly read as the start of a formula, as in `$HOME/$USER`.

use crate::text::words::joins;

/// The placeholder that hides a `$` from the parser when it does not start math.
pub const DOLLAR: &str = "\u{1}";

/// The offsets of dollar signs that start math for the parser but not for GitHub, as in `$HOME/$USER`. On GitHub, math
/// cannot contain a backtick, or have a letter or digit right outside its `$` signs.
pub fn non_math_dollars(text: &str) -> Vec<usize> {
    let mut signs = memchr::memchr_iter(b'$', text.as_bytes()).peekable();
    let mut found = Vec::new();
    while let Some((open, &close)) = signs.next().zip(signs.peek()) {
        let before = &text[..open];
        let inside = &text[open + 1..close];
        let after = &text[close + 1..];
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
