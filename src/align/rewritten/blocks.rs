//! Finds the rewritten blocks in an upstream section and its port section.
//! Only blocks that lie between the same two already paired sentences are compared.

use std::ops::Range;

use super::counterparts::Counterparts;
use super::in_order;
use super::likeness::{Profile, Vocabulary};
use crate::align::alignment::Alignment;
use crate::align::exact::is_generic;
use crate::align::pair::Pair;
use crate::align::sequence::heaviest_chain;
use crate::model::side::{PORT, UPSTREAM};
use crate::text::{Document, Medium, Role, Sentence};

/// Added to the match score of two blocks at the same position in a gap (the text between two paired sentences).
/// Applies only if upstream and the port have the same sequence of block types in that gap.
const SAME_PLACE_BONUS: i32 = 22;

/// Two blocks other than headings get [`SAME_PLACE_BONUS`] only if one has at least this many words.
/// Any two shorter blocks have a similar size, so with the bonus they would pair by chance.
const MIN_WORDS: u32 = 5;

/// Added to the match score of two blocks with the same type and nesting ([`shape`]), and subtracted otherwise.
const SAME_SHAPE_BONUS: i32 = 3;

/// Added to the match score of an upstream section and a port section for each paired sentence that they share.
const SHARED_SENTENCE_BONUS: i32 = 25;

/// How many sentences at the start of an upstream section and a port section are used to score how well they match.
const SCORED_SENTENCES: usize = 40;

/// An upstream file and its port file, with the data that the search for rewritten blocks needs.
pub struct Files<'a> {
    pub documents: [&'a Document; 2],
    /// The pairs of sentences that serve as fixed points between the unpaired blocks, in upstream's order.
    anchors: Vec<&'a Pair>,
    /// The unpaired blocks of upstream and of the port.
    unpaired: [Vec<UnpairedBlock<'a>>; 2],
    pub vocabulary: Vocabulary,
}

/// The unpaired sentences of one block. A paired sentence in the middle usually splits them into two `UnpairedBlock`s.
struct UnpairedBlock<'a> {
    first: Sentence<'a>,
    kind: Kind<'a>,
    end: usize,
    /// How many paired sentences come before this block. Two blocks with the same count have none between them.
    paired_before: usize,
    profile: Profile,
}

impl<'a> Files<'a> {
    pub fn new(alignment: &'a Alignment<'_>) -> Self {
        let documents = <[_; 2]>::from(alignment.documents());
        let free = [&alignment.dropped[..], &alignment.added];
        let vocabulary = Vocabulary::new(documents, free);
        // Do not use paired comments as fixed points: a file may repeat `<!-- ignore -->` many times, and any copy
        // could have paired.
        let is_anchor = |pair: &&Pair| {
            let first = documents[UPSTREAM].sentence(pair.upstream.start());
            !is_generic(first) && first.container().medium != Medium::Comment
        };
        let anchors = Vec::from_iter(alignment.pairs_here().filter(is_anchor));
        let unpaired = [UPSTREAM, PORT].map(|side| {
            let document = documents[side];
            let paired = anchors.iter().flat_map(|it| [it.upstream, it.port][side].range());
            let mut paired = Vec::from_iter(paired);
            paired.sort_unstable();
            let paired_before = |index: usize| paired.partition_point(|&it| it < index);
            let are_together = |&a: &usize, &b: &usize| {
                document.sentence(a).block().index() == document.sentence(b).block().index()
                    && paired_before(a) == paired_before(b)
            };
            let block = |run: &[usize]| UnpairedBlock {
                first: document.sentence(run[0]),
                kind: kind(document.sentence(run[0])),
                end: run[run.len() - 1] + 1,
                paired_before: paired_before(run[0]),
                profile: vocabulary.profile(side, run.iter().copied()),
            };
            let has_words =
                |run: &&[usize]| !run.iter().all(|&it| is_generic(document.sentence(it)));
            free[side].chunk_by(are_together).filter(has_words).map(block).collect()
        });
        Self { documents, anchors, unpaired, vocabulary }
    }

