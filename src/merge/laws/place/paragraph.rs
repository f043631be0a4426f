//! Checks that a merge keeps each sentence in its paragraph, and each item that the port added in its list.

use crate::align::is_generic;
use crate::merge::cause::Cause;
use crate::merge::laws::lineage::{Lineage, Side};
use crate::merge::laws::violation::{Text, Violation};
use crate::text::{Block, BlockKind, Sentence};

/// The search for a sentence's neighbours in its paragraph stops after this many sentences.
pub const MAX_SENTENCES_SEARCHED: usize = 64;

/// Checks a merged sentence that comes from only one side, upstream or the port. The sentence must keep the neighbours
/// in its paragraph. It must also keep its depth in quotes and lists.
pub fn other_paragraph<'a>(lineage: &Lineage<'a>, sentence: Sentence<'a>) -> Option<Violation> {
    let (side, own) = lineage.only_origin(sentence)?;
    let block = own.block().sentences();
    let before = side.document.run(block.start..own.index()).rev().take(MAX_SENTENCES_SEARCHED);
    let after = side.document.run(own.index() + 1..block.end).take(MAX_SENTENCES_SEARCHED);
    let block_neighbours = before.chain(after);
    let nearest = block_neighbours
        .clone()
        .find_map(|neighbour| Some((neighbour, side.to_result.of(neighbour)?)));
    let is_shared = block_neighbours.clone().any(|neighbour| side.to_old.of(neighbour).is_some());
    let stays = match nearest {
        Some((neighbour, made)) => {
            is_in_block_of(made, sentence)
                && (neighbour.index() < own.index()) == (made.index() <= sentence.index())
                || made.index() == sentence.index()
        }
        None => !is_shared,
    };
    let now = sentence.block().sentences();
    let mut ends = [now.start, now.end - 1].map(|index| lineage.result.sentence(index)).into_iter();
    let is_from_own_block = |it| side.from_result.of(it).is_some_and(|it| is_in_block_of(it, own));
    let has_joined = !is_shared && ends.any(|end| !is_generic(end) && !is_from_own_block(end));
    let setting = |it: Sentence<'_>| {
        (it.container().quotes, it.container().struck, it.container().textless_items)
    };
    let is_nested_alike = sentence.depth() == own.depth() || is_shared || side.text == Text::New;
    if stays && !has_joined && setting(sentence) == setting(own) && is_nested_alike {
        return None;
    }
    let violation = Violation::of(Cause::OtherParagraph, sentence);
    let block_neighbours = block_neighbours
        .take(if nearest.is_some() { 1 } else { MAX_SENTENCES_SEARCHED })
        .chain(nearest.map(|it| it.0));
    Some(match side.text {
        Text::New => {
            violation.blaming(Text::Result, [sentence]).relating(Text::New, block_neighbours)
        }
        _ => violation.blaming(Text::Port, block_neighbours),
    })
}

/// Returns a violation if the merged `sentence` starts a paragraph, although upstream and the port both have it in the
/// same paragraph as the sentence before it.
pub fn torn_paragraph<'a>(lineage: &Lineage<'a>, sentence: Sentence<'a>) -> Option<Violation> {
    if sentence.block().sentences().start != sentence.index() {
        return None;
    }
    let before = |side: &Side<'a>| {
        let own = side.from_result.of(sentence)?;
        side.to_result.of(own.previous().filter(|it| is_in_block_of(*it, own))?)
    };
    let (theirs, own) = (before(&lineage.new)?, before(&lineage.port)?);
    let is_torn = is_in_block_of(theirs, own) && !is_in_block_of(own, sentence);
    is_torn.then(|| {
        Violation::of(Cause::OtherParagraph, sentence).blaming(Text::Result, [own, sentence])
    })
}

/// Returns a violation if `sentence` starts an item that the port added, and the merge has moved the rest of its list
/// away from it.
pub fn left_behind<'a>(lineage: &Lineage<'a>, sentence: Sentence<'a>) -> Option<Violation> {
    let Lineage { new, port, .. } = lineage;
    let own =
        port.source_of(sentence).filter(|it| it.opens_item() && port.to_old.of(*it).is_none())?;
    let list = |it: Sentence<'_>| {
        let lists = it.block().outward().filter(|it| it.kind() == BlockKind::List);
        lists.last().map(Block::sentences)
    };
    let (in_port, in_result) = list(own).zip(list(sentence))?;
    let mut merged_list = lineage.result.run(in_result.clone());
    if in_result.start != sentence.index() || merged_list.any(|it| new.from_result.of(it).is_some())
    {
        return None;
    }
    // An item that upstream has removed, or turned into a paragraph, has not moved away.
    let has_left = |it: &Sentence<'_>| {
        port.to_result.of(*it).is_some_and(|it| it.depth() > 0 && !in_result.contains(&it.index()))
            && port.to_old.of(*it).is_some()
    };
    let others = Vec::from_iter(port.document.run(in_port).filter(has_left));
    (!others.is_empty())
        .then(|| Violation::of(Cause::OtherParagraph, sentence).blaming(Text::Port, others))
}

pub fn is_in_block_of(a: Sentence<'_>, b: Sentence<'_>) -> bool {
    a.block().index() == b.block().index()
}
