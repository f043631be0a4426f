//! Stores and builds the tree of a file's blocks, as one flat array in source order.

use std::ops::Range;

use super::offsets::narrow;

/// What a block is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlockKind {
    /// The whole file.
    Document,
    /// The whole front matter: its opening and closing `---` or `+++` lines, and the fields between them.
    FrontMatter,
    /// A field of the front matter, or a comment line between its fields.
    Field,
    /// A heading of this level, and everything up to the next heading of the same or a higher rank.
    Section(u8),
    /// The heading itself, which is the first block of its section.
    Heading,
    /// Sentences of prose.
    Paragraph,
    /// A bulleted or numbered list, which holds items.
    List,
    /// A list item: a bullet or a number, and the blocks that follow it.
    Item,
    /// A block quote.
    Quote,
    /// A titled box, such as `> [!NOTE]`, `!!! note` or the tab `=== "Linux"`: the title and the blocks below it.
    Admonition,
    /// The definition of a footnote.
    Footnote,
    /// A table: its header and its rows.
    Table,
    /// The first row of a table.
    Header,
    /// A row of a table, other than the header.
    Row,
    /// A code block, with its fences and its language.
    Code,
    /// Site generator syntax that is not parsed as Markdown: a line such as `!!! note`, `:::tip` or
    /// `{{< note >}}`, or several lines such as MDX imports.
    Line,
    /// A template tag that outputs nothing, such as `{% endif %}`.
    Control,
    /// An HTML comment that is in no paragraph.
    Comment,
    /// A horizontal rule.
    Rule,
    /// The definition of a link.
    Definition,
}

impl BlockKind {
    /// Whether a block of this kind indents its content, as a list item does.
    pub(crate) fn is_item(self) -> bool {
        matches!(self, Self::Item | Self::Admonition | Self::Footnote)
    }

    /// Whether a block of this kind means the same wherever it is in the file, so that moving it is no difference.
    pub(crate) fn is_unordered(self) -> bool {
        matches!(self, Self::Field | Self::Footnote | Self::Definition)
    }
}

/// The stored form of a block. Node 0 is the whole document, and is its own parent.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Node {
    pub kind: BlockKind,
    pub parent: u32,
    pub bytes: Range<u32>,
    /// The indices of the block's sentences. Front matter fields, footnotes and link definitions inside the
    /// block are not counted.
    pub sentences: Range<u32>,
    /// How many list items, admonitions (such as `!!! note`) and footnotes are around the block, including itself.
    pub depth: u8,
    /// The nesting depth in block quotes, counting this block if it is one.
    pub quotes: u8,
    /// Whether the block is, or is inside, a front matter field, a footnote or a link definition. Those three mean the
    /// same anywhere in the file, so `depth` and `quotes` start again from zero at each of them.
    pub is_unordered: bool,
}

/// Builds the block tree in source order, by appending nodes.
pub struct TreeBuilder {
    pub nodes: Vec<Node>,
    /// The index of the block to which new blocks are added: the innermost list, quote, section or the like
    /// that has not been closed.
    container: u32,
    /// The index of the block that is collecting sentences, such as the current paragraph.
    leaf: Option<u32>,
}

impl TreeBuilder {
    pub fn new(source_length: usize) -> Self {
        /// A rough average, used only to reserve memory.
        const BYTES_PER_BLOCK: usize = 48;
        let mut nodes = Vec::with_capacity(source_length / BYTES_PER_BLOCK + 1);
        nodes.push(Node {
            kind: BlockKind::Document,
            parent: 0,
            bytes: narrow(0..source_length),
            sentences: 0..0,
            depth: 0,
            quotes: 0,
            is_unordered: false,
        });
        Self { nodes, container: 0, leaf: None }
    }

    pub fn container(&self) -> &Node {
        &self.nodes[self.container as usize]
    }

    /// Adds a block as a child of the innermost open list, quote, section or the like. Returns the new
    /// block's index.
    pub fn add(&mut self, kind: BlockKind, bytes: Range<usize>) -> u32 {
        let (depth, quotes, is_unordered) = match self.container() {
            _ if kind.is_unordered() => (0, 0, true),
            outer => (outer.depth, outer.quotes, outer.is_unordered),
        };
        self.nodes.push(Node {
            kind,
            parent: self.container,
            bytes: narrow(bytes),
            sentences: 0..0,
            depth: depth.saturating_add(kind.is_item().into()),
            quotes: quotes.saturating_add((kind == BlockKind::Quote).into()),
            is_unordered,
        });
        self.nodes.len() as u32 - 1
    }

