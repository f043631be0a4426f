//! Which pieces of two versions stand for each other.

use std::ops::Range;

use super::pieces::Pieces;
use crate::align::{Alignment, Placement, Renames, Similarity, sequence};
use crate::audit::compare::is_plain;

/// Pieces of one version, and those of another that stand for them.
#[derive(Clone)]
pub struct Link {
    pub from: Range<usize>,
    pub to: Range<usize>,
    /// Whether they differ by formatting and renames at most.
    pub is_plain: bool,
    /// Whether most of their words are the same.
    pub is_alike: bool,
    /// Whether it is one of the links that cross no other.
    pub is_in_order: bool,
    /// Whether it is in order, and under the same parent too.
    pub is_in_place: bool,
}

/// The link of each piece of one version.
pub struct Links {
    links: Vec<Link>,
    of_piece: Vec<Option<usize>>,
}

impl Links {
    pub fn new(
        alignment: &Alignment<'_>,
        [from, to]: [&Pieces<'_>; 2],
        renames: &Renames<'_>,
    ) -> Self {
        let links = alignment.pairs_here().filter_map(|pair| {
            Some(Link {
                from: from.of_run(pair.upstream.range())?,
                to: to.of_run(pair.port.range())?,
                is_plain: is_plain(pair, alignment.documents(), renames),
                is_alike: pair.similarity.is_none_or(|it| it >= Similarity::CARRIED),
                is_in_order: false,
                is_in_place: pair.placement == Placement::Kept,
            })
        });
        let mut links: Vec<_> = links.collect();
        links.sort_by_key(|link| link.from.start);
        // What the alignment calls moved gives way to what it does not.
        let weight = |link: &Link| (link.to.start, if link.is_in_place { links.len() } else { 1 });
        let chain = sequence::heaviest_chain(&Vec::from_iter(links.iter().map(weight)));
        let (mut done, mut lines) = ((0, 0), Vec::new());
        for nth in chain {
            let link = &mut links[nth];
            link.is_in_order = true;
            lines.extend(of_lines([(from, done.0..link.from.start), (to, done.1..link.to.start)]));
            done = (link.from.end, link.to.end);
        }
        lines.extend(of_lines([(from, done.0..from.len()), (to, done.1..to.len())]));
        links.extend(lines);
        let mut of_piece = vec![None; from.len()];
        for (nth, link) in links.iter().enumerate() {
            of_piece[link.from.clone()].fill(Some(nth));
        }
        Self { links, of_piece }
    }

    pub fn of(&self, piece: usize) -> Option<&Link> {
        Some(&self.links[self.of_piece[piece]?])
    }

    pub fn all(&self) -> impl Iterator<Item = &Link> {
        self.links.iter()
    }

    /// The links of the pieces in `run`, each once.
    pub fn within(&self, run: Range<usize>) -> Vec<&Link> {
        let mut links: Vec<_> = run.filter_map(|piece| self.of(piece)).collect();
        links.dedup_by_key(|link| link.from.start);
        links
    }

    /// What stands for exactly `run`, if all of that is plain and lies together.
    pub fn plain_run(&self, run: Range<usize>) -> Option<Range<usize>> {
        let links = self.within(run.clone());
        let (first, last) = (links.first()?, links.last()?);
        let is_whole = (first.from.start..last.from.end) == run
            && links.iter().all(|link| link.is_plain)
            && links.is_sorted_by(|a, b| (a.from.end, a.to.end) == (b.from.start, b.to.start));
        is_whole.then_some(first.to.start..last.to.end)
    }
}

/// What a line with no sentence is, whatever else changes in it.
#[derive(PartialEq, Eq, Hash)]
enum Line<'a> {
    /// It opens or closes a frame that reaches this far outside the stretch: before it, after it.
    Frame(bool, bool, bool),
    Definition(&'a str),
    Other(&'a str),
}

/// Links the lines with no sentence in two stretches that lie between the same two links.
fn of_lines(stretches: [(&Pieces<'_>, Range<usize>); 2]) -> Vec<Link> {
    let [from, to] = stretches.map(|(pieces, stretch)| {
        let line = |at: usize| {
            let typed = pieces.typed(at..at + 1);
            match (pieces.frame(at), typed.split_once("]:")) {
                (Some(frame), _) => Line::Frame(
                    frame.start == at,
                    frame.start < stretch.start,
                    frame.end > stretch.end,
                ),
                (None, Some((label, _))) => Line::Definition(label),
                (None, None) => Line::Other(typed),
            }
        };
        let lines = stretch.clone().filter(|&at| pieces.sentence(at).is_none());
        Vec::from_iter(lines.map(|at| (at, line(at))))
    });
    if from.is_empty() || to.is_empty() {
        return Vec::new();
    }
    let link = |(i, j): (usize, usize)| Link {
        from: from[i].0..from[i].0 + 1,
        to: to[j].0..to[j].0 + 1,
        is_plain: true,
        is_alike: true,
        is_in_order: true,
        is_in_place: true,
    };
    let common = sequence::common(from.iter().map(|it| &it.1), to.iter().map(|it| &it.1));
    common.into_iter().map(link).collect()
}
