//! Checks that a sentence which one side edited stays under the parent that the edit was made for.
//!
//! Similar blocks, such as one tab for each package manager, differ in little but their parent. If upstream swaps two
//! of them, the change looks like an edit of each parent, and the port's edit would end up in the wrong block.

use std::cell::LazyCell;

use foldhash::HashMap;

use super::meaning::says_the_same;
use super::parent_tables::{code_parents, openers, parents};
use crate::merge::cause::Cause;
use crate::merge::laws::lineage::{Lineage, Side};
use crate::merge::laws::violation::{Text, Violation};
use crate::text::{Document, Role, Sentence};

pub fn check(lineage: &Lineage<'_>) -> Vec<Violation> {
    let Lineage { new, port, .. } = lineage;
    [(port, new), (new, port)]
        .into_iter()
        .flat_map(|(editor, other)| of_side(lineage.result, editor, other))
        .collect()
}

/// Checks the merged sentences that have the edit of `editor`, which `other` lacks.
fn of_side<'a>(result: &'a Document, editor: &Side<'a>, other: &Side<'a>) -> Vec<Violation> {
    let edited = result.sentences().filter_map(|merged| {
        let own = editor.source_of(merged).filter(|it| !editor.is_unchanged(*it))?;
        let is_edit = editor.to_old.of(own).is_some() && other.source_of(merged).is_none();
        is_edit.then_some((own, merged))
    });
    let tables = LazyCell::new(|| {
        [direct_parents, parents, openers, code_parents]
            .map(|table| [editor.document, result].map(table))
    });
    let counts = LazyCell::new(|| [editor.document, result].map(count_texts));
    let violations = edited.filter_map(|(own, merged)| {
        let mut changed = tables
            .iter()
            .filter_map(|[before, after]| before[own.index()].zip(after[merged.index()]))
            .filter(|(was, is)| was.text() != is.text());
        let (was, is) = changed.find(|&(was, is)| {
            let [before, after] = counts.each_ref().map(|it| it.get(was.text()));
            let is_elsewhere = editor.text == Text::Port && after >= before;
            is_elsewhere || was.role() == Role::Header && !says_the_same(was, is, false)
        })?;
        let violation = Violation::of(Cause::ChangedParent, merged);
        Some(match editor.text {
            Text::Port => violation.blaming(Text::Result, [is]).blaming(Text::Port, [was]),
            _ => violation.blaming(Text::Result, [merged]),
        })
    });
    violations.collect()
}

/// Returns the parent of each sentence. Unlike in [`parents`], an item's first sentence is the parent of its others.
fn direct_parents(document: &Document) -> Vec<Option<Sentence<'_>>> {
    document.sentences().map(Sentence::parent).collect()
}

fn count_texts(document: &Document) -> HashMap<&str, usize> {
    let mut counts = HashMap::default();
    document.sentences().for_each(|it| *counts.entry(it.text()).or_default() += 1);
    counts
}
