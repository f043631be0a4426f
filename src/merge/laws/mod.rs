//! Checks every merge result before it is written into the port.
//!
//! The checker parses the result again and compares it with the old upstream, the new upstream and the port.
//! It knows nothing of how the merge worked. Its rules are called laws:
//!
//! | Law | The result |
//! |---|---|
//! | [`whole`] | has no incomplete block, such as code with only one fence |
//! | [`place`] | has each sentence once, in the same paragraph and under the same parents as upstream or the port |
//! | [`names`] | defines no link label, step or identifier twice, and uses none that is gone or has changed meaning |

mod code;
mod comments;
mod duplicates;
mod lineage;
mod names;
mod place;
pub mod script;
mod violation;
mod whole;

use std::ops::Range;

pub use duplicates::doubled_by_renames;
pub use lineage::Sources;
pub use place::Nesting;
pub use violation::{Text, Violation};

use self::lineage::Lineage;
use crate::text::LoadedFile;

/// Checks the merged file `result`, and returns the problems found. The bytes in `by_hand` were typed by the user, so
/// their words need not come from upstream or the port.
///
/// If a block is broken, only that violation is returned: one missing fence makes all later text look wrong.
pub fn check(sources: &Sources<'_>, result: &LoadedFile, by_hand: &Range<usize>) -> Vec<Violation> {
    let (old, new) = sources.old_to_new.documents();
    let (_, port) = sources.old_to_port.documents();
    let text = result.document().source();
    if text == port.source() || text == new.source() && port.source() == old.source() {
        return Vec::new();
    }
    let lineage = Lineage::new(sources, result);
    match whole::check(&lineage, sources.renames, by_hand) {
        Some(violation) => vec![violation],
        None => place::check(&lineage).into_iter().chain(names::check(&lineage)).collect(),
    }
}
