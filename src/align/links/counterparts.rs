//! What the port has for each file, folder and heading of upstream that a link can lead to.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;

use super::address::{Target, page};
use crate::formats::config::{Maps, Rename};
use crate::model::{File, path};

/// The headings of one file that have another anchor in the port: upstream's anchor, and the port's.
pub type ChangedAnchors = Vec<(String, String)>;

type FindAnchors = dyn Fn(&File, &File) -> ChangedAnchors + Send + Sync;

/// A file of either side, or of both.
#[derive(Clone)]
pub struct Page {
    pub upstream: Option<File>,
    pub port: Option<File>,
}

/// The targets of links on both sides.
pub struct Links {
    pub(super) maps: Maps,
    renames: Vec<Rename>,
    pages: Vec<Page>,
    /// Most runs follow no link, so these are made when the first one asks.
    indices: OnceLock<Indices>,
    anchors: Mutex<HashMap<Arc<str>, Arc<ChangedAnchors>>>,
    find_anchors: Arc<FindAnchors>,
}

struct Indices {
    upstream: Index,
    port: Index,
}

/// Each file of one side, by its path and by its page; and each folder, with no file.
struct Index(HashMap<String, Option<usize>>);

/// What the port has for a target of upstream.
pub(super) struct Counterpart<'a> {
    pub path: String,
    /// False for a page of the site that is made from no file here.
    pub exists: bool,
    /// Upstream's file and the port's, if the target is a file.
    pub files: Option<(&'a File, &'a File)>,
}

impl Index {
    fn new<'a>(files: impl Iterator<Item = Option<&'a File>> + Clone) -> Self {
        let files = files.enumerate().filter_map(|(nth, file)| Some((&*file?.path, nth)));
        let folders = files.clone().flat_map(|(file, _)| path::folders(file).map(|it| (it, None)));
        let pages = files.clone().map(|(file, nth)| (page(file), Some(nth)));
        // Of two with one name, the later counts.
        let all = folders.chain(pages).chain(files.map(|(file, nth)| (file, Some(nth))));
        let all = HashMap::<&str, _>::from_iter(all);
        Self(all.into_iter().map(|(name, nth)| (name.to_owned(), nth)).collect())
    }

    /// `Some(None)` for a folder.
    #[expect(clippy::option_option, reason = "the two levels are the map's and its values'")]
    fn get(&self, target: &str) -> Option<Option<usize>> {
        self.0.get(target).or_else(|| self.0.get(page(target))).copied()
    }
}

impl Links {
    /// `find_anchors` compares the headings of two files, which is put off until a link needs it.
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

    /// These links, and those to what a sync is about to write: the `new` files of both sides, and the
    /// anchors that `new_anchors` gives for the path of an upstream file.
    pub fn after_sync(
        &self,
        new: impl Iterator<Item = Page>,
        maps: &Maps,
        new_anchors: impl Fn(&str) -> ChangedAnchors + Send + Sync + 'static,
    ) -> Self {
        let pages = self.pages.iter().cloned().chain(new).collect();
        let known = self.find_anchors.clone();
        let anchors = move |upstream: &File, port: &File| {
            [known(upstream, port), new_anchors(&upstream.path)].concat()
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
            let files = self.pages[nth].upstream.as_ref().zip(self.pages[nth].port.as_ref());
            return Some(Counterpart { path: files?.1.path.to_string(), exists: true, files });
        }
        // A site has more pages than files: it keeps old addresses alive, and makes lists.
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
        Some(Counterpart {
            exists: existing.is_some(),
            path: existing.unwrap_or(path),
            files: None,
        })
    }

    /// Where the port has the files of upstream's `folder`, if they have all gone to one place.
    fn moved_folder(&self, folder: &str) -> Option<String> {
        let mut places = self.pages.iter().filter_map(|page| {
            let rest = path::below(folder, &page.upstream.as_ref()?.path)?;
            Some(page.port.as_ref()?.path.strip_suffix(rest).and_then(|it| it.strip_suffix('/')))
        });
        let first = places.next()??;
        places.all(|it| it == Some(first)).then(|| first.to_owned())
    }

    /// Takes note of the changed anchors of the upstream file at `path`, to save finding them again.
    pub fn note_anchors(&self, path: &Arc<str>, anchors: ChangedAnchors) -> Arc<ChangedAnchors> {
        let mut all = self.anchors.lock().unwrap_or_else(PoisonError::into_inner);
        all.entry(path.clone()).or_insert_with(|| anchors.into()).clone()
    }

    /// The port's anchor for upstream's `anchor` in `counterpart`, if it has another.
    pub(super) fn changed_anchor(&self, of: &Counterpart<'_>, anchor: &str) -> Option<String> {
        let (upstream, port) = of.files?;
        let known = self.anchors.lock().ok()?.get(&upstream.path).cloned();
        let anchors = known.unwrap_or_else(|| {
            self.note_anchors(&upstream.path, (self.find_anchors)(upstream, port))
        });
        anchors.iter().find(|(old, _)| old == anchor).map(|(_, new)| new.clone())
    }
}

impl Default for Links {
    fn default() -> Self {
        Self::new(Vec::new(), &Maps::default(), &[], Arc::new(|_, _| Vec::new()))
    }
}

impl fmt::Debug for Links {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Links").finish_non_exhaustive()
    }
}
