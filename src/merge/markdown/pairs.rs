//! Pairs the segments of one version of a file with the segments of another.

use std::ops::Range;

use foldhash::HashSet;

use super::segments::Segments;
use crate::align::{Pair, Placement, Renames, Similarity, sequence};
use crate::audit::compare::is_plain;
use crate::text::{Medium, Role};

/// A range of segments in one version of a file (`from`), and the matching range in another version (`to`).
#[derive(Clone)]
pub struct SegmentPair {
    pub from: Range<usize>,
    pub to: Range<usize>,
    /// Whether the texts of `from` and `to` are equal apart from formatting and renames.
    pub is_plain: bool,
    /// Whether the texts of `from` and `to` share most of their words.
    pub is_alike: bool,
    /// False if this pair counts as moved. The pairs for which it is true come in the same order in both versions.
    pub is_in_order: bool,
    /// Whether the alignment found the text unmoved: in the same order and under the same parent in both versions.
    pub is_in_place: bool,
}

impl SegmentPair {
    /// Pairs two markup lines, such as code fences.
    fn of_lines(from: usize, to: usize) -> Self {
        Self {
            from: from..from + 1,
            to: to..to + 1,
            is_plain: true,
            is_alike: true,
            is_in_order: true,
            is_in_place: true,
        }
    }
}

/// The matching segments of two versions of a file. A pair is looked up by its segment in the first version.
#[derive(Default)]
pub struct SegmentPairs {
    pairs: Vec<SegmentPair>,
    of_segment: Vec<Option<usize>>,
}

impl SegmentPairs {
    /// Pairs the segments of `from` and `to`, given the `pairs` of their sentences.
    pub fn new<'p>(
        pairs: impl Iterator<Item = &'p Pair>,
        [from, to]: [&Segments<'_>; 2],
        renames: &Renames<'_>,
    ) -> Self {
        let pairs = pairs.filter_map(|pair| {
            Some(SegmentPair {
                from: from.of_run(pair.upstream.range())?,
                to: to.of_run(pair.port.range())?,
                is_plain: is_plain(pair, (from.document, to.document), renames),
                is_alike: pair.similarity.is_none_or(|it| it >= Similarity::CARRIED),
                is_in_order: false,
                is_in_place: pair.placement == Placement::Kept,
            })
        });
        let mut pairs: Vec<_> = pairs.collect();
        pairs.extend(of_labels(&pairs, [from, to]));
        pairs.sort_by_key(|pair| pair.from.start);
        // When choosing the pairs that count as in order, prefer those that the alignment found unmoved.
        let weight =
            |pair: &SegmentPair| (pair.to.start, if pair.is_in_place { pairs.len() } else { 1 });
        let chain = sequence::heaviest_chain(&Vec::from_iter(pairs.iter().map(weight)));
        chain.iter().for_each(|&nth| pairs[nth].is_in_order = true);
        let moved = of_moved_delimiters(&pairs, [from, to]);
        let taken = [
            HashSet::from_iter(moved.iter().map(|line| line.from.start)),
            HashSet::from_iter(moved.iter().map(|line| line.to.start)),
        ];
        let mut lines = Vec::new();
        let mut from_done = 0;
        let mut to_done = 0;
        let in_order = chain.iter().map(|&nth| (pairs[nth].from.clone(), pairs[nth].to.clone()));
        for (next_from, next_to) in in_order.chain([(from.len()..from.len(), to.len()..to.len())]) {
            lines.extend(of_lines(
                &[(from, from_done..next_from.start), (to, to_done..next_to.start)],
                &taken,
            ));
            from_done = next_from.end;
            to_done = next_to.end;
        }
        // All closing fences look alike. So keep a pair of them only if something else in their code blocks is paired.
        let delimited_blocks = |it: &SegmentPair| {
            Some((
                from.delimited_block(it.from.start)?.start,
                to.delimited_block(it.to.start)?.start,
            ))
        };
        let openings = lines
            .iter()
            .filter(|it| delimited_blocks(it).is_some_and(|(start, _)| start == it.from.start));
        let paired = HashSet::from_iter(pairs.iter().chain(openings).filter_map(delimited_blocks));
        lines.retain(|line| delimited_blocks(line).is_none_or(|it| paired.contains(&it)));
        pairs.extend(lines.into_iter().chain(moved));
        let mut of_segment = vec![None; from.len()];
        for (nth, pair) in pairs.iter().enumerate() {
            of_segment[pair.from.clone()].fill(Some(nth));
        }
        Self { pairs, of_segment }
    }

    /// Pairs more markup lines, such as fences. Each element of `lines` is a segment index in the first version and
    /// one in the second. An element is skipped if either segment is paired already.
    pub fn with_lines(mut self, lines: Vec<(usize, usize)>) -> Self {
        let mut taken = HashSet::from_iter(self.pairs.iter().map(|pair| pair.to.start));
        for (from, to) in lines {
            if self.of_segment[from].is_none() && taken.insert(to) {
                self.of_segment[from] = Some(self.pairs.len());
                self.pairs.push(SegmentPair::of_lines(from, to));
            }
        }
        self
    }

    pub fn of(&self, segment: usize) -> Option<&SegmentPair> {
        Some(&self.pairs[(*self.of_segment.get(segment)?)?])
    }

    pub fn all(&self) -> impl Iterator<Item = &SegmentPair> {
        self.pairs.iter()
    }

    /// Returns the pairs for a range of segments in the first version, without repeats.
    pub fn within(&self, run: Range<usize>) -> Vec<&SegmentPair> {
        let mut pairs: Vec<_> = run.filter_map(|segment| self.of(segment)).collect();
        pairs.dedup_by_key(|pair| pair.from.start);
        pairs
    }

