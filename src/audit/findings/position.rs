//! Where a finding stands when its file is read from the top, with dropped text where it was.

use std::ops::Range;
use std::sync::Arc;

use crate::align::{Alignment, Placement, Rewritten};
use crate::text::{Medium, Role, Sentence};

/// The heading that a finding is under, by the index of its first sentence.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Section {
    #[default]
    None,
    Port(u32),
    /// One of upstream, under which the port has nothing.
    Dropped(u32),
}

impl Section {
    /// That of a sentence of the port.
    pub fn of(sentence: Sentence<'_>) -> Self {
        sentence.heading().map_or(Self::None, |it| Self::Port(it.index() as u32))
    }
}

/// A position in a port file.
#[derive(Debug, Clone, Copy, Default)]
pub struct Position {
    pub section: Section,
    /// The port's sentence that is there, or before which dropped text would be.
    pub at: u32,
    /// The block of the port's sentence, by its index.
    pub block: u32,
    /// In a rewritten block of either side, the first sentence of the port's.
    pub counterpart: Option<u32>,
}

/// The two ends of a move.
#[derive(Debug, Clone)]
pub struct MoveEnds {
    /// The port's file in which the run would stand, and the sentence before which it would.
    pub from: (Arc<str>, usize),
    /// The sentences that it is now.
    pub to: Range<usize>,
}

/// How a text starts, which is enough to lay it out again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum LineStart {
    /// It goes on with a paragraph.
    Inline,
    #[default]
    Block,
    /// A list item, at this depth.
    Item(u8),
    /// A heading of this level.
    Heading(u8),
    /// A line of code, or the language above it.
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
            _ if sentence.opens_item() && !sentence.floats() => Self::Item(sentence.depth()),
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

    /// The spot of each dropped sentence.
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
                // Where the port has a section in place of upstream's, the old text goes into that.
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
