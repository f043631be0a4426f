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
    /// The sentences of each rewritten block, upstream and in the port.
    /// Each range starts and ends with an unpaired sentence.
    pub blocks: Vec<Counterparts>,
    /// The sentences of each upstream section and of the port section that corresponds to it, without subsections.
    sections: Vec<Counterparts>,
    /// The sentence ranges of the upstream sections that the port seems to have translated. A block in them may be in
    /// the port even if no match for it was found. Empty unless the port is a translation.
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

    /// Returns the rewritten block that holds upstream's sentence at `index`, with the port's version of the block.
    pub fn block_of(&self, index: usize) -> Option<&Counterparts> {
        holding(&self.blocks, index)
    }

    /// Whether upstream's sentence at `index` is in a section that the port seems to have translated.
    /// If so, the port may have the sentence even if no match for its block was found.
    pub fn is_doubtful(&self, index: usize) -> bool {
        let next = self.doubtful.get(self.doubtful.partition_point(|it| it.end <= index));
        next.is_some_and(|it| it.contains(&index))
    }

    /// Returns the section that holds upstream's sentence at `index`, with the port's version of it, if there is one.
    pub fn section_of(&self, index: usize) -> Option<&Counterparts> {
        holding(&self.sections, index)
    }
}

fn holding(all: &[Counterparts], index: usize) -> Option<&Counterparts> {
    let next = all.get(all.partition_point(|it| it.upstream.end <= index))?;
    next.upstream.contains(&index).then_some(next)
}
