//! Corrects how headings, code fence languages and table headers are paired, going by the text below them.
//!
//! Such a line is the "head" of its block, and the rest of the block is the "body". A head's own words are a poor
//! guide, because a file may have many headings such as "Never" or "Step 2". So an upstream head is paired with the
//! head of the port block that has its body.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::exact::is_generic;
use super::matching::Matching;
use super::pair::{Pair, Placement, Run};
use super::similarity::Similarity;
use crate::text::flow::same_text;
use crate::text::{Block, BlockKind, Document, Role, Sentence};

/// A section, a table, a code block, or a box such as `> [!NOTE]`.
#[derive(Clone)]
struct BlockWithHead<'a> {
    block: Block<'a>,
    /// The sentences of its heading, header, language or title. Empty for a code block that names no language.
    head: Range<usize>,
}

impl<'a> BlockWithHead<'a> {
    fn new(block: Block<'a>, document: &'a Document) -> Option<Self> {
        let start = Some(block.sentences()).filter(|it| !it.is_empty())?.start;
        let first = document.sentence(start);
        let head = match block.kind() {
            BlockKind::Section(_) => first.block().sentences(),
            BlockKind::Table if first.role() == Role::Header => first.block().sentences(),
            BlockKind::Admonition if first.role() == Role::Title => first.block().sentences(),
            BlockKind::Code => start..start + usize::from(first.role() == Role::Label),
            _ => return None,
        };
        Some(Self { block, head })
    }

    fn body(&self) -> Range<usize> {
        self.head.end..self.block.sentences().end
    }

    fn has_same_kind(&self, other: Block<'_>) -> bool {
        std::mem::discriminant(&self.block.kind()) == std::mem::discriminant(&other.kind())
    }
}

/// The upstream file or the port file, and for each of its sentences, the paired sentence in the `other` file.
struct PairedFile<'a> {
    document: &'a Document,
    other: &'a Document,
    partners: Vec<Option<u32>>,
}

