//! Handles an upstream file whose text the port has spread over several files.
//!
//! In this module, a *host* is another port file that received some of the text. That text is the host's *share*.
//! Upstream's changes to a share are applied to its host in a separate merge.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::region::{Region, holding};
use super::versions::Versions;
use crate::merge::change::MergeDecision;

/// The segments of an upstream file that the port has moved to another file (`host`).
pub struct Share {
    pub host: Arc<str>,
    old: Vec<bool>,
    new: Vec<bool>,
}

/// Excludes from this merge the regions whose text the port has moved to other files.
///
/// Returns one `Share` for each of those files. A share is left out if upstream changed none of its text.
pub fn hand_over(regions: &mut [Region], versions: &Versions<'_>) -> Vec<Share> {
    if versions.hosts.iter().all(Option::is_none) {
        return Vec::new();
    }
    let mut shares = BTreeMap::<_, (Share, bool)>::new();
    for (host, region) in hosts(regions, versions).into_iter().zip(regions) {
        let Some(host) = host else { continue };
        let (share, has_change) = shares.entry(host).or_insert_with(|| {
            let [old, new] = [&versions.old, &versions.new].map(|all| vec![false; all.len()]);
            (Share { host: host.clone(), old, new }, false)
        });
        share.old[region.old.clone()].fill(true);
        share.new[region.new.clone()].fill(true);
        *has_change |= region.kind.is_some();
        exclude_from_merge(region);
    }
    shares.into_values().filter_map(|(share, has_change)| has_change.then_some(share)).collect()
}

impl Share {
    /// Excludes from the merge every region whose text does not belong in the port file `self.host`.
    pub fn restrict(&self, regions: &mut [Region]) {
        for region in regions {
            let is_own = self.old[region.old.clone()].contains(&true)
                || self.new[region.new.clone()].contains(&true);
            if !is_own {
                exclude_from_merge(region);
            }
        }
    }
}

fn exclude_from_merge(region: &mut Region) {
    region.kind = None;
    region.decision = MergeDecision::Taken;
}

/// Returns, for each region, the path of the other file that the port has moved its text to, if any. Text that
/// upstream added goes to the same file as its neighbours.
fn hosts<'a>(regions: &[Region], versions: &Versions<'a>) -> Vec<Option<&'a Arc<str>>> {
    let Versions { old, new, .. } = versions;
    let of_old = |region: &Region| {
        // A fence belongs in the same file as the code inside it.
        let segments = region.old.clone().flat_map(|at| match old.sentence(at) {
            Some(_) => at..at + 1,
            None => old.delimited_block(at).unwrap_or_default(),
        });
        segments.filter(|_| region.port.is_empty()).find_map(|at| versions.hosts[at])
    };
    let mut hosts = Vec::from_iter(regions.iter().map(of_old));
    // The port may have no file of its own for this upstream file, and keep most of the text in hosts. A section that
    // upstream adds then goes to the same host as the text beside it.
    let is_joined_to_others = versions.port.len() == 0
        && 2 * versions.hosts.iter().flatten().count() > old.document.len();
    let is_carried = |nth: &usize, hosts: &[Option<_>]| {
        let region = &regions[*nth];
        !region.only_adds_or_removes() && (hosts[*nth].is_some() || !region.port.is_empty())
    };
    let carried = Vec::from_iter((0..regions.len()).filter(|nth| is_carried(nth, &hosts)));
    for (nth, region) in regions.iter().enumerate().filter(|(_, it)| it.old.is_empty()) {
        let at = region.new.start;
        let (before, after) = carried.split_at(carried.partition_point(|&it| it < nth));
        let [before, after] = [before.last(), after.first()];
        let is_in_same_block = |it: &&usize| {
            new.delimited_block(at)
                .unwrap_or_else(|| new.block(at))
                .contains(&regions[**it].new.start)
        };
        let is_in_same_tag = |it: &&usize| {
            let other = regions[**it].new.start;
            new.opener(at).is_some() && new.opener(other) == new.opener(at) && !new.closes(other)
        };
        let parent =
            new.parent(at).and_then(|it| holding(regions, |it| &it.new, &(it..it + 1)).next());
        let is_sibling = |it: &&usize| new.parent(regions[**it].new.start) == new.parent(at);
        let beside = || before.into_iter().chain(after);
        let neighbour = beside().find(is_in_same_block).or(beside().find(is_in_same_tag)).copied();
        let siblings = [before, after].map(|it| it.filter(is_sibling).map(|&it| hosts[it]));
        hosts[nth] = match (region.move_partner.or(neighbour), siblings) {
            (Some(other), _) => hosts[other],
            (_, [Some(before), Some(after)]) if before == after => before,
            _ => parent.and_then(|parent| hosts[parent]),
        };
        if hosts[nth].is_none()
            && is_joined_to_others
            && parent.is_none_or(|it| regions[it].old.is_empty())
        {
            hosts[nth] = beside().next().and_then(|&it| hosts[it]);
        }
    }
    hosts
}
