//! Checks that a merge keeps each sentence under the same parent, heading or tag.

use foldhash::HashMap;

use super::meaning::says_the_same;
use super::paragraph::{MAX_SENTENCES_SEARCHED, is_in_block_of};
use super::parent_tables::ParentTable;
use crate::align::is_generic;
use crate::merge::cause::Cause;
use crate::merge::laws::lineage::{Counterparts, Lineage, Side};
use crate::merge::laws::violation::{Text, Violation};
use crate::text::{Document, Sentence};

/// What each sentence stands under, in the old upstream, the new upstream, the port and the merged text. One
/// `Hierarchy` covers one kind of nesting: by parent, by heading, by bold label or by enclosing tag.
pub struct Hierarchy<'l, 'a> {
    lineage: &'l Lineage<'a>,
    old: ParentTable<'a>,
    new: ParentTable<'a>,
    port: ParentTable<'a>,
    result: ParentTable<'a>,
    /// The sentences of the new upstream that the port has too, grouped by the index of their parent.
    carried: HashMap<Option<usize>, Vec<Sentence<'a>>>,
}

impl<'l, 'a> Hierarchy<'l, 'a> {
    pub fn new(
        lineage: &'l Lineage<'a>,
        parent_table: fn(&'a Document) -> ParentTable<'a>,
    ) -> Self {
        let Lineage { old, new, port, result, .. } = lineage;
        let in_new = parent_table(new.document);
        let mut carried = HashMap::<_, Vec<_>>::default();
        for own in new.document.sentences().filter(|it| !is_generic(*it)) {
            if new.to_result.of(own).is_some_and(|made| port.from_result.of(made).is_some()) {
                carried.entry(in_new[own.index()].map(Sentence::index)).or_default().push(own);
            }
        }
        let [old, port, result] = [*old, port.document, *result].map(parent_table);
        Self { lineage, old, new: in_new, port, result, carried }
    }

    fn parent(&self, side: &Side<'_>, own: Sentence<'_>) -> Option<Sentence<'a>> {
        if side.text == Text::New { self.new[own.index()] } else { self.port[own.index()] }
    }