impl<'a> PairedFile<'a> {
    fn partner(&self, index: usize) -> Option<Sentence<'a>> {
        self.partners[index].map(|partner| self.other.sentence(partner as usize))
    }

    fn set(&mut self, own: Run, partner: Option<Run>) {
        self.partners[own.range()].fill(partner.map(|it| it.start));
    }

    /// Finds the other file's block whose heading, table header or code language is paired with that of `own`.
    fn by_head(&self, own: &BlockWithHead<'_>) -> Option<BlockWithHead<'a>> {
        let partner = own.head.clone().find_map(|index| self.partner(index))?;
        let block = partner.block().outward().find(|it| own.has_same_kind(*it))?;
        BlockWithHead::new(block, self.other).filter(|it| it.head.contains(&partner.index()))
    }

    /// Whether a sentence in the body of `own` is paired with a sentence in the body of `other`.
    /// Generic sentences such as `}` do not count.
    fn bodies_overlap(&self, own: &BlockWithHead<'_>, other: &BlockWithHead<'_>) -> bool {
        let is_there = |index: usize| {
            self.partner(index)
                .is_some_and(|it| other.body().contains(&it.index()) && !is_generic(it))
        };
        own.body().any(is_there)
    }

    /// Whether two blocks match well enough to pair their heads, even if one head has an exact match elsewhere.
    /// Their bodies must share one identical sentence or two similar ones.
    /// Two sections also need similar headings: a very different heading over the same text counts as a new heading.
    fn is_strong_match(&self, own: &BlockWithHead<'_>, other: &BlockWithHead<'_>) -> bool {
        let own_head = self.document.joined(own.head.clone());
        let other_head = self.other.joined(other.head.clone());
        if matches!(own.block.kind(), BlockKind::Section(_))
            && Similarity::of(&own_head, &other_head) < Similarity::CARRIED
        {
            return false;
        }
        let shared = own.body().filter_map(|index| Some((index, self.partner(index)?)));
        let shared =
            shared.filter(|(_, it)| other.body().contains(&it.index()) && !is_generic(*it));
        shared
            .enumerate()
            .any(|(nth, (index, it))| nth > 0 || it.is_same(self.document.sentence(index)))
    }

    fn has_same_head(&self, own: &BlockWithHead<'_>) -> bool {
        let first = own.head.clone().next();
        first.is_some_and(|it| {
            self.partner(it).is_some_and(|other| other.is_same(self.document.sentence(it)))
        })
    }

    /// Returns the indices of the sentences that are used to find `own` in the other file. These are the sentences of
    /// its body, except that a subsection contributes only its heading.
    fn voters(&self, own: &BlockWithHead<'a>) -> impl Iterator<Item = usize> {
        let end = own.body().end;
        let next = move |&index: &usize| {
            let subsection = self.document.sentence(index).block().parent().filter(|parent| {
                matches!(parent.kind(), BlockKind::Section(_)) && parent.sentences().start == index
            });
            Some(subsection.map_or(index + 1, |it| it.sentences().end)).filter(|&next| next < end)
        };
        std::iter::successors(own.body().next(), next)
    }

    /// Finds the block in the other file to which most of this block's body went: over half of its paired sentences.
    /// Returns that block, how many sentences went there, and how many sentences were checked, paired or not.
    fn by_body(&self, own: &BlockWithHead<'a>) -> Option<(BlockWithHead<'a>, usize, usize)> {
        let mut votes = HashMap::<_, usize>::default();
        let mut voters = 0;
        let mut paired = 0;
        for index in self.voters(own).filter(|&it| !is_generic(self.document.sentence(it))) {
            voters += 1;
            let Some(partner) = self.partner(index) else { continue };
            paired += 1;
            let blocks = partner.block().outward().filter(|it| own.has_same_kind(*it));
            let mut blocks = blocks.filter_map(|block| BlockWithHead::new(block, self.other));
            if let Some(holder) = blocks.find(|it| !it.head.contains(&partner.index())) {
                *votes.entry(holder.block.index()).or_default() += 1;
            }
        }
        let (block, votes) = votes.into_iter().find(|&(_, votes)| 2 * votes > paired)?;
        Some((BlockWithHead::new(self.other.block(block), self.other)?, votes, voters))
    }

    /// Finds the other file's block that corresponds to `own`, going by the sentences in their bodies.
    /// Each block must be the other's best match, and they must share at least half of the smaller body.
    /// `reverse` is the same pairing of sentences, seen from the other file.
    fn counterpart(&self, own: &BlockWithHead<'a>, reverse: &Self) -> Option<BlockWithHead<'a>> {
        let (other, shared, own_size) = self.by_body(own)?;
        let (back, _, other_size) = reverse.by_body(&other)?;
        let is_mutual = back.block.index() == own.block.index();
        (is_mutual && 2 * shared >= own_size.min(other_size)).then_some(other)
    }

    /// Whether the headings above `own` and above `other` are both paired, but not with each other.
    fn has_other_parent(
        &self,
        own: &BlockWithHead<'a>,
        other: &BlockWithHead<'a>,
        reverse: &Self,
    ) -> bool {
        let parent = |document: &'a Document, it: &BlockWithHead<'_>| {
            document.sentence(it.head.start).parent()?.heading()
        };
        let parents = parent(self.document, own).zip(parent(self.other, other));
        parents.is_some_and(|(own, other)| {
            self.partner(own.index()).is_some_and(|partner| partner.index() != other.index())
                && reverse.partner(other.index()).is_some()
        })
    }
}

/// Corrects how heads (headings, table headers and code fence languages) are paired, going by the text below them.
/// For example, the port inserts a step, so upstream's "Step 2" must pair with the port's "Step 3".
pub fn correct_heads(matching: &mut Matching<'_>) {
    let upstream = matching.upstream.document;
    let port = matching.port.document;
    if std::ptr::eq(upstream, port) || upstream.is_empty() || port.is_empty() {
        return;
    }
    let side = |document: &'_ Document| vec![None; document.len()];
    let mut from = PairedFile { document: upstream, other: port, partners: side(upstream) };
    let mut to = PairedFile { document: port, other: upstream, partners: side(port) };
    for pair in &matching.pairs {
        if pair.placement == Placement::Kept {
            from.set(pair.upstream, Some(pair.port));
            to.set(pair.port, Some(pair.upstream));
        }
    }
    let mut released = Vec::new();
    let mut found = Vec::new();
    // Visit inner blocks first, because the pairing of a subsection's heading helps to pair the section around it.
    for own in upstream.blocks().rev().filter_map(|block| BlockWithHead::new(block, upstream)) {
        let current = from.by_head(&own);
        if current.as_ref().is_some_and(|current| from.bodies_overlap(&own, current)) {
            continue;
        }
        let counterpart = from.counterpart(&own, &to).filter(|other| {
            !from.has_same_head(&own) && !to.has_same_head(other)
                || from.is_strong_match(&own, other)
        });
        let mut release = |own: &BlockWithHead<'_>,
                           other: &BlockWithHead<'_>,
                           from: &mut PairedFile<'_>,
                           to: &mut PairedFile<'_>| {
            from.set(own.head.clone().into(), None);
            to.set(other.head.clone().into(), None);
            released.push(Heads { upstream: own.head.clone(), port: other.head.clone() });
        };
        if let Some(current) = current {
            let is_coincidence = !own.body().is_empty()
                && !current.body().is_empty()
                && (from.has_other_parent(&own, &current, &to)
                    || shares_only_step_number(&from, &own, &current));
            if counterpart.is_some()
                || to
                    .counterpart(&current, &from)
                    .is_some_and(|it| to.is_strong_match(&current, &it))
                || is_coincidence
            {
                release(&own, &current, &mut from, &mut to);
            }
        }
        let Some(other) = counterpart else { continue };
        if let Some(rival) = to.by_head(&other).filter(|rival| !to.bodies_overlap(&other, rival)) {
            release(&rival, &other, &mut from, &mut to);
        }
        let is_free = |side: &PairedFile<'_>, it: &BlockWithHead<'_>| {
            !it.head.is_empty() && it.head.clone().all(|index| side.partners[index].is_none())
        };
        if is_free(&from, &own) && is_free(&to, &other) {
            from.set(own.head.clone().into(), Some(other.head.clone().into()));
            to.set(other.head.clone().into(), Some(own.head.clone().into()));
            found.push(Heads { upstream: own.head, port: other.head });
        }
    }
    apply(matching, &released, found);
}

