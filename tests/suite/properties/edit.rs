//! One change to what a page says.

use fastrand::Rng;

use super::page::{Block, Page, Sentence, Shape, Word, word};

pub fn changed(page: &Page, rng: &mut Rng) -> Page {
    let attempts = std::iter::repeat_with(|| {
        let mut changed = page.clone();
        change(&mut changed, rng);
        changed
    });
    attempts.into_iter().find(|changed| changed != page).unwrap()
}

fn change(page: &mut Page, rng: &mut Rng) {
    let (blocks, at) = (page.blocks.len(), rng.usize(..page.blocks.len()));
    let block = &mut page.blocks[at];
    let (count, nth) = (block.sentences.len(), rng.usize(..block.sentences.len()));
    let has_many = block.shape != Shape::Heading;
    match rng.usize(..12) {
        0 if has_many => block.sentences.insert(nth, Sentence::random(rng)),
        1 if has_many => block.sentences.insert(nth, block.sentences[nth].clone()),
        2 if count > 1 => drop(block.sentences.remove(nth)),
        3 => block.sentences.swap(nth, rng.usize(..count)),
        4 => page.blocks.swap(at, rng.usize(..blocks)),
        5 => page.blocks.insert(at, Block::random(rng)),
        6 if block.shape == Shape::Paragraph => {
            block.shape = [Shape::Quote, Shape::Comment, Shape::Code][rng.usize(..3)];
        }
        7 if !page.fields.is_empty() => reword(&mut page.fields[0], rng),
        _ => reword(&mut block.sentences[nth], rng),
    }
}

fn reword(sentence: &mut Sentence, rng: &mut Rng) {
    let at = rng.usize(1..sentence.words.len() - 1);
    match (rng.usize(..7), &mut sentence.words[at]) {
        (_, Word::Link(_, destination)) => destination.insert(0, 'x'),
        (0, Word::Plain(text)) => *text = text.to_uppercase(),
        (1, Word::Plain(text)) => text.push(';'),
        (2, old) => *old = word(rng),
        (3, _) if at > 1 => drop(sentence.words.remove(at)),
        (4, _) => sentence.stop = "?",
        (5, _) => sentence.struck = true,
        _ => sentence.words.insert(at, word(rng)),
    }
}
