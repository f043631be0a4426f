//! Checks that a merge leaves no two sentences, terms or columns side by side that a reader cannot tell apart.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::lineage::{Lineage, Side};
use super::violation::{Text, Violation};
use crate::align::is_generic;
use crate::merge::cause::Cause;
use crate::text::{Document, Medium, Role, Sentence};

pub fn check(lineage: &Lineage<'_>) -> Vec<Violation> {
    let text = |_: &Document, it: Sentence<'_>| (!is_generic(it)).then(|| it.text().to_owned());
    let mut violations = made_equal_by_renames(lineage, text);
    violations.extend(made_equal_by_renames(lineage, bold_term));
    violations.extend(same_term_from_both_sides(lineage));
    violations.extend(same_column_twice(lineage));
    violations
}

/// If `sentence` opens its paragraph or item with a bold term, such as `**On Linux:**` or `**Linux** —`, returns the
/// term in lower case.
fn bold_term(document: &Document, sentence: Sentence<'_>) -> Option<String> {
    let typed = document.source().get(sentence.span())?;
    let mark = ["**", "__"].into_iter().find(|mark| typed.starts_with(mark))?;
    let (term, rest) = typed[mark.len()..].split_once(mark)?;
    let is_term = term.ends_with(':') || rest.trim_start().starts_with([':', '-', '–', '—']);
    (is_term && sentence.is_prose() && sentence.starts_block())
        .then(|| term.trim_end_matches(':').to_lowercase())
}

/// Groups the merged sentences that have the same `key`, and stand under the same parent, in the same tag and in the
/// same kind of block. Lines of code must also share their block. Returns the groups of two or more.
fn groups<'a, K: Eq + Hash>(
    Lineage { result, result_enclosures, .. }: &Lineage<'a>,
    key: impl Fn(&Document, Sentence<'a>) -> Option<K>,
) -> impl Iterator<Item = Vec<Sentence<'a>>> {
    let mut groups = HashMap::<_, Vec<_>>::default();
    for sentence in result.sentences() {
        let Some(key) = key(result, sentence) else { continue };
        let parent = sentence.parent().map(Sentence::index);
        let tag = result_enclosures.opener(sentence.index());
        let code = (sentence.container().medium == Medium::Code).then(|| sentence.block().index());
        groups.entry((key, parent, tag, code, sentence.container())).or_default().push(sentence);
    }
    groups.into_values().filter(|group| group.len() > 1)
}

/// Finds sentences whose `key` differs upstream, and is equal once renamed. A list that has both `Stove` and `Oven`
/// means two things, so a rename from `Oven` to `Stove` must not make it say `Stove` twice.
fn made_equal_by_renames(
    lineage: &Lineage<'_>,
    key: fn(&Document, Sentence<'_>) -> Option<String>,
) -> Vec<Violation> {
    let Lineage { new, port, result, .. } = lineage;
    let violations = groups(lineage, key).filter_map(|group| {
        let upstreams = |it: &Sentence<'_>| key(new.document, new.source_of(*it)?);
        let is_written = |it: &Sentence<'_>| {
            port.from_result.of(*it).and_then(|own| key(port.document, own)) != key(result, *it)
        };
        let written = Vec::from_iter(group.iter().copied().filter(is_written));
        let first = upstreams(written.first()?)?;
        let differs = group.iter().filter_map(upstreams).any(|other| other != first);
        differs.then(|| Violation::of(Cause::NameTwice, written[0]).blaming(Text::Result, written))
    });
    violations.collect()
}

/// Finds two paragraphs or items with the same bold term, where only upstream had the one and only the port the other.
fn same_term_from_both_sides(lineage: &Lineage<'_>) -> Vec<Violation> {
    let Lineage { new, port, result, .. } = lineage;
    let violations = groups(lineage, bold_term).filter(|it| it.len() == 2).filter_map(|group| {
        let is_from = |side: &Side<'_>, made: Sentence<'_>| {
            let own = side.from_result.of(made).and_then(|it| bold_term(side.document, it));
            own == bold_term(result, made)
        };
        let theirs = *group.iter().find(|&&it| !is_from(port, it))?;
        let is_ports = |it: &Sentence<'_>| is_from(port, *it) && new.from_result.of(*it).is_none();
        let violation = Violation::of(Cause::NameTwice, theirs).blaming(Text::Result, [theirs]);
        group.iter().any(is_ports).then_some(violation)
    });
    violations.collect()
}

/// Finds a table header that repeats a column's title more often than upstream or the port does.
fn same_column_twice(lineage: &Lineage<'_>) -> impl Iterator<Item = Violation> {
    let repeats = |header: Sentence<'_>| {
        let titles = header.text().split(" | ");
        titles.clone().count() - HashSet::from_iter(titles).len()
    };
    let headers = lineage.result.sentences().filter(|it| it.role() == Role::Header);
    let wrong = headers.filter(move |header| {
        let before = lineage.origins(*header).map(|(_, own)| repeats(own)).max();
        before.is_some_and(|before| repeats(*header) > before)
    });
    wrong.map(|it| Violation::of(Cause::NameTwice, it).blaming(Text::Result, [it]))
}
