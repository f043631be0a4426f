//! Scores how likely a port block is to be a rewrite of an upstream block, going by their sizes and their words.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::align::word_ids::{WordIds, id};
use crate::model::side::{PORT, UPSTREAM};
use crate::model::spliced;
use crate::text::{Document, MarkKind, Sentence, words};

/// The hashes of common English words such as "the". They reveal a text's language, but not its subject.
static FUNCTION_WORDS: LazyLock<HashSet<u32>> = LazyLock::new(|| {
    const ALL: &str = "a an the and or but if then than so as of to in on at by for from with into \
        up out is are was be been has have do does not no it its this that these those you your we \
        our they them s t will can when what which each all any one only use";
    let mut ids = HashSet::default();
    words::hashes(ALL, |hash| _ = ids.insert(id(hash)));
    ids
});

/// A port file is a translation if less than this percentage of its unpaired prose words are in upstream's language.
/// Untranslated English is well above this: words such as "the" and "of" alone make up a third of it.
const KNOWN_PERCENT: usize = 22;

/// The fewest words of unpaired prose that a port file needs to count as a translation, if that prose is all ASCII.
const MIN_WORDS_FOR_LANGUAGE: usize = 6;

/// Makes rare words count more when blocks are compared. A word's weight is this number, divided by the square root of
/// how often the word occurs in the unpaired sentences of both files.
const RARE_WORD_WEIGHT: u32 = 60;

/// The percentage of words that two blocks usually share if they have the same language and subject.
/// Rare words count more in this percentage.
const EXPECTED_OVERLAP_PERCENT: i32 = 26;

/// Added to the word counts of two blocks before comparing them, so that a few words do not skew a short block's ratio.
const SIZE_PADDING: u32 = 4;

/// The words of the unpaired sentences of an upstream file and its port file.
pub struct Vocabulary {
    /// The words of upstream's and the port's unpaired sentences, as indices into `words`.
    sentences: [WordIds; 2],
    words: Vec<Word>,
    /// Whether the port is in another language. Then only code, names and numbers can be shared.
    pub is_translation: bool,
    /// The mean number of words in a block of prose, upstream and in the port. Block sizes are scaled by these, since
    /// one language may need more words than another. Both are 1 unless the port is a translation.
    mean_sizes: [u32; 2],
}

/// One distinct word of the unpaired sentences.
struct Word {
    /// How often the word occurs upstream, and in the port.
    counts: [u32; 2],
    is_function_word: bool,
}

/// The words and the size of a block, from which its likeness to another block is scored.
#[derive(Clone, Default)]
pub struct Profile {
    /// The block's words that also occur in the other file's unpaired sentences, sorted by index.
    shared: Vec<WeightedWord>,
    /// The summed weights of the block's distinct words. Rare words weigh more, and words such as "the" nothing.
    /// In a translation, only the words in `shared` count.
    weight: u32,
    /// How many words the block has.
    pub size: u32,
    sentences: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct WeightedWord {
    id: u32,
    weight: u32,
}

impl Profile {
    /// Combines the words and sizes of several blocks, as if they were one block.
    pub fn joined<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.weight += part.weight - shared_weight(&all.shared, &part.shared);
            all.size += part.size;
            all.sentences += part.sentences;
            all.shared.extend(&part.shared);
            all.shared.sort_unstable();
            all.shared.dedup();
        }
        all
    }
}

impl Vocabulary {
    pub fn new(documents: [&Document; 2], free: [&[usize]; 2]) -> Self {
        let mut all_words = Vec::<Word>::new();
        let mut indices = HashMap::with_capacity(2 * (free[UPSTREAM].len() + free[PORT].len()));
        let mut count = |side: usize, id: u32| {
            let index = *indices.entry(id).or_insert_with(|| {
                all_words
                    .push(Word { counts: [0; 2], is_function_word: FUNCTION_WORDS.contains(&id) });
                all_words.len() as u32 - 1
            });
            all_words[index as usize].counts[side] += 1;
            index
        };
        let sentences = [UPSTREAM, PORT].map(|side| {
            let mut word_ids = WordIds::with_capacity(free[side].len(), documents[side].len());
            for sentence in free[side].iter().map(|&index| documents[side].sentence(index)) {
                let ids = word_ids.push(sentence.index(), &with_addresses_as_words(sentence));
                ids.iter_mut().for_each(|id| *id = count(side, *id));
            }
            word_ids
        });
        let prose = |side: usize| {
            let all = free[side].iter().map(move |&index| documents[side].sentence(index));
            all.filter(|it| it.is_prose() || it.level() > 0)
        };
        let words = |side: usize| {
            let own = &sentences[side];
            let indices = prose(side).flat_map(move |it| own.get(it.index()).unwrap_or_default());
            indices.map(|&index| &all_words[index as usize])
        };
        let sizes = [UPSTREAM, PORT].map(|side| words(side).count());
        // Upstream is in English if more than a tenth of its words are English function words.
        let function_words = words(UPSTREAM).filter(|it| it.is_function_word).count();
        let is_english = 10 * function_words > sizes[UPSTREAM];
        let is_known = |it: &&Word| it.counts[UPSTREAM] > 0 || is_english && it.is_function_word;
        let can_tell_language =
            sizes[PORT] >= MIN_WORDS_FOR_LANGUAGE || prose(PORT).any(|it| !it.text().is_ascii());
        let is_translation = can_tell_language
            && 100 * words(PORT).filter(is_known).count() < KNOWN_PERCENT * sizes[PORT];
        let mean_sizes = [UPSTREAM, PORT].map(|side| {
            let blocks = prose(side).filter(|it| it.starts_block()).count();
            if is_translation { (sizes[side] / blocks.max(1)) as u32 + SIZE_PADDING } else { 1 }
        });
        Self { sentences, words: all_words, is_translation, mean_sizes }
    }

