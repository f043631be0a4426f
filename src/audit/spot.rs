//! Where a finding stands when its file is read from the top, with dropped text where it was.

use std::ops::Range;
use std::sync::Arc;

use crate::align::{Alignment, Placement};
use crate::text::{Medium, Role, Sentence};

/// The heading that a finding is under, by the index of its first sentence.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Section {
    #[default]
    None,
    Port(u32),
    /// One of upstream, under which the port has nothing.
    Dropped(u32),
}

/// A position in a port file.
#[derive(Debug, Clone, Copy, Default)]
pub struct Spot {
    pub section: Section,
    /// The port's sentence that is there, or before which dropped text would be.
    pub at: u32,
    /// The block of the port's sentence, by its index.
    pub block: u32,
    /// Whether that sentence goes on with the paragraph of the dropped text.
    pub runs_on: bool,
}

/// The two ends of a move.
#[derive(Debug, Clone)]
pub struct Journey {
    /// The port's file in which the run would stand, and the sentence before which it would.
    pub from: (Arc<str>, usize),
    /// The sentences that it is now.
    pub to: Range<usize>,
}

/// How a text starts, which is enough to lay it out again.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Opening {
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

impl Opening {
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

impl Spot {
    pub fn of(sentence: Sentence<'_>) -> Self {
        let section =
            sentence.heading().map_or(Section::None, |it| Section::Port(it.index() as u32));
        Self {
            section,
            at: sentence.index() as u32,
            block: sentence.block().index() as u32,
            runs_on: false,
        }
    }

    /// The spot of each dropped sentence.
    pub fn of_dropped(alignment: &Alignment<'_>) -> Vec<Self> {
        let (upstream, port) = alignment.documents();
        let mut kept =
            alignment.pairs.iter().filter(|it| it.placement == Placement::Kept).peekable();
        let (mut spots, mut rest, mut last) = (Vec::new(), &alignment.dropped[..], None);
        while let Some(&first) = rest.first() {
            while let Some(pair) = kept.next_if(|pair| pair.upstream.start() < first) {
                last = Some(pair.port.end() - 1);
            }
            let ends = kept
                .peek()
                .map_or((upstream.len(), port.len()), |it| (it.upstream.start(), it.port.start()));
            let gap;
            (gap, rest) = rest.split_at(rest.partition_point(|&index| index < ends.0));
            let start = last.map_or(0, |last| last + 1);
            let section = last.map_or(Section::None, |last| Self::of(port.sentence(last)).section);
            // Where the port has a heading in place of upstream's, the old text goes under the new.
            let is_heading = |it: &Sentence<'_>| matches!(Opening::of(*it), Opening::Heading(_));
            let dropped = gap.iter().map(|&index| upstream.sentence(index));
            let mut left = dropped.clone().filter(is_heading).count();
            let own = Vec::from_iter(port.run(start..ends.1).rev().filter(is_heading).take(left));
            let mut spot = Self { section, at: start as u32, block: 0, runs_on: false };
            for sentence in dropped {
                if is_heading(&sentence) {
                    left -= 1;
                    let alone = Self { section: Section::Dropped(sentence.index() as u32), ..spot };
                    spot = own.get(left).map_or(alone, |&heading| Self::of(heading));
                }
                let mut next = upstream.run(sentence.index() + 1..upstream.len());
                let is_inside = |next: Sentence<'_>| next.index() == ends.0 && !next.starts_block();
                spots.push(Self {
                    runs_on: start == ends.1 && next.next().is_some_and(is_inside),
                    ..spot
                });
            }
        }
        spots
    }
}
