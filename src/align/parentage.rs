//! Decides whether a paired sentence has the same parent (heading, list item or lead-in) upstream and in the port.

use super::pair::{Pair, Placement, Run};
use crate::model::side::{PORT, UPSTREAM};
use crate::text::{BlockKind, Document, Role, Sentence};

fn opposite(side: usize) -> usize {
    if side == UPSTREAM { PORT } else { UPSTREAM }
}

/// Looks up the parent of a paired sentence, upstream and in the port.
/// A parent is given as an index into `pairs`, so that the parents of the two sides can be compared.
pub struct Parentage<'a> {
    documents: [&'a Document; 2],
    pairs: &'a [Pair],
    /// For upstream and for the port, maps the index of each sentence that can be a parent to an index into `pairs`.
    /// A list item maps to the first pair inside it. `None` for an unpaired parent, and for any other sentence.
    parent_pairs: [Vec<Option<u32>>; 2],
}

impl<'a> Parentage<'a> {
    /// Records which of the `pairs` each heading, list item and lead-in of the two documents belongs to.
    /// Lookups skip an unpaired parent and use the parent above it, because an unpaired parent gets its own finding.
    pub fn new((upstream, port): (&'a Document, &'a Document), pairs: &'a [Pair]) -> Self {
        let documents = [upstream, port];
        let mut parent_pairs = documents.map(|document| vec![None; document.len()]);
        let here = pairs
            .iter()
            .zip(0..)
            .filter(|(it, _)| !matches!(it.placement, Placement::Elsewhere(_)));
        for (pair, index) in here {
            let runs = [pair.upstream, pair.port];
            let ends_in_lead_in =
                |side: usize| documents[side].sentence(runs[side].end() - 1).is_lead_in();
            let is_lead_in = ends_in_lead_in(UPSTREAM) && ends_in_lead_in(PORT);
            // A heading, table header or admonition title counts as a parent only if it is one on both sides.
            // So a plain line that the port turned into a heading does not count.
            let is_title = |side: usize| {
                let first = documents[side].sentence(runs[side].start());
                matches!(first.block().kind(), BlockKind::Heading | BlockKind::Header)
                    || first.role() == Role::Title
            };
            let is_title = is_title(UPSTREAM) && is_title(PORT);
            for (side, parent_pairs) in parent_pairs.iter_mut().enumerate() {
                for sentence in documents[side].run(runs[side].range()) {
                    // Identify a list item by its first paired sentence, so that adding or dropping a sentence at the
                    // item's start does not make the rest of the item look moved.
                    let item = sentence.item().map(Sentence::index);
                    if let Some(item) = item {
                        parent_pairs[item].get_or_insert(index);
                    }
                    if is_title || is_lead_in {
                        parent_pairs[sentence.index()].get_or_insert(index);
                    }
                }
            }
        }
        Self { documents, pairs, parent_pairs }
    }

    /// Finds the parent of the first sentence of the pair at `index`, upstream and in the port.
    /// Returns each parent as the index of the pair that it belongs to.
    pub fn parents(&self, index: usize) -> [Option<usize>; 2] {
        [UPSTREAM, PORT].map(|side| self.parent(side, self.first_sentence(side, index), index))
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
        rest_follows(UPSTREAM, pair.upstream)
            && rest_follows(PORT, pair.port)
            && from.is_none_or(|parent| self.keeps_nesting(index, parent))
    }

    /// Whether both sides agree on whether `pairs[index]` is a sub-item of `pairs[parent]`.
    /// Inside a list item, a bullet is more than formatting: it nests its text one level deeper.
    fn keeps_nesting(&self, index: usize, parent: usize) -> bool {
        let [upstream, port] = [UPSTREAM, PORT].map(|side| {
            let outer = self.first_sentence(side, parent).depth();
            outer > 0 && self.first_sentence(side, index).depth() > outer
        });
        upstream == port
    }

    /// Whether the port has put `pairs[index]` under a new heading, or turned it into a new heading.
    /// Neither counts as a move, because the new heading gets its own finding.
    ///
    /// `from` is the index in `pairs` of the upstream parent, if any. Returns false if that parent is no heading
    /// upstream, unless the port has made it the heading right above this pair.
    fn is_under_new_heading(&self, index: usize, from: Option<usize>) -> bool {
        let is_heading = |it: Sentence<'_>| it.block().kind() == BlockKind::Heading;
        let own = self.documents[PORT].run(self.pairs[index].port.range());
        let old_parent = from.map(|from| self.first_sentence(PORT, from).index());
        let is_right_under = |sentence: Sentence<'_>| {
            let mut unpaired = sentence.ancestors().take_while(|parent| {
                self.parent_pairs[PORT][parent.index()].is_none_or(|pair| pair as usize == index)
            });
            let is_new =
                |it: Sentence<'_>| is_heading(it) && self.parent_pairs[PORT][it.index()].is_none();
            // If the upstream parent still stands between a new heading and the sentence, then that heading does not
            // explain why the sentence has another parent.
            let is_above_old_parent = |it: Sentence<'_>| {
                old_parent.is_some_and(|at| (it.index() + 1..sentence.index()).contains(&at))
            };
            is_new(sentence) || unpaired.any(|it| is_new(it) && !is_above_old_parent(it))
        };
        let became_heading = own
            .clone()
            .next()
            .and_then(Sentence::parent)
            .is_some_and(|parent| is_heading(parent) && Some(parent.index()) == old_parent);
        (became_heading || from.is_none_or(|from| is_heading(self.first_sentence(UPSTREAM, from))))
            && own.clone().all(is_right_under)
    }

    fn first_sentence(&self, side: usize, index: usize) -> Sentence<'a> {
        let Pair { upstream, port, .. } = self.pairs[index];
        self.documents[side].sentence([upstream, port][side].start())
    }

    /// Finds the nearest paired ancestor of `sentence`, and returns its index in `pairs`.
    /// Skips ancestors in the sentence's own pair, `pairs[own]`.
    fn parent(&self, side: usize, sentence: Sentence<'_>, own: usize) -> Option<usize> {
        sentence.ancestors().find_map(|parent| {
            let pair = self.parent_pairs[side][parent.index()]? as usize;
            (pair != own && !self.is_mere_bullet(side, sentence, parent, pair)).then_some(pair)
        })
    }

    /// Whether only a bullet makes `parent` the parent of `sentence`.
    /// For example, this side has the list item `- A. B.`, where A is the parent of B. The other side has the paragraph
    /// `A. B.`, where it is not. Such a bullet is only formatting.
    fn is_mere_bullet(
        &self,
        side: usize,
        sentence: Sentence<'_>,
        parent: Sentence<'_>,
        pair: usize,
    ) -> bool {
        let other = self.first_sentence(opposite(side), pair);
        let is_item_there = || {
            other.item().is_some_and(|it| {
                self.parent_pairs[opposite(side)][it.index()] == Some(pair as u32)
            })
        };
        let has_paired_lead_in =
            || parent.is_lead_in() && other.is_lead_in() && !sentence.is_prose();
        parent.opens_item()
            && parent.role() == Role::Body
            && parent.depth() == sentence.depth()
            && !is_item_there()
            && !has_paired_lead_in()
    }
}
