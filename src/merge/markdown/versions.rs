//! The three versions of a Markdown file, lined up.

use std::sync::Arc;

use super::pairs::SegmentPairs;
use super::rewritten::Rewrites;
use super::segments::Segments;
use crate::align::{Alignment, Placement, Renames};
use crate::merge::laws::Sources;
use crate::merge::renames::renamer::Renamer;

pub struct Versions<'a> {
    pub old: Segments<'a>,
    pub new: Segments<'a>,
    pub port: Segments<'a>,
    /// From `old` to `new`.
    pub released: SegmentPairs,
    /// From `old` to `port`.
    pub ported: SegmentPairs,
    /// From `new` to `port`.
    pub taken: SegmentPairs,
    /// For each segment of `old`, the other file of the port that has it, if one does.
    pub hosts: Vec<Option<&'a Arc<str>>>,
    pub rewrites: Rewrites,
    pub renamer: Renamer<'a>,
    /// Those of `released` and `ported`, for the checker.
    alignments: [&'a Alignment<'a>; 2],
}

impl<'a> Versions<'a> {
    /// The alignments are those of the three pairs. `typed` is the port's source.
    pub fn new(
        [released, ported]: [&'a Alignment<'a>; 2],
        taken: Option<&Alignment<'_>>,
        typed: &'a str,
        renamer: Renamer<'a>,
    ) -> Self {
        let (old, new) = released.documents();
        let [old, new] = [old, new].map(|document| Segments::new(document, document.source()));
        let port = Segments::new(ported.documents().1, typed);
        let mut hosts = vec![None; old.len()];
        for pair in ported.pairs.iter().filter(|it| matches!(it.placement, Placement::Elsewhere(_)))
        {
            let host = ported.host(pair).map(|(_, file)| &file.path);
            old.document.run(pair.upstream.range()).for_each(|it| hosts[old.of(it)] = host);
        }
        let rewrites = Rewrites::new(ported, &old, &port);
        Self {
            released: SegmentPairs::new(released, [&old, &new], &Renames::default()),
            ported: SegmentPairs::new(ported, [&old, &port], &renamer.renames)
                .with_lines(rewrites.frame_lines(&old, &port)),
            taken: taken
                .map(|it| SegmentPairs::new(it, [&new, &port], &renamer.renames))
                .unwrap_or_default(),
            rewrites,
            old,
            new,
            port,
            hosts,
            renamer,
            alignments: [released, ported],
        }
    }

    pub fn sources(&self) -> Sources<'_> {
        let [released, ported] = self.alignments;
        Sources { released, ported, renames: &self.renamer.renames }
    }
}
