//! How likely it is that one block says what another does, going by size and by words.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use crate::align::bag::{Bags, id};
use crate::model::spliced;
use crate::text::{Document, MarkKind, Sentence, words};

/// These say nothing of what a text is about, and much of its language.
static FUNCTION_WORDS: LazyLock<HashSet<u32>> = LazyLock::new(|| {
    const ALL: &str = "a an the and or but if then than so as of to in on at by for from with into \
        up out is are was be been has have do does not no it its this that these those you your we \
        our they them s t will can when what which each all any one only use";
    let mut ids = HashSet::default();
    words::hashes(ALL, |hash| _ = ids.insert(id(hash)));
    ids
});

/// With less than this share of its words known from upstream, the port is in another language.
/// In one language, function words alone make up a third.
const KNOWN_PERCENT: usize = 22;

/// So few words do not tell a language, unless they are in another script.
const FEWEST_WORDS: usize = 6;

/// The weight of a word that each side has once. The more common it is, the less it weighs.
const RARE: u32 = 60;

/// Two blocks of one language share about this percentage of their words' weight, or more, if they
/// are about the same thing.
const OVERLAP: i32 = 26;

/// Added to both sizes, since a few words more or less say nothing of a short block.
const SLACK: u32 = 4;

/// The words of the sentences that have no partner, on both sides.
pub struct Vocabulary {
    bags: [Bags; 2],
    /// How often each side has each word.
    counts: HashMap<u32, [u32; 2]>,
    /// Whether the port is in another language. Then only code, names and numbers can be shared.
    pub is_translation: bool,
    /// For each side, the mean size of a block of prose.
    mean_sizes: [u32; 2],
}

/// What a block is compared by.
#[derive(Clone, Default)]
pub struct Profile {
    /// Its words that the other file has too, ascending, each with its weight.
    shared: Vec<(u32, u32)>,
    /// The weight of the words that a counterpart could have.
    weight: u32,
    /// How many words it has.
    pub size: u32,
    sentences: u32,
}

impl Profile {
    /// The profile of several blocks as one.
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
        let mut counts = HashMap::<_, [u32; 2]>::default();
        let bags = [0, 1].map(|side| {
            let mut bags = Bags::with_room(free[side].len(), documents[side].len());
            for &index in free[side] {
                bags.push(index, &with_addresses_as_words(documents[side].sentence(index)));
                let words = bags.get(index).unwrap_or_default();
                words.iter().for_each(|&word| counts.entry(word).or_default()[side] += 1);
            }
            bags
        });
        let prose = |side: usize| {
            let all = free[side].iter().map(move |&index| documents[side].sentence(index));
            all.filter(|it| it.is_prose() || it.level() > 0)
        };
        let words = |side: usize| {
            let bags = &bags[side];
            prose(side).flat_map(move |it| bags.get(it.index()).unwrap_or_default())
        };
        let sizes = [0, 1].map(|side| words(side).count());
        let is_english = 10 * words(0).filter(|it| FUNCTION_WORDS.contains(it)).count() > sizes[0];
        let is_known = |it: &&u32| counts[*it][0] > 0 || is_english && FUNCTION_WORDS.contains(it);
        let is_telling = sizes[1] >= FEWEST_WORDS || prose(1).any(|it| !it.text().is_ascii());
        let is_translation =
            is_telling && 100 * words(1).filter(is_known).count() < KNOWN_PERCENT * sizes[1];
        let mean_sizes = [0, 1].map(|side| {
            let blocks = prose(side).filter(|it| it.starts_block()).count();
            if is_translation { (sizes[side] / blocks.max(1)) as u32 + SLACK } else { 1 }
        });
        Self { bags, counts, is_translation, mean_sizes }
    }

    /// The profile of these sentences of upstream, if `side` is 0, or else of the port.
    pub fn profile(&self, side: usize, sentences: impl Iterator<Item = usize> + Clone) -> Profile {
        let mut profile =
            Profile { sentences: sentences.clone().count() as u32, ..Profile::default() };
        let all = sentences.flat_map(|index| self.bags[side].get(index).unwrap_or_default());
        let mut words = Vec::new();
        for word in all {
            profile.size += 1;
            let counts = self.counts[word];
            let is_shared = counts[1 - side] > 0;
            if (is_shared || !self.is_translation) && !FUNCTION_WORDS.contains(word) {
                words.push((*word, RARE / (counts[0] + counts[1]).isqrt(), is_shared));
            }
        }
        words.sort_unstable();
        words.dedup();
        profile.weight = words.iter().map(|word| word.1).sum();
        profile.shared.extend(words.iter().filter(|it| it.2).map(|it| (it.0, it.1)));
        profile
    }

    /// Above zero if upstream's block `a` and the port's `b` may be counterparts. In one language
    /// that takes shared words. In two, a like size and number of sentences will do, unless code or numbers speak against it.
    pub fn score(&self, a: &Profile, b: &Profile) -> i32 {
        let percent = |part: u64, whole: u64| (100 * part / whole.max(1)) as i32;
        let sizes = [(a, 1), (b, 0)]
            .map(|(it, other)| u64::from(it.size + SLACK) * u64::from(self.mean_sizes[other]));
        let size = percent(sizes[0].min(sizes[1]), sizes[0].max(sizes[1]));
        let shared = u64::from(shared_weight(&a.shared, &b.shared));
        if self.is_translation {
            let unshared = u64::from(a.weight + b.weight) - 2 * shared;
            let evidence = (3 * shared as i32 - unshared as i32 / 2) / 6;
            let sentences =
                percent(a.sentences.min(b.sentences).into(), a.sentences.max(b.sentences).into());
            return (size - 35) / 2 + (sentences - 60) / 4 + evidence.clamp(-15, 40);
        }
        // One word in common may be chance, however short the blocks are.
        let weight = (u64::from(a.weight) * u64::from(b.weight)).isqrt() + u64::from(RARE);
        let overlap = percent(shared, weight);
        overlap - OVERLAP + (size - 60) / 5
    }
}

/// The text of `sentence`, in which the address of each link is one word, however long it is.
fn with_addresses_as_words(sentence: Sentence<'_>) -> Cow<'_, str> {
    let text = sentence.text();
    let addresses = sentence.marks().filter(|mark| mark.0 == MarkKind::Target).map(|(_, range)| {
        let word = text[range.clone()].replace(|c| !words::joins(c), "");
        (range, format!(" {word} "))
    });
    let addresses = Vec::from_iter(addresses);
    if addresses.is_empty() { text.into() } else { spliced(text, addresses).into() }
}

fn shared_weight(mut a: &[(u32, u32)], mut b: &[(u32, u32)]) -> u32 {
    let mut weight = 0;
    while let ([first, ..], [other, ..]) = (a, b) {
        weight += if first.0 == other.0 { first.1 } else { 0 };
        a = &a[usize::from(first.0 <= other.0)..];
        b = &b[usize::from(other.0 <= first.0)..];
    }
    weight
}
