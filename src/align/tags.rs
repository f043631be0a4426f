//! Corrects how identical opening and closing tags are paired, going by the text between them.
//!
//! A file may have many lines such as `:::note` or `</details>`. If one such box is dropped, pairing equal lines in
//! order can match its opening tag with that of the next box.

use foldhash::HashMap;

use super::exact::is_generic;
use super::matching::Matching;
use super::pair::{Pair, Placement, Run};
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
    let mut by_upstream = HashMap::default();
    let mut by_port = HashMap::default();
    let mut votes = HashMap::<_, (usize, [&Enclosure<'_>; 2])>::default();
    for (nth, pair) in matching.pairs.iter().enumerate() {
        let sentence = upstream.sentence(pair.upstream.start());
        if pair.placement != Placement::Kept {
            continue;
        }
        if Enclosures::has_tag(sentence) && is_exact(pair) {
            by_upstream.insert(pair.upstream.start(), nth);
            by_port.insert(pair.port.start(), nth);
        } else if !is_generic(sentence)
            && let Some(own) = in_upstream.outward(pair.upstream.start()).next()
            && let Some(other) = in_port.outward(pair.port.start()).next()
        {
            votes.entry((own.open, other.open)).or_insert((0, [own, other])).0 += 1;
        }
    }
    let mut votes = Vec::from_iter(votes);
    // The best match comes last, so that it overrules the others.
    votes.sort_by_key(|&(opens, (count, _))| (count, std::cmp::Reverse(opens)));
    for (_, (_, [own, other])) in votes {
        for (from, to) in [(own.open, other.open), (own.close, other.close)] {
            if !upstream.sentence(from).is_same(port.sentence(to)) {
                continue;
            }
            match (by_upstream.get(&from).copied(), by_port.get(&to).copied()) {
                (Some(first), Some(second)) => {
                    let displaced = matching.pairs[first].port;
                    matching.pairs[second].port = displaced;
                    matching.pairs[first].port = Run::one(to);
                    by_port.extend([(displaced.start(), second), (to, first)]);
                }
                (Some(nth), None) if matching.port.is_free(to) => {
                    let displaced = std::mem::replace(&mut matching.pairs[nth].port, Run::one(to));
                    matching.port.release(displaced);
                    matching.port.take(Run::one(to));
                    by_port.remove(&displaced.start());
                    by_port.insert(to, nth);
                }
                (None, Some(nth)) if matching.upstream.is_free(from) => {
                    let displaced =
                        std::mem::replace(&mut matching.pairs[nth].upstream, Run::one(from));
                    matching.upstream.release(displaced);
                    matching.upstream.take(Run::one(from));
                    by_upstream.remove(&displaced.start());
                    by_upstream.insert(from, nth);
                }
                _ => {}
            }
        }
    }
}

fn is_exact(pair: &Pair) -> bool {
    pair.similarity.is_none() && pair.upstream.range().len() == 1 && pair.port.range().len() == 1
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
