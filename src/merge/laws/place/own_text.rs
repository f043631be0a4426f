//! Checks that a merge changes none of the tags, lines of code and comments around text that the port added.

use std::cell::LazyCell;

use super::parent_tables::code_parents;
use crate::align::is_generic;
use crate::merge::cause::Cause;
use crate::merge::laws::comments::{self, OwnText};
use crate::merge::laws::lineage::Lineage;
use crate::merge::laws::violation::{Text, Violation};
use crate::text::{BlockKind, Sentence};

/// Returns a violation for each sentence that the port added, if the merge changed a tag around that sentence, such
/// as the condition of an `{% if %}` or the title of a tab.
pub fn in_changed_tags(lineage: &Lineage<'_>) -> Vec<Violation> {
    let Lineage { new, port, result, .. } = lineage;
    let [_, in_port, in_result] = lineage.enclosures();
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
pub fn in_other_code(Lineage { new, port, result, .. }: &Lineage<'_>) -> Vec<Violation> {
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
pub fn in_other_comments(Lineage { new, port, result, .. }: &Lineage<'_>) -> Vec<Violation> {
    let own = result.sentences().filter(|it| !is_generic(*it) && new.from_result.of(*it).is_none());
    let own = own.filter_map(|sentence| {
        let in_port = port.source_of(sentence)?.span().start;
        Some(OwnText { text: sentence.text(), in_port, in_result: sentence.span().start })
    });
    comments::check(port.document.source(), result.source(), own)
}
