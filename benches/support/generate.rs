//! Generates repeatable random text. Like a real manual, it has a few common words and many rare ones.

use fastrand::Rng;

const VOCABULARY: f64 = 20_000.0;

pub struct Writer(Rng);

impl Writer {
    pub fn seeded(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    /// A made-up word. Frequencies follow Zipf's law, as in real text.
    pub fn word(&mut self) -> String {
        let mut rank = VOCABULARY.powf(self.0.f64()) as usize;
        let mut word = String::new();
        while rank > 0 {
            word.extend([b"bdfgklmprstvz"[rank % 13], b"aeiou"[rank / 13 % 5]].map(char::from));
            rank /= 65;
        }
        word
    }

    pub fn sentences(&mut self, count: usize) -> Vec<String> {
        let sentence = |_| {
            let words: Vec<_> = (0..self.0.usize(8..20)).map(|_| self.word()).collect();
            format!("The {}.", words.join(" "))
        };
        (0..count).map(sentence).collect()
    }

    /// A copy of `sentences`, with one word changed in every `nth` sentence.
    pub fn edited(&mut self, sentences: &[String], nth: usize) -> Vec<String> {
        let mut edited = sentences.to_vec();
        for sentence in edited.iter_mut().step_by(nth) {
            let mut words: Vec<_> = sentence.split(' ').map(str::to_owned).collect();
            let at = self.0.usize(1..words.len() - 1);
            words[at] = self.word() + "x";
            *sentence = words.join(" ");
        }
        edited
    }

    pub fn shuffled(&mut self, mut sentences: Vec<String>) -> Vec<String> {
        self.0.shuffle(&mut sentences);
        sentences
    }
}

/// Joins `sentences` into Markdown, four to a paragraph.
pub fn markdown(sentences: &[String]) -> String {
    sentences.chunks(4).map(|paragraph| paragraph.join(" ") + "\n\n").collect()
}
