//! A heading, a tag or a list item that the port adds changes what upstream's text below it means.
//! So its row says where that text starts, and ends when the one is moved over the other.

use std::cell::OnceCell;

use super::moves::beside;
use crate::align::{Alignment, Pair};
use crate::text::{MarkKind, Role, Sentence};

const ABOVE: &str = "above";

pub struct Reach<'a> {
    file: &'a Alignment<'a>,
    in_port_order: OnceCell<Vec<&'a Pair>>,
}

impl<'a> Reach<'a> {
    pub fn new(file: &'a Alignment<'a>) -> Self {
        Self { file, in_port_order: OnceCell::new() }
    }

    /// The `upstream` cell for the row of an added sentence, if that is not empty.
    pub fn of(&self, added: Sentence<'_>) -> Option<String> {
        let is_tag = added.marks().next().is_some_and(|(kind, range)| {
            kind == MarkKind::Tag && range.start == 0 && added.text().ends_with('>')
        });
        let next = (is_tag || added.leads()).then(|| self.next_pair(added))?;
        let is_child = |sentence: Sentence<'_>| {
            sentence.ancestors().any(|parent| parent.index() == added.index())
        };
        if is_tag || matches!(added.role(), Role::Heading(_)) {
            let below = next.filter(|&(_, port)| is_tag || is_child(port));
            return Some(below.map_or_else(
                || format!("{ABOVE} nothing of upstream"),
                |(first, _)| named(ABOVE, first),
            ));
        }
        let nested = next.filter(|&(_, port)| port.depth() > added.depth() && is_child(port));
        nested.map(|(first, _)| named("around", first))
    }

    /// The first sentence of each side of the pair that follows `added` in the port.
    fn next_pair(&self, added: Sentence<'_>) -> Option<(Sentence<'a>, Sentence<'a>)> {
        let pairs = self.in_port_order.get_or_init(|| {
            let mut pairs: Vec<_> = self.file.pairs_here().collect();
            pairs.sort_by_key(|pair| pair.port.start());
            pairs
        });
        let pair = pairs.get(pairs.partition_point(|pair| pair.port.start() < added.index()))?;
        let (upstream, port) = self.file.documents();
        Some((upstream.sentence(pair.upstream.start()), port.sentence(pair.port.start())))
    }
}

fn named(preposition: &str, sentence: Sentence<'_>) -> String {
    beside(preposition, Some(sentence)).trim_start().to_owned()
}

/// Whether a typed row may leave this cell empty. For a list item, an empty cell says that nothing
/// of upstream is nested in it.
pub fn is_optional(cell: &str) -> bool {
    cell.is_empty() || cell.starts_with(ABOVE)
}
