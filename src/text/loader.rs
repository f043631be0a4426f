//! Loads files as documents. Files with equal content share one document for as long as it is in memory.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};

use foldhash::HashMap;
use rayon::prelude::*;

use super::document::Document;
use super::headline_block;
use super::split::syntax::Dialect;
use crate::model::{Blob, Error, File, Fingerprint, Markdown, Mode, Progress, Result};

/// A file that has been read and, if it is Markdown, split into sentences.
#[derive(Debug, Clone)]
pub struct LoadedFile {
    pub file: File,
    /// Identifies the file's content and mode. `None` if it can be computed on demand from the document's source.
    fingerprint: Option<Fingerprint>,
    document: Option<Arc<Document>>,
    /// Whether the file's bytes equal the source text in `document`. If so, the file need not be read again.
    is_as_stored: bool,
}

impl LoadedFile {
    pub fn is_markdown(&self) -> bool {
        self.document.is_some()
    }

    pub fn is_link(&self) -> bool {
        self.mode() == Some(Mode::Link)
    }

    /// Whether the file is executable. `None` if it has no executable bit to compare.
    pub fn executable(&self) -> Option<bool> {
        self.mode()?.executable()
    }

    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint.unwrap_or_else(|| self.with_digest(|| self.document().digest()))
    }

    /// Like [`File::text`], but reuses the document's source where possible instead of reading again.
    pub fn text(&self) -> Result<Option<Cow<'_, str>>> {
        if self.is_as_stored {
            Ok(Some(self.document().source().into()))
        } else {
            Ok(self.file.text()?.map(Cow::Owned))
        }
    }

    /// Like [`File::blob`], but reuses the document's source where possible instead of reading again.
    pub fn blob(&self) -> Result<Blob> {
        if self.is_as_stored {
            Ok(Blob { bytes: self.document().source().into(), mode: self.mode() })
        } else {
            self.file.blob()
        }
    }

    /// The parsed document, or an empty one if the file is not Markdown.
    pub fn document(&self) -> &Document {
        sentences_of(Some(self))
    }
}

impl std::ops::Deref for LoadedFile {
    type Target = File;

    fn deref(&self) -> &File {
        &self.file
    }
}

/// The document of `file`, or an empty one if the file is missing or not Markdown.
pub fn sentences_of(file: Option<&LoadedFile>) -> &Document {
    static EMPTY: LazyLock<Document> = LazyLock::new(Document::default);
    file.and_then(|file| file.document.as_deref()).unwrap_or(&EMPTY)
}

/// After the document cache drops its unused entries, it reserves room for at least this many new ones, so
/// that it seldom has to be cleaned.
const MIN_SPARE_ENTRIES: usize = 64;

/// How many bytes of Markdown a loader keeps in memory as parsed documents. A document takes about four times the
/// memory of its Markdown.
const MOST_KEPT_BYTES: usize = 8 << 20;

/// With more files than this, only a small share of them could be kept, which is not worth the memory.
const MOST_FILES_TO_KEEP: usize = 5000;

/// Reads files and splits the Markdown ones into sentences. Files with equal content share one parsed document.
#[derive(Debug, Default)]
pub struct Loader {
    /// The path of the README into which `report` writes the score, between `<!-- parity:begin -->` and
    /// `<!-- parity:end -->`. That part of the file is not compared.
    readme: Option<String>,
    progress: Option<Arc<dyn Progress>>,
    documents: Mutex<HashMap<(u64, Dialect), Weak<Document>>>,
    kept: Mutex<Kept>,
}

/// The documents that stay in memory after their last use, for a command that needs them again.
#[derive(Debug, Default)]
struct Kept {
    documents: Vec<Arc<Document>>,
    /// How many more bytes of Markdown may be kept.
    room: usize,
    is_on: bool,
}

impl Loader {
    /// Creates a loader for an upstream and a port that have `files` Markdown files in all.
    pub fn new(readme: Option<String>, progress: Option<Arc<dyn Progress>>, files: usize) -> Self {
        let room = if files <= MOST_FILES_TO_KEEP { MOST_KEPT_BYTES } else { 0 };
        let kept = Mutex::new(Kept { room, ..Kept::default() });
        Self { readme, progress, documents: Mutex::default(), kept }
    }

