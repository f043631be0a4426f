//! What upstream did to the sentences of one file, and how the port stands to that.

use std::ops::Range;

use super::change::{Change, ChangeKind, Standing};
use super::refusals::Refusals;
use super::stranded;
use super::versions::{Link, Merge, Step, links};
use crate::align::{Alignment, FilePair, Pair, Placement};
use crate::audit::Location;
use crate::formats::config::Rename;
use crate::formats::decisions::Reason;
use crate::text::{LoadedFile, Role};

struct Merging<'a, 'b> {
    merge: Merge<'a>,
    /// From the old and from the new upstream to the port.
    ported: Vec<Option<Link>>,
    ahead: Vec<Option<Link>>,
    /// For each port sentence, whether it stands for an old one, and whether for one that stays.
    is_ported: Vec<bool>,
    is_spoken_for: Vec<bool>,
    /// For each port sentence, whether it is plainly a new one, and whether a step takes it out.
    is_ahead: Vec<bool>,
    is_going: Vec<bool>,
    /// For each new sentence, the reason for which the port does without it.
    refused: Vec<Option<Reason>>,
    /// The old sentences that the port has in another file.
    went_elsewhere: Vec<bool>,
    refusals: &'b Refusals<'b>,
    changes: &'b mut Vec<Change>,
}

/// Appends to `changes` what `released` shows that upstream did.
pub fn merge<'a>(
    [old, new, port]: [&'a LoadedFile; 3],
    (released, ported): (&Alignment<'_>, &Alignment<'_>),
    rules: &'a [Rename],
    refusals: &Refusals<'_>,
    changes: &mut Vec<Change>,
) -> Merge<'a> {
    let [old_length, new_length, port_length] = [old, new, port].map(|file| file.document().len());
    let (counterparts, origins) = (vec![None; new_length], vec![None; port_length]);
    let mut merging = Merging {
        merge: Merge {
            old,
            new,
            port,
            renames: ported.files.renames(rules),
            counterparts,
            origins,
            steps: Vec::new(),
        },
        ported: links(ported, rules),
        ahead: links(&Alignment::of(&FilePair::of(new, port), [new, port], rules), rules),
        is_ported: vec![false; port_length],
        is_spoken_for: vec![false; port_length],
        is_ahead: vec![false; port_length],
        is_going: vec![false; port_length],
        refused: vec![None; new_length],
        went_elsewhere: vec![false; old_length],
        refusals,
        changes,
    };
    for link in merging.ahead.iter().flatten().filter(|link| link.is_plain) {
        merging.is_ahead[link.port.clone()].fill(true);
    }
    for pair in &ported.pairs {
        match pair.placement {
            Placement::Elsewhere(_) => merging.went_elsewhere[pair.upstream.range()].fill(true),
            _ => merging.is_ported[pair.port.range()].fill(true),
        }
    }
    // What upstream moved to another file is removed here and added there.
    let here: Vec<_> = released.pairs_here().collect();
    let (mut is_removed, mut is_added) = (vec![true; old_length], vec![true; new_length]);
    for pair in &here {
        is_removed[pair.upstream.range()].fill(false);
        is_added[pair.port.range()].fill(false);
        merging.follow(pair);
    }
    let moves_with = |a: &&Pair, b: &&Pair| {
        [a, b].iter().all(|pair| pair.placement == Placement::Moved)
            && a.upstream.end() == b.upstream.start()
            && a.port.end() == b.port.start()
    };
    for run in here
        .chunk_by(moves_with)
        .filter(|run| run[0].similarity.is_some() || run[0].placement == Placement::Moved)
    {
        let (first, last) = (run[0], run[run.len() - 1]);
        let kind = if first.placement == Placement::Moved {
            ChangeKind::Moved
        } else {
            ChangeKind::Changed
        };
        merging.changed(
            kind,
            first.upstream.start()..last.upstream.end(),
            first.port.start()..last.port.end(),
        );
    }
    (0..old_length)
        .filter(|&index| is_removed[index])
        .for_each(|index| merging.removed(index, &is_removed));
    (0..new_length)
        .filter(|&index| is_added[index])
        .for_each(|index| merging.added(index, &is_added));
    stranded::block(&mut merging.merge, merging.changes);
    merging.merge
}

