//! Tells upstream's new text from the dropped text that it was copied from.
//!
//! Say that the port dropped the example "With yarn:". Upstream then edits that example, and adds "With deno:" with the
//! commands of the old one. Equal lines pair first, so the new example looks like the dropped one, and the edited
//! example looks new. A sync would skip the wrong one. So the titles above the two decide which is the dropped text.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::align::{Alignment, Pair, Placement, Similarity};
use crate::text::{Document, Enclosures, Sentence, words};

/// How many parts in each direction, or sentences, are tried as the counterpart of dropped text.
const MAX_CANDIDATES: usize = 16;

/// Only this many sentences of a part are compared. With [`MAX_CANDIDATES`], the limit keeps the work linear.
const MAX_SENTENCES: usize = 256;

/// A document, cut into parts. Each part starts at a title: a parent such as a heading, a bold label or an opening tag.
struct Parts<'a> {
    document: &'a Document,
    starts: Vec<usize>,
}

impl<'a> Parts<'a> {
    fn new(document: &'a Document) -> Self {
        let tags = Enclosures::of(document.sentences());
        let parents = document.sentences().filter_map(Sentence::parent);
        let titles = HashSet::from_iter(
            parents.map(Sentence::index).chain(tags.all.iter().map(|it| it.open)),
        );
        let is_title = |it: &Sentence<'_>| {
            titles.contains(&it.index())
                || it.level() > 0 && it.starts_block()
                || it.is_bold_label()
        };
        let starts = document.sentences().filter(|it| it.index() == 0 || is_title(it));
        Self { document, starts: starts.map(Sentence::index).collect() }
    }

    fn of(&self, sentence: usize) -> usize {
        self.starts.partition_point(|&start| start <= sentence) - 1
    }

    fn is_title(&self, sentence: usize) -> bool {
        self.starts.binary_search(&sentence).is_ok()
    }

    /// Returns the indices of the part's sentences, up to [`MAX_SENTENCES`].
    fn sentences(&self, part: usize) -> Range<usize> {
        let end = self.starts.get(part + 1).copied().unwrap_or(self.document.len());
        self.starts[part]..end.min(self.starts[part] + MAX_SENTENCES)
    }

    /// Returns the words of the part's title and of the parents above it.
    fn title_words(&self, part: usize) -> HashSet<&'a str> {
        let title = self.document.sentence(self.starts[part]);
        let texts = title.ancestors().chain([title]).map(Sentence::text);
        texts.flat_map(|text| words::ranges(text).map(|word| &text[word])).collect()
    }

    /// Joins the texts of `sentences`, without the part's title.
    fn body(&self, sentences: &[usize]) -> String {
        let body = sentences.iter().filter(|&&it| !self.is_title(it));
        let body = body.map(|&it| self.document.sentence(it).text());
        Vec::from_iter(body).join(" ")
    }
}

