//! A file as the core sees it: read once, and never again from the disk.

use std::sync::{Arc, LazyLock};

use crate::text::{Document, is_markdown, with_line_feeds};
use crate::{Digest, Error, Result};

/// A file of either side.
#[derive(Debug, Clone)]
pub struct File {
    /// Its path, in Unicode normal form C.
    pub path: Arc<str>,
    /// What it holds.
    pub content: Content,
    /// The digest of what it holds.
    pub digest: Digest,
    /// Its executable bit, where the file system has one.
    pub executable: Option<bool>,
}

/// What a [`File`] holds.
#[derive(Debug, Clone)]
pub enum Content {
    /// Sentences. Identical files share them.
    Markdown(Arc<Document>),
    /// Anything else; the text is there when a lint or a ref needs it.
    Other(Option<Arc<str>>),
    /// A symbolic link, which is compared by its target and never followed.
    Link,
}

impl File {
    /// A file with this text, split into sentences if its name says that it is Markdown.
    ///
    /// # Errors
    /// When it is Markdown and past a limit.
    pub fn new(path: &str, text: impl AsRef<str>) -> Result<Self> {
        let text = text.as_ref();
        if is_markdown(path) {
            return Self::split(&path.into(), text, true, None);
        }
        let digest = Digest::of_stream(text.as_bytes()).map_err(Error::new)?;
        let content = Content::Other(Some(text.into()));
        Ok(Self { path: path.into(), content, digest, executable: None })
    }

    /// A Markdown file. If `twin` has the same text, the two share their sentences.
    pub(crate) fn split(
        path: &Arc<str>,
        text: &str,
        keeps_source: bool,
        twin: Option<&Self>,
    ) -> Result<Self> {
        let text = with_line_feeds(text);
        let digest = Digest::of(&*text);
        let content = match twin.filter(|twin| twin.is_markdown() && twin.digest == digest) {
            Some(twin) => twin.content.clone(),
            None => Document::split(&text, keeps_source)
                .map(|document| Content::Markdown(document.into()))
                .map_err(|limit| Error::in_file(path, limit))?,
        };
        Ok(Self { path: path.clone(), content, digest, executable: None })
    }

    /// Whether it is split into sentences.
    pub fn is_markdown(&self) -> bool {
        matches!(self.content, Content::Markdown(_))
    }

    /// Its sentences: none, if it is not Markdown.
    pub fn document(&self) -> &Document {
        match &self.content {
            Content::Markdown(document) => document,
            _ => no_sentences(),
        }
    }

    /// Its text, if that was kept.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Markdown(document) => document.kept_source(),
            Content::Other(text) => text.as_deref(),
            Content::Link => None,
        }
    }
}

/// The sentences of a file that is not there.
pub(crate) fn no_sentences() -> &'static Document {
    static EMPTY: LazyLock<Document> = LazyLock::new(Document::default);
    &EMPTY
}
