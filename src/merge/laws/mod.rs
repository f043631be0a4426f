//! The one checker of all that is written into a port. It reads the result again, beside the three
//! texts that it was made from, and knows nothing of how it was made.
//!
//! | Law | The result |
//! |---|---|
//! | [`whole`] | has each block whole or not at all |
//! | [`place`] | has each sentence once, in the paragraph and under the parents that it came with |
//! | [`names`] | defines no name twice, and uses none that is gone or means something else |

mod code;
mod lineage;
mod names;
mod place;
pub mod script;
mod violation;
mod whole;

use std::ops::Range;

pub use lineage::Sources;
pub use violation::{Text, Violation};

use self::lineage::Lineage;
use crate::text::LoadedFile;

/// Where `result` breaks a law. If it is not whole, only the first such place is given: half a
/// fence makes all that follows look wrong. The bytes that were typed `by_hand` may say anything.
pub fn check(sources: &Sources<'_>, result: &LoadedFile, by_hand: &Range<usize>) -> Vec<Violation> {
    let (old, new) = sources.old_to_new.documents();
    let port = sources.old_to_port.documents().1;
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
