//! The parents of both files, in terms of their pairs.

use super::pair::{Pair, Placement, Run};
use crate::text::{BlockKind, Document, Role, Sentence};

/// Says which pair governs each other pair, upstream and in the port.
pub struct Parentage<'a> {
    documents: [&'a Document; 2],
    pairs: &'a [Pair],
    /// For each sentence of each side, the pair that stands for it as a parent.
    standing: [Vec<Option<u32>>; 2],
}

impl<'a> Parentage<'a> {
    /// What is under a parent with no partner is judged by the parent above that one. The finding
    /// of the lone parent says what it stands over.
    pub fn new((upstream, port): (&'a Document, &'a Document), pairs: &'a [Pair]) -> Self {
        let documents = [upstream, port];
        let mut standing = documents.map(|document| vec![None; document.len()]);
        let here = pairs
            .iter()
            .zip(0..)
            .filter(|(it, _)| !matches!(it.placement, Placement::Elsewhere(_)));
        for (pair, index) in here {
            let runs = [pair.upstream, pair.port];
            let announces =
                |side: usize| documents[side].sentence(runs[side].end() - 1).is_lead_in();
            let is_lead_in = announces(0) && announces(1);
            // A line that becomes a heading governs on one side only.
            let is_title = |side: usize| {
                let first = documents[side].sentence(runs[side].start());
                matches!(first.block().kind(), BlockKind::Heading | BlockKind::Header)
                    || first.role() == Role::Title
            };
            let is_title = is_title(0) && is_title(1);
            for (side, standing) in standing.iter_mut().enumerate() {
                for sentence in documents[side].run(runs[side].range()) {
                    // An item goes by its first sentence that has a partner, so that a sentence
                    // added or dropped at its start moves nothing.
                    let item = sentence.item().map(Sentence::index);
                    if let Some(item) = item {
                        standing[item].get_or_insert(index);
                    }
                    if is_title || is_lead_in {
                        standing[sentence.index()].get_or_insert(index);
                    }
                }
            }
        }
        Self { documents, pairs, standing }
    }

    /// The pair that governs the first sentence of the pair at `index`, upstream and in the port.
    pub fn parents(&self, index: usize) -> [Option<usize>; 2] {
        [0, 1].map(|side| self.parent(side, self.first(side, index), index))
    }

    /// Whether all sentences of the pair at `index` are under one parent, the same on both sides.
    pub fn keeps_parent(&self, index: usize) -> bool {
        let pair = &self.pairs[index];
        let [from, to] = self.parents(index);
        let rest_follows = |side: usize, run: Run| {
            let mut rest = self.documents[side].run(run.start() + 1..run.end());
            rest.all(|sentence| self.parent(side, sentence, index) == from)
        };
        if from != to {
            return self.is_under_new_heading(index, from);
        }
        rest_follows(0, pair.upstream)
            && rest_follows(1, pair.port)
            && from.is_none_or(|parent| self.keeps_nesting(index, parent))
    }

    /// Inside an item, a bullet is no formatting: it makes its text an item below that one.
    fn keeps_nesting(&self, index: usize, parent: usize) -> bool {
        let [upstream, port] = [0, 1].map(|side| {
            let outer = self.first(side, parent).depth();
            outer > 0 && self.first(side, index).depth() > outer
        });
        upstream == port
    }

    /// Whether the pair at `index`, whose parent upstream is `from`, is or has come under a heading
    /// that only the port has. The finding of that heading says where it stands and what it governs.
    fn is_under_new_heading(&self, index: usize, from: Option<usize>) -> bool {
        let is_heading = |it: Sentence<'_>| it.block().kind() == BlockKind::Heading;
        let own = self.documents[1].run(self.pairs[index].port.range());
        let is_right_under = |sentence: Sentence<'_>| {
            let mut unpaired = sentence.ancestors().take_while(|parent| {
                self.standing[1][parent.index()].is_none_or(|pair| pair as usize == index)
            });
            let is_new =
                |it: Sentence<'_>| is_heading(it) && self.standing[1][it.index()].is_none();
            is_new(sentence) || unpaired.any(is_new)
        };
        from.is_none_or(|from| is_heading(self.first(0, from))) && own.clone().all(is_right_under)
    }

    fn first(&self, side: usize, index: usize) -> Sentence<'a> {
        let Pair { upstream, port, .. } = self.pairs[index];
        self.documents[side].sentence([upstream, port][side].start())
    }

    fn parent(&self, side: usize, sentence: Sentence<'_>, own: usize) -> Option<usize> {
        sentence.ancestors().find_map(|parent| {
            let pair = self.standing[side][parent.index()]? as usize;
            (pair != own && !self.is_mere_bullet(side, sentence, parent, pair)).then_some(pair)
        })
    }

    /// Whether `parent` holds `sentence` only because this side has a bullet where the other has
    /// a paragraph. Bullets are formatting, as long as nothing is nested by them.
    fn is_mere_bullet(
        &self,
        side: usize,
        sentence: Sentence<'_>,
        parent: Sentence<'_>,
        pair: usize,
    ) -> bool {
        let other = self.first(1 - side, pair);
        let is_item_there = || {
            other.item().is_some_and(|it| self.standing[1 - side][it.index()] == Some(pair as u32))
        };
        let is_announced = || parent.is_lead_in() && other.is_lead_in() && !sentence.is_prose();
        parent.opens_item()
            && parent.role() == Role::Body
            && parent.depth() == sentence.depth()
            && !is_item_there()
            && !is_announced()
    }
}
