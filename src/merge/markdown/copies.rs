//! Tells upstream's new text from the dropped text that it was copied from.
//!
//! Say that the port dropped the example "With yarn:". Upstream then edits that example, and adds "With deno:" with the
//! commands of the old one. Equal lines pair first, so the new example looks like the dropped one in another place.
//! A sync would skip it, although the port has never declined it.

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::align::{Alignment, Pair, Placement, Similarity};
use crate::text::{Document, Sentence};

/// Only this many sentences under a parent are compared and unpaired. The limit keeps the work linear.
const MAX_SENTENCES: usize = 256;

/// Returns the pairs of `old_to_new`, without those that lead from dropped text to such a copy. The dropped text's
/// parent is paired with itself instead.
pub fn without_copies(old_to_new: &Alignment<'_>, old_to_port: &Alignment<'_>) -> Vec<Pair> {
    let (old, new) = old_to_new.documents();
    let is_dropped = |index: usize| old_to_port.dropped.binary_search(&index).is_ok();
    let in_old = LazyCell::new(|| by_text(old));
    let in_new = LazyCell::new(|| by_text(new));
    let parents = old_to_new.pairs.iter().filter_map(|pair| {
        let was = old.sentence(pair.upstream.start()).parent()?;
        let is = new.sentence(pair.port.start()).parent()?;
        (is_dropped(was.index()) && was.text() != is.text()).then_some((was.index(), is.index()))
    });
    let mut parents = Vec::from_iter(parents);
    parents.dedup();
    let mut in_copies = HashSet::default();
    let mut originals = HashMap::default();
    for (was, is) in parents.into_iter().map(|(was, is)| (old.sentence(was), new.sentence(is))) {
        let is_new = !in_old.contains_key(is.text()) && in_old[was.text()].is_some();
        let Some(&Some(original)) = in_new.get(was.text()).filter(|_| is_new) else { continue };
        let texts = [is, original].map(|it| new.joined(under(new, it)));
        // If the two texts are unlike, upstream has really moved some of the dropped text.
        if is.ancestors().all(|it| it.index() != original.index())
            && Similarity::of(&texts[0], &texts[1]) >= Similarity::IN_A_GAP
        {
            in_copies.extend(is.index()..under(new, is).end);
            originals.insert(original.index(), was.index());
        }
    }
    let parents = HashSet::from_iter(originals.values());
    let mut pairs = old_to_new.pairs.clone();
    pairs.retain(|it| {
        let is_replaced = it.upstream.range().any(|from| parents.contains(&from))
            || it.port.range().any(|to| originals.contains_key(&to));
        let leads_to_copy = is_dropped(it.upstream.start()) && in_copies.contains(&it.port.start());
        !is_replaced && !leads_to_copy
    });
    pairs.extend(originals.iter().map(|(&to, &from)| Pair {
        upstream: (from..from + 1).into(),
        port: (to..to + 1).into(),
        similarity: None,
        placement: Placement::Kept,
    }));
    pairs
}

/// Maps each text in `document` to its sentence, or to `None` if several sentences have it.
fn by_text(document: &Document) -> HashMap<&str, Option<Sentence<'_>>> {
    let mut all = HashMap::default();
    for sentence in document.sentences() {
        all.entry(sentence.text()).and_modify(|only| *only = None).or_insert(Some(sentence));
    }
    all
}

/// Returns the indices of the sentences that stand under `parent`.
fn under(document: &Document, parent: Sentence<'_>) -> Range<usize> {
    let start = parent.index() + 1;
    let is_under = |it: &Sentence<'_>| it.ancestors().any(|it| it.index() == parent.index());
    start
        ..start
            + document.run(start..document.len()).take(MAX_SENTENCES).take_while(is_under).count()
}