    pub fn other_parent(&self, sentence: Sentence<'a>) -> Option<Violation> {
        let Lineage { new, port, .. } = self.lineage;
        let now = self.result[sentence.index()];
        // A top-level section counts as unmoved whether or not the file has a title above it.
        let is_top = |it: Option<Sentence<'_>>| sentence.level() > 0 && it.is_none_or(is_title);
        let keeps = |side: &Side<'a>, own| {
            let then = self.parent(side, own);
            is_same(side.document, then, &side.to_result, now) || is_top(then) && is_top(now)
        };
        let violation = || Violation::of(Cause::OtherParent, sentence);
        match (new.from_result.of(sentence), port.from_result.of(sentence)) {
            (_, Some(own)) if keeps(port, own) => None,
            (Some(theirs), Some(own))
                if keeps(new, theirs)
                    && (!self.has_port_changed(own) || self.only_nests_deeper(own, now)) =>
            {
                None
            }
            (theirs, Some(own)) => {
                let violation = violation()
                    .blaming(Text::Result, now)
                    .blaming(Text::Port, self.parent(port, own));
                let theirs =
                    theirs.into_iter().flat_map(|it| [Some(it), self.parent(new, it)]).flatten();
                Some(violation.blaming(Text::New, theirs))
            }
            (Some(theirs), None) if keeps(new, theirs) || self.goes_along(theirs, sentence) => None,
            (Some(theirs), None) => Some(
                violation()
                    .blaming(Text::Result, [sentence])
                    .relating(Text::New, self.parent(new, theirs))
                    .relating(Text::Result, now),
            ),
            (None, None) => None,
        }
    }

    /// Returns a violation if upstream put a new parent around `sentence`, and the merged text has that parent but has
    /// `sentence` outside it. For example, a new `{% if %}` must not close early.
    pub fn outside_new_parent(&self, sentence: Sentence<'a>) -> Option<Violation> {
        let Lineage { new, port, .. } = self.lineage;
        let theirs = new.from_result.of(sentence)?;
        let own = port.from_result.of(sentence)?;
        let parent = self.parent(new, theirs).filter(|it| new.to_old.of(*it).is_none())?;
        let written = new.to_result.of(parent).filter(|it| port.from_result.of(*it).is_none())?;
        let mut around =
            std::iter::successors(self.result[sentence.index()], |it| self.result[it.index()]);
        let is_inside = around.any(|it| it.index() == written.index());
        (!is_inside && !self.has_port_changed(own)).then(|| {
            let violation = Violation::of(Cause::OtherParent, sentence);
            violation.blaming(Text::New, [parent]).relating(Text::New, [theirs])
        })
    }

    /// Returns a violation if the merge has changed the meaning of the parent of `sentence`, which the port added.
    pub fn reworded_parent(&self, sentence: Sentence<'a>) -> Option<Violation> {
        let port = &self.lineage.port;
        let was = self.parent(port, port.from_result.of(sentence)?)?;
        let is = self.result[sentence.index()]?;
        (!says_the_same(was, is, true)).then(|| {
            let violation = Violation::of(Cause::ChangedParent, sentence);
            violation.blaming(Text::Result, [is]).blaming(Text::Port, [was])
        })
    }

    /// Whether the merge only nests the port's sentence `own` under a list item that is its sibling in the port. `now`
    /// is the sentence's parent in the merged text. Such a sentence is still under the port's parent, one level deeper.
    fn only_nests_deeper(&self, own: Sentence<'a>, now: Option<Sentence<'a>>) -> bool {
        let item =
            now.and_then(|it| self.lineage.port.from_result.of(it)).filter(|it| it.opens_item());
        let parent = |it: Sentence<'_>| self.port[it.index()].map(Sentence::index);
        item.is_some_and(|item| parent(item) == parent(own))
    }

    fn has_port_changed(&self, own: Sentence<'a>) -> bool {
        let port = &self.lineage.port;
        port.to_old.of(own).is_some_and(|old| {
            !is_same(port.document, self.port[own.index()], &port.to_old, self.old[old.index()])
        })
    }

    /// Upstream added a sentence, but the port had moved its siblings under another parent. Returns whether the merge
    /// put the new sentence there too. `theirs` is the sentence in the new upstream, and `sentence` is its match in the
    /// merged text.
    ///
    /// True if a neighbouring sibling from the same paragraph has, in the port, the parent that `sentence` now has.
    /// Also true if both the previous and the next sibling have that parent. The siblings wrap around: if there is no
    /// previous one, the last is used, and if there is no next one, the first.
    fn goes_along(&self, theirs: Sentence<'a>, sentence: Sentence<'a>) -> bool {
        let Lineage { new, port, .. } = self.lineage;
        let Some(siblings) = self.carried.get(&self.new[theirs.index()].map(Sentence::index))
        else {
            return false;
        };
        let (before, after) =
            siblings.split_at(siblings.partition_point(|it| it.index() < theirs.index()));
        let is_beside = |sibling: &Sentence<'a>| {
            let made = new.to_result.of(*sibling);
            let own = made.and_then(|it| port.from_result.of(it));
            own.is_some_and(|own| {
                is_same(
                    port.document,
                    self.port[own.index()],
                    &port.to_result,
                    self.result[sentence.index()],
                )
            })
        };
        let mut block_neighbours = before
            .last()
            .into_iter()
            .chain(after.first())
            .filter(|it| is_in_block_of(**it, theirs));
        block_neighbours.any(is_beside)
            || [before.last().or(after.last()), after.first().or(before.first())]
                .into_iter()
                .flatten()
                .all(is_beside)
    }
}

/// Whether `heading` is the file's title: its first heading, at level 1.
fn is_title(heading: Sentence<'_>) -> bool {
    heading.level() == 1 && heading.previous().is_none_or(|it| it.heading().is_none())
}

/// Whether `parent` and `other` are the same parent in two documents. `parent` is in `document`, and `counterparts`
/// maps that document to the other.
///
/// This compares whole blocks, because a list item stays the same item when it gains or loses a first sentence.
fn is_same(
    document: &Document,
    parent: Option<Sentence<'_>>,
    counterparts: &Counterparts<'_>,
    other: Option<Sentence<'_>>,
) -> bool {
    let Some((parent, other)) = parent.zip(other) else {
        return parent.is_none() && other.is_none();
    };
    let block = document.run(parent.block().sentences()).take(MAX_SENTENCES_SEARCHED);
    std::iter::once(parent)
        .chain(block)
        .filter_map(|it| counterparts.of(it))
        .any(|it| is_in_block_of(it, other))
}
