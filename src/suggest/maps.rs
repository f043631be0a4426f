//! Folder maps, learned from files that were paired by content.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::align::FilePair;
use crate::audit::Snapshot;
use crate::formats::config::{Map, Maps};
use crate::model::path;

/// The maps that put moved files where they are, each with how many; most first.
pub fn maps(snapshot: &Snapshot, files: &[FilePair]) -> Vec<(Map, usize)> {
    let mut votes = BTreeMap::<_, usize>::new();
    for file in files.iter().filter(|file| file.is_moved()) {
        let (mut from, mut to) = (file.upstream_path().unwrap_or_default(), file.path());
        while let ((upstream, name), (port, other)) = (path::split(from), path::split(to))
            && name == other
            && snapshot.config.map.0.iter().any(|map| path::below(&map.port, port).is_some())
            && !matches!(name, "." | "..")
        {
            (from, to) = (upstream, port);
            *votes.entry((from, to)).or_default() += 1;
        }
    }
    let mut candidates: Vec<_> = votes.into_iter().collect();
    candidates.sort_by_key(|&((from, _), votes)| {
        (std::cmp::Reverse(votes), std::cmp::Reverse(from.len()))
    });

    let port: HashSet<_> = snapshot.port.iter().map(|file| &*file.path).collect();
    let mut pairs: Vec<_> = files
        .iter()
        .filter_map(|file| {
            Some((file.upstream_path()?, file.port.as_ref().map(|port| &*port.path)))
        })
        .collect();
    pairs.sort_unstable();
    let (mut maps, mut learned) = (snapshot.config.map.clone(), Vec::new());
    for ((from, to), _) in candidates {
        if maps.0.iter().any(|map| map.upstream == from) {
            continue;
        }
        let map = Map::new(from, to);
        let with = Maps([&maps.0[..], std::slice::from_ref(&map)].concat());
        let inside = pairs[pairs.partition_point(|pair| pair.0 < from)..].iter();
        let mut inside = inside
            .take_while(|pair| pair.0.starts_with(from))
            .filter(|pair| path::below(from, pair.0).is_some());
        // A map may not take a file from its partner, or give it a stranger.
        let gain = inside.try_fold(0, |gain, &(upstream, partner)| {
            let (old, new) = (maps.destination(upstream), with.destination(upstream));
            let new = new.as_deref().filter(|new| port.contains(new));
            match (partner.is_some() && old.as_deref() == partner, new) {
                (true, _) => (new == partner).then_some(gain),
                (false, None) => Some(gain),
                (false, Some(_)) => (new == partner).then_some(gain + 1),
            }
        });
        if let Some(gain @ 1..) = gain {
            maps = with;
            learned.push((map, gain));
        }
    }
    learned
}
