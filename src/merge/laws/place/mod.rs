//! Checks that each sentence of a merged text appears once, and in the right position.
//!
//! A sentence must keep the paragraph, the parents and the nesting in quotes and lists that it had in the new
//! upstream or the port, whichever it came from.

mod edits;
mod hierarchy;
mod meaning;
mod nesting;
mod once;
mod own_text;
mod paragraph;
mod parent_tables;

use foldhash::HashMap;

use self::hierarchy::Hierarchy;
use self::meaning::changed_parent;
pub use self::nesting::Nesting;
use self::once::{doubled, lost};
use self::own_text::{in_changed_tags, in_other_code, in_other_comments};
use self::paragraph::{left_behind, other_paragraph, torn_paragraph};
use self::parent_tables::{bold_labels, headings, openers, parents};
use crate::align::is_generic;
use crate::merge::laws::lineage::Lineage;
use crate::merge::laws::violation::Violation;
use crate::text::{Role, Sentence};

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
            .or_else(|| left_behind(lineage, sentence))
    });
    found
        .chain(lost(lineage))
        .chain(in_changed_tags(lineage))
        .chain(in_other_code(lineage))
        .chain(in_other_comments(lineage))
        .chain(nesting::check(lineage))
        .chain(edits::check(lineage))
        .collect()
}
