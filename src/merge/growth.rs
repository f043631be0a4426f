//! What is held back takes with it all that cannot stand without it.

use std::ops::Range;

use foldhash::HashMap;

use super::change::{ChangeKind, Standing};
use super::lines::nesting;
use super::region::{self, Region, Side, holding};
use super::versions::Versions;
use crate::text::operative::Operative;
use crate::text::{Role, Sentence};

/// Makes a conflict of each region that would harm text which only the port has.
pub fn protect_own_text(regions: &mut [Region], versions: &Versions<'_>) {
    let (port, owners) = (&versions.port, region::owners(regions, versions));
    // The link definitions that upstream removes, by label. One stays if the port's own text uses it.
    let definitions = regions
        .iter()
        .enumerate()
        .filter(|(_, it)| it.new.is_empty() && it.kind.is_none() && it.twin.is_none());
    let definitions: HashMap<_, _> = definitions
        .filter_map(|(nth, it)| {
            Some((
                port.typed(it.port.clone()).strip_prefix('[')?.split_once("]:")?.0.to_lowercase(),
                nth,
            ))
        })
        .collect();
    for own in (0..port.len()).filter(|&at| owners[at].is_none()) {
        let Some(sentence) = port.sentence(own) else { continue };
        let parents = sentence.ancestors().map(|parent| port.of(parent));
        for (parent, nth) in parents.filter_map(|parent| Some((parent, owners[parent]?))) {
            let is_harmed = is_turned(&regions[nth], versions)
                || port.is_under(own, parent) && is_replaced(&regions[nth], versions);
            if is_harmed {
                block(&mut regions[nth], "the port has text of its own under it");
            }
        }
        for label in port.typed(own..own + 1).split('[').filter_map(|rest| rest.split_once(']')) {
            if let Some(&nth) = definitions.get(&label.0.to_lowercase()) {
                regions[nth].standing = Standing::Taken;
            }
        }
        // A remark at the end of a paragraph is about that paragraph, and must not stay behind.
        let mut around = port.block(own).filter_map(|at| owners[at]);
        if around.clone().all(|nth| regions[nth].new.is_empty())
            && let Some(first) = around.next()
        {
            block(&mut regions[first], "the port has text of its own that belongs with it");
        }
        // Nothing tells which of two new lines of code must run first.
        if let Some(code) = port.code(own) {
            let before = (code.start..own).rev().find_map(|at| owners[at]);
            let after = (own..code.end).find_map(|at| owners[at]);
            let around = before.zip(after).map_or(0..0, |(before, after)| before..after + 1);
            let around = regions.get_mut(around).unwrap_or_default();
            let is_inside = around.iter().all(|region| region.new.is_empty());
            for region in around {
                let opens =
                    region.new.is_empty() && nesting(versions.old.typed(region.old.clone())) != 0;
                if region.old.is_empty() || is_inside || opens {
                    block(region, "the port has code of its own here");
                }
            }
        }
    }
}

fn block(region: &mut Region, note: &'static str) {
    if region.is_ready() && region.kind.is_some() {
        region.standing = Standing::blocked(note);
    }
}

/// Whether upstream makes a parent say something else of all its children: "Always" becomes
/// "Never", or columns change places.
pub fn is_turned(region: &Region, Versions { old, new, .. }: &Versions<'_>) -> bool {
    if region.kind != Some(ChangeKind::Changed) || region.is_one_sided() {
        return false;
    }
    let (before, after) = (old.text(region.old.clone()), new.text(region.new.clone()));
    old.sentences(region.old.clone()).any(|it| it.role() == Role::Header)
        || !Operative::of(&before).binds_like(&Operative::of(&after))
}

/// Whether upstream takes this text away from here, or keeps few of its words.
fn is_replaced(region: &Region, versions: &Versions<'_>) -> bool {
    let links = versions.released.within(region.old.clone());
    region.new.is_empty() || links.iter().any(|link| !link.is_alike)
}

/// Spreads the standing of each region in `held` to the regions that depend on it.
pub fn spread(regions: &mut [Region], mut held: Vec<usize>, versions: &Versions<'_>) {
    let owners = region::owners(regions, versions);
    while let Some(nth) = held.pop() {
        let standing = regions[nth].standing.clone();
        let ties = ties(regions, nth, versions, &owners);
        for other in ties.into_iter().flatten() {
            let region = &mut regions[other];
            if region.is_ready() || region.standing.is_conflict() && !standing.is_conflict() {
                region.standing = standing.clone();
                held.push(other);
            }
        }
    }
    keep_out_what_is_empty(regions, versions);
}

