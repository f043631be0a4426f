//! What each region asks of the port, taken by itself.

use std::ops::Range;

use super::region::{self, Region};
use super::versions::Versions;
use super::words;
use crate::formats::decisions::Reason;
use crate::merge::change::{ChangeKind, Standing};
use crate::merge::reasons::Reasons;
use crate::merge::renames::renamer::Precedent;
use crate::text::operative::Operative;
use crate::text::{CodeBreak, Role, Sentence};

/// Stands for the region that holds a piece of the port, if the port took that from `new` itself.
const CLAIMED: usize = usize::MAX;

struct Judge<'a> {
    versions: &'a Versions<'a>,
    reasons: &'a Reasons<'a>,
    /// For each piece of the port, the region that holds it.
    owners: Vec<Option<usize>>,
    /// For each piece of `new`, the reason for which the port does without it.
    refused: Vec<Option<Reason>>,
}

/// Gives each region its standing, and the text that it writes.
pub fn judge(regions: &mut [Region], versions: &Versions<'_>, reasons: &Reasons<'_>) {
    let (owners, refused) = (region::owners(regions, versions), vec![None; versions.new.len()]);
    let mut judge = Judge { versions, reasons, owners, refused };
    judge.free_what_is_taken(regions);
    for nth in 0..regions.len() {
        match regions[nth].twin {
            _ if regions[nth].old.is_empty() => {}
            Some(twin) => judge.moved(regions, nth, twin),
            None if regions[nth].new.is_empty() => judge.removed(&mut regions[nth]),
            None => judge.changed(&mut regions[nth], nth),
        }
    }
    for run in regions.chunk_by_mut(|a, b| is_added(a) == is_added(b)) {
        let after = run[run.len() - 1].new.end;
        run.iter_mut().filter(|region| is_added(region)).for_each(|it| judge.added(it, after));
    }
}

fn is_added(region: &Region) -> bool {
    region.old.is_empty() && region.twin.is_none()
}

