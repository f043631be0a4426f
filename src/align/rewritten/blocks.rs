//! Pairs the blocks that are left in two sections, between the sentences that they share.

use std::ops::Range;

use super::counterparts::Counterparts;
use super::in_order;
use super::likeness::{Profile, Vocabulary};
use crate::align::alignment::Alignment;
use crate::align::exact::is_stray;
use crate::align::pair::Pair;
use crate::align::sequence::heaviest_chain;
use crate::text::{Document, Medium, Role, Sentence};

/// For a block that fills the very place of another, with nothing else around that could.
const SAME_PLACE: i32 = 22;

/// Blocks of fewer words are all of one size, so their place is not enough.
const SHORT: u32 = 5;

/// For two blocks of one kind and depth.
const SAME_SHAPE: i32 = 3;

/// For each sentence that two sections share.
const SHARED: i32 = 25;

/// Two sections are judged by so many of their first sentences.
const JUDGED_BY: usize = 40;

/// One pair of files, made ready for the search.
pub struct Files<'a> {
    pub documents: [&'a Document; 2],
    /// The pairs that tell where in its file a block is, in upstream's order.
    anchors: Vec<&'a Pair>,
    /// For each side, what is left without a partner.
    left: [Vec<Block<'a>>; 2],
    pub vocabulary: Vocabulary,
}

/// The sentences of one block that have no partner, up to the next anchor.
struct Block<'a> {
    first: Sentence<'a>,
    kind: Kind<'a>,
    end: usize,
    profile: Profile,
}

impl<'a> Files<'a> {
    pub fn new(alignment: &'a Alignment<'_>) -> Self {
        let documents = <[_; 2]>::from(alignment.documents());
        let free = [&alignment.dropped[..], &alignment.added];
        let vocabulary = Vocabulary::new(documents, free);
        // A file may have many a `<!-- ignore -->`, each as good as the next.
        let is_anchor = |pair: &&Pair| {
            let first = documents[0].sentence(pair.upstream.start());
            !is_stray(first) && first.container().medium != Medium::Comment
        };
        let anchors = Vec::from_iter(alignment.pairs_here().filter(is_anchor));
        let left = [0, 1].map(|side| {
            let document = documents[side];
            let mut is_anchored = vec![false; document.len()];
            anchors
                .iter()
                .for_each(|it| is_anchored[[it.upstream, it.port][side].range()].fill(true));
            let are_together = |&a: &usize, &b: &usize| {
                document.sentence(a).block().index() == document.sentence(b).block().index()
                    && !is_anchored[a..b].contains(&true)
            };
            let block = |run: &[usize]| Block {
                first: document.sentence(run[0]),
                kind: kind(document.sentence(run[0])),
                end: run[run.len() - 1] + 1,
                profile: vocabulary.profile(side, run.iter().copied()),
            };
            let has_words = |run: &&[usize]| !run.iter().all(|&it| is_stray(document.sentence(it)));
            free[side].chunk_by(are_together).filter(has_words).map(block).collect()
        });
        Self { documents, anchors, left, vocabulary }
    }

    /// The anchors that start among these sentences of upstream.
    pub fn anchors_in(&self, run: &Range<usize>) -> &[&'a Pair] {
        let first_from = |index| self.anchors.partition_point(|it| it.upstream.start() < index);
        &self.anchors[first_from(run.start)..first_from(run.end)]
    }

    fn left_in(&self, side: usize, run: Range<usize>) -> &[Block<'a>] {
        let all = &self.left[side];
        let first_from = |index| all.partition_point(|it| it.first.index() < index);
        &all[first_from(run.start)..first_from(run.end.max(run.start))]
    }