/// Whether two headings such as "Step 2: Rinse" and "Step 2: Pour" are alike by their number alone.
fn shares_only_step_number(
    from: &PairedFile<'_>,
    own: &BlockWithHead<'_>,
    other: &BlockWithHead<'_>,
) -> bool {
    let title = |document: &Document, head: &Range<usize>| {
        let label = document.sentence(head.start).step_label()?;
        Some(document.joined(head.clone())[label.len()..].to_owned())
    };
    let titles = title(from.document, &own.head).zip(title(from.other, &other.head));
    titles.is_some_and(|(own, other)| {
        own != other && Similarity::of(&own, &other) < Similarity::IN_A_GAP
    })
}

/// The sentences of a heading, a table header or a code fence's language, upstream and in the port.
struct Heads {
    upstream: Range<usize>,
    port: Range<usize>,
}

/// Updates `matching`: unpairs the sentences in `released`, and then pairs those in `found`.
fn apply(matching: &mut Matching<'_>, released: &[Heads], found: Vec<Heads>) {
    let upstream: HashSet<_> = released.iter().flat_map(|heads| heads.upstream.clone()).collect();
    let port: HashSet<_> = released.iter().flat_map(|heads| heads.port.clone()).collect();
    let is_released = |pair: &mut Pair| {
        pair.placement == Placement::Kept
            && (upstream.contains(&pair.upstream.start()) || port.contains(&pair.port.start()))
    };
    if !released.is_empty() {
        for pair in matching.pairs.extract_if(.., is_released) {
            matching.upstream.release(pair.upstream);
            matching.port.release(pair.port);
        }
    }
    for Heads { upstream: from, port: to } in found {
        // Skip sentences that are still paired, such as a heading that the port has moved to another file.
        if from.clone().all(|it| matching.upstream.is_free(it))
            && to.clone().all(|it| matching.port.is_free(it))
        {
            let upstream = matching.upstream.document;
            let port = matching.port.document;
            let is_same = same_text((upstream, from.clone()), (port, to.clone()));
            let renamed =
                matching.similarity(from.start, to.start).filter(|_| from.len() + to.len() == 2);
            let likeness =
                || Similarity::of(&upstream.joined(from.clone()), &port.joined(to.clone()));
            let similarity = (!is_same).then(|| renamed.unwrap_or_else(likeness));
            matching.add(from.into(), to.into(), similarity);
        }
    }
}
