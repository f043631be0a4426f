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

    /// Returns the block's position among the document's blocks, which are in source order.
    pub fn index(self) -> usize {
        self.index
    }

    /// Returns the kind of the block, such as a paragraph or a list.
    pub fn kind(self) -> BlockKind {
        self.node().kind
    }

    /// Returns the block's byte range in the source. It includes markers such as a bullet, but no trailing
    /// whitespace.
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

    /// Iterates over this block and the blocks around it, from the inside out. Ends after a front matter
    /// field, a footnote or a link definition, because where those stand in the file does not matter.
    pub(crate) fn outward(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |it| it.parent().filter(|_| !it.kind().is_unordered()))
    }

    /// Counts the list items, admonitions (such as `!!! note`) and footnotes around this block, including
    /// the block itself.
    pub(crate) fn depth(self) -> u8 {
        self.node().depth
    }
}

impl std::fmt::Debug for Block<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} at {:?}", self.kind(), self.span())
    }
}
