//! Collects a block's text with its formatting removed, and remembers where each part is in the source.

use std::ops::Range;

use super::scan;
use crate::model::composed;
use crate::text::tree::record::{Mark, MarkKind, narrow};
use crate::text::words::is_spaceless;

/// A range of the collected text, which has no formatting, and the range of the Markdown source that it came from.
struct Snippet {
    text: Range<usize>,
    source: Range<usize>,
    /// The `source` range, widened to include adjacent markup that leaves no text, such as the `**` of emphasis.
    outer: Range<usize>,
}

/// Collects the text of a file's sentences, one block at a time, with formatting removed. All offsets are
/// into [`text`](Self::text).
#[derive(Default)]
pub struct Prose {
    pub text: String,
    pub marks: Vec<Mark>,
    /// The ranges of `text` that are links in the current block. No sentence ends inside a link.
    pub links: Vec<Range<usize>>,
    /// The ranges of `text` that are struck through in the current block.
    pub strikes: Vec<Range<usize>>,
    pub block_start: usize,
    pub first_mark: usize,
    snippets: Vec<Snippet>,
    has_pending_space: bool,
    markup_opened_at: Option<usize>,
}

impl Prose {
    /// An empty buffer, with capacity for a typical source of `length` bytes.
    pub fn with_capacity(length: usize) -> Self {
        /// Rough averages, used only to reserve memory.
        const BYTES_PER_MARK: usize = 64;
        const SNIPPETS_PER_BLOCK: usize = 20;
        Self {
            text: String::with_capacity(length),
            marks: Vec::with_capacity(length / BYTES_PER_MARK),
            snippets: Vec::with_capacity(SNIPPETS_PER_BLOCK),
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        self.snippets.is_empty()
    }

    /// Appends `text`, normalised to single spaces, straight quotes and Unicode normal form C. `source` is
    /// its byte range in the file.
    pub fn words(&mut self, text: &str, source: Range<usize>) {
        if is_tidy(text) {
            self.tidy_words(text, source);
        } else {
            self.any_words(text, source);
        }
    }

    /// Adds a line of generator syntax, such as `!!! note "Title"`. Unlike [`words`](Self::words), this
    /// keeps curly double quotes. They matter here, because a generator accepts only straight quotes.
    pub fn generator_line(&mut self, text: &str, source: Range<usize>) {
        if text.contains(['“', '”']) {
            self.literal(&composed(text), source);
        } else {
            self.words(text, source);
        }
    }

    fn tidy_words(&mut self, text: &str, source: Range<usize>) {
        let before = text.starts_with(' ');
        let after = text.len() > 1 && text.ends_with(' ');
        let inner = usize::from(before)..text.len() - usize::from(after);
        self.has_pending_space |= before;
        self.literal(&text[inner.clone()], source_of_part(&source, text.len(), inner));
        self.has_pending_space |= after;
    }

    fn any_words(&mut self, text: &str, source: Range<usize>) {
        let mut start = 0;
        let breaks = text.match_indices(|c: char| c.is_whitespace() || straight_quote(c).is_some());
        for (at, sign) in breaks.chain([(text.len(), "")]) {
            self.literal(
                &composed(&text[start..at]),
                source_of_part(&source, text.len(), start..at),
            );
            start = at + sign.len();
            match sign.chars().next().map(straight_quote) {
                Some(Some(quote)) => {
                    _ = self.literal(quote, source_of_part(&source, text.len(), at..start));
                }
                Some(None) => self.space(),
                None => {}
            }
        }
    }

    /// Adds `text` unchanged, and returns its start offset.
    pub fn literal(&mut self, text: &str, source: Range<usize>) -> usize {
        if text.is_empty() {
            return self.text.len();
        }
        if std::mem::take(&mut self.has_pending_space)
            && !self.is_empty()
            && !text.starts_with(is_spaceless)
            && !self.text.ends_with(is_spaceless)
        {
            self.text.push(' ');
        }
        let start = self.text.len();
        self.text.push_str(text);
        let outer = self.markup_opened_at.take().unwrap_or(source.start)..source.end;
        self.snippets.push(Snippet { text: start..self.text.len(), source, outer });
        start
    }

    /// Appends `text` and records it as markup of this `kind`, such as a code span or a tag.
    pub fn marked(&mut self, kind: MarkKind, text: &str, source: Range<usize>) {
        let start = self.literal(&composed(text), source);
        self.mark(kind, start);
    }

    /// Records the collected text from offset `start` to its end as markup of this `kind`, such as a link
    /// destination.
    pub fn mark(&mut self, kind: MarkKind, start: usize) {
        self.marks.push(Mark { kind, text: narrow(start..self.text.len()) });
    }

    /// Records each `@path/to/file.md` in the current block as markup that makes a host include that file.
    /// Skips any that are inside other markup, such as a code span.
    pub fn mark_imports(&mut self) {
        let text = &self.text[self.block_start..];
        let known = self.marks.len();
        for at in memchr::memchr_iter(b'@', text.as_bytes()) {
            if at > 0 && !text[..at].ends_with(' ') {
                continue;
            }
            let word = text[at..].split(' ').next().unwrap_or_default();
            let word = word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')']);
            let range = narrow(self.block_start + at..self.block_start + at + word.len());
            let others = &self.marks[self.first_mark..known];
            let next = others.get(others.partition_point(|mark| mark.text.end <= range.start));
            if word.contains('.') && next.is_none_or(|mark| range.end <= mark.text.start) {
                self.marks.push(Mark { kind: MarkKind::Import, text: range });
            }
        }
        if self.marks.len() > known {
            self.marks[self.first_mark..].sort_by_key(|mark| mark.text.start);
        }
    }

    /// Appends `text` as part of the piece of text that was added last. That piece keeps its range in the source.
    pub fn extend(&mut self, text: &str) {
        self.text.push_str(text);
        if let Some(last) = self.snippets.last_mut() {
            last.text.end = self.text.len();
        }
    }

    /// Whether the next text would follow `sign` with no space between.
    pub fn touches(&self, sign: char) -> bool {
        !self.is_empty() && !self.has_pending_space && self.text.ends_with(sign)
    }

    pub fn space(&mut self) {
        self.has_pending_space = true;
    }

    /// Records that markup such as `**` opens at source byte `at`, so that the source range of the next
    /// text includes it.
    pub fn open_markup(&mut self, at: usize) {
        self.markup_opened_at.get_or_insert(at);
    }

    /// Extends the source range of the text added last to byte `at`, to include closing markup such as `**`.
    pub fn close_markup(&mut self, at: usize) {
        if let Some(last) = self.snippets.last_mut() {
            last.outer.end = at;
        }
    }

    /// Converts a range of the current block's collected text to the byte range in the file that it came from.
    pub fn span(&self, text: &Range<usize>) -> Range<usize> {
        let inside = |snippet: &Snippet, at: usize| {
            (snippet.source.start + at.saturating_sub(snippet.text.start)).min(snippet.source.end)
        };
        let (first, last) = match &self.snippets[..] {
            [first, .., last] | [first @ last] if *text == (self.block_start..last.text.end) => {
                (first, last)
            }
            all => (
                &all[all.partition_point(|snippet| snippet.text.end <= text.start)],
                &all[all.partition_point(|snippet| snippet.text.end < text.end)],
            ),
        };
        let start = if text.start <= first.text.start {
            first.outer.start
        } else {
            inside(first, text.start)
        };
        let end = if text.end == last.text.end { last.outer.end } else { inside(last, text.end) };
        start..end.max(start)
    }

    pub fn next_block(&mut self) {
        self.snippets.clear();
        self.links.clear();
        self.strikes.clear();
        self.block_start = self.text.len();
        self.first_mark = self.marks.len();
        self.has_pending_space = false;
        self.markup_opened_at = None;
    }
}