    /// The blocks that are left in two sections, for each stretch between two anchors.
    fn gaps(&self, sections: &Counterparts) -> Vec<[&[Block<'a>]; 2]> {
        let mut anchors = self.anchors_in(&sections.upstream).to_vec();
        anchors.retain(|pair| sections.port.contains(&pair.port.start()));
        let chain = heaviest_chain(&Vec::from_iter(anchors.iter().map(|it| (it.port.start(), 1))));
        let chain =
            chain.into_iter().map(|nth| (anchors[nth].upstream.range(), anchors[nth].port.range()));
        let ends = [&sections.upstream, &sections.port].map(|run| run.end..run.end);
        let mut start = (sections.upstream.start, sections.port.start);
        let gap = |(upstream, port): (Range<usize>, Range<usize>)| {
            let (from, to) = std::mem::replace(&mut start, (upstream.end, port.end));
            [self.left_in(0, from..upstream.start), self.left_in(1, to..port.start)]
        };
        chain.chain([ends.into()]).map(gap).collect()
    }

    /// How well the first blocks of two sections fit, in sum.
    pub fn fit(&self, sections: &Counterparts) -> i32 {
        let start = |run: &Range<usize>| run.start..run.end.min(run.start + JUDGED_BY);
        let starts =
            Counterparts { upstream: start(&sections.upstream), port: start(&sections.port) };
        let shared = self.anchors_in(&starts.upstream).iter();
        let shared = shared.filter(|it| sections.port.contains(&it.port.start())).count() as i32;
        SHARED * shared
            + self.gaps(&starts).into_iter().map(|gap| self.best_pairs(gap).1).sum::<i32>()
    }

    /// The rewritten blocks of two sections.
    pub fn pair(&self, sections: &Counterparts) -> Vec<Counterparts> {
        let mut found = Vec::new();
        for gap @ [upstream, port] in self.gaps(sections) {
            let (pairs, _) = self.best_pairs(gap);
            let mut taken = (0, 0);
            for (nth, &pair) in pairs.iter().enumerate() {
                let next = pairs.get(nth + 1).copied().unwrap_or((upstream.len(), port.len()));
                let [from, to] = self.widened(gap, pair, &[taken.0..next.0, taken.1..next.1]);
                taken = (from.end, to.end);
                found.push(Counterparts { upstream: span(&upstream[from]), port: span(&port[to]) });
            }
        }
        found
    }

    fn best_pairs(&self, [upstream, port]: [&[Block<'_>]; 2]) -> (Vec<(usize, usize)>, i32) {
        let is_alike = upstream.len() == port.len()
            && upstream.iter().zip(port).all(|(a, b)| shape(a.first) == shape(b.first));
        let score = |i: usize, j: usize| {
            let (a, b) = (&upstream[i], &port[j]);
            if a.kind != b.kind {
                return 0;
            }
            let has_body = a.profile.size.max(b.profile.size) >= SHORT || a.first.level() > 0;
            let score = self.vocabulary.score(&a.profile, &b.profile)
                + if shape(a.first) == shape(b.first) { SAME_SHAPE } else { -SAME_SHAPE }
                + if is_alike && i == j && has_body { SAME_PLACE } else { 0 };
            // Two fields of one name stand for each other. So do the headings of a translated section,
            // and the headers of its tables.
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

    /// The pair at `(i, j)`, with those of its `free` neighbours that make it fit better. A port may
    /// cut a paragraph in two, or make one of several.
    fn widened(
        &self,
        blocks: [&[Block<'_>]; 2],
        (i, j): (usize, usize),
        free: &[Range<usize>; 2],
    ) -> [Range<usize>; 2] {
        const MOST: usize = 4;
        let mut runs = [i..i + 1, j..j + 1];
        if blocks[0][i].kind != Kind::Prose || free.iter().all(|it| it.len() == 1) {
            return runs;
        }
        let score = |runs: &[Range<usize>; 2]| {
            let [a, b] = [0, 1].map(|side| {
                Profile::joined(blocks[side][runs[side].clone()].iter().map(|it| &it.profile))
            });
            self.vocabulary.score(&a, &b)
        };
        let mut best = score(&runs);
        for side in [0, 1] {
            for is_before in [false, true] {
                while runs[side].len() < MOST {
                    let Range { start, end } = runs[side];
                    let next = if is_before { start.wrapping_sub(1) } else { end };
                    if !free[side].contains(&next) || blocks[side][next].kind != Kind::Prose {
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

fn span(blocks: &[Block<'_>]) -> Range<usize> {
    blocks[0].first.index()..blocks[blocks.len() - 1].end
}

/// Only blocks of one kind stand for each other. A list or a table may become prose.
#[derive(PartialEq)]
enum Kind<'a> {
    Heading,
    Prose,
    Code,
    Comment,
    /// With its key.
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
        _ => Kind::Prose,
    }
}

fn shape(sentence: Sentence<'_>) -> (Role, u8, u8) {
    (sentence.role(), sentence.depth(), sentence.container().quotes)
}
