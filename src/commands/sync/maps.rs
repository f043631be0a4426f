//! Mends a map whose folder upstream has moved.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use crate::audit::Snapshot;
use crate::formats::config::edit;
use crate::merge;
use crate::model::{Result, path};

/// The text of the config, in which each map whose upstream path is gone from `next` starts from
/// where most of its files went. If they went nowhere, it stays: they are removed, or in conflict.
pub fn following_moves(snapshot: &Snapshot, next: &Snapshot, folder: &str) -> Result<String> {
    let maps = &snapshot.config.map.0;
    let released = LazyCell::new(|| merge::released([snapshot, next], folder));
    let is_gone = |mapped: &str| {
        path::below(folder, mapped).is_some()
            && next.upstream.below(mapped).chain(next.excluded.below(mapped)).next().is_none()
    };
    let new_path = |mapped: &str| {
        let mut votes = BTreeMap::<&str, usize>::new();
        for pair in released.iter() {
            let Some((old, new)) = pair.upstream.as_ref().zip(pair.port.as_ref()) else { continue };
            let rest = path::below(mapped, &old.path).and_then(|rest| new.path.strip_suffix(rest));
            if let Some(start) = rest {
                *votes.entry(start.trim_end_matches('/')).or_default() += 1;
            }
        }
        let (path, count) = votes.into_iter().max_by_key(|it| it.1)?;
        let is_free = maps.iter().all(|map| map.upstream != path)
            && snapshot.upstream.below(path).next().is_none();
        (is_free && 2 * count >= snapshot.upstream.below(mapped).count()).then(|| path.to_owned())
    };
    let gone = maps.iter().enumerate().filter(|(_, map)| is_gone(&map.upstream));
    let moved = Vec::from_iter(gone.filter_map(|(nth, map)| Some((nth, new_path(&map.upstream)?))));
    let values = Vec::from_iter(moved.iter().map(|(nth, path)| (*nth, &**path)));
    edit::with_values(&snapshot.config.text, ["map", "upstream"], &values)
}
