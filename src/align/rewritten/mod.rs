//! Finds the blocks that the port has in other words, or in another language.
//!
//! Their sentences have no partners, and get none here. So this changes no verdict: it only says
//! what stands in the place of what. `sections` pair first, and then the `blocks` in each two.

mod blocks;
mod counterparts;
mod in_order;
mod likeness;
mod sections;

use self::counterparts::Counterparts;
use super::alignment::Alignment;

/// What stands for what in one pair of files. Both lists are in upstream's order.
#[derive(Debug, Default)]
pub struct Rewritten {
    /// Each starts and ends with a sentence that has no partner.
    pub blocks: Vec<Counterparts>,
    /// Without their subsections.
    sections: Vec<Counterparts>,
}

impl Rewritten {
    pub fn of(alignment: &Alignment<'_>) -> Self {
        if alignment.dropped.is_empty() || alignment.added.is_empty() {
            return Self::default();
        }
        let files = blocks::Files::new(alignment);
        let (sections, blocks): (_, Vec<_>) = sections::pair(&files).into_iter().unzip();
        Self { sections, blocks: blocks.concat() }
    }

    /// The rewritten block that upstream's sentence at `index` lies in.
    pub fn block_of(&self, index: usize) -> Option<&Counterparts> {
        holding(&self.blocks, index)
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
