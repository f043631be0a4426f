//! Remembers the sentences that the port left out on purpose, to recognize them when upstream moves them elsewhere.

use foldhash::HashMap;

use crate::align::Similarity;

/// To find near copies quickly, a sentence is indexed under two keys: this many words from its start, and as many from
/// its end.
const WORDS: usize = 3;

/// Limits the search for a near copy: at most this many stored sentences are compared for each of the two keys.
const MOST_COMPARED: usize = 32;

#[derive(Default)]
pub struct Declined(HashMap<String, Vec<String>>);

fn ends(text: &str) -> [String; 2] {
    [text.split(' ').take(WORDS).collect(), text.rsplit(' ').take(WORDS).collect()]
}

impl Declined {
    /// Whether a file with these `sentences` brings back text that the port left out on purpose. It does if one of them
    /// is an exact copy of a left-out sentence, or if at least a third of them are near copies.
    pub fn are_among<'a>(&self, sentences: impl ExactSizeIterator<Item = &'a str>) -> bool {
        let count = sentences.len();
        let alike = Vec::from_iter(sentences.filter(|text| self.contains(text)));
        let is_same = |text: &&str| {
            self.0.get(&ends(text)[0]).is_some_and(|all| all.iter().any(|it| it == text))
        };
        alike.iter().any(is_same) || !alike.is_empty() && 3 * alike.len() >= count
    }

    /// Whether `text` is a sentence that the port left out on purpose, even with a word or two changed.
    pub fn contains(&self, text: &str) -> bool {
        let is_alike = |known: &String| Similarity::of(known, text) >= Similarity::ACROSS_FILES;
        let has = |end: &String| {
            self.0.get(end).is_some_and(|all| {
                all.iter().any(|known| known == text)
                    || all.iter().take(MOST_COMPARED).any(is_alike)
            })
        };
        !self.0.is_empty() && ends(text).iter().any(has)
    }
}

impl FromIterator<String> for Declined {
    fn from_iter<T: IntoIterator<Item = String>>(texts: T) -> Self {
        let mut all = Self::default();
        for text in texts {
            ends(&text)
                .into_iter()
                .for_each(|end| all.0.entry(end).or_default().push(text.clone()));
        }
        all
    }
}
