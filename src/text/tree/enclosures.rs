//! Enclosures: the text between an opening and a closing tag, such as `<details>` and `</details>`.
//!
//! An enclosure may start in one section or list and end in another, so enclosures are not part of the block tree.

use foldhash::HashMap;

use super::record::{MarkKind, Role};
use super::sentence::Sentence;
use crate::text::split::syntax::{self, Edge, Line, Template};

/// The sentences between a pair of tags, such as `<details>` and `</details>`, `:::tip` and `:::`, or
/// `{% if %}` and `{% endif %}`. Each `else` branch is an enclosure too.
pub struct Enclosure<'a> {
    /// The source text of the opening tag.
    pub opening: &'a str,
    /// The indices of the sentences with the opening tag and the closing tag.
    pub open: usize,
    pub close: usize,
    /// The index of the sentence that opens the whole statement. For an `else` branch that is the `if`, and otherwise
    /// it is `open`.
    pub statement: usize,
    /// The index of the enclosure around this one.
    parent: Option<usize>,
}

/// The enclosures of one document.
pub struct Enclosures<'a> {
    /// Every enclosure, in the order in which they open.
    pub all: Vec<Enclosure<'a>>,
    /// The indices of the sentences with an unmatched tag, such as an `{% if %}` with no `{% endif %}`. Ascending.
    pub halves: Vec<usize>,
    /// For each sentence, the index of the innermost enclosure around it. Empty if there are no enclosures.
    innermost: Vec<Option<usize>>,
}

/// A template statement such as `{% if %}`, as indices into the list of a document's tags.
struct Statement {
    opening: usize,
    closing: usize,
    /// The latest `else` or `elif` found so far.
    last_branch: Option<usize>,
}

/// Returns the tags in `sentence` that may start or end an enclosure. Each comes with its `Edge`: the tag
/// opens, closes, or starts a branch as `else` does.
fn edges(sentence: Sentence<'_>) -> impl Iterator<Item = (&str, Edge<'_>)> {
    let line = (sentence.role() == Role::Directive).then(|| sentence.text());
    let line = line.and_then(|line| Some((line, Line::edge(line)?)));
    line.into_iter().chain(sentence.marked().filter_map(|(kind, tag)| match kind {
        MarkKind::Tag => Some((tag, syntax::edge_of_tag(tag)?)),
        MarkKind::Template => Some((tag, Template::at_start_of(tag)?.edge(tag))),
        _ => None,
    }))
}

impl<'a> Enclosures<'a> {
    /// Finds the enclosures of a document, given all of its sentences.
    pub fn of(sentences: impl ExactSizeIterator<Item = Sentence<'a>>) -> Self {
        let count = sentences.len();
        let tags = sentences.flat_map(|it| edges(it).map(move |edge| (it.index(), edge)));
        let tags = Vec::from_iter(tags);
        // For each tag, the index of the tag that closes it. Tags such as `<br>` or `<T>` have none.
        let mut closings = vec![None; tags.len()];
        let mut halves = Vec::new();
        let mut waiting = HashMap::<_, Vec<_>>::default();
        for (nth, &(sentence, (tag, edge))) in tags.iter().enumerate() {
            match edge {
                Edge::Opens(name) => waiting.entry((is_template(tag), name)).or_default().push(nth),
                Edge::Closes(name) => {
                    match waiting.entry((is_template(tag), name)).or_default().pop() {
                        Some(open) => closings[open] = Some(nth),
                        None => halves.push(sentence),
                    }
                }
                Edge::Branches => {}
            }
        }
        let unclosed = waiting.into_values().flatten().map(|nth| tags[nth]);
        halves.extend(unclosed.filter(|(_, (tag, _))| must_close(tag)).map(|(index, _)| index));
        halves.sort_unstable();
        // An `else` branch ends at the next branch or, if it is the last, at the statement's closing tag.
        let mut statement_of = Vec::from_iter(0..tags.len());
        let mut statements = Vec::<Statement>::new();
        for (nth, &(_, (tag, edge))) in tags.iter().enumerate() {
            while statements.pop_if(|it| it.closing <= nth).is_some() {}
            if let (Edge::Branches, Some(statement)) = (edge, statements.last_mut()) {
                statement_of[nth] = statement.opening;
                closings[nth] = Some(statement.closing);
                if let Some(last) = statement.last_branch.replace(nth) {
                    closings[last] = Some(nth);
                }
            } else if let Some(closing) = closings[nth].filter(|_| is_template(tag)) {
                statements.push(Statement { opening: nth, closing, last_branch: None });
            }
        }
        let all = tags.iter().enumerate().filter_map(|(nth, &(open, (opening, _)))| {
            let (close, _) = tags[closings[nth]?];
            let (statement, _) = tags[statement_of[nth]];
            (open < close).then_some(Enclosure { opening, open, close, statement, parent: None })
        });
        Self { halves, ..Self::nested(all.collect(), count) }
    }

    /// Whether `sentence` has a tag that may open or close an enclosure.
    pub fn has_tag(sentence: Sentence<'_>) -> bool {
        edges(sentence).next().is_some()
    }

    /// Finds the parent of each enclosure, and the innermost enclosure of each sentence.
    fn nested(mut all: Vec<Enclosure<'a>>, sentences: usize) -> Self {
        let mut innermost = Vec::new();
        let mut open = Vec::<usize>::new();
        let mut next = 0;
        for index in 0..if all.is_empty() { 0 } else { sentences } {
            while open.pop_if(|&mut last| all[last].close < index).is_some() {}
            while let Some(enclosure) = all.get_mut(next).filter(|it| it.open < index) {
                enclosure.parent = open.last().copied();
                open.push(next);
                next += 1;
            }
            innermost.push(open.last().copied());
        }
        Self { all, halves: Vec::new(), innermost }
    }

    /// The index of the sentence that opens the innermost enclosure around sentence `index`.
    pub fn opener(&self, index: usize) -> Option<usize> {
        Some(self.all[self.innermost.get(index).copied()??].open)
    }

    /// The enclosures around the sentence at `index`, from the inside out.
    pub fn outward(&self, index: usize) -> impl Iterator<Item = &Enclosure<'a>> {
        let first = self.innermost.get(index).copied().flatten();
        std::iter::successors(first, |&inner| self.all[inner].parent).map(|it| &self.all[it])
    }

    /// The opening tag of each enclosure around the sentence at `index`, from the inside out.
    pub fn around(&self, index: usize) -> impl Iterator<Item = &'a str> {
        self.outward(index).map(|it| it.opening)
    }
}

/// Whether `tag` needs a closing tag. That is so for `:::tip`, `{% if %}`, `{% unless %}`, `{% for %}`, and
/// a JSX component such as `<Tabs>`.
fn must_close(tag: &str) -> bool {
    let statement =
        tag.strip_prefix("{%").and_then(|it| it.trim_matches(['-', ' ']).split(' ').next());
    let is_component =
        |name: &str| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    tag.starts_with(":::")
        || matches!(statement, Some("if" | "unless" | "for"))
        || tag.strip_prefix('<').is_some_and(is_component)
}

fn is_template(tag: &str) -> bool {
    tag.starts_with('{')
}