    /// Returns the pairs of sentences that start in the upstream range `run`.
    /// Comments and generic text such as `}` are left out.
    pub fn anchors_in(&self, run: &Range<usize>) -> &[&'a Pair] {
        let first_from = |index| self.anchors.partition_point(|it| it.upstream.start() < index);
        &self.anchors[first_from(run.start)..first_from(run.end)]
    }

    fn unpaired_in(&self, side: usize, run: Range<usize>) -> &[UnpairedBlock<'a>] {
        let all = &self.unpaired[side];
        let first_from = |index| all.partition_point(|it| it.first.index() < index);
        &all[first_from(run.start)..first_from(run.end.max(run.start))]
    }

    /// Cuts an upstream section and a port section at the sentences that are paired and in order. Returns the unpaired
    /// blocks between each two cuts, as `[upstream, port]`.
    fn gaps(&self, sections: &Counterparts) -> Vec<[&[UnpairedBlock<'a>]; 2]> {
        let mut anchors = self.anchors_in(&sections.upstream).to_vec();
        anchors.retain(|pair| sections.port.contains(&pair.port.start()));
        let chain = heaviest_chain(&Vec::from_iter(anchors.iter().map(|it| (it.port.start(), 1))));
        let chain =
            chain.into_iter().map(|nth| (anchors[nth].upstream.range(), anchors[nth].port.range()));
        let ends = [&sections.upstream, &sections.port].map(|run| run.end..run.end);
        let mut start = (sections.upstream.start, sections.port.start);
        let gap = |(upstream, port): (Range<usize>, Range<usize>)| {
            let (from, to) = std::mem::replace(&mut start, (upstream.end, port.end));
            [
                self.unpaired_in(UPSTREAM, from..upstream.start),
                self.unpaired_in(PORT, to..port.start),
            ]
        };
        chain.chain([ends.into()]).map(gap).collect()
    }

    /// Scores how well an upstream section matches a port section, by the paired sentences and the similar blocks near
    /// their start.
    pub fn fit(&self, sections: &Counterparts) -> i32 {
        let start = |run: &Range<usize>| run.start..run.end.min(run.start + SCORED_SENTENCES);
        let starts =
            Counterparts { upstream: start(&sections.upstream), port: start(&sections.port) };
        let shared = self.anchors_in(&starts.upstream).iter();
        let shared = shared.filter(|it| sections.port.contains(&it.port.start())).count() as i32;
        SHARED_SENTENCE_BONUS * shared
            + self.gaps(&starts).into_iter().map(|gap| self.best_pairs(gap).1).sum::<i32>()
    }

    /// Finds the blocks of an upstream section that its port section has in other words, each with its replacement.
    pub fn pair(&self, sections: &Counterparts) -> Vec<Counterparts> {
        let mut found = Vec::new();
        if self.unpaired_in(UPSTREAM, sections.upstream.clone()).is_empty() {
            return found;
        }
        for gap @ [upstream, port] in self.gaps(sections) {
            let (pairs, _) = self.best_pairs(gap);
            let mut upstream_done = 0;
            let mut port_done = 0;
            for (nth, &pair) in pairs.iter().enumerate() {
                let (next_upstream, next_port) =
                    pairs.get(nth + 1).copied().unwrap_or((upstream.len(), port.len()));
                let free = [upstream_done..next_upstream, port_done..next_port];
                let [from, to] = self.widened(gap, pair, &free);
                upstream_done = from.end;
                port_done = to.end;
                found.push(Counterparts { upstream: span(&upstream[from]), port: span(&port[to]) });
            }
        }
        found
    }

    /// Pairs the `upstream` blocks with the `port` blocks, in order, for the highest total match score.
    /// Returns the pairs as indices into the two lists, and that total.
    fn best_pairs(
        &self,
        [upstream, port]: [&[UnpairedBlock<'_>]; 2],
    ) -> (Vec<(usize, usize)>, i32) {
        let has_same_shapes = upstream.len() == port.len()
            && upstream.iter().zip(port).all(|(a, b)| shape(a.first) == shape(b.first));
        let score = |i: usize, j: usize| {
            let (a, b) = (&upstream[i], &port[j]);
            if a.kind != b.kind {
                return 0;
            }
            let has_body = a.profile.size.max(b.profile.size) >= MIN_WORDS || a.first.level() > 0;
            let score = self.vocabulary.score(&a.profile, &b.profile)
                + if shape(a.first) == shape(b.first) {
                    SAME_SHAPE_BONUS
                } else {
                    -SAME_SHAPE_BONUS
                }
                + if has_same_shapes && i == j && has_body { SAME_PLACE_BONUS } else { 0 };
            // Some blocks may pair however low they score: front matter fields with the same key and, in a
            // translation, headings and table headers.
            let are_headers = [a, b].iter().all(|it| it.first.role() == Role::Header);
            match a.kind {
                Kind::Heading if self.vocabulary.is_translation => score.max(1),
                _ if are_headers && self.vocabulary.is_translation => score.max(1),
                Kind::Field(_) => score.max(1),
                _ => score,
            }
        };
        in_order::best((upstream.len(), port.len()), score)
    }

    /// Finds a paragraph that the port has split, or several that it has joined.
    /// Starts from upstream's block `i` and the port's block `j`, and adds neighbouring blocks while the score rises.
    /// Each side may use only the blocks in its range of `free`.
    fn widened(
        &self,
        blocks: [&[UnpairedBlock<'_>]; 2],
        (i, j): (usize, usize),
        free: &[Range<usize>; 2],
    ) -> [Range<usize>; 2] {
        const MAX_BLOCKS: usize = 4;
        let mut runs = [i..i + 1, j..j + 1];
        if blocks[UPSTREAM][i].kind != Kind::Prose || free.iter().all(|it| it.len() == 1) {
            return runs;
        }
        let score = |runs: &[Range<usize>; 2]| {
            let [a, b] = [UPSTREAM, PORT].map(|side| {
                Profile::joined(blocks[side][runs[side].clone()].iter().map(|it| &it.profile))
            });
            self.vocabulary.score(&a, &b)
        };
        let mut best = score(&runs);
        for side in [UPSTREAM, PORT] {
            for is_before in [false, true] {
                while runs[side].len() < MAX_BLOCKS {
                    let Range { start, end } = runs[side];
                    let next = if is_before { start.wrapping_sub(1) } else { end };
                    let is_neighbour = |it: &UnpairedBlock<'_>| {
                        it.kind == Kind::Prose
                            && it.paired_before == blocks[side][start].paired_before
                    };
                    if !free[side].contains(&next) || !is_neighbour(&blocks[side][next]) {
                        break;
                    }
                    let mut wider = runs.clone();
                    wider[side] = start.min(next)..end.max(next + 1);
                    match score(&wider) {
                        score if score > best => (runs, best) = (wider, score),
                        _ => break,
                    }
                }
            }
        }
        runs
    }
}

fn span(blocks: &[UnpairedBlock<'_>]) -> Range<usize> {
    blocks[0].first.index()..blocks[blocks.len() - 1].end
}

/// The kind of a block. A block counts as a rewrite of another only if their kinds are equal.
/// Lists and tables count as prose, since a port may turn them into paragraphs.
#[derive(PartialEq)]
enum Kind<'a> {
    Heading,
    Prose,
    Code,
    Comment,
    /// A link definition that no link uses.
    Definition,
    /// A front matter field, with its key.
    Field(&'a str),
}

fn kind(sentence: Sentence<'_>) -> Kind<'_> {
    match (sentence.container().medium, sentence.role()) {
        (Medium::Code, _) => Kind::Code,
        (Medium::Comment, _) => Kind::Comment,
        (Medium::FrontMatter, _) => {
            let lead = sentence.item().unwrap_or(sentence).text();
            Kind::Field(lead.split([':', '=']).next().unwrap_or_default())
        }
        (_, Role::Heading) => Kind::Heading,
        (_, Role::Definition) => Kind::Definition,
        _ => Kind::Prose,
    }
}

fn shape(sentence: Sentence<'_>) -> (Role, u8, u8) {
    (sentence.role(), sentence.depth(), sentence.container().quotes)
}
