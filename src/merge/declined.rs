//! The sentences that the port has declined, so that they are known wherever upstream puts them.

use foldhash::HashMap;

use crate::align::Similarity;

/// A sentence is looked up by so many words at its start, and by as many at its end.
const WORDS: usize = 3;

/// It is compared with at most so many that start or end alike.
const MOST_COMPARED: usize = 32;

#[derive(Default)]
pub struct Declined(HashMap<String, Vec<String>>);

fn ends(text: &str) -> [String; 2] {
    [text.split(' ').take(WORDS).collect(), text.rsplit(' ').take(WORDS).collect()]
}

impl Declined {
    /// Whether a file with these sentences has one of them as it was, or is largely made of them.
    pub fn are_among<'a>(&self, sentences: impl ExactSizeIterator<Item = &'a str>) -> bool {
        let count = sentences.len();
        let alike = Vec::from_iter(sentences.filter(|text| self.contains(text)));
        let is_same = |text: &&str| {
            self.0.get(&ends(text)[0]).is_some_and(|all| all.iter().any(|it| it == text))
        };
        alike.iter().any(is_same) || !alike.is_empty() && 3 * alike.len() >= count
    }

    /// Whether `text` is one of them, even with a word or two changed.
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
