//! Where in the port each ready change goes.

use std::ops::Range;

use super::layout::Layouts;
use crate::merge::versions::{Merge, Step};
use crate::text::Role;

/// The port's sentences at these positions give way to the new upstream's at those.
#[derive(Debug, Clone)]
pub struct Hunk {
    pub port: Range<usize>,
    pub new: Range<usize>,
    /// What the port's sentences were upstream, if the new ones are their next version.
    pub old: Option<Range<usize>>,
    pub changes: Vec<usize>,
}

impl Hunk {
    pub fn holds(&self, other: &Self) -> bool {
        self.port.start <= other.port.start
            && other.port.end <= self.port.end
            && self.changes.contains(&other.changes[0])
    }

    /// Takes in the hunk that follows it, if the two touch on both sides.
    fn absorb(&mut self, next: &Self) -> bool {
        let touches = |a: &Range<usize>, b: &Range<usize>| a.start <= b.start && b.start <= a.end;
        if !touches(&self.port, &next.port)
            || !(self.new.is_empty() || next.new.is_empty() || touches(&self.new, &next.new))
        {
            return false;
        }
        self.port.end = self.port.end.max(next.port.end);
        self.new = match (self.new.is_empty(), next.new.is_empty()) {
            (true, false) => next.new.clone(),
            (_, true) => self.new.clone(),
            (false, false) => self.new.start..self.new.end.max(next.new.end),
        };
        self.old = None;
        self.changes.extend(&next.changes);
        true
    }
}

/// In the port's order. Removals and additions that touch are one hunk.
pub fn hunks(steps: &[&Step], merge: &Merge<'_>, layouts: &Layouts<'_>) -> Vec<Hunk> {
    let placer = Placer::new(merge, layouts);
    let (mut hunks, mut additions) = (Vec::new(), Vec::<Hunk>::new());
    for step in steps {
        let (port, new, changes) =
            (layouts.port.of(&step.port), layouts.new.of(&step.new), vec![step.change]);
        if step.in_place && !port.is_empty() && !new.is_empty() {
            hunks.push(Hunk { port, new, old: Some(layouts.old.of(&step.old)), changes });
            continue;
        }
        if !port.is_empty() {
            let at = placer.in_new(&port);
            hunks.push(Hunk { port, new: at..at, old: None, changes: changes.clone() });
        }
        additions.extend((!new.is_empty()).then_some(Hunk { port: 0..0, new, old: None, changes }));
    }
    additions.sort_by_key(|hunk| hunk.new.start);
    additions.dedup_by(|next, before| before.absorb(next));
    for hunk in additions {
        let at = placer.in_port(&hunk.new);
        hunks.push(Hunk { port: at..at, ..hunk });
    }
    hunks.sort_by_key(order);
    hunks
        .dedup_by(|next, before| before.old.is_none() && next.old.is_none() && before.absorb(next));
    hunks
}

pub fn order(hunk: &Hunk) -> (usize, usize, usize) {
    (hunk.port.start, hunk.port.end, hunk.new.start)
}

/// The hunks grown over the rest of their blocks, as far as those are plainly upstream's.
pub fn widened(hunks: &[Hunk], merge: &Merge<'_>, layouts: &Layouts<'_>) -> Vec<Hunk> {
    let Layouts { new, port, .. } = layouts;
    let is_unchanged = |in_port: usize, in_new: usize| {
        let origin =
            port.sentences.get(in_port).and_then(|sentence| merge.origins[sentence.index()]);
        origin
            .zip(new.sentences.get(in_new))
            .is_some_and(|((_, origin), sentence)| origin == sentence.index())
    };
    let mut blocks = hunks.to_vec();
    for Hunk { port: here, new: there, old, .. } in &mut blocks {
        let is_cut = |in_port: usize, in_new: usize| {
            port.continues_block(in_port) || new.continues_block(in_new)
        };
        while is_cut(here.start, there.start)
            && is_unchanged(here.start.wrapping_sub(1), there.start.wrapping_sub(1))
        {
            (here.start, there.start) = (here.start - 1, there.start - 1);
        }
        while is_cut(here.end, there.end) && is_unchanged(here.end, there.end) {
            (here.end, there.end) = (here.end + 1, there.end + 1);
        }
        *old = None;
    }
    blocks.sort_by_key(order);
    blocks.dedup_by(|next, before| before.absorb(next));
    blocks
}

/// Finds the place in one text that answers to a place in the other.
struct Placer<'a> {
    layouts: &'a Layouts<'a>,
    /// By position in the new text, the positions in the port; and the other way round.
    in_port: Vec<Option<Range<usize>>>,
    in_new: Vec<Option<usize>>,
}

impl<'a> Placer<'a> {
    fn new(merge: &Merge<'_>, layouts: &'a Layouts<'a>) -> Self {
        let counterpart = |index: usize| {
            Some(layouts.port.of(merge.counterparts[index].as_ref()?)).filter(|run| !run.is_empty())
        };
        let in_port: Vec<_> =
            layouts.new.sentences.iter().map(|sentence| counterpart(sentence.index())).collect();
        let mut in_new = vec![None; layouts.port.sentences.len()];
        for (position, run) in in_port.iter().enumerate() {
            in_new[run.clone().unwrap_or(0..0)].fill(Some(position));
        }
        Self { layouts, in_port, in_new }
    }

    fn in_new(&self, port: &Range<usize>) -> usize {
        self.in_new[..port.start]
            .iter()
            .rev()
            .find_map(|&position| position)
            .map_or(0, |before| before + 1)
    }

    /// After the port's version of what comes before, and after what the port added to that.
    fn in_port(&self, new: &Range<usize>) -> usize {
        let (port, first) = (&self.layouts.port, self.layouts.new.sentences[new.start]);
        let is_field =
            |position: usize| matches!(self.layouts.new.sentences[position].role(), Role::Field(_));
        let before = (0..new.start)
            .rev()
            .filter(|&at| is_field(at) == is_field(new.start))
            .find_map(|at| Some((at, self.in_port[at].clone()?)));
        let leans_forward = !self.layouts.new.continues_block(new.start)
            && self.layouts.new.continues_block(new.end)
            || before.as_ref().is_none_or(|(at, _)| at + 1 < new.start) && !is_field(new.start);
        if let Some(Some(after)) = self.in_port.get(new.end).filter(|_| leans_forward) {
            return after.start;
        }
        let top = port
            .sentences
            .iter()
            .take_while(|sentence| {
                matches!(sentence.role(), Role::Field(_)) && !is_field(new.start)
            })
            .count();
        let mut at = before.map_or(top, |(_, run)| run.end);
        let is_heading = |role| matches!(role, Role::Heading);
        while first.starts_block()
            && let Some(next) = port.sentences.get(at).filter(|_| self.in_new[at].is_none())
            && (!next.starts_block()
                || next.depth() > first.depth()
                || is_heading(first.role()) && !is_heading(next.role()))
        {
            at += 1;
        }
        at
    }
}

/// These bytes of the port's source, counted with LF line ends, give way to this text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}