/// The port's sentences for exactly `run`, if they are plain and lie together.
fn plain_run(links: &[Option<Link>], run: &Range<usize>) -> Option<Range<usize>> {
    let (mut at, mut port) = (run.start, None::<Range<usize>>);
    while at < run.end {
        let link = links[at].as_ref().filter(|link| link.is_plain && link.upstream.start == at)?;
        port = Some(match port {
            Some(before) => {
                (before.end == link.port.start).then_some(before.start..link.port.end)?
            }
            None => link.port.clone(),
        });
        at = link.upstream.end;
    }
    port.filter(|_| at == run.end)
}

impl Merging<'_, '_> {
    /// Carries what is known of a pair's old sentences over to its new ones.
    fn follow(&mut self, pair: &Pair) {
        let (old, new) = (pair.upstream.range(), pair.port.range());
        let Some(port) = self.any_run(&old) else {
            let refusal = self.refusal(&old);
            return self.refused[new].fill(refusal);
        };
        if pair.placement == Placement::Kept {
            self.merge.counterparts[new.clone()].fill(Some(port.clone()));
            if pair.similarity.is_none() {
                self.is_spoken_for[port.clone()].fill(true);
                if (old.len(), new.len(), port.len()) == (1, 1, 1)
                    && plain_run(&self.ported, &old).is_some()
                {
                    self.merge.origins[port.start] = Some((old.start, new.start));
                }
            }
        }
    }

    /// The port's sentences for the first of these old ones that has any.
    fn any_run(&self, old: &Range<usize>) -> Option<Range<usize>> {
        plain_run(&self.ported, old)
            .or_else(|| Some(self.ported[old.clone()].iter().flatten().next()?.port.clone()))
    }

    fn refusal(&self, old: &Range<usize>) -> Option<Reason> {
        old.clone().find_map(|index| self.refusals.get(&self.merge.old.path, Some(index)))
    }

    /// Where the port has these new sentences already. A copy that stands for another does not count.
    fn taken(&self, new: &Range<usize>) -> Option<Range<usize>> {
        plain_run(&self.ahead, new).filter(|port| !self.is_spoken_for[port.clone()].contains(&true))
    }

    /// For old sentences that the port does not have plainly.
    fn unready(&self, old: &Range<usize>) -> Standing {
        if self.went_elsewhere[old.clone()].contains(&true) {
            Standing::blocked("the port has this text in another file")
        } else if self.any_run(old).is_some() {
            Standing::Conflict(self.refusal(old), None)
        } else {
            Standing::dropped(self.refusal(old))
        }
    }

    fn record(&mut self, kind: ChangeKind, runs: [Range<usize>; 3], standing: Standing) {
        let Merge { old, new, port, .. } = self.merge;
        let places = [0, 1, 2].map(|side| {
            (!runs[side].is_empty())
                .then(|| Location::of_run([old, new, port][side], runs[side].clone()))
        });
        let several = port.document().run(runs[2].clone()).filter(|_| runs[2].len() > 1);
        let port_sentences = several.map(|sentence| sentence.shown().into_owned()).collect();
        if matches!(standing, Standing::Ready) {
            let [old, new, port] = runs;
            self.is_going[port.clone()].fill(true);
            let in_place = kind == ChangeKind::Changed;
            self.merge.steps.push(Step { change: self.changes.len(), old, port, new, in_place });
        }
        self.changes
            .push(Change { port_sentences, ..Change::new(kind, &port.path, places, standing) });
    }

