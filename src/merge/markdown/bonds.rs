//! Which pieces of two versions stand for each other.

use std::ops::Range;

use foldhash::HashSet;

use super::pieces::Pieces;
use crate::align::{Alignment, Placement, Renames, Similarity, sequence};
use crate::audit::compare::is_plain;
use crate::text::Role;

/// Pieces of one version, and those of another that stand for them.
#[derive(Clone)]
pub struct Bond {
    pub from: Range<usize>,
    pub to: Range<usize>,
    /// Whether they differ by formatting and renames at most.
    pub is_plain: bool,
    /// Whether most of their words are the same.
    pub is_alike: bool,
    /// Whether it is one of the bonds that cross no other.
    pub is_in_order: bool,
    /// Whether it is in order, and under the same parent too.
    pub is_in_place: bool,
}

impl Bond {
    /// Joins two lines of markup, such as fences.
    fn of_lines(from: usize, to: usize) -> Self {
        Self {
            from: from..from + 1,
            to: to..to + 1,
            is_plain: true,
            is_alike: true,
            is_in_order: true,
            is_in_place: true,
        }
    }
}

/// The bond of each piece of one version.
#[derive(Default)]
pub struct Bonds {
    bonds: Vec<Bond>,
    of_piece: Vec<Option<usize>>,
}

