//! A block of a document's tree.

use std::ops::Range;

use super::nodes::{BlockKind, Node};
use super::record::{DocumentData, widen};

/// One block of a [`Document`](crate::text::Document): a section, a paragraph, a list, and so on.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub(in crate::text) data: &'a DocumentData,
    pub(in crate::text) index: usize,
}

impl<'a> Block<'a> {
    pub(in crate::text) fn node(self) -> &'a Node {
        &self.data.nodes[self.index]
    }

    /// Its position among the document's blocks, which are in source order.
    pub fn index(self) -> usize {
        self.index
    }

    /// What it is.
    pub fn kind(self) -> BlockKind {
        self.node().kind
    }

    /// Its bytes in the source, with its markers and without its last line end.
    pub fn span(self) -> Range<usize> {
        let bytes = widen(&self.node().bytes);
        let typed = &self.data.source.as_bytes()[bytes.clone()];
        bytes.start..bytes.start + typed.trim_ascii_end().len()
    }

    /// The indices of the block's sentences, not counting those of footnotes and link definitions inside it.
    pub fn sentences(self) -> Range<usize> {
        widen(&self.node().sentences)
    }

    /// The enclosing block. `None` only for the block of the whole document.
    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| Self { index: self.node().parent as usize, ..self })
    }

    /// This block and its ancestors, from the inside out. Stops at a field, a footnote or a link
    /// definition, since these mean the same wherever they are.
    pub(crate) fn outward(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |it| it.parent().filter(|_| !it.kind().is_unordered()))
    }

    /// The nesting depth in list items, admonitions and footnotes, counting this block if it is one.
    pub(crate) fn depth(self) -> u8 {
        self.node().depth
    }
}

impl std::fmt::Debug for Block<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} at {:?}", self.kind(), self.span())
    }
}
