//! Finds the blocks that the port has in other words, or in another language.
//!
//! The sentences of such blocks stay unpaired, so no verdict changes. The result only says which block replaces
//! which. `sections` pairs the sections first, and `blocks` then pairs the blocks within each pair of sections.

mod blocks;
mod counterparts;
mod in_order;
mod likeness;
mod sections;

use std::ops::Range;

use self::counterparts::Counterparts;
use super::alignment::Alignment;

/// The blocks and sections of one upstream file that the port has rewritten. All lists are in upstream's order.
#[derive(Debug, Default)]
pub struct Rewritten {
    /// The rewritten blocks. Each range starts and ends with an unpaired sentence.
    pub blocks: Vec<Counterparts>,
    /// The paired sections, each without its subsections.
    sections: Vec<Counterparts>,
    /// In a translation, the upstream sections whose blocks may be translated even if no counterpart was found.
    doubtful: Vec<Range<usize>>,
}

impl Rewritten {
    pub fn of(alignment: &Alignment<'_>) -> Self {
        if alignment.dropped.is_empty() || alignment.added.is_empty() {
            return Self::default();
        }
        let files = blocks::Files::new(alignment);
        let (sections, near_misses) = sections::pair(&files);
        let blocks = Vec::from_iter(sections.iter().flat_map(|it| files.pair(it)));
        let mut doubtful = Vec::new();
        if files.vocabulary.is_translation {
            doubtful.extend(sections.iter().map(|it| it.upstream.clone()).chain(near_misses));
            doubtful.sort_by_key(|it| it.start);
        }
        Self { blocks, sections, doubtful }
    }

    /// The rewritten block that upstream's sentence at `index` lies in.
    pub fn block_of(&self, index: usize) -> Option<&Counterparts> {
        holding(&self.blocks, index)
    }

    /// Whether upstream's sentence at `index` may be translated even if it is in no rewritten block.
    pub fn is_doubtful(&self, index: usize) -> bool {
        let next = self.doubtful.get(self.doubtful.partition_point(|it| it.end <= index));
        next.is_some_and(|it| it.contains(&index))
    }

    /// The section that upstream's sentence at `index` lies in, if the port has one for it.
    pub fn section_of(&self, index: usize) -> Option<&Counterparts> {
        holding(&self.sections, index)
    }
}

fn holding(all: &[Counterparts], index: usize) -> Option<&Counterparts> {
    let next = all.get(all.partition_point(|it| it.upstream.end <= index))?;
    next.upstream.contains(&index).then_some(next)
}
