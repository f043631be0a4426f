//! Finds the text that the port has rewritten, for example translated. Upstream's edits to it cannot be merged.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::segments::Segments;
use crate::align::{Alignment, Rewritten, Similarity};
use crate::text::{Medium, Sentence};

/// Applies if the port has replaced most of a file's prose. A section with fewer carried bytes than this then counts as
/// rewritten, because those few bytes are probably just its heading.
const HEADING_ONLY_BYTES: usize = 40;

/// How many bytes of upstream's prose the port has carried, and how many it has rewritten.
#[derive(Clone, Copy, Default)]
struct ByteCounts {
    carried: usize,
    rewritten: usize,
}

/// The blocks of one file that the port has rewritten.
#[derive(Default)]
pub struct Rewrites {
    /// The key is a segment of the old upstream in a rewritten block. The value is the port's segments for that block.
    port_rewrites: HashMap<usize, Range<usize>>,
    /// Segments of the old upstream that the port may have rewritten, although no block of the port was matched to
    /// them.
    doubtful: HashSet<usize>,
    /// How many bytes are carried and how many rewritten in each section of the old upstream. The key is the sentence
    /// index of the section's heading, or `None` for text under no heading.
    sections: HashMap<Option<usize>, ByteCounts>,
    /// Whether the port has replaced more of the file's prose than it has carried.
    pub is_replaced: bool,
}

impl Rewrites {
    pub fn new(old_to_port: &Alignment<'_>, old: &Segments<'_>, port: &Segments<'_>) -> Self {
        let mut all = Self::default();
        if old_to_port.dropped.is_empty() || old_to_port.added.is_empty() {
            return all;
        }
        let size = |it: Sentence<'_>| {
            let is_prose = matches!(it.container().medium, Medium::Prose | Medium::FrontMatter);
            if is_prose { it.text().len() } else { 0 }
        };
        let rewritten = Rewritten::of(old_to_port);
        let in_port =
            rewritten.blocks.iter().map(|it| (it.port.start, port.of_run(it.port.clone())));
        let in_port = HashMap::from_iter(in_port);
        // Two table rows may be paired by their first cell alone, and share few other words. Count such dissimilar
        // pairs as neither carried nor rewritten.
        let unlike = old_to_port
            .pairs
            .iter()
            .filter(|it| it.similarity.is_some_and(|it| it < Similarity::CARRIED));
        let unlike = HashSet::from_iter(unlike.flat_map(|it| it.upstream.range()));
        let mut dropped = 0;
        let mut carried = 0;
        for sentence in old.document.sentences().filter(|it| !unlike.contains(&it.index())) {
            let counts = all.sections.entry(sentence.heading().map(Sentence::index)).or_default();
            if old_to_port.dropped.binary_search(&sentence.index()).is_err() {
                counts.carried += size(sentence);
                carried += size(sentence);
                continue;
            }
            dropped += size(sentence);
            let block = rewritten.block_of(sentence.index());
            if let Some(segments) = block.and_then(|it| in_port[&it.port.start].clone()) {
                counts.rewritten += size(sentence);
                all.port_rewrites.insert(old.of(sentence), segments);
            } else if size(sentence) > 0 && rewritten.is_doubtful(sentence.index()) {
                all.doubtful.insert(old.of(sentence));
            }
        }
        let added: usize =
            old_to_port.added.iter().map(|&it| size(port.document.sentence(it))).sum();
        // `added` is doubled because a translation may need only half the bytes of the original.
        all.is_replaced = dropped.min(2 * added) > 2 * carried
            || all.sections.values().map(|it| it.rewritten).sum::<usize>() > carried;
        all
    }

    /// Returns the port's rewrite of a block, as a range of segments. `old` is a part of that block in the old
    /// upstream. The range is empty if the port has not rewritten the block.
    pub fn port_rewrite(&self, mut old: Range<usize>) -> Range<usize> {
        old.find_map(|at| self.port_rewrites.get(&at)).cloned().unwrap_or_default()
    }

    /// Whether any segment in `old` is doubtful: the port may have rewritten it, but no matching block was found.
    pub fn is_doubtful(&self, mut old: Range<usize>) -> bool {
        old.any(|at| self.doubtful.contains(&at))
    }

    /// Pairs the fences of rewritten code blocks, and the `|---|` lines of rewritten table headers.
    ///
    /// Each pair is a segment of `old` and a segment of the port.
    pub fn delimiter_pairs(&self, old: &Segments<'_>, port: &Segments<'_>) -> Vec<(usize, usize)> {
        let delimited_blocks = self
            .port_rewrites
            .iter()
            .filter(|&(&at, own)| old.code(at).is_some() == port.code(own.start).is_some());
        let delimited_blocks = delimited_blocks
            .filter_map(|(&at, own)| old.delimited_block(at).zip(port.delimited_block(own.start)));
        let ends = delimited_blocks
            .flat_map(|(from, to)| [(from.start, to.start), (from.end - 1, to.end - 1)]);
        let mut lines = Vec::from_iter(
            ends.filter(|&(from, to)| old.sentence(from).is_none() && port.sentence(to).is_none()),
        );
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    /// Whether the port has rewritten most of the old upstream's section under `heading`.
    pub fn is_mostly_rewritten(&self, heading: Option<Sentence<'_>>) -> bool {
        let counts = self.sections.get(&heading.map(Sentence::index));
        let ByteCounts { carried, rewritten } = counts.copied().unwrap_or_default();
        rewritten > carried || self.is_replaced && carried < HEADING_ONLY_BYTES
    }
}
