//! Checks that a merge leaves no two sentences under one parent that a reader cannot tell apart.

use std::hash::Hash;

use foldhash::HashMap;

use super::lineage::Lineage;
use super::violation::{Text, Violation};
use crate::align::is_generic;
use crate::merge::cause::Cause;
use crate::text::{Document, Medium, Sentence};

pub fn check(lineage: &Lineage<'_>) -> Vec<Violation> {
    let mut violations = made_equal_by_renames(lineage);
    violations.extend(same_term_from_both_sides(lineage));
    violations
}

/// Groups the sentences of `document` that have the same parent and the same `key`. Returns the groups of two or more.
fn groups<'a, K: Eq + Hash>(
    document: &'a Document,
    key: impl Fn(Sentence<'a>) -> Option<K>,
) -> impl Iterator<Item = Vec<Sentence<'a>>> {
    let mut groups = HashMap::<_, Vec<_>>::default();
    for sentence in document.sentences() {
        if let Some(key) = key(sentence) {
            groups.entry((sentence.parent().map(Sentence::index), key)).or_default().push(sentence);
        }
    }
    groups.into_values().filter(|group| group.len() > 1)
}

/// Finds sentences that differ upstream, and are equal once renamed. A list that has both `Stove` and `Oven` means two
/// things, so a rename from `Oven` to `Stove` must not make it say `Stove` twice.
fn made_equal_by_renames<'a>(Lineage { new, port, result, .. }: &Lineage<'a>) -> Vec<Violation> {
    let key = |it: Sentence<'a>| {
        let code_block = (it.container().medium == Medium::Code).then(|| it.block().index());
        (!is_generic(it)).then(|| (it.text(), it.container(), code_block))
    };
    let violations = groups(result, key).filter_map(|group| {
        let before = |it: &Sentence<'_>| new.source_of(*it).map(Sentence::text);
        let written = Vec::from_iter(group.iter().filter(|it| port.source_of(**it).is_none()));
        let first = before(written.first()?)?;
        let differs = group.iter().filter_map(before).any(|text| text != first);
        let violation = Violation::of(Cause::NotOnce, *written[0]);
        differs.then(|| violation.blaming(Text::Result, written.into_iter().copied()))
    });
    violations.collect()
}

/// Finds two paragraphs or items that open with the same bold term, such as `**On Linux:**`, where upstream has added
/// one and the port the other.
fn same_term_from_both_sides(lineage: &Lineage<'_>) -> Vec<Violation> {
    let result = lineage.result;
    let term = |it: Sentence<'_>| {
        let typed =
            result.source().get(it.span()).filter(|_| it.is_prose() && it.starts_block())?;
        let (term, rest) = typed.strip_prefix("**")?.split_once("**")?;
        term.strip_suffix(':').or_else(|| rest.starts_with(':').then_some(term))
    };
    let violations = groups(result, term).filter_map(|group| {
        let only_from = |text: Text| {
            let is_from = |it: &Sentence<'_>| {
                lineage.only_origin(*it).is_some_and(|(side, _)| side.text == text)
            };
            group.iter().copied().find(is_from)
        };
        let (theirs, _) =
            only_from(Text::New).zip(only_from(Text::Port)).filter(|_| group.len() == 2)?;
        Some(
            Violation::at(Cause::NameTwice, term(theirs)?, theirs.span().start)
                .blaming(Text::Result, [theirs]),
        )
    });
    violations.collect()
}
