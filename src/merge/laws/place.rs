//! Checks that each sentence of a merged text appears once, and in the right position.
//!
//! A sentence must keep the paragraph, the parents and the nesting in quotes and lists that it had in the new
//! upstream or the port, whichever it came from.

use std::cell::LazyCell;

use foldhash::HashMap;

use super::comments::{self, OwnText};
use super::lineage::{Counterparts, Lineage, Side};
use super::violation::{Text, Violation};
use super::{nesting, script};
use crate::align::{Similarity, is_generic};
use crate::merge::cause::Cause;
use crate::text::operative::Operative;
use crate::text::{Block, BlockKind, Document, Enclosures, Role, Sentence, words};

/// The search for a sentence's neighbours in its paragraph stops after this many sentences.
const MAX_SENTENCES_SEARCHED: usize = 64;

pub fn check(lineage: &Lineage<'_>) -> Vec<Violation> {
    let [by_parent, by_tag, by_heading, by_label] =
        [parents, openers, headings, bold_labels].map(|table| Hierarchy::new(lineage, table));
    let is_own = |it: &Sentence<'_>| lineage.new.from_result.of(*it).is_none();
    let mut changed_parents = HashMap::default();
    // Skip link definitions, which may be anywhere, and lines like a lone `}`, which all look alike.
    let judged =
        lineage.result.sentences().filter(|it| it.role() != Role::Definition && !is_generic(*it));
    let found = judged.filter_map(|sentence| {
        doubled(lineage, sentence)
            .or_else(|| other_paragraph(lineage, sentence))
            .or_else(|| torn_paragraph(lineage, sentence))
            .or_else(|| by_parent.other_parent(sentence))
            .or_else(|| by_tag.other_parent(sentence))
            .or_else(|| by_tag.outside_new_parent(sentence))
            .or_else(|| by_heading.other_parent(Some(sentence).filter(is_own)?))
            .or_else(|| by_label.other_parent(Some(sentence).filter(is_own)?))
            .or_else(|| by_label.reworded_parent(Some(sentence).filter(is_own)?))
            .or_else(|| changed_parent(lineage, sentence, &mut changed_parents))
    });
    found
        .chain(lost(lineage))
        .chain(in_changed_tags(lineage))
        .chain(in_other_code(lineage))
        .chain(in_other_comments(lineage))
        .chain(nesting::check(lineage))
        .collect()
}

/// Returns a violation if the merged text has a sentence twice: as `sentence`, in upstream's wording, and again in
/// the port's wording.
fn doubled(Lineage { new, port, .. }: &Lineage<'_>, sentence: Sentence<'_>) -> Option<Violation> {
    let theirs = new.source_of(sentence).filter(|_| port.source_of(sentence).is_none())?;
    let own = port.from_old.of(new.to_old.of(theirs)?)?;
    let other = port
        .to_result
        .of(own)
        .filter(|it| port.source_of(*it).is_some() && new.source_of(*it).is_none())?;
    Some(Violation::of(Cause::NotOnce, sentence).blaming(Text::Result, [sentence, other]))
}

/// Returns a violation for each port sentence that the merge wrongly lost. There are two cases:
///
/// - The port added or edited the sentence, and the port's wording is gone.
/// - Neither side changed the sentence, but it is gone.
fn lost<'a>(Lineage { new, port, .. }: &'a Lineage<'_>) -> impl Iterator<Item = Violation> + 'a {
    let own =
        port.document.sentences().filter(|it| it.role() != Role::Definition && !is_generic(*it));
    own.filter_map(|own| {
        let made = port.to_result.of(own);
        let is_lost = match made {
            Some(made) => {
                !port.is_unchanged(own)
                    && port.source_of(made).is_none()
                    && new.source_of(made).is_some()
            }
            None => {
                !port.is_unchanged(own)
                    || port
                        .to_old
                        .of(own)
                        .and_then(|it| new.from_old.of(it))
                        .is_some_and(|it| new.is_unchanged(it))
            }
        };
        let at = made.map_or(own.span().start, |it| it.span().start);
        is_lost.then(|| Violation::at(Cause::NotOnce, own.text(), at).blaming(Text::Port, [own]))
    })
}

