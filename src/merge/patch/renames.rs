//! Renames are rules about sentences. This makes them in the Markdown that sentences come from.

use std::borrow::Cow;
use std::ops::Range;

use crate::align::Renames;
use crate::text::words::joins;

/// `source` with every rename made, also where markup or a line end stands in a rule's way.
pub fn in_source<'a>(renames: &Renames<'_>, source: &'a str) -> Cow<'a, str> {
    if renames.is_empty() {
        return source.into();
    }
    let (plain, origins) = without_markup(source);
    // Only what differs is replaced, so that the markup around it stays.
    let in_plain = renames.edits(&plain).into_iter().map(|(range, to)| {
        let (range, to) = differing(&plain, range, &to);
        let start = origins[range.start];
        let last = range.clone().last().map(|last| origins[last] + 1);
        (start..last.map_or(start, |end| source.ceil_char_boundary(end)), to.to_owned())
    });
    let as_typed = renames.edits(source);
    let is_new = |(range, _): &(Range<usize>, String)| {
        let next = as_typed.get(as_typed.partition_point(|(own, _)| own.end < range.start));
        next.is_none_or(|(own, _)| range.end < own.start)
    };
    let mut edits: Vec<_> = in_plain.filter(is_new).collect();
    edits.extend(as_typed.into_iter().map(|(range, to)| (range, to.into_owned())));
    edits.sort_by_key(|(range, _)| range.start);

    let (mut renamed, mut done) = (String::new(), 0);
    for (range, to) in edits {
        renamed.extend([&source[done..range.start], &to]);
        done = range.end;
    }
    (renamed + &source[done..]).into()
}

/// About how `source` reads as a sentence, and where each byte of that comes from.
fn without_markup(source: &str) -> (String, Vec<usize>) {
    let (mut plain, mut origins) = (String::new(), Vec::new());
    for (at, c) in source.char_indices() {
        let rest = &source[at + c.len_utf8()..];
        plain.push(match c {
            '`' | '*' => continue,
            '_' if !plain.ends_with(joins) || !rest.starts_with(joins) => continue,
            '\\' if rest.starts_with(|next: char| next.is_ascii_punctuation()) => continue,
            ' ' | '\t' | '\n' | '\r' if plain.ends_with(' ') => continue,
            '\t' | '\n' | '\r' => ' ',
            '‘' | '’' => '\'',
            '“' | '”' => '"',
            c => c,
        });
        origins.extend((at..).take(plain.len() - origins.len()));
    }
    origins.push(source.len());
    (plain, origins)
}

/// `range` of `text` and its replacement, without what both start and end with.
fn differing<'a>(text: &str, range: Range<usize>, to: &'a str) -> (Range<usize>, &'a str) {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    }
    let from = &text[range.clone()];
    let start = shared(from.chars().zip(to.chars()));
    let end = shared(from[start..].chars().rev().zip(to[start..].chars().rev()));
    (range.start + start..range.end - end, &to[start..to.len() - end])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::config::Config;

    #[test]
    fn markup_and_wrapping_are_not_in_the_way_and_stay() {
        let config = Config::parse(
            "rename = [
                { pattern = '(^| )/(stir)', to = '${1}/skill:$2', reason = 'a' },
                { from = \"cook's old pot\", to = \"cook's new pot\", reason = 'b' },
                { from = 'a_b', to = 'a_c', reason = 'c' },
                { from = '*.x', to = '*.y', reason = 'd' },
            ]",
        )
        .unwrap();
        let renames = Renames::for_paths(&config.rename, &["a.md"]);
        let source = "Run `/stir` in the cook’s\n  **old** pot, _a\\_b_, `*.x`, a_b.";
        let expected = "Run `/skill:stir` in the cook’s\n  **new** pot, _a\\_c_, `*.y`, a_c.";
        assert_eq!(in_source(&renames, source), expected);
    }
}
