//! Detects when upstream adds a sentence in the middle of text that the port has rewritten.

use std::ops::Range;

use super::region::{self, Region};
use super::versions::Versions;
use crate::align::is_generic;
use crate::text::{Medium, Sentence};

/// How much the port has rewritten of the text around a sentence that upstream added.
pub struct Surroundings {
    /// The new upstream's segments for the paragraph, code block or front matter that has the added sentence.
    pub block: Range<usize>,
    is_section_rewritten: bool,
    /// Whether the port still has a match for any sentence of `block`.
    has_carried: bool,
    /// Whether the port has rewritten any part of `block`.
    has_rewritten: bool,
}

impl Surroundings {
    pub fn of(sentence: Sentence<'_>, regions: &[Region], versions: &Versions<'_>) -> Self {
        let Versions { old, new, rewrites, .. } = versions;
        let holding =
            |segments: &Range<usize>| &regions[region::holding(regions, |it| &it.new, segments)];
        let in_old = |heading: Sentence<'_>| {
            let segment = new.of(heading);
            old.sentences(holding(&(segment..segment + 1)).first()?.old.clone()).next()
        };
        // A new section is judged by the nearest enclosing section that the old upstream has too.
        let headings =
            sentence.heading().into_iter().flat_map(|it| std::iter::once(it).chain(it.ancestors()));
        let known = headings.enumerate().find_map(|(nth, it)| Some((nth, in_old(it)?)));
        let is_new_section = sentence.heading().is_some() && known.is_none_or(|it| it.0 > 0);
        let at = new.of(sentence);
        let block = new.delimited_block(at).unwrap_or_else(|| new.block(at));
        let is_carried = |it: &Region| {
            !it.port.is_empty() && old.sentences(it.old.clone()).any(|it| !is_generic(it))
        };
        Self {
            is_section_rewritten: is_new_section && rewrites.is_replaced
                || rewrites.is_mostly_rewritten(known.and_then(|it| it.1.heading())),
            has_carried: holding(&block).iter().any(is_carried),
            has_rewritten: holding(&block).iter().any(|it| !it.port_rewrite.is_empty()),
            block,
        }
    }

    /// Whether `sentence`, which upstream added, must be a conflict so that a person can reword it to match the port.
    pub fn holds_back(&self, sentence: Sentence<'_>) -> bool {
        // In translated front matter, a short field like `draft: true` can be copied, but a summary cannot.
        let is_worded_field = sentence.container().medium == Medium::FrontMatter
            && sentence.text().split(' ').count() > 2;
        self.is_section_rewritten && (!self.has_carried || self.has_rewritten && is_worded_field)
    }
}