    /// Starts a block that holds other blocks, such as a list, at byte `start`, and returns its index. A
    /// new section first closes the open sections of the same or a deeper level.
    pub fn open(&mut self, kind: BlockKind, start: usize) -> u32 {
        if let BlockKind::Section(level) = kind {
            self.close_sections(level);
        }
        self.container = self.add(kind, start..start);
        self.container
    }

    fn close_sections(&mut self, level: u8) {
        while matches!(self.container().kind, BlockKind::Section(open) if open >= level) {
            self.container = self.container().parent;
        }
    }

    /// Closes `block` and every open block inside it. Does nothing if `block` is already closed.
    pub fn close(&mut self, block: u32, end: usize) {
        if self.open_blocks().any(|open| open == block) {
            self.extend(block, end);
            self.container = self.nodes[block as usize].parent;
        }
    }

    /// Closes the innermost open block that holds other blocks, if it is of this `kind`.
    pub fn close_if(&mut self, kind: BlockKind) {
        if self.container().kind == kind {
            self.container = self.container().parent;
        }
    }

    /// Iterates over the indices of the lists, quotes, sections and so on that are still open, from the inside out.
    pub fn open_blocks(&self) -> impl Iterator<Item = u32> {
        let outer = |&block: &u32| (block > 0).then(|| self.nodes[block as usize].parent);
        std::iter::successors(Some(self.container), outer)
    }

    /// Starts a block that holds sentences, such as a paragraph, at byte `start`. The next sentences go into it.
    pub fn open_leaf(&mut self, kind: BlockKind, start: usize) {
        self.leaf = Some(self.add(kind, start..start));
    }

    /// Makes the next sentences go into the block with index `leaf`, which was added earlier.
    pub fn resume(&mut self, leaf: u32) {
        self.leaf = Some(leaf);
    }

    pub fn open_leaf_kind(&self) -> Option<BlockKind> {
        Some(self.nodes[self.leaf? as usize].kind)
    }

    /// Returns the index of the block that is collecting sentences. If there is none, starts a paragraph at
    /// byte `start`.
    pub fn leaf(&mut self, start: usize) -> u32 {
        let leaf = self.leaf.unwrap_or_else(|| self.add(BlockKind::Paragraph, start..start));
        *self.leaf.insert(leaf)
    }

    pub fn close_leaf(&mut self, end: usize) {
        if let Some(leaf) = self.leaf.take() {
            self.extend(leaf, end);
        }
    }

    pub fn extend(&mut self, block: u32, end: usize) {
        let bytes = &mut self.nodes[block as usize].bytes;
        bytes.end = bytes.end.max(end as u32);
    }

    /// Appends the nodes in `range` of `other`, the tree of another file. The range must not start or end
    /// inside any block other than a section. `shift` converts a byte offset in the other file to one in
    /// this file.
    pub fn copy(&mut self, other: &[Node], range: Range<usize>, shift: impl Fn(u32) -> u32) {
        let is_top = |node: &Node| match node.kind {
            BlockKind::Document | BlockKind::Section(_) => node.depth == 0 && node.quotes == 0,
            _ => false,
        };
        let first = self.nodes.len() as u32;
        for node in &other[range.clone()] {
            let bytes = shift(node.bytes.start)..shift(node.bytes.end);
            if is_top(node) {
                self.open(node.kind, bytes.start as usize);
                continue;
            }
            let parent = if is_top(&other[node.parent as usize]) {
                self.container
            } else {
                node.parent - range.start as u32 + first
            };
            self.nodes.push(Node { parent, bytes, sentences: 0..0, ..*node });
        }
    }

    /// Finishes the tree by extending each block over the bytes and sentences of its children. `leaves`
    /// gives the block of each sentence, in the sentences' final order.
    pub fn finish(mut self, leaves: impl Iterator<Item = u32>) -> Vec<Node> {
        let nodes = &mut self.nodes[..];
        for (leaf, index) in leaves.zip(0..) {
            let leaf = &mut nodes[leaf as usize];
            leaf.sentences = joined(&leaf.sentences, &(index..index + 1));
        }
        for index in (1..nodes.len()).rev() {
            let Node { kind, parent, bytes, sentences, .. } = nodes[index].clone();
            let parent = &mut nodes[parent as usize];
            parent.bytes.end = parent.bytes.end.max(bytes.end);
            if !kind.is_unordered() {
                parent.sentences = joined(&parent.sentences, &sentences);
            }
        }
        self.nodes
    }
}

/// The smallest range that covers both `a` and `b`. An empty range is ignored.
fn joined(a: &Range<u32>, b: &Range<u32>) -> Range<u32> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b.clone(),
        (_, true) => a.clone(),
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}
