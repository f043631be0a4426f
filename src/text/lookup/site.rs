//! Tells whether a term is in prose, code, a path or a URL. A rename that is right in prose may be wrong in
//! a command.

use std::ops::Range;

use crate::text::tree::record::{MarkKind, Medium, Role};
use crate::text::tree::sentence::Sentence;

/// The kind of text in which a term appears.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Site {
    Prose,
    CodeSpan,
    CodeBlock,
    /// The relative destination of a link.
    Path,
    /// An absolute URL, whether in a link, in prose or in code.
    Address,
}

impl Site {
    pub fn is_link(self) -> bool {
        matches!(self, Self::Path | Self::Address)
    }

    /// Tells whether `text[range]` is part of an absolute URL or of a relative path. The range must lie in
    /// a link's destination.
    pub fn of_destination(text: &str, range: &Range<usize>) -> Self {
        if Self::is_address(text, range) { Self::Address } else { Self::Path }
    }

    /// Whether `range` of `text` lies in an absolute URL.
    pub fn is_address(text: &str, range: &Range<usize>) -> bool {
        let is_edge = |c: char| c.is_whitespace() || "()<>[]\"".contains(c);
        let start = text[..range.start].rsplit(is_edge).next().unwrap_or_default();
        let end = text[range.start..].split(is_edge).next().unwrap_or_default();
        [start, end].concat().contains("://")
    }

    /// Classifies a term inside an HTML tag by the attribute that it is in: a path in `href`, prose in
    /// `alt`, and so on. Anything else counts as code. `start` is the text of the tag before the term.
    fn in_tag(start: &str) -> Self {
        let attribute = start.rsplit_once("=\"").filter(|(_, value)| !value.contains('"'));
        match attribute.and_then(|(before, _)| before.rsplit(' ').next()) {
            Some("href" | "src" | "srcset") => Self::Path,
            Some("alt" | "caption" | "description" | "label" | "summary" | "title") => Self::Prose,
            _ => Self::CodeBlock,
        }
    }
}

impl<'a> Sentence<'a> {
    /// Returns the opening fence, with the language, of the sentence's code block. Empty if the sentence is
    /// not code, or if its block names no language.
    pub(crate) fn language(self) -> &'a str {
        let first = Self { index: self.block().sentences().start.min(self.index), ..self };
        if first.role() == Role::Label { first.text() } else { "" }
    }

    /// Whether `range` of the sentence's text starts in a link's destination or in an HTML tag.
    pub(crate) fn is_destination(self, range: &Range<usize>) -> bool {
        self.marks().any(|(kind, mark)| {
            matches!(kind, MarkKind::Target | MarkKind::Tag) && mark.contains(&range.start)
        })
    }

    /// The kind of text that `range` of the sentence is in: prose, a code span, a path and so on.
    pub(crate) fn site(self, range: &Range<usize>) -> Site {
        let mark = self.marks().find(|(_, mark)| mark.start < range.end && range.end <= mark.end);
        match mark {
            _ if Site::is_address(self.text(), range) => Site::Address,
            _ if self.container().medium == Medium::Code => Site::CodeBlock,
            Some((MarkKind::Target | MarkKind::Import, _)) => Site::Path,
            Some((MarkKind::Code | MarkKind::Command, _)) => Site::CodeSpan,
            // A name in template syntax, such as `{{ name }}`, is defined in code. Count it as code, so
            // that the same renames apply to both.
            Some((MarkKind::Template, _)) => Site::CodeBlock,
            Some((MarkKind::Tag, tag)) => {
                Site::in_tag(&self.text()[tag.start..range.start.max(tag.start)])
            }
            _ => Site::Prose,
        }
    }
}
