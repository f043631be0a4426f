//! Checks text that only upstream or only the port has: the merge must not change the meaning of its parents.

use foldhash::HashMap;

use crate::align::Similarity;
use crate::merge::cause::Cause;
use crate::merge::laws::lineage::Lineage;
use crate::merge::laws::violation::{Text, Violation};
use crate::text::operative::Operative;
use crate::text::{Role, Sentence, words};

/// Checks a merged sentence that comes from only one side, upstream or the port. The sentence's parents must keep the
/// meaning that they had on that side. For example, "Always:" must not become "Never:".
///
/// `known` caches whether a parent's meaning changed. Its key is `(is_own, is_strict, index of the parent)`.
pub fn changed_parent<'a>(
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
pub fn says_the_same(was: Sentence<'_>, is: Sentence<'_>, is_strict: bool) -> bool {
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
