//! Which side a file is on. The disk and a past commit both go by this.

use crate::formats::config::Config;
use crate::model::path;

/// The paths of the maps, as one side sees them.
pub struct Side<'a> {
    /// Its files lie at or below these.
    pub roots: Vec<&'a str>,
    /// The other side's roots. What lies below one of these, inside a root, is not on this side.
    pub others: Vec<&'a str>,
    /// The workspace's own paths, which are passed over in the same way.
    pub own: Vec<&'a str>,
}

impl<'a> Side<'a> {
    /// Upstream and the port. Outside a workspace, there are no `own` paths.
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
