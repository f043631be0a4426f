//! Finds bold and italic text for display. Emphasis is formatting, so documents do not store it.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::text::tree::block::Block;
use crate::text::tree::sentence::Sentence;

/// A byte range of a Markdown file that is rendered in bold or in italics.
pub struct Emphasis {
    bytes: Range<usize>,
    pub is_strong: bool,
}

impl Block<'_> {
    /// Finds the bold and italic text in this paragraph, heading or table row. The ranges leave out the `*`
    /// and `_` marks.
    pub(crate) fn emphases(self) -> Vec<Emphasis> {
        let span = self.span();
        let source = &self.data.source[span.clone()];
        if memchr::memchr2(b'*', b'_', source.as_bytes()).is_none() {
            return Vec::new();
        }
        let mut open = Vec::new();
        let mut found = Vec::new();
        for (event, bytes) in Parser::new(source).into_offset_iter() {
            let bytes = span.start + bytes.start..span.start + bytes.end;
            match event {
                Event::Start(tag @ (Tag::Strong | Tag::Emphasis)) => open.push(tag == Tag::Strong),
                Event::End(TagEnd::Strong | TagEnd::Emphasis) => _ = open.pop(),
                Event::Text(_) | Event::Code(_) => {
                    let styles = [true, false].into_iter().filter(|it| open.contains(it));
                    found.extend(
                        styles.map(|is_strong| Emphasis { bytes: bytes.clone(), is_strong }),
                    );
                }
                _ => {}
            }
        }
        found
    }
}

impl Emphasis {
    pub fn starts_before(&self, sentence: Sentence<'_>) -> bool {
        self.bytes.start < sentence.span().end
    }

    pub fn ends_before(&self, sentence: Sentence<'_>) -> bool {
        self.bytes.end <= sentence.span().start
    }

    /// Returns the emphasised range of `sentence.text()`. Finds it by searching for the first and the last
    /// emphasised word.
    pub fn within(&self, sentence: Sentence<'_>) -> Option<Range<usize>> {
        let source = &sentence.data.source;
        let span = sentence.span();
        let start = self.bytes.start.max(span.start);
        let typed = source.get(start..self.bytes.end.min(span.end))?;
        let is_space = |c: char| c.is_whitespace() || c == '`';
        let mut words = typed.split(is_space).filter(|it| !it.is_empty());
        let first = words.next()?;
        let last = words.next_back().unwrap_or(first);
        // The word may occur several times. If the emphasised word is the third occurrence in the Markdown
        // source, take the third occurrence in the sentence's text.
        let locate = |word: &str, at: usize| {
            let earlier = source.get(span.start..start + at)?.matches(word).count();
            Some(sentence.text().match_indices(word).nth(earlier)?.0)
        };
        Some(locate(first, typed.find(first)?)?..locate(last, typed.rfind(last)?)? + last.len())
    }
}
