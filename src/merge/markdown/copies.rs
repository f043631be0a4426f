//! Corrects the pairs when upstream has copied text that the port dropped, so that the copy counts as new text.
//!
//! Say that the port dropped the example "With yarn:". Upstream then edits that example, and adds "With deno:" with the
//! commands of the old one. Equal lines pair first, so the new example looks like the dropped one, and the edited
//! example looks new. A sync would skip the wrong one. So the titles above the two decide which is the dropped text.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::align::{Alignment, Pair, Placement, Similarity};
use crate::text::{Document, Enclosures, Sentence, words};

/// Limits two searches for the match of dropped text: how many parts are tried before and after the copy, and how many
/// sentences are tried for each dropped sentence.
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
    let mut search = Search::new(old_to_new);
    let by_part = old_to_port.dropped.chunk_by(|&a, &b| search.old.of(a) == search.old.of(b));
    let mut unpaired = HashSet::default();
    let mut corrected = Vec::new();
    for dropped in Vec::from_iter(by_part) {
        if let Some(original) = search.take_original(dropped) {
            unpaired.extend(dropped.iter().copied());
            corrected.extend(in_order((&search.old, dropped), (&search.new, &original)));
        }
    }
    pairs.retain(|it| !unpaired.contains(&it.upstream.start()));
    // A sentence that upstream joined to a carried one is still in a pair.
    let paired = HashSet::from_iter(pairs.iter().flat_map(|it| it.upstream.range()));
    pairs.extend(corrected.into_iter().filter(|it| !paired.contains(&it.upstream.start())));
    pairs
}

/// Searches the new upstream for the edited originals of dropped text.
struct Search<'a> {
    old_to_new: &'a Alignment<'a>,
    old: Parts<'a>,
    new: Parts<'a>,
    /// How many parts of `old` have each word in their title.
    parts_with_word: HashMap<&'a str, usize>,
    /// The parts of `new` that have new text, ascending.
    with_new_text: Vec<usize>,
    /// The parts of `new` that were found to be originals.
    taken: HashSet<usize>,
}

impl<'a> Search<'a> {
    fn new(old_to_new: &'a Alignment<'a>) -> Self {
        let (old, new) = old_to_new.documents();
        let [old, new] = [old, new].map(Parts::new);
        let mut parts_with_word = HashMap::default();
        for word in (0..old.starts.len()).flat_map(|part| old.title_words(part)) {
            *parts_with_word.entry(word).or_default() += 1;
        }
        let mut with_new_text = Vec::from_iter(old_to_new.added.iter().map(|&it| new.of(it)));
        with_new_text.dedup();
        Self { old_to_new, old, new, parts_with_word, with_new_text, taken: HashSet::default() }
    }

    /// Scores how well the title of a new `part` fits an old title with the given `words`. Greater is better.
    ///
    /// A word that few titles have, such as "yarn", says more than one that many have, such as "With". Numbers only
    /// break ties, since titles get renumbered.
    fn title_score(&self, part: usize, words: &HashSet<&str>) -> (usize, usize) {
        let shared = self.new.title_words(part).into_iter().filter(|it| words.contains(it));
        let (words, numbers): (Vec<_>, Vec<_>) =
            shared.partition(|it| it.contains(char::is_alphabetic));
        let rarity = |word: &&str| 100 * self.old.starts.len() / self.parts_with_word[word];
        (words.iter().map(rarity).sum(), numbers.len())
    }

    /// If the `dropped` sentences of one old part are paired with a copy, returns the sentences of their original.
    fn take_original(&mut self, dropped: &[usize]) -> Option<Vec<usize>> {
        let Alignment { pairs, added, .. } = self.old_to_new;
        let pair_of = |sentence: &usize| {
            Some(&pairs[pairs.binary_search_by_key(sentence, |it| it.upstream.start()).ok()?])
        };
        let own_pairs = Vec::from_iter(dropped.iter().filter_map(pair_of));
        let partners = HashSet::from_iter(own_pairs.iter().flat_map(|it| it.port.range()));
        let free = |part: usize| {
            let is_free = |it: &usize| partners.contains(it) || added.binary_search(it).is_ok();
            Vec::from_iter(self.new.sentences(part).filter(is_free))
        };
        let words = self.old.title_words(self.old.of(dropped[0]));
        let score = |part: &usize| self.title_score(*part, &words);
        let copy = own_pairs.iter().map(|it| self.new.of(it.port.start())).min_by_key(score)?;
        let is_like_copy = |part: &usize| {
            let [copy, other] = [copy, *part].map(|it| self.new.body(&free(it)));
            !copy.is_empty() && Similarity::of(&copy, &other) >= Similarity::IN_A_GAP
        };
        let middle = self.with_new_text.partition_point(|&it| it < copy);
        let near = self.with_new_text[middle.saturating_sub(MAX_CANDIDATES)..].iter().copied();
        let near = near.take(2 * MAX_CANDIDATES).filter(|it| !self.taken.contains(it));
        let original =
            near.filter(|it| score(it) > score(&copy)).filter(is_like_copy).max_by_key(score)?;
        let sentences = free(original);
        self.taken.insert(original);
        Some(sentences)
    }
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