/// Returns the pairs of `old_to_new`. If text that the port dropped is paired with a copy under another title, pairs it
/// with the edited original instead.
pub fn without_copies(old_to_new: &Alignment<'_>, old_to_port: &Alignment<'_>) -> Vec<Pair> {
    let mut pairs = old_to_new.pairs.clone();
    if old_to_port.dropped.is_empty() || old_to_new.added.is_empty() {
        return pairs;
    }
    let (old, new) = old_to_new.documents();
    let [old_parts, new_parts] = [old, new].map(Parts::new);
    let mut parts_with_word = HashMap::<_, usize>::default();
    for word in (0..old_parts.starts.len()).flat_map(|part| old_parts.title_words(part)) {
        *parts_with_word.entry(word).or_default() += 1;
    }
    let mut with_new_text = Vec::from_iter(old_to_new.added.iter().map(|&it| new_parts.of(it)));
    with_new_text.dedup();
    let pair_of = |sentence: usize| {
        let nth = old_to_new.pairs.binary_search_by_key(&sentence, |it| it.upstream.start());
        nth.ok().map(|nth| &old_to_new.pairs[nth])
    };

    let mut unpaired = HashSet::default();
    let mut taken = HashSet::default();
    let mut corrected = Vec::new();
    for dropped in old_to_port.dropped.chunk_by(|&a, &b| old_parts.of(a) == old_parts.of(b)) {
        let title_words = old_parts.title_words(old_parts.of(dropped[0]));
        // A word that few titles have, such as "yarn", says more than one that many have, such as "With". Numbers only
        // break ties, since they shift.
        let fit = |part: usize| {
            let shared =
                new_parts.title_words(part).into_iter().filter(|it| title_words.contains(it));
            let (words, numbers): (Vec<_>, Vec<_>) =
                shared.partition(|it| it.contains(char::is_alphabetic));
            let rarity = |word: &&str| 100 * old_parts.starts.len() / parts_with_word[word];
            (words.iter().map(rarity).sum::<usize>(), numbers.len())
        };
        let own_pairs = Vec::from_iter(dropped.iter().filter_map(|&it| pair_of(it)));
        let partners = HashSet::from_iter(own_pairs.iter().flat_map(|it| it.port.range()));
        let Some(supposed) =
            own_pairs.iter().map(|it| new_parts.of(it.port.start())).min_by_key(|&it| fit(it))
        else {
            continue;
        };
        let free = |part: usize| {
            let is_free =
                |it: &usize| partners.contains(it) || old_to_new.added.binary_search(it).is_ok();
            Vec::from_iter(new_parts.sentences(part).filter(is_free))
        };
        let is_original = |part: &usize| {
            let [copy, original] = [supposed, *part].map(|it| new_parts.body(&free(it)));
            !copy.is_empty() && Similarity::of(&copy, &original) >= Similarity::IN_A_GAP
        };
        let middle = with_new_text.partition_point(|&it| it < supposed);
        let near = with_new_text[middle.saturating_sub(MAX_CANDIDATES)..].iter().copied();
        let near = near.take(2 * MAX_CANDIDATES).filter(|it| !taken.contains(it));
        let better = near.filter(|&it| fit(it) > fit(supposed)).filter(is_original);
        let Some(original) = better.max_by_key(|&it| fit(it)) else { continue };
        taken.insert(original);
        unpaired.extend(own_pairs.iter().map(|it| it.upstream.start()));
        corrected.extend(in_order((&old_parts, dropped), (&new_parts, &free(original))));
    }
    pairs.retain(|it| !unpaired.contains(&it.upstream.start()));
    // A sentence that upstream joined to a carried one is still in a pair.
    let paired = HashSet::from_iter(pairs.iter().flat_map(|it| it.upstream.range()));
    pairs.extend(corrected.into_iter().filter(|it| !paired.contains(&it.upstream.start())));
    pairs
}

/// Pairs the given sentences of `old` and of `new` in order, each with the most similar of the next few.
fn in_order(
    (old, from): (&Parts<'_>, &[usize]),
    (new, mut to): (&Parts<'_>, &[usize]),
) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for own in from.iter().map(|&it| old.document.sentence(it)) {
        let next = to.iter().take(MAX_CANDIDATES).map(|&it| new.document.sentence(it)).enumerate();
        let next = next.filter(|(_, it)| it.container() == own.container());
        let scored = next.map(|(nth, it)| (Similarity::of(own.text(), it.text()), Reverse(nth)));
        // The two titles belong together, however few words they share.
        let is_title = |nth: usize| old.is_title(own.index()) && new.is_title(to[nth]);
        let fitting =
            scored.filter(|&(it, Reverse(nth))| it >= Similarity::IN_A_GAP || is_title(nth));
        let Some((similarity, Reverse(nth))) = fitting.max() else { continue };
        pairs.push(Pair {
            upstream: (own.index()..own.index() + 1).into(),
            port: (to[nth]..to[nth] + 1).into(),
            similarity: (!own.is_same(new.document.sentence(to[nth]))).then_some(similarity),
            placement: Placement::Kept,
        });
        to = &to[nth + 1..];
    }
    pairs
}
