//! Checks that a sentence which one side edited stays under the parent that the edit was made for.
//!
//! Similar blocks, such as one tab for each package manager, differ in little but their parent. If upstream swaps two
//! of them, the change looks like an edit of each parent, and the port's edit would end up in the wrong block.

use std::cell::LazyCell;

use foldhash::HashMap;

use super::paragraph::MAX_SENTENCES_SEARCHED;
use super::parent_tables::{ParentTable, code_parents, openers, parents};
use crate::align::Similarity;
use crate::merge::cause::Cause;
use crate::merge::laws::lineage::{Lineage, Side};
use crate::merge::laws::violation::{Text, Violation};
use crate::text::{Document, Role, Sentence};

pub fn check(lineage: &Lineage<'_>) -> Vec<Violation> {
    let Lineage { new, port, result, .. } = lineage;
    let by_port = edited(result, port, new);
    let by_upstream = edited(result, new, port);
    let mut violations = Vec::new();
    for &(own, merged) in &by_upstream {
        let violation =
            || Violation::of(Cause::ChangedParent, merged).blaming(Text::Result, [merged]);
        violations.extend(moved_columns(own, merged).map(|_| violation()));
    }
    let tables = LazyCell::new(|| {
        [direct_parents, parents, openers, code_parents].map(|table| Parents::new(lineage, table))
    });
    for &(own, merged) in &by_port {
        let parents = moved_columns(own, merged)
            .or_else(|| tables.iter().find_map(|it| it.mistaken(own, merged)));
        violations.extend(parents.map(|(was, is)| {
            Violation::of(Cause::ChangedParent, merged)
                .blaming(Text::Result, [is])
                .blaming(Text::Port, [was])
        }));
    }
    violations
}

/// Returns the sentences that only `editor` has reworded, each as it is on that side and in the merged text.
fn edited<'a>(
    result: &'a Document,
    editor: &Side<'a>,
    other: &Side<'a>,
) -> Vec<(Sentence<'a>, Sentence<'a>)> {
    let edited = result.sentences().filter_map(|merged| {
        let own = editor.source_of(merged).filter(|it| !editor.is_unchanged(*it))?;
        let is_edit = editor.to_old.of(own).is_some() && other.source_of(merged).is_none();
        is_edit.then_some((own, merged))
    });
    edited.collect()
}

/// Compares the table headers above `own` and above `merged`. Returns both if a column has changed position.
fn moved_columns<'a>(
    own: Sentence<'a>,
    merged: Sentence<'a>,
) -> Option<(Sentence<'a>, Sentence<'a>)> {
    let header = |it: Sentence<'a>| it.ancestors().find(|it| it.role() == Role::Header);
    let (was, is) = header(own).zip(header(merged)).filter(|(was, is)| was.text() != is.text())?;
    let [before, after] =
        [was, is].map(|it| HashMap::from_iter(it.text().split('|').map(str::trim).zip(0_usize..)));
    let has_moved =
        before.iter().any(|(name, position)| after.get(name).is_some_and(|it| it != position));
    has_moved.then_some((was, is))
}

/// The parents of the sentences in the port and in the merged text, for one kind of nesting.
struct Parents<'a> {
    port: ParentTable<'a>,
    result: ParentTable<'a>,
    /// The sentences of the merged text, by the text of their parent.
    children: HashMap<&'a str, Vec<Sentence<'a>>>,
}

impl<'a> Parents<'a> {
    fn new(lineage: &Lineage<'a>, table: fn(&'a Document) -> ParentTable<'a>) -> Self {
        let result = table(lineage.result);
        let mut children = HashMap::<_, Vec<_>>::default();
        for (sentence, parent) in lineage.result.sentences().zip(&result) {
            if let Some(parent) = parent {
                children.entry(parent.text()).or_default().push(sentence);
            }
        }
        Self { port: table(lineage.port.document), result, children }
    }

    /// Returns the old and the new parent of a sentence that the port edited, if the edit has gone to the wrong copy.
    /// The sign of that is a similar sentence that still stands under the old parent.
    fn mistaken(
        &self,
        own: Sentence<'a>,
        merged: Sentence<'a>,
    ) -> Option<(Sentence<'a>, Sentence<'a>)> {
        let (was, is) = self.port[own.index()].zip(self.result[merged.index()])?;
        let left_behind = self.children.get(was.text()).filter(|_| was.text() != is.text())?;
        let is_alike =
            |it: &Sentence<'_>| Similarity::of(it.text(), own.text()) >= Similarity::CARRIED;
        left_behind.iter().take(MAX_SENTENCES_SEARCHED).any(is_alike).then_some((was, is))
    }
}

/// Returns the parent of each sentence. Unlike in [`parents`], a list item's first sentence is the parent of the item's
/// later sentences.
fn direct_parents(document: &Document) -> ParentTable<'_> {
    document.sentences().map(Sentence::parent).collect()
}
