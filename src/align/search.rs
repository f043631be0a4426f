//! Searches a pair of files for the sentences that are identical or similar.
//!
//! This is the costly part of an alignment. The later steps are cheap, but they need to know which sentences moved to
//! other files, and that is known only once every file has been searched. So the search's result is saved, and those
//! steps can run again from it.

use super::matching::Matching;
use super::rename::Renames;
use super::{exact, fuzzy, repeats, rows};

/// Pairs the sentences that are identical, and then those that share most of their words.
pub fn run(matching: &mut Matching<'_>, renames: &Renames<'_>) {
    exact::pair(matching, renames);
    matching.inexact = matching.upstream.free().map(|index| index as u32).collect();
    pair_similar(matching, renames);
    if repeats::correct(matching) {
        pair_similar(matching, renames);
    }
}

fn pair_similar(matching: &mut Matching<'_>, renames: &Renames<'_>) {
    if matching.has_leftovers() {
        // Link addresses are left out of the compared words, so there is no need to rewrite links to moved files.
        matching.tokenise(&renames.clone().with_links(None));
        rows::pair(matching, renames);
        fuzzy::pair_close(matching);
    }
}