/// A new fence, header or heading stays out if all that it is there for does.
fn keep_out_what_is_empty(regions: &mut [Region], Versions { new, .. }: &Versions<'_>) {
    for nth in (0..regions.len()).rev() {
        let (region, at) = (&regions[nth], regions[nth].new.start);
        if !region.old.is_empty() || !region.is_ready() || region.twin.is_some() {
            continue;
        }
        let is_content = |it: &Sentence<'_>| it.role() != Role::Label;
        let inside = match new.sentence(at).filter(is_content) {
            Some(it) if matches!(it.role(), Role::Heading | Role::Header) || it.is_lead_in() => {
                new.block(at).end..new.family(at).end
            }
            Some(_) => continue,
            None => new.frame(at).unwrap_or_default(),
        };
        let inside =
            regions.get(holding(regions, |it| &it.new, &inside)).unwrap_or_default().iter();
        let mut inside =
            inside.filter(|it| new.sentences(it.new.clone()).any(|it| is_content(&it)));
        let is_absent = |it: &Region| it.port.is_empty() && !it.is_ready() && it.kind.is_some();
        if inside.clone().all(is_absent)
            && let Some(first) = inside.next()
        {
            regions[nth].standing = first.standing.clone();
            let standing = regions[nth].standing.clone();
            // The rule under a header goes with that.
            let frame = holding(regions, |it| &it.new, &new.frame(at).unwrap_or_default());
            let lines = regions.get_mut(frame).unwrap_or_default().iter_mut();
            lines
                .filter(|it| it.old.is_empty() && it.kind.is_none())
                .for_each(|it| it.standing = standing.clone());
        }
    }
}

/// The regions that cannot go ahead while the `nth` does not.
fn ties(
    regions: &[Region],
    nth: usize,
    versions: &Versions<'_>,
    owners: &[Option<usize>],
) -> Vec<Range<usize>> {
    let (Versions { old, new, port, .. }, region) = (versions, &regions[nth]);
    let mut ties = Vec::from_iter(region.twin.map(|twin| twin..twin + 1));
    if region.is_idle() {
        return ties;
    }
    let sides: [(_, Side); 2] = [(old, |it| &it.old), (new, |it| &it.new)];
    let governs = region.is_one_sided() || is_turned(region, versions);
    for (pieces, side) in sides {
        for at in side(region).clone() {
            let is_fence = pieces.sentence(at).is_none_or(|it| it.role() == Role::Label);
            // Lines of code depend on each other in ways that no text shows.
            let is_code = pieces.code(at).is_some() && region.standing.is_conflict();
            let frame = pieces.frame(at).filter(|_| is_code || is_fence && region.is_one_sided());
            let family = governs.then(|| pieces.family(at));
            ties.extend(frame.into_iter().chain(family).map(|all| holding(regions, side, &all)));
        }
    }
    // Text that stays keeps the parent and the fences that upstream removes.
    for at in region.port.clone() {
        let frame = port.frame(at).into_iter().flat_map(|frame| [frame.start, frame.end - 1]);
        let around = port.parent(at).into_iter().chain(frame.filter(|&it| {
            port.subject(it).is_some()
                && port.sentence(it).is_none_or(|it| it.role() == Role::Label)
        }));
        let going = around.filter_map(|at| owners[at]).filter(|&it| regions[it].new.is_empty());
        ties.extend(going.map(|it| it..it + 1));
    }
    // What upstream puts in place of a text must not come in beside it.
    if region.standing.is_conflict()
        && region.is_one_sided()
        && !region.port.is_empty()
        && region.twin.is_none()
        && region.new.is_empty()
    {
        let length =
            |run: &mut dyn Iterator<Item = &Region>| run.take_while(|it| it.is_one_sided()).count();
        let run = nth - length(&mut regions[..nth].iter().rev())
            ..nth + length(&mut regions[nth..].iter());
        if regions[run.clone()].iter().any(|it| it.old.is_empty()) {
            ties.push(run);
        }
    }
    ties
}