    /// Collects the words and the size of the `sentences` at these indices. `side` is [`UPSTREAM`] or [`PORT`].
    pub fn profile(&self, side: usize, sentences: impl Iterator<Item = usize> + Clone) -> Profile {
        let mut profile =
            Profile { sentences: sentences.clone().count() as u32, ..Profile::default() };
        let all = sentences.flat_map(|index| self.sentences[side].get(index).unwrap_or_default());
        let mut indices = Vec::new();
        let is_shared = |index: u32| !self.words[index as usize].counts.contains(&0);
        for &index in all {
            profile.size += 1;
            if (is_shared(index) || !self.is_translation)
                && !self.words[index as usize].is_function_word
            {
                indices.push(index);
            }
        }
        indices.sort_unstable();
        indices.dedup();
        for index in indices {
            let [in_upstream, in_port] = self.words[index as usize].counts;
            let weight = RARE_WORD_WEIGHT / (in_upstream + in_port).isqrt();
            profile.weight += weight;
            profile.shared.extend(is_shared(index).then_some(WeightedWord { id: index, weight }));
        }
        profile
    }

    /// Scores upstream's block `a` against the port's block `b`. Above zero, one may be a rewrite of the other.
    /// In the same language, the blocks must share words. In a translation, a similar size and number of
    /// sentences is enough, unless their code or numbers differ.
    pub fn score(&self, a: &Profile, b: &Profile) -> i32 {
        let percent = |part: u64, whole: u64| (100 * part / whole.max(1)) as i32;
        let [size_a, size_b] = [(a, PORT), (b, UPSTREAM)].map(|(it, other)| {
            u64::from(it.size + SIZE_PADDING) * u64::from(self.mean_sizes[other])
        });
        let size = percent(size_a.min(size_b), size_a.max(size_b));
        let shared = u64::from(shared_weight(&a.shared, &b.shared));
        if self.is_translation {
            let unshared = u64::from(a.weight + b.weight) - 2 * shared;
            let evidence = (3 * shared as i32 - unshared as i32 / 2) / 6;
            let sentences =
                percent(a.sentences.min(b.sentences).into(), a.sentences.max(b.sentences).into());
            // The score rises if the smaller block has over 35% of the larger one's size, and if the ratio of their
            // sentence counts is over 60%. The effect of shared and unshared words is capped.
            return (size - 35) / 2 + (sentences - 60) / 4 + evidence.clamp(-15, 40);
        }
        // Add the weight of one rare word to the divisor, so that one shared word cannot make two short blocks match.
        let weight =
            (u64::from(a.weight) * u64::from(b.weight)).isqrt() + u64::from(RARE_WORD_WEIGHT);
        let overlap = percent(shared, weight);
        overlap - EXPECTED_OVERLAP_PERCENT + (size - 60) / 5
    }
}

/// Returns the text of `sentence` with the address of each link turned into one word, however long the address is.
fn with_addresses_as_words(sentence: Sentence<'_>) -> Cow<'_, str> {
    let text = sentence.text();
    let addresses = sentence.marks().filter(|mark| mark.0 == MarkKind::Target).map(|(_, range)| {
        let word = text[range.clone()].replace(|c| !words::joins(c), "");
        (range, format!(" {word} "))
    });
    let addresses = Vec::from_iter(addresses);
    if addresses.is_empty() { text.into() } else { spliced(text, addresses).into() }
}

fn shared_weight(mut a: &[WeightedWord], mut b: &[WeightedWord]) -> u32 {
    let mut weight = 0;
    while let ([first, ..], [other, ..]) = (a, b) {
        weight += if first.id == other.id { first.weight } else { 0 };
        a = &a[usize::from(first.id <= other.id)..];
        b = &b[usize::from(other.id <= first.id)..];
    }
    weight
}