/// Normalises `text` like prose: single spaces, straight quotes and Unicode normal form C.
pub fn canonical(text: &str) -> String {
    let mut prose = Prose::default();
    prose.words(text, 0..text.len());
    prose.text
}

/// Whether `text` is non-empty printable ASCII with no double spaces, and so needs no normalising.
fn is_tidy(text: &str) -> bool {
    let mut untidy = scan::positions(text, |[own, next, _]| {
        own.are_outside(b' ', b'~') | own.are(b' ') & next.are(b' ')
    });
    !text.is_empty() && untidy.next().is_none()
}

fn straight_quote(c: char) -> Option<&'static str> {
    match c {
        '‘' | '’' => Some("'"),
        '“' | '”' => Some("\""),
        _ => None,
    }
}

/// Returns the file range of one part (`inner`) of a text. The whole text is `length` bytes long, and came
/// from the file range `source`.
fn source_of_part(source: &Range<usize>, length: usize, inner: Range<usize>) -> Range<usize> {
    let at = |offset: usize| (source.start + offset).min(source.end);
    at(inner.start)..if inner.end == length { source.end } else { at(inner.end) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;

    proptest::proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_ascii_path_gives_the_same_text(texts in ["[a-c. \t]{0,9}", "[a-c. ]{0,9}"]) {
            let mut fast = Prose::default();
            let mut plain = Prose::default();
            for text in texts.iter().chain(&texts) {
                fast.words(text, 0..text.len());
                plain.any_words(text, 0..text.len());
            }
            assert_eq!(fast.text, plain.text);
        }
    }
}
