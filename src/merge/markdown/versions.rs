//! Holds the old upstream, the new upstream and the port of one Markdown file, with their segments paired.

use std::sync::Arc;

use super::copies::without_copies;
use super::pairs::SegmentPairs;
use super::rewritten::Rewrites;
use super::segments::Segments;
use crate::align::{Alignment, Placement, Renames};
use crate::merge::laws::Sources;
use crate::merge::renames::renamer::Renamer;

/// The old upstream, the new upstream and the port, cut into segments that are paired with each other.
pub struct Versions<'a> {
    pub old: Segments<'a>,
    pub new: Segments<'a>,
    pub port: Segments<'a>,
    pub old_to_new: SegmentPairs,
    pub old_to_port: SegmentPairs,
    pub new_to_port: SegmentPairs,
    /// For each segment of the old upstream, the path of the other port file that the port has moved it to, if any.
    pub hosts: Vec<Option<&'a Arc<str>>>,
    pub rewrites: Rewrites,
    pub renamer: Renamer<'a>,
    /// The alignments of the old upstream with the new upstream and with the port, kept for checking the result.
    alignments: [&'a Alignment<'a>; 2],
}

impl<'a> Versions<'a> {
    /// Cuts the three versions into segments, and pairs them by the given alignments.
    pub fn new(
        [old_to_new, old_to_port]: [&'a Alignment<'a>; 2],
        new_to_port: Option<&Alignment<'_>>,
        port_source: &'a str,
        renamer: Renamer<'a>,
    ) -> Self {
        let (old, new) = old_to_new.documents();
        let [old, new] = [old, new].map(|document| Segments::new(document, document.source()));
        let (_, port) = old_to_port.documents();
        let port = Segments::new(port, port_source);
        let mut hosts = vec![None; old.len()];
        for pair in
            old_to_port.pairs.iter().filter(|it| matches!(it.placement, Placement::Elsewhere(_)))
        {
            let host = old_to_port.host(pair).map(|(_, file)| &file.path);
            old.document.run(pair.upstream.range()).for_each(|it| hosts[old.of(it)] = host);
        }
        let rewrites = Rewrites::new(old_to_port, &old, &port);
        Self {
            old_to_new: SegmentPairs::new(
                without_copies(old_to_new, old_to_port).iter(),
                [&old, &new],
                &Renames::default(),
            ),
            old_to_port: SegmentPairs::new(
                old_to_port.pairs_here(),
                [&old, &port],
                &renamer.renames,
            )
            .with_lines(rewrites.delimiter_pairs(&old, &port)),
            new_to_port: new_to_port
                .map(|it| SegmentPairs::new(it.pairs_here(), [&new, &port], &renamer.renames))
                .unwrap_or_default(),
            rewrites,
            old,
            new,
            port,
            hosts,
            renamer,
            alignments: [old_to_new, old_to_port],
        }
    }

    pub fn sources(&self) -> Sources<'_> {
        let [old_to_new, old_to_port] = self.alignments;
        Sources { old_to_new, old_to_port, renames: &self.renamer.renames }
    }
}
