//! What upstream does to text that the port has in other words. None of it can be merged.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::segments::Segments;
use crate::align::{Alignment, Rewritten, Similarity};
use crate::text::{Medium, Sentence};

/// A section of which the port carries fewer bytes than this has kept no more than its heading.
const HEADING_ONLY_BYTES: usize = 40;

/// How many bytes of upstream's prose the port has as it is, and how many in other words.
#[derive(Clone, Copy, Default)]
struct ByteCounts {
    carried: usize,
    rewritten: usize,
}

/// The rewritten blocks of one file, by its segments.
#[derive(Default)]
pub struct Rewrites {
    /// For each segment of `old`, the segments that the port has in place of its block.
    port_rewrites: HashMap<usize, Range<usize>>,
    /// The segments of `old` that have none, but may have been passed over for a block much like theirs.
    doubtful: HashSet<usize>,
    /// By the first sentence of each heading of `old`.
    sections: HashMap<Option<usize>, ByteCounts>,
    /// Whether the port has more in place of upstream's prose than it has of it.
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
        // A row may pair by its key alone. Such a sentence is not carried, and not rewritten either.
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
        // A translation may need half the bytes.
        all.is_replaced = dropped.min(2 * added) > 2 * carried
            || all.sections.values().map(|it| it.rewritten).sum::<usize>() > carried;
        all
    }

    /// What the port has in place of the block that these segments of `old` are in.
    pub fn port_rewrite(&self, mut old: Range<usize>) -> Range<usize> {
        old.find_map(|at| self.port_rewrites.get(&at)).cloned().unwrap_or_default()
    }

    /// Whether the port may well have these segments of `old` in other words, though none were found.
    pub fn is_doubtful(&self, mut old: Range<usize>) -> bool {
        old.any(|at| self.doubtful.contains(&at))
    }

    /// The fences of rewritten code and the rules under rewritten headers, each as a segment of `old`
    /// and one of the port.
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

    /// Whether the section of `old` with this heading is mostly rewritten.
    pub fn is_mostly_rewritten(&self, heading: Option<Sentence<'_>>) -> bool {
        let counts = self.sections.get(&heading.map(Sentence::index));
        let ByteCounts { carried, rewritten } = counts.copied().unwrap_or_default();
        rewritten > carried || self.is_replaced && carried < HEADING_ONLY_BYTES
    }
}
