//! Finds the labels of reference links and footnotes, such as `docs` in `[the guide][docs]` and `[docs]: /guide`.

use crate::text::{BlockKind, Document, Medium, Sentence};

/// A link definition or a footnote.
pub struct Definition<'a> {
    /// The label, in lower case. That of a footnote starts with `^`.
    pub label: String,
    /// The URL or the footnote's text, and its byte offset in the file.
    pub value: &'a str,
    pub at: usize,
}

impl Document {
    pub(crate) fn link_definitions(&self) -> impl Iterator<Item = Definition<'_>> {
        let is_definition = |kind| matches!(kind, BlockKind::Definition | BlockKind::Footnote);
        self.blocks().filter(move |it| is_definition(it.kind())).filter_map(|block| {
            let typed = self.source().get(block.span())?.trim_start_matches([' ', '[']);
            let (label, value) = typed.split_once("]:")?;
            let at = block.span().end - value.trim_start().len();
            Some(Definition { label: label.to_lowercase(), value: value.trim(), at })
        })
    }
}

impl Sentence<'_> {
    /// Returns the labels that this sentence may use: the text inside each pair of square brackets, in lower case. Code
    /// has none.
    pub(crate) fn labels(self) -> Vec<String> {
        let typed = if self.container().medium == Medium::Code { "" } else { self.source() };
        let opened = typed.split('[').skip(1);
        opened.filter_map(|rest| Some(rest.split_once(']')?.0.to_lowercase())).collect()
    }
}
