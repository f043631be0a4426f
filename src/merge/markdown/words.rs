//! Combines upstream's edits and the port's edits to one sentence, word by word.

use std::ops::Range;

use super::segments::Segments;
use crate::align::sequence;
use crate::text::operative::Operative;
use crate::text::{MarkKind, words};

/// A text, with the byte range of each word and each punctuation mark in it.
pub struct Tokens<'a> {
    text: &'a str,
    pub ranges: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, ranges: words::tokens(text, char::is_whitespace) }
    }

    /// Splits `text` into words, punctuation marks and stretches of whitespace. Any two stretches of whitespace
    /// compare as equal.
    fn with_spaces(text: &'a str) -> Self {
        let mut ranges = Vec::new();
        let mut done = 0;
        for token in
            words::tokens(text, char::is_whitespace).into_iter().chain(Some(text.len()..text.len()))
        {
            ranges.extend(
                [done..token.start, token.clone()].into_iter().filter(|range| !range.is_empty()),
            );
            done = token.end;
        }
        Self { text, ranges }
    }

    fn texts(&self) -> impl Iterator<Item = &'a str> {
        let texts = self.ranges.iter().map(|range| &self.text[range.clone()]);
        texts.map(|text| if text.starts_with(char::is_whitespace) { " " } else { text })
    }

    pub fn text(&self, bytes: Range<usize>) -> &'a str {
        &self.text[bytes]
    }

    /// Returns the tokens that both texts have in the same order, each as `(index in self, index in other)`.
    pub fn common(&self, other: &Tokens<'_>) -> Vec<(usize, usize)> {
        sequence::common(self.texts(), other.texts())
    }

    /// Returns the edits that turn `self` into `other`. Each edit is two token ranges:
    /// `(removed from self, inserted from other)`.
    pub fn edits(&self, other: &Tokens<'_>) -> Vec<(Range<usize>, Range<usize>)> {
        sequence::between(&self.common(other), (self.ranges.len(), other.ranges.len())).collect()
    }

    /// Returns the byte range from the end of the token before `run` to the start of the token after it.
    pub fn around(&self, run: Range<usize>) -> Range<usize> {
        let start = run.start.checked_sub(1).map_or(0, |before| self.ranges[before].end);
        start..self.ranges.get(run.end).map_or(self.text.len(), |after| after.start)
    }
}

/// Applies upstream's edits to the port's text. Returns `None` if an edit of upstream touches a different edit of the
/// port.
///
/// Normally two edits need an unchanged word between them. Set `only_markup` if the port changed only markup. The
/// port's edit may then be right next to a word that upstream replaces.
pub fn merged([old, new, port]: [&str; 3], only_markup: bool) -> Option<String> {
    if old == port {
        return Some(new.to_owned());
    }
    let [old, new, port] = [old, new, port].map(Tokens::with_spaces);
    let words: Vec<_> = std::iter::once(0)
        .chain(old.texts().scan(0, |count, token| {
            *count += usize::from(token.starts_with(char::is_alphanumeric));
            Some(*count)
        }))
        .collect();
    let own = old.edits(&port);
    let mut merged = String::new();
    let mut done = 0;
    let mut passed = 0;
    for (from, to) in old.edits(&new) {
        let may_touch = only_markup && !from.is_empty() && !to.is_empty();
        let is_before = |a: &Range<usize>, b: &Range<usize>| {
            a.end <= b.start && (may_touch || words[a.end] < words[b.start])
        };
        passed += own[passed..].iter().take_while(|(in_old, _)| is_before(in_old, &from)).count();
        if let Some((in_old, in_port)) =
            own.get(passed).filter(|(in_old, _)| !is_before(&from, in_old))
        {
            // It is no conflict if the port has made exactly the same edit.
            let typed = |tokens: &Tokens<'_>, run: Range<usize>| {
                tokens.text[tokens.around(run)].trim().to_owned()
            };
            if *in_old != from || typed(&port, in_port.clone()) != typed(&new, to) {
                return None;
            }
            continue;
        }
        let (old_end, port_end) =
            own[..passed].last().map_or((0, 0), |(in_old, in_port)| (in_old.end, in_port.end));
        let start = port_end + (from.start - old_end);
        let there = port.around(start..start + from.len());
        merged.extend([port.text.get(done..there.start)?, &new.text[new.around(to)]]);
        done = there.end;
    }
    Some(merged + &port.text[done..])
}

/// Whether the port changed only markup, link URLs and names, such as a product name or `quill.toml`. `old` and `port`
/// are the text before and after the port's edit.
///
/// Only then is it safe to assume that the port's edit is independent of upstream's.
pub fn replaces_only_names(
    old: (&Segments<'_>, Range<usize>),
    port: (&Segments<'_>, Range<usize>),
) -> bool {
    let [(before, before_marks), (after, after_marks)] = [old, port].map(|(segments, run)| {
        let mut text = String::new();
        let mut marks = Vec::new();
        for sentence in segments.sentences(run) {
            let start = text.len();
            marks.extend(
                sentence.marks().map(|(kind, it)| (kind, start + it.start..start + it.end)),
            );
            text.extend([sentence.text(), " "]);
        }
        (text, marks)
    });
    let is_marked =
        |marks: &[(MarkKind, Range<usize>)], token: &Range<usize>, kinds: &[MarkKind]| {
            marks.iter().any(|(kind, range)| kinds.contains(kind) && range.contains(&token.start))
        };
    let is_markup = |text: &str, marks: &[_], token: &Range<usize>| {
        matches!(&text[token.clone()], "[" | "]")
            || is_marked(marks, token, &[MarkKind::Target, MarkKind::Tag])
    };
    // A name is a capitalized word inside a sentence, a word like `quill.toml`, or anything in backticks.
    let is_name = |token: &Range<usize>| {
        let start = before[..token.start].rfind(' ').map_or(0, |space| space + 1);
        let word = before[start..].split(' ').next().unwrap_or_default();
        let inner = word.trim_matches(|c: char| !c.is_alphanumeric() && c != '/');
        is_marked(&before_marks, token, &[MarkKind::Code])
            || start > 0 && inner.starts_with(char::is_uppercase)
            || inner.contains(char::is_alphabetic) && inner.contains(['/', '_', '.', ':'])
    };
    let [from, to] = [&before, &after].map(|text| Tokens::of(text));
    let is_harmless = |(gone, put): (Range<usize>, Range<usize>)| {
        let mut gone =
            from.ranges[gone].iter().filter(|it| !is_markup(&before, &before_marks, it)).peekable();
        let mut put = to.ranges[put].iter().filter(|it| !is_markup(&after, &after_marks, it));
        if gone.peek().is_some() {
            gone.all(is_name)
        } else {
            put.all(|it| is_marked(&after_marks, it, &[MarkKind::Code]))
        }
    };
    let [old, port] = [&before, &after].map(|text| Operative::of(text));
    old.has_same_negations_and_obligations(&port)
        && old.has_same_numbers(&port)
        && from.edits(&to).into_iter().all(is_harmless)
}

#[cfg(test)]
mod tests {
    use super::merged;

    #[test]
    fn edits_merge_only_when_a_word_lies_between_them() {
        let old = "Stir the big pot well.";
        let with = |new, port| merged([old, new, port], false);
        let both = with("Stir the big pot.", "Shake the\nbig pot well.");
        assert_eq!(both.as_deref(), Some("Shake the\nbig pot."));
        assert_eq!(with("Stir the red pot well.", "Stir the big pan well."), None);
        assert_eq!(with("Stir the big pot well now.", "Stir the big pot well twice."), None);
    }
}
