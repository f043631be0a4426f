//! Checks links to anchors, such as `a.md#setup`, without keeping their target files in memory or reading them again.
//!
//! While a file is compared, two lists are made: the anchors that it defines, as far as they are cheap to find, and the
//! anchors that it links to. A file is checked again only if it links to an anchor that no file has listed.

use foldhash::HashSet;

use crate::model::Ids;
use crate::text::{Dialect, LoadedFile};

/// The anchors that one file defines (`offered`) and links to (`cited`). Each is a hash of a path and an anchor name.
#[derive(Debug, Clone, Default)]
pub struct Anchors {
    offered: Vec<u64>,
    cited: Vec<u64>,
}

/// The anchors that the port's files are known to define, each as a hash of a path and an anchor name.
#[derive(Default)]
pub struct Offered(HashSet<u64>);

impl Anchors {
    pub fn offered_by(file: &LoadedFile) -> Self {
        let mut offered = Vec::new();
        if Dialect::of(&file.path) == Dialect::Markdown {
            file.document().plain_anchors(|name| offered.push(Ids::hash(&[&file.path, name])));
        }
        Self { offered, cited: Vec::new() }
    }

    pub fn cite(&mut self, path: &str, name: &str) {
        self.cited.push(Ids::hash(&[path, name]));
    }
}

impl Offered {
    pub fn by<'a>(all: impl Iterator<Item = &'a Anchors> + Clone) -> Self {
        let mut offered = HashSet::default();
        offered.reserve(all.clone().map(|it| it.offered.len()).sum());
        offered.extend(all.flat_map(|it| &it.offered));
        Self(offered)
    }

    pub fn has(&self, path: &str, name: &str) -> bool {
        self.0.contains(&Ids::hash(&[path, name]))
    }

    pub fn has_all_cited_in(&self, file: &Anchors) -> bool {
        file.cited.iter().all(|cited| self.0.contains(cited))
    }
}
