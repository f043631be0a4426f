//! Checks that the blocks of a merged text are complete: code has both fences, an opening tag has its closing tag,
//! table rows have a header, and front matter is valid.
//!
//! Most broken blocks are detected because their sentences parse differently than in upstream or the port. For example,
//! a line of code without its fences parses as prose.

use std::cell::LazyCell;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::lineage::Lineage;
use super::script;
use super::violation::{Text, Violation};
use crate::align::Renames;
use crate::merge::cause::Cause;
use crate::model::overlap;
use crate::text::{
    Block, BlockKind, Document, Enclosures, Medium, Role, Sentence, Unrendered, words,
};

/// A sentence that combines both sides' edits may take its words from up to this many adjacent sentences of upstream
/// or of the port, since one side may have split it.
const MAX_JOINED_SENTENCES: usize = 3;

pub fn check(
    lineage: &Lineage<'_>,
    renames: &Renames<'_>,
    by_hand: &Range<usize>,
) -> Option<Violation> {
    misread_sentence(lineage, renames, by_hand)
        .or_else(|| comment_before_text(lineage))
        .or_else(|| invalid_block(lineage))
        .or_else(|| invalid_data(lineage))
        .or_else(|| half_row(lineage))
        .or_else(|| half_enclosure(lineage))
        .or_else(|| crossed_enclosures(lineage))
        .or_else(|| typed_half(lineage, by_hand))
}

/// Returns how a renderer treats `sentence`: as prose or code, as a heading or a table row, shown or hidden.
fn kind(sentence: Sentence<'_>) -> (Medium, Role, Option<Unrendered>) {
    let container = sentence.container();
    let is_broken = |it: &Unrendered| !matches!(it, Unrendered::BetweenHeadings { .. });
    (container.medium, container.role, container.unrendered.filter(is_broken))
}

/// Returns the source text of `sentence`, and how many asterisks, backticks and tildes in it are shown literally
/// instead of read as markup.
fn source(sentence: Sentence<'_>) -> (&str, usize) {
    (sentence.source(), sentence.text().matches(['*', '`', '~']).count())
}

fn misread_sentence(
    lineage: &Lineage<'_>,
    renames: &Renames<'_>,
    by_hand: &Range<usize>,
) -> Option<Violation> {
    let Lineage { new, port, result, .. } = lineage;
    // If the alignment cannot trace a merged sentence to upstream or the port, look the sentence up in two sets.
    // - `texts` finds a repeated sentence. The alignment may mix up its copies.
    // - `sources` finds a sentence with the same Markdown but a changed link definition. `names` checks that case.
    let all = || [new, port].into_iter().flat_map(|side| side.document.sentences());
    let texts = LazyCell::new(|| HashSet::from_iter(all().map(|it| (kind(it), it.text()))));
    let sources = LazyCell::new(|| HashSet::from_iter(all().map(|it| (kind(it), source(it)))));
    let reads_right = |sentence: Sentence<'_>| {
        [new, port].iter().any(|side| side.source_of(sentence).is_some_and(|it| kind(it) == kind(sentence)))
            // A link definition counts as a sentence only while no link uses it. So if the merge removes the last such
            // link, the result has a sentence that neither upstream nor the port has.
            || sentence.role() == Role::Definition
            || texts.contains(&(kind(sentence), sentence.text()))
            || sentence.source().contains(']') && sources.contains(&(kind(sentence), source(sentence)))
            || is_blend(lineage, sentence, renames)
            || overlap(by_hand, &sentence.span())
    };
    let wrong =
        result.sentences().filter(|it| !reads_right(*it)).min_by_key(|it| it.span().start)?;
    Some(Violation::of(Cause::NotWhole, wrong))
}

/// Whether the merged `sentence` could be a word-by-word combination of upstream's version and the port's: each of
/// its words and punctuation marks comes from one of the two.
fn is_blend(lineage: &Lineage<'_>, sentence: Sentence<'_>, renames: &Renames<'_>) -> bool {
    let Lineage { old, new, port, .. } = lineage;
    let Some((theirs, own)) = new.from_result.of(sentence).zip(port.from_result.of(sentence))
    else {
        return false;
    };
    if std::ptr::eq(new.document, port.document) {
        return false;
    }
    // If the merge kept only half of a `**` pair, the reader sees the asterisks. Check that separately, because the
    // word count below could mistake them for asterisks from a code span, such as `*.md`.
    if marks_shown_as_text(sentence) > marks_shown_as_text(theirs) + marks_shown_as_text(own) {
        return false;
    }
    let indentation = |it: Sentence<'_>| it.text().len() - it.text().trim_start().len();
    if sentence.container().medium == Medium::Code
        && ![theirs, own].map(indentation).contains(&indentation(sentence))
    {
        return false;
    }
    // Upstream or the port may have split the sentence, so also try each version joined with its next sentences.
    let with_next = |document: &Document, first: Sentence<'_>, more: usize| {
        document
            .joined(first.index()..first.block().sentences().end.min(first.index() + 1 + more))
            .into_owned()
    };
    let count = |text: &str| {
        let mut counts = HashMap::<String, isize>::default();
        words::words_and_separators(text)
            .filter(|it| *it != " ")
            .for_each(|it| *counts.entry(it.to_owned()).or_default() += 1);
        counts
    };
    let fits = |more: usize| {
        let theirs = with_next(new.document, theirs, more);
        let before = port.to_old.of(own).map(|it| with_next(old, it, more)).unwrap_or_default();
        let all =
            [&*before, &theirs, &renames.apply(&theirs), &with_next(port.document, own, more)]
                .map(count);
        count(sentence.text()).into_iter().all(|(word, made)| {
            let [before, theirs, renamed, own] =
                all.each_ref().map(|it| it.get(&word).copied().unwrap_or(0));
            let theirs = theirs.max(renamed);
            made <= theirs.max(own).max(theirs + own - before)
        })
    };
    [theirs, own].map(kind).contains(&kind(sentence)) && (0..MAX_JOINED_SENTENCES).any(fits)
}