/// Returns a violation for each sentence that the port added, if the merge changed a tag around that sentence, such
/// as the condition of an `{% if %}` or the title of a tab.
fn in_changed_tags(Lineage { new, port, result, .. }: &Lineage<'_>) -> Vec<Violation> {
    let [in_port, in_result] = [port.document, result].map(|it| Enclosures::of(it.sentences()));
    let own = result.sentences().filter(|it| new.from_result.of(*it).is_none());
    let changed = own.filter_map(|sentence| {
        let own = port.source_of(sentence)?;
        let mut tags = in_port.outward(own.index()).zip(in_result.outward(sentence.index()));
        let (was, is) = tags.find(|(was, is)| was.opening != is.opening)?;
        let violation = Violation::of(Cause::ChangedParent, sentence);
        let violation = violation.blaming(Text::Port, [port.document.sentence(was.open)]);
        Some(violation.blaming(Text::Result, [result.sentence(is.open)]))
    });
    changed.collect()
}

/// Returns a violation for each line of code that the port added, if the merge has nested it under another line, such
/// as another YAML key or function.
fn in_other_code(Lineage { new, port, result, .. }: &Lineage<'_>) -> Vec<Violation> {
    let tables = LazyCell::new(|| [port.document, result].map(code_parents));
    let own = result.sentences().filter(|it| it.block().kind() == BlockKind::Code);
    let own = own.filter(|it| !is_generic(*it) && new.from_result.of(*it).is_none());
    let displaced = own.filter_map(|sentence| {
        let own = port.source_of(sentence)?;
        let [in_port, in_result] = &*tables;
        let (was, is) = (in_port[own.index()], in_result[sentence.index()]);
        let is_counterpart = is
            .and_then(|it| port.from_result.of(it))
            .is_some_and(|it| Some(it.index()) == was.map(Sentence::index));
        if is_counterpart || was.map(Sentence::text) == is.map(Sentence::text) {
            return None;
        }
        let violation = Violation::of(Cause::OtherParent, sentence);
        Some(violation.blaming(Text::Port, was).blaming(Text::Result, is))
    });
    displaced.collect()
}

/// Returns a violation for each sentence that the port added, if the merge has put it into a comment such as `/* */`,
/// or has taken it out of one.
fn in_other_comments(Lineage { new, port, result, .. }: &Lineage<'_>) -> Vec<Violation> {
    let own = result.sentences().filter(|it| !is_generic(*it) && new.from_result.of(*it).is_none());
    let own = own.filter_map(|sentence| {
        let in_port = port.source_of(sentence)?.span().start;
        Some(OwnText { text: sentence.text(), in_port, in_result: sentence.span().start })
    });
    comments::check(port.document.source(), result.source(), own)
}

/// Checks a merged sentence that comes from only one side, upstream or the port. The sentence must keep the neighbours
/// in its paragraph. It must also keep its depth in quotes and lists.
fn other_paragraph<'a>(lineage: &Lineage<'a>, sentence: Sentence<'a>) -> Option<Violation> {
    let (side, own) = lineage.only_origin(sentence)?;
    let block = own.block().sentences();
    let before = side.document.run(block.start..own.index()).rev().take(MAX_SENTENCES_SEARCHED);
    let after = side.document.run(own.index() + 1..block.end).take(MAX_SENTENCES_SEARCHED);
    let block_neighbours = before.chain(after);
    let nearest = block_neighbours
        .clone()
        .find_map(|neighbour| Some((neighbour, side.to_result.of(neighbour)?)));
    let is_shared = block_neighbours.clone().any(|neighbour| side.to_old.of(neighbour).is_some());
    let stays = match nearest {
        Some((neighbour, made)) => {
            is_in_block_of(made, sentence)
                && (neighbour.index() < own.index()) == (made.index() <= sentence.index())
                || made.index() == sentence.index()
        }
        None => !is_shared,
    };
    let now = sentence.block().sentences();
    let mut ends = [now.start, now.end - 1].map(|index| lineage.result.sentence(index)).into_iter();
    let is_from_own_block = |it| side.from_result.of(it).is_some_and(|it| is_in_block_of(it, own));
    let has_joined = !is_shared && ends.any(|end| !is_generic(end) && !is_from_own_block(end));
    let setting = |it: Sentence<'_>| {
        (it.container().quotes, it.container().struck, it.container().textless_items)
    };
    let is_nested_alike = sentence.depth() == own.depth() || is_shared || side.text == Text::New;
    if stays && !has_joined && setting(sentence) == setting(own) && is_nested_alike {
        return None;
    }
    let violation = Violation::of(Cause::OtherParagraph, sentence);
    let block_neighbours = block_neighbours
        .take(if nearest.is_some() { 1 } else { MAX_SENTENCES_SEARCHED })
        .chain(nearest.map(|it| it.0));
    Some(match side.text {
        Text::New => {
            violation.blaming(Text::Result, [sentence]).relating(Text::New, block_neighbours)
        }
        _ => violation.blaming(Text::Port, block_neighbours),
    })
}

