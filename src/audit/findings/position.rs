//! The position of a finding in the port's file. Dropped text is positioned where the port would have it.

use std::ops::Range;
use std::sync::Arc;

use crate::align::{Alignment, Placement, Rewritten};
use crate::text::{Medium, Role, Sentence};

/// The section that a finding is in, identified by the sentence index of the section's heading.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Section {
    #[default]
    None,
    Port(u32),
    /// An upstream section whose heading the port dropped and did not rewrite. Holds the heading's sentence index in
    /// upstream.
    Dropped(u32),
}

impl Section {
    /// Returns the section that `sentence`, a sentence of the port, is in.
    pub fn of(sentence: Sentence<'_>) -> Self {
        sentence.heading().map_or(Self::None, |it| Self::Port(it.index() as u32))
    }
}

/// A position in a port file.
#[derive(Debug, Clone, Copy, Default)]
pub struct Position {
    pub section: Section,
    /// The index of the port's sentence. For dropped text, the index of the port's sentence that would follow that
    /// text.
    pub at: u32,
    /// The index of the block, such as a paragraph, that holds the port's sentence.
    pub block: u32,
    /// If the sentence is in a rewritten block: the index of that block's first sentence in the port. The block's
    /// dropped sentences and its added sentences all have the same value.
    pub counterpart: Option<u32>,
}

/// Where the sentences of a `moved` finding came from, and where the port has them.
#[derive(Debug, Clone)]
pub struct MoveEnds {
    /// Where the port would have the sentences if they had not moved: the file's path, and the index of the sentence
    /// that would follow them.
    pub from: (Arc<str>, usize),
    /// The indices of the moved sentences in the port.
    pub to: Range<usize>,
}

/// The Markdown structure that a sentence starts, such as a heading or a list item. Reports use it to lay the sentence
/// out as Markdown again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum LineStart {
    /// In the middle of a paragraph.
    Inline,
    #[default]
    Block,
    /// A list item, at this depth.
    Item(u8),
    /// A heading of this level.
    Heading(u8),
    /// A line of code or, with `is_label`, the language label of its block.
    Code { is_label: bool },
    /// A row of a table.
    Row,
    /// A front matter field.
    Field,
}

impl LineStart {
    pub fn is_code(self) -> bool {
        matches!(self, Self::Code { .. })
    }

    pub fn of(sentence: Sentence<'_>) -> Self {
        match sentence.role() {
            _ if sentence.container().medium == Medium::Code => {
                Self::Code { is_label: sentence.role() == Role::Label }
            }
            _ if !sentence.starts_block() => Self::Inline,
            Role::Heading => Self::Heading(sentence.level()),
            Role::Header | Role::Row => Self::Row,
            Role::Field(_) => Self::Field,
            _ if sentence.opens_item() && !sentence.is_unordered() => Self::Item(sentence.depth()),
            _ => Self::Block,
        }
    }
}

impl Position {
    pub fn of(sentence: Sentence<'_>) -> Self {
        Self {
            section: Section::of(sentence),
            at: sentence.index() as u32,
            block: sentence.block().index() as u32,
            ..Self::default()
        }
    }

    /// Returns, for each sentence in `alignment.dropped`, the position at which the port would have it.
    pub fn of_dropped(alignment: &Alignment<'_>, rewritten: &Rewritten) -> Vec<Self> {
        let (upstream, port) = alignment.documents();
        let mut kept =
            alignment.pairs.iter().filter(|it| it.placement == Placement::Kept).peekable();
        let mut positions = Vec::new();
        let mut rest = &alignment.dropped[..];
        let mut last = None;
        while let Some(&first) = rest.first() {
            while let Some(pair) = kept.next_if(|pair| pair.upstream.start() < first) {
                last = Some(pair.port.end() - 1);
            }
            let gap_end = kept.peek().map_or(upstream.len(), |it| it.upstream.start());
            let gap;
            (gap, rest) = rest.split_at(rest.partition_point(|&index| index < gap_end));
            let start = last.map_or(0, |last| last + 1);
            let section = last.map_or(Section::None, |last| Self::of(port.sentence(last)).section);
            let is_heading =
                |it: &Sentence<'_>| matches!(LineStart::of(*it), LineStart::Heading(_));
            let mut position = Self { section, at: start as u32, ..Self::default() };
            for sentence in gap.iter().map(|&index| upstream.sentence(index)) {
                if let Some(block) = rewritten.block_of(sentence.index()) {
                    let first = Self::of(port.sentence(block.port.start));
                    positions.push(Self { counterpart: Some(first.at), ..first });
                    position = Self { at: block.port.end as u32, ..first };
                    continue;
                }
                // If the port rewrote the section, the dropped text is positioned in the port's version of it.
                match rewritten.section_of(sentence.index()) {
                    Some(section)
                        if !(section.port.start..=section.port.end)
                            .contains(&(position.at as usize))
                            || section.upstream.start == sentence.index() =>
                    {
                        position = Self::of(port.sentence(section.port.start));
                    }
                    None if is_heading(&sentence) => {
                        position.section = Section::Dropped(sentence.index() as u32);
                    }
                    _ => {}
                }
                positions.push(position);
            }
        }
        positions
    }
}
