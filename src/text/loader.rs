//! Files to documents. While anyone holds a document, an equal file is not split again.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, Weak};

use foldhash::HashMap;
use rayon::prelude::*;

use super::document::Document;
use super::headline_block;
use super::markdown::Dialect;
use crate::model::path::is_markdown;
use crate::model::{Digest, Error, File, Fingerprint, Progress, Result};

/// A file that has been read and, if it is Markdown, split.
#[derive(Debug, Clone)]
pub struct LoadedFile {
    pub file: File,
    pub fingerprint: Fingerprint,
    document: Option<Arc<Document>>,
}

impl LoadedFile {
    pub fn is_markdown(&self) -> bool {
        self.document.is_some()
    }

    /// Its sentences: none, if it is not Markdown.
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

/// The sentences of a file that may be missing.
pub fn sentences_of(file: Option<&LoadedFile>) -> &Document {
    static EMPTY: LazyLock<Document> = LazyLock::new(Document::default);
    file.and_then(|file| file.document.as_deref()).unwrap_or(&EMPTY)
}

/// Loads the files of one run.
#[derive(Debug, Default)]
pub struct Loader {
    /// The path of the file with the headline block, which is no part of the port's text.
    readme: Option<String>,
    progress: Option<Arc<dyn Progress>>,
    documents: Mutex<HashMap<(Digest, Dialect), Weak<Document>>>,
}

impl Loader {
    pub fn new(readme: Option<String>, progress: Option<Arc<dyn Progress>>) -> Self {
        Self { readme, progress, documents: Mutex::default() }
    }

    /// Fails when the file cannot be read, or is Markdown that cannot be split.
    pub fn load(&self, file: &File) -> Result<LoadedFile> {
        self.load_like(file, None)
    }

    /// The same, and faster if much of the file is as it is in `like`.
    pub fn load_like(&self, file: &File, like: Option<&LoadedFile>) -> Result<LoadedFile> {
        let dialect = Dialect::of(&file.path);
        let is_readme = self.readme.as_deref() == Some(&file.path);
        if let Some(fingerprint) = file.known()
            && (is_markdown(&file.path) && !fingerprint.is_link() && !is_readme)
            && let Some(document) = self.held((fingerprint.digest, dialect))
        {
            return Ok(LoadedFile { file: file.clone(), fingerprint, document: Some(document) });
        }
        let twin =
            like.filter(|like| like.is_markdown() && like.file.known() == Some(like.fingerprint));
        let twin = twin.map(|twin| (twin.document().source(), twin.fingerprint.digest));
        let (source, mut fingerprint) = (file.markdown(twin)?, file.fingerprint()?);
        let like = like.filter(|like| Dialect::of(&like.path) == dialect).map(LoadedFile::document);
        let split = |source| {
            Document::of_source(source, dialect, like)
                .map(Arc::new)
                .map_err(|limit| Error::in_file(&file.path, limit))
        };
        let document = match source {
            Some(source) if is_readme && let Some(blanked) = headline_block::left_out(&source) => {
                fingerprint.digest = blanked.1;
                Some(split(blanked.0)?)
            }
            Some(_) if let Some(document) = self.held((fingerprint.digest, dialect)) => {
                Some(document)
            }
            Some(source) => {
                let document = split(source)?;
                self.documents().insert((fingerprint.digest, dialect), Arc::downgrade(&document));
                Some(document)
            }
            None => None,
        };
        Ok(LoadedFile { file: file.clone(), fingerprint, document })
    }

    /// One pass over `items`, in parallel. It reports every error, and not only the first.
    pub fn pass<'a, I: Sync, T: Send>(
        &self,
        items: &'a [I],
        visit: impl Fn(usize, &'a I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        /// Files differ much in size, so threads take few at a time.
        const BATCH: usize = 16;
        self.progress.iter().for_each(|progress| progress.start(items.len()));
        let results = items.par_iter().with_max_len(BATCH).enumerate().map(|(index, item)| {
            let result = visit(index, item);
            self.progress.iter().for_each(|progress| progress.advance());
            result
        });
        Error::gather(results.collect::<Vec<_>>())
    }

    fn held(&self, content: (Digest, Dialect)) -> Option<Arc<Document>> {
        self.documents().get(&content)?.upgrade()
    }

    fn documents(&self) -> MutexGuard<'_, HashMap<(Digest, Dialect), Weak<Document>>> {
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
        let (unix, windows) = (load("a.md", "Stir.\n"), load("b.md", "Stir.\r\n"));
        assert!(std::ptr::eq(unix.document(), windows.document()));
        let digest = unix.fingerprint.digest;
        drop((unix, windows));
        assert!(loader.held((digest, Dialect::Markdown)).is_none());
    }
}
