//! What a page says, apart from how it is typed.

use fastrand::Rng;

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "the", "a", "pot", "leek", "stir", "boil", "slowly", "café", "don't", "&", "<=", "oven", "salt",
    "until", "soft", "lid", "pour", "stock", "onion", "flame", "spoon", "bowl", "rinse", "chop", "7",
    "\"hot\"", "(twice)", "pan,", "a.md", "never", "must", "dough", "whisk", "cream", "thyme",
];

#[derive(Clone, PartialEq)]
pub enum Word {
    Plain(String),
    /// Its text and its destination.
    Link(String, String),
}

#[derive(Clone, PartialEq)]
pub struct Sentence {
    pub words: Vec<Word>,
    pub stop: &'static str,
    pub struck: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Heading,
    Paragraph,
    List,
    Quote,
    Comment,
    Code,
    Table,
}

#[derive(Clone, PartialEq)]
pub struct Block {
    pub shape: Shape,
    /// One for each item, line or row.
    pub sentences: Vec<Sentence>,
}

#[derive(Clone, PartialEq)]
pub struct Page {
    /// The value of each front matter field.
    pub fields: Vec<Sentence>,
    pub blocks: Vec<Block>,
}

pub fn word(rng: &mut Rng) -> Word {
    Word::Plain(WORDS[rng.usize(..WORDS.len())].to_owned())
}

impl Sentence {
    pub fn random(rng: &mut Rng) -> Self {
        let first = ["Then", "Now", "Always", "Gently", "First"][rng.usize(..5)];
        let mut words = vec![Word::Plain(first.to_owned())];
        words.extend((0..rng.usize(2..10)).map(|_| word(rng)));
        if rng.usize(..6) == 0 {
            words.push(Word::Link("here".to_owned(), format!("p{}.md", rng.usize(..1000))));
        }
        words.push(Word::Plain("well".to_owned()));
        Self { words, stop: [".", ".", "!", "?"][rng.usize(..4)], struck: false }
    }
}

impl Block {
    pub fn random(rng: &mut Rng) -> Self {
        use Shape::{Code, Comment, Heading, List, Paragraph, Quote, Table};
        let shapes = [Heading, Paragraph, Paragraph, List, List, Quote, Comment, Code, Table];
        let shape = shapes[rng.usize(..shapes.len())];
        let count = if shape == Heading { 1 } else { rng.usize(1..5) };
        Self { shape, sentences: (0..count).map(|_| Sentence::random(rng)).collect() }
    }
}

impl Page {
    pub fn random(rng: &mut Rng) -> Self {
        let fields = (0..rng.usize(..3)).map(|_| Sentence::random(rng)).collect();
        Self { fields, blocks: (0..rng.usize(2..9)).map(|_| Block::random(rng)).collect() }
    }
}