    /// From now on, keeps documents in memory while there is room. Allocating new memory is slow, so keeping them is
    /// worthwhile only if most files will be loaded again.
    pub fn keep_documents(&self) {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner).is_on = true;
    }

    /// Reads `file` and, if it is Markdown, splits it into sentences. Fails if it cannot be read or exceeds
    /// a limit.
    pub fn load(&self, file: &File) -> Result<LoadedFile> {
        self.load_reusing(file, None)
    }

    /// Like [`load`](Self::load), but faster when much of `file` is also in the `similar` file.
    pub fn load_reusing(&self, file: &File, similar: Option<&LoadedFile>) -> Result<LoadedFile> {
        let other = |fingerprint, document| {
            Ok(LoadedFile {
                file: file.clone(),
                fingerprint: Some(fingerprint),
                document,
                is_as_stored: false,
            })
        };
        let Some(Markdown { source, checksum, is_as_stored }) = file.markdown()? else {
            return other(file.fingerprint()?, None);
        };
        let loaded = |document| {
            Ok(LoadedFile {
                file: file.clone(),
                fingerprint: None,
                document: Some(document),
                is_as_stored,
            })
        };
        let dialect = Dialect::of(&file.path);
        let similar = similar
            .filter(|similar| Dialect::of(&similar.path) == dialect)
            .map(LoadedFile::document);
        let split = |source| {
            Document::of_source(source, dialect, similar)
                .map(Arc::new)
                .map_err(|limit| Error::in_file(&file.path, limit))
        };
        if self.readme.as_deref() == Some(&file.path)
            && let Some((blanked, digest)) = headline_block::left_out(&source)
        {
            return other(
                Fingerprint { digest, lfs_target: None, mode: file.mode() },
                Some(split(blanked)?),
            );
        }
        let cached = self.documents().get(&(checksum, dialect)).and_then(Weak::upgrade);
        if let Some(document) = cached.filter(|cached| cached.source() == source) {
            return loaded(document);
        }
        let document = split(source)?;
        self.keep(&document);
        let mut all = self.documents();
        // Before the map grows, forget the documents that are no longer in use.
        if all.len() == all.capacity() {
            all.retain(|_, cached| cached.strong_count() > 0);
            let count = all.len();
            all.reserve(count.max(MIN_SPARE_ENTRIES));
        }
        all.insert((checksum, dialect), Arc::downgrade(&document));
        loaded(document)
    }

    /// Whether an earlier result (`loaded`) can be used instead of loading `file` again. The result may
    /// come from another loader.
    pub fn can_reuse(&self, loaded: &LoadedFile, file: &File) -> bool {
        loaded.is(file)
            && loaded.fingerprint.is_none()
            && self.readme.as_deref() != Some(&file.path)
    }

    /// Calls `visit` on all `items` in parallel. Reports every error, and not only the first.
    pub fn pass<'a, I: Sync, T: Send>(
        &self,
        items: &'a [I],
        visit: impl Fn(usize, &'a I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        Error::gather(self.each(items, visit))
    }

    /// Calls `visit` on all `items` in parallel, reporting progress, and returns the results in order.
    pub fn each<'a, I: Sync, T: Send>(
        &self,
        items: &'a [I],
        visit: impl Fn(usize, &'a I) -> T + Sync,
    ) -> Vec<T> {
        self.progress.iter().for_each(|progress| progress.start(items.len()));
        // Files vary widely in size. One task for each keeps all threads busy until the end.
        let results = items.par_iter().with_max_len(1).enumerate().map(|(index, item)| {
            let result = visit(index, item);
            self.progress.iter().for_each(|progress| progress.advance());
            result
        });
        results.collect()
    }

    fn keep(&self, document: &Arc<Document>) {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(room) = kept.room.checked_sub(document.source().len()).filter(|_| kept.is_on) {
            kept.room = room;
            kept.documents.push(document.clone());
        }
    }

    fn documents(&self) -> MutexGuard<'_, HashMap<(u64, Dialect), Weak<Document>>> {
        self.documents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_contents_are_split_once_and_kept_no_longer_than_they_are_held() {
        let loader = Loader::default();
        let load = |path, text| loader.load(&File::new(path, text).unwrap()).unwrap();
        let unix = load("a.md", "Stir.\n");
        let windows = load("b.md", "Stir.\r\n");
        assert!(std::ptr::eq(unix.document(), windows.document()));
        drop((unix, windows));
        assert!(loader.documents().values().all(|cached| cached.upgrade().is_none()));
    }

    #[test]
    fn documents_stay_split_until_the_room_for_them_is_used_up() {
        let kept = Mutex::new(Kept { room: "Stir.".len(), ..Kept::default() });
        let loader = Loader { kept, ..Loader::default() };
        loader.keep_documents();
        let load = |text| loader.load(&File::new("a.md", text).unwrap()).unwrap().document.unwrap();
        let [first, second] = ["Stir.", "Serve."].map(|text| Arc::downgrade(&load(text)));
        assert!(Arc::ptr_eq(&first.upgrade().unwrap(), &load("Stir.")));
        assert!(second.upgrade().is_none());
    }
}
