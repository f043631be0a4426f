//! Corrects how identical opening and closing tags are paired, going by the text between them.
//!
//! A file may have many lines such as `:::note` or `</details>`. If one such box is dropped, pairing equal lines in
//! order can match its opening tag with that of the next box.

use foldhash::HashMap;

use super::exact::is_generic;
use super::matching::Matching;
use super::pair::Placement;
use super::partners::Partners;
use crate::model::side::{PORT, UPSTREAM};
use crate::text::{Enclosure, Enclosures};

/// An enclosure is the text between an opening and a closing tag. For each upstream enclosure, finds the port's
/// enclosure that has most of its text, and pairs their tags.
///
/// Only identical sentences change partners, so no count of verdicts changes.
pub fn correct(matching: &mut Matching<'_>) {
    if !may_be_mispaired(matching) {
        return;
    }
    let (upstream, port) = (matching.upstream.document, matching.port.document);
    let [in_upstream, in_port] = [upstream, port].map(|it| Enclosures::of(it.sentences()));
    let mut votes = HashMap::<_, (usize, [&Enclosure<'_>; 2])>::default();
    for pair in matching.pairs.iter().filter(|it| it.placement == Placement::Kept) {
        let sentence = upstream.sentence(pair.upstream.start());
        let is_identical_tag = Enclosures::has_tag(sentence) && pair.similarity.is_none();
        if !is_identical_tag
            && !is_generic(sentence)
            && let Some(own) = in_upstream.outward(pair.upstream.start()).next()
            && let Some(other) = in_port.outward(pair.port.start()).next()
        {
            votes.entry((own.open, other.open)).or_insert((0, [own, other])).0 += 1;
        }
    }
    let mut votes = Vec::from_iter(votes);
    // The best match comes last, so that it overrules the others.
    votes.sort_by_key(|&(opens, (count, _))| (count, std::cmp::Reverse(opens)));
    let mut partners = Partners::new(matching);
    for (_, (_, [own, other])) in votes {
        for (from, to) in [(own.open, other.open), (own.close, other.close)] {
            let (side, current, wanted) = match (partners.of(UPSTREAM, from), partners.of(PORT, to))
            {
                (Some(current), _) => (PORT, current, to),
                (None, Some(current)) => (UPSTREAM, current, from),
                (None, None) => continue,
            };
            if partners.can_trade(side, current, wanted) {
                partners.trade(side, current, wanted);
            }
        }
    }
}

/// Whether a tag is unpaired, or some pairs are out of order. If neither is true, no tag can have a wrong partner.
fn may_be_mispaired(matching: &mut Matching<'_>) -> bool {
    matching.pairs.sort_by_key(|pair| pair.upstream.start);
    let here = matching.pairs.iter().filter(|pair| pair.placement == Placement::Kept);
    let mut free = [&matching.upstream, &matching.port]
        .into_iter()
        .flat_map(|side| side.free().map(|index| side.sentence(index)));
    !matching.pairs.is_empty()
        && (!here.is_sorted_by_key(|pair| pair.port.start) || free.any(Enclosures::has_tag))
}