impl Judge<'_> {
    /// What looks like the port's rewording of a removed sentence may be the one that replaces it.
    fn free_what_is_taken(&mut self, regions: &mut [Region]) {
        let added = Vec::from_iter(regions.iter().filter(|it| is_added(it)).map(|it| it.new.start));
        for bond in added.into_iter().filter_map(|at| self.versions.taken.of(at)) {
            if let Some(owner) = self.owners[bond.to.start].map(|nth| &mut regions[nth])
                && (bond.is_plain
                    && !owner.is_plain
                    && owner.new.is_empty()
                    && owner.twin.is_none())
            {
                self.owners[std::mem::take(&mut owner.port)].fill(None);
            }
        }
    }

    fn reason(&self, old: &Range<usize>) -> Option<Reason> {
        self.versions.old.sentences(old.clone()).find_map(|it| self.reasons.of(it.index()))
    }

    /// For pieces of `old` that the port does not have in this file.
    fn lacking(&self, old: &Range<usize>) -> Standing {
        if self.versions.elsewhere[old.clone()].contains(&true) {
            Standing::blocked("the port has this text in another file")
        } else {
            Standing::dropped(self.reason(old))
        }
    }

    /// Where the port has these pieces of `new` already, in no region but the `nth`.
    fn taken(&self, new: &Range<usize>, nth: Option<usize>) -> Option<Range<usize>> {
        let port = self.versions.taken.plain_run(new.clone())?;
        self.owners[port.clone()].iter().all(|it| it.is_none() || *it == nth).then_some(port)
    }

    fn claim(&mut self, region: &mut Region, port: Range<usize>, standing: Standing) {
        let bonds = self.versions.taken.within(region.new.clone());
        region.is_in_order = bonds.iter().all(|bond| bond.is_in_order);
        self.owners[port.clone()].fill(Some(CLAIMED));
        (region.port, region.standing) = (port, standing);
    }

    fn changed(&mut self, region: &mut Region, nth: usize) {
        let is_reworded = region.kind == Some(ChangeKind::Changed);
        match self.taken(&region.new, Some(nth)) {
            Some(port) if is_reworded && !region.is_plain => {
                self.claim(region, port, Standing::Taken);
            }
            _ if region.port.is_empty() => {
                let reason = self.reason(&region.old);
                self.refused[region.new.clone()].fill(reason.clone());
                region.kind = region.kind.filter(|&kind| kind != ChangeKind::Moved);
                region.standing = if is_reworded {
                    self.lacking(&region.old)
                } else {
                    reason.map_or(Standing::Taken, Standing::Skipped)
                };
            }
            _ => self.write(region, region.new.clone()),
        }
    }

    /// Makes `new` of the port's pieces: as upstream typed it, or else word by word.
    fn write(&self, region: &mut Region, new: Range<usize>) {
        let Versions { old, port, released, renamer, .. } = self.versions;
        let typed = port.typed(region.port.clone());
        // The port's wrapping and markup would mean something else once prose is code.
        let is_recast = old.code(region.old.start).is_none()
            && self.versions.new.code(new.start).is_some()
            && typed != old.typed(region.old.clone());
        let is_same = released.plain_run(region.old.clone()) == Some(new.clone());
        if old.typed(region.old.clone()) == self.versions.new.typed(new.clone()) && !is_recast {
            // The same bytes say something else if upstream has changed a link's definition.
            if old.text(region.old.clone()) != self.versions.new.text(new)
                && !region.is_plain
                && typed == old.typed(region.old.clone())
            {
                let note = Some("the port has changed the definition of its link too");
                region.standing = Standing::Conflict(self.reason(&region.old), note);
            }
            return region.text = typed.to_owned();
        }
        let texts = [old.text(region.old.clone()), self.versions.new.text(new.clone())];
        let own = port.text(region.port.clone());
        let precedent = renamer.precedent(old, region.old.clone(), &own);
        let from = renamer.typed(old, region.old.clone(), &precedent);
        let to = renamer.typed(&self.versions.new, new.clone(), &precedent);
        let (sides, conflict) =
            ([&*from, &*to, typed], |note| Standing::Conflict(self.reason(&region.old), note));
        let merged = if is_recast {
            if region.is_plain { Ok(to) } else { Err(conflict(None)) }
        } else if is_same {
            // Upstream's formatting gives way to the port's, but for a fence or a table's rule.
            let is_frame =
                old.sentence(region.old.start).is_none() && old.frame(region.old.start).is_some();
            Ok(if is_frame {
                to.clone()
            } else {
                words::merged(sides, false).unwrap_or_else(|| typed.to_owned())
            })
        } else if renamer.loses_a_rename([&texts[0], &texts[1]], &precedent) {
            Err(conflict(Some("upstream changed a word that the port had renamed")))
        } else if region.is_plain {
            Ok(words::merged(sides, true).unwrap_or_else(|| to.clone()))
        } else if self.may_blend(region, &texts[0], &own) {
            words::merged(sides, false).ok_or_else(|| conflict(None))
        } else {
            Err(conflict(None))
        };
        match merged {
            Ok(text) => (region.text, region.is_blended) = (text, !region.is_plain && !is_same),
            Err(standing) => region.standing = standing,
        }
    }

    /// "Push to staging" must not become "Do not push to release" unseen.
    fn may_blend(&self, region: &Region, old: &str, own: &str) -> bool {
        let bonds = self.versions.ported.within(region.old.clone());
        Operative::of(old).binds_like(&Operative::of(own))
            && self.reason(&region.old).is_some()
            && bonds.iter().map(|bond| bond.to.len()).sum::<usize>() == region.port.len()
    }

    fn removed(&self, region: &mut Region) {
        region.standing = match self.lacking(&region.old) {
            _ if region.is_plain => Standing::Ready,
            _ if !region.port.is_empty() => Standing::Conflict(self.reason(&region.old), None),
            lacking if self.versions.elsewhere[region.old.start] => lacking,
            _ => Standing::Taken,
        };
    }

    /// The port's version of the text goes along.
    fn moved(&mut self, regions: &mut [Region], from: usize, to: usize) {
        let Ok([source, target]) = regions.get_disjoint_mut([from, to]) else { return };
        let taken = self.versions.taken.within(target.new.clone());
        if source.port.is_empty() {
            let reason = self.reason(&source.old);
            self.refused[target.new.clone()].fill(reason);
            source.standing = self.lacking(&source.old);
        } else if source.is_in_order {
            self.write(source, target.new.clone());
            (target.text, target.is_blended) = (source.text.clone(), source.is_blended);
        } else if taken
            .iter()
            .any(|bond| bond.is_in_order && bond.is_plain && bond.to == source.port)
        {
            (target.port, source.standing) = (std::mem::take(&mut source.port), Standing::Taken);
        } else {
            source.standing = Standing::blocked("the port has moved this text too");
        }
        target.standing = source.standing.clone();
    }

    /// `after` is the next piece of `new` that is not added.
    fn added(&mut self, region: &mut Region, after: usize) {
        let Versions { new, taken, renamer, .. } = self.versions;
        let bond = taken.of(region.new.start);
        let is_free = |port: &Range<usize>| self.owners[port.clone()].iter().all(Option::is_none);
        match bond.filter(|bond| region.kind.is_some() || bond.is_in_order) {
            // The port has one sentence for this one and the one before.
            Some(bond)
                if bond.is_plain
                    && bond.from.start < region.new.start
                    && self.owners[bond.to.start] == Some(CLAIMED) =>
            {
                return region.standing = Standing::Taken;
            }
            Some(bond)
                if is_free(&bond.to) && bond.is_plain && self.is_near(bond.to.start, region) =>
            {
                return self.claim(region, bond.to.clone(), Standing::Taken);
            }
            Some(bond)
                if is_free(&bond.to) && !bond.is_plain && bond.is_alike && bond.is_in_order =>
            {
                let note = "the port has added a sentence much like it";
                return self.claim(region, bond.to.clone(), Standing::blocked(note));
            }
            _ => {}
        }
        let sentence = new.sentence(region.new.start);
        let waived = sentence.and_then(|it| self.reasons.of_waived(&it.shown()));
        match waived.or_else(|| self.refusal_around(sentence?, after)) {
            Some(reason) => {
                self.refused[region.new.clone()].fill(Some(reason.clone()));
                region.standing = Standing::Skipped(reason);
            }
            None => region.text = renamer.typed(new, region.new.clone(), &Precedent::default()),
        }
    }

    /// A fence or a line of code says nothing alone, so the port has it only if it has its neighbours.
    fn is_near(&self, port: usize, region: &Region) -> bool {
        let Versions { new, taken, .. } = self.versions;
        let Some(frame) = new.code(region.new.start) else { return true };
        let is_there = |at: &usize| {
            taken.of(*at).is_some_and(|bond| {
                self.versions.port.code(bond.to.start) == self.versions.port.code(port)
            })
        };
        let around =
            frame.start.max(region.new.start.saturating_sub(2))..frame.end.min(region.new.end + 2);
        2 * around.clone().filter(is_there).count() > around.len()
    }

    /// Why the port does without the passage that a new sentence falls in: it follows a sentence
    /// that was refused, and ends a refused paragraph or run of code, comes under a refused parent, or precedes
    /// another refused sentence.
    fn refusal_around(&self, sentence: Sentence<'_>, after: usize) -> Option<Reason> {
        let new = &self.versions.new;
        let at = new.of(sentence);
        let before = (0..at).rfind(|&at| new.sentence(at).is_some())?;
        let reason = self.refused[before].as_ref()?;
        let is_refused = |it: Sentence<'_>| self.refused[new.of(it)].is_some();
        let goes_on_with_code = new.code(at).is_some_and(|code| code.contains(&before))
            && sentence.code_break() == CodeBreak::default()
            && new.sentence(before).is_some_and(|it| it.role() != Role::Label);
        let is_inside = goes_on_with_code
            || !new.starts_block(at) && new.sentences(new.block(at).start..at).all(is_refused)
            || sentence.parent().is_some_and(is_refused)
            || !matches!(sentence.role(), Role::Field(_))
                && new.sentences(after..new.len()).next().is_some_and(is_refused);
        is_inside.then(|| reason.clone())
    }
}
