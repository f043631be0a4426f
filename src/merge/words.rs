//! The three-way merge of one sentence, by words and signs.

use std::ops::Range;

use crate::align::sequence;
use crate::text::words;

/// A text, and the range of each of its words and signs.
pub struct Tokens<'a> {
    text: &'a str,
    pub ranges: Vec<Range<usize>>,
}

impl<'a> Tokens<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, ranges: words::tokens(text, char::is_whitespace) }
    }

    fn texts(&self) -> impl Iterator<Item = &'a str> {
        self.ranges.iter().map(|range| &self.text[range.clone()])
    }

    pub fn text(&self, bytes: Range<usize>) -> &'a str {
        &self.text[bytes]
    }

    /// The tokens that both have, in order.
    pub fn common(&self, other: &Tokens<'_>) -> Vec<(usize, usize)> {
        sequence::common(self.texts(), other.texts())
    }

    /// What `other` has in place of which of these tokens.
    pub fn edits(&self, other: &Tokens<'_>) -> Vec<(Range<usize>, Range<usize>)> {
        sequence::between(&self.common(other), (self.ranges.len(), other.ranges.len())).collect()
    }

    /// The bytes of these tokens, with the spaces on both sides.
    pub fn around(&self, run: Range<usize>) -> Range<usize> {
        let start = run.start.checked_sub(1).map_or(0, |before| self.ranges[before].end);
        start..self.ranges.get(run.end).map_or(self.text.len(), |after| after.start)
    }
}

/// `port` with the edits that lead from `old` to `new`, unless the port's own edits touch them.
/// Two edits are apart if a word that neither changes lies between them.
pub fn merged([old, new, port]: [&str; 3]) -> Option<String> {
    if old == port {
        return Some(new.to_owned());
    }
    let [old, new, port] = [old, new, port].map(Tokens::of);
    let words: Vec<_> = std::iter::once(0)
        .chain(old.texts().scan(0, |count, token| {
            *count += usize::from(token.starts_with(char::is_alphanumeric));
            Some(*count)
        }))
        .collect();
    let own = old.edits(&port);
    let (mut merged, mut done, mut passed) = (String::new(), 0, 0);
    for (from, to) in old.edits(&new) {
        let is_before =
            |a: &Range<usize>, b: &Range<usize>| a.end <= b.start && words[a.end] < words[b.start];
        passed += own[passed..].iter().take_while(|edit| is_before(&edit.0, &from)).count();
        if let Some(next) = own.get(passed).filter(|next| !is_before(&from, &next.0)) {
            // The port may have made this very edit.
            let typed = |tokens: &Tokens<'_>, run: Range<usize>| {
                tokens.text[tokens.around(run)].trim().to_owned()
            };
            if next.0 != from || typed(&port, next.1.clone()) != typed(&new, to) {
                return None;
            }
            continue;
        }
        let (old_end, port_end) = own[..passed].last().map_or((0, 0), |it| (it.0.end, it.1.end));
        let start = port_end + (from.start - old_end);
        let (mut there, mut text) =
            (port.around(start..start + from.len()), &new.text[new.around(to)]);
        // Where both have a space, the port's stays, and with it the port's wrapping.
        let own_text = &port.text[there.clone()];
        if own_text.starts_with(char::is_whitespace) && text.starts_with(char::is_whitespace) {
            there.start += own_text.len() - own_text.trim_start().len();
            text = text.trim_start();
        }
        let own_text = &port.text[there.clone()];
        if own_text.ends_with(char::is_whitespace) && text.ends_with(char::is_whitespace) {
            there.end -= own_text.len() - own_text.trim_end().len();
            text = text.trim_end();
        }
        merged.extend([port.text.get(done..there.start)?, text]);
        done = there.end;
    }
    Some(merged + &port.text[done..])
}

#[cfg(test)]
mod tests {
    use super::merged;

    #[test]
    fn edits_merge_only_when_a_word_lies_between_them() {
        let old = "Stir the big pot well.";
        let with = |new, port| merged([old, new, port]);
        let both = with("Stir the big pot.", "Shake the\nbig pot well.");
        assert_eq!(both.as_deref(), Some("Shake the\nbig pot."));
        assert_eq!(with("Stir the red pot well.", "Stir the big pan well."), None);
        assert_eq!(with("Stir the big pot well now.", "Stir the big pot well twice."), None);
    }
}
