//! Suggests `[[map]]` entries for the config, which say where the port has put an upstream folder.
//! They are learned from the files that were paired by content because their paths did not match.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::suggestion::{Rule, Suggestion};
use crate::align::FilePair;
use crate::audit::Snapshot;
use crate::formats::config::{Map, Maps, Rename};
use crate::model::path;

/// Suggests `[[map]]` entries for the folders that the port has moved, where `renames` do not explain the new paths.
pub fn maps(snapshot: &Snapshot, renames: &[Rename], files: &[FilePair]) -> Vec<Suggestion> {
    let mut votes = BTreeMap::<_, usize>::new();
    for file in files.iter().filter(|file| file.is_moved()) {
        let mut from = file.upstream_path().unwrap_or_default();
        let mut to = file.path();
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
    let mut pairs: Vec<_> = files.iter().filter_map(|it| Some((it.upstream_path()?, it))).collect();
    pairs.sort_unstable_by_key(|&(upstream, _)| upstream);
    let found = |maps: &Maps, upstream: &str| {
        let places = [maps.renamed_destination(upstream, renames), maps.destination(upstream)];
        places.into_iter().flatten().find_map(|it| port.get(&*it).copied())
    };
    let mut maps = snapshot.config.map.clone();
    let mut learned = Vec::new();
    for ((from, to), _) in candidates {
        if maps.0.iter().any(|map| map.upstream == from) {
            continue;
        }
        let map = Map::new(from, to);
        let with_new_map = Maps([&maps.0[..], std::slice::from_ref(&map)].concat());
        let inside = pairs[pairs.partition_point(|&(upstream, _)| upstream < from)..].iter();
        let mut inside = inside
            .take_while(|(upstream, _)| upstream.starts_with(from))
            .filter(|(upstream, _)| path::below(from, upstream).is_some());
        // Reject the new `[[map]]` if it would unpair an upstream file, or pair it with a different port file.
        let gained = inside.try_fold(Vec::new(), |mut gained, &(upstream, pair)| {
            let partner = pair.port.as_ref().map(|port| &*port.path);
            let was_found = partner.is_some() && found(&maps, upstream) == partner;
            match found(&with_new_map, upstream) {
                None if !was_found => {}
                new if new != partner => return None,
                _ => gained.extend((!was_found).then_some(pair)),
            }
            Some(gained)
        });
        if let Some(gained) = gained.filter(|it| !it.is_empty()) {
            maps = with_new_map;
            learned.push(Suggestion::of_moves(Rule::Map(map), gained.len(), gained[0]));
        }
    }
    learned
}
