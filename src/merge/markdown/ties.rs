//! What is held back takes with it all that cannot stand without it.

use std::ops::Range;

use foldhash::HashSet;

use super::harm::is_turned;
use super::region::{self, Region, Version, holding};
use super::versions::Versions;
use crate::merge::change::State;
use crate::text::{Role, Sentence};

/// Spreads the standing of each region in `held` to the regions that depend on it.
pub fn spread(regions: &mut [Region], mut held: Vec<usize>, versions: &Versions<'_>) {
    let (owners, replacements) = (region::owners(regions, versions), replacements(regions));
    let mut done = HashSet::default();
    while let Some(nth) = held.pop() {
        let (standing, mut ties) =
            (regions[nth].standing.clone(), ties(regions, nth, versions, &owners));
        // What upstream puts in place of a text must not come in beside it.
        if standing.is_conflict() && regions[nth].new.is_empty() && regions[nth].twin.is_none() {
            let run = replacements.get(replacements.partition_point(|run| run.end <= nth));
            ties.extend(
                run.filter(|run| run.contains(&nth) && !regions[nth].port.is_empty()).cloned(),
            );
        }
        ties.retain(|run| done.insert((run.clone(), standing.state())));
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

/// The runs of regions in which upstream only removes and adds, and does add.
fn replacements(regions: &[Region]) -> Vec<Range<usize>> {
    let runs = region::runs(regions, Region::is_one_sided).into_iter();
    runs.filter(|run| regions[run.clone()].iter().any(|it| it.old.is_empty())).collect()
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
        let is_absent = |it: &Region| it.port.is_empty() && !it.is_ready();
        if inside.clone().all(is_absent)
            && let Some(first) = inside.find(|it| it.standing.state() != State::Taken)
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
    let sides: [(_, Version); 2] = [(old, |it| &it.old), (new, |it| &it.new)];
    let governs = region.is_one_sided() || is_turned(region, versions);
    for (pieces, side) in sides {
        for at in side(region).clone() {
            let is_fence = pieces.sentence(at).is_none_or(|it| it.role() == Role::Label);
            // Lines of code depend on each other in ways that no text shows.
            let is_code = pieces.code(at).is_some() && region.standing.is_conflict();
            let holds_frame = is_code || is_fence && region.is_one_sided();
            let frame = if holds_frame { pieces.frame(at) } else { None };
            let family = governs.then(|| pieces.family(at));
            let enclosure = if region.is_one_sided() { pieces.enclosure(at) } else { None };
            ties.extend(
                frame
                    .into_iter()
                    .chain(family)
                    .chain(enclosure)
                    .map(|all| holding(regions, side, &all)),
            );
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
    // A new alert or admonition is nothing without the text that it takes in.
    let titles = region.new.clone().filter_map(|at| new.parent(at));
    let titles = titles.filter(|&at| new.sentence(at).is_some_and(|it| it.role() == Role::Title));
    let titles = titles.map(|at| holding(regions, |it| &it.new, &(at..at + 1)));
    ties.extend(titles.filter(|run| !region.old.is_empty() && regions[run.start].old.is_empty()));
    ties
}