/// Returns a violation if the merged `sentence` starts a paragraph, although upstream and the port both have it in the
/// same paragraph as the sentence before it.
fn torn_paragraph<'a>(lineage: &Lineage<'a>, sentence: Sentence<'a>) -> Option<Violation> {
    if sentence.block().sentences().start != sentence.index() {
        return None;
    }
    let before = |side: &Side<'a>| {
        let own = side.from_result.of(sentence)?;
        side.to_result.of(own.previous().filter(|it| is_in_block_of(*it, own))?)
    };
    let (theirs, own) = (before(&lineage.new)?, before(&lineage.port)?);
    let is_torn = is_in_block_of(theirs, own) && !is_in_block_of(own, sentence);
    is_torn.then(|| {
        Violation::of(Cause::OtherParagraph, sentence).blaming(Text::Result, [own, sentence])
    })
}

fn is_in_block_of(a: Sentence<'_>, b: Sentence<'_>) -> bool {
    a.block().index() == b.block().index()
}

/// For each sentence of a document, the sentence that it is nested under. `parents`, `headings`, `openers` and
/// `code_parents` each build such a table, for one kind of nesting.
type ParentTable<'a> = Vec<Option<Sentence<'a>>>;

/// Returns, for each sentence of `document`, the parent of the first sentence in its block.
fn parents(document: &Document) -> ParentTable<'_> {
    document
        .sentences()
        .map(|it| document.sentence(it.block().sentences().start).parent())
        .collect()
}

/// Returns, for each line of code in `document`, the line that it is nested under.
fn code_parents(document: &Document) -> ParentTable<'_> {
    let mut table = vec![None; document.len()];
    for lines in document.blocks().filter(|it| it.kind() == BlockKind::Code).map(Block::sentences) {
        let has_label =
            document.run(lines.clone()).next().is_some_and(|it| it.role() == Role::Label);
        let lines = lines.start + usize::from(has_label)..lines.end;
        let code = String::from_iter(document.run(lines.clone()).flat_map(|it| [it.text(), "\n"]));
        for (index, parent) in lines.clone().zip(script::parents(&code)) {
            table[index] = parent.map(|nth| document.sentence(lines.start + nth));
        }
    }
    table
}

fn headings(document: &Document) -> ParentTable<'_> {
    let is_heading = |it: &Sentence<'_>| it.level() > 0 && it.container().quotes == 0;
    document.sentences().map(|it| it.ancestors().find(is_heading)).collect()
}

/// Returns, for each sentence of `document`, the nearest paragraph above it in its section that is all bold, such as
/// `**Avoid**`. Many authors use such a line as a heading.
fn bold_labels(document: &Document) -> ParentTable<'_> {
    let is_label = |it: Sentence<'_>| {
        let typed = document.source().get(it.block().span()).unwrap_or_default().trim();
        let inside = typed.strip_prefix("**").and_then(|it| it.strip_suffix("**"));
        it.block().kind() == BlockKind::Paragraph
            && it.depth() == 0
            && inside.is_some_and(|it| !it.contains("**") && !it.ends_with(['.', '!', '。']))
    };
    let mut label = None;
    let table = document.sentences().map(|sentence| {
        if sentence.level() > 0 || sentence.is_unordered() {
            label = None;
        } else if sentence.starts_block() && is_label(sentence) {
            label = Some(sentence);
            return None;
        }
        label
    });
    table.collect()
}

fn openers(document: &Document) -> ParentTable<'_> {
    let enclosures = Enclosures::of(document.sentences());
    (0..document.len()).map(|index| Some(document.sentence(enclosures.opener(index)?))).collect()
}

