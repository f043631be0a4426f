//! Lets two identical sentences of one file trade partners, that is, the sentences that they are paired with.
//! A trade changes only which of the two copies gets which verdict.

use super::matching::Matching;
use super::pair::{Pair, Placement, Run};
use crate::model::side::{PORT, UPSTREAM};
use crate::text::Document;

/// A [`Matching`], with a way to look up each sentence's pair. Methods take a `side`: `UPSTREAM` or `PORT`.
pub struct Partners<'m, 'a> {
    matching: &'m mut Matching<'a>,
    /// For each sentence of upstream and of the port, the index of its pair. `None` if it is unpaired or in a pair
    /// that spans two files.
    pairs: [Vec<Option<u32>>; 2],
}

fn runs(pair: &Pair) -> [Run; 2] {
    [pair.upstream, pair.port]
}

pub fn other_side(side: usize) -> usize {
    if side == UPSTREAM { PORT } else { UPSTREAM }
}

impl<'m, 'a> Partners<'m, 'a> {
    pub fn new(matching: &'m mut Matching<'a>) -> Self {
        let mut pairs =
            [&matching.upstream, &matching.port].map(|it| vec![None; it.document.len()]);
        for (nth, pair) in matching.pairs.iter().enumerate() {
            if pair.placement == Placement::Kept {
                pairs[UPSTREAM][pair.upstream.range()].fill(Some(nth as u32));
                pairs[PORT][pair.port.range()].fill(Some(nth as u32));
            }
        }
        Self { matching, pairs }
    }

    pub fn document(&self, side: usize) -> &'a Document {
        [self.matching.upstream.document, self.matching.port.document][side]
    }

    fn pair(&self, side: usize, index: usize) -> Option<&Pair> {
        Some(&self.matching.pairs[self.pairs[side][index]? as usize])
    }

    /// Returns the first sentence on the other side that the sentence at `index` is paired with.
    pub fn of(&self, side: usize, index: usize) -> Option<usize> {
        Some(runs(self.pair(side, index)?)[other_side(side)].start())
    }

    /// Whether the sentences `a` and `b` of one side may trade partners. They must be identical, and each must be
    /// unpaired or be alone on its side of a pair.
    pub fn can_trade(&self, side: usize, a: usize, b: usize) -> bool {
        let is_alone = |index: usize| match self.pair(side, index) {
            Some(pair) => runs(pair)[side] == Run::one(index),
            None => [&self.matching.upstream, &self.matching.port][side].is_free(index),
        };
        let document = self.document(side);
        document.sentence(a).is_same(document.sentence(b)) && is_alone(a) && is_alone(b)
    }

    /// Gives sentence `a` the partner of `b`, and `b` the partner of `a`. Requires [`can_trade`](Self::can_trade).
    pub fn trade(&mut self, side: usize, a: usize, b: usize) {
        self.pairs[side].swap(a, b);
        let Matching { upstream, port, pairs, .. } = self.matching;
        let file = if side == UPSTREAM { upstream } else { port };
        for index in [a, b] {
            let run = Run::one(index);
            match self.pairs[side][index].map(|nth| &mut pairs[nth as usize]) {
                Some(pair) => {
                    *if side == UPSTREAM { &mut pair.upstream } else { &mut pair.port } = run;
                    if file.is_free(index) {
                        file.take(run);
                    }
                }
                None if file.is_free(index) => {}
                None => file.release(run),
            }
        }
    }
}
