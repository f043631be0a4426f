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