/// What each sentence stands under, in the old upstream, the new upstream, the port and the merged text. One
/// `Hierarchy` covers one kind of nesting: by parent, by heading or by enclosing tag.
struct Hierarchy<'l, 'a> {
    lineage: &'l Lineage<'a>,
    old: ParentTable<'a>,
    new: ParentTable<'a>,
    port: ParentTable<'a>,
    result: ParentTable<'a>,
    /// The sentences of the new upstream that the port has too, grouped by the index of their parent.
    carried: HashMap<Option<usize>, Vec<Sentence<'a>>>,
}

impl<'l, 'a> Hierarchy<'l, 'a> {
    fn new(lineage: &'l Lineage<'a>, parent_table: fn(&'a Document) -> ParentTable<'a>) -> Self {
        let Lineage { old, new, port, result } = lineage;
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

    fn other_parent(&self, sentence: Sentence<'a>) -> Option<Violation> {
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
            (Some(theirs), Some(own)) if keeps(new, theirs) && !self.has_port_changed(own) => None,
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
    fn outside_new_parent(&self, sentence: Sentence<'a>) -> Option<Violation> {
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
    fn reworded_parent(&self, sentence: Sentence<'a>) -> Option<Violation> {
        let port = &self.lineage.port;
        let was = self.parent(port, port.from_result.of(sentence)?)?;
        let is = self.result[sentence.index()]?;
        (!says_the_same(was, is, true)).then(|| {
            let violation = Violation::of(Cause::ChangedParent, sentence);
            violation.blaming(Text::Result, [is]).blaming(Text::Port, [was])
        })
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

/// Checks a merged sentence that comes from only one side, upstream or the port. The sentence's parents must keep the
/// meaning that they had on that side. For example, "Always:" must not become "Never:".
///
/// `known` caches whether a parent's meaning changed. Its key is `(is_own, is_strict, index of the parent)`.
fn changed_parent<'a>(
    lineage: &Lineage<'a>,
    sentence: Sentence<'a>,
    known: &mut HashMap<(bool, bool, usize), bool>,
) -> Option<Violation> {
    let (side, own) = lineage.only_origin(sentence)?;
    let is_own = side.text == Text::Port;
    let own_parent = side.document.sentence(own.block().sentences().start).parent();
    let parents = lineage.result.sentence(sentence.block().sentences().start).ancestors();
    let (parent, was) = parents.enumerate().find_map(|(nth, parent)| {
        // The merge may have replaced the port's lead-in. The new parent then has no match in the port, so compare it
        // with the port's original lead-in.
        let replaced = own_parent.filter(|it| nth == 0 && is_own && it.is_lead_in());
        let was = side.from_result.of(parent).or(replaced)?;
        let is_under_title = parent.level() == 1 && (nth > 0 || sentence.level() > 0);
        let is_strict = is_own && !is_under_title;
        let key = (is_own, is_strict, parent.index());
        known
            .entry(key)
            .or_insert_with(|| !says_the_same(was, parent, is_strict))
            .then_some((parent, was))
    })?;
    let violation = Violation::of(Cause::ChangedParent, sentence);
    Some(if is_own {
        violation.blaming(Text::Result, [parent]).blaming(Text::Port, [was])
    } else {
        violation.blaming(Text::Result, [sentence]).relating(Text::Result, [parent])
    })
}

/// Whether two versions of a parent give the text under them the same meaning.
///
/// "Always" must not become "Never", and no table column may move. If `is_strict`, the two versions must also
/// share most of their words.
fn says_the_same(was: Sentence<'_>, is: Sentence<'_>, is_strict: bool) -> bool {
    if was.text() == is.text() {
        return true;
    }
    let [before, after] = [was, is].map(|it| Vec::from_iter(it.text().split('|').map(str::trim)));
    let has_moved = |(cell, now): (&&str, &&str)| cell != now && after.contains(cell);
    let keeps_columns = before.len() == after.len() && !before.iter().zip(&after).any(has_moved);
    let [old, new] = [was, is].map(|it| Operative::of(it.text()));
    (was.role() != Role::Header || keeps_columns)
        && (old.negations == new.negations || words::differ_in_script(was.text(), is.text()))
        && (!is_strict
            || old.has_same_negations_and_obligations(&new)
                && Similarity::of(was.text(), is.text()) >= Similarity::CARRIED)
}