impl Bonds {
    pub fn new(
        alignment: &Alignment<'_>,
        [from, to]: [&Pieces<'_>; 2],
        renames: &Renames<'_>,
    ) -> Self {
        let bonds = alignment.pairs_here().filter_map(|pair| {
            Some(Bond {
                from: from.of_run(pair.upstream.range())?,
                to: to.of_run(pair.port.range())?,
                is_plain: is_plain(pair, alignment.documents(), renames),
                is_alike: pair.similarity.is_none_or(|it| it >= Similarity::CARRIED),
                is_in_order: false,
                is_in_place: pair.placement == Placement::Kept,
            })
        });
        let mut bonds: Vec<_> = bonds.collect();
        bonds.extend(of_labels(&bonds, [from, to]));
        bonds.sort_by_key(|bond| bond.from.start);
        // What the alignment calls moved gives way to what it does not.
        let weight = |bond: &Bond| (bond.to.start, if bond.is_in_place { bonds.len() } else { 1 });
        let chain = sequence::heaviest_chain(&Vec::from_iter(bonds.iter().map(weight)));
        chain.iter().for_each(|&nth| bonds[nth].is_in_order = true);
        let moved = of_moved_frames(&bonds, [from, to]);
        let taken = [
            HashSet::from_iter(moved.iter().map(|line| line.from.start)),
            HashSet::from_iter(moved.iter().map(|line| line.to.start)),
        ];
        let mut lines = Vec::new();
        let mut done = (0, 0);
        let in_order = chain.iter().map(|&nth| (bonds[nth].from.clone(), bonds[nth].to.clone()));
        for next in in_order.chain([(from.len()..from.len(), to.len()..to.len())]) {
            lines.extend(of_lines(
                &[(from, done.0..next.0.start), (to, done.1..next.1.start)],
                &taken,
            ));
            done = (next.0.end, next.1.end);
        }
        // A closing fence says nothing by itself, so it pairs only if the rest of its block does.
        let frames =
            |it: &Bond| Some((from.frame(it.from.start)?.start, to.frame(it.to.start)?.start));
        let openings = lines.iter().filter(|it| frames(it).is_some_and(|at| at.0 == it.from.start));
        let paired = HashSet::from_iter(bonds.iter().chain(openings).filter_map(frames));
        lines.retain(|line| frames(line).is_none_or(|it| paired.contains(&it)));
        bonds.extend(lines.into_iter().chain(moved));
        let mut of_piece = vec![None; from.len()];
        for (nth, bond) in bonds.iter().enumerate() {
            of_piece[bond.from.clone()].fill(Some(nth));
        }
        Self { bonds, of_piece }
    }

    /// Adds a bond for each two `lines`, unless either has one already.
    pub fn with_lines(mut self, lines: Vec<(usize, usize)>) -> Self {
        let mut taken = HashSet::from_iter(self.bonds.iter().map(|bond| bond.to.start));
        for (from, to) in lines {
            if self.of_piece[from].is_none() && taken.insert(to) {
                self.of_piece[from] = Some(self.bonds.len());
                self.bonds.push(Bond::of_lines(from, to));
            }
        }
        self
    }

    pub fn of(&self, piece: usize) -> Option<&Bond> {
        Some(&self.bonds[(*self.of_piece.get(piece)?)?])
    }

    pub fn all(&self) -> impl Iterator<Item = &Bond> {
        self.bonds.iter()
    }

    /// The bonds of the pieces in `run`, each once.
    pub fn within(&self, run: Range<usize>) -> Vec<&Bond> {
        let mut bonds: Vec<_> = run.filter_map(|piece| self.of(piece)).collect();
        bonds.dedup_by_key(|bond| bond.from.start);
        bonds
    }

    /// What stands for exactly `run`, if all of that is plain and lies together.
    pub fn plain_run(&self, run: Range<usize>) -> Option<Range<usize>> {
        let bonds = self.within(run.clone());
        let (first, last) = (bonds.first()?, bonds.last()?);
        let is_whole = (first.from.start..last.from.end) == run
            && bonds.iter().all(|bond| bond.is_plain)
            && bonds.is_sorted_by(|a, b| (a.from.end, a.to.end) == (b.from.start, b.to.start));
        is_whole.then_some(first.to.start..last.to.end)
    }
}

/// Joins the opening fences of two blocks of code in one language that share a line, if neither
/// has a partner. The alignment leaves them apart where most lines are new.
fn of_labels(bonds: &[Bond], [from, to]: [&Pieces<'_>; 2]) -> Vec<Bond> {
    let mut taken_from = HashSet::from_iter(bonds.iter().map(|bond| bond.from.start));
    let mut taken_to = HashSet::from_iter(bonds.iter().map(|bond| bond.to.start));
    let label = |all: &Pieces<'_>, line: usize| {
        let first = all.code(line)?.start;
        all.sentence(first).is_some_and(|it| it.role() == Role::Label).then_some(first)
    };
    let labels =
        bonds.iter().filter_map(|it| label(from, it.from.start).zip(label(to, it.to.start)));
    let free = labels.filter(|&(a, b)| {
        from.said(a) == to.said(b)
            && !taken_to.contains(&b)
            && taken_from.insert(a)
            && taken_to.insert(b)
    });
    // The shared line may have moved, so whether the fences are in order is still to be seen.
    free.map(|(a, b)| Bond { is_in_order: false, is_in_place: false, ..Bond::of_lines(a, b) })
        .collect()
}

/// Joins the fences of code, or the rules of tables, that have moved as a whole.
fn of_moved_frames(bonds: &[Bond], [from, to]: [&Pieces<'_>; 2]) -> Vec<Bond> {
    let frames = |it: &Bond| from.frame(it.from.start).zip(to.frame(it.to.start));
    // The first pieces of the frames that have stayed, or that have a partner by now.
    let mut paired = [HashSet::default(), HashSet::default()];
    let (in_order, moved): (Vec<_>, Vec<_>) = bonds.iter().partition(|bond| bond.is_in_order);
    for (old, new) in in_order.into_iter().filter_map(frames) {
        paired[0].insert(old.start);
        paired[1].insert(new.start);
    }
    let moved = moved.into_iter().filter_map(frames);
    let moved =
        moved.filter(|(old, new)| paired[0].insert(old.start) && paired[1].insert(new.start));
    let lines =
        moved.flat_map(|(old, new)| of_lines(&[(from, old), (to, new)], &Default::default()));
    lines.map(|line| Bond { is_in_order: false, ..line }).collect()
}

/// What a line with no sentence is, whatever else changes in it.
#[derive(PartialEq, Eq, Hash)]
enum BareLine<'a> {
    /// It opens or closes a frame that reaches this far outside the stretch: before it, after it.
    Frame(bool, bool, bool),
    Definition(&'a str),
    Other(&'a str),
}

/// Joins the lines with no sentence in two stretches that lie between the same two bonds,
/// but for those that are `taken`.
fn of_lines(
    stretches: &[(&Pieces<'_>, Range<usize>); 2],
    taken: &[HashSet<usize>; 2],
) -> Vec<Bond> {
    let [from, to] = [0, 1].map(|side| {
        let (pieces, stretch) = &stretches[side];
        let line = |at: usize| {
            let typed = pieces.typed(at..at + 1);
            match (pieces.frame(at), typed.split_once("]:")) {
                (Some(frame), _) => BareLine::Frame(
                    frame.start == at,
                    frame.start < stretch.start,
                    frame.end > stretch.end,
                ),
                (None, Some((label, _))) => BareLine::Definition(label),
                (None, None) => BareLine::Other(typed),
            }
        };
        let lines = stretch
            .clone()
            .filter(|&at| pieces.sentence(at).is_none() && !taken[side].contains(&at));
        Vec::from_iter(lines.map(|at| (at, line(at))))
    });
    if from.is_empty() || to.is_empty() {
        return Vec::new();
    }
    let common = sequence::common(from.iter().map(|it| &it.1), to.iter().map(|it| &it.1));
    common.into_iter().map(|(i, j)| Bond::of_lines(from[i].0, to[j].0)).collect()
}