/// Counts the asterisks and backticks that a reader sees in the prose of `sentence`.
fn marks_shown_as_text(sentence: Sentence<'_>) -> usize {
    if sentence.container().medium == Medium::Code {
        return 0;
    }
    let count = |text: &str| text.matches(['*', '`']).count();
    let in_markup = sentence.marks().map(|(_, range)| count(&sentence.text()[range]));
    count(sentence.text()).saturating_sub(in_markup.sum())
}

/// Finds an HTML comment that the merge has left at the start of a line, before prose. Markdown reads the rest of such
/// a line as raw HTML, so markup like `**bold**` would be shown literally.
fn comment_before_text(lineage: &Lineage<'_>) -> Option<Violation> {
    let follows_comment = |it: Sentence<'_>| {
        it.is_prose()
            && it.previous().is_some_and(|before| {
                before.block().kind() == BlockKind::Comment && before.line() == it.line()
            })
    };
    let has_markup = |it: Sentence<'_>| it.source() != it.text();
    let mut found = lineage.result.sentences().filter(|it| follows_comment(*it));
    let wrong = found.find(|it| {
        lineage.result.run(it.block().sentences()).any(has_markup)
            && !lineage.origins(*it).any(|(_, own)| follows_comment(own))
    })?;
    Some(Violation::of(Cause::NotWhole, wrong))
}

fn invalid_block(Lineage { new, port, result, .. }: &Lineage<'_>) -> Option<Violation> {
    let is_valid = |document: &Document| {
        document.has_valid_front_matter()
            && document.fields().map(|it| it.key).is_sorted_by(|a, b| a != b)
    };
    if !is_valid(result) && is_valid(new.document) && is_valid(port.document) {
        return Some(Violation::at(Cause::NotWhole, "the front matter", 0));
    }
    let known = open_fences(new.document).len().max(open_fences(port.document).len());
    let fence = *open_fences(result).get(known)?;
    Some(Violation::at(Cause::NotWhole, "a block of code", fence))
}

/// Finds a code block of JSON, TOML or YAML that is valid upstream and in the port, but not in the merged text.
fn invalid_data(lineage: &Lineage<'_>) -> Option<Violation> {
    let code = |document: &Document, label: Sentence<'_>| {
        let lines = document.run(label.index() + 1..label.block().sentences().end);
        String::from_iter(lines.flat_map(|it| [it.text(), "\n"]))
    };
    let mut labels = lineage.result.sentences().filter(|it| it.role() == Role::Label);
    let wrong = labels.find(|&label| {
        let language = label.text().trim_start_matches('`').split(' ').next().unwrap_or_default();
        let checks = script::validators(language);
        if checks.is_empty() {
            return false;
        }
        let merged = code(lineage.result, label);
        let sides =
            Vec::from_iter(lineage.origins(label).map(|(side, own)| code(side.document, own)));
        // A block that only one side has is checked only if all its lines were copied. Even such a copy can be invalid,
        // because a rename may make two keys equal.
        let is_copied_whole = |it: &String| it.lines().count() == merged.lines().count();
        (sides.len() == 2 || sides.iter().any(is_copied_whole))
            && !sides.contains(&merged)
            && checks
                .iter()
                .any(|is_valid| !is_valid(&merged) && sides.iter().all(|it| is_valid(it)))
    })?;
    let lines = lineage.result.run(wrong.block().sentences());
    Some(Violation::of(Cause::NotWhole, wrong).blaming(Text::Result, lines))
}

/// Finds a table row that starts with text from a later cell, because the merge has removed the cells before it.
fn half_row(lineage: &Lineage<'_>) -> Option<Violation> {
    let is_in_later_cell = |document: &Document, it: Sentence<'_>| {
        let mut before = document.run(it.block().sentences().start..it.index());
        it.role() == Role::Row && before.any(|it| it.text().contains(" |"))
    };
    let mut starts =
        lineage.result.sentences().filter(|it| it.role() == Role::Row && it.starts_block());
    let wrong = starts.find(|it| {
        lineage.only_origin(*it).is_some_and(|(side, own)| is_in_later_cell(side.document, own))
    })?;
    Some(Violation::of(Cause::NotWhole, wrong))
}

