//! The three versions of a Markdown file, lined up.

use super::bonds::Bonds;
use super::pieces::Pieces;
use crate::align::{Alignment, Placement, Renames};
use crate::merge::laws::Sources;
use crate::merge::renames::renamer::Renamer;

pub struct Versions<'a> {
    pub old: Pieces<'a>,
    pub new: Pieces<'a>,
    pub port: Pieces<'a>,
    /// From `old` to `new`.
    pub released: Bonds,
    /// From `old` to `port`.
    pub ported: Bonds,
    /// From `new` to `port`.
    pub taken: Bonds,
    /// The pieces of `old` that the port has in another file.
    pub elsewhere: Vec<bool>,
    pub renamer: Renamer<'a>,
    /// Those of `released` and `ported`, for the checker.
    alignments: [&'a Alignment<'a>; 2],
}

impl<'a> Versions<'a> {
    /// The alignments are those of the three bonds. `typed` is the port's source.
    pub fn new(
        [released, ported, taken]: [&'a Alignment<'a>; 3],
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
            released: Bonds::new(released, [&old, &new], &Renames::default()),
            ported: Bonds::new(ported, [&old, &port], &renamer.renames),
            taken: Bonds::new(taken, [&new, &port], &renamer.renames),
            old,
            new,
            port,
            elsewhere,
            renamer,
            alignments: [released, ported],
        }
    }

    pub fn sources(&self) -> Sources<'_> {
        let [released, ported] = self.alignments;
        Sources { released, ported, renames: &self.renamer.renames }
    }
}
