//! The three versions of a file, lined up.

use std::ops::Range;

use crate::align::{Alignment, Placement, Renames};
use crate::audit::compare::is_plain;
use crate::formats::config::Rename;
use crate::text::LoadedFile;

/// The port's sentences for an upstream sentence.
#[derive(Clone)]
pub struct Link {
    /// The upstream sentences of the pair: more than one after a merge.
    pub upstream: Range<usize>,
    pub port: Range<usize>,
    /// Whether it is verbatim or renamed.
    pub is_plain: bool,
    pub is_in_order: bool,
}

/// For each upstream sentence, its pair within the port file.
pub fn links(file: &Alignment<'_>, rules: &[Rename]) -> Vec<Option<Link>> {
    let (documents, renames) = (file.documents(), file.files.renames(rules));
    let mut links = vec![None; documents.0.len()];
    for pair in file.pairs_here() {
        let (from, to) = (pair.upstream.range(), pair.port.range());
        let (is_plain, is_in_order) =
            (is_plain(pair, documents, &renames), pair.placement == Placement::Kept);
        links[from.clone()].fill(Some(Link { upstream: from, port: to, is_plain, is_in_order }));
    }
    links
}

/// What a ready change does: port sentences go, and new upstream sentences come.
#[derive(Clone)]
pub struct Step {
    /// Its index among the changes of the file.
    pub change: usize,
    pub old: Range<usize>,
    pub port: Range<usize>,
    pub new: Range<usize>,
    /// Whether the new sentences take the place of the port's.
    pub in_place: bool,
}

/// The three versions of a file, lined up.
pub struct Merge<'a> {
    pub old: &'a LoadedFile,
    pub new: &'a LoadedFile,
    pub port: &'a LoadedFile,
    pub renames: Renames<'a>,
    /// For each new sentence that has not moved, the port's sentences for it.
    pub counterparts: Vec<Option<Range<usize>>>,
    /// For each port sentence that is plainly an unchanged one of upstream: its old and new index.
    pub origins: Vec<Option<(usize, usize)>>,
    pub steps: Vec<Step>,
}