/// Returns the end offset of each code block that has an opening fence but no closing one.
fn open_fences(document: &Document) -> Vec<usize> {
    let is_open = |typed: &str| {
        let last_line =
            typed.rsplit_once('\n').map_or("", |it| it.1.trim_start_matches([' ', '\t', '>']));
        ["```", "~~~"].iter().any(|fence| typed.starts_with(fence) && !last_line.starts_with(fence))
    };
    let code = document.blocks().filter(|block| block.kind() == BlockKind::Code).map(Block::span);
    code.filter(|span| document.source().get(span.clone()).is_some_and(is_open))
        .map(|span| span.end)
        .collect()
}

/// Maps the sentence index of each opening tag, such as `<div>` or `:::tip`, to that of its closing tag, and back.
fn other_ends(enclosures: &Enclosures<'_>) -> HashMap<usize, usize> {
    enclosures.all.iter().flat_map(|it| [(it.open, it.close), (it.close, it.open)]).collect()
}

/// Finds a tag that has lost its opening or closing partner in the merge.
fn half_enclosure(lineage: &Lineage<'_>) -> Option<Violation> {
    let Lineage { new, port, result, .. } = lineage;
    let [in_new, in_port, in_result] = lineage.enclosures().map(other_ends);
    // Upstream may have removed one end of a pair itself. Among identical tags, it is then unclear which one is left
    // over. So allow the merge to add as many unpaired tags as upstream has added.
    let [unpaired_in_new, unpaired_in_port, unpaired_in_result] =
        lineage.enclosures().map(|it| it.halves.len());
    let added_by_merge = unpaired_in_result.saturating_sub(unpaired_in_port);
    let added_by_upstream =
        || unpaired_in_new.saturating_sub(Enclosures::of(lineage.old.sentences()).halves.len());
    if added_by_merge > 0 && added_by_merge <= added_by_upstream() {
        return None;
    }
    let other_end = |text: Text, own: Sentence<'_>| {
        if text == Text::New { &in_new } else { &in_port }.get(&own.index()).copied()
    };
    result.sentences().filter(|it| !in_result.contains_key(&it.index())).find_map(|sentence| {
        let sources =
            [port, new].into_iter().filter_map(|side| Some((side, side.source_of(sentence)?)));
        // Upstream may have edited a tag that already lacks its partner in the port.
        if port
            .from_result
            .of(sentence)
            .is_some_and(|own| port.enclosures.halves.binary_search(&own.index()).is_ok())
        {
            return None;
        }
        let mut violation = None;
        for (side, own) in sources {
            let end = side.document.sentence(other_end(side.text, own)?);
            let known = violation.unwrap_or_else(|| Violation::of(Cause::NotWhole, sentence));
            violation = Some(known.blaming(side.text, [own, end]));
        }
        violation
    })
}

/// Finds tags that cross, such as an `if` that opens inside a tag and closes outside it.
///
/// Reports nothing unless the merged text has more crossings than the new upstream and the port have together.
fn crossed_enclosures(lineage: &Lineage<'_>) -> Option<Violation> {
    let [in_new, in_port, in_result] = lineage.enclosures().map(crossings);
    let known = in_new.len() + in_port.len();
    let ends = in_result.get(known)?.map(|index| lineage.result.sentence(index));
    Some(Violation::of(Cause::NotWhole, ends[0]).blaming(Text::Result, ends))
}

/// Finds the tags that overlap without nesting, as in `<a> <b> </a> </b>`. Returns four sentence indices for each
/// case: where the later tag opens and closes, then where the earlier tag opens and closes.
fn crossings(enclosures: &Enclosures<'_>) -> Vec<[usize; 4]> {
    let mut all = Vec::from_iter(&enclosures.all);
    all.sort_by_key(|it| it.open);
    let mut crossings = Vec::new();
    let mut open = Vec::<[usize; 2]>::new();
    for inner in all {
        while open.pop_if(|&mut [_, end]| end <= inner.open).is_some() {}
        match open.last() {
            Some(&[start, end]) if end < inner.close => {
                crossings.push([inner.open, inner.close, start, end]);
            }
            _ => open.push([inner.open, inner.close]),
        }
    }
    crossings
}

/// Finds a tag that lacks its opening or closing partner. This runs only if the user typed text (`by_hand`) to resolve
/// a conflict.
///
/// The merged text may have as many such tags as the new upstream or the port, whichever has more.
fn typed_half(lineage: &Lineage<'_>, by_hand: &Range<usize>) -> Option<Violation> {
    if by_hand.is_empty() {
        return None;
    }
    let [in_new, in_port, in_result] = lineage.enclosures().map(|it| &it.halves);
    let half = *in_result.get(in_new.len().max(in_port.len()))?;
    Some(Violation::of(Cause::NotWhole, lineage.result.sentence(half)))
}
