//! Updates a `[[map]]` in the config, which pairs an upstream folder with a port folder, when a new release moves that
//! upstream folder.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use crate::audit::Snapshot;
use crate::formats::config::edit;
use crate::merge;
use crate::model::{Result, path};

/// Returns the config's text, updated for folders that upstream has moved. If the upstream folder of a `[[map]]` is
/// gone in the new release `next`, the `[[map]]` is pointed at the folder's new location.
///
/// The new location is where at least half of the folder's files went. If there is no such place, the `[[map]]` stays
/// as it is, and the sync treats the files as removed or in conflict.
pub fn following_moves(snapshot: &Snapshot, next: &Snapshot, folder: &str) -> Result<String> {
    let maps = &snapshot.config.map.0;
    let released = LazyCell::new(|| merge::pair_release_files([snapshot, next], folder));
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
        let (path, count) = votes.into_iter().max_by_key(|&(_, count)| count)?;
        let is_free = maps.iter().all(|map| map.upstream != path)
            && snapshot.upstream.below(path).next().is_none();
        (is_free && 2 * count >= snapshot.upstream.below(mapped).count()).then(|| path.to_owned())
    };
    let gone = maps.iter().enumerate().filter(|(_, map)| is_gone(&map.upstream));
    let moved = Vec::from_iter(gone.filter_map(|(nth, map)| Some((nth, new_path(&map.upstream)?))));
    let values = Vec::from_iter(moved.iter().map(|(nth, path)| (*nth, &**path)));
    edit::with_values(&snapshot.config.text, ["map", "upstream"], &values)
}
