//! Maps each link target of upstream (a file, a folder or a heading) to its counterpart in the port.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::address::{Target, page};
use crate::align::saved::SearchCell;
use crate::formats::config::{Maps, Rename};
use crate::model::{File, path};

/// The headings of one file whose link anchor differs in the port, each as `(upstream's anchor, the port's anchor)`.
pub type ChangedAnchors = Vec<(String, String)>;

type FindAnchors = dyn Fn(&Page) -> ChangedAnchors + Send + Sync;

/// An upstream file and its port file. One of them may be missing.
#[derive(Clone)]
pub struct Page {
    pub upstream: Option<File>,
    pub port: Option<File>,
    pub(in crate::align) search: SearchCell,
}

/// Finds the port's counterpart of each file, folder or heading that an upstream link can lead to.
pub struct Links {
    pub(super) maps: Maps,
    renames: Vec<Rename>,
    pages: Vec<Page>,
    /// Built on first use, since most runs never resolve a link.
    indices: OnceLock<Indices>,
    anchors: Mutex<HashMap<Arc<str>, Arc<ChangedAnchors>>>,
    find_anchors: Arc<FindAnchors>,
}

struct Indices {
    upstream: Index,
    port: Index,
}

/// Maps each path that a link can lead to, upstream or in the port, to an index into `Links::pages`.
/// A folder maps to `None`. A file is listed by its path (`guide.md`) and by its name on a published site (`guide`).
struct Index(HashMap<String, Option<usize>>);

/// The port's counterpart of the file or folder that an upstream link leads to.
pub(super) struct Counterpart<'a> {
    pub path: String,
    /// Whether the port has this file or folder. False for a page that only the published site has.
    pub exists: bool,
    /// The linked upstream file and its port file. `None` unless the link leads to a file that upstream has.
    pub page: Option<&'a Page>,
}

impl Index {
    fn new<'a>(files: impl Iterator<Item = Option<&'a File>> + Clone) -> Self {
        let files = files.enumerate().filter_map(|(nth, file)| Some((&*file?.path, nth)));
        let folders = files.clone().flat_map(|(file, _)| path::folders(file).map(|it| (it, None)));
        let pages = files.clone().map(|(file, nth)| (page(file), Some(nth)));
        // If names clash, the later one wins: a file's full path beats a short form such as `guide` for `guide.md`,
        // which beats a folder.
        let all = folders.chain(pages).chain(files.map(|(file, nth)| (file, Some(nth))));
        let all = HashMap::<&str, _>::from_iter(all);
        Self(all.into_iter().map(|(name, nth)| (name.to_owned(), nth)).collect())
    }

    /// Looks up a linked path: `Some(Some(index))` for a file, `Some(None)` for a folder, and `None` if it is unknown.
    #[expect(clippy::option_option, reason = "the two levels are the map's and its values'")]
    fn get(&self, target: &str) -> Option<Option<usize>> {
        self.0.get(target).or_else(|| self.0.get(page(target))).copied()
    }
}

impl Links {
    /// Builds the lookup for links to `pages`. `find_anchors` lists the heading anchors that differ between an upstream
    /// file and its port file, and is called only when a link needs them.
    pub fn new(
        pages: Vec<Page>,
        maps: &Maps,
        renames: &[Rename],
        find_anchors: Arc<FindAnchors>,
    ) -> Self {
        Self {
            maps: maps.clone(),
            renames: renames.iter().filter(|rule| rule.is_for_paths()).cloned().collect(),
            pages,
            indices: OnceLock::new(),
            anchors: Mutex::default(),
            find_anchors,
        }
    }

    /// Returns a copy that also resolves links to the files and headings that a sync is about to write.
    /// `new` lists the new files. `new_anchors` takes the path of an upstream file, and returns changed anchors to add
    /// to those already known for that file.
    pub fn after_sync(
        &self,
        new: impl Iterator<Item = Page>,
        maps: &Maps,
        new_anchors: impl Fn(&str) -> ChangedAnchors + Send + Sync + 'static,
    ) -> Self {
        let pages = self.pages.iter().cloned().chain(new).collect();
        let known = self.find_anchors.clone();
        let anchors = move |page: &Page| {
            let new = page.upstream.iter().flat_map(|upstream| new_anchors(&upstream.path));
            known(page).into_iter().chain(new).collect()
        };
        Self::new(pages, maps, &self.renames, Arc::new(anchors))
    }

    pub(super) fn counterpart(&self, target: &Target) -> Option<Counterpart<'_>> {
        let Indices { upstream, port } = self.indices.get_or_init(|| Indices {
            upstream: Index::new(self.pages.iter().map(|it| it.upstream.as_ref())),
            port: Index::new(self.pages.iter().map(|it| it.port.as_ref())),
        });
        let found = upstream.get(&target.path);
        if let Some(Some(nth)) = found {
            let page = &self.pages[nth];
            let path = page.port.as_ref()?.path.to_string();
            return Some(Counterpart { path, exists: true, page: Some(page) });
        }
        // A relative link to a path that upstream lacks is broken. A site URL for such a path may still be valid, since
        // a site also serves redirects and generated lists.
        if found.is_none() && !target.is_on_site() {
            return None;
        }
        let renamed = self.maps.renamed_destination(&format!("{}/", target.path), &self.renames);
        let paths = [renamed?, self.maps.destination(&target.path)?].map(|it| path::tidy(&it));
        let existing = paths.iter().find_map(|path| match port.get(path)? {
            Some(nth) if found.is_none() => Some(self.pages[nth].port.as_ref()?.path.to_string()),
            _ => Some(path.clone()),
        });
        let existing = existing.or_else(|| found.and_then(|_| self.moved_folder(&target.path)));
        let [path, _] = paths;
        Some(Counterpart { exists: existing.is_some(), path: existing.unwrap_or(path), page: None })
    }

    /// Returns the port folder to which upstream's `folder` has moved. `None` if its files went to different folders.
    fn moved_folder(&self, folder: &str) -> Option<String> {
        let mut places = self.pages.iter().filter_map(|page| {
            let rest = path::below(folder, &page.upstream.as_ref()?.path)?;
            Some(page.port.as_ref()?.path.strip_suffix(rest).and_then(|it| it.strip_suffix('/')))
        });
        let first = places.next()??;
        places.all(|it| it == Some(first)).then(|| first.to_owned())
    }

    /// Caches which heading anchors of the upstream file at `path` differ in the port, and returns the cached list.
    pub fn note_anchors(&self, path: &Arc<str>, anchors: ChangedAnchors) -> Arc<ChangedAnchors> {
        let mut all = self.anchors.lock().unwrap_or_else(PoisonError::into_inner);
        all.entry(path.clone()).or_insert_with(|| anchors.into()).clone()
    }

    /// Returns the port's version of upstream's heading `anchor` in the linked file (`of`). `None` if it is unchanged.
    pub(super) fn changed_anchor(&self, of: &Counterpart<'_>, anchor: &str) -> Option<String> {
        let page = of.page?;
        let upstream = page.upstream.as_ref()?;
        let known = self.anchors.lock().ok()?.get(&upstream.path).cloned();
        let anchors =
            known.unwrap_or_else(|| self.note_anchors(&upstream.path, (self.find_anchors)(page)));
        anchors.iter().find(|(old, _)| old == anchor).map(|(_, new)| new.clone())
    }
}

impl Default for Links {
    fn default() -> Self {
        Self::new(Vec::new(), &Maps::default(), &[], Arc::new(|_| Vec::new()))
    }
}

impl fmt::Debug for Links {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Links").finish_non_exhaustive()
    }
}
