//! Decides whether a file belongs to upstream or to the port, both on the disk and in a past commit.

use crate::formats::config::Config;
use crate::model::path;

/// The paths that decide which files belong to one side: upstream or the port.
pub struct Side<'a> {
    /// This side's paths in the maps. Its files are at or below them.
    pub roots: Vec<&'a str>,
    /// The other side's roots. If one lies inside a root of this side, its files are skipped.
    pub others: Vec<&'a str>,
    /// The workspace's own paths, such as `parity/`. If one lies inside a root, its files are skipped too.
    pub own: Vec<&'a str>,
}

impl<'a> Side<'a> {
    /// Upstream's side and the port's side. Outside a workspace, `own` is empty.
    pub fn both(config: &'a Config, own: &[&'a str]) -> [Self; 2] {
        let upstream = Vec::from_iter(config.map.0.iter().map(|map| map.upstream.as_str()));
        let port = Vec::from_iter(config.map.0.iter().map(|map| map.port.as_str()));
        [
            Self { roots: upstream.clone(), others: port.clone(), own: own.to_vec() },
            Self { roots: port, others: upstream, own: own.to_vec() },
        ]
    }

    /// Whether a walk from one of the roots would reach `file`.
    pub fn has(&self, file: &str) -> bool {
        let is_passed_over = |root: &str| {
            let mut skips = self.others.iter().chain(&self.own);
            skips.any(|&skip| skip != root && path::holds(root, skip) && path::holds(skip, file))
        };
        self.roots.iter().any(|&root| path::holds(root, file) && !is_passed_over(root))
    }
}