    /// Maps a range of segments in the first version (`run`) to the same text in the second version.
    ///
    /// The match must be one unbroken range, with nothing missing and nothing extra. It may differ only in formatting
    /// and renames. Otherwise this returns `None`.
    pub fn plain_run(&self, run: Range<usize>) -> Option<Range<usize>> {
        let pairs = self.within(run.clone());
        let first = pairs.first()?;
        let last = pairs.last()?;
        let is_whole = (first.from.start..last.from.end) == run
            && pairs.iter().all(|pair| pair.is_plain)
            && pairs.is_sorted_by(|a, b| (a.from.end, a.to.end) == (b.from.start, b.to.start));
        is_whole.then_some(first.to.start..last.to.end)
    }
}

/// Pairs the unpaired opening fences of two code blocks, if the blocks have the same language and at least one line of
/// code in common.
///
/// The alignment does not pair such fences when most lines of the block are new.
fn of_labels(pairs: &[SegmentPair], [from, to]: [&Segments<'_>; 2]) -> Vec<SegmentPair> {
    let mut taken_from = HashSet::from_iter(pairs.iter().map(|pair| pair.from.start));
    let mut taken_to = HashSet::from_iter(pairs.iter().map(|pair| pair.to.start));
    let label = |all: &Segments<'_>, line: usize| {
        let first = all.code(line)?.start;
        all.sentence(first).is_some_and(|it| it.role() == Role::Label).then_some(first)
    };
    let labels =
        pairs.iter().filter_map(|it| label(from, it.from.start).zip(label(to, it.to.start)));
    let free = labels.filter(|&(a, b)| {
        from.text_or_markup(a) == to.text_or_markup(b)
            && !taken_to.contains(&b)
            && taken_from.insert(a)
            && taken_to.insert(b)
    });
    // The line of code that the two blocks share may have moved. So leave `is_in_order` false here, and let
    // `SegmentPairs::new` decide it.
    free.map(|(a, b)| SegmentPair {
        is_in_order: false,
        is_in_place: false,
        ..SegmentPair::of_lines(a, b)
    })
    .collect()
}

/// Pairs the fences of code blocks, and the `|---|` lines of tables, that have moved as a whole.
fn of_moved_delimiters(pairs: &[SegmentPair], [from, to]: [&Segments<'_>; 2]) -> Vec<SegmentPair> {
    let delimited_blocks =
        |it: &SegmentPair| from.delimited_block(it.from.start).zip(to.delimited_block(it.to.start));
    // The blocks to skip, because they have not moved or are paired already. There is one set for each version, and it
    // holds the index of each block's first segment.
    let mut paired_from = HashSet::default();
    let mut paired_to = HashSet::default();
    let (in_order, moved): (Vec<_>, Vec<_>) = pairs.iter().partition(|pair| pair.is_in_order);
    for (old, new) in in_order.into_iter().filter_map(delimited_blocks) {
        paired_from.insert(old.start);
        paired_to.insert(new.start);
    }
    let moved = moved.into_iter().filter_map(delimited_blocks);
    let moved =
        moved.filter(|(old, new)| paired_from.insert(old.start) && paired_to.insert(new.start));
    let lines =
        moved.flat_map(|(old, new)| of_lines(&[(from, old), (to, new)], &Default::default()));
    lines.map(|line| SegmentPair { is_in_order: false, ..line }).collect()
}

/// The key for matching a markup line, such as a fence or a link definition, between two versions. The key leaves out
/// details that may change, such as a link's URL.
#[derive(PartialEq, Eq, Hash)]
enum MarkupLine<'a> {
    /// A fence, a comment's `<!--` or `-->`, or a table's `|---|` line. The fields say whether the line opens its
    /// block, and whether that block extends before or after the range of segments that is being paired.
    Delimiter {
        is_comment: bool,
        opens_block: bool,
        starts_before_range: bool,
        ends_after_range: bool,
    },
    /// A link definition, identified by its text before `]:`, such as `[docs` for `[docs]: /guide`.
    Definition(&'a str),
    Other(&'a str),
}

/// Pairs the markup lines in `from` with those in `to`. A markup line holds no sentence: a fence, for example.
///
/// Skips the segments in `taken_from` and `taken_to`, which are paired already.
fn of_lines(
    [from, to]: &[(&Segments<'_>, Range<usize>); 2],
    [taken_from, taken_to]: &[HashSet<usize>; 2],
) -> Vec<SegmentPair> {
    let [from, to] = [(from, taken_from), (to, taken_to)].map(|((segments, stretch), taken)| {
        let line = |at: usize| {
            let typed = segments.source_text(at..at + 1);
            match (segments.delimited_block(at), typed.split_once("]:")) {
                (Some(delimited_block), _) => MarkupLine::Delimiter {
                    is_comment: segments
                        .nearest_sentence(at)
                        .is_some_and(|it| it.container().medium == Medium::Comment),
                    opens_block: delimited_block.start == at,
                    starts_before_range: delimited_block.start < stretch.start,
                    ends_after_range: delimited_block.end > stretch.end,
                },
                (None, Some((label, _))) => MarkupLine::Definition(label),
                (None, None) => MarkupLine::Other(typed),
            }
        };
        let lines =
            stretch.clone().filter(|&at| segments.sentence(at).is_none() && !taken.contains(&at));
        Vec::from_iter(lines.map(|at| (at, line(at))))
    });
    if from.is_empty() || to.is_empty() {
        return Vec::new();
    }
    let common = sequence::common(from.iter().map(|it| &it.1), to.iter().map(|it| &it.1));
    common.into_iter().map(|(i, j)| SegmentPair::of_lines(from[i].0, to[j].0)).collect()
}
