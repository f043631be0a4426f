//! Checks that a merge or `fix` does not make two neighbouring sentences, bold terms or table columns read the same.

use foldhash::{HashMap, HashSet};

use super::lineage::{Lineage, Side};
use super::violation::{Text, Violation};
use crate::align::is_generic;
use crate::merge::cause::Cause;
use crate::text::{Document, Enclosures, Medium, Role, Sentence};

/// Returns what tells a sentence from its neighbours, or `None` if this way of comparing does not apply to it.
type Key = fn(Sentence<'_>) -> Option<String>;

fn text(sentence: Sentence<'_>) -> Option<String> {
    (!is_generic(sentence)).then(|| sentence.text().to_owned())
}

fn term(sentence: Sentence<'_>) -> Option<String> {
    sentence.bold_term().map(str::to_lowercase)
}

pub fn check(lineage: &Lineage<'_>) -> Vec<Violation> {
    let Lineage { new, port, result, .. } = lineage;
    // Without a merge there is no upstream text to compare with. `fix` calls `doubled_by_renames` itself.
    if std::ptr::eq(new.document, port.document) {
        return Vec::new();
    }
    let original = |it| new.from_result.of(it).or(port.from_result.of(it));
    let doubled = doubled_by_renames(result, original).into_iter().filter_map(|mut group| {
        group.retain(|it| port.source_of(*it).is_none());
        Some(Violation::of(Cause::NameTwice, *group.first()?).blaming(Text::Result, group))
    });
    doubled.chain(same_term_from_both_sides(lineage)).collect()
}

/// Finds the sentences of `result` that a rename has made equal to a neighbour which needed no rename. A list that has
/// both `Stove` and `Oven` means two things, so a rename from `Oven` to `Stove` must not make it say `Stove` twice.
///
/// Returns the equal sentences in groups. A table header in which two columns get the same title is a group of one.
/// `original` returns a sentence as it was before any rename.
pub fn doubled_by_renames<'a, 'b>(
    result: &'a Document,
    original: impl Fn(Sentence<'a>) -> Option<Sentence<'b>>,
) -> Vec<Vec<Sentence<'a>>> {
    let mut doubled = Vec::new();
    for key in [text, term] {
        doubled.extend(groups(result, key).filter(|group| {
            let is_renamed = group.iter().filter_map(|&it| Some(key(original(it)?)? != key(it)?));
            // Some are renamed, and some are not.
            HashSet::from_iter(is_renamed).len() == 2
        }));
    }
    let repeats = |header: Sentence<'_>| {
        let titles = header.text().split(" | ");
        titles.clone().count() - HashSet::from_iter(titles).len()
    };
    let headers = result.sentences().filter(|it| it.role() == Role::Header);
    let headers = headers.filter(|&it| original(it).is_some_and(|was| repeats(it) > repeats(was)));
    doubled.extend(headers.map(|it| vec![it]));
    doubled
}

/// Groups the sentences of `document` that have the same `key`, and stand under the same parent, in the same tag and in
/// the same kind of block. Lines of code must also share their block. Returns the groups of two or more.
fn groups(document: &Document, key: Key) -> impl Iterator<Item = Vec<Sentence<'_>>> {
    let tags = Enclosures::of(document.sentences());
    let mut groups = HashMap::<_, Vec<_>>::default();
    for sentence in document.sentences() {
        let Some(key) = key(sentence) else { continue };
        let parent = sentence.parent().map(Sentence::index);
        let tag = tags.opener(sentence.index());
        let code = (sentence.container().medium == Medium::Code).then(|| sentence.block().index());
        groups.entry((key, parent, tag, code, sentence.container())).or_default().push(sentence);
    }
    groups.into_values().filter(|group| group.len() > 1)
}

/// Finds a bold term that upstream and the port have each added to the same list of terms.
fn same_term_from_both_sides(lineage: &Lineage<'_>) -> impl Iterator<Item = Violation> {
    let Lineage { new, port, result, .. } = lineage;
    let is_from =
        |side: &Side<'_>, it: Sentence<'_>| side.from_result.of(it).and_then(term) == term(it);
    groups(result, term).filter_map(move |group| {
        let &[a, b] = &group[..] else { return None };
        let (theirs, own) = if is_from(port, a) { (b, a) } else { (a, b) };
        let is_doubled = !is_from(port, theirs)
            && is_from(port, own)
            && new.from_result.of(own).is_none()
            && are_listed_together(result, a, b);
        is_doubled.then(|| Violation::of(Cause::NameTwice, theirs).blaming(Text::Result, [theirs]))
    })
}

/// Whether `first` and `last` serve as headings, or every paragraph or item between them opens with a term too. Two
/// paragraphs that open with `**Note:**` and have other text between them are unrelated.
fn are_listed_together(document: &Document, first: Sentence<'_>, last: Sentence<'_>) -> bool {
    let parent = |it: Sentence<'_>| it.parent().map(Sentence::index);
    let between = document.run(first.index()..last.index());
    let mut siblings = between.filter(|it| it.starts_block() && parent(*it) == parent(first));
    first.is_bold_label() || siblings.all(|it| it.bold_term().is_some())
}
