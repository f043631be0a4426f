//! The three versions of a Markdown file, lined up.

use super::links::Links;
use super::pieces::Pieces;
use super::renames::Renamer;
use crate::align::{Alignment, Placement, Renames};

pub struct Versions<'a> {
    pub old: Pieces<'a>,
    pub new: Pieces<'a>,
    pub port: Pieces<'a>,
    /// From `old` to `new`.
    pub released: Links,
    /// From `old` to `port`.
    pub ported: Links,
    /// From `new` to `port`.
    pub taken: Links,
    /// The pieces of `old` that the port has in another file.
    pub elsewhere: Vec<bool>,
    pub renamer: Renamer<'a>,
}

impl<'a> Versions<'a> {
    /// The alignments are those of the three links. `typed` is the port's source.
    pub fn new(
        [released, ported, taken]: [&'a Alignment<'_>; 3],
        typed: &'a str,
        renamer: Renamer<'a>,
    ) -> Self {
        let (old, new) = released.documents();
        let [old, new] = [old, new].map(|document| Pieces::new(document, document.source()));
        let port = Pieces::new(ported.documents().1, typed);
        let mut elsewhere = vec![false; old.len()];
        for pair in ported.pairs.iter().filter(|it| matches!(it.placement, Placement::Elsewhere(_)))
        {
            old.document.run(pair.upstream.range()).for_each(|it| elsewhere[old.of(it)] = true);
        }
        Self {
            released: Links::new(released, [&old, &new], &Renames::default()),
            ported: Links::new(ported, [&old, &port], &renamer.renames),
            taken: Links::new(taken, [&new, &port], &renamer.renames),
            old,
            new,
            port,
            elsewhere,
            renamer,
        }
    }
}