    fn changed(&mut self, kind: ChangeKind, old: Range<usize>, new: Range<usize>) {
        let in_order = || self.ahead[new.clone()].iter().flatten().all(|link| link.is_in_order);
        let was_in_order =
            || self.ported[old.clone()].iter().flatten().all(|link| link.is_in_order);
        let taken = self
            .taken(&new)
            .filter(|_| kind == ChangeKind::Changed || in_order() && !was_in_order());
        let (port, standing) = match (plain_run(&self.ported, &old), taken) {
            (Some(port), Some(taken)) if port == taken => (port, Standing::Taken),
            (Some(port), _) => (port, Standing::Ready),
            (None, Some(taken)) => (taken, Standing::Taken),
            (None, None) => (self.any_run(&old).unwrap_or(0..0), self.unready(&old)),
        };
        if matches!(standing, Standing::Taken) {
            self.merge.counterparts[new.clone()].fill(Some(port.clone()));
        }
        self.record(kind, [old, new, port], standing);
    }

    fn removed(&mut self, index: usize, is_removed: &[bool]) {
        let link = self.ported[index].clone();
        // Where the port made one sentence of several, it goes only if they all do, and goes once.
        let old = link
            .as_ref()
            .map(|link| link.upstream.clone())
            .filter(|old| !is_removed[old.clone()].contains(&false));
        if old.as_ref().is_some_and(|old| old.start != index) {
            return;
        }
        let old = old.unwrap_or(index..index + 1);
        let (port, standing) = match (plain_run(&self.ported, &old), link) {
            (Some(port), _) => (port, Standing::Ready),
            (None, None) if !self.went_elsewhere[index] => (0..0, Standing::Taken),
            // What looked like the port's version of it is the text that replaces it.
            (None, Some(link)) if !self.is_ahead[link.port.clone()].contains(&false) => {
                (0..0, Standing::Taken)
            }
            (None, link) => (link.map_or(0..0, |link| link.port), self.unready(&old)),
        };
        self.record(ChangeKind::Removed, [old, 0..0, port], standing);
    }

    fn added(&mut self, index: usize, is_added: &[bool]) {
        let new = index..index + 1;
        let ahead = self.ahead[index].clone();
        let taken = ahead.as_ref().and_then(|link| self.taken(&link.upstream));
        let is_own = |link: &Link| !self.is_ported[link.port.clone()].contains(&true);
        let (port, standing) = match (
            taken.filter(|port| !self.is_going[port.start]),
            ahead.filter(is_own),
            self.passage_refusal(index, is_added),
        ) {
            (Some(port), ..) => (port, Standing::Taken),
            (None, Some(own), _) => {
                (own.port, Standing::blocked("the port has added a sentence much like it"))
            }
            (None, None, Some(reason)) => {
                (0..0, Standing::Skipped(self.refused[index].insert(reason).clone()))
            }
            (None, None, None) => (0..0, Standing::Ready),
        };
        self.merge.counterparts[index] = (!port.is_empty()).then(|| port.clone());
        self.record(ChangeKind::Added, [0..0, new, port], standing);
    }

    /// Why the port does without the passage that a new sentence falls in: it follows a sentence
    /// that was refused, and ends a refused paragraph, comes under a refused parent, or precedes
    /// another refused sentence.
    fn passage_refusal(&self, index: usize, is_added: &[bool]) -> Option<Reason> {
        let reason = self.refused[index.checked_sub(1)?].as_ref()?;
        let sentence = self.merge.new.document().sentence(index);
        let is_refused = |index: usize| self.refused[index].is_some();
        let mut before = self.merge.new.document().run(0..index).rev();
        let edge = before.find(|before| before.starts_block() || !is_refused(before.index()));
        let is_inside = !sentence.starts_block()
            && edge.is_some_and(|edge| is_refused(edge.index()))
            || sentence.parent().is_some_and(|parent| is_refused(parent.index()))
            || !matches!(sentence.role(), Role::Field(_))
                && (index..is_added.len()).find(|&next| !is_added[next]).is_some_and(is_refused);
        is_inside.then(|| reason.clone())
    }
}
