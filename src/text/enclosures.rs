//! Tags and directives: the parents that end at a closing mark, and so may cut across headings.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::document::Document;
use super::record::{MarkKind, Role};
use super::sentence::Sentence;

/// For each sentence of a document, the tags and directives that are open around it.
pub struct Enclosures<'a> {
    /// What opens each, and the enclosure that it lies in.
    all: Vec<(&'a str, Option<usize>)>,
    /// The innermost of each sentence. Empty if the document has none.
    innermost: Vec<Option<usize>>,
}

/// A tag or a directive's line: its sentence, its text, and the name that its other end has.
struct Edge<'a> {
    sentence: usize,
    text: &'a str,
    name: &'a str,
    closes: bool,
}

fn edges(sentence: Sentence<'_>) -> impl Iterator<Item = Edge<'_>> {
    let edge = move |text, name, closes| Edge { sentence: sentence.index(), text, name, closes };
    let directive = (sentence.role() == Role::Directive).then(|| {
        let name = sentence.text().trim_start_matches([':', ' ']);
        edge(
            sentence.text(),
            ":::",
            name.is_empty() || name.ends_with("-end") && !name.contains(' '),
        )
    });
    let tags =
        sentence.marked().filter(|(kind, tag)| *kind == MarkKind::Tag && !tag.ends_with("/>"));
    directive.into_iter().chain(tags.map(move |(_, tag)| {
        let name = tag.trim_start_matches(['<', '/']).split([' ', '>']).next().unwrap_or_default();
        edge(tag, name, tag.starts_with("</"))
    }))
}

/// Each enclosure in order: the rank of what opens it, the text of that, and the sentences inside.
fn spans(document: &Document) -> Vec<(usize, &str, RangeInclusive<usize>)> {
    // A tag that is never closed, such as `<br>` or `<T>`, encloses nothing.
    let (mut waiting, mut spans) = (HashMap::<_, Vec<_>>::default(), Vec::new());
    for (nth, edge) in document.sentences().flat_map(edges).enumerate() {
        let same_name = waiting.entry(edge.name).or_default();
        if !edge.closes {
            same_name.push((nth, edge));
        } else if let Some((nth, open)) = same_name.pop()
            && open.sentence < edge.sentence
        {
            spans.push((nth, open.text, open.sentence + 1..=edge.sentence));
        }
    }
    spans.sort_by_key(|span| span.0);
    spans
}

impl<'a> Enclosures<'a> {
    /// The sentences that open and close each enclosure of `document`.
    pub fn ends(document: &Document) -> impl Iterator<Item = [usize; 2]> {
        spans(document).into_iter().map(|(_, _, inside)| [inside.start() - 1, *inside.end()])
    }

    pub fn of(document: &'a Document) -> Self {
        let spans = spans(document);
        let (mut all, mut innermost, mut open) = (Vec::new(), Vec::new(), Vec::<usize>::new());
        for index in 0..if spans.is_empty() { 0 } else { document.len() } {
            while open.pop_if(|&mut last| !spans[last].2.contains(&index)).is_some() {}
            while let Some((_, text, _)) = spans.get(all.len()).filter(|it| *it.2.start() == index)
            {
                all.push((*text, open.last().copied()));
                open.push(all.len() - 1);
            }
            innermost.push(open.last().copied());
        }
        Self { all, innermost }
    }

    /// What opens each enclosure around the sentence at `index`, from the inside out.
    pub fn around(&self, index: usize) -> impl Iterator<Item = &'a str> {
        let first = self.innermost.get(index).copied().flatten();
        std::iter::successors(first, |&inner| self.all[inner].1).map(|nth| self.all[nth].0)
    }
}
